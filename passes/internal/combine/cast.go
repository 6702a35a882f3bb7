package combine

import (
	"cmp"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var castRules = []*pass.Rule{mergeCasts, extendTruncated, inferNoWrap, narrowArithmetic, narrowFlag, narrowFloat}

var mergeCasts = &pass.Rule{
	Name:     "merge-casts",
	Identity: "cast (cast x) => cast x",
	When:     "One cast gives the same result.",
	On:       []op.Code{op.Trunc, op.ZExt, op.SExt, op.FPExt, op.BitCast, op.SIToFP, op.UIToFP},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		inner, ok := i.Operand(0).(*edit.Inst)
		if !ok || !inner.Op().IsCast() {
			return nil
		}
		x := inner.Operand(0)
		outer, first := i.Op(), inner.Op()
		switch {
		case outer == first && irx.CanCast(outer, x.Type(), i.Type()), outer == op.SExt && first == op.ZExt:
			return edit.Before(i).Cast(first, x, i.Type())
		case outer == op.Trunc && (first == op.ZExt || first == op.SExt):
			return edit.Before(i).Resize(first, x, i.Type())
		case isBool(x.Type()):
		case outer == op.SIToFP && first == op.SExt:
			return edit.Before(i).Cast(op.SIToFP, x, i.Type())
		case first == op.ZExt && (outer == op.UIToFP || outer == op.SIToFP && i.Func().Module.Target.IsGPU()):
			return edit.Before(i).Cast(op.UIToFP, x, i.Type())
		}
		return nil
	},
}

var extendTruncated = &pass.Rule{
	Name:     "extend-truncated",
	Identity: "zext (trunc x) => x & mask; ext (trunc x) => x",
	When:     "x has the type of the result. The second form needs a trunc that lost nothing.",
	On:       []op.Code{op.ZExt, op.SExt},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		narrow := edit.As(i.Operand(0), op.Trunc)
		if narrow == nil {
			return nil
		}
		x := narrow.Operand(0)
		width := irx.ScalarBits(narrow.Type())
		isLossless := narrow.Flags().Has(op.NUW)
		if i.Op() == op.SExt {
			isLossless = narrow.Flags().Has(op.NSW) || bits.Within(x, shallow).Max().Len() < width
		}
		switch {
		case isLossless:
			return edit.Before(i).Resize(i.Op(), x, i.Type())
		case i.Op() == op.ZExt && irx.Equal(x.Type(), i.Type()):
			return edit.Before(i).Binary(op.And, x, like(i, arith.LowMask(irx.ScalarBits(i.Type()), width)))
		}
		return nil
	},
}

var inferNoWrap = &pass.Rule{
	Name:     "infer-no-wrap",
	Identity: "zext (x + y) => zext (x +nuw y); sext (x + y) => sext (x +nsw y)",
	When:     "The sum cannot wrap. The back end can then move a constant term into the offset of an access.",
	On:       []op.Code{op.ZExt, op.SExt},
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		const depth = 3
		if i.Op() == op.ZExt {
			return markSums(i.Operand(0), op.NUW, neverCarries, depth)
		}
		return markSums(i.Operand(0), op.NSW, bits.KeepsSign, depth)
	},
}

func neverCarries(add *edit.Inst) bool {
	isPlainSum := add.Flags().Has(op.NSW) && bits.IsNonNegative(add.Operand(0)) && bits.IsNonNegative(add.Operand(1))
	return isPlainSum || bits.NeverCarries(add)
}

// markSums sets a flag on a tree of sums, from its root down as far as the flag holds, and reports whether any is new.
func markSums(v edit.Value, flag op.Flags, holds func(*edit.Inst) bool, depth int) bool {
	sum := edit.As(v, op.Add)
	if sum == nil || depth == 0 || !holds(sum) {
		return false
	}
	isNew := !sum.Flags().Has(flag)
	sum.SetFlags(sum.Flags() | flag)
	for _, term := range sum.Operands() {
		isNew = markSums(term, flag, holds, depth-1) || isNew
	}
	return isNew
}

