package address

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// recurrence is a phi that starts at a value and takes the same step on each trip round its loop.
type recurrence struct {
	start edit.Value
	// The step is a constant, and what one more instruction adds to the phi, if there is one.
	constant int64
	variable *edit.Inst
}

// recurrenceOf finds the one that a phi is. split takes a value apart into another and a constant,
// and a variable step must have some flags.
func recurrenceOf(phi *edit.Inst, flags op.Flags, split func(edit.Value) (edit.Value, int64)) (recurrence, bool) {
	for back := 0; back < 2 && phi.NumOperands() == 2; back++ {
		rest, constant := split(phi.Operand(back))
		r := recurrence{phi.Operand(1 - back), constant, stepFrom(phi, rest, flags)}
		isSteady := r.variable != nil && r.variable.NumOperands() == 2 &&
			isReadyIn(phi.Targets()[1-back], r.variable.Operand(1))
		// In unreachable code a start may come round the loop too.
		if (isSteady || rest == edit.Value(phi)) && phi.Block().IsReachable() &&
			phi.Targets()[0].IsReachable() && phi.Targets()[1].IsReachable() {
			return r, true
		}
	}
	return recurrence{}, false
}

// isReadyIn reports whether v is plainly computed by the end of a block. It spares finding the dominators.
func isReadyIn(b *edit.Block, v edit.Value) bool {
	i, ok := v.(*edit.Inst)
	return !ok || i.Block() == b || i.Block() == b.Func().Entry()
}

// trips returns the number of times that the loop of a phi has gone round, which relates all its recurrences.
func (a *Analysis) trips(phi *edit.Inst) sum {
	return single(a.intern(recipe{code: op.Br, number: int64(phi.Block().ID())}))
}

// counted returns an integer phi that is a recurrence in terms of the trips of its loop.
func (a *Analysis) counted(phi *edit.Inst, extension op.Code, width, depth int) (sum, bool) {
	if a.isNumbered {
		return sum{}, false
	}
	r, ok := recurrenceOf(phi, noWrap(phi, extension, width), func(v edit.Value) (edit.Value, int64) {
		total := int64(0)
		for range maxDepth { // an unrolled loop takes its step in parts
			rest, added := a.lessConstant(v, extension, width)
			if rest == v {
				break
			}
			v = rest
			total += added
		}
		return v, total
	})
	if !ok {
		return sum{}, false
	}
	trips := a.trips(phi)
	s := a.resized(r.start, extension, width, depth).plus(trips, r.constant, width)
	if r.variable != nil {
		s = s.plus(a.times(trips, a.resized(r.variable.Operand(1), extension, width, depth), width), 1, width)
	}
	return s, len(s.terms) <= maxTerms
}

// walked is counted for a pointer.
func (a *Analysis) walked(phi *edit.Inst) (Address, bool) {
	if a.isNumbered || a.nesting == maxDepth || a.target.IndexBits(spaceOf(phi)) > 64 {
		return Address{}, false
	}
	r, ok := recurrenceOf(phi, 0, func(v edit.Value) (edit.Value, int64) { return Fixed(phi.Func(), v) })
	if !ok || r.variable != nil && !a.target.IsSized(r.variable.ElemType()) {
		return Address{}, false
	}
	chain := a.chain
	a.chain = nil // the caller is still using it
	a.nesting++
	start := a.Of(r.start)
	a.nesting--
	a.chain = chain
	trips := a.trips(phi)
	moved := sum{start.terms, start.Offset}.plus(trips, r.constant, start.width)
	if r.variable != nil {
		elements := a.times(trips, a.resized(r.variable.Operand(1), op.SExt, start.width, maxDepth), start.width)
		moved = moved.plus(elements, a.target.AllocSize(r.variable.ElemType()), start.width)
	}
	return a.place(*start.Anchor, moved), len(moved.terms) <= maxTerms
}
