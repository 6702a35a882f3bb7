package address

import (
	"math"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Stride returns n if an address is at least its base and offset plus n bytes for each
// unit of an integer, as long as that lies between 0 and 127. Its other terms only add to that.
func (a *Analysis) Stride(at Address, counter edit.Value) (n int64, ok bool) {
	for _, unit := range a.readings(counter, at.width) {
		if len(unit.terms) != 1 || unit.constant != 0 || unit.terms[0].scale != 1 {
			continue
		}
		for _, t := range at.terms {
			least, _, ok := a.span(sum{terms: at.terms}.plus(unit, -t.scale, at.width), at.width)
			if t.atom == unit.terms[0].atom && ok && least >= 0 {
				return t.scale, true
			}
		}
	}
	return 0, false
}

// readings lists the sums that a small integer has after casts that keep its low byte.
func (a *Analysis) readings(v edit.Value, width int) (all []sum) {
	for _, extension := range []op.Code{op.SExt, op.ZExt} {
		all = append(all, a.resized(v, extension, width, maxDepth))
		for kept := 8; kept < min(irx.ScalarBits(v.Type()), width); kept *= 2 {
			all = append(all, a.whole(a.resized(v, op.SExt, kept, maxDepth), extension, kept, width))
		}
	}
	return all
}

// IsAllocated reports whether a global variable is sure to be an object: a weak one may be missing,
// and an absolute symbol is a mere number.
func IsAllocated(global *ir.Global) bool {
	return global.Linkage != enum.LinkageExternWeak && irx.Attachment(global.Metadata, "absolute_symbol") == nil
}

// ObjectSize returns the size of an alloca of fixed size, or of a global
// variable that is sure to exist. Otherwise it returns 0.
func (a *Analysis) ObjectSize(base edit.Value) int64 {
	if global, ok := base.(*ir.Global); ok && IsAllocated(global) {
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
