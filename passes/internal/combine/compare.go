package combine

import (
	"cmp"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var compareRules = []*pass.Rule{
	strictCompare, compareNarrow, compareOperand, compareDifference, compareAddresses, compareKnownBits, mergeCompares,
}

var strictCompare = &pass.Rule{
	Name:     "strict-compare",
	Identity: "x <= C => x < C + 1; x <u 1 => x == 0; b == false => ~b",
	On:       []op.Code{op.ICmp},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		c, ok := irx.UniformInt(i.Operand(1))
		if !ok {
			return nil
		}
		if i.Pred().IsEquality() {
			if c.Width() == 1 { // the other way round is no compare at all
				return edit.Before(i).Not(i.Operand(0))
			}
			return nil
		}
		pred, bound, ok := bits.Region(i.Pred(), c).AsCompare(i.Pred().IsSigned())
		if !ok || pred == i.Pred() {
			return nil
		}
		return recompare(i, pred, i.Operand(0), like(i.Operand(0), bound))
	},
}

// recompare changes a compare in place.
func recompare(i *edit.Inst, pred op.Pred, x, y edit.Value) edit.Value {
	i.SetOperand(0, x)
	i.SetOperand(1, y)
	i.SetPred(pred)
	i.SetFlags(0)
	return i
}

var compareNarrow = &pass.Rule{
	Name:     "compare-narrow",
	Identity: "ext x < ext y => x < y",
	When:     "Both are extended in the same way from one type, or y is a constant that fits.",
	On:       []op.Code{op.ICmp},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		wide := edit.As(i.Operand(0), op.ZExt, op.SExt)
		if wide == nil {
			return nil
		}
		x := wide.Operand(0)
		y := narrowed(i.Operand(1), wide.Op(), x.Type())
		pred := i.Pred()
		if y == nil {
			return nil
		}
		if wide.Op() == op.ZExt {
			pred = pred.Unsigned()
		}
		return recompare(i, pred, x, y)
	},
}

// narrowed returns the value of type t of which v is an extension, or nil.
func narrowed(v edit.Value, extension op.Code, t types.Type) edit.Value {
	if wide := edit.As(v, extension); wide != nil && irx.Equal(wide.Operand(0).Type(), t) {
		return wide.Operand(0)
	}
	c, ok := irx.UniformInt(v)
	if !ok {
		return nil
	}
	narrow := c.ZExt(irx.ScalarBits(t))
	if extension == op.ZExt && narrow.ZExt(c.Width()).Eq(c) || extension == op.SExt && narrow.SExt(c.Width()).Eq(c) {
		return irx.FromBits(t, narrow)
	}
	return nil
}

var compareOperand = &pass.Rule{
	Name:     "compare-operand",
	Identity: "x + C < D => x < D - C; x ^ C == D => x == C ^ D; x << C == 0 => x == 0",
	When:     "Nothing else uses the sum, which cannot wrap unless the compare is for equality. The shift loses no bits.",
	On:       []op.Code{op.ICmp},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		inner, c := withNumber(i.Operand(0), op.Add, op.Xor, op.Shl, op.LShr, op.AShr, op.SDiv, op.UDiv, op.Mul)
		d, ok := irx.UniformInt(i.Operand(1))
		if inner == nil || !ok {
			return nil
		}
		pred := i.Pred()
		x := inner.Operand(0)
		switch {
		case inner.Op() == op.Add:
			cannotWrap := inner.Flags().Has(op.NUW) && !arith.WrapsUnsigned(op.Sub, d, c)
			if pred.IsSigned() {
				cannotWrap = inner.Flags().Has(op.NSW) && !arith.WrapsSigned(op.Sub, d, c)
			}
			if inner.NumUses() == 1 && (pred.IsEquality() || cannotWrap) {
				return recompare(i, pred, x, like(x, d.Sub(c)))
			}
		case !pred.IsEquality():
		case inner.Op() == op.Xor && inner.NumUses() == 1:
			return recompare(i, pred, x, like(x, d.Xor(c)))
		case d.IsZero() && !c.IsZero() && inner.Flags()&(op.NoWrap|op.Exact) != 0:
			return recompare(i, pred, x, i.Operand(1))
		}
		return nil
	},
}

