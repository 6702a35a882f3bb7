package combine

import (
	"math"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var floatRules = []*pass.Rule{absorbFloatNegation, multiplyByInverse, gatherFloatConstants, reduceMultiplyAdd}

var absorbFloatNegation = &pass.Rule{
	Name:     "absorb-float-negation",
	Identity: "x + -y => x - y; x - -y => x + y; -x * -y => x * y; -0.0 - x => -x; x * -1.0 => -x",
	On:       []op.Code{op.FAdd, op.FSub, op.FMul, op.FDiv},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		return eitherWay(i, func(x, y edit.Value) edit.Value {
			b := edit.Before(i).With(i.Flags())
			c, isNumber := match.FloatOf(x)
			isSum := i.Op() == op.FAdd || i.Op() == op.FSub
			switch minus := edit.As(y, op.FNeg); {
			case isNumber && i.Op() == op.FSub && c == 0 && (math.Signbit(c) || i.Flags().Has(op.NSZ)):
				return b.FNeg(y)
			case isNumber && i.Op() == op.FMul && c == -1:
				return b.FNeg(y)
			case minus == nil:
			case isSum:
				return b.Binary(op.FAdd+op.FSub-i.Op(), x, minus.Operand(0))
			case isNumber && !math.IsNaN(c):
				return b.Binary(i.Op(), irx.Float(i.Type(), -c), minus.Operand(0))
			case edit.As(x, op.FNeg) != nil:
				return b.Binary(i.Op(), x.(*edit.Inst).Operand(0), minus.Operand(0))
			}
			return nil
		})
	},
}

// isNormal reports whether a number is a normal one once it is rounded to a type.
func isNormal(t types.Type, number float64) bool {
	kind, _ := irx.KindOf(t)
	rounded := kind.Format.Bits(number)
	return kind.Format.IsFinite(rounded) && !kind.Format.IsZero(rounded) && !kind.Format.IsSubnormal(rounded)
}

var multiplyByInverse = &pass.Rule{
	Name:     "multiply-by-inverse",
	Identity: "x / C => x * (1 / C)",
	When:     "C is a power of two, or the division has arcp. Both constants are normal numbers.",
	On:       []op.Code{op.FDiv},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		c, ok := match.FloatOf(i.Operand(1))
		fraction, _ := math.Frexp(c)
		if !ok || !isNormal(i.Type(), c) || !isNormal(i.Type(), 1/c) || math.Abs(fraction) != 0.5 && !i.Flags().Has(op.ARcp) {
			return nil
		}
		return edit.Before(i).With(i.Flags()).Binary(op.FMul, i.Operand(0), irx.Float(i.Type(), 1/c))
	},
}

var gatherFloatConstants = &pass.Rule{
	Name:     "gather-float-constants",
	Identity: "(x * C) * D => x * (C * D); and so for sums",
	When:     "Both have reassoc and nsz, and the new constant is a normal number.",
	On:       []op.Code{op.FAdd, op.FMul},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		inner := edit.As(i.Operand(0), i.Op())
		if inner == nil || !(i.Flags() & inner.Flags()).Has(op.Reassoc|op.NSZ) {
			return nil
		}
		both := i.Func().Folder().Binary(i.Op(), 0, inner.Operand(1), i.Operand(1))
		if both == nil {
			return nil
		}
		if c, ok := match.FloatOf(both); !ok || !isNormal(i.Type(), c) {
			return nil
		}
		return edit.Before(i).With(i.Flags()&inner.Flags()).Binary(i.Op(), inner.Operand(0), both)
	},
}

var reduceMultiplyAdd = &pass.Rule{
	Name:     "reduce-multiply-add",
	Identity: "fma(x, 1.0, z) => x + z; fma(x, y, -0.0) => x * y; fma(x, 0.0, z) => z",
	When:     "The last form needs nnan and nsz. llvm.fmuladd counts too.",
	On:       []op.Code{op.Call},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if row := i.Known(); row != known.FMA && row != known.FMulAdd || i.KnownAndPlain() == nil {
			return nil
		}
		z := i.Operand(2)
		b := edit.Before(i).With(i.Flags())
		for n := range 2 {
			switch c, ok := match.FloatOf(i.Operand(n)); {
			case ok && c == 1:
				return b.Binary(op.FAdd, i.Operand(1-n), z)
			case ok && c == -1:
				return b.Binary(op.FSub, z, i.Operand(1-n))
			case ok && c == 0 && i.Flags().Has(op.NNaN|op.NSZ):
				return z
			}
		}
		if c, ok := match.FloatOf(z); ok && c == 0 && (math.Signbit(c) || i.Flags().Has(op.NSZ)) {
			return b.Binary(op.FMul, i.Operand(0), i.Operand(1))
		}
		return nil
	},
}
