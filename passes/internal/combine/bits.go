package combine

import (
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var bitRules = []*pass.Rule{mergeShifts, absorbNot, narrowLogic, skipUndemanded, useKnownBits, factorMasks}

var mergeShifts = &pass.Rule{
	Name:     "merge-shifts",
	Identity: "(x << C) << D => x << (C + D); (x << C) >> D => (x shifted once) & mask",
	When:     "Shifts in opposite ways lose no bits, or nothing else uses the inner one.",
	On:       []op.Code{op.Shl, op.LShr, op.AShr},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		inner, first := withNumber(i.Operand(0), op.Shl, op.LShr, op.AShr)
		second, ok := irx.UniformInt(i.Operand(1))
		width := irx.ScalarBits(i.Type())
		if inner == nil || !ok || !first.Below(width) || !second.Below(width) {
			return nil
		}
		c, d := int64(first.Uint64()), int64(second.Uint64())
		switch {
		case inner.Op() != i.Op():
			return oppositeShifts(i, inner, c, d)
		case c+d < int64(width):
			return edit.Before(i).With(i.Flags()&inner.Flags()).BinaryInt(i.Op(), inner.Operand(0), c+d)
		case i.Op() == op.AShr:
			return edit.Before(i).BinaryInt(op.AShr, inner.Operand(0), int64(width-1))
		}
		return irx.Zero(i.Type())
	},
}

func oppositeShifts(outer, inner *edit.Inst, c, d int64) edit.Value {
	if outer.Op() != op.Shl && inner.Op() != op.Shl {
		return nil
	}
	lossless := op.Exact
	if outer.Op() != op.Shl {
		lossless = flagIf(outer.Op() == op.LShr, op.NUW) | flagIf(outer.Op() == op.AShr, op.NSW)
	}
	isLossless := inner.Flags().Has(lossless)
	if !isLossless && (outer.Op() == op.AShr || inner.NumUses() > 1 || c != d) {
		return nil
	}
	b := edit.Before(outer)
	x := inner.Operand(0)
	switch {
	case !isLossless:
		return b.Binary(op.And, x, b.Binary(outer.Op(), irx.Int(x.Type(), -1), outer.Operand(1)))
	case c > d:
		return b.With(lossless).BinaryInt(inner.Op(), x, c-d)
	}
	return b.With(outer.Flags()).BinaryInt(outer.Op(), x, d-c)
}

var absorbNot = &pass.Rule{
	Name:     "absorb-not",
	Identity: "~(x < y) => x >= y; ~x & ~y => ~(x | y); ~(x + C) => ~C - x",
	When:     "Nothing else uses the parts.",
	On:       []op.Code{op.Xor, op.And, op.Or},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if i.Op() != op.Xor {
			x, y := inverted(i.Operand(0)), inverted(i.Operand(1))
			if x == nil || y == nil || sole(i.Operand(0), op.Xor) == nil || sole(i.Operand(1), op.Xor) == nil {
				return nil
			}
			b := edit.Before(i)
			return b.Not(b.Binary(op.And+op.Or-i.Op(), x, y))
		}
		x := inverted(i)
		if compare := sole(x, op.ICmp, op.FCmp); compare != nil {
			compare.SetPred(compare.Pred().Inverse())
			compare.Redescribe("value", irx.Undef(compare.Type()))
			return compare
		}
		if sum, c := withNumber(x, op.Add); sum != nil && sum.NumUses() == 1 {
			return edit.Before(i).Binary(op.Sub, like(i, c.Not()), sum.Operand(0))
		}
		return nil
	},
}