var compareDifference = &pass.Rule{
	Name:     "compare-difference",
	Identity: "x - y == 0 => x == y; x + y == x + z => y == z",
	When:     "An order is kept too if nothing can wrap.",
	On:       []op.Code{op.ICmp},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		left := edit.As(i.Operand(0), op.Add, op.Sub, op.Xor)
		if left == nil {
			return nil
		}
		pred := i.Pred()
		keepsOrder := func(sum *edit.Inst) bool {
			return pred.IsEquality() || sum.Flags().Has(flagIf(pred.IsSigned(), op.NSW)|flagIf(!pred.IsSigned(), op.NUW))
		}
		if !keepsOrder(left) {
			return nil
		}
		if left.Op() != op.Add {
			if irx.IsZero(i.Operand(1)) && (pred.IsEquality() || left.NumUses() == 1) {
				return recompare(i, pred, left.Operand(0), left.Operand(1))
			}
			return nil
		}
		right := edit.As(i.Operand(1), op.Add)
		for n := range 4 {
			shared, rest := left.Operand(n/2), left.Operand(1-n/2)
			if irx.Same(shared, i.Operand(1)) {
				return recompare(i, pred, rest, irx.Zero(rest.Type()))
			}
			if right != nil && keepsOrder(right) && irx.Same(shared, right.Operand(n%2)) {
				return recompare(i, pred, rest, right.Operand(1-n%2))
			}
		}
		return nil
	},
}

var compareAddresses = &pass.Rule{
	Name:     "compare-addresses",
	Identity: "ptrtoint p < ptrtoint q => p < q; &p[n] == p => n == 0; &p[n] == null => p == null",
	When:     "The integers are as wide as the pointers. The getelementptr is inbounds.",
	On:       []op.Code{op.ICmp},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		x, y := i.Operand(0), i.Operand(1)
		if cast := edit.As(x, op.PtrToInt, op.BitCast); cast != nil && types.IsPointer(cast.Operand(0).Type()) {
			p := cast.Operand(0)
			space, _ := irx.Space(p.Type())
			if cast.Op() == op.PtrToInt &&
				(!c.Target.IsIntegral(space) || c.Target.PointerBits(space) != irx.ScalarBits(x.Type())) {
				return nil
			}
			if c.Target.FeedsSPIRV() { // which compares pointers as integers
				return nil
			}
			if other := edit.As(y, cast.Op()); other != nil && irx.Equal(other.Operand(0).Type(), p.Type()) {
				return recompare(i, i.Pred(), p, other.Operand(0))
			} else if irx.IsZero(y) {
				return recompare(i, i.Pred(), p, irx.Zero(p.Type()))
			}
		}
		if !i.Pred().IsEquality() || !types.IsPointer(x.Type()) {
			return nil
		}
		return cmp.Or(compareWithBase(c, i, x, y), compareWithBase(c, i, y, x))
	},
}

func compareWithBase(c *pass.Context, i *edit.Inst, pointer, other edit.Value) edit.Value {
	step := edit.As(pointer, op.GEP)
	if step == nil || !step.Flags().Has(op.InBounds) || !types.IsPointer(i.Operand(0).Type()) {
		return nil
	}
	base := step.Operand(0)
	space, _ := irx.Space(base.Type())
	if irx.IsZero(other) && space == 0 && !i.Func().HasAttr("null_pointer_is_valid") {
		return recompare(i, i.Pred(), base, irx.Zero(base.Type()))
	}
	if base != other || step.NumOperands() != 2 || c.Target.AllocSize(step.ElemType()) == 0 {
		return nil
	}
	return recompare(i, i.Pred(), step.Operand(1), irx.Zero(step.Operand(1).Type()))
}

