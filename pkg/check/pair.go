package check

import (
	"cmp"
	"slices"

	"github.com/llopt/llopt/internal/interp"
	"github.com/llopt/llopt/pkg/irx"
)

// pair is the two versions of a module.
type pair struct {
	Options
	interprocedural bool
	before, after   *interp.Program
	callers         map[string][]*interp.Func // in after
	// direct runs a function of after against its namesake, once.
	direct map[*interp.Func]func() *evidence
}

// judge gives the verdict on a function of the new version. One that cannot be
// run beside its old self, or only in ways that no caller does, is judged through its callers.
func (p *pair) judge(f *interp.Func) Result {
	const enoughCallers = 4
	changes := p.changes(f)
	result := Result{Function: f.Name, Verdict: Inconclusive, Changed: sum(changes, nil)}
	reached, witnesses := make([]bool, len(changes)), 0
	for queue, n := []*interp.Func{f}, 0; n < len(queue) && witnesses < enoughCallers; n++ {
		entry := queue[n]
		found := p.direct[entry]()
		if found == nil || found.counterexample != nil && p.isClosed(entry) {
			for _, caller := range p.callers[entry.Name] {
				if !slices.Contains(queue, caller) {
					queue = append(queue, caller)
				}
			}
			continue
		}
		if found.counterexample != nil {
			result.Verdict, result.Counterexample = Differs, found.counterexample
			return result
		}
		if result.Reason = cmp.Or(result.Reason, found.obstacle); merge(reached, found.reached[f]) {
			witnesses++
		}
	}
	if result.Reached = sum(changes, reached); witnesses > 0 && (result.Reached > 0 || result.Changed == 0) {
		result.Verdict, result.Reason = Agrees, ""
	} else if result.Reason == "" {
		result.Reason = "no run reached the change"
	}
	return result
}

// original returns the old version of f, or nil if there is none of the same type.
func (p *pair) original(f *interp.Func) *interp.Func {
	if old := p.before.Func(f.Name); old != nil && irx.Equal(old.Sig, f.Sig) {
		return old
	}
	return nil
}

// isClosed reports whether the change to f may rely on its callers being all that there are.
func (p *pair) isClosed(f *interp.Func) bool {
	return p.interprocedural && (f.Internal || p.WholeProgram && !f.Kernel) && !p.after.Mentioned(f)
}

// changes counts, by block, the instructions of f that its old version has no like of.
func (p *pair) changes(f *interp.Func) []int {
	spare := map[uint64]int{}
	if old := p.before.Func(f.Name); old != nil {
		for _, fingerprint := range slices.Concat(old.Prints...) {
			spare[fingerprint]++
		}
	}
	counts := make([]int, len(f.Prints))
	for block, fingerprints := range f.Prints {
		for _, fingerprint := range fingerprints {
			if spare[fingerprint]--; spare[fingerprint] < 0 {
				counts[block]++
			}
		}
	}
	return counts
}

// sum adds up the counts, or only the selected ones if selected is not nil.
func sum(counts []int, selected []bool) (total int) {
	for i, n := range counts {
		if selected == nil || selected[i] {
			total += n
		}
	}
	return total
}

// merge adds the blocks of more to reached, and reports whether there were any.
func merge(reached, more []bool) bool {
	for i, ran := range more {
		reached[i] = reached[i] || ran
	}
	return more != nil
}
