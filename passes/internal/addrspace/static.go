package addrspace

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var staticResolutionPass = &pass.Pass{
	Name: "static-gas-resolution",
	Doc: "Where no kernel that reaches a function ever makes a generic pointer to anything but global memory, turns " +
		"the function's generic accesses into global ones. Pointers from the host count as global. Unlike IGC it also " +
		"counts constant casts, what declared functions may produce, and callers outside the module.",
	Rules:     []*pass.Rule{assumeGlobal, neverOnChip},
	Module:    resolveStatically,
	KeepsOpen: true,
}

var (
	assumeGlobal = &pass.Rule{
		Name:     "global-access",
		Identity: "load p => load (global p), and so for store",
		When:     "Only kernels reach the function, and none of them can make a generic pointer to other memory.",
	}
	neverOnChip = &pass.Rule{
		Name:     "never-on-chip",
		Identity: "to_local(p) => null, and so for to_private",
		When:     "As for global-access.",
	}
)

// hazards are the ways in which a generic pointer to other than global memory can come about.
type hazards uint8

const (
	makesPointer hazards = 1 << iota
	// The others are harmless on their own. makesBits says that the bits of such a pointer may be in memory or in an
	// integer, and takesBits that a generic pointer is made from there.
	makesBits
	takesBits
	// makesOffset says that an integer has an address within other memory, from which castsInteger may build one.
	makesOffset
	castsInteger
)

func (h hazards) areHarmless() bool {
	has := func(all hazards) bool { return h&all == all }
	return !has(makesPointer) && !has(makesBits|takesBits) && !has(makesOffset|castsInteger)
}

func resolveStatically(c *pass.Context, m *edit.Module) {
	if !c.Target.Family.HasGeneric() {
		return
	}
	s := spacesOn(c.Target)
	graph := callgraph.Of(m)
	var initial hazards
	for root := range irx.Roots(m.IR) {
		h := s.hazardsOf(root)
		initial |= h & makesOffset
		if !h.areHarmless() {
			initial |= makesBits
		}
	}
	below, around := map[*callgraph.Node]hazards{}, map[*callgraph.Node]hazards{}
	for _, node := range graph.Nodes {
		below[node] = initial | s.hazardsIn(graph, node)
	}
	spread(graph, below, func(node *callgraph.Node) []*edit.Inst { return node.Callers },
		func(call *edit.Inst) *callgraph.Node { return graph.Node(call.Func().IR) })
	for _, node := range graph.Nodes {
		if isKernel := c.Target.HasKernelConvention(node.IR); node.AddressTaken ||
			!isKernel && node.HasUnseenCallers(c.WholeProgram) {
			around[node] = makesPointer
		} else if isKernel {
			around[node] = below[node]
		}
	}
	spread(graph, around, func(node *callgraph.Node) []*edit.Inst { return node.Calls }, graph.Callee)
	for _, node := range graph.Nodes {
		if h, reached := around[node]; reached && h.areHarmless() && !node.HasAttr("optnone") {
			s.assumeGlobal(c, node.Func)
		}
	}
}

// spread passes the hazards of each node that has an entry along calls, until none grows.
func spread(
	graph *callgraph.Graph, marks map[*callgraph.Node]hazards,
	edges func(*callgraph.Node) []*edit.Inst, end func(*edit.Inst) *callgraph.Node,
) {
	for work := append([]*callgraph.Node(nil), graph.Nodes...); len(work) > 0; work = work[1:] {
		h, marked := marks[work[0]]
		if !marked {
			continue
		}
		for _, call := range edges(work[0]) {
			if old, ok := marks[end(call)]; !ok || h&^old != 0 {
				marks[end(call)] = old | h
				work = append(work, end(call))
			}
		}
	}
}

// hazardsOf returns those of the aliases and expressions in a constant.
func (s spaces) hazardsOf(c constant.Constant) (h hazards) {
	irx.Contains(c, func(part constant.Constant) bool {
		if _, isAlias := part.(*ir.Alias); isAlias && s.isGeneric(part.Type()) {
			h |= makesPointer
		}
		if e, ok := irx.ExprOf(part); ok && e.Op.IsCast() {
			h |= s.hazardsOfCast(e.Op, e.Operands[0], e.Typ)
		}
		return false
	})
	return h
}

