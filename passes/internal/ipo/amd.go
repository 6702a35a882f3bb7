package ipo

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var amdAttributorPass = &pass.Pass{
	Name: "amdgpu-attributor",
	Doc: "Tells AMD's back end what a function does without. Unless it is told, it reserves registers for every ID, " +
		"and asks the runtime for a heap and a buffer for host calls at each launch.",
	Rules:     []*pass.Rule{waiveProvision, boundGroupSize},
	Module:    inferAMDAttrs,
	KeepsOpen: true,
}

var (
	waiveProvision = &pass.Rule{
		Name:     "waive-provision",
		Identity: `f => f "amdgpu-no-heap-ptr", and so for the other hidden arguments, the IDs and the matrix registers`,
		When: "Neither f nor anything that it calls uses it, and all of that is known. The processor is gfx9 or " +
			"later, and the code object of version 5 or later.",
	}
	boundGroupSize = &pass.Rule{
		Name:     "bound-group-size",
		Identity: `f => f "amdgpu-flat-work-group-size"="1,256"`,
		When:     "Every caller is known, and has such a bound. The back end may then give f more registers.",
	}
)

func inferAMDAttrs(c *pass.Context, m *edit.Module) {
	if c.Target.Family != target.AMD {
		return
	}
	order := callgraph.Of(m).PostOrder()
	for _, node := range order {
		if waivers := waiversFor(node.Func); waivers != nil && c.BeginIn(waiveProvision, node.Func) {
			node.AddAttrs(waivers...)
		}
	}
	for _, node := range slices.Backward(order) {
		if node.HasUnseenCallers(c.WholeProgram) || node.HasAttr("optnone") {
			continue
		}
		if bound, ok := groupSizesOfCallers(node); ok && c.BeginIn(boundGroupSize, node.Func) {
			node.AddAttrs(bound)
		}
	}
}

// waiversFor returns the new waivers of f. Its callees have theirs already, unless they may call it back.
func waiversFor(f *edit.Func) (waivers []irx.Attr) {
	provisions := f.Module.Target.Provisions(f.Module.IR, f.IR)
	if provisions == nil || !f.IsExact() || f.HasAttr("optnone") || f.HasAttr("naked") {
		return nil
	}
	callees, needs, ok := demandsOf(f)
	if !ok {
		return nil
	}
	for _, p := range provisions {
		uses := func(callee *ir.Func) bool {
			isNamed := func(prefix string) bool { return strings.HasPrefix(callee.GlobalName, prefix) }
			if isNamed("llvm.") {
				return slices.ContainsFunc(p.Intrinsics, isNamed)
			}
			stated, _ := irx.FindAttr(callee.FuncAttrs, p.Waiver.Name)
			return stated != p.Waiver
		}
		if p.Also&needs == 0 && !f.HasAttr(p.Waiver.Name) && !slices.ContainsFunc(callees, uses) {
			waivers = append(waivers, p.Waiver)
		}
	}
	return waivers
}

// demandsOf returns what f calls and what else it needs. It fails if a call may lead anywhere.
func demandsOf(f *edit.Func) (callees []*ir.Func, needs target.Need, ok bool) {
	seen := map[*ir.Func]bool{f.IR: true}
	for _, call := range f.Find(op.Call, op.Invoke, op.CallBr) {
		callee := call.Direct()
		switch {
		case irx.AsmOf(call.Callee()) != nil:
			needs |= target.InlineAssembly
			continue
		case callee == nil, partial.IsIntrinsic(call) && call.Known() == nil && !call.CallHasAttr("nocallback"):
			return nil, 0, false
		case call.Known() == known.AMDImplicitArgPtr && !readsOnlyBelow(call, target.AMDHiddenPointers),
			callee.GlobalName == "llvm.amdgcn.kernarg.segment.ptr":
			needs |= target.HiddenPointers
		}
		if !seen[callee] {
			seen[callee] = true
			callees = append(callees, callee)
		}
	}
	return callees, needs | memoryNeeds(f), true
}

func memoryNeeds(f *edit.Func) (needs target.Need) {
	t := f.Module.Target
	isLocal := func(global constant.Constant) bool { return t.Family.MemoryOf(global.Type()) == target.Local }
	if !t.IsKernel(f.IR) && slices.ContainsFunc(f.Mentions(), isLocal) {
		needs |= target.LocalVariables
	}
	isOfStack := func(cast *edit.Inst) bool { return t.Family.MemoryOf(cast.Operand(0).Type()) == target.Private }
	if slices.ContainsFunc(f.Find(op.AddrSpaceCast), isOfStack) {
		needs |= target.GenericStack
	}
	return needs
}

// readsOnlyBelow reports whether all that is done with a pointer is to load from the first bytes there.
func readsOnlyBelow(pointer *edit.Inst, limit int64) bool {
	type place struct {
		*edit.Inst
		offset int64 // at most
	}
	const mostPlaces = 256
	work := []place{{pointer, 0}}
	for n := 0; n < len(work); n++ {
		for use := range work[n].Uses() {
			user := use.User()
			step, ok := longestStep(user)
			end := work[n].offset + step
			if !ok || end > limit || len(work) > mostPlaces {
				return false
			}
			if user.Op() != op.Load {
				work = append(work, place{user, end})
			}
		}
	}
	return true
}

// longestStep returns the most bytes that a load reads, or that an instruction moves a pointer up by.
func longestStep(i *edit.Inst) (int64, bool) {
	switch i.Op() {
	case op.Load:
		size := i.Func().Module.Target.StoreSize(i.Type())
		return size, size > 0
	case op.BitCast, op.AddrSpaceCast, op.Select, op.Phi:
		return 0, true
	case op.GEP:
		isSmall := true
		step, ok := address.StepWith(i, func(n int) edit.Value {
			greatest := bits.Of(i.Operand(n)).Max()
			isSmall = isSmall && greatest.Below(1<<16) && !greatest.IsNegative()
			return irx.FromBits(i.Operand(n).Type(), greatest)
		})
		return step, ok && isSmall
	}
	return 0, false
}

// groupSizesOfCallers returns the bound that takes in those of all the callers of a function that has none.
func groupSizesOfCallers(node *callgraph.Node) (bound irx.Attr, ok bool) {
	if node.HasAttr(target.AMDGroupSizes) || len(node.Callers) == 0 {
		return bound, false
	}
	var sizes []int
	for _, call := range node.Callers {
		stated, _ := irx.FindAttr(call.Func().IR.FuncAttrs, target.AMDGroupSizes)
		var least, greatest int
		if _, err := fmt.Sscanf(stated.Args, "%d,%d", &least, &greatest); err != nil {
			return bound, false
		}
		sizes = append(sizes, least, greatest)
	}
	args := fmt.Sprintf("%d,%d", slices.Min(sizes), slices.Max(sizes))
	return irx.Attr{Name: target.AMDGroupSizes, Args: args, Quoted: true}, true
}
