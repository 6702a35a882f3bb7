package ipo

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// summary is what the inliner needs of a callee. It is worked out once.
type summary struct {
	// obstacle says why no call of it can be inlined, or is empty.
	obstacle string
	blocks   []*edit.Block // in reverse postorder
	cost     int           // of all its instructions

	isForced, isForbidden, isHinted, isCold bool
	hasCycle, isReducible                   bool
	needsPersonality, mayThrow              bool
}

func summarize(f *edit.Func) *summary {
	s := &summary{blocks: flow.OrderOf(f).Blocks, isReducible: flow.IsReducible(f)}
	for attr := range irx.Attrs(f.IR.FuncAttrs) {
		switch attr.Name {
		case "alwaysinline":
			s.isForced = true
		case "noinline", "optnone":
			s.isForbidden = true
		case "inlinehint":
			s.isHinted = true
		case "cold":
			s.isCold = true
		case "naked", "presplitcoroutine", "coroutine.presplit", "returns_twice":
			s.obstacle = "it is " + attr.Name
		}
	}
	if irx.IsInterposable(f.Module.IR, f.IR) {
		s.obstacle = "the linker may replace it"
	}
	for _, b := range s.blocks {
		s.hasCycle = s.hasCycle || flow.OrderOf(f).IsHeader(b)
		if b.IsAddressTaken() {
			s.obstacle = "the address of one of its blocks is taken"
		}
		for i := range b.Insts() {
			s.cost += partial.Cost(i)
			s.obstacle = cmp.Or(s.obstacle, obstacleIn(i))
			s.needsPersonality = s.needsPersonality || i.Op() == op.LandingPad || i.Op() == op.Resume
			// Even a cleanup that never resumes runs only if a handler is found further out.
			s.mayThrow = s.mayThrow || i.Op() == op.Resume || i.Op() == op.Invoke || mayThrow(i)
		}
	}
	return s
}

func mayThrow(i *edit.Inst) bool {
	return i.Op() == op.Call && i.Effects().Any(known.Unwinds) && irx.AsmOf(i.Callee()) == nil && !partial.IsIntrinsic(i)
}

// tiedToFrame lists the intrinsics that mean something else in another function.
var tiedToFrame = []string{
	"llvm.va_start", "llvm.localescape", "llvm.icall.branch.funnel", "llvm.experimental.convergence.",
	"llvm.experimental.deoptimize", "llvm.coro.", "llvm.eh.sjlj.", "llvm.gcroot",
}

// obstacleIn says why an instruction cannot move to another function, if it cannot.
func obstacleIn(i *edit.Inst) string {
	switch {
	case i.Op() == op.Alloca && (!i.IsFixedAlloca() || i.Block() != i.Func().Entry()):
		return "it allocates stack as it runs"
	case i.Op() == op.IndirectBr || i.Op() == op.CallBr || i.Op().IsPad() && i.Op() != op.LandingPad:
		return "it has a " + i.Op().String()
	case !i.Op().IsCall() || i.Known() != nil:
		return ""
	case i.Direct() == i.Func().IR:
		return "it calls itself"
	case i.IsMustTail() || i.CallHasAttr("returns_twice") || i.IsNoDuplicate():
		return "it makes a call that is tied to its place"
	case partial.IsIntrinsic(i):
		name := i.Callee().(*ir.Func).GlobalName
		if slices.ContainsFunc(tiedToFrame, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return "it calls " + name
		}
	}
	return ""
}

// incompatibility says why a body cannot take the place of this call, if it cannot.
func (in *inliner) incompatibility(call *edit.Inst, callee *edit.Func, body *summary) string {
	caller := in.caller
	switch {
	case caller.NumValues()+body.cost > largestForced:
		return "the caller is too large"
	case call.IsMustTail() || call.HasBundles() || call.CallingConv() != callee.IR.CallingConv:
		return "the call is musttail, or has an operand bundle or another convention"
	case call.Op() == op.Invoke && call.Targets()[1].FirstNonPhi().Op() != op.LandingPad:
		return "the call unwinds to a funclet"
	case callee.IR.GC != caller.IR.GC:
		return "the two have different garbage collectors"
	case body.needsPersonality && caller.IR.Personality != nil &&
		!irx.Same(caller.IR.Personality, callee.IR.Personality):
		return "the two have different personalities"
	}
	for _, p := range callee.Params {
		if len(p.IR.Attrs) > 0 && !in.canPass(call, p) {
			return "a parameter is passed in a special way"
		}
	}
	if slices.Equal(caller.IR.FuncAttrs, callee.IR.FuncAttrs) {
		return ""
	}
	return in.differenceOf(environmentOf(caller), environmentOf(callee), body.isForced)
}

