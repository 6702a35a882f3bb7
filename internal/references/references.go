// Package references finds which globals of a module name which others, be it in a call or as an address.
package references

import (
	"iter"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/internal/graph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
)

// Graph has a node for each global, and an edge for each mention outside metadata and debug records.
type Graph struct {
	module  *edit.Module
	globals []constant.Constant
	nodes   map[constant.Constant]int
	edges   graph.Graph
	// mentions counts the edges into each node, and referrers has the source of the last.
	mentions, referrers []int32
}

// Of returns the graph of m, and opens every body.
func Of(m *edit.Module) *Graph {
	m.Funcs()
	g := &Graph{module: m, globals: slices.Collect(irx.Globals(m.IR))}
	g.nodes = make(map[constant.Constant]int, len(g.globals))
	for n, global := range g.globals {
		g.nodes[global] = n
	}
	g.mentions = make([]int32, len(g.globals))
	g.referrers = make([]int32, len(g.globals))
	for global, mentions := range All(m) {
		from := g.nodes[global]
		g.edges.AddNode()
		for _, mentioned := range mentions {
			to := g.nodes[mentioned]
			g.edges.AddEdge(to)
			g.mentions[to]++
			g.referrers[to] = int32(from)
		}
	}
	return g
}

// All yields each global, in order, with its mentions of globals. It leaves closed what bodies it can.
func All(m *edit.Module) iter.Seq2[constant.Constant, []constant.Constant] {
	return func(yield func(constant.Constant, []constant.Constant) bool) {
		funcs := m.Definitions()
		inBodies := make([][]constant.Constant, len(funcs))
		m.Each(funcs, func(n int) { inBodies[n] = funcs[n].Mentions() })
		next := 0
		for global := range irx.Globals(m.IR) {
			var mentions []constant.Constant
			if next < len(funcs) && global == constant.Constant(funcs[next].IR) {
				mentions = slices.Clip(inBodies[next])
				next++
			}
			if !yield(global, AppendRoots(mentions, global)) {
				return
			}
		}
	}
}

// AppendRoots appends each mention of a global in an initializer, aliasee, personality or the like.
func AppendRoots(mentions []constant.Constant, global constant.Constant) []constant.Constant {
	for _, root := range irx.RootsOf(global) {
		if root != nil {
			mentions = irx.AppendGlobals(mentions, root)
		}
	}
	return mentions
}

// SoleReferrer returns the function that has the only mention of a global, or nil.
func (g *Graph) SoleReferrer(global constant.Constant) *edit.Func {
	node := g.nodes[global]
	if raw, ok := g.globals[g.referrers[node]].(*ir.Func); ok && g.mentions[node] == 1 {
		return g.module.Func(raw)
	}
	return nil
}

// Group is a strongly connected component. It may be of variables alone, and have no functions.
type Group struct {
	// Funcs has callees before their callers, as far as recursion allows.
	Funcs []*edit.Func
	// Needs has the positions of the other groups that this one mentions.
	Needs []int
}

// Groups returns the components, each after those that it mentions.
func (g *Graph) Groups() []Group {
	components := g.edges.Components()
	groups := make([]Group, len(components))
	groupOf := make([]int, len(g.globals))
	lastNeeder := make([]int, len(components))
	for n, component := range components {
		lastNeeder[n] = n
		for _, node := range component {
			groupOf[node] = n
			if raw, ok := g.globals[node].(*ir.Func); ok && len(raw.Blocks) > 0 {
				groups[n].Funcs = append(groups[n].Funcs, g.module.Func(raw))
			}
		}
		for _, node := range component {
			for _, succ := range g.edges.Succs(int(node)) {
				if need := groupOf[succ]; lastNeeder[need] != n {
					lastNeeder[need] = n
					groups[n].Needs = append(groups[n].Needs, need)
				}
			}
		}
		if len(groups[n].Funcs) > 2 {
			groups[n].Funcs = calleesFirst(groups[n].Funcs)
		}
	}
	return groups
}

// calleesFirst orders by calls alone, since a table of methods can tie functions together that never call each other.
func calleesFirst(funcs []*edit.Func) []*edit.Func {
	nodes := make(map[*ir.Func]int, len(funcs))
	for n, f := range funcs {
		nodes[f.IR] = n
	}
	var calls graph.Graph
	for _, f := range funcs {
		calls.AddNode()
		for i := range f.Insts() {
			if callee, ok := nodes[i.Direct()]; ok {
				calls.AddEdge(callee)
			}
		}
	}
	ordered := make([]*edit.Func, 0, len(funcs))
	for _, component := range calls.Components() {
		for _, node := range component {
			ordered = append(ordered, funcs[node])
		}
	}
	return ordered
}
