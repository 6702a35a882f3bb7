package addrspace

import (
	"slices"
	"strings"

	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

const (
	maxVersions = 16
	minBudget   = 4096
)

// function is what the versions of one function share.
type function struct {
	*callgraph.Node
	// fixed says why it can have no other version, if so.
	fixed string
	// gains marks the parameters that are worth a version.
	gains    []bool
	original *version
	versions map[string]*version
	// needed counts the versions that will be in the output.
	needed int
}

// version is a function under one assumption about its parameters.
type version struct {
	*function
	// params has the origin of each parameter as a byte, so that it can be a key.
	params    string
	result    origin
	inference *inference
	sites     []site
	siteOf    map[*edit.Inst]*site
	waiting   []*site // calls whose result is this version's
	isNeeded  bool
	body      *edit.Func
}

// site is a call within a version.
type site struct {
	call           *edit.Inst
	caller, callee *version
}

func (v *version) isOriginal() bool { return v == v.original }

// solver finds the versions that a module needs. Each has an inference of its
// own, which is resumed when the result of one of its callees grows.
type solver struct {
	spaces
	c         *pass.Context
	graph     *callgraph.Graph
	functions map[*callgraph.Node]*function
	// budget is the number of instructions that copies may still add.
	budget int
	queue  []*version
	needed []*version
}

func newSolver(c *pass.Context, graph *callgraph.Graph) *solver {
	s := &solver{
		spaces: spacesOn(c.Target), c: c, graph: graph, functions: make(map[*callgraph.Node]*function, len(graph.Nodes)),
	}
	for _, node := range graph.Nodes {
		f := &function{Node: node}
		f.original = &version{
			function: f, params: strings.Repeat(string([]byte{byte(anywhere)}), len(node.Params)), result: anywhere,
		}
		if len(node.Callers) > 0 && s.hasGenericType(node.Func) {
			f.fixed = whyNoVersions(node, c.WholeProgram)
			f.versions = map[string]*version{}
			for _, p := range node.Params {
				f.gains = append(f.gains, s.takesAnySpace(node.Func, p) && s.reaches(p, isHelpedBySpace))
			}
		}
		s.functions[node] = f
		s.budget += f.Size
	}
	s.budget = max(s.budget, minBudget)
	return s
}

func whyNoVersions(node *callgraph.Node, wholeProgram bool) string {
	if node.HasAttr("optnone") {
		return "it is marked optnone"
	}
	for b := range node.Blocks() {
		if b.IsAddressTaken() {
			return "the address of one of its blocks is taken"
		}
	}
	if slices.ContainsFunc(node.Find(op.Call, op.Invoke), (*edit.Inst).IsNoDuplicate) {
		return "it makes a noduplicate call"
	}
	return fixedType(node, wholeProgram)
}

// require makes the original of a function part of the output, with all that it calls.
func (s *solver) require(node *callgraph.Node) {
	next := len(s.needed)
	s.need(s.functions[node].original)
	for ; next < len(s.needed); next++ {
		v := s.needed[next]
		if v.isOriginal() {
			s.start(v)
			s.solve()
		}
		for n := range v.sites {
			site := &v.sites[n]
			original := s.functions[s.graph.Callee(site.call)].original
			if site.callee == nil || site.callee.params == original.params && !s.isNamed(site.callee.result) {
				site.callee = original
			}
			s.need(site.callee)
		}
	}
}

func (s *solver) need(v *version) {
	if !v.isNeeded {
		v.isNeeded = true
		s.needed = append(s.needed, v)
		v.needed++
	}
}

// start seeds the inference of a version, unless nothing could depend on it.
func (s *solver) start(v *version) {
	v.sites = make([]site, len(v.Calls))
	v.siteOf = map[*edit.Inst]*site{}
	for n, call := range v.Calls {
		v.sites[n] = site{call: call, caller: v}
		if s.functions[s.graph.Callee(call)].versions != nil && !v.HasAttr("optnone") &&
			isRedirectable(call, s.c.WholeProgram) {
			v.siteOf[call] = &v.sites[n]
		}
	}
	if len(v.siteOf) > 0 || !v.isOriginal() && s.isGeneric(v.IR.Sig.RetType) {
		s.queue = append(s.queue, v)
	}
}

func (s *solver) solve() {
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		v := s.queue[0]
		var reached []*edit.Inst
		if v.inference == nil {
			v.inference = s.seed(v.Func, func(p *edit.Param) origin { return origin(v.params[p.Index()]) },
				func(call *edit.Inst) bool { return v.siteOf[call] != nil })
			v.inference.markOutOfBounds(v.Func, func(*edit.Inst) bool { return false })
			reached = slices.Concat(v.Calls, v.Find(op.Ret))
		}
		// Calls wait until the function has settled, so that few are bound to a version in vain.
		v.inference.propagate(func(user *edit.Inst) {
			if user.Op() == op.Ret || user.Op() == op.Call {
				reached = append(reached, user)
			}
		})
		seen := map[*edit.Inst]bool{} // a call is reached once for each argument
		for _, i := range reached {
			if seen[i] {
				continue
			}
			seen[i] = true
			if site := v.siteOf[i]; site != nil {
				s.bind(site)
			} else if i.Op() == op.Ret && i.NumOperands() > 0 {
				s.returns(v, v.inference.originOf(i.Operand(0)))
			}
		}
	}
}

func (s *solver) returns(v *version, o origin) {
	if o&^v.result != 0 && !v.isOriginal() {
		v.result |= o
		for _, site := range v.waiting {
			s.deliver(site)
		}
	}
}

// deliver gives a call the origin of its callee's result.
func (s *solver) deliver(at *site) {
	inference := at.caller.inference
	if idle := len(inference.work) == 0; s.isGeneric(at.call.Type()) {
		inference.raise(at.call, at.callee.result)
		if idle && len(inference.work) > 0 {
			s.queue = append(s.queue, at.caller)
		}
	}
}

// bind chooses the version that a call needs, going by what is known so far.
func (s *solver) bind(at *site) {
	f := s.functions[s.graph.Callee(at.call)]
	params := []byte(f.original.params)
	for n, gains := range f.gains {
		passed := at.caller.inference.originOf(at.call.Operand(n))
		if gains && passed&^outOfBounds == 0 {
			return
		}
		if _, moves := s.spaceOfParam(f.Func, passed); gains && moves {
			params[n] = byte(passed &^ (null | undefined | outOfBounds))
		}
	}
	callee, why := s.versionOf(f, string(params))
	if callee == at.callee {
		return
	}
	if why != "" && string(params) != f.original.params {
		s.c.Missed(specializeFunction, at.call, "%s gets no version for this call: %s", f.IR.Ident(), why)
	}
	at.callee = callee
	callee.waiting = append(callee.waiting, at)
	s.deliver(at)
}

// versionOf finds or starts a version. Where there can be none it returns the original, and why.
func (s *solver) versionOf(f *function, params string) (_ *version, why string) {
	if v := f.versions[params]; v != nil {
		return v, ""
	}
	cost, why := f.Size, f.fixed
	if len(f.versions) == 0 && !f.HasUnseenCallers(s.c.WholeProgram) { // it may well replace the original
		cost = 0
	}
	if why == "" && (cost > s.budget || len(f.versions) >= maxVersions) {
		why = "that would exceed the budget for copies"
	}
	if why != "" || params == f.original.params && !s.isGeneric(f.IR.Sig.RetType) {
		return f.original, why
	}
	v := &version{function: f, params: params}
	f.versions[params] = v
	s.budget -= cost
	s.start(v)
	return v, ""
}