func (in *inliner) canPass(call *edit.Inst, p *edit.Param) bool {
	for attr := range irx.Attrs(p.IR.Attrs) {
		switch attr.Name {
		case "inalloca", "preallocated", "swifterror":
			return false
		case "byval":
			space, _ := irx.Space(call.Operand(p.Index()).Type())
			isReachable := space == in.Target.AllocaSpace || in.Target.Family.Memory(space) == target.Generic
			return attr.Type != nil && in.Target.IsSized(attr.Type) && isReachable
		}
	}
	return true
}

// environment is the attributes under which the instructions of a function mean what they do.
type environment struct {
	processor, features string
	denormals           [2]string // for all types, and for float
	modes               uint
}

// modes are the attributes that a caller and a callee must both have or both lack.
var modes = []string{
	"strictfp", "null_pointer_is_valid", "sanitize_address", "sanitize_thread", "sanitize_memory", "sanitize_hwaddress",
	"aarch64_pstate_sm_enabled", "aarch64_pstate_sm_body", "no-builtins",
}

func environmentOf(f *edit.Func) (e environment) {
	for attr := range irx.Attrs(f.IR.FuncAttrs) {
		switch attr.Name {
		case "target-cpu":
			e.processor = attr.Args
		case "target-features":
			e.features = attr.Args
		case "denormal-fp-math":
			e.denormals[0] = attr.Args
		case "denormal-fp-math-f32":
			e.denormals[1] = attr.Args
		default:
			if n := slices.Index(modes, attr.Name); n >= 0 {
				e.modes |= 1 << n
			}
		}
	}
	e.denormals[0] = cmp.Or(e.denormals[0], "ieee,ieee")
	e.denormals[1] = cmp.Or(e.denormals[1], e.denormals[0])
	return e
}

func (in *inliner) differenceOf(caller, callee environment, isForced bool) string {
	const strictFP, noBuiltins = 1, 1 << 8
	differing := caller.modes ^ callee.modes
	if isForced || in.Target.IsGPU() { // whose libraries are built with flags of their own
		differing &^= noBuiltins
	}
	if isForced && differing&strictFP == 0 {
		return ""
	}
	for n := range callee.denormals {
		if own := callee.denormals[n]; own != caller.denormals[n] && own != "dynamic,dynamic" {
			return "the two treat subnormal numbers differently"
		}
	}
	if differing != 0 {
		return "only one of the two is " + modes[bits.TrailingZeros(differing)]
	}
	if callee.processor != "" && callee.processor != caller.processor {
		return "it is for another processor"
	}
	for feature := range strings.SplitSeq(callee.features, ",") {
		// The processor implies the features of a GPU.
		if callee.features != caller.features && !in.Target.IsGPU() && !strings.Contains(caller.features+",", feature+",") {
			return "it needs the feature " + feature
		}
	}
	return ""
}

// promises are attributes of a function that are about its own
// instructions, so that it loses them to a body that lacks them.
var promises = []string{
	"mustprogress", "no-nans-fp-math", "no-infs-fp-math", "no-signed-zeros-fp-math",
	"unsafe-fp-math", "approx-func-fp-math",
	"less-precise-fpmad",
}

// demands are attributes that a function takes over from a body.
var demands = []string{
	"ssp", "sspstrong", "sspreq", "null_pointer_is_valid", "noimplicitfloat", "no-jump-tables", "probe-stack",
}

func mergeAttrs(caller, callee *edit.Func, body *summary) {
	if body.needsPersonality {
		caller.IR.Personality = callee.IR.Personality
	}
	if slices.Equal(caller.IR.FuncAttrs, callee.IR.FuncAttrs) {
		return
	}
	for own := range irx.Attrs(caller.IR.FuncAttrs) {
		if !slices.Contains(promises, own.Name) && own.Name != vectorWidth {
			continue
		}
		switch theirs, ok := irx.FindAttr(callee.IR.FuncAttrs, own.Name); {
		case own.Name == "mustprogress" && !body.hasCycle:
		case own.Name == vectorWidth && ok && theirs.Number() <= own.Number():
		case theirs != own:
			caller.RemoveAttrs(own.Name)
		}
	}
	for theirs := range irx.Attrs(callee.IR.FuncAttrs) {
		isProtected := strings.HasPrefix(theirs.Name, "ssp") && slices.ContainsFunc(demands[:3], caller.HasAttr)
		if slices.Contains(demands, theirs.Name) && !isProtected && !caller.HasAttr(theirs.Name) {
			caller.AddAttrs(theirs)
		}
	}
}

// vectorWidth is the widest vector that x86 must pass in registers. Without it, any may be needed.
const vectorWidth = "min-legal-vector-width"
