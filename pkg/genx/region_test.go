package genx_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/irx"
)

// scratch returns a builder in an empty function, with a vector, an index, a pair of indices and a predicate to build on.
func scratch(t *testing.T) (b *edit.Builder, vector, index, indices, predicate edit.Value) {
	t.Helper()
	f := irtest.Func(t, `define void @f(<32 x i32> %v, i16 %i, <2 x i16> %is, <32 x i1> %p) { ret void }`)
	return edit.AtEnd(f.Entry()), f.Params[0], f.Params[1], f.Params[2], f.Params[3]
}

// dwords returns a region of i32 lanes in the notation <vstride;width,stride>.
func dwords(lanes, vstride, width, stride, offset int) genx.Region {
	return genx.Region{LaneType: types.I32, LaneBytes: 4, Lanes: lanes, VStride: vstride, Width: width, Stride: stride, Offset: offset}
}

func TestRegionsAreReadBackNormalized(t *testing.T) {
	b, v, _, _, _ := scratch(t)
	skl := genx.SubtargetOf("")
	for _, c := range []struct {
		given, want  genx.Region
		is2D, hasRaw bool
	}{
		{dwords(1, 7, 1, 5, 32), dwords(1, 0, 1, 1, 32), false, true},
		{dwords(4, 9, 8, 1, 4), dwords(4, 0, 4, 1, 4), false, false},
		{dwords(8, 4, 4, 1, 64), dwords(8, 0, 8, 1, 64), false, true},
		{dwords(4, 3, 1, 0, 0), dwords(4, 0, 4, 3, 0), false, false},
		{dwords(4, 0, 4, 0, 0), dwords(4, 0, 1, 0, 0), false, false},
		{dwords(4, 8, 2, 1, 0), dwords(4, 8, 2, 1, 0), true, false},
	} {
		read := c.given.Read(b, v)
		write := c.given.Write(b, v, read)
		for _, call := range []*edit.Inst{read, write} {
			if got, ok := genx.RegionOf(call); !ok || got != c.want || got.Is2D() != c.is2D {
				t.Errorf("%+v reads back as %+v, want %+v", c.given, got, c.want)
			}
		}
		if genx.IsRawRead(read, skl) != c.hasRaw || genx.IsRawWrite(write, skl) != c.hasRaw || genx.IsRawRead(write, skl) || genx.IsRawWrite(read, skl) {
			t.Errorf("whether %+v is raw should be %v", c.given, c.hasRaw)
		}
	}
	if dwords(8, 0, 8, 1, 32).IsRaw(genx.SubtargetOf("pvc")) {
		t.Error("byte 32 starts no register of 64 bytes")
	}
	irtest.Text(t, b.Func())
}

func TestIndirectRegions(t *testing.T) {
	b, v, index, indices, _ := scratch(t)
	r := dwords(4, 2, 2, 1, 0)
	r.Index, r.ParentWidth, r.Mask = indices, 8, irx.Undef(irx.VectorType(4, types.I1))
	if got, ok := genx.RegionOf(r.Write(b, v, r.Read(b, v))); !ok || got != r || got.IsRaw(genx.SubtargetOf("")) {
		t.Errorf("%+v reads back as %+v", r, got)
	}
	r.Index, r.Offset = index, 8
	r.Read(b, v)
	if text := irtest.Text(t, b.Func()); !strings.Contains(text, "add i16 %i, 8") {
		t.Errorf("the offset is not added to the index:\n%s", text)
	}

	bytes := r
	bdw := genx.Subtarget{RegisterBytes: 32}
	bytes.LaneBytes, bytes.Width = 1, 4
	skl, pvc := genx.SubtargetOf("skl"), genx.SubtargetOf("pvc")
	got := fmt.Sprint(skl.IndirectRegisters(r, true), skl.IndirectRegisters(r, false), skl.IndirectRegisters(bytes, false),
		pvc.IndirectRegisters(bytes, true), bdw.IndirectRegisters(r, true))
	if want := "2 1 2 1 1"; got != want {
		t.Errorf("the regions span %s registers, want %s", got, want)
	}
}

func TestRegionEqual(t *testing.T) {
	words := genx.Region{LaneType: types.I16, LaneBytes: 2, Lanes: 8, VStride: 16, Width: 4, Stride: 1, Offset: 4}
	for other, want := range map[genx.Region]bool{
		words: true, dwords(4, 8, 2, 1, 4): true, dwords(4, 8, 2, 1, 0): false, dwords(6, 8, 2, 1, 4): false, dwords(4, 8, 2, 2, 4): false,
	} {
		if words.Equal(other) != want || other.Equal(words) != want {
			t.Errorf("whether %+v equals %+v should be %v", other, words, want)
		}
	}
}

