package address

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// offsetWith returns how many bytes a scalar getelementptr would add with these
// indices in place of its own. It fails unless they are all numbers.
func offsetWith(gep *edit.Inst, indices []edit.Value) (int64, bool) {
	return StepWith(gep, func(n int) edit.Value { return indices[n-1] })
}

// Fixed follows a pointer back through a few casts and constant offsets, and
// returns where that ends and the bytes from there. It needs no Analysis.
func Fixed(f *edit.Func, pointer edit.Value) (base edit.Value, offset int64) {
	const longest = 16
	base = pointer
	for range longest {
		from := Source(base)
		if from == nil || spaceOf(from) != spaceOf(base) {
			break
		}
		step := int64(0)
		ok := true
		if gep := edit.As(base, op.GEP); gep != nil {
			if !irx.IsConstant(gep.Operand(gep.NumOperands() - 1)) { // the usual case, at no cost
				break
			}
			step, ok = Step(gep)
		} else if irx.IsConstant(base) {
			step, ok = offsetFrom(f, from, base)
		}
		if !ok || !isPortable(f.Module.Target.Layout, offset+step) {
			break
		}
		base = from
		offset = wrap(offset+step, min(f.Module.Target.IndexBits(spaceOf(from)), 64))
	}
	return base, offset
}

// ofConstants is an analysis that is asked only about constants, which no edit can outdate.
type ofConstants struct{ *Analysis }

func offsetFrom(f *edit.Func, base, derived edit.Value) (int64, bool) {
	a := edit.Memo(f, 0, func(f *edit.Func) *ofConstants { return &ofConstants{New(f)} })
	return a.Of(base).Distance(a.Of(derived))
}

// isPortable reports whether an offset is the same whatever the width of an index turns out to be.
func isPortable(layout *target.Layout, offset int64) bool {
	return layout.IsKnown() || offset == wrap(offset, target.MinIndexBits)
}
