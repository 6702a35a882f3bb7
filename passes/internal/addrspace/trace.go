package addrspace

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var tracePass = &pass.Pass{
	Name: "trace-address-spaces",
	Doc: "Finds the space of generic pointers that pass through memory, aggregates, vectors, integers and OpenMP's " +
		"parallel regions, field by field and across calls. Private and local memory last only as long as a launch, " +
		"so a pointer that a kernel reads from global memory is global unless that kernel lets a private or local " +
		"address escape, or calls unknown code. One from constant memory or from a kernel's arguments is always " +
		"global. The pass then specializes the functions that such pointers go to. IGC has no such pass.",
	Rules:     []*pass.Rule{tracedPointer, tracedAccess, specializeFunction},
	Module:    trace,
	KeepsOpen: true,
}

var (
	tracedPointer = &pass.Rule{
		Name: "traced-pointer",
		Identity: "generic p = load q => generic (local p), and so for inttoptr, extractvalue, extractelement and " +
			"captures",
		When: "In every launch that reaches it, all that may flow there comes from one space.",
	}
	tracedAccess = &pass.Rule{
		Name:     "traced-access",
		Identity: "load (generic p) => load (local p), and so for other accesses, masked ones among them",
		When:     "As for traced-pointer, but p may also be null or out of bounds where it is not accessed.",
	}
)

// traced has what was found of each function that an entry reaches.
type traced map[*edit.Func]*findings

type findings struct {
	origins []origin // by ID
	// whyEscaped says why pointers from memory need not be global, or is "".
	whyEscaped string
}

func trace(c *pass.Context, m *edit.Module) {
	if !c.Target.Family.HasGeneric() || !c.Target.IsKnown() {
		return
	}
	s := spacesOn(c.Target)
	funcs := m.Definitions()
	hides := make([]bool, len(funcs))
	m.Each(funcs, func(n int) { hides[n] = s.hidesSpaces(funcs[n]) })
	hiding := map[*edit.Func]bool{}
	for n, f := range funcs {
		if hides[n] {
			hiding[f] = true
		}
	}
	if len(hiding) == 0 {
		return
	}
	funcs = callgraph.Linked(m, func(f *edit.Func) bool { return hiding[f] || isKernel(f) })
	found := newProgram(c.Target, m.IR, callgraph.Among(m, funcs)).traceAll(c.WholeProgram)
	passesOn := false
	for _, f := range funcs {
		if found[f] == nil || f.HasAttr("optnone") {
			continue
		}
		edits := f.Edits()
		passesOn = s.pinPointers(c, f, found[f]) || passesOn
		s.pinAccesses(c, f, found[f].origins)
		if f.Edits() != edits {
			resolveQuietly(f)
		}
	}
	if passesOn {
		specialize(c, m)
	}
}

// hidesSpaces reports whether f has a generic pointer that an inference of casts cannot follow.
func (s spaces) hidesSpaces(f *edit.Func) bool {
	if !f.MayReceivePointers() && !slices.ContainsFunc(f.Mentions(), isMaskedOrFork) {
		return false
	}
	f.Open()
	for i := range f.Insts() {
		if s.isHidden(i) {
			return true
		}
		if i.Op() == op.Call && i.Direct() != nil && isMaskedOrFork(i.Direct()) {
			return true
		}
	}
	return false
}

func isMaskedOrFork(global constant.Constant) bool {
	callee, ok := global.(*ir.Func)
	return ok && (known.Of(callee).IsMasked() || known.IsFork(callee.GlobalName))
}

func (s spaces) isHidden(i *edit.Inst) bool {
	switch i.Op() {
	case op.Load, op.AtomicRMW, op.IntToPtr, op.ExtractValue, op.ExtractElement, op.Freeze:
		return s.isGeneric(i.Type())
	case op.Call:
		return s.isGeneric(i.Type()) && i.Known() == known.PtrMask
	}
	return false
}

