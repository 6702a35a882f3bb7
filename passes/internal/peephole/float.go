package peephole

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var (
	negation      = match.OneOf(match.Op(op.FNeg, match.X), match.FSub(anyZero, match.X))
	withoutTopBit = match.And(match.OneOf(match.Bind(match.I,
		match.ExtractElement(match.Typed(wordPair, match.Y), match.One)), match.Y),
		match.IntIf(func(c arith.Int) bool { return !c.IsNegative() }, match.C))
)

var maskedNegation = &pass.Rule{
	Name:     "masked-negation",
	Identity: "bitcast (-x) & C => bitcast x & C",
	When:     "C clears the sign bit. The bits are those of a whole number, or the high half of a double.",
	Relaxed:  ignoresFlush,
	On:       on(op.And),
	Rewrite: littleEndian(func(c *pass.Context, i *edit.Inst) edit.Value {
		if !types.IsInt(i.Type()) || edit.As(i.Operand(0), op.BitCast, op.ExtractElement) == nil {
			return nil
		}
		m, ok := match.Of(i, withoutTopBit)
		if !ok {
			return nil
		}
		number := beforeBitcasts(m[match.Y])
		negated, ok := match.Of(number, negation)
		if kind, _ := irx.KindOf(number.Type()); !ok || !kind.IsFloat() || types.IsVector(number.Type()) {
			return nil
		}
		if edit.As(number, op.FSub) != nil && !keepsSubnormals(c, i) {
			return nil
		}
		b := edit.Before(i)
		asBits := b.BitCast(negated[match.X], m[match.Y].Type())
		if m[match.I] != nil {
			asBits = b.ExtractElement(asBits, irx.I32(1))
		}
		return b.Binary(op.And, asBits, m[match.C])
	}),
}

var negateBySubtracting = &pass.Rule{
	Name:     "negate-by-subtracting",
	Identity: "fneg x => -0.0 - x",
	When: "The fneg has nnan, since a subtraction need not flip the sign of a NaN. x is not a scalar bfloat; " +
		"a vector is taken lane by lane. Intel's assembler turns the subtraction into a modifier of the operand.",
	Needs:   pass.Platform,
	Relaxed: "Needs no nnan and subtracts from +0.0, as IGC does, so that fneg 0.0 gives 0.0.",
	On:      on(op.FNeg),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		t := i.Type()
		x := i.Operand(0)
		if isBFloat(t) || types.IsVector(t) && (irx.Lanes(t) == 0 || irx.Lanes(t) > maxLanes) {
			return nil
		}
		zero := irx.Zero(irx.Scalar(t))
		if !c.Relaxed {
			zero = i.Func().Folder().FNeg(zero)
			if zero == nil || !i.Flags().Has(op.NNaN) || !keepsSubnormals(c, i) {
				return nil
			}
		}
		b := edit.Before(i)
		if !types.IsVector(t) {
			return b.With(i.Flags()).Binary(op.FSub, zero, x)
		}
		result := edit.Value(irx.Undef(t))
		for n := range irx.Lanes(t) {
			lane := b.ExtractElement(x, irx.I32(n))
			result = b.InsertElement(result, b.With(i.Flags()).Binary(op.FSub, zero, lane), irx.I32(n))
		}
		return result
	},
}

func isBFloat(t types.Type) bool {
	float, ok := t.(*types.FloatType)
	return ok && float.Kind == irx.FloatKindBFloat
}

var eraseUnused = &pass.Rule{
	Name:     "erase-unused",
	Identity: "unused x => nothing",
	When:     "x writes no memory and always returns, or is llvm.assume(true).",
	On: op.Where(func(code op.Code) bool {
		return code.IsPure() || code == op.Alloca || code == op.Load || code == op.Call
	}),
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		dead := i.IsDead() || calls(i, known.Assume) && irx.IsOne(i.Operand(0))
		if dead {
			i.Erase()
		}
		return dead
	},
}

var (
	zeroOperand   = match.Bind(match.C, anyZero)
	productOfZero = match.Flagged(op.NNaN|op.NSZ,
		match.OneOf(match.FMul(match.Any, zeroOperand), match.FDiv(zeroOperand, match.Any)))
	sumWithZero = match.Flagged(op.NSZ, match.FAdd(match.X, anyZero))
)

var zeroProduct = &pass.Rule{
	Name:     "zero-product",
	Identity: "x * 0.0 => 0.0; 0.0 / x => 0.0",
	When:     "The operation has nnan and nsz.",
	On:       on(op.FMul, op.FDiv),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		m, _ := match.Of(i, productOfZero)
		return m[match.C]
	},
}

var zeroAddend = &pass.Rule{
	Name:     "zero-addend",
	Identity: "x + 0.0 => x",
	When:     "The add has nsz.",
	Relaxed:  ignoresFlush,
	On:       on(op.FAdd),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if m, ok := match.Of(i, sumWithZero); ok && keepsSubnormals(c, i) {
			return m[match.X]
		}
		return nil
	},
}
