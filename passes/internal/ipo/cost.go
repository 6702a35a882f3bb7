package ipo

import (
	"fmt"
	"math"
	"slices"

	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// Thresholds, in the units of partial.Cost, on what a body may cost beyond the call that it replaces.
const (
	plainThreshold  = 45
	hintedThreshold = 65
	coldThreshold   = 3
	smallThreshold  = 10 // at -O1, and for a caller that is optsize
	// soleThreshold is for the only call of an internal function, which leaves no second copy.
	soleThreshold = 3000
	// deepestSole is how many bodies may lie inside each other for that
	// reason alone, since each is copied again by the next.
	deepestSole = 12

	// gpuFactor is as in LLVM's back ends: a call there spills registers and hides address spaces.
	gpuFactor = 11
	// stackBonus is for a GPU's call that is given the address of a stack variable, which keeps that in slow memory.
	stackBonus = 1500
)

// Bounds in bytes, for a CPU, whose stack may overflow if variables that lived for one call last as long as the caller.
const (
	smallFrame = 1 << 10 // what any caller takes
	largeFrame = 1 << 16 // what a caller that is not recursive takes in all
)

// weigh says why it does not pay to inline a call, if it does not.
func (in *inliner) weigh(call *edit.Inst, callee *pass.Finished, body *summary) string {
	if body.isForbidden || irx.HasAttr(call.CallAttrs(), "noinline") {
		return "it is noinline"
	}
	if body.stack > smallFrame && !in.Target.IsGPU() && (in.isRecursive || in.addedStack+body.stack > largeFrame) {
		return "its variables could overflow the stack"
	}
	saved := partial.Cost(call)
	if body.cost <= saved {
		return ""
	}
	if in.caller.NumValues() > largestCaller {
		return "the caller is too large"
	}
	limit := saved + in.threshold(call, callee, body)
	if body.cost <= limit || in.costAt(call, callee.Func, body, limit) <= limit {
		return ""
	}
	if !in.WantsMissed() {
		return "it costs too much"
	}
	return fmt.Sprintf("it would cost %d here, and %d is allowed", in.costAt(call, callee.Func, body, math.MaxInt), limit)
}

func (in *inliner) threshold(call *edit.Inst, callee *pass.Finished, body *summary) int {
	threshold := plainThreshold
	switch {
	case callee.SoleReferrer == in.caller && callee.IsInternal() && callee.InlineDepth() < deepestSole:
		return soleThreshold * in.factor()
	case body.isCold || isCold(call.Block()):
		return coldThreshold
	case in.Level == 1 || in.caller.HasAttr("optsize") || in.caller.HasAttr("minsize"):
		threshold = smallThreshold
	case body.isHinted:
		threshold = hintedThreshold
	}
	if in.Level == 3 {
		threshold += threshold / 2
	}
	if len(body.blocks) == 1 {
		threshold += threshold / 2
	}
	threshold *= in.factor()
	if in.Target.IsGPU() && slices.ContainsFunc(call.Args(),
		func(arg edit.Value) bool { return partial.FactOf(in.caller, arg).IsOnStack() }) {
		threshold += stackBonus
	}
	return threshold
}

func (in *inliner) factor() int {
	if in.Target.IsGPU() {
		return gpuFactor
	}
	return 1
}

// isCold reports whether a block handles an exception, or leads straight to a throw or a trap.
func isCold(b *edit.Block) bool {
	end := b.Terminator()
	if end.Op() == op.Invoke {
		end = end.Targets()[0].Terminator()
	}
	return end.Op() == op.Unreachable || end.Op() == op.Resume || b.IsPad()
}

// costAt estimates what would be left of a body with the arguments of a call. It stops once that is over a limit.
func (in *inliner) costAt(call *edit.Inst, callee *edit.Func, body *summary, limit int) (cost int) {
	e := &in.evaluator
	e.Reset(callee, in.caller)
	for n, p := range callee.Params {
		e.Set(p.ID(), partial.FactOf(in.caller, call.Operand(n)))
	}
	return e.Run(body.blocks, limit)
}
