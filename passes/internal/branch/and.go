package branch

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var andToBranchPass = &pass.Pass{
	Name: "logicalAndToBranch",
	Doc: "Skips the work for the second of two conditions when the first is false. " +
		"Convergent calls stay in front of the branch. The regkey EnableLogicalAndToBranch=0 turns the pass off.",
	Rules: []*pass.Rule{shortCircuit},
	Func: func(c *pass.Context, f *edit.Func) {
		if c.Regkeys.On(target.EnableLogicalAndToBranch) {
			lastToFirst(c, f, op.And, andToBranch)
		}
	},
}

const minSkipped = 32

var shortCircuit = &pass.Rule{
	Name:     "short-circuit",
	Identity: "and i1 a, b => if a { b } else { false }",
	When: "a and b have no other use and stand at least 32 instructions apart, in the last 1024 before the and, " +
		"with no side effect after a.",
	Relaxed: "a is not frozen.",
}

func andToBranch(c *pass.Context, and *edit.Inst) {
	if !irx.IsInt(and.Type(), 1) {
		return
	}
	early, late := localCondition(and, 0), localCondition(and, 1)
	if early == nil || late == nil {
		return
	}
	if late.Precedes(early) {
		early, late = late, early
	}
	if !isWorthSkipping(early, late, and) {
		return
	}
	if !c.CanBranchOn(early) {
		c.Missed(shortCircuit, and, "the first condition may be poison, and this target has no freeze")
		return
	}
	if !c.Begin(shortCircuit, and) {
		return
	}
	arms := and.IfThenElse(c.Frozen(edit.Before(and), early), "if.then", "if.else", "if.end")
	and.Replace(arms.Merge(edit.Before(and).Phi(and.Type()), late, irx.Bool(false)))
	sinkInto(arms.Then, early)
	if early.Op().IsPure() { // a flag register is best set just before its branch
		early.Sink(early.SoleUser())
	}
}

// localCondition returns operand n if it is computed for the and alone, earlier in the same block.
func localCondition(and *edit.Inst, n int) *edit.Inst {
	i, ok := and.Operand(n).(*edit.Inst)
	if !ok || i.IsPhi() || i.NumUses() != 1 || i.Block() != and.Block() || !i.Precedes(and) {
		return nil
	}
	return i
}

func isWorthSkipping(early, late, and *edit.Inst) bool {
	for i, n := early.Next(), 1; i != and; i, n = i.Next(), n+1 {
		if i == late && n < minSkipped || n == reach || i.Effects().Any(known.Observable) {
			return false
		}
	}
	return late.IsCopyable()
}
