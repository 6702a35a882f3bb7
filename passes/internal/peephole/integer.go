package peephole

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var divideByShifting = &pass.Rule{
	Name:     "divide-by-shifting",
	Identity: "x sdiv 2^n => (x + (x < 0 ? 2^n - 1 : 0)) ashr n",
	When:     "The divisor is above 1; IGC also takes the least integer for one. x is never undef, or else it is frozen.",
	Relaxed:  ignoresUndef,
	On:       on(op.SDiv),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		divisor, ok := irx.IntOf(irx.Uniform(i.Operand(1)))
		if !ok || !divisor.IsPowerOfTwo() || divisor.IsNegative() || divisor.Is(1) {
			return nil
		}
		b := edit.Before(i)
		x := i.Operand(0)
		n, width := int64(divisor.TrailingZeros()), int64(divisor.Width())
		if i.Flags().Has(op.Exact) {
			return b.With(op.Exact).BinaryInt(op.AShr, x, n)
		}
		harmless := bits.IsNeverUndef(x)
		if !c.CanTame(harmless) {
			return nil
		}
		x = c.Tame(b, x, harmless)
		sign := x
		if n > 1 {
			sign = b.BinaryInt(op.AShr, x, width-1)
		}
		return b.BinaryInt(op.AShr, b.Binary(op.Add, x, b.BinaryInt(op.LShr, sign, width-n)), n)
	},
}

// Products with 1 and -1 stay: IGC's emulation of 64-bit integers makes them, and its emitter looks for them.
func isPowerAboveOne(c arith.Int) bool { return c.IsPowerOfTwo() && !c.Is(1) }

var (
	timesPower         = match.Mul(match.X, match.IntIf(isPowerAboveOne, match.C))
	timesNegativePower = match.Mul(match.X, match.IntIf(func(c arith.Int) bool {
		return isPowerAboveOne(c.Neg())
	}, match.C))
)

var multiplyByShifting = &pass.Rule{
	Name:     "multiply-by-shifting",
	Identity: "x * 2^n => x << n",
	When:     "n is at least 1. Unlike IGC, llopt drops nsw if 2^n is the sign bit.",
	On:       on(op.Mul),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		m, ok := match.Of(i, timesPower)
		if !ok {
			return nil
		}
		factor := m.Bits(match.C)
		flags := i.Flags()
		if factor.IsNegative() {
			flags &^= op.NSW
		}
		return edit.Before(i).With(flags).BinaryInt(op.Shl, m[match.X], int64(factor.TrailingZeros()))
	},
}

var multiplyByNegativePower = &pass.Rule{
	Name:     "multiply-by-negative-power",
	Identity: "x * -2^n => 0 - (x << n); y + x * -2^n => y - (x << n)",
	When:     "n is at least 1. IGC keeps nsw and nuw, which makes poison of good results; llopt drops them.",
	On:       on(op.Mul),
	Apply: func(_ *pass.Context, product *edit.Inst) bool {
		m, ok := match.Of(product, timesNegativePower)
		if !ok {
			return false
		}
		b := edit.Before(product)
		shifted := b.BinaryInt(op.Shl, m[match.X], int64(m.Bits(match.C).TrailingZeros()))
		negated := b.Neg(shifted)
		users := product.Users()
		product.Replace(negated)
		for _, sum := range users {
			if sum.Op() == op.Add {
				sum.Replace(edit.Before(sum).Binary(op.Sub, otherOperand(sum, negated), shifted))
			}
		}
		edit.EraseIfDead(negated)
		return true
	},
}

// otherOperand returns what a binary instruction combines with v.
func otherOperand(i *edit.Inst, v edit.Value) edit.Value {
	if i.Operand(0) == v {
		return i.Operand(1)
	}
	return i.Operand(0)
}

var twoAddends = match.Add(match.Bind(match.I, match.Add(match.X, match.Int(match.C))), match.Int(match.D))

var mergeAddends = &pass.Rule{
	Name:     "merge-addends",
	Identity: "(x + C) + D => x + (C + D)",
	When:     "Unlike IGC, llopt keeps nsw or nuw only if both adds have it and C + D does not wrap in that sense.",
	On:       on(op.Add),
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		m, ok := match.Of(i, twoAddends)
		if !ok {
			return false
		}
		first := m.Bits(match.C)
		second := m.Bits(match.D)
		flags := i.Flags() & m.Inst(match.I).Flags()
		if arith.WrapsSigned(op.Add, first, second) {
			flags &^= op.NSW
		}
		if arith.WrapsUnsigned(op.Add, first, second) {
			flags &^= op.NUW
		}
		i.SetOperand(0, m[match.X])
		i.SetOperand(1, irx.FromBits(i.Type(), first.Add(second)))
		i.SetFlags(flags)
		return true
	},
}