// traceAll traces each kernel alone, while a budget lasts, and all other entries together.
func (p *program) traceAll(wholeProgram bool) traced {
	const timesOver = 4
	budget := minBudget
	forks := map[*callgraph.Node]int{}
	for _, node := range p.graph.Nodes {
		budget += timesOver * node.Size
		for _, call := range node.Find(op.Call) {
			if body := p.forkedBy(call); body != nil {
				forks[body]++
			}
		}
	}
	found := traced{}
	others, kernels := newTracer(p), newTracer(p)
	for _, node := range p.graph.Nodes {
		// Where a kernel is also a function, whoever has its address may call it.
		isKernel := p.target.HasKernelConvention(node.IR) && (!node.AddressTaken || p.ArgumentsAreGlobal())
		switch {
		case isKernel:
			kernels.launch(node.Func)
			if budget > 0 {
				budget -= kernels.finish(found)
				kernels = newTracer(p)
			}
		case node.HasUnseenCallers(wholeProgram) && (forks[node] == 0 || forks[node] != node.Mentions):
			others.open(node.Func)
		}
	}
	kernels.finish(found)
	others.finish(found)
	return found
}

// finish adds what the tracer finds to the rest, and returns how much code that took.
func (t *tracer) finish(found traced) (size int) {
	t.solve()
	why := t.whyEscaped()
	for f, fr := range t.frames {
		size += len(fr.facts)
		if found[f] == nil {
			found[f] = &findings{origins: make([]origin, len(fr.facts))}
		}
		found[f].whyEscaped = cmp.Or(found[f].whyEscaped, why)
		own := found[f].origins
		for id, facts := range fr.facts {
			if facts != nil {
				own[id] |= t.originOf(facts[0])
			}
		}
	}
	return size
}

// pinPointers writes down the spaces of hidden pointers, and reports whether one of them leaves the function.
func (s spaces) pinPointers(c *pass.Context, f *edit.Func, found *findings) (passesOn bool) {
	var pointers []edit.Def
	for _, p := range f.Params {
		if s.takesAnySpace(f, p) {
			pointers = append(pointers, p)
		}
	}
	for i := range f.Insts() {
		if s.isHidden(i) {
			pointers = append(pointers, i)
		}
	}
	for _, pointer := range pointers {
		if !s.isWorthPinning(f, pointer) {
			continue
		}
		space, ok := s.named(found.origins[pointer.ID()])
		if !ok && c.WantsMissed() {
			s.explainHidden(c, pointer, found)
		}
		if !ok || !c.Target.CanMakeGeneric(f.IR, space) || !begin(c, f, pointer) {
			continue
		}
		leaves := func(use *edit.Use) bool { return isPassedOn(use) || use.User().Op() == op.Ret }
		passesOn = passesOn || s.reaches(pointer, leaves)
		s.pin(f, pointer, s.Memory(space))
	}
	return passesOn
}

func begin(c *pass.Context, f *edit.Func, pointer edit.Def) bool {
	if i, ok := pointer.(*edit.Inst); ok {
		return c.Begin(tracedPointer, i)
	}
	return c.BeginIn(tracedPointer, f)
}

// pinAccesses moves the accesses whose space only the tracer knows.
func (s spaces) pinAccesses(c *pass.Context, f *edit.Func, origins []origin) {
	var inferred *inference
	for i := range f.Insts() {
		for _, use := range addressesOf(i) {
			pointer, ok := use.Value().(edit.Def)
			if !ok || s.MemoryOf(pointer.Type()) != target.Generic || pointer.ID() >= len(origins) {
				continue
			}
			space, ok := s.named(s.accessed(i, origins[pointer.ID()]))
			if !ok || !s.Takes(space, demandsOf(use)) || i.Known() == known.MemMove || i.Known().IsIBCopy() {
				continue
			}
			if s.Memory(space) == target.Private && s.Memory(c.Target.AllocaSpace) == target.Generic {
				continue // the back end finds its allocas, and a cast would hide them from other passes
			}
			if s.FollowsArguments() && use == i.AddressUse() && isOwnedByBackEnd(f, pointer) {
				continue
			}
			if inferred == nil {
				inferred = s.infer(f)
			}
			if s.isGeneric(pointer.Type()) && inferred.originOf(pointer)&anywhere == 0 || !c.Begin(tracedAccess, i) {
				continue
			}
			row := i.Known()
			use.Set(castTo(edit.Before(i), pointer, space))
			if row != nil {
				i.DropArgAttrs(use.Index(), s.spaceBound(space, true)...)
				s.redeclare(i, row)
			}
		}
	}
}