var narrowArithmetic = &pass.Rule{
	Name:     "narrow-arithmetic",
	Identity: "trunc (ext x + C) => x + trunc C",
	When:     "Nothing else uses the wide arithmetic, whose leaves are extensions and constants.",
	On:       []op.Code{op.Trunc},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		wide, ok := i.Operand(0).(*edit.Inst)
		const depth = 4
		if !ok || wide.Op().IsCast() || !canNarrow(wide, irx.ScalarBits(i.Type()), depth) {
			return nil
		}
		return narrow(edit.Before(i), wide, i.Type())
	},
}

// canNarrow reports whether the low bits of v can be computed in a narrow type, with no more instructions.
func canNarrow(v edit.Value, width, depth int) bool {
	i, ok := v.(*edit.Inst)
	if !ok {
		_, isNumber := irx.UniformInt(v)
		return isNumber
	}
	if i.Op() == op.ZExt || i.Op() == op.SExt {
		return i.NumUses() == 1 || irx.ScalarBits(i.Operand(0).Type()) == width
	}
	if depth == 0 || i.NumUses() > 1 {
		return false
	}
	operand := func(n int) bool { return canNarrow(i.Operand(n), width, depth-1) }
	switch i.Op() {
	case op.Add, op.Sub, op.Mul, op.And, op.Or, op.Xor:
		return operand(0) && operand(1)
	case op.Select:
		return operand(1) && operand(2)
	case op.Shl, op.LShr:
		_, isShort := irx.IndexOf(irx.Uniform(i.Operand(1)), width)
		return isShort && operand(0) && (i.Op() == op.Shl || bits.Within(i.Operand(0), shallow).Max().Len() <= width)
	}
	return false
}

func narrow(b *edit.Builder, v edit.Value, t types.Type) edit.Value {
	switch i, ok := v.(*edit.Inst); {
	case !ok:
		return b.Cast(op.Trunc, v, t)
	case i.Op().IsCast():
		return b.Resize(i.Op(), i.Operand(0), t)
	case i.Op() == op.Select:
		return b.Select(i.Operand(0), narrow(b, i.Operand(1), t), narrow(b, i.Operand(2), t))
	default:
		return b.Binary(i.Op(), narrow(b, i.Operand(0), t), narrow(b, i.Operand(1), t))
	}
}

var narrowFloat = &pass.Rule{
	Name:     "narrow-float",
	Identity: "fptrunc (fpext x * fpext y) => x * y; fpext x < fpext y => x < y",
	When: "The wide type has more than twice the precision, so that rounding twice does no harm. " +
		"y may be a constant that the narrow type holds exactly.",
	On: []op.Code{op.FPTrunc, op.FCmp},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		wide := i
		if i.Op() == op.FPTrunc {
			wide = sole(i.Operand(0), op.FAdd, op.FSub, op.FMul, op.FDiv)
		}
		if wide == nil || i.Func().Folder().FlushesSubnormals {
			return nil
		}
		extension := cmp.Or(edit.As(wide.Operand(0), op.FPExt), edit.As(wide.Operand(1), op.FPExt))
		if extension == nil {
			return nil
		}
		t := extension.Operand(0).Type()
		x, y := narrowedFloat(wide.Operand(0), t), narrowedFloat(wide.Operand(1), t)
		if x == nil || y == nil {
			return nil
		}
		if i.Op() == op.FCmp {
			return edit.Before(i).With(i.Flags()).Compare(i.Pred(), x, y)
		}
		from, isPlain := irx.KindOf(wide.Type())
		to, _ := irx.KindOf(t)
		if !irx.Equal(t, i.Type()) || !isPlain || from.Format.Precision() < 2*to.Format.Precision()+2 ||
			to.Format == arith.BFloat {
			return nil
		}
		return edit.Before(i).With(wide.Flags()&^op.NInf).Binary(wide.Op(), x, y)
	},
}

// narrowedFloat returns the value of type t of which v is an extension, or nil.
func narrowedFloat(v edit.Value, t types.Type) edit.Value {
	if wide := edit.As(v, op.FPExt); wide != nil && irx.Equal(wide.Operand(0).Type(), t) {
		return wide.Operand(0)
	}
	c, isNumber := match.FloatOf(v)
	kind, isPlain := irx.KindOf(t)
	if !isNumber || !isPlain || kind.Format.Value(kind.Format.Bits(c)) != c {
		return nil
	}
	return irx.Float(t, c)
}
