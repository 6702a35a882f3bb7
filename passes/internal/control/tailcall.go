package control

import (
	"slices"

	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var tailCallPass = &pass.Pass{
	Name:  "tailcallelim",
	Doc:   "Turns a function's last call of itself into a loop, and lets the back end turn other last calls into jumps.",
	Rules: []*pass.Rule{recursionToLoop, markTail},
	Func:  eliminateTailCalls,
	Only:  []op.Code{op.Call},
}

var (
	recursionToLoop = &pass.Rule{
		Name:     "recursion-to-loop",
		Identity: "f(x) { ...; return f(y) } => f(x) { loop { ...; x = y } }",
		When: "f has no stack variable, no parameter that is copied, and no variable arguments. " +
			"It is no coroutine, and the linker cannot replace it.",
	}
	markTail = &pass.Rule{
		Name:     "mark-tail",
		Identity: "return g(y) => return tail g(y)",
		When:     "The same, on a CPU.",
	}
)

func eliminateTailCalls(c *pass.Context, f *edit.Func) {
	var last []*edit.Inst
	for b := range f.Blocks() {
		if call := b.Terminator().Prev(); call != nil && call.Op() == op.Call && isLast(call) {
			last = append(last, call)
		}
	}
	if last == nil || !isFrameless(f) {
		return
	}
	var phis []*edit.Inst
	var header *edit.Block
	for _, call := range last {
		isRecursive := call.Direct() == f.IR && call.CallingConv() == f.IR.CallingConv &&
			!irx.IsInterposable(f.Module.IR, f.IR)
		if isRecursive && c.Begin(recursionToLoop, call) {
			if header == nil {
				header, phis = startLoop(f)
			}
			jumpBack(call, header, phis)
		} else if !c.Target.IsGPU() && !call.IsTail() && call.Known() == nil && c.Begin(markTail, call) {
			call.SetTail(enum.TailTail)
		}
	}
	if header != nil {
		cfg.EraseBlocks(cfg.Unreachable(f))
	}
}

// isLast reports whether the function returns what a call gives, or nothing, straight after it.
func isLast(call *edit.Inst) bool {
	var result edit.Value = call
	end := call.Next()
	if end.Op() == op.Br {
		join := end.Targets()[0]
		end = join.FirstNonPhi()
		if end.Op() == op.Ret && end.NumOperands() > 0 {
			if phi := edit.As(end.Operand(0), op.Phi); phi != nil && phi.Block() == join &&
				phi.Incoming(call.Block()) == result {
				result = phi
			}
		}
	}
	return end.Op() == op.Ret && (end.NumOperands() == 0 || end.Operand(0) == result) && call.CanBeTail()
}

// isFrameless reports whether no call can be given an address in the frame of f, or come back to it twice.
func isFrameless(f *edit.Func) bool {
	isCopied := func(p *edit.Param) bool { return hasAny(p, copying) }
	if f.IR.Sig.Variadic || f.HasAttr("presplitcoroutine") || slices.ContainsFunc(f.Params, isCopied) {
		return false
	}
	for i := range f.Insts() {
		if i.Op() == op.Alloca || i.Op().IsCall() && i.Known() == nil && i.CallHasAttr("returns_twice") {
			return false
		}
	}
	disabled, _ := irx.FindAttr(f.IR.FuncAttrs, "disable-tail-calls")
	return disabled.Args != "true"
}

// startLoop moves the body behind a new entry, with a phi for each parameter.
func startLoop(f *edit.Func) (header *edit.Block, phis []*edit.Inst) {
	header = f.Entry().First().SplitBefore("tailrecurse")
	for _, p := range f.Params {
		phi := header.NewPhi(p.Type())
		p.ReplaceUses(phi)
		phi.AddIncoming(p, f.Entry())
		phis = append(phis, phi)
		// These promised something of one call, which now does the work of many.
		if irx.HasAttr(p.IR.Attrs, "noalias") || irx.HasAttr(p.IR.Attrs, "readonly") {
			p.IR.Attrs = irx.WithoutAttrs(p.IR.Attrs, "noalias", "readonly")
		}
	}
	for i := range f.Insts() { // and so did these
		if i.Attachment("noalias") != nil {
			i.SetAttachment("noalias", nil)
		}
	}
	return header, phis
}

func jumpBack(call *edit.Inst, header *edit.Block, phis []*edit.Inst) {
	b := call.Block()
	for n, phi := range phis {
		phi.AddIncoming(call.Operand(n), b)
	}
	b.RemoveFromPhis(b.Succs())
	b.Jump(header)
	call.Replace(irx.Poison(call.Type()))
}

// isSureTail reports whether a call is sure to be a jump, as long as a return of its result follows it.
func isSureTail(call *edit.Inst) bool {
	convention := call.CallingConv()
	isGuaranteed := convention == enum.CallingConvTail || convention == enum.CallingConvSwiftTail
	return call.IsMustTail() || call.IsTail() && isGuaranteed
}