var narrowLogic = &pass.Rule{
	Name:     "narrow-logic",
	Identity: "zext x & zext y => zext (x & y); and so for or and xor",
	When:     "x and y have one type, and nothing else uses their extensions. y may be a constant if x is a boolean.",
	On:       []op.Code{op.And, op.Or, op.Xor},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		x := sole(i.Operand(0), op.ZExt)
		if x == nil {
			return nil
		}
		t := x.Operand(0).Type()
		var y edit.Value
		if other := sole(i.Operand(1), op.ZExt); other != nil && irx.Equal(other.Operand(0).Type(), t) {
			y = other.Operand(0)
		} else if irx.IsOne(i.Operand(1)) && isBool(t) {
			y = irx.Int(t, 1)
		} else {
			return nil
		}
		b := edit.Before(i)
		return b.Cast(op.ZExt, b.Binary(i.Op(), x.Operand(0), y), i.Type())
	},
}

var skipUndemanded = &pass.Rule{
	Name:     "skip-undemanded",
	Identity: "(x | y) & C => x & C; and so under trunc and shifts",
	When:     "y changes none of the bits that the result depends on.",
	On:       []op.Code{op.And, op.Trunc, op.LShr, op.AShr, op.Shl},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		inner := edit.As(i.Operand(0), op.And, op.Or, op.Xor, op.Add)
		if inner == nil {
			return nil
		}
		demanded, ok := demandedOf(i)
		if !ok {
			return nil
		}
		for n := range 2 {
			if isNeutral(inner.Op(), inner.Operand(1-n), demanded) {
				i.SetOperand(0, inner.Operand(n))
				i.SetFlags(0)
				return i
			}
		}
		return nil
	},
}

// demandedOf returns the bits of its first operand that an instruction depends on.
func demandedOf(i *edit.Inst) (arith.Int, bool) {
	width := irx.ScalarBits(i.Operand(0).Type())
	if i.Op() == op.Trunc {
		return arith.LowMask(width, irx.ScalarBits(i.Type())), true
	}
	switch c, ok := irx.UniformInt(i.Operand(1)); {
	case i.Op() == op.And || !ok || !c.Below(width):
		return c, ok && i.Op() == op.And
	case i.Op() == op.Shl:
		return arith.AllOnes(width).LShr(int(c.Uint64())), true
	default:
		return arith.AllOnes(width).Shl(int(c.Uint64())), true
	}
}

// isNeutral reports whether an operation with v leaves some bits of its other operand as they are.
func isNeutral(code op.Code, v edit.Value, demanded arith.Int) bool {
	switch code {
	case op.And:
		c, ok := irx.UniformInt(v)
		return ok && demanded.And(c.Not()).IsZero()
	case op.Add: // a carry comes from below
		demanded = arith.LowMask(demanded.Width(), demanded.Len())
	}
	return bits.Within(v, shallow).Max().And(demanded).IsZero()
}

// shallow is how deep the commonest rules look for known bits.
const shallow = 3

var useKnownBits = &pass.Rule{
	Name:     "use-known-bits",
	Identity: "x & C => x, or a constant; x >> C => 0",
	When:     "The bits that are known of x decide it.",
	On:       []op.Code{op.And, op.LShr},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		demanded, ok := demandedOf(i)
		if !ok {
			return nil
		}
		switch x := bits.Within(i.Operand(0), shallow+1); {
		case x.Max().And(demanded).IsZero():
			return irx.Zero(i.Type())
		case i.Op() != op.And:
		case x.Max().And(demanded.Not()).IsZero():
			return i.Operand(0)
		case x.Max().And(demanded).Eq(x.Min().And(demanded)):
			return like(i, x.Min().And(demanded))
		}
		return nil
	},
}

var factorMasks = &pass.Rule{
	Name:     "factor-masks",
	Identity: "(x & y) | (x & z) => x & (y | z); and so for xor",
	When:     "Nothing else uses the two ands.",
	On:       []op.Code{op.Or, op.Xor},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		left, right := sole(i.Operand(0), op.And), sole(i.Operand(1), op.And)
		if left == nil || right == nil {
			return nil
		}
		for n := range 4 {
			if x := left.Operand(n / 2); irx.Same(x, right.Operand(n%2)) {
				b := edit.Before(i)
				return b.Binary(op.And, x, b.Binary(i.Op(), left.Operand(1-n/2), right.Operand(1-n%2)))
			}
		}
		return nil
	},
}
