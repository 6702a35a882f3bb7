package peephole

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var booleanSelect = &pass.Rule{
	Name:     "boolean-select",
	Identity: "c ? y : false => c and y; c ? true : y => c or y",
	When:     "y is poison only if c is, or else it is frozen.",
	Relaxed:  ignoresPoison,
	On:       on(op.Select),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if !irx.IsInt(i.Type(), 1) {
			return nil
		}
		code := op.And
		y := i.Operand(1)
		if match.Is(y, match.One) {
			code = op.Or
			y = i.Operand(2)
		} else if !irx.IsZero(i.Operand(2)) {
			return nil
		}
		b := edit.Before(i)
		harmless := bits.ImpliesPoison(y, i.Operand(0))
		if !c.CanTame(harmless) {
			return nil
		}
		return b.Binary(code, i.Operand(0), c.Tame(b, y, harmless))
	},
}

var selectAsMask = &pass.Rule{
	Name:     "select-as-mask",
	Identity: "a < b ? y : 0 => y & sext (a < b)",
	When: "y is an integer, half or float, compared as its own kind, and the zero is -0.0 only with nsz. y is " +
		"poison only if the compare is, or else it is frozen. Shapes that the hardware does in one step are left: " +
		"y is a, b is the number zero, the compare also decides a select whose false arm is no zero, or a " +
		"choice of 1.0 or 0.0 is multiplied.",
	Needs:   pass.Platform,
	Relaxed: ignoresPoison,
	On:      on(op.Select),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		t := i.Type()
		y := i.Operand(1)
		isFloat := isHalfOrFloat(t)
		compare := edit.As(i.Operand(0), op.ICmp, op.FCmp)
		hasZeroArm := irx.IsZero(i.Operand(2)) || i.Flags().Has(op.NSZ) && isNegativeZero(i.Operand(2))
		if compare == nil || !hasZeroArm || !isFloat && !types.IsInt(t) || irx.IsInt(t, 1) ||
			isFloat != (compare.Op() == op.FCmp) || suitsHardwareSelect(compare, y) {
			return nil
		}
		b := edit.Before(i)
		y = c.Tame(b, y, bits.ImpliesPoison(y, compare))
		mask := b.Cast(op.SExt, compare, irx.IntType(irx.ScalarBits(t)))
		if !isFloat {
			return b.Binary(op.And, y, mask)
		}
		return b.BitCast(b.Binary(op.And, mask, b.BitCast(y, mask.Type())), t)
	},
}

var (
	anyZero  = match.OneOf(match.Zero, match.If(isNegativeZero, match.Any))
	floatOne = match.FloatIs(1)
)

func isNegativeZero(v edit.Value) bool {
	number, ok := irx.BitsOf(irx.Uniform(v))
	return ok && number.IsMinSigned() && types.IsFloat(irx.Scalar(v.Type()))
}

func suitsHardwareSelect(compare *edit.Inst, chosen edit.Value) bool {
	if compare.NumUses() > maxUses || irx.Same(chosen, compare.Operand(0)) ||
		match.Is(compare.Operand(1), anyZero) && !types.IsPointer(compare.Operand(1).Type()) {
		return true
	}
	return slices.ContainsFunc(compare.Users(), func(user *edit.Inst) bool {
		if user.Op() != op.Select {
			return false
		}
		next := user.SoleUser()
		isMultiplied := next != nil && next.Op() == op.FMul
		return !match.Is(user.Operand(2), anyZero) || isMultiplied && match.Is(user.Operand(1), floatOne)
	})
}

var widenSelect = &pass.Rule{
	Name:     "widen-select",
	Identity: "x < y ? trunc x : trunc y => trunc (x < y ? x : y)",
	When:     "Each arm is an operand of the compare, truncated; the wide select is then a minimum or maximum.",
	Needs:    pass.Platform,
	On:       on(op.Select),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		compare := edit.As(i.Operand(0), op.ICmp)
		if compare == nil || !types.IsInt(i.Type()) {
			return nil
		}
		x := widenedArm(i.Operand(1), compare)
		y := widenedArm(i.Operand(2), compare)
		if x == nil || y == nil {
			return nil
		}
		b := edit.Before(i)
		return b.Cast(op.Trunc, b.Select(compare, x, y), i.Type())
	},
}

// widenedArm returns the operand of the compare that arm is the low bits of, or nil.
func widenedArm(arm edit.Value, compare *edit.Inst) edit.Value {
	trunc := edit.As(arm, op.Trunc)
	narrow, isConstant := irx.IntOf(arm)
	for _, operand := range compare.Operands() {
		wide, ok := irx.IntOf(operand)
		if trunc != nil && trunc.Operand(0) == operand ||
			ok && isConstant && wide.Width() > narrow.Width() && wide.ZExt(narrow.Width()).Eq(narrow) {
			return operand
		}
	}
	return nil
}

var selectOfEquals = &pass.Rule{
	Name:     "select-of-equals",
	Identity: "c ? x : x => x",
	On:       on(op.Select),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if irx.Same(i.Operand(1), i.Operand(2)) {
			return i.Operand(1)
		}
		return nil
	},
}
