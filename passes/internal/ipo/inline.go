package ipo

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var inlinePass = &pass.Pass{
	Name: "inline",
	Doc: "Replaces a call by the body of its function where that is small, or becomes so with what the call passes. " +
		"It works on callees first, and the passes that follow it finish each function before its callers copy it.",
	Rules:          []*pass.Rule{inlineForced, inlineCheap},
	Func:           func(c *pass.Context, f *edit.Func) { inlineCalls(c, f, true) },
	Only:           []op.Code{op.Call, op.Invoke},
	BottomUp:       true,
	IgnoresOptnone: true,
	Converges:      true,
}

var alwaysInlinePass = &pass.Pass{
	Name:           "always-inline",
	Doc:            "Inlines the calls that are marked alwaysinline, and no others.",
	Rules:          []*pass.Rule{inlineForced},
	Func:           func(c *pass.Context, f *edit.Func) { inlineCalls(c, f, false) },
	Only:           []op.Code{op.Call, op.Invoke},
	BottomUp:       true,
	IgnoresOptnone: true,
}

var (
	inlineForced = &pass.Rule{
		Name:     "inline-forced",
		Identity: "call f => the body of f",
		When:     "The call or f is alwaysinline, and f is not recursive. The caller may be optnone.",
	}
	inlineCheap = &pass.Rule{
		Name:     "inline-cheap",
		Identity: "call f => the body of f",
		When: "What would be left of f costs less than a threshold, which is higher on a GPU and for the only call of " +
			"an internal function, and lower on the way to an exception or a trap. Neither the call nor f is noinline, " +
			"and the linker cannot replace f. " +
			"On a CPU, large variables stay out of a recursive caller or a large frame.",
	}
)

const (
	// largestCaller is the size past which a function takes only bodies smaller than their calls.
	largestCaller = 200_000
	// largestForced is the size past which it takes none, so that alwaysinline cannot double a function without end.
	largestForced = 1_000_000
	// deepestExposed is how often a call that inlining brought in, and made direct, is inlined in turn.
	deepestExposed = 4
)

// inliner works on one function. Its buffers last from one to the next.
type inliner struct {
	*pass.Context
	caller    *edit.Func
	work      []site
	evaluator partial.Evaluator
	copier    partial.Copier
	copies    []*edit.Inst
	// addedStack is how many bytes the copied bodies have added to the frame.
	addedStack  int64
	isRecursive bool
	// lastPinned is the last call that must stay in the entry block, or nil.
	lastPinned *edit.Inst
	// padType is the type that all landing pads of the caller must have, or nil if it has none.
	padType types.Type
}

type site struct {
	call  *edit.Inst
	depth int
	// isTail says that nothing under the call uses the frame of the caller.
	isTail bool
}

func inlineCalls(c *pass.Context, f *edit.Func, weighs bool) {
	in := pass.Scratch[inliner](c)
	in.Context = c
	in.caller = f
	in.work = in.work[:0]
	in.addedStack = 0
	in.isRecursive = false
	in.lastPinned = nil
	in.padType = nil
	weighs = weighs && !f.HasAttr("optnone")
	for _, b := range cfg.OrderOf(f).Blocks {
		for i := range b.Insts() {
			in.note(i)
		}
	}
	edits := f.FlowEdits()
	// From the last call back, so that no part of a block is split off twice.
	for len(in.work) > 0 {
		s := in.work[len(in.work)-1]
		in.work = in.work[:len(in.work)-1]
		if s.call.IsErased() || s.call.Direct() == nil {
			continue
		}
		if callee := c.Finished(s.call.Direct()); callee != nil {
			in.consider(s, callee, weighs)
		}
	}
	if f.FlowEdits() != edits {
		cfg.EraseBlocks(cfg.Unreachable(f))
		cfg.Tidy(f)
	}
}

// note records what an instruction of the caller means for inlining into it.
func (in *inliner) note(i *edit.Inst) {
	switch i.Op() {
	case op.LandingPad:
		in.padType = i.Type()
	case op.Call, op.Invoke:
		in.work = append(in.work, site{call: i})
		callee := i.Direct()
		in.isRecursive = in.isRecursive || in.isUnfinished(callee)
		if callee != nil && slices.Contains(tiedToEntry, callee.GlobalName) {
			in.lastPinned = i
		}
	}
}

var tiedToEntry = []string{"llvm.localescape", "llvm.experimental.convergence.entry"}

// isUnfinished reports whether a callee has a body that waits for the caller, to which it may then lead back.
func (in *inliner) isUnfinished(callee *ir.Func) bool {
	return callee != nil && len(callee.Blocks) > 0 && in.Finished(callee) == nil
}

func (in *inliner) consider(s site, callee *pass.Finished, weighs bool) {
	call := s.call
	body := pass.Summary(callee, summarize)
	isForced := body.isForced && !irx.HasAttr(call.CallAttrs(), "noinline") ||
		irx.HasAttr(call.CallAttrs(), "alwaysinline")
	rule := inlineCheap
	if isForced {
		rule = inlineForced
	} else if !weighs {
		return
	}
	obstacle := body.obstacle
	if obstacle == "" && !isForced {
		obstacle = in.weigh(call, callee, body)
	}
	if obstacle == "" {
		obstacle = in.incompatibility(call, callee.Func, body)
	}
	if obstacle != "" {
		in.Missed(rule, call, "%s is not inlined: %s", callee.IR.Ident(), obstacle)
	} else if in.Begin(rule, call) {
		in.inline(s, callee.Func, body)
	}
}
