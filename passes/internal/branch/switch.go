package branch

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var flattenSwitchPass = &pass.Pass{
	Name: "flattenSmallSwitch",
	Doc: "Turns a small switch that only chooses values into selects, so that lanes do not diverge. " +
		"Unlike IGC, llopt also takes cases that go straight to the join, and erases the emptied blocks.",
	Rules: []*pass.Rule{switchToSelects},
	Func: func(c *pass.Context, f *edit.Func) {
		for _, choice := range f.Find(op.Switch) {
			flattenSwitch(c, choice)
		}
	},
}

const (
	maxCases    = 3
	maxArmInsts = 2
)

var switchToSelects = &pass.Rule{
	Name:     "switch-to-selects",
	Identity: "switch x [a: p, b: q, default: r]; phi => select (x == b), q, (select (x == a), p, r)",
	When: "There are at most three cases. Each arm has at most two instructions, which are safe to run anyway " +
		"and sample no texture, and all meet in a block with phis that nothing else leads to.",
}

func flattenSwitch(c *pass.Context, choice *edit.Inst) {
	if cases := len(choice.Targets()) - 1; cases == 0 || cases > maxCases {
		return
	}
	head := choice.Block()
	join := joinOf(choice)
	if join == nil {
		return
	}
	// An edge's source is the block by which the join's phis know it. The default comes first.
	sources := slices.Clone(choice.Targets())
	var arms []*edit.Block
	for n, source := range sources {
		if source == join {
			sources[n] = head
		} else if !slices.Contains(arms, source) {
			arms = append(arms, source)
		}
	}
	if slices.ContainsFunc(join.Preds(), func(pred *edit.Block) bool { return !slices.Contains(sources, pred) }) ||
		slices.ContainsFunc(arms, func(arm *edit.Block) bool { return !isCheapArm(c, choice, arm) }) ||
		!c.Begin(switchToSelects, choice) {
		return
	}

	for _, arm := range arms {
		for i := range arm.InstsAndDebug() {
			if i.Op().IsTerminator() {
				break
			}
			if !i.IsDebug() {
				i.DropAssumptions()
			}
			i.MoveBefore(choice)
		}
	}
	selectInsteadOfPhis(choice, join, sources)
	edit.After(choice).At(sources[0].Terminator()).Br(join)
	choice.Erase()
	for _, arm := range arms {
		arm.Erase()
	}
}

// joinOf returns the block with phis that each target of a switch is or goes straight to, or nil.
func joinOf(choice *edit.Inst) (join *edit.Block) {
	for _, target := range choice.Targets() {
		if !target.First().IsPhi() {
			if target.Terminator().Op() != op.Br {
				return nil
			}
			target = target.SoleSucc()
		}
		if join != nil && target != join || target == choice.Block() || !target.First().IsPhi() {
			return nil
		}
		join = target
	}
	return join
}

func isCheapArm(c *pass.Context, choice *edit.Inst, arm *edit.Block) bool {
	if arm == choice.Block() || arm.IsAddressTaken() ||
		slices.ContainsFunc(arm.Preds(), func(pred *edit.Block) bool { return pred != choice.Block() }) {
		return false
	}
	for i, n := arm.First(), 0; !i.Op().IsTerminator(); i, n = i.Next(), n+1 {
		if n == maxArmInsts {
			return false
		}
		samples := i.Known() == known.SamplePtr || i.Known() == known.SampleBPtr
		if samples || !i.IsSpeculatable() && !address.IsSafeToSpeculate(i) {
			c.Missed(switchToSelects, choice, "%s should run only in its own case", pass.Describe(i))
			return false
		}
	}
	return true
}

func selectInsteadOfPhis(choice *edit.Inst, join *edit.Block, sources []*edit.Block) {
	b := edit.Before(choice)
	tests := make([]edit.Value, len(sources))
	for phi := range join.Phis() {
		chosen := phi.Incoming(sources[0])
		for n := 1; n < len(sources); n++ {
			if tests[n] == nil {
				tests[n] = b.At(sources[n].Terminator()).Compare(op.EQ, choice.Operand(0), choice.Operand(n))
			}
			b.At(choice)
			if n == len(sources)-1 && phi.DebugLoc() != nil { // this one yields what the phi did
				b.At(phi)
			}
			chosen = b.Select(tests[n], phi.Incoming(sources[n]), chosen)
		}
		phi.Replace(chosen)
	}
}
