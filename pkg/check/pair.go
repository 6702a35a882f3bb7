package check

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/interp"
	"github.com/llopt/llopt/pkg/irx"
)

// pair is the two versions of a module.
type pair struct {
	Options
	interprocedural bool
	before, after   *interp.Program
	callers         map[string][]*interp.Func // in after
	// originals maps functions of after to the old versions that they can be run beside.
	originals map[*interp.Func]*interp.Func
	// direct runs a function of after against its original, once.
	direct map[*interp.Func]func() *evidence
}

// judge gives the verdict on a function of the new version. One that cannot be
// run beside its old self, or only in ways that no caller does, is judged through its callers.
func (p *pair) judge(f *interp.Func) Result {
	const enoughCallers = 4
	changes := p.changes(f)
	result := Result{Function: f.Name, Verdict: Inconclusive, Changed: sum(changes, nil)}
	reached := make([]bool, len(changes))
	witnesses := 0
	for queue, n := []*interp.Func{f}, 0; n < len(queue) && witnesses < enoughCallers; n++ {
		entry := queue[n]
		found := p.direct[entry]()
		if found == nil || found.counterexample != nil && p.answersToCallers(entry) {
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
		result.Reason = cmp.Or(result.Reason, found.obstacle)
		if merge(reached, found.reached[f]) {
			witnesses++
		}
	}
	result.Reached = sum(changes, reached)
	if witnesses > 0 && (result.Reached > 0 || result.Changed == 0) {
		result.Verdict, result.Reason = Agrees, ""
	} else if result.Reason == "" {
		result.Reason = "no run reached the change"
	}
	return result
}

// findOriginals pairs functions by name. A new one is taken for a copy of the
// function that was called where it is called now.
func (p *pair) findOriginals() {
	var queue []*interp.Func
	adopt := func(f, old *interp.Func) {
		if old != nil && p.originals[f] == nil && sameButForSpaces(old.Sig, f.Sig) {
			p.originals[f] = old
			queue = append(queue, f)
		}
	}
	for _, f := range p.after.Funcs {
		adopt(f, p.before.Func(f.Name))
	}
	for ; len(queue) > 0; queue = queue[1:] {
		were := bodies(p.before, p.originals[queue[0]].Callees)
		are := bodies(p.after, queue[0].Callees)
		for n := 0; n < len(are) && len(were) == len(are); n++ {
			adopt(are[n], were[n])
		}
	}
}

func bodies(program *interp.Program, names []string) (funcs []*interp.Func) {
	for _, name := range names {
		if f := program.Func(name); f != nil {
			funcs = append(funcs, f)
		}
	}
	return funcs
}

func sameButForSpaces(a, b *types.FuncType) bool {
	same := func(x, y types.Type) bool { return irx.Equal(x, y) || types.IsPointer(x) && types.IsPointer(y) }
	return same(a.RetType, b.RetType) && slices.EqualFunc(a.Params, b.Params, same)
}

// answersToCallers reports whether f need only be right for the calls that the module makes.
func (p *pair) answersToCallers(f *interp.Func) bool {
	if old := p.originals[f]; old.Name != f.Name || !irx.Equal(old.Sig, f.Sig) {
		return true
	}
	return p.interprocedural && (f.Internal || p.WholeProgram && !f.Kernel) && !p.after.Mentioned(f)
}

// changes counts, by block, the instructions of f that its old version has no like of.
func (p *pair) changes(f *interp.Func) []int {
	spare := map[uint64]int{}
	if old := cmp.Or(p.originals[f], p.before.Func(f.Name)); old != nil {
		for _, fingerprint := range slices.Concat(old.Prints...) {
			spare[fingerprint]++
		}
	}
	counts := make([]int, len(f.Prints))
	for block, fingerprints := range f.Prints {
		for _, fingerprint := range fingerprints {
			spare[fingerprint]--
			if spare[fingerprint] < 0 {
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
