package ipo

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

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
	case in.lastPinned != nil && call.Block() == in.lastPinned.Block() && call.Precedes(in.lastPinned):
		return "it stands ahead of a call that must stay in the entry block"
	case body.padType != nil && in.padType != nil && !irx.Equal(body.padType, in.padType):
		return "the landing pads of the two have different types"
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
	ours, theirs := environmentOf(caller), environmentOf(callee)
	if !in.Target.IsGPU() && (ours.processor != theirs.processor || ours.features != theirs.features) {
		if obstacle := tieToProcessor(callee, ours, theirs); obstacle != "" {
			return obstacle
		}
	}
	return in.differenceOf(ours, theirs, body.isForced)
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
	"aarch64_pstate_sm_enabled", "aarch64_pstate_sm_body", "no-builtins", "aarch64_pstate_sm_compatible",
	"sanitize_memtag", "noprofile",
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

func (e environment) has(feature string) bool { return strings.Contains(e.features+",", feature+",") }

// tieToProcessor says why the calls in a body would fail under other features, which alwaysinline does not change.
func tieToProcessor(f *edit.Func, caller, callee environment) string {
	isLacking := func(feature string) bool { return strings.HasPrefix(feature, "+") && !caller.has(feature) }
	lacksAny := slices.ContainsFunc(strings.Split(callee.features, ","), isLacking)
	for _, call := range f.Find(op.Call, op.Invoke) {
		switch {
		case call.Known() != nil:
		case partial.IsIntrinsic(call) || irx.AsmOf(call.Callee()) != nil:
			if lacksAny {
				return "it uses an instruction that the caller may lack"
			}
		case hasVector(call.Type()) || slices.ContainsFunc(call.Args(), passesVector):
			return "it passes vectors, in registers that depend on the features"
		}
	}
	return ""
}

func passesVector(arg edit.Value) bool { return hasVector(arg.Type()) }

func hasVector(t types.Type) bool {
	switch t := t.(type) {
	case *types.ArrayType:
		return hasVector(t.ElemType)
	case *types.StructType:
		return slices.ContainsFunc(t.Fields, hasVector)
	}
	return types.IsVector(t)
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
		if callee.features != caller.features && !in.Target.IsGPU() && !caller.has(feature) {
			return "it needs the feature " + feature
		}
	}
	for feature := range strings.SplitSeq(caller.features, ",") {
		takesAway := strings.HasPrefix(feature, "-") || feature == "+soft-float"
		if takesAway && !in.Target.IsGPU() && !callee.has(feature) {
			return "only the caller has the feature " + feature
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
	"null_pointer_is_valid", "noimplicitfloat", "no-jump-tables", "probe-stack", "safestack",
	"speculative_load_hardening",
}

// protectors are the levels of stack protection, from the weakest.
var protectors = []string{"ssp", "sspstrong", "sspreq"}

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
		isDemand := slices.Contains(demands, theirs.Name) || strings.HasPrefix(theirs.Name, "no-builtin-")
		if isDemand && !caller.HasAttr(theirs.Name) {
			caller.AddAttrs(theirs)
		} else if isStricter(theirs, caller) {
			if slices.Contains(protectors, theirs.Name) {
				caller.RemoveAttrs(protectors...)
			}
			caller.RemoveAttrs(theirs.Name)
			caller.AddAttrs(theirs)
		}
	}
}

// isStricter reports whether an attribute guards the stack more closely than one of its kind that f has.
func isStricter(attr irx.Attr, f *edit.Func) bool {
	if attr.Name == "stack-probe-size" {
		own, ok := irx.FindAttr(f.IR.FuncAttrs, attr.Name)
		return !ok || attr.Number() < own.Number()
	}
	// A function with no protector may be the one that sets the canary, so it gains none.
	level := slices.Index(protectors, attr.Name)
	return level > 0 && slices.ContainsFunc(protectors[:level], f.HasAttr)
}

// vectorWidth is the widest vector that x86 must pass in registers. Without it, any may be needed.
const vectorWidth = "min-legal-vector-width"
