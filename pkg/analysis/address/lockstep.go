package address

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// pacer finds an earlier phi from which a counter or pointer of a loop keeps a
// constant distance: they start that far apart, and take the same steps, which
// have some flags. It returns nil if there is none.
func pacer(phi *edit.Inst, flags op.Flags, distance func(from, to edit.Value) (int64, bool)) (*edit.Inst, int64) {
	if phi.NumOperands() != 2 {
		return nil, 0
	}
	for back := range 2 {
		own := stepFrom(phi, phi.Operand(back), flags)
		if own == nil {
			continue
		}
		const maxCandidates = 16
		latch := phi.Targets()[back]
		entry := phi.Targets()[1-back]
		tried := 0
		for other := range phi.Block().Phis() {
			tried++
			if other == phi || tried > maxCandidates {
				break
			}
			if theirs := stepFrom(other, other.Incoming(latch), flags); theirs != nil && sameStride(own, theirs) {
				if n, ok := distance(other.Incoming(entry), phi.Operand(1-back)); ok {
					return other, n
				}
			}
		}
	}
	return nil, 0
}

// stepFrom returns next if it adds something to a phi.
func stepFrom(phi *edit.Inst, next edit.Value, flags op.Flags) *edit.Inst {
	if i := edit.As(next, op.Add, op.GEP); i != nil && i.Operand(0) == edit.Value(phi) && i.Flags()&flags == flags {
		return i
	}
	return nil
}

func sameStride(x, y *edit.Inst) bool {
	if !irx.Equal(x.Type(), y.Type()) || x.NumOperands() != y.NumOperands() ||
		x.Op() == op.GEP && !irx.Equal(x.ElemType(), y.ElemType()) {
		return false
	}
	for n := 1; n < x.NumOperands(); n++ {
		if !irx.Same(x.Operand(n), y.Operand(n)) {
			return false
		}
	}
	return true
}

// pacedCounter returns an integer phi as its pacer plus a constant.
func (a *Analysis) pacedCounter(phi *edit.Inst, extension op.Code, width, depth int) (sum, bool) {
	if s, ok := a.counted(phi, extension, width, depth); ok {
		return s, true
	}
	flags := noWrap(phi, extension, width)
	read := func(v edit.Value) sum { return a.resized(v, extension, width, depth) }
	other, n := pacer(phi, flags, func(from, to edit.Value) (int64, bool) {
		difference := read(to).plus(read(from), -1, width)
		return difference.constant, len(difference.terms) == 0
	})
	if other == nil {
		// A pacer may overflow where its follower does not, so its extension is not that of its wrapped bits.
		unwrapped := recipe{code: op.Phi, x: a.atomOf(phi), number: int64(extension)}
		return single(a.intern(unwrapped)), flags != 0
	}
	return read(other).plus(sum{constant: n}, 1, width), true
}

// root is start, except that a pointer phi lies at a distance from its pacer, and a select from its twin.
func (a *Analysis) root(s step) Address {
	if choice := edit.As(s.value, op.Select); choice != nil {
		return a.besideTwin(choice)
	}
	phi := edit.As(s.value, op.Phi)
	if phi == nil {
		return a.start(s)
	}
	if at, ok := a.walked(phi); ok {
		return at
	}
	other, n := pacer(phi, 0, func(from, to edit.Value) (int64, bool) {
		fromBase, fromOffset := Fixed(phi.Func(), from)
		toBase, toOffset := Fixed(phi.Func(), to)
		return toOffset - fromOffset, fromBase == toBase
	})
	if other == nil {
		return a.start(s)
	}
	at := a.start(step{value: other})
	return Address{at.Anchor, wrap(n, at.width)}
}

// arms describes the selects that lie at constant distances from each other.
type arms struct {
	condition, first, second edit.Value
	// gap is the offset from the second base less that from the first.
	gap int64
}

// besideTwin returns the address of a select, in terms of the first one with such arms that was asked about.
func (a *Analysis) besideTwin(choice *edit.Inst) Address {
	first, offset := Fixed(choice.Func(), choice.Operand(1))
	second, other := Fixed(choice.Func(), choice.Operand(2))
	key := arms{choice.Operand(0), first, second, other - offset}
	twin, ok := a.twins[key]
	if !ok {
		twin = Address{a.start(step{value: choice}).Anchor, -offset}
		if a.twins == nil {
			a.twins = map[arms]Address{}
		}
		a.twins[key] = twin
	}
	return Address{twin.Anchor, wrap(twin.Offset+offset, twin.width)}
}
