package check

import (
	"fmt"
	"slices"

	"github.com/llopt/llopt/internal/interp"
	"github.com/llopt/llopt/pkg/op"
)

// version is one side of a change to a function.
type version struct {
	*interp.Func
	isNew bool
	// changed marks the sites that the other side has no like of.
	changed []bool
	// terminator maps each label to the last site of its block.
	terminator []int32
	// constant marks the sites that compute with constants alone, and so always give the same.
	constant []bool
	// doomed marks the labels of blocks that do nothing but end in unreachable.
	doomed []bool
	// alike counts the trials in which a site had the very operands of its twin. It is negative once it has not.
	alike []int8
}

// twins is a compare or a switch that both versions have, but for where its operands come from.
// Comparing those shows what feeds it, even if it always goes one way.
type twins struct{ old, fresh int32 }

func newVersion(p *interp.Program, f *interp.Func, changed []bool, isNew bool) *version {
	count := len(f.Sites)
	v := &version{
		Func: f, isNew: isNew, changed: changed,
		terminator: make([]int32, count), constant: make([]bool, count), doomed: make([]bool, count),
		alike: make([]int8, count),
	}
	acts := make([]bool, count)
	varies := func(operand int32) bool { return operand != interp.Constant && !v.constant[operand] }
	for n := range f.Sites {
		site := &f.Sites[n]
		v.terminator[site.Block] = int32(n)
		switch {
		case slices.ContainsFunc(site.Operands, varies):
		case site.Op == op.Load:
			v.constant[n] = len(site.Symbols) == 1 && p.Symbol(site.Symbols[0]).IsFixed()
		case site.Op != op.Invalid && site.Op != op.Phi && site.Op != op.Freeze:
			v.constant[n] = site.Op.IsPure() && len(site.Symbols) == 0
		}
		v.doomed[site.Block] = site.Op == op.Unreachable && !acts[site.Block]
		acts[site.Block] = acts[site.Block] || site.HasEffects && site.Op != op.Store
	}
	return v
}

// change is what a step did to a function.
type change struct {
	// versions has the new one, and then the old unless the function is new.
	versions []*version
	twins    []twins
}

// compareTwins takes in the operands of a trial that counts.
func (c *change) compareTwins(coverage *interp.Coverage) (crossed bool) {
	for _, t := range c.twins {
		fresh, old := c.versions[0], c.versions[1]
		was := coverage.Operands(old.Func, old.Sites[t.old].Probe)
		is := coverage.Operands(fresh.Func, fresh.Sites[t.fresh].Probe)
		count := &fresh.alike[t.fresh]
		switch {
		case was != is:
			crossed = crossed || *count >= enoughHits
			*count = -1
		case was != 0 && 0 <= *count && *count < interp.MaxHits:
			*count++
			crossed = crossed || *count == enoughHits || *count == interp.MaxHits
		}
		old.alike[t.old] = *count
	}
	return crossed
}

func (c *change) isEmpty() bool {
	return !slices.ContainsFunc(c.versions, func(v *version) bool { return slices.Contains(v.changed, true) })
}

// isPlumbing reports whether the versions have the same arithmetic, accesses and calls in the same
// order, and so differ only in their local variables, their address spaces or where operands come from.
func (c *change) isPlumbing() bool {
	var steps [2][]uint64
	for side, v := range c.versions {
		for n := range v.Sites {
			switch site := &v.Sites[n]; {
			case site.Arithmetic != 0:
				steps[side] = append(steps[side], site.Arithmetic)
			case site.Op == op.Load || site.Op == op.Store:
				address := site.Operands[len(site.Operands)-1]
				if address == interp.Constant || v.Sites[address].Op != op.Alloca {
					steps[side] = append(steps[side], uint64(site.Op))
				}
			case site.HasEffects:
				steps[side] = append(steps[side], uint64(site.Op))
			}
		}
	}
	return slices.Equal(steps[0], steps[1])
}

