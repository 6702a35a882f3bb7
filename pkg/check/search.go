package check

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/llopt/llopt/internal/interp"
	"github.com/llopt/llopt/pkg/arith"
)

// Effort is counted in the steps of the old version.
const (
	defaultSteps = 30_000
	// trialCost stands for the making of a world.
	trialCost = 60
	// patience multiplies the effort that is spent without progress while the change is not borne out.
	patience = 6
	// persistence multiplies the effort in all.
	persistence = 100
	// minTrials has each style of input tried, however long the runs.
	minTrials = 2 * len(styles)
	// enoughHits is how many trials must show a change. A search goes on for a while to get interp.MaxHits.
	enoughHits = 3
)

// search runs one function beside its old version, and looks for inputs that show a change: its own, or a callee's.
type search struct {
	*pair
	old, fresh *interp.Func
	goal       change
	coverage   *interp.Coverage
	random     *rand.Rand
	literals   []arith.Int

	// corpus has the trials that hit something new, and leads the ways to hit more.
	corpus  []sample
	leads   []*lead
	byProbe map[interp.Probe]*lead

	// limit bounds one run. It grows, up to maxLimit, while runs get nowhere within it.
	limit, maxLimit int64
	spent           int64
	// lastGain is what had been spent when the runs last showed more.
	lastGain            int64
	trials, freshTrials int
	// confirmed says that the change was shown as often as is counted.
	confirmed bool
	findings
}

// findings is what a search came to.
type findings struct {
	progress
	counterexample *Counterexample
	// counted is the number of trials in which the versions agreed, and excused of those in which they parted for a reason.
	counted, excused int
	// obstacle is why a trial did not count, excuse why one was excused, and doubt what one could not compare.
	obstacle, excuse, doubt string
}

// reason says why the findings are no ground for agreement, or returns "".
func (f *findings) reason() string {
	// A right rewrite seldom changes the way that a run takes, while a wrong one may hide behind the excuse each time.
	const tolerated = 16
	switch {
	case f.excused*tolerated > f.counted:
		return f.excuse
	case f.counted == 0:
		return f.obstacle
	}
	return cmp.Or(f.doubt, f.missing)
}

// sample is a trial with some of the inputs that it made up.
type sample struct {
	trial
	inputs []interp.Input
	// found is a probe that it was the first to hit.
	found interp.Probe
}

// lead is a trial that came close to a probe.
type lead struct {
	trial
	hint     interp.Hint
	attempts int
}

// search adds what it sees to the coverage. entry must have an original.
func (p *pair) search(ctx context.Context, entry *interp.Func, goal change, coverage *interp.Coverage) findings {
	old := p.originals[entry]
	budget := cmp.Or(p.Steps, defaultSteps)
	size := int64(p.before.ReachableSize(old))
	s := &search{
		pair: p, old: old, fresh: entry, goal: goal, coverage: coverage, random: rand.New(rand.NewPCG(p.Seed, 0)),
		literals: slices.Concat(old.Literals, entry.Literals), byProbe: map[interp.Probe]*lead{},
		limit: budget/4 + 4*size, maxLimit: min(2*budget+400*size, persistence*budget/2),
	}
	s.assess()
	most := min(patience*budget+2000*size, persistence*budget)
	if p.hopeless[entry.Name] {
		most = budget
	}
	for ctx.Err() == nil && s.counterexample == nil && s.spent < most {
		wait := budget
		if s.reason() != "" {
			wait = patience*budget + 8*s.limit
		} else if !s.confirmed {
			wait = 2*budget + 2*s.limit
		}
		if s.spent-s.lastGain > wait && s.trials >= minTrials {
			break
		}
		s.next()
	}
	s.assess()
	s.obstacle = cmp.Or(s.obstacle, "no run was made")
	return s.findings
}

// next makes a few trials, in one of three ways.
func (s *search) next() {
	s.trials++
	turn := s.trials % 4
	if s.trials > len(styles)/2 && turn%2 == 1 {
		if l := s.bestLead(); l != nil {
			s.pursue(l)
			return
		}
	}
	if s.trials > len(styles) && turn != 0 && len(s.corpus) > 0 {
		s.try(s.rareSample().mutated(s.random))
		return
	}
	s.try(newTrial(s.random, s.freshTrials))
	s.freshTrials++
}

// rareSample favours those that hit what few trials have.
func (s *search) rareSample() sample {
	const draws = 6
	best := s.corpus[s.random.IntN(len(s.corpus))]
	for range draws {
		if other := s.corpus[s.random.IntN(len(s.corpus))]; s.coverage.Hits(other.found) < s.coverage.Hits(best.found) {
			best = other
		}
	}
	return best
}

