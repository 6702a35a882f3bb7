package combine

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var integerRules = []*pass.Rule{
	constantRight, subtractConstant, gatherConstants, absorbNegation, cancelTerms, gatherFactors,
	distributeConstant, reduceStrength, dropSign, subtractPointers,
}

var constantRight = &pass.Rule{
	Name:     "constant-right",
	Identity: "C + x => x + C",
	When:     "The operation is commutative, or a compare.",
	On:       op.Where(func(code op.Code) bool { return code.IsCommutative() || code.IsCompare() }),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if !irx.IsConstant(i.Operand(0)) || irx.IsConstant(i.Operand(1)) {
			return nil
		}
		i.SwapOperands()
		return i
	},
}

var subtractConstant = &pass.Rule{
	Name:     "subtract-constant",
	Identity: "x - C => x + -C; -1 - x => ~x",
	On:       []op.Code{op.Sub},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if irx.IsAllOnes(i.Operand(0)) {
			return edit.Before(i).Not(i.Operand(1))
		}
		c, ok := irx.UniformInt(i.Operand(1))
		if !ok {
			return nil
		}
		flags := flagIf(!c.IsMinSigned(), i.Flags()&op.NSW)
		return edit.Before(i).With(flags).Binary(op.Add, i.Operand(0), like(i, c.Neg()))
	},
}

func flagIf(holds bool, flags op.Flags) op.Flags {
	if holds {
		return flags
	}
	return 0
}

var gatherConstants = &pass.Rule{
	Name:     "gather-constants",
	Identity: "(x + C) + D => x + (C + D); (C - x) + D => (C + D) - x; C - (x + D) => (C - D) - x",
	When:     "The first form also holds for mul, and, or and xor.",
	On:       []op.Code{op.Add, op.Sub, op.Mul, op.And, op.Or, op.Xor},
	Rewrite:  gatherConstantsOf,
}

func gatherConstantsOf(_ *pass.Context, i *edit.Inst) edit.Value {
	code := i.Op()
	if code == op.Sub {
		return subtractFromConstant(i)
	}
	outer, ok := irx.UniformInt(i.Operand(1))
	if !ok {
		return nil
	}
	if inner, c := withNumber(i.Operand(0), code); inner != nil {
		flags := i.Flags() & inner.Flags()
		if code == op.Add || code == op.Mul {
			flags &^= flagIf(arith.WrapsSigned(code, c, outer), op.NSW) | flagIf(arith.WrapsUnsigned(code, c, outer), op.NUW)
		}
		both, _ := arith.Binary(code, 0, c, outer)
		return edit.Before(i).With(flags).Binary(code, inner.Operand(0), like(i, both))
	}
	if code != op.Add {
		return nil
	}
	if x := inverted(i.Operand(0)); x != nil {
		return edit.Before(i).Binary(op.Sub, like(i, outer.Add(arith.AllOnes(outer.Width()))), x)
	}
	if inner := edit.As(i.Operand(0), op.Sub); inner != nil {
		if c, ok := irx.UniformInt(inner.Operand(0)); ok {
			return edit.Before(i).Binary(op.Sub, like(i, c.Add(outer)), inner.Operand(1))
		}
	}
	return nil
}

func subtractFromConstant(i *edit.Inst) edit.Value {
	c, ok := irx.UniformInt(i.Operand(0))
	if !ok {
		return nil
	}
	if inner, d := withNumber(i.Operand(1), op.Add); inner != nil {
		return edit.Before(i).Binary(op.Sub, like(i, c.Sub(d)), inner.Operand(0))
	}
	if inner := edit.As(i.Operand(1), op.Sub); inner != nil {
		if d, ok := irx.UniformInt(inner.Operand(0)); ok {
			return edit.Before(i).Binary(op.Add, inner.Operand(1), like(i, c.Sub(d)))
		}
		if c.IsZero() && inner.NumUses() == 1 {
			return edit.Before(i).With(i.Flags()&inner.Flags()&op.NSW).Binary(op.Sub, inner.Operand(1), inner.Operand(0))
		}
	}
	return nil
}

var absorbNegation = &pass.Rule{
	Name:     "absorb-negation",
	Identity: "x + -y => x - y; x - -y => x + y; -x * C => x * -C",
	On:       []op.Code{op.Add, op.Sub, op.Mul},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		return eitherWay(i, func(x, minus edit.Value) edit.Value {
			y := negated(minus)
			if y == nil {
				return nil
			}
			flags := i.Flags() & minus.(*edit.Inst).Flags() & op.NSW
			switch c, isNumber := irx.UniformInt(x); {
			case i.Op() == op.Add:
				return edit.Before(i).With(flags).Binary(op.Sub, x, y)
			case i.Op() == op.Sub:
				return edit.Before(i).With(flags).Binary(op.Add, x, y)
			case isNumber:
				return edit.Before(i).Binary(op.Mul, y, like(i, c.Neg()))
			}
			return nil
		})
	},
}

