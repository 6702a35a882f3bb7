package addrspace

import (
	"slices"
	"strings"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var specializePass = &pass.Pass{
	Name: "specialize-address-spaces",
	Doc: "Infers address spaces across the whole call graph, through arguments, results and recursion, and gives each " +
		"function one version for each combination of spaces that its callers use. A function that has no other " +
		"callers left becomes one of its versions; the rest are internal copies, named as in @scale.global.local. The " +
		"copies may at most double the module, or add 4,096 instructions if that is more, and a function gets at most " +
		"16. IGC has no such pass.",
	Rules:     []*pass.Rule{specializeFunction},
	Module:    specialize,
	KeepsOpen: true,
}

var specializeFunction = &pass.Rule{
	Name:     "specialize-function",
	Identity: "f(generic p, generic q) => f.global.local(p, q)",
	When:     "The call is direct, f cannot be replaced at link time, and the pointer is accessed, passed on or returned.",
}

func specialize(c *pass.Context, m *edit.Module) {
	s := spacesOn(c.Target)
	if !slices.ContainsFunc(m.Definitions(), s.hasGenericType) {
		return
	}
	graph := callgraph.Among(m, callgraph.Linked(m, isKernel))
	solver := newSolver(c, graph)
	// Kernels come first, to have the first claim on the budget.
	for _, kernels := range []bool{true, false} {
		for _, node := range graph.Nodes {
			if node.HasUnseenCallers(c.WholeProgram) && c.Target.IsKernel(node.IR) == kernels {
				solver.require(node)
			}
		}
	}
	for _, node := range slices.Backward(graph.PostOrder()) {
		if solver.functions[node].needed == 0 { // nothing calls it, but it must stay valid
			solver.require(node)
		}
	}
	s.build(c, solver.needed, m.Jobs())
}

func isKernel(f *edit.Func) bool { return f.Module.Target.IsKernel(f.IR) }

func (s spaces) hasGenericType(f *edit.Func) bool {
	return s.isGeneric(f.IR.Sig.RetType) || slices.ContainsFunc(f.IR.Sig.Params, s.isGeneric)
}

// build gives each version a body, and points each call at the version that suits it.
func (s spaces) build(c *pass.Context, versions []*version, jobs int) {
	complete := true // unless bisection ends the run
	versions = slices.DeleteFunc(versions, func(v *version) bool {
		refused := !v.isOriginal() && !c.BeginIn(specializeFunction, v.Func)
		complete = complete && !refused
		return refused
	})
	// All copies are made before any body changes.
	for _, v := range versions {
		v.needed--
		if v.isOriginal() || complete && v.needed == 0 && !v.original.isNeeded {
			v.body = v.Func
			continue
		}
		var copies edit.Copies
		v.body, copies = v.Clone(s.nameOf(v))
		for n := range v.sites {
			v.sites[n].call = copies[v.sites[n].call].(*edit.Inst)
		}
	}
	edits := make([]int, len(versions))
	for n, v := range versions {
		edits[n] = v.body.Edits()
		s.retype(v)
	}
	for _, v := range versions {
		for _, site := range v.sites {
			if callee := site.callee; callee.body != nil && !callee.isOriginal() {
				s.redirect(site.call, callee.body)
			}
		}
	}
	parallel.For(jobs, len(versions), func(_, n int) {
		if body := versions[n].body; body.Edits() != edits[n] {
			resolveQuietly(body)
		}
	})
}

func (s spaces) retype(v *version) {
	for n, p := range slices.Backward(v.body.Params) { // each cast goes first in the body
		if space, ok := s.named(origin(v.params[n])); ok {
			s.narrowParam(v.body, p, space)
		}
	}
	if space, ok := s.named(v.result); ok {
		s.narrowResult(v.body, space)
	}
}

// nameOf lists the spaces of the generic parameters, or else that of the result.
func (s spaces) nameOf(v *version) string {
	words := []string{v.Name()}
	if words[0] == "llvm" { // "llvm." starts the names of intrinsics only
		words[0] = "_llvm"
	}
	for n, p := range v.Params {
		if s.isGeneric(p.Type()) {
			words = append(words, s.word(origin(v.params[n])))
		}
	}
	if len(words) == 1 {
		words = append(words, s.word(v.result))
	}
	return strings.Join(words, ".")
}

func (s spaces) word(o origin) string {
	if space, ok := s.named(o); ok {
		return s.Memory(space).String()
	}
	return target.Generic.String()
}