var compareKnownBits = &pass.Rule{
	Name:     "compare-known-bits",
	Identity: "x < C => true or false",
	When:     "The bits that are known of x decide it.",
	On:       []op.Code{op.ICmp},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		c, ok := irx.UniformInt(i.Operand(1))
		x, isInst := i.Operand(0).(*edit.Inst)
		if !ok || !isInst || !x.Op().IsPure() {
			return nil
		}
		known := bits.Within(x, shallow)
		holds, ok := bits.Range{Low: known.Min(), High: known.Max()}.Decides(i.Pred(), c)
		if !ok && i.Pred().IsEquality() {
			holds = i.Pred() == op.NE
			ok = !c.And(known.Zeros).Or(c.Not().And(known.Ones)).IsZero()
		}
		if !ok {
			return nil
		}
		return like(i, arith.Bool(holds))
	},
}

var mergeCompares = &pass.Rule{
	Name:     "merge-compares",
	Identity: "x >= C && x <= D => x - C <=u D - C; x < y || x == y => x <= y",
	When:     "The values that pass make one range.",
	On:       []op.Code{op.And, op.Or, op.Select},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		code, left, right := simplify.Logic(i)
		first, second := edit.As(left, op.ICmp), edit.As(right, op.ICmp)
		if first == nil || second == nil {
			return nil
		}
		if irx.Same(first.Operand(0), second.Operand(0)) && irx.Same(first.Operand(1), second.Operand(1)) {
			return mergePreds(i, code, first, second.Pred())
		}
		x, r := tested(first)
		y, s := tested(second)
		if x == nil || x != y {
			return nil
		}
		if code == op.And {
			r = r.Complement()
			s = s.Complement()
		}
		union, ok := r.Union(s)
		if !ok {
			return nil
		}
		if code == op.And {
			union = union.Complement()
		}
		return testRange(i, x, union, first.NumUses() == 1 && second.NumUses() == 1)
	},
}

func mergePreds(i *edit.Inst, code op.Code, first *edit.Inst, other op.Pred) edit.Value {
	own := first.Pred()
	if own.IsSigned() != other.IsSigned() && !own.IsEquality() && !other.IsEquality() {
		return nil
	}
	relations := own.Unsigned() | other.Unsigned()
	if code == op.And {
		relations = own.Unsigned() & other.Unsigned()
	}
	switch {
	case relations == 0 || relations == op.NE|op.EQ:
		return like(i, arith.Bool(relations != 0))
	case !relations.IsEquality() && (own.IsSigned() || other.IsSigned()):
		relations = relations.Signed()
	}
	return edit.Before(i).Compare(relations, first.Operand(0), first.Operand(1))
}

// tested returns the value that a compare with a constant tests, and the range for which it holds.
func tested(compare *edit.Inst) (edit.Value, bits.Range) {
	c, ok := irx.UniformInt(compare.Operand(1))
	if !ok {
		return nil, bits.Range{}
	}
	r := bits.Region(compare.Pred(), c)
	if sum, offset := withNumber(compare.Operand(0), op.Add); sum != nil {
		return sum.Operand(0), r.Shift(offset.Neg())
	}
	return compare.Operand(0), r
}

// testRange builds the test whether x lies in a range. It returns nil if that takes a sum and may not.
func testRange(at *edit.Inst, x edit.Value, r bits.Range, maySum bool) edit.Value {
	if r.IsEmpty || r.IsFull() {
		return like(at, arith.Bool(!r.IsEmpty))
	}
	b := edit.Before(at)
	if pred, bound, ok := r.AsCompare(false); ok {
		return b.Compare(pred, x, like(x, bound))
	}
	if !maySum {
		return nil
	}
	return b.Compare(op.ULE, b.Binary(op.Add, x, like(x, r.Low.Neg())), like(x, r.High.Sub(r.Low)))
}
