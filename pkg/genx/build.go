package genx

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target/known"
)

// Convert builds the copy of v into another kind of register.
func Convert(b *edit.Builder, v edit.Value) *edit.Inst {
	return b.Intrinsic(known.Convert, v.Type(), []types.Type{v.Type()}, v)
}

// ConvertAddr builds the copy of an index into an address register, with a constant offset.
func ConvertAddr(b *edit.Builder, index edit.Value, offset int) *edit.Inst {
	t := index.Type()
	return b.Intrinsic(known.ConvertAddr, t, []types.Type{t}, index, irx.Int(irx.Scalar(t), int64(offset)))
}

// AddAddr builds the sum of an address register and an offset. It has the offset's type.
func AddAddr(b *edit.Builder, address, offset edit.Value) *edit.Inst {
	return b.Intrinsic(known.AddAddr, offset.Type(), []types.Type{offset.Type(), address.Type()}, address, offset)
}

// UnifiedReturn builds the placeholder that stands for whatever a function
// returns, so that all its returns can share a register.
func UnifiedReturn(b *edit.Builder, t types.Type, name string) *edit.Inst {
	return b.Named(name+".unifiedret").Intrinsic(known.SSACopy, t, []types.Type{t}, irx.Undef(t))
}

// OneLaneTwin returns <1 x T> for T, and T for <1 x T>. It fails for any other type.
func OneLaneTwin(t types.Type) (types.Type, bool) {
	if types.IsInt(t) || types.IsFloat(t) || types.IsPointer(t) {
		return irx.VectorType(1, t), true
	}
	return irx.Scalar(t), irx.Lanes(t) == 1
}

// AsType returns i if it has type t, or builds the bitcast right after it if t is
// its OneLaneTwin. Otherwise, or if there is no place for the bitcast, it returns nil.
func AsType(i *edit.Inst, t types.Type) edit.Value {
	if irx.Equal(i.Type(), t) {
		return i
	}
	b := edit.AfterDef(i.Func(), i)
	if twin, ok := OneLaneTwin(i.Type()); !ok || !irx.Equal(twin, t) || b == nil {
		return nil
	}
	return b.BitCast(i, t)
}
