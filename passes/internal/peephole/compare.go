package peephole

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var invertCompare = &pass.Rule{
	Name:     "invert-compare",
	Identity: "not (x < y) => x >= y",
	When:     "The other users of the integer compare are branches and selects that decide on it; they swap their arms.",
	On:       on(op.Xor),
	Rewrite: func(_ *pass.Context, not *edit.Inst) edit.Value {
		m, ok := match.Of(not, negatedCompare)
		if !ok {
			return nil
		}
		compare := m.Inst(match.I)
		for use := range compare.Uses() {
			if use.User() != not && !use.IsCondition() {
				return nil
			}
		}
		for _, user := range compare.Users() {
			if user != not {
				user.SwapArms()
			}
		}
		compare.SetPred(compare.Pred().Inverse())
		describeAsNot(compare, compare)
		return compare
	},
}

var (
	anyCompare     = match.Bind(match.I, match.Op(op.ICmp, match.Any, match.Any))
	negatedCompare = match.Not(anyCompare)
	compareAndNot  = match.And(anyCompare, match.Not(match.X))
)

// describeAsNot tells the debugger that the old value of i is the negation of v.
func describeAsNot(i *edit.Inst, v edit.Value) {
	i.Redescribe("value", v, "DW_OP_constu", "1", "DW_OP_xor", "DW_OP_stack_value")
}

var invertBranch = &pass.Rule{
	Name:     "invert-branch",
	Identity: "br (x < y and not c), A, B => br (c or x >= y), B, A",
	When:     "Only the branch uses the and.",
	On:       on(op.And),
	Rewrite: func(_ *pass.Context, and *edit.Inst) edit.Value {
		branch := and.SoleUser()
		if branch == nil || branch.Op() != op.CondBr {
			return nil
		}
		m, ok := match.Of(and, compareAndNot)
		if !ok {
			return nil
		}
		b := edit.Before(and)
		compare := m.Inst(match.I)
		either := b.Binary(op.Or, m[match.X], b.Compare(compare.Pred().Inverse(), compare.Operand(0), compare.Operand(1)))
		branch.SwapArms()
		describeAsNot(and, either)
		return either
	},
}

var assumeOrdered = &pass.Rule{
	Name:     "assume-ordered",
	Identity: "fcmp ord x, y => true",
	When:     "The compare has nnan.",
	Relaxed:  "Takes compOpt.NoNaNs in IGC's metadata for nnan.",
	On:       on(op.FCmp),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if i.Pred() == op.FORD &&
			(i.Flags().Has(op.NNaN) || c.Relaxed && c.Target.IGC.Module.Field("compOpt", "NoNaNs").Bool(false)) {
			return irx.Int(i.Type(), 1)
		}
		return nil
	},
}

var negateMask = &pass.Rule{
	Name:     "negate-mask",
	Identity: "zext (x < y) => 0 - sext (x < y)",
	Needs:    pass.Platform,
	On:       on(op.ZExt),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if edit.As(i.Operand(0), op.ICmp, op.FCmp) == nil {
			return nil
		}
		b := edit.Before(i)
		return b.Neg(b.Cast(op.SExt, i.Operand(0), i.Type()))
	},
}

var bypassFloatBoolean = &pass.Rule{
	Name:     "bypass-float-boolean",
	Identity: "decide on (bitcast (c ? 1.0 : 0.0) != 0) => decide on c",
	When: "One arm is +0.0 and the other a constant with other bits; unlike IGC, llopt does not take -0.0 for zero. " +
		"Only the conditions of branches and selects change, and their arms swap where the sense is reversed.",
	On: on(op.ICmp),
	Apply: func(_ *pass.Context, test *edit.Inst) (fired bool) {
		if !test.Pred().IsEquality() {
			return false
		}
		m, ok := match.Of(test, floatBooleanTest)
		if !ok || !irx.Equal(m[match.X].Type(), test.Type()) || irx.IsZero(m[match.C]) == irx.IsZero(m[match.D]) {
			return false
		}
		reversed := irx.IsZero(m[match.C]) != (test.Pred() == op.EQ)
		for _, user := range test.Users() {
			if condition := user.Use(0); condition.IsCondition() && condition.Value() == edit.Value(test) {
				condition.Set(m[match.X])
				fired = true
				if reversed {
					user.SwapArms()
				}
			}
		}
		return fired
	},
}

func isNumber(v edit.Value) bool {
	_, ok := irx.BitsOf(irx.Uniform(v))
	return ok
}

var floatBooleanTest = func() match.Pattern {
	asBits := match.BitCast(match.Select(match.X, match.If(isNumber, match.C), match.If(isNumber, match.D)))
	laneForLane := match.If(func(v edit.Value) bool {
		cast := edit.As(v, op.BitCast)
		return cast != nil && irx.SameShape(cast.Type(), cast.Operand(0).Type())
	}, asBits)
	return match.OneOf(match.Op(op.ICmp, laneForLane, match.Zero), match.Op(op.ICmp, match.Zero, laneForLane))
}()
