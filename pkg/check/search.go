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
	// longRun is the number of steps from which it pays not to run large callees.
	longRun = 500
	// enoughHits is how many trials must show a change. A search goes on for a while to get interp.MaxHits.
	enoughHits = 3
)

// search runs one function beside its old version, and looks for inputs that show a change: its own, or its callees'.
type search struct {
	*pair
	old, fresh *interp.Func
	goal       *change
	random     *rand.Rand
	literals   []arith.Int

	// corpus has the trials that hit something new, and leads the ways to hit more.
	corpus  []sample
	leads   []*lead
	byProbe map[interp.Probe]*lead

	// summaries is not nil while large callees are not run, and maySummarize false once that has misled.
	summaries    map[*interp.Func]string
	maySummarize bool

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

// search runs entry, which must have an original. With no goal it goes on while the runs reach more.
func (p *pair) search(ctx context.Context, entry *interp.Func, goal *change) findings {
	old := p.originals[entry]
	budget := cmp.Or(p.Steps, defaultSteps)
	size := int64(p.before.ReachableSize(old, 1<<13))
	s := &search{
		pair: p, old: old, fresh: entry, goal: cmp.Or(goal, &change{}), random: rand.New(rand.NewPCG(p.Seed, 0)),
		literals: slices.Concat(old.Literals, entry.Literals), byProbe: map[interp.Probe]*lead{},
		limit: budget/4 + 4*size, maxLimit: min(2*budget+400*size, persistence*budget/2),
	}
	s.coverage = interp.NewCoverage()
	s.maySummarize = goal != nil
	s.assess()
	afterwards := budget
	if goal != nil && goal.isPlumbing() { // which seldom goes wrong on rare values alone
		afterwards /= 6
	}
	most := min(patience*budget+2000*size, persistence*budget)
	if p.hopeless[entry.Name] {
		most = budget
	}
	for ctx.Err() == nil && s.counterexample == nil && !s.endless && s.spent < most {
		wait := afterwards
		if s.reason() != "" {
			wait = patience*budget + 8*s.limit
		} else if !s.confirmed {
			wait = 2*afterwards + s.limit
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
		isGoal := slices.ContainsFunc(s.goal.versions, func(v *version) bool { return v.Func == l.hint.Func })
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
		if failed == nil || failed.End == interp.Unsupported {
			return t
		}
		if repairs == maxRepairs || repairs > 0 && failed.End == interp.OutOfSteps {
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
	if s.summaries != nil {
		scenario.Summary = s.summary
	}
	world := interp.NewWorld(s.before, s.old, s.fresh, scenario, s.coverage)
	before := world.Reference(s.before, s.old, s.limit, s.after)
	var longest int64
	for _, trace := range before {
		s.spent += trace.Steps + trialCost
		longest = max(longest, trace.Steps)
	}
	if s.maySummarize && s.summaries == nil && longest > longRun+4*int64(len(s.old.Sites)) {
		s.summaries = map[*interp.Func]string{}
	}
	for _, trace := range before {
		if obstacle := trace.Obstacle(); obstacle != "" {
			s.obstacle = cmp.Or(s.obstacle, obstacle)
			if longest > s.limit && s.reason() != "" && (s.summaries == nil || scenario.Summary != nil) {
				s.lengthen(t, trace)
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
	case scenario.Summary != nil:
		s.maySummarize = false
		s.summaries = nil
		return s.run(t)
	case mismatch.Excuse != "":
		s.excused++
		s.excuse = mismatch.Excuse
	default:
		s.counterexample = &Counterexample{
			Entry: s.fresh.Name, Inputs: world.SpellInputs(mismatch.Lane),
			Before: mismatch.Before, After: mismatch.After,
		}
	}
	return world, nil
}

// summary returns the name that both versions of a large function go by, and "" for any other function.
func (s *search) summary(f *interp.Func) string {
	const large = 100
	name, ok := s.summaries[f]
	if !ok {
		old := cmp.Or(s.originals[f], f)
		if s.before.Func(old.Name) == old && s.before.ReachableSize(old, large) >= large {
			name = old.Name
		}
		s.summaries[f] = name
	}
	return name
}

// lengthen raises the limit after a run that went past it.
func (s *search) lengthen(t trial, trace *interp.Trace) {
	switch {
	case !trace.UsedInputs(): // so every run takes as long
		s.endless = s.limit >= s.maxLimit
		s.limit = max(s.limit, s.maxLimit)
	case t.style.isGentle():
		s.limit = max(s.limit, min(2*s.limit, s.maxLimit))
	}
}

// count takes in a trial in which the versions agreed.
func (s *search) count(t trial, world *interp.World, traces []*interp.Trace) {
	const maxInputs = 256
	s.counted++
	for _, trace := range traces {
		s.doubt = cmp.Or(s.doubt, trace.Doubt)
	}
	var found interp.Probe
	crossed := s.goal.compareTwins(s.coverage)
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
			l.trial = t
			l.hint = hint
		}
	}
	if found != 0 {
		inputs := world.Inputs()
		s.corpus = append(s.corpus, sample{t, slices.Clone(inputs[:min(len(inputs), maxInputs)]), found})
	}
	if found != 0 && (s.missing != "" || s.goal.versions == nil) {
		s.lastGain = s.spent
	}
	if crossed && !s.confirmed {
		s.assess()
	}
}

// assess works out how much of the change the runs bear out.
func (s *search) assess() {
	seen := s.seen
	s.progress = s.goal.progress(s.coverage, enoughHits)
	if s.seen > seen {
		s.lastGain = s.spent
	}
	s.confirmed = s.missing == "" && s.goal.progress(s.coverage, interp.MaxHits).missing == ""
	for _, v := range s.goal.versions {
		s.spent += int64(len(v.Sites) / 8)
	}
}
