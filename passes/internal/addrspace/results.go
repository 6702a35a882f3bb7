package addrspace

import (
	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var propagateResultsPass = &pass.Pass{
	Name: "igc-gas-ret-value-propagator",
	Doc: "Gives a generic result the address space that every return casts it from, callees first, and resolves the " +
		"callers. Unlike IGC it leaves alone functions whose address is taken and, without -whole-program, those that " +
		"other modules can call.",
	Rules:     []*pass.Rule{narrowReturn},
	Module:    propagateResults,
	KeepsOpen: true,
}

var narrowReturn = &pass.Rule{
	Name:     "narrow-result",
	Identity: "ret (generic p) at every return => ret p",
	When:     "All calls of the function are known and direct, and each return gives a cast from the same space, or null.",
}

func propagateResults(c *pass.Context, m *edit.Module) {
	s := spacesOn(c.Target)
	graph := callgraph.Of(m)
	stale := map[*edit.Func]bool{} // resolved once, however many of their callees change
	refresh := func(f *edit.Func) {
		if stale[f] {
			delete(stale, f)
			resolveQuietly(f)
		}
	}
	var retyped []*ir.Func
	for _, node := range graph.PostOrder() {
		refresh(node.Func)
		if len(node.Callers) == 0 || !s.isGeneric(node.IR.Sig.RetType) {
			continue
		}
		view, returned := evidentIn(node.Func, node.Find(op.Ret), 0)
		space, ok := view.named(returned)
		if ok && mayRetype(c, narrowReturn, node) && c.BeginIn(narrowReturn, node.Func) {
			view.narrowResult(node.Func, space)
			retyped = append(retyped, node.IR)
			for _, call := range node.Callers {
				call.SetName("")
				s.redirect(call, node.Func)
				stale[call.Func()] = true
			}
		}
	}
	for _, node := range graph.Nodes {
		refresh(node.Func)
	}
	target.Relist(m.IR, retyped)
}