var cancelTerms = &pass.Rule{
	Name:     "cancel-terms",
	Identity: "(x + y) - (x + z) => y - z; x - (x + y) => -y; (x - y) - x => -y; (x - y) + (y - z) => x - z",
	On:       []op.Code{op.Add, op.Sub},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if edit.As(i.Operand(0), op.Add, op.Sub) == nil && edit.As(i.Operand(1), op.Add, op.Sub) == nil {
			return nil
		}
		var room [4]term
		terms := appendTerms(appendTerms(room[:0], i.Operand(0), false), i.Operand(1), i.Op() == op.Sub)
		for n, a := range terms {
			for k, b := range terms[:n] {
				if a.isNegative != b.isNegative && irx.Same(a.value, b.value) {
					return sumOf(i, slices.Delete(slices.Delete(terms, n, n+1), k, k+1))
				}
			}
		}
		return nil
	},
}

type term struct {
	value      edit.Value
	isNegative bool
}

func appendTerms(terms []term, v edit.Value, isNegative bool) []term {
	if i := edit.As(v, op.Add, op.Sub); i != nil {
		return append(terms, term{i.Operand(0), isNegative}, term{i.Operand(1), isNegative != (i.Op() == op.Sub)})
	}
	return append(terms, term{v, isNegative})
}

// sumOf builds one or two terms in a single operation, or returns nil.
func sumOf(at *edit.Inst, terms []term) edit.Value {
	if len(terms) == 1 {
		terms = append(terms, term{value: irx.Zero(at.Type())})
	}
	x, y := terms[0], terms[1]
	if x.isNegative {
		x, y = y, x
	}
	switch {
	case x.isNegative:
		return nil
	case y.isNegative:
		return edit.Before(at).Binary(op.Sub, x.value, y.value)
	}
	return edit.Before(at).Binary(op.Add, x.value, y.value)
}

// multiple writes v as x times a number, which is 1 unless v is a product that nothing else uses.
func multiple(v edit.Value) (x edit.Value, factor arith.Int, flags op.Flags) {
	one := arith.Uint(irx.ScalarBits(v.Type()), 1)
	switch i, c := withNumber(v, op.Mul, op.Shl); {
	case i == nil || i.NumUses() > 1:
	case i.Op() == op.Mul:
		return i.Operand(0), c, i.Flags()
	case c.Below(c.Width() - 1):
		return i.Operand(0), one.Shl(int(c.Uint64())), i.Flags()
	}
	return v, one, op.NoWrap
}

var gatherFactors = &pass.Rule{
	Name:     "gather-factors",
	Identity: "x*C + x*D => x * (C + D); (x << C) * D => x * (D << C)",
	When:     "Nothing else uses the products.",
	On:       []op.Code{op.Add, op.Sub, op.Mul, op.Shl},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if i.Operand(0) != i.Operand(1) && sole(i.Operand(0), op.Mul, op.Shl) == nil &&
			sole(i.Operand(1), op.Mul, op.Shl) == nil {
			return nil
		}
		x, c, flags := multiple(i.Operand(0))
		code := i.Op()
		d, ok := irx.UniformInt(i.Operand(1))
		switch {
		case c.Width() < 3:
			return nil
		case code == op.Add || code == op.Sub:
			y, factor, otherFlags := multiple(i.Operand(1))
			d = factor
			ok = x == y
			flags &= otherFlags
		case code == op.Shl:
			ok = ok && x != i.Operand(0) && edit.As(i.Operand(0), op.Mul) != nil && d.Below(d.Width()-1)
		default:
			ok = ok && x != i.Operand(0)
		}
		if !ok {
			return nil
		}
		factor, _ := arith.Binary(code, 0, c, d)
		flags &= i.Flags() & flagIf(!arith.WrapsSigned(code, c, d), op.NSW)
		return edit.Before(i).With(flags).Binary(op.Mul, x, like(i, factor))
	},
}

var distributeConstant = &pass.Rule{
	Name:     "distribute-constant",
	Identity: "(x + C)*D + E => x*D + (C*D + E)",
	When:     "Nothing else uses the parts.",
	On:       []op.Code{op.Add},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		e, ok := irx.UniformInt(i.Operand(1))
		if !ok || sole(i.Operand(0), op.Mul, op.Shl) == nil {
			return nil
		}
		x, d, _ := multiple(i.Operand(0))
		sum, c := withNumber(x, op.Add)
		if sum == nil || sum.NumUses() > 1 {
			return nil
		}
		b := edit.Before(i)
		return b.Binary(op.Add, b.Binary(op.Mul, sum.Operand(0), like(i, d)), like(i, c.Mul(d).Add(e)))
	},
}