func TestRegionsThatAreNotUnderstood(t *testing.T) {
	f := irtest.Func(t, `
declare <8 x i32> @llvm.genx.rdregioni(<8 x i32>, i32, i32, i32, i16, i32)
declare <8 x i32> @llvm.genx.read.predef.reg(i32, <8 x i32>)
define void @f(i32 %n) {
  %register = call <8 x i32> @llvm.genx.read.predef.reg(i32 1, <8 x i32> undef)
  %whole = call <8 x i32> @llvm.genx.rdregioni(<8 x i32> %register, i32 0, i32 8, i32 1, i16 0, i32 undef)
  %variable = call <8 x i32> @llvm.genx.rdregioni(<8 x i32> %whole, i32 0, i32 %n, i32 1, i16 0, i32 undef)
  %empty = call <8 x i32> @llvm.genx.rdregioni(<8 x i32> %whole, i32 0, i32 0, i32 1, i16 0, i32 undef)
  ret void
}`)
	holdsFor(t, f, "RegionOf", func(i *edit.Inst) bool { _, ok := genx.RegionOf(i); return ok }, "whole")
	holdsFor(t, f, "IsRawRead", func(i *edit.Inst) bool { return genx.IsRawRead(i, genx.SubtargetOf("")) }, "")
}

func TestFitsSetP(t *testing.T) {
	b, _, _, _, p := scratch(t)
	for _, c := range []struct {
		lanes, first int
		want         bool
	}{{32, 0, true}, {16, 16, true}, {1, 0, true}, {32, 16, false}, {8, 8, false}, {12, 0, false}} {
		part := genx.ReadPredicate(b, p, 0, c.lanes)
		if genx.FitsSetP(genx.WritePredicate(b, p, part, c.first)) != c.want || genx.FitsSetP(part) {
			t.Errorf("whether %d lanes at %d fit a setp should be %v", c.lanes, c.first, c.want)
		}
	}
}

func TestAlignments(t *testing.T) {
	for platform, want := range map[genx.Subtarget]string{
		genx.SubtargetOf("skl"): "0:0/0 1:1/1 2:2/2 3:3/3 4:4/4 5:5/5 6:6/6 7:9/no 8:no/no",
		genx.SubtargetOf("pvc"): "0:0/0 1:1/1 2:2/2 3:3/3 4:4/4 5:7/6 6:5/6 7:6/7 8:no/no",
	} {
		var got []string
		for log := range 9 {
			a, exists := platform.Alignment(log)
			ceiling, bounded := platform.CeilLog(log)
			got = append(got, fmt.Sprintf("%d:%s/%s", log, answer(exists, number(a)), answer(bounded, number(ceiling))))
			if exists && platform.Log(a) != log {
				t.Errorf("Log(%d) = %d, want %d", a, platform.Log(a), log)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v: log:alignment/ceiling is %v, want %s", platform, got, want)
		}
	}
}

func TestBuilders(t *testing.T) {
	b, v, index, indices, _ := scratch(t)
	genx.AddAddr(b, genx.ConvertAddr(b, index, 4), indices)
	genx.UnifiedReturn(b, types.Float, "f")
	scalar := genx.Convert(b, index)
	twin := genx.AsType(scalar, irx.VectorType(1, types.I16)).(*edit.Inst)
	if genx.AsType(twin, types.I16) == nil || genx.AsType(scalar, types.I16) != edit.Value(scalar) ||
		genx.AsType(scalar, types.Half) != nil || genx.AsType(genx.Convert(b, v), types.I32) != nil {
		t.Error("AsType converts between T and <1 x T>, and nothing else")
	}
	text := irtest.Text(t, b.Func())
	for _, want := range []string{
		"%1 = call i16 @llvm.genx.convert.addr.i16(i16 %i, i16 4)",
		"call <2 x i16> @llvm.genx.add.addr.v2i16.i16(i16 %1, <2 x i16> %is)",
		"%f.unifiedret = call float @llvm.ssa.copy.f32(float undef)",
		"%3 = call i16 @llvm.genx.convert.i16(i16 %i)\n  %4 = bitcast i16 %3 to <1 x i16>\n  %5 = bitcast <1 x i16> %4 to i16",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}
