package target_test

import (
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target"
)

func of(t *testing.T, triple, layout string, platform target.Platform) *target.Target {
	t.Helper()
	result, err := target.Of(&ir.Module{TargetTriple: triple, DataLayout: layout}, platform)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestSizes(t *testing.T) {
	amd := of(t, "amdgcn", "e-p:64:64-p3:32:32-i64:64-v96:128-A5", "")
	for _, c := range []struct {
		t                   types.Type
		store, alloc, align int64
	}{
		{types.I1, 1, 1, 1}, {irx.IntType(24), 3, 4, 4}, {types.I64, 8, 8, 8}, {irx.Ptr(3), 4, 4, 4}, {irx.Ptr(1), 8, 8, 8},
		{irx.VectorType(3, types.Float), 12, 16, 16}, {irx.VectorType(9, types.I1), 2, 2, 2}, {types.NewArray(3, irx.IntType(24)), 12, 12, 4},
		{types.NewStruct(types.I8, types.I64, types.I8), 24, 24, 8}, {&types.StructType{Packed: true, Fields: []types.Type{types.I8, types.I64}}, 9, 9, 1},
	} {
		if got, want := [3]int64{amd.StoreSize(c.t), amd.AllocSize(c.t), amd.Align(c.t)}, [3]int64{c.store, c.alloc, c.align}; got != want {
			t.Errorf("%s has store size, alloc size and alignment %v, want %v", irx.TypeString(c.t), got, want)
		}
	}
	if got := of(t, "", "e", "").Align(types.I64); got != 4 {
		t.Errorf("by default i64 is aligned to %d, want 4", got)
	}
	if amd.IsSized(types.NewArray(1<<62, types.I64)) {
		t.Error("a size that overflows counts as known")
	}
}

func TestMalformedLayouts(t *testing.T) {
	for _, layout := range []string{"p:64", "i32:3", "p:0:8", "i:x"} {
		if _, err := target.Of(&ir.Module{DataLayout: layout}, ""); err == nil {
			t.Errorf("%q is accepted", layout)
		}
	}
}

func TestGenericSpaceComesFromTheTriple(t *testing.T) {
	for triple, want := range map[string]int{
		"": -1, "spir64-unknown-unknown": 4, "spirv64": 4, "amdgcn-amd-amdhsa": 0, "nvptx64": 0, "x86_64-linux": -1,
		"spirv64-amd-amdhsa": 4, "spirv-unknown-vulkan": -1, "r600": -1, "dxil-pc-shadermodel6.3": -1, "z80": -1,
	} {
		if space, ok := of(t, triple, "", "").Family.Space(target.Generic); ok != (want >= 0) || ok && int(space) != want {
			t.Errorf("on %q the generic space is %d (%t), want %d", triple, space, ok, want)
		}
	}
}

func TestPortability(t *testing.T) {
	portable := of(t, "spir64", "", "")
	intel := of(t, "spir64", "", "dg2")
	for _, odd := range []types.Type{irx.IntType(24), irx.VectorType(5, types.I32), irx.VectorType(1, types.I32)} {
		if portable.AllowsType(odd) || !intel.AllowsType(odd) {
			t.Errorf("%s must be allowed with a platform only", irx.TypeString(odd))
		}
	}
	if portable.AllowsFreeze() || !intel.AllowsFreeze() || !portable.AllowsType(irx.VectorType(3, types.Half)) {
		t.Error("portable SPIR has <3 x half> and no freeze")
	}
}

func TestRegkeys(t *testing.T) {
	var keys target.Regkeys
	if err := keys.Set("MemOptGEPCanon=0x2, EnableHoistDp3"); err != nil {
		t.Fatal(err)
	}
	if keys.Int(target.MemOptGEPCanon) != 2 || !keys.On(target.EnableHoistDp3) || keys.Int(target.MemOptWindowSize) != 150 {
		t.Errorf("got %v", keys)
	}
	if keys.Set("A=x") == nil || keys.Set("=1") == nil {
		t.Error("a malformed setting is accepted")
	}
}

func TestUnknownLayoutAnswersOnlyWhatAlwaysHolds(t *testing.T) {
	unknown := of(t, "", "", "")
	if unknown.IsKnown() || unknown.LittleEndian || unknown.BigEndian {
		t.Error("a module with no triple and no layout has a byte order")
	}
	for typ, want := range map[types.Type]bool{
		types.I32: true, types.NewArray(3, types.Float): true, types.NewStruct(types.I32, types.I32): true,
		irx.Ptr(0): false, types.NewStruct(types.I32, types.I64): false, irx.VectorType(3, types.Float): false,
	} {
		if got := unknown.IsSized(typ); got != want {
			t.Errorf("IsSized(%s) = %t", irx.TypeString(typ), got)
		}
	}
}

func TestPlatformIsForIntel(t *testing.T) {
	for _, triple := range []string{"amdgcn-amd-amdhsa", "nvptx64-nvidia-cuda"} {
		if _, err := target.Of(&ir.Module{TargetTriple: triple}, "dg2"); err == nil {
			t.Errorf("-platform is accepted for %s", triple)
		}
	}
}
