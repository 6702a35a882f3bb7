package address

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// recurrence is a phi that starts at a value and takes the same step on each trip round its loop.
type recurrence struct {
	start edit.Value
	next  *edit.Inst
}

// recurrenceOf finds the one that a phi is, if the step has some flags.
func recurrenceOf(phi *edit.Inst, flags op.Flags) (recurrence, bool) {
	for back := 0; back < 2 && phi.NumOperands() == 2; back++ {
		next := stepFrom(phi, phi.Operand(back), flags)
		// In unreachable code a start may come round the loop too.
		if next != nil && phi.Block().IsReachable() && phi.Targets()[0].IsReachable() && phi.Targets()[1].IsReachable() {
			return recurrence{phi.Operand(1 - back), next}, true
		}
	}
	return recurrence{}, false
}

// trips returns the number of times that the loop of a phi has gone round, which relates all its recurrences.
func (a *Analysis) trips(phi *edit.Inst) sum {
	return single(a.intern(recipe{code: op.Br, number: int64(phi.Block().ID())}))
}

// counted returns an integer phi with a constant step in terms of the trips of its loop.
func (a *Analysis) counted(phi *edit.Inst, flags op.Flags, width, depth int) (sum, bool) {
	r, ok := recurrenceOf(phi, flags)
	if !ok || a.isNumbered {
		return sum{}, false
	}
	step, ok := irx.IntOf(r.next.Operand(1))
	if !ok {
		return sum{}, false
	}
	return a.resized(r.start, op.SExt, width, depth).plus(a.trips(phi), step.Int64(), width), true
}

// walked is counted for a pointer.
func (a *Analysis) walked(phi *edit.Inst) (Address, bool) {
	r, ok := recurrenceOf(phi, 0)
	if !ok || a.isNumbered || a.nesting == maxDepth {
		return Address{}, false
	}
	step, ok := Step(r.next)
	if !ok {
		return Address{}, false
	}
	chain := a.chain
	a.chain = nil // the caller is still using it
	a.nesting++
	start := a.Of(r.start)
	a.nesting--
	a.chain = chain
	moved := sum{start.terms, start.Offset}.plus(a.trips(phi), step, start.width)
	return a.place(*start.Anchor, moved), len(moved.terms) <= maxTerms
}
