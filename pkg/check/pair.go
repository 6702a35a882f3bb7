package check

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/llopt/llopt/internal/interp"
	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/op"
)

// pair is the two versions of a module.
type pair struct {
	Options
	interprocedural bool
	before, after   *interp.Program
	callers         map[string][]*interp.Func // in after
	// originals maps functions of after to the old versions that they can be run beside.
	originals map[*interp.Func]*interp.Func
	changes   map[*interp.Func]*change
	// explored runs a function once for the sake of all its callees.
	explored map[*interp.Func]func() findings
	// affected has the functions of after that lead to a change.
	affected map[*interp.Func]bool
	// redefined names the variables and aliases that differ, and hidden the internal variables among them.
	redefined, hidden map[string]bool
	// hopeless names the functions that an earlier step could not settle, which get less effort.
	hopeless map[string]bool
}

// study works out what differs, given the functions of after that may.
func (p *pair) study(ctx context.Context, candidates []*interp.Func) {
	p.findOriginals()
	p.findRedefined()
	p.callers = map[string][]*interp.Func{}
	for _, f := range p.after.Funcs {
		for _, callee := range slices.Compact(slices.Sorted(slices.Values(f.Callees))) {
			p.callers[callee] = append(p.callers[callee], f)
		}
	}
	changes := make([]*change, len(candidates))
	parallel.For(p.Jobs, len(candidates), func(_, n int) { changes[n] = p.changeOf(candidates[n]) })
	p.changes = map[*interp.Func]*change{}
	p.affected = map[*interp.Func]bool{}
	p.explored = map[*interp.Func]func() findings{}
	var work []*interp.Func
	for n, f := range candidates {
		if !changes[n].isEmpty() {
			p.changes[f] = changes[n]
			work = append(work, f)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if f := work[0]; !p.affected[f] {
			p.affected[f] = true
			p.explored[f] = sync.OnceValue(func() findings { return p.search(ctx, f, nil) })
			work = append(work, p.callers[f.Name]...)
		}
	}
}

func (p *pair) changeOf(f *interp.Func) *change {
	old := cmp.Or(p.originals[f], p.before.Func(f.Name))
	if old == nil {
		all := slices.Repeat([]bool{true}, len(f.Sites))
		return &change{versions: []*version{newVersion(p.after, f, all, true)}}
	}
	a := align(old.Sites, f.Sites)
	c := &change{versions: []*version{
		newVersion(p.after, f, changedSites(f.Sites, old.Sites, a.backward, p.redefined), true),
		newVersion(p.before, old, changedSites(old.Sites, f.Sites, a.forward, p.redefined), false),
	}}
	for n, partner := range a.backward {
		site := &f.Sites[n]
		if partner == unmatched || !site.Op.IsCompare() && site.Op != op.Switch {
			continue
		}
		corresponds := func(target, other int32) bool { return a.backward[target] == other }
		other := &old.Sites[partner]
		if site.Print == other.Print && slices.EqualFunc(site.Targets, other.Targets, corresponds) {
			c.twins = append(c.twins, twins{partner, int32(n)})
		}
	}
	return c
}

// judge gives the verdict on a function of the new version. One that cannot be run
// beside its old self, or only in ways that no caller does, is judged through its callers.
func (p *pair) judge(ctx context.Context, f *interp.Func) Result {
	goal := p.changes[f]
	switch {
	case !p.affected[f]:
		return Result{Function: f.Name}
	case goal == nil: // its callees answer for their changes, but it may know inputs that they do not
		if found := p.explored[f](); found.counterexample != nil && !p.answersToCallers(f) {
			return found.result(f)
		}
		return Result{Function: f.Name}
	case p.originals[f] == nil:
		return p.judgeThroughCallers(f, "")
	}
	found := p.search(ctx, f, goal)
	switch {
	case found.counterexample != nil && p.answersToCallers(f):
		return p.judgeThroughCallers(f, "")
	case found.counterexample == nil && found.counted == 0 && !found.endless:
		return p.judgeThroughCallers(f, found.reason())
	}
	return found.result(f)
}

// judgeThroughCallers goes up to the nearest callers that can be run. obstacle, if any, is why f could not be.
func (p *pair) judgeThroughCallers(f *interp.Func, obstacle string) Result {
	const enoughWitnesses = 4
	goal := p.changes[f]
	sum := findings{coverage: interp.NewCoverage(), obstacle: obstacle}
	sum.progress = goal.progress(sum.coverage, enoughHits)
	queue := []*interp.Func{f}
	queued := map[*interp.Func]bool{f: true}
	for witnesses := 0; len(queue) > 0 && witnesses < enoughWitnesses; queue = queue[1:] {
		entry := queue[0]
		if entry != f && p.originals[entry] != nil {
			found := p.explored[entry]()
			if found.counterexample != nil && !p.answersToCallers(entry) {
				sum.counterexample = found.counterexample
				break
			}
			if found.counterexample == nil {
				witnesses++
				sum.add(found, goal)
				if sum.counted > 0 && sum.reason() == "" {
					break
				}
				if found.counted > 0 {
					continue
				}
			}
		}
		if !p.isOnlyCalled(entry) {
			sum.obstacle = cmp.Or(sum.obstacle, "the old version has no like of "+entry.Name+" to run")
		}
		for _, caller := range p.callers[entry.Name] {
			if !queued[caller] {
				queued[caller] = true
				queue = append(queue, caller)
			}
		}
	}
	return sum.result(f) // which agrees without a run only if nothing can call f
}

// findOriginals pairs functions by name. A new one is taken for a copy of the
// function that was called where it is called now.
func (p *pair) findOriginals() {
	p.originals = map[*interp.Func]*interp.Func{}
	var queue []*interp.Func
	adopt := func(f, old *interp.Func) {
		if old != nil && p.originals[f] == nil && old.TakesLike(f) {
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

// answersToCallers reports whether f need only be right for the calls that the module makes.
func (p *pair) answersToCallers(f *interp.Func) bool {
	old := p.originals[f]
	if old.Name != f.Name || p.before.Symbol(old.Name).TypePrint != p.after.Symbol(f.Name).TypePrint {
		return true
	}
	return p.interprocedural && p.isOnlyCalled(f)
}

// isOnlyCalled reports whether the direct calls in the module are the only way into f.
func (p *pair) isOnlyCalled(f *interp.Func) bool {
	return (f.Internal || p.WholeProgram && !f.Kernel && f.Name != "@main") && !p.after.Escapes(f.Name)
}