// progress is how much of a change the runs so far bear out.
type progress struct {
	// needed counts the changed sites that can matter, and seen those of them that the runs showed.
	needed, seen int
	// missing tells of the first of the others.
	missing string
}

// progress counts only what happened in at least so many trials.
func (c *change) progress(coverage *interp.Coverage, trials int) (p progress) {
	for _, v := range c.versions {
		e := evidence{version: v, trials: trials, hit: coverage.Hit(v.Func, trials), everHit: coverage.Hit(v.Func, 1)}
		e.addTo(&p)
	}
	return p
}

// evidence is what the runs showed of one version.
type evidence struct {
	*version
	trials       int
	hit, everHit func(interp.Probe) bool
	// reachable marks the labels that some run might get to, and exhausted says that runs got to them all.
	reachable []bool
	exhausted bool
}

func (e *evidence) addTo(p *progress) {
	e.findReachable()
	matters, seen := e.liveSites(false), e.liveSites(true)
	for n, changed := range e.changed {
		site := &e.Sites[n]
		isEntry := site.Block == e.Sites[0].Block
		// A new instruction that nothing uses may still trap, or promise too much.
		if !changed || !e.reachable[site.Block] || site.Op == op.Invalid && !isEntry || !matters[n] && !e.isNew {
			continue
		}
		p.needed++
		var lack string
		switch {
		case !e.ran(site) && e.everHit(e.Sites[site.Block].Probe):
			lack = "too few runs reached %s"
		case !e.ran(site):
			lack = "no run reached %s"
		case !matters[n] || site.Op == op.Invalid:
		case e.isAlike(int32(n)):
		case !e.wentEveryWay(site):
			lack = "the runs did not take every way through %s"
		case !seen[n]:
			lack = "the runs did not show the effect of %s"
		}
		if lack == "" {
			p.seen++
		} else if p.missing == "" {
			p.missing = fmt.Sprintf(lack, e.spell(site))
		}
	}
}

func (e *evidence) spell(site *interp.Site) string {
	age := "old"
	if e.isNew {
		age = "new"
	}
	switch {
	case site.Op == op.Invalid:
		return "the " + age + " version"
	case site.Name != "":
		return fmt.Sprintf("the %s %s %s in block %s", age, site.Op, site.Name, e.Sites[site.Block].Name)
	}
	return fmt.Sprintf("the %s %s in block %s", age, site.Op, e.Sites[site.Block].Name)
}

func (e *evidence) isAlike(n int32) bool { return int(e.alike[n]) >= e.trials }

func (e *evidence) ran(site *interp.Site) bool { return e.hit(e.Sites[site.Block].Probe) }

// isOpen reports whether a defined run might leave a terminator or a select by its nth way.
func (e *evidence) isOpen(site *interp.Site, n int) bool {
	if site.Op != op.Select && e.doomed[site.Targets[n]] {
		return false
	}
	if site.Op != op.Select && site.Op != op.CondBr && site.Op != op.Switch || !e.ran(site) {
		return true
	}
	return e.everHit(site.Probe+interp.Probe(n)) || !e.hasHadAllValues(site)
}

// hasHadAllValues reports whether the condition of a site that has run is a constant, or a
// phi of constants in its block that has taken them all, as in clang's code for leaving a scope.
func (e *evidence) hasHadAllValues(site *interp.Site) bool {
	condition := site.Operands[0]
	if condition == interp.Constant {
		return true
	}
	phi := &e.Sites[condition]
	if phi.Op != op.Phi || phi.Block != site.Block || len(phi.Symbols) > 0 {
		return e.constant[condition]
	}
	for n, operand := range phi.Operands {
		from := &e.Sites[e.terminator[phi.Targets[n]]]
		if operand != interp.Constant || !e.everHit(from.Probe+interp.Probe(slices.Index(from.Targets, phi.Block))) {
			return false
		}
	}
	return true
}

