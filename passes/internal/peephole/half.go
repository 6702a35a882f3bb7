package peephole

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

const dropsHalfRounding = "Skips the rounding of operands and result to 16 bits."

var (
	halfMulAdd = match.OneUse(match.OneOf(
		match.If(isLooseHalf, match.FAdd(match.Bind(match.I, match.If(isLooseHalf, match.FMul(match.X, match.Y))), match.Z)),
		match.Typed(types.Half, callOf(known.FMulAdd, match.X, match.Y, match.Z))))
	packedHalfBits = func() match.Pattern {
		bitsOf := func(x match.Var) match.Pattern { return match.BitCast(callOf(known.F32ToF16RTZ, x)) }
		low := match.OneUse(bitsOf(match.X))
		high := match.OneOf(match.Shl(bitsOf(match.Y), match.IntIs(16)), match.Mul(bitsOf(match.Y), match.IntIs(1<<16)))
		return match.OneOf(match.Add(low, high), match.Or(low, high))
	}()
)

// isLooseHalf reports whether v is arithmetic on half or bfloat that does not insist on its rounding.
func isLooseHalf(v edit.Value) bool {
	i, ok := v.(*edit.Inst)
	return ok && i.Op().IsFloatBinary() && (irx.Equal(i.Type(), types.Half) || isBFloat(i.Type())) &&
		i.Flags()&(op.Contract|op.AFn) != 0
}

func unrounded(v edit.Value) edit.Value { return castFrom(v, types.Float, op.FPTrunc) }

var widenHalfArithmetic = &pass.Rule{
	Name:     "widen-half-arithmetic",
	Identity: "fpext (fptrunc x + fptrunc y) => x + y",
	When: "x, y and the result are float. The operation, which may be any, is on half or bfloat, with one use. " +
		"It has contract or afn, which IGC does not ask for.",
	Needs:   pass.Relaxed,
	Relaxed: dropsHalfRounding,
	On:      on(op.FPExt),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if !irx.Equal(i.Type(), types.Float) || !isLooseHalf(i.Operand(0)) {
			return nil
		}
		narrow := i.Operand(0).(*edit.Inst)
		x, y := unrounded(narrow.Operand(0)), unrounded(narrow.Operand(1))
		if x == nil || y == nil || narrow.NumUses() != 1 {
			return nil
		}
		return edit.Before(i).With(narrow.Flags()).Binary(narrow.Op(), x, y)
	},
}

var widenHalfMulAdd = &pass.Rule{
	Name:     "widen-half-multiply-add",
	Identity: "fpext (fptrunc x * y + fptrunc z) => x * fpext y + z",
	When: "At least two of the three operands are truncated from float, and the sum has one use. Both operations " +
		"have contract or afn, or they are one llvm.fmuladd.",
	Needs:   pass.Relaxed,
	Relaxed: dropsHalfRounding,
	On:      on(op.FPExt),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		m, ok := match.Of(i.Operand(0), halfMulAdd)
		if !ok || !irx.Equal(i.Type(), types.Float) {
			return nil
		}
		operands := []edit.Value{m[match.X], m[match.Y], m[match.Z]}
		if len(slices.DeleteFunc(slices.Clone(operands), func(v edit.Value) bool { return unrounded(v) == nil })) < 2 {
			return nil
		}
		b := edit.Before(i)
		for n, narrow := range operands {
			operands[n] = unrounded(narrow)
			if operands[n] == nil {
				operands[n] = b.Cast(op.FPExt, narrow, types.Float)
			}
		}
		flags := i.Operand(0).(*edit.Inst).Flags()
		if m[match.I] == nil {
			return b.With(flags).Intrinsic(known.FMulAdd, types.Float, overloadedOn(i), operands...)
		}
		product := b.With(m.Inst(match.I).Flags()).Binary(op.FMul, operands[0], operands[1])
		return b.With(flags).Binary(op.FAdd, product, operands[2])
	},
}

var packHalves = &pass.Rule{
	Name:     "pack-halves",
	Identity: "f32tof16.rtz(x) + (f32tof16.rtz(y) << 16) => bitcast <ftof.rtz(x), ftof.rtz(y)>",
	When: "The low half has one use. An operand that was extended from half is taken as it was, unless the " +
		"function flushes subnormal numbers.",
	Needs: pass.Platform,
	On:    on(op.Add, op.Or),
	Apply: func(c *pass.Context, sum *edit.Inst) bool {
		if !irx.IsInt(sum.Type(), 32) || !sum.Func().MayHave(op.BitCast) || !c.Target.LittleEndian {
			return false
		}
		m, ok := match.Of(sum, packedHalfBits)
		if !ok {
			return false
		}
		last := sum
		if cast := sum.SoleUser(); cast != nil && cast.Op() == op.BitCast {
			last = cast
		}
		b := edit.Before(last)
		pair := edit.Value(irx.Undef(irx.VectorType(2, types.Half)))
		for lane, wide := range []edit.Value{m[match.X], m[match.Y]} {
			half := castFrom(wide, types.Half, op.FPExt)
			if half == nil || sum.Func().Folder().FlushesSubnormals {
				half = b.Intrinsic(known.FToFRTZ, types.Half, []types.Type{types.Half, types.Float}, wide)
			}
			pair = b.InsertElement(pair, half, irx.I32(lane))
		}
		last.Replace(b.BitCast(pair, last.Type()))
		return true
	},
}