func (s spaces) hazardsOfCast(code op.Code, from edit.Value, to types.Type) hazards {
	switch {
	case code == op.AddrSpaceCast && s.leavesGlobal(from, to):
		return makesPointer
	case code == op.IntToPtr && s.MemoryOf(to) == target.Generic:
		return takesBits | castsInteger
	case code == op.PtrToInt && !s.isGlobal(from) && s.MemoryOf(from.Type()) != target.Generic:
		return makesOffset
	}
	return 0
}

// leavesGlobal reports whether a cast makes a generic pointer of something that may not be global.
func (s spaces) leavesGlobal(from edit.Value, to types.Type) bool {
	return s.MemoryOf(to) == target.Generic && !s.isGlobal(from)
}

// isGlobal reports whether a pointer in a named space is as good as a global one, once it is generic.
func (s spaces) isGlobal(pointer edit.Value) bool {
	space, _ := irx.Space(pointer.Type())
	memory := s.Memory(space)
	return memory == target.Global || memory == target.Constant && s.ConstantIsGlobal() && s.KeepsBits(space) ||
		irx.IsZero(pointer) && s.KeepsNull(space)
}

func (s spaces) hazardsIn(graph *callgraph.Graph, node *callgraph.Node) (h hazards) {
	if node.IR.Sig.Variadic { // its list of arguments points to the stack
		h = makesBits
	}
	for _, p := range node.Params {
		if s.isGeneric(p.Type()) && !s.takesAnySpace(node.Func, p) {
			return makesPointer
		}
	}
	for i := range node.Insts() {
		for _, operand := range i.Operands() {
			if c, ok := operand.(constant.Constant); ok {
				h |= s.hazardsOf(c)
			}
		}
		mayBeGeneric := s.MemoryOf(i.Type()) == target.Generic || irx.IsAggregate(i.Type()) && mayHoldPointer(i.Type())
		switch code := i.Op(); {
		case code.IsCast():
			h |= s.hazardsOfCast(code, i.Operand(0), i.Type())
		case code == op.Alloca && mayBeGeneric, code.IsCall() && i.Direct() == nil:
			return makesPointer
		case code.IsCall() && (graph.Callee(i) == nil || graph.Callee(i).IsReplaceable()):
			if mayBeGeneric && i.Known() != known.PtrMask {
				return makesPointer
			}
			// An integer from there may be stored, and read back as a pointer.
			isForeign := i.Known() == nil && !strings.HasPrefix(i.Direct().GlobalName, "llvm.")
			givesBits := types.IsInt(irx.Scalar(i.Type())) || irx.IsAggregate(i.Type())
			if isForeign && (i.Effects().Any(known.Writes) || givesBits) || passesFunction(i) {
				h |= makesBits
			}
		case mayBeGeneric && !code.IsPure() && !code.IsCall():
			h |= takesBits
		}
	}
	return h
}

func (s spaces) assumeGlobal(c *pass.Context, f *edit.Func) {
	global, _ := s.Space(target.Global)
	for _, i := range f.Find(op.Load, op.Store, op.Call) {
		if i.Op() == op.Call {
			answer, _ := irx.Space(i.Type())
			if i.KnownAndFitting().IsSpaceQuery() && answer != global && s.KeepsNull(answer) && c.Begin(neverOnChip, i) {
				i.Replace(irx.Zero(i.Type()))
			}
		} else if p := i.Address(); s.isGeneric(p.Type()) && edit.As(p, op.AddrSpaceCast) == nil &&
			s.Takes(global, demandsOf(i.AddressUse())) && c.Begin(assumeGlobal, i) {
			i.AddressUse().Set(edit.Before(i).Cast(op.AddrSpaceCast, p, irx.WithSpace(p.Type(), global)))
		}
	}
}
