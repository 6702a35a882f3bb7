package bits

import (
	"strconv"
	"strings"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// Range is the integers from Low up to and with High, going round if High is below Low.
type Range struct {
	Low, High arith.Int
	IsEmpty   bool
}

func fullRange(width int) Range { return Range{Low: arith.Uint(width, 0), High: arith.AllOnes(width)} }

// Region returns the values x for which "x pred c" holds.
func Region(pred op.Pred, c arith.Int) Range {
	width := c.Width()
	one := arith.Uint(width, 1)
	least := arith.Uint(width, 0)
	if pred.IsSigned() {
		least = arith.MinSigned(width)
	}
	switch pred.Unsigned() {
	case op.EQ:
		return Range{Low: c, High: c}
	case op.NE:
		return Range{Low: c.Add(one), High: c.Sub(one)}
	case op.ULE:
		return Range{Low: least, High: c}
	case op.UGE:
		return Range{Low: c, High: least.Not()}
	case op.ULT:
		return Range{least, c.Sub(one), c.Eq(least)}
	}
	return Range{c.Add(one), least.Not(), c.Eq(least.Not())}
}

// span is one less than the number of members.
func (r Range) span() arith.Int { return r.High.Sub(r.Low) }

// IsFull reports whether r has every value.
func (r Range) IsFull() bool { return !r.IsEmpty && r.span().IsAllOnes() }

// Has reports whether x is a member.
func (r Range) Has(x arith.Int) bool { return !r.IsEmpty && x.Sub(r.Low).CmpUnsigned(r.span()) <= 0 }

// Within reports whether every member of r is one of another range.
func (r Range) Within(outer Range) bool {
	return r.IsEmpty || outer.IsFull() ||
		outer.Has(r.High) && r.Low.Sub(outer.Low).CmpUnsigned(r.High.Sub(outer.Low)) <= 0
}

// Shift adds a number to every member.
func (r Range) Shift(c arith.Int) Range { return Range{r.Low.Add(c), r.High.Add(c), r.IsEmpty} }

// Complement returns the other values.
func (r Range) Complement() Range {
	if r.IsEmpty {
		return fullRange(r.Low.Width())
	}
	one := arith.Uint(r.Low.Width(), 1)
	return Range{r.High.Add(one), r.Low.Sub(one), r.IsFull()}
}

// Union returns the members of both, if they make one range.
func (r Range) Union(s Range) (Range, bool) {
	if r.Within(s) {
		return s, true
	}
	if s.Within(r) {
		return r, true
	}
	one := arith.Uint(r.Low.Width(), 1)
	leadsOn := func(a, b Range) bool { return a.Has(b.Low) || a.High.Add(one).Eq(b.Low) }
	switch {
	case leadsOn(r, s) && leadsOn(s, r):
		return fullRange(r.Low.Width()), true
	case leadsOn(r, s):
		return Range{Low: r.Low, High: s.High}, true
	}
	return Range{Low: s.Low, High: r.High}, leadsOn(s, r)
}

// Decides reports whether "x pred c" holds, if it is the same for every member x.
func (r Range) Decides(pred op.Pred, c arith.Int) (holds, ok bool) {
	if pred.IsEquality() {
		return r.Has(c) == (pred == op.EQ), !r.Has(c) || r.Low.Eq(r.High)
	}
	region := Region(pred, c)
	if r.Within(region) {
		return true, true
	}
	return false, r.Within(region.Complement())
}

// IsNonNegative reports whether no member has its sign bit set.
func (r Range) IsNonNegative() bool { return !r.High.IsNegative() && r.Low.CmpUnsigned(r.High) <= 0 }

// RangeOf returns a range for each lane of an integer that is not poison, from an instruction or two.
func RangeOf(v edit.Value) Range {
	if sum := edit.As(v, op.Add); sum != nil && edit.As(sum.Operand(0), op.Phi, op.ZExt, op.SExt, op.And) != nil {
		if c, ok := irx.UniformInt(sum.Operand(1)); ok {
			if r := ownRange(sum.Operand(0)); !r.IsFull() {
				return r.plus(c, sum.Flags())
			}
		}
	}
	return ownRange(v)
}

// plus is Shift without the sums that a flag makes poison.
func (r Range) plus(c arith.Int, flags op.Flags) Range {
	shifted := r.Shift(c)
	if flags.Has(op.NSW) && r.IsNonNegative() && !c.IsNegative() && shifted.High.IsNegative() &&
		!shifted.Low.IsNegative() {
		shifted.High = arith.MaxSigned(c.Width())
	}
	return shifted
}

func ownRange(v edit.Value) Range {
	if c, ok := irx.UniformInt(v); ok {
		return Range{Low: c, High: c}
	}
	width := irx.ScalarBits(v.Type())
	r := fullRange(width)
	i, ok := v.(*edit.Inst)
	if !ok {
		return r
	}
	switch code := i.Op(); {
	case code == op.ZExt:
		r.High = arith.LowMask(width, irx.ScalarBits(i.Operand(0).Type()))
	case code == op.SExt:
		r.High = arith.LowMask(width, irx.ScalarBits(i.Operand(0).Type())-1)
		r.Low = r.High.Not()
	case code == op.Load || code == op.Call:
		return statedRange(i, r)
	case code == op.Phi:
		return counterRange(i, r)
	case code.IsIntBinary():
		if c, ok := irx.UniformInt(i.Operand(1)); ok && !c.IsZero() {
			return rangeWith(i, c, r)
		}
	}
	return r
}

func rangeWith(i *edit.Inst, c arith.Int, r Range) Range {
	one := arith.Uint(c.Width(), 1)
	switch code := i.Op(); {
	case code == op.And:
		r.High = c
	case code == op.Or || code == op.Add && i.Flags().Has(op.NUW):
		r.Low = c
	case code == op.URem:
		r.High = c.Sub(one)
	case code == op.SRem && !c.IsNegative():
		r.High = c.Sub(one)
		r.Low = r.High.Neg()
	case code == op.UDiv:
		r.High = r.High.UDiv(c)
	case code == op.LShr && c.Below(c.Width()):
		r.High = r.High.LShr(int(c.Uint64()))
	}
	return r
}

// counterRange knows that a counter which cannot wrap stays on one side of its start.
func counterRange(phi *edit.Inst, r Range) Range {
	if phi.NumOperands() != 2 {
		return r
	}
	for n := range 2 {
		next := edit.As(phi.Operand(n), op.Add)
		start, isNumber := irx.IntOf(phi.Operand(1 - n))
		if next == nil || next.Operand(0) != edit.Value(phi) {
			continue
		}
		switch step, ok := irx.IntOf(next.Operand(1)); {
		case !isNumber:
			if ok && !step.IsNegative() && next.Flags().Has(op.NSW) && startsNonNegative(phi.Operand(1-n)) {
				return Region(op.SGE, r.Low)
			}
		case ok && upperBound(phi, n, start, step, &r):
			return r
		case ok && next.Flags().Has(op.NSW) && step.IsNegative():
			return Region(op.SLE, start)
		case ok && next.Flags().Has(op.NSW):
			return Region(op.SGE, start)
		case next.Flags().Has(op.NUW):
			return Region(op.UGE, start)
		}
	}
	return r
}

// startsNonNegative looks no further than a thread's ID, which is what such a counter mostly starts from.
func startsNonNegative(start edit.Value) bool {
	return edit.As(start, op.Call, op.ZExt, op.And, op.LShr) != nil && ownRange(start).IsNonNegative()
}

// upperBound reports whether a counter is tested against a number above its
// start before it goes round along edge n. If so it sets its range.
func upperBound(phi *edit.Inst, n int, start, step arith.Int, r *Range) bool {
	end := phi.Targets()[n].Terminator()
	if end == nil || end.Op() != op.CondBr || end.Targets()[0] == end.Targets()[1] {
		return false
	}
	test := edit.As(end.Operand(0), op.ICmp)
	if test == nil || test.Operand(0) != phi.Operand(n) {
		return false
	}
	pred := test.Pred()
	if end.Targets()[0] != phi.Block() {
		pred = pred.Inverse()
	}
	bound, ok := irx.IntOf(test.Operand(1))
	if !ok || pred != op.NE && pred.Unsigned() != op.ULT || !Region(pred, bound).Has(start) {
		return false
	}
	if !step.Is(1) {
		if pred == op.ULT {
			*r = Region(pred, bound)
		}
		return pred == op.ULT
	}
	*r = Range{Low: start, High: bound.Sub(arith.Uint(bound.Width(), 1))}
	return true
}

// statedRange reads !range, or the range attribute of a call's result.
func statedRange(i *edit.Inst, r Range) Range {
	width := r.Low.Width()
	one := arith.Uint(width, 1)
	if items := irx.Items(i.Attachment("range")); len(items) == 2 {
		low, lowOK := irx.IntOf(irx.ValueIn(items[0]))
		end, endOK := irx.IntOf(irx.ValueIn(items[1]))
		if lowOK && endOK && low.Width() == width {
			return Range{Low: low, High: end.Sub(one)}
		}
	}
	if i.Op() != op.Call {
		return r
	}
	if attr, ok := i.ResultAttr("range"); ok {
		first, second, _ := strings.Cut(attr.Args, ",")
		low, lowErr := strconv.ParseInt(strings.TrimSpace(first), 10, 64)
		end, endErr := strconv.ParseInt(strings.TrimSpace(second), 10, 64)
		if lowErr == nil && endErr == nil {
			return Range{Low: arith.Sint(width, low), High: arith.Sint(width, end).Sub(one)}
		}
	}
	if row := i.KnownAndFitting(); row == known.CtPop || row == known.Ctlz || row == known.Cttz {
		r.High = arith.Uint(width, uint64(width))
	}
	return r
}

// AsCompare returns the strict compare with a constant that holds for exactly these values, if there is one.
// Where both would do, it takes a signed one only if asked.
func (r Range) AsCompare(prefersSigned bool) (pred op.Pred, c arith.Int, ok bool) {
	rest := r.Complement()
	switch {
	case r.IsEmpty || rest.IsEmpty:
		return pred, c, false
	case r.Low.Eq(r.High):
		return op.EQ, r.Low, true
	case rest.Low.Eq(rest.High):
		return op.NE, rest.Low, true
	case r.Low.IsMinSigned() && (prefersSigned || !r.High.IsAllOnes()):
		return op.SLT, rest.Low, true
	case rest.Low.IsMinSigned() && (prefersSigned || !r.Low.IsZero()):
		return op.SGT, rest.High, true
	case r.Low.IsZero():
		return op.ULT, rest.Low, true
	}
	return op.UGT, rest.High, r.High.IsAllOnes()
}
