package address

import (
	"math"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Stride returns n if an address is its base and offset plus n bytes for each
// unit of an integer, as long as that is not negative.
func (a *Analysis) Stride(at Address, counter edit.Value) (n int64, ok bool) {
	for _, extension := range []op.Code{op.SExt, op.ZExt} {
		unit := a.resized(counter, extension, at.width, maxDepth)
		if len(at.terms) == 1 && len(unit.terms) == 1 && unit.constant == 0 && unit.terms[0] == (term{at.terms[0].atom, 1}) {
			return at.terms[0].scale, true
		}
	}
	return 0, false
}

// ObjectSize returns the size of an alloca of fixed size, or of a global variable that is sure to exist. Otherwise it returns 0.
func (a *Analysis) ObjectSize(base edit.Value) int64 {
	if global, ok := base.(*ir.Global); ok && global.Linkage != enum.LinkageExternWeak {
		return a.target.AllocSize(global.ContentType)
	}
	alloca := edit.As(base, op.Alloca)
	if alloca == nil {
		return 0
	}
	size := a.target.AllocSize(alloca.ElemType())
	count := 1
	if alloca.NumOperands() > 0 {
		count, _ = irx.IndexOf(alloca.Operand(0), math.MaxInt32)
	}
	if size > math.MaxInt32 {
		return 0
	}
	return size * int64(count)
}

// IsSafeLoad reports whether i is a simple load that is aligned and in bounds
// wherever its address is defined, so that it may be run where it was not before.
func (a *Analysis) IsSafeLoad(i *edit.Inst) bool {
	if i.Op() != op.Load || !i.IsSimple() || !a.target.IsSized(i.Type()) {
		return false
	}
	size := a.target.StoreSize(i.Type())
	at := a.Of(i.Address())
	if len(at.terms) > 0 || at.Offset < 0 || at.Offset > a.ObjectSize(at.Base)-size || size == 0 || at.Align() < i.Align() {
		return false
	}
	// A longer way there could pass outside the object, and a variable index could be poison.
	gep := edit.As(i.Address(), op.GEP, op.BitCast)
	if gep == nil {
		return i.Address() == at.Base || irx.IsConstant(i.Address()) && Source(i.Address()) == at.Base
	}
	return gep.Operand(0) == at.Base && !slices.ContainsFunc(gep.OperandList(1, gep.NumOperands()), func(index edit.Value) bool {
		value, fixed := irx.IntOf(index)
		return !fixed || !value.Below(math.MaxInt16)
	})
}
