package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/llopt/llopt/internal/interp"
)

// evidence is what running one function showed.
type evidence struct {
	counterexample *Counterexample
	// obstacle is why no trial was conclusive, if none was.
	obstacle string
	// reached has the blocks of the new version that ran in conclusive trials.
	reached map[*interp.Func][]bool
}

// Effort is counted in the steps of the old version.
const (
	defaultSteps = 120_000
	// trialCost stands for the making of a world.
	trialCost = 120
	// persistence multiplies the effort while the change is not reached, or more of it keeps being.
	persistence = 24
	// minTrials has each style of input tried, however long the runs.
	minTrials = 2 * len(styles)
)

// test runs f against its old version. It returns nil if there is none.
func (p *pair) test(ctx context.Context, f *interp.Func) *evidence {
	old := p.originals[f]
	if old == nil {
		return nil
	}
	found := &evidence{reached: map[*interp.Func][]bool{}}
	changes := p.changes(f)
	informed := func() bool {
		return found.reached[f] != nil && (sum(changes, found.reached[f]) > 0 || sum(changes, nil) == 0)
	}
	literals := slices.Concat(old.Literals, f.Literals)
	budget := cmp.Or(p.Steps, defaultSteps)
	limit := budget / 8
	spent := int64(0)
	deadline := budget
	reached := 0
	for n := 0; ctx.Err() == nil && spent < persistence*budget && (spent < deadline || n < minTrials || !informed()); n++ {
		world := interp.NewWorld(p.before, old, f, scenario(p.Seed, n, literals, p.Relaxed))
		before := world.Reference(p.before, old, limit, p.after)
		longest := int64(0)
		for _, trace := range before {
			spent = spent + trace.Steps + trialCost
			longest = max(longest, trace.Steps)
		}
		if obstacle := firstObstacle(before); obstacle != "" {
			found.obstacle = cmp.Or(found.obstacle, obstacle)
			if longest > limit && !informed() && styles[n%len(styles)].isGentle() {
				limit *= 4
			}
			continue
		}
		after := world.Candidate(p.after, f, 16*longest+limit, len(before))
		found.add(world, before, after)
		if found.counterexample != nil {
			found.counterexample.Entry = f.Name
			break
		}
		if now := sum(changes, found.reached[f]); now > reached && now < sum(changes, nil) {
			reached = now
			deadline = spent + 2*budget
		}
	}
	if found.reached[f] != nil {
		found.obstacle = ""
	}
	return found
}

// firstObstacle says why the runs of a subgroup are no basis for a verdict, if they are not.
func firstObstacle(traces []*interp.Trace) string {
	for _, trace := range traces {
		switch trace.End {
		case interp.Undefined:
			return "no run was defined: " + trace.Why
		case interp.Unsupported:
			return "the interpreter does not support " + trace.Why
		case interp.OutOfSteps:
			return "the runs hit " + trace.Why
		}
	}
	return ""
}

// add weighs one trial in which the old version ran to its end.
func (e *evidence) add(world *interp.World, before, after []*interp.Trace) {
	var excuse string
	for lane := range before {
		excuse = cmp.Or(excuse, before[lane].Excuse, after[lane].Excuse)
	}
	for lane := range before {
		parting := compare(world, before[lane], after[lane])
		if parting == nil {
			continue
		}
		excuse = cmp.Or(excuse, parting.excuse)
		if excuse != "" {
			e.obstacle = excuse
		} else {
			e.counterexample = &Counterexample{Inputs: world.SpellInputs(lane), Before: parting.before, After: parting.after}
		}
		return
	}
	for _, trace := range after {
		for f, blocks := range trace.Reached {
			if e.reached[f] == nil {
				e.reached[f] = make([]bool, len(blocks))
			}
			merge(e.reached[f], blocks)
		}
	}
}
