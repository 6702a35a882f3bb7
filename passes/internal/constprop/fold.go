package constprop

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var foldOperation = &pass.Rule{
	Name:     "fold-operation",
	Identity: "C + D => the result",
	When: "All operands are constant. It covers arithmetic, casts, compares, selects, vectors, aggregates, and the " +
		"LLVM and GenISA intrinsics whose result is exactly defined, in their own rounding modes. Undefined behaviour " +
		"is not folded, nor a strictfp call, nor a subnormal number that the function or the platform may flush.",
	On: op.Where(func(code op.Code) bool { return code.IsPure() && code != op.Phi && code != op.GEP || code == op.Call }),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if folded := i.Folded(); folded != nil && !isFlushed(c, i) {
			return folded
		}
		return nil
	},
}

var foldEstimate = &pass.Rule{
	Name:     "fold-estimate",
	Identity: "sin(C) => the result",
	When: "The intrinsic is one whose last bits differ between machines (sin, cos, " +
		"exp, log, pow, rsq), and the call has afn.",
	Relaxed: "Needs no afn.",
	On:      []op.Code{op.Call},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if !irx.IsConstant(i.Operand(0)) || !c.Relaxed && !i.Flags().Has(op.AFn) {
			return nil
		}
		if callee := i.KnownAndPlain(); callee != nil && callee.Approximate {
			return i.Func().Folder().Estimate(callee, i.Type(), i.Args()...)
		}
		return nil
	},
}

var foldPhi = &pass.Rule{
	Name:     "fold-phi",
	Identity: "phi (C, C, undef) => C",
	When:     "Every entry is the same constant, poison, the phi itself, or undef if C has no poison in it.",
	On:       []op.Code{op.Phi},
	Rewrite: func(_ *pass.Context, phi *edit.Inst) edit.Value {
		var common, undef, poison edit.Value
		for _, v := range phi.Operands() {
			switch {
			case v == edit.Value(phi):
			case irx.IsPoison(v):
				poison = v
			case irx.IsUndef(v):
				undef = v
			case !irx.IsConstant(v) || common != nil && !irx.Same(common, v):
				return nil
			default:
				common = v
			}
		}
		if common != nil && undef != nil && !bits.IsDefined(common) {
			return nil
		}
		return cmp.Or(common, undef, poison)
	},
}

var foldEmptyField = &pass.Rule{
	Name:     "fold-empty-field",
	Identity: "ubfe(0, offset, x), ibfe(0, offset, x) => 0; bfi(0, offset, x, C) => C",
	On:       []op.Code{op.Call},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if !irx.IsZero(i.Operand(0)) {
			return nil
		}
		switch callee := i.KnownAndPlain(); {
		case callee == known.UBFE || callee == known.IBFE:
			return i.Operand(0)
		case callee == known.BFI && irx.IsConstant(i.Operand(3)):
			return i.Operand(3)
		}
		return nil
	},
}

var gradients = []*known.Func{known.GradientX, known.GradientY, known.GradientXFine, known.GradientYFine}

var foldGradient = &pass.Rule{
	Name:     "fold-gradient",
	Identity: "GradientX(C) => 0.0",
	When:     "C is finite. The same holds for GradientY and for the fine gradients.",
	On:       []op.Code{op.Call},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		x, ok := match.FloatOf(i.Operand(0))
		if ok && !math.IsNaN(x) && !math.IsInf(x, 0) && slices.Contains(gradients, i.KnownAndPlain()) {
			return irx.Zero(i.Type())
		}
		return nil
	},
}

var flushSubnormal = &pass.Rule{
	Name:     "flush-subnormal",
	Identity: "llvm.canonicalize(subnormal C) => 0.0 with the sign of C",
	When:     "compOpt.FloatDenormMode16, 32 or 64 in IGC's metadata says to flush, which is its default.",
	Needs:    pass.Platform | pass.Relaxed,
	Relaxed:  "Lets IGC's metadata, and not the function's attributes, say what becomes of subnormal numbers.",
	On:       []op.Code{op.Call},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if x, ok := match.FloatOf(i.Operand(0)); ok && isFlushed(c, i) {
			return irx.Float(i.Type(), math.Copysign(0, x))
		}
		return nil
	},
}

// isFlushed reports whether i canonicalizes a constant in which the platform flushes a number to zero.
func isFlushed(c *pass.Context, i *edit.Inst) bool {
	if c.Platform == "" || i.KnownAndPlain() != known.Canonicalize {
		return false
	}
	const flush = 0
	kind, _ := irx.KindOf(i.Type())
	mode := c.Target.IGC.Module.Field("compOpt", "FloatDenormMode"+strconv.Itoa(kind.Width)).Int(flush)
	return mode == flush && irx.Contains(i.Operand(0).(constant.Constant), func(lane constant.Constant) bool {
		number, ok := irx.BitsOf(lane)
		return ok && kind.Format.IsSubnormal(number)
	})
}
