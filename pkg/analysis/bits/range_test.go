package bits_test

import (
	"math/rand/v2"
	"testing"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
)

// set has bit x for each member x. It is what a Range is compared with.
type set uint64

// domain is the integers of a width that is small enough to list.
type domain struct{ width int }

func (d domain) number(x int) arith.Int { return arith.Uint(d.width, uint64(x)&(1<<d.width-1)) }

func (d domain) where(holds func(x int) bool) (s set) {
	for x := range 1 << d.width {
		if holds(x) {
			s |= 1 << x
		}
	}
	return s
}

func (d domain) all() set { return 1<<(1<<d.width) - 1 }

// members walks a range from end to end.
func (d domain) members(r bits.Range) (s set) {
	if r.IsEmpty {
		return 0
	}
	for x := r.Low; !x.Eq(r.High); x = x.Add(d.number(1)) {
		s |= 1 << x.Uint64()
	}
	return s | 1<<r.High.Uint64()
}

func (d domain) rotated(s set, by int) set { return (s<<by | s>>(1<<d.width-by)) & d.all() }

// isRange reports whether at most one member has no member just below it.
func (d domain) isRange(s set) bool {
	starts := s &^ d.rotated(s, 1)
	return starts&(starts-1) == 0
}

var predicates = []op.Pred{op.EQ, op.NE, op.ULT, op.ULE, op.UGT, op.UGE, op.SLT, op.SLE, op.SGT, op.SGE}

func (d domain) passing(pred op.Pred, c int) set {
	read := func(x int) int64 {
		if pred.IsSigned() {
			return d.number(x).Int64()
		}
		return int64(x)
	}
	return d.where(func(x int) bool {
		switch {
		case read(x) < read(c):
			return pred.Holds(op.Less)
		case read(x) > read(c):
			return pred.Holds(op.Greater)
		}
		return pred.Holds(op.Equal)
	})
}

func TestRangesActAsSets(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		d := domain{1 + random.IntN(4)}
		pick := func() int { return random.IntN(1 << d.width) }
		r := bits.Range{Low: d.number(pick()), High: d.number(pick()), IsEmpty: random.IntN(16) == 0}
		other := bits.Range{Low: d.number(pick()), High: d.number(pick()), IsEmpty: random.IntN(16) == 0}
		own, theirs := d.members(r), d.members(other)
		pred := predicates[random.IntN(len(predicates))]
		c := pick()
		passing := d.passing(pred, c)
		require := func(method string, isRight bool) {
			t.Helper()
			if !isRight {
				t.Fatalf("%s is wrong for i%d: %b, other %b, %v %d", method, d.width, own, theirs, pred, c)
			}
		}

		require("Region", d.members(bits.Region(pred, d.number(c))) == passing)
		require("Has", d.where(func(x int) bool { return r.Has(d.number(x)) }) == own)
		require("IsFull", r.IsFull() == (own == d.all()))
		require("IsNonNegative", r.IsEmpty || r.IsNonNegative() == (own&d.passing(op.SLT, 0) == 0))
		require("Within", r.Within(other) == (own&^theirs == 0))
		require("Shift", d.members(r.Shift(d.number(c))) == d.rotated(own, c))
		require("Complement", d.members(r.Complement()) == d.all()&^own)

		union, ok := r.Union(other)
		require("Union", ok == d.isRange(own|theirs) && (!ok || d.members(union) == own|theirs))

		holds, ok := r.Decides(pred, d.number(c))
		always, never := own&^passing == 0, own&passing == 0
		require("Decides", ok == (always || never) && (!ok || holds && always || !holds && never))

		if same, bound, ok := r.AsCompare(pred.IsSigned()); ok {
			require("AsCompare", d.passing(same, int(bound.Uint64())) == own)
		}
		_, _, ok = bits.Region(pred, d.number(c)).AsCompare(pred.IsSigned())
		require("AsCompare of a Region", ok == (passing != 0 && passing != d.all()))
	}
}