var shiftedOrConstant = match.Or(match.Bind(match.I, match.Shl(match.Any, match.Int(match.Any))), match.Int(match.C))

var orAsAdd = &pass.Rule{
	Name:     "or-as-add",
	Identity: "(x << n) | C => (x << n) + C",
	When:     "C shares no bit with the shifted value. The add can then merge with the next one.",
	Needs:    pass.Platform,
	On:       on(op.Or),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if m, ok := match.Of(i, shiftedOrConstant); ok && bits.ActsAsAdd(i) {
			return edit.Before(i).Binary(op.Add, m[match.I], m[match.C])
		}
		return nil
	},
}

var withConstant = match.OneOf(match.Add(match.X, match.Int(match.C)), match.Or(match.X, match.Int(match.C)))

var sinkAddend = &pass.Rule{
	Name:     "sink-addend",
	Identity: "(x + C) + y => (x + y) + C",
	When: "The inner add, which may be an or of disjoint bits, has one use. Neither add has nsw, which would be lost. " +
		"Addresses that differ only in C then share x + y.",
	On: on(op.Add, op.Or),
	Apply: func(_ *pass.Context, inner *edit.Inst) bool {
		outer := inner.SoleUser()
		if outer == nil || outer.Op() != op.Add || (inner.Flags() | outer.Flags()).Has(op.NSW) || !types.IsInt(inner.Type()) {
			return false
		}
		y := otherOperand(outer, inner)
		m, ok := match.Of(inner, withConstant)
		if !ok || isNumber(y) || !bits.ActsAsAdd(inner) {
			return false
		}
		flags := inner.Flags() & outer.Flags()
		outer.SetOperand(0, edit.Before(outer).With(flags).Binary(op.Add, m[match.X], y))
		outer.SetOperand(1, m[match.C])
		outer.SetFlags(flags)
		inner.Erase()
		return true
	},
}

var (
	carryOfSum       = match.Compare(op.ULT, match.Bind(match.I, match.Add(match.X, match.Any)), match.X)
	carryOfIncrement = match.Compare(op.EQ, match.X, match.AllOnes)
	increment        = match.Add(match.Any, match.One)
)

var addWithCarry = &pass.Rule{
	Name:     "add-with-carry",
	Identity: "x + y, zext (x + y <u x) => uaddc(x, y); x + 1, zext (x == -1) => uaddc(x, 1)",
	When: "The values are i32, and of the add and the zext one dominates the other. IGC takes any addend for 1, " +
		"and always builds at the add.",
	Needs: pass.Platform,
	On:    on(op.ZExt),
	Rewrite: func(_ *pass.Context, carry *edit.Inst) edit.Value {
		if !irx.IsInt(carry.Type(), 32) {
			return nil
		}
		sum, first := sumThatCarries(carry)
		if sum == nil || !irx.IsInt(sum.Type(), 32) {
			return nil
		}
		b := edit.Before(first).At(sum)
		pair := b.Intrinsic(known.UAddC, wordPair, []types.Type{wordPair, types.I32}, sum.Operand(0), sum.Operand(1))
		low := b.ExtractElement(pair, irx.I32(0))
		high := b.At(carry).ExtractElement(pair, irx.I32(1))
		sum.Replace(low)
		return high
	},
}

// sumThatCarries returns the add whose carry a zext computes, or nil, and which of the two comes first.
func sumThatCarries(carry *edit.Inst) (sum, first *edit.Inst) {
	if m, ok := match.Of(carry.Operand(0), carryOfSum); ok {
		return m.Inst(match.I), m.Inst(match.I)
	}
	m, _ := match.Of(carry.Operand(0), carryOfIncrement)
	if x, ok := m[match.X].(edit.Def); ok && x.NumUses() <= maxUses {
		for _, user := range x.Users() {
			switch {
			case !match.Is(user, increment):
			case dom.Of(carry.Func()).Available(user, carry):
				return user, user
			case dom.Of(carry.Func()).Available(carry, user):
				return user, carry
			}
		}
	}
	return nil, nil
}