var reduceStrength = &pass.Rule{
	Name:     "reduce-strength",
	Identity: "x * 2^n => x << n; x * -1 => -x; x udiv 2^n => x >> n; x urem 2^n => x & (2^n - 1)",
	When:     "An sdiv becomes a shift if it is exact. The power need not be a constant.",
	On:       []op.Code{op.Mul, op.UDiv, op.SDiv, op.URem},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		x, y := i.Operand(0), i.Operand(1)
		code := i.Op()
		flags := i.Flags()
		var exponent edit.Value
		if c, ok := irx.UniformInt(y); ok && c.IsAllOnes() && (code == op.Mul || code == op.SDiv) {
			return edit.Before(i).With(flags & op.NSW).Neg(x)
		} else if ok && c.IsPowerOfTwo() {
			exponent = irx.Int(i.Type(), int64(c.TrailingZeros()))
			flags &^= flagIf(c.IsNegative(), op.NSW|op.Exact)
		} else if power := edit.As(y, op.Shl); power != nil && irx.IsOne(power.Operand(0)) {
			exponent = power.Operand(1)
			flags &^= op.NSW | op.Exact
		}
		if exponent == nil || code == op.SDiv && !flags.Has(op.Exact) {
			return nil
		}
		b := edit.Before(i)
		switch code {
		case op.Mul:
			return b.With(flags).Binary(op.Shl, x, exponent)
		case op.UDiv:
			return b.With(flags).Binary(op.LShr, x, exponent)
		case op.SDiv:
			return b.With(flags).Binary(op.AShr, x, exponent)
		}
		return b.Binary(op.And, x, b.BinaryInt(op.Add, y, -1))
	},
}

var dropSign = &pass.Rule{
	Name:     "drop-sign",
	Identity: "x sdiv y => x udiv y; and so for srem, ashr, sext and sitofp",
	When:     "No operand is negative.",
	On:       []op.Code{op.SDiv, op.SRem, op.AShr, op.SExt, op.SIToFP},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		x := i.Operand(0)
		if i.Op() == op.SIToFP && !c.Target.IsGPU() || !bits.IsNonNegative(x) { // x86 converts only signed numbers directly
			return nil
		}
		switch i.Op() {
		case op.SExt:
			return edit.Before(i).Cast(op.ZExt, x, i.Type())
		case op.SIToFP:
			return edit.Before(i).Cast(op.UIToFP, x, i.Type())
		case op.AShr:
			return edit.Before(i).With(i.Flags()).Binary(op.LShr, x, i.Operand(1))
		}
		if !bits.IsNonNegative(i.Operand(1)) {
			return nil
		}
		if i.Op() == op.SRem {
			return edit.Before(i).Binary(op.URem, x, i.Operand(1))
		}
		return edit.Before(i).With(i.Flags()).Binary(op.UDiv, x, i.Operand(1))
	},
}

var subtractPointers = &pass.Rule{
	Name:     "subtract-pointers",
	Identity: "ptrtoint &p[n] - ptrtoint p => n * size",
	When:     "Both pointers have one base, and the integers are as wide as they are.",
	On:       []op.Code{op.Sub},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		x, y := edit.As(i.Operand(0), op.PtrToInt), edit.As(i.Operand(1), op.PtrToInt)
		if x == nil || y == nil || !types.IsInt(i.Type()) {
			return nil
		}
		space, _ := irx.Space(x.Operand(0).Type())
		width := irx.ScalarBits(i.Type())
		if !c.Target.IsIntegral(space) || c.Target.IndexBits(space) != width || c.Target.PointerBits(space) != width {
			return nil
		}
		end, endOffset := address.Fixed(i.Func(), x.Operand(0))
		start, startOffset := address.Fixed(i.Func(), y.Operand(0))
		if end == start {
			return irx.Int(i.Type(), endOffset-startOffset)
		}
		step := edit.As(end, op.GEP)
		if step == nil || step.NumOperands() != 2 || !irx.Equal(step.Operand(1).Type(), i.Type()) ||
			!c.Target.IsSized(step.ElemType()) {
			return nil
		}
		base, offset := address.Fixed(i.Func(), step.Operand(0))
		if base != start {
			return nil
		}
		b := edit.Before(i)
		b.With(flagIf(step.Flags().Has(op.InBounds), op.NSW))
		bytes := b.BinaryInt(op.Mul, step.Operand(1), c.Target.AllocSize(step.ElemType()))
		return b.BinaryInt(op.Add, bytes, endOffset+offset-startOffset)
	},
}