// bestLead returns the one that has been tried least, allowing more tries for those in the function in question.
func (s *search) bestLead() *lead {
	const maxPrice = 24
	price := func(l *lead) int {
		isGoal := slices.ContainsFunc(s.goal, func(v *version) bool { return v.Func == l.hint.Func })
		if isGoal && !l.hint.WantsEqual {
			return 1 + l.attempts
		}
		return 2 + 6*l.attempts
	}
	s.leads = slices.DeleteFunc(s.leads, func(l *lead) bool { return s.isHit(l.hint) || price(l) > maxPrice })
	s.spent += int64(len(s.leads) / 8)
	if len(s.leads) == 0 {
		return nil
	}
	return slices.MinFunc(s.leads, func(a, b *lead) int { return price(a) - price(b) })
}

func (s *search) isHit(h interp.Hint) bool { return s.coverage.Hits(h.Probe) > 0 }

// pursue works back from the comparison that kept a trial from a probe.
func (s *search) pursue(l *lead) {
	const maxMoves = 5
	l.attempts++
	t, hint := l.trial, l.hint
	var previous *interp.Hint
	for range maxMoves {
		t = s.try(t.toward(hint, previous, s.random))
		n := slices.IndexFunc(s.coverage.Hints, func(h interp.Hint) bool { return h.Probe == hint.Probe })
		if n < 0 || s.isHit(hint) || s.counterexample != nil {
			return
		}
		previous = new(hint)
		hint = s.coverage.Hints[n]
	}
}

// try runs a trial. If an input makes the old version undefined or long, it changes that and tries again.
func (s *search) try(t trial) trial {
	const maxRepairs = 3
	for repairs := 0; ; repairs++ {
		world, failed := s.run(t)
		if failed == nil || repairs == maxRepairs || failed.End == interp.Unsupported || failed.End == interp.OutOfSteps && repairs > 0 {
			return t
		}
		culprit, ok := world.Culprit(failed)
		if !ok {
			return t
		}
		t = t.repaired(culprit, s.random)
	}
}

// run makes one trial, and returns the trace of the old version if that ended early.
func (s *search) run(t trial) (*interp.World, *interp.Trace) {
	scenario := t.scenario(s.literals)
	scenario.Relaxed = s.Relaxed
	scenario.Hidden = s.hidden
	world := interp.NewWorld(s.before, s.old, s.fresh, scenario, s.coverage)
	before := world.Reference(s.before, s.old, s.limit, s.after)
	var longest int64
	for _, trace := range before {
		s.spent += trace.Steps + trialCost
		longest = max(longest, trace.Steps)
	}
	for _, trace := range before {
		if obstacle := trace.Obstacle(); obstacle != "" {
			s.obstacle = cmp.Or(s.obstacle, obstacle)
			if longest > s.limit && s.reason() != "" && t.style.isGentle() {
				s.limit = max(min(2*s.limit, s.maxLimit), s.limit)
			}
			return world, trace
		}
		if trace.BrokenPromise != "" {
			s.obstacle = cmp.Or(s.obstacle, "no run was defined: "+trace.BrokenPromise)
			return world, nil
		}
	}
	after := world.Candidate(s.after, s.fresh, 4*longest+s.limit, len(before))
	switch mismatch := world.Compare(before, after); {
	case mismatch == nil:
		s.count(t, world, slices.Concat(before, after))
	case mismatch.Excuse != "":
		s.excused++
		s.excuse = mismatch.Excuse
	default:
		s.counterexample = &Counterexample{
			Entry: s.fresh.Name, Inputs: world.SpellInputs(mismatch.Lane), Before: mismatch.Before, After: mismatch.After,
		}
	}
	return world, nil
}

// count takes in a trial in which the versions agreed.
func (s *search) count(t trial, world *interp.World, traces []*interp.Trace) {
	const maxInputs = 256
	s.counted++
	for _, trace := range traces {
		s.doubt = cmp.Or(s.doubt, trace.Doubt)
	}
	var found interp.Probe
	crossed := false
	for _, probe := range s.coverage.Commit() {
		hits := s.coverage.Hits(probe)
		if hits == 1 {
			found = probe
		}
		crossed = crossed || hits == enoughHits || hits == interp.MaxHits
	}
	for _, hint := range s.coverage.Hints {
		l := s.byProbe[hint.Probe]
		switch {
		case s.isHit(hint):
		case l == nil:
			l = &lead{trial: t, hint: hint}
			s.byProbe[hint.Probe] = l
			s.leads = append(s.leads, l)
		case s.random.IntN(4) == 0:
			l.trial, l.hint = t, hint
		}
	}
	if found != 0 {
		inputs := world.Inputs()
		s.corpus = append(s.corpus, sample{t, slices.Clone(inputs[:min(len(inputs), maxInputs)]), found})
	}
	if found != 0 && s.missing != "" {
		s.lastGain = s.spent
	}
	if crossed && !s.confirmed {
		s.assess()
	}
}

// assess works out how much of the change the runs bear out.
func (s *search) assess() {
	if s.missing != "" || s.needed == 0 {
		seen := s.seen
		s.progress = s.goal.progress(s.coverage, enoughHits)
		if s.seen > seen {
			s.lastGain = s.spent
		}
	}
	s.confirmed = s.missing == "" && s.goal.progress(s.coverage, interp.MaxHits).missing == ""
	for _, v := range s.goal {
		s.spent += int64(len(v.Sites) / 8)
	}
}