// ways counts the ways through a select or a terminator that are open, and those that were taken.
func (e *evidence) ways(site *interp.Site) (open, taken int) {
	count := len(site.Targets)
	if site.Op == op.Select {
		count = 2
	}
	for n := range count {
		if e.isOpen(site, n) {
			open++
			if e.hit(site.Probe + interp.Probe(n)) {
				taken++
			}
		}
	}
	return open, taken
}

func (e *evidence) findReachable() {
	e.reachable = make([]bool, len(e.Sites))
	e.exhausted = true
	entry := e.Sites[0].Block
	e.reachable[entry] = true
	for work := []int32{entry}; len(work) > 0; work = work[1:] {
		last := &e.Sites[e.terminator[work[0]]]
		e.exhausted = e.exhausted && e.ran(last)
		for n, target := range last.Targets {
			if !e.reachable[target] && e.isOpen(last, n) {
				e.reachable[target] = true
				work = append(work, target)
			}
		}
	}
}

// edge tells of the way into the block of a phi that its nth operand comes by.
func (e *evidence) edge(phi *interp.Site, n int) (open, taken bool) {
	from := &e.Sites[e.terminator[phi.Targets[n]]]
	for k, target := range from.Targets {
		if target == phi.Block && e.reachable[from.Block] {
			open = open || e.isOpen(from, k)
			taken = taken || e.hit(from.Probe+interp.Probe(k))
		}
	}
	return open, taken
}

func (e *evidence) wentEveryWay(site *interp.Site) bool {
	switch site.Op {
	case op.CondBr, op.Switch, op.Select:
		open, taken := e.ways(site)
		return taken >= open
	case op.Phi:
		for n := range site.Operands {
			if open, taken := e.edge(site, n); open && !taken {
				return false
			}
		}
	}
	return true
}

// liveSites marks the sites that an effect depends on: in some possible run, or else in the runs that were made.
func (e *evidence) liveSites(inRuns bool) []bool {
	live := make([]bool, len(e.Sites))
	var work []int32
	add := func(n int32) {
		if n != interp.Constant && !live[n] && (!inRuns || e.wasTelling(n)) {
			live[n] = true
			work = append(work, n)
		}
	}
	for n := range e.Sites {
		if site := &e.Sites[n]; (site.HasEffects || inRuns && e.isAlike(int32(n))) && e.reachable[site.Block] {
			add(int32(n))
		}
	}
	for ; len(work) > 0; work = work[1:] {
		site := &e.Sites[work[0]]
		for n, operand := range site.Operands {
			if could, did := e.uses(site, n); did || could && !inRuns || inRuns && e.isAlike(work[0]) {
				add(operand)
			}
		}
	}
	return live
}

// wasTelling reports whether a site ran in a way that could have shown a wrong operand.
func (e *evidence) wasTelling(n int32) bool {
	site := &e.Sites[n]
	switch {
	case e.isAlike(n):
		return true
	case site.Op == op.Store: // where no block is left to try, a local that was never read is taken to be dead
		return e.hit(site.Probe) || e.exhausted
	case site.Op.IsCompare() && !e.constant[n]:
		return e.hit(site.Probe+interp.ProbeFalse) && e.hit(site.Probe+interp.ProbeTrue)
	}
	return e.ran(site)
}

// uses reports whether the nth operand of a site could bear on what it does, and whether it did in the runs.
func (e *evidence) uses(site *interp.Site, n int) (could, did bool) {
	switch {
	case site.Op == op.Phi:
		return e.edge(site, n)
	case site.Op == op.Select && n > 0:
		return e.isOpen(site, n-1), e.hit(site.Probe + interp.Probe(n-1))
	case n == 0 && (site.Op == op.Select || site.Op == op.CondBr || site.Op == op.Switch):
		open, taken := e.ways(site)
		return open > 1, taken > 1
	}
	return true, true
}
