package address

import (
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// boundBits limits the bounds that are kept, so that span cannot overflow.
const boundBits = 31

// noteBound remembers how large the term for a closed operation can be, if the operation itself limits that.
// Flags and metadata do not count, since a copy of the computation shares the term and may lack them.
func (a *Analysis) noteBound(i *edit.Inst, s sum) {
	if a.isNumbered || edit.As(i, op.And, op.URem, op.LShr) == nil || len(s.terms) != 1 ||
		s.terms[0].scale != 1 || s.constant != 0 {
		return
	}
	if r := bits.RangeOf(i); r.IsNonNegative() && r.High.Len() < boundBits {
		a.setBound(s.terms[0].atom, r.High.Int64())
	}
}

func (a *Analysis) setBound(id atom, bound int64) {
	if a.isNumbered {
		return
	}
	if a.bounds == nil {
		a.bounds = map[atom]int64{}
	}
	a.bounds[id] = bound
}

// span returns the least and the greatest value of a sum, if each term is bounded and the sum stays far from wrapping.
func (a *Analysis) span(s sum, width int) (least, greatest int64, ok bool) {
	least = s.constant
	greatest = s.constant
	for _, t := range s.terms {
		bound, ok := a.bounds[t.atom]
		if !ok || t.scale != wrap(t.scale, 24) {
			return 0, 0, false
		}
		least += min(t.scale*bound, 0)
		greatest += max(t.scale*bound, 0)
	}
	return least, greatest, wrap(s.constant, 48) == s.constant && wrap(least, width-1) == least &&
		wrap(greatest, width-1) == greatest
}

// Between returns the least and the greatest number of bytes from one address to another, if those are known.
func (a *Analysis) Between(from, to Address) (least, greatest int64, ok bool) {
	if a.bounds == nil || from.origin != to.origin || from.width != to.width {
		return 0, 0, false
	}
	return a.span(sum{to.terms, to.Offset}.plus(sum{from.terms, from.Offset}, -1, from.width), from.width)
}
