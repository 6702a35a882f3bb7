package check

import (
	"cmp"

	"github.com/llopt/llopt/internal/interp"
)

// findings is what a search came to.
type findings struct {
	progress
	coverage       *interp.Coverage
	counterexample *Counterexample
	// counted counts the trials in which the versions agreed, and excused those in which they parted for a reason.
	counted, excused int
	// obstacle is why a trial did not count, excuse why one was excused, and doubt what one could not compare.
	obstacle, excuse, doubt string
	// endless says that the function is too long to run, whatever its inputs.
	endless bool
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

// add takes in what a search from another caller found of a change.
func (f *findings) add(other findings, goal *change) {
	for _, v := range goal.versions {
		f.coverage.Add(other.coverage, v.Func)
	}
	f.progress = goal.progress(f.coverage, enoughHits)
	f.counted += other.counted
	f.excused += other.excused
	f.obstacle = cmp.Or(f.obstacle, other.obstacle)
	f.excuse = cmp.Or(f.excuse, other.excuse)
	f.doubt = cmp.Or(f.doubt, other.doubt)
}

func (f *findings) result(of *interp.Func) Result {
	r := Result{Function: of.Name, Changed: f.needed, Reached: f.seen, Counterexample: f.counterexample}
	if f.counterexample != nil {
		r.Verdict = Differs
		return r
	}
	r.Reason = f.reason()
	if r.Reason != "" {
		r.Verdict = Inconclusive
	}
	return r
}
