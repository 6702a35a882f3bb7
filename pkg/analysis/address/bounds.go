package address

import (
	"math"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// noteBound remembers how large a term can be that is all of an integer, if its own operation limits that.
// Flags and metadata do not count, since a copy of the computation shares the term and may lack them.
func (a *Analysis) noteBound(i *edit.Inst, s sum) {
	if a.isNumbered || edit.As(i, op.ZExt, op.And, op.URem, op.LShr) == nil || len(s.terms) != 1 ||
		s.terms[0].scale != 1 || s.constant != 0 {
		return
	}
	if r := bits.RangeOf(i); r.IsNonNegative() && r.High.Below(math.MaxInt32) {
		if a.bounds == nil {
			a.bounds = map[atom]int64{}
		}
		a.bounds[s.terms[0].atom] = r.High.Int64()
	}
}

// span returns the least and the greatest value of a sum, if each term is bounded and the sum stays far from wrapping.
func (a *Analysis) span(s sum, width int) (least, greatest int64, ok bool) {
	least, greatest = s.constant, s.constant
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
