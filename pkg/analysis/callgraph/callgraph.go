// Package callgraph finds who calls whom in a module.
package callgraph

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/internal/references"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Graph describes the functions that have a body, as they were when it was made.
type Graph struct {
	// Nodes are in the order of the module.
	Nodes []*Node

	byFunc map[*ir.Func]*Node
}

// Node is a function with a body.
type Node struct {
	*edit.Func
	// Calls are its direct calls of functions with a body, and Callers the direct calls of it.
	Calls, Callers []*edit.Inst
	// AddressTaken says that something other than a direct call or metadata refers to it.
	AddressTaken bool
	// Mentions counts those references.
	Mentions int
	// Size counts its instructions.
	Size int

	mentions []*ir.Func
}

// Of returns the call graph of m.
func Of(m *edit.Module) *Graph { return Among(m, m.Definitions()) }

// Linked lists the functions that name, or are named by, a variable or another function with a body, and those that
// keep accepts. The others cannot matter to a pass that looks across calls, and their bodies stay closed.
func Linked(m *edit.Module, keep func(*edit.Func) bool) []*edit.Func {
	isLinked := map[*ir.Func]bool{}
	for global, mentions := range references.All(m) {
		namesAny := false
		for _, mentioned := range mentions {
			switch named, isFunc := mentioned.(*ir.Func); {
			case !isFunc:
				namesAny = true
			case m.Defines(named):
				namesAny = true
				isLinked[named] = true
			}
		}
		if f, isFunc := global.(*ir.Func); isFunc && namesAny {
			isLinked[f] = true
		}
	}
	return slices.DeleteFunc(m.Definitions(), func(f *edit.Func) bool { return !isLinked[f.IR] && !keep(f) })
}

// Among returns the call graph of some functions, which must include all that Linked lists.
func Among(m *edit.Module, funcs []*edit.Func) *Graph {
	m.Each(funcs, func(n int) { funcs[n].Open() })
	g := &Graph{Nodes: make([]*Node, len(funcs)), byFunc: make(map[*ir.Func]*Node, len(funcs))}
	for n, f := range funcs {
		g.Nodes[n] = &Node{Func: f, AddressTaken: f.HasAttr("referenced-indirectly")}
		g.byFunc[f.IR] = g.Nodes[n]
	}
	parallel.For(m.Jobs(), len(funcs), func(_, n int) { g.scan(g.Nodes[n]) })
	var mentions []*ir.Func
	for root := range irx.Roots(m.IR) {
		mentions = appendFuncs(mentions, root)
	}
	for _, node := range g.Nodes {
		mentions = append(mentions, node.mentions...)
		for _, call := range node.Calls {
			g.Callee(call).Callers = append(g.Callee(call).Callers, call)
		}
	}
	for _, f := range mentions {
		if node := g.byFunc[f]; node != nil {
			node.AddressTaken = true
			node.Mentions++
		}
	}
	return g
}

func (g *Graph) scan(node *Node) {
	for i := range node.Insts() {
		node.Size++
		operands := i.NumOperands()
		if callee := i.Direct(); callee != nil {
			operands--
			if g.byFunc[callee] != nil {
				node.Calls = append(node.Calls, i)
			}
		}
		for n := range operands {
			switch operand := i.Operand(n).(type) {
			case *edit.Inst, *edit.Param, *constant.Int:
			case constant.Constant:
				node.mentions = appendFuncs(node.mentions, operand)
			}
		}
	}
}

func appendFuncs(funcs []*ir.Func, c constant.Constant) []*ir.Func {
	irx.Contains(c, func(part constant.Constant) bool {
		if f, ok := part.(*ir.Func); ok {
			funcs = append(funcs, f)
		}
		return false
	})
	return funcs
}

// Node returns the node of a function, or nil for a declaration or nil.
func (g *Graph) Node(f *ir.Func) *Node { return g.byFunc[f] }

// Callee returns the node that an instruction calls directly, or nil.
func (g *Graph) Callee(call *edit.Inst) *Node { return g.byFunc[call.Direct()] }

// PostOrder lists the nodes with callees ahead of their callers, as far as recursion allows.
func (g *Graph) PostOrder() []*Node {
	type visit struct {
		node *Node
		next int
	}
	order, seen := make([]*Node, 0, len(g.Nodes)), make(map[*Node]bool, len(g.Nodes))
	var stack []visit
	push := func(node *Node) {
		if node != nil && !seen[node] {
			seen[node] = true
			stack = append(stack, visit{node: node})
		}
	}
	for _, root := range g.Nodes {
		push(root)
		for len(stack) > 0 {
			if top := &stack[len(stack)-1]; top.next < len(top.node.Calls) {
				top.next++
				push(g.Callee(top.node.Calls[top.next-1]))
			} else {
				order = append(order, top.node)
				stack = stack[:len(stack)-1]
			}
		}
	}
	return order
}

// HasUnseenCallers reports whether calls other than Callers may reach the
// function. In a whole program only kernels are called from outside, and what another module defines.
func (n *Node) HasUnseenCallers(wholeProgram bool) bool {
	// IGC's metadata may call any function an entry, so there it takes having no callers too.
	t := n.Module.Target
	kernel := t.HasKernelConvention(n.IR) || t.IsKernel(n.IR) && len(n.Callers) == 0
	borrowed := n.IR.Linkage == enum.LinkageAvailableExternally
	return n.AddressTaken || kernel || borrowed || !n.IsInternal() && !wholeProgram
}

// IsReplaceable reports whether the linker may put a different body in place of this one.
func (n *Node) IsReplaceable() bool {
	return irx.IsInterposable(n.Module.IR, n.IR)
}

// positional lists the attributes of a function or call that count on the positions of its parameters.
var positional = []string{"allocsize", "alloc-variant-zeroed", "modular-format", "vector-function-abi-variant"}

// HasFixedParams reports whether something rules out adding or removing parameters, even if all callers are known.
func (n *Node) HasFixedParams() bool {
	isFixed := func(call *edit.Inst) bool {
		return call.IsMustTail() || slices.ContainsFunc(positional, call.CallHasAttr) || call.Func().HasAttr("optnone")
	}
	return n.IR.Sig.Variadic || irx.Attachment(n.IR.Metadata, "callback") != nil ||
		slices.ContainsFunc(n.Callers, isFixed) || slices.ContainsFunc(n.Find(op.Call), (*edit.Inst).IsMustTail)
}
