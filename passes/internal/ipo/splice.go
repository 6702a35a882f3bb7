package ipo

import (
	"slices"

	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// inline puts the body of a function in the place of a call.
func (in *inliner) inline(s site, callee *edit.Func, body *summary) {
	call := s.call
	s.isTail = call.IsTail()
	in.addedStack += body.stack
	if body.padType != nil {
		in.padType = body.padType
	}
	mergeAttrs(in.caller, callee, body)
	in.caller.NoteInlined(callee)
	if call.Op() == op.Invoke && !body.mayThrow {
		call = call.ToCall()
	}
	scope := edit.ScopeOf(call)
	in.copies = in.copies[:0]
	in.copier.Reset(callee)
	in.copier.KeepsBranches = !body.isReducible
	in.copier.Adopt = func(i *edit.Inst) {
		scope.Adopt(i)
		if !i.IsDebug() && !i.Op().IsPure() && !i.IsSimple() {
			in.copies = append(in.copies, i)
		}
	}
	in.bindArguments(call, callee)
	if end := body.blocks[0].Terminator(); end.Op() == op.Ret && call.Op() == op.Call {
		in.copier.Straight(body.blocks[0], edit.Before(call).Unlocated())
		in.settle(s)
		if end.NumOperands() > 0 {
			call.ReplaceUses(in.copier.Of(end.Operand(0)))
		}
		call.Erase()
		return
	}
	in.spliceBlocks(call, body, s)
}

func (in *inliner) bindArguments(call *edit.Inst, callee *edit.Func) {
	for n, p := range callee.Params {
		arg := call.Operand(n)
		if attr, ok := irx.FindAttr(p.IR.Attrs, "byval"); ok {
			stated, _ := irx.FindAttr(p.IR.Attrs, "align")
			align := max(call.ArgAlign(n), int64(stated.Number()), in.Target.Align(attr.Type))
			own := ssa.NewVariable(in.caller, attr.Type, align)
			b := edit.Before(call)
			pun.Copy(b, own, arg, in.Target.StoreSize(attr.Type), align, call.ArgAlign(n))
			arg = b.Cast(op.AddrSpaceCast, b.BitCast(own, irx.WithSpace(arg.Type(), in.Target.AllocaSpace)), arg.Type())
		}
		in.copier.Set(p.ID(), arg)
	}
}

// settle adapts the copied allocas and calls to their new function.
func (in *inliner) settle(s site) {
	for _, i := range in.copies {
		switch {
		case i.Op() == op.Alloca:
			i.MoveBefore(in.caller.Entry().First())
		case i.Known() == known.NoAliasScope:
			i.Erase()
		case i.Op().IsCall():
			if i.IsTail() && !s.isTail { // its arguments may now point into this frame
				i.SetTail(enum.TailNone)
			}
			if s.depth < deepestExposed && i.WasIndirect() {
				in.work = append(in.work, site{call: i, depth: s.depth + 1})
			}
		}
	}
}

func (in *inliner) spliceBlocks(call *edit.Inst, body *summary, s site) {
	if call.Op() == op.Invoke && call.Targets()[1] == call.Block() { // the pad is about to be split
		call.SplitBefore("")
	}
	head := call.Block()
	var rest, pad *edit.Block
	if call.Op() == op.Invoke {
		rest = call.SplitEdge(0, "")
		pad = call.Targets()[1]
	} else {
		rest = call.SplitAfter("")
	}
	entry := in.caller.NewBlock("", head)
	in.copier.Blocks(body.blocks, entry)
	in.settle(s)
	if pad != nil {
		in.redirectUnwinding(head, pad)
	}
	if result := in.redirectReturns(rest); result != nil {
		call.ReplaceUses(result)
	} else if call.NumUses() > 0 {
		call.ReplaceUses(irx.Poison(call.Type()))
	}
	head.Jump(entry)
	if !call.IsErased() {
		call.Erase()
	}
}

// redirectReturns leads each copied return to a block, and returns the result there, or nil.
func (in *inliner) redirectReturns(rest *edit.Block) edit.Value {
	returns := slices.DeleteFunc(slices.Clone(in.copies), func(i *edit.Inst) bool { return i.Op() != op.Ret })
	var result edit.Value
	if len(returns) > 0 && returns[0].NumOperands() > 0 {
		result = returns[0].Operand(0)
	}
	if len(returns) > 1 && result != nil {
		phi := rest.NewPhi(result.Type())
		for _, ret := range returns {
			phi.AddIncoming(ret.Operand(0), ret.Block())
		}
		result = phi
	}
	for _, ret := range returns {
		ret.Block().Jump(rest)
	}
	return result
}

// redirectUnwinding leads the exceptions of the copied body to the landing pad of the invoke at the end of head.
func (in *inliner) redirectUnwinding(head, pad *edit.Block) {
	outer := pad.FirstNonPhi()
	var resumes []*edit.Inst
	for _, i := range slices.Backward(in.copies) {
		switch {
		case i.IsErased():
		case i.Op() == op.LandingPad:
			i.AddClauses(outer)
		case i.Op() == op.Resume:
			resumes = append(resumes, i)
		case mayThrow(i):
			from := i.Block()
			i.ToInvoke(pad)
			for phi := range pad.Phis() {
				phi.AddIncoming(phi.Incoming(head), from)
			}
		}
	}
	if resumes != nil {
		joinHandler(outer, head, resumes)
	}
	pad.RemovePhiEntries(head)
}

// joinHandler lets resumes go on in the code behind a landing pad, as if they came from head.
func joinHandler(outer *edit.Inst, head *edit.Block, resumes []*edit.Inst) {
	pad := outer.Block()
	handler := outer.SplitAfter(edit.Suffixed(pad.Name(), ".body"))
	for original := range pad.Insts() {
		if original.Op().IsTerminator() {
			break
		}
		phi := handler.NewPhi(original.Type())
		original.ReplaceUses(phi)
		phi.AddIncoming(original, pad)
	}
	originals := pad.Insts()
	phis := slices.Collect(handler.Phis())
	for _, resume := range resumes {
		n := 0
		for original := range originals {
			if original.IsPhi() {
				phis[n].AddIncoming(original.Incoming(head), resume.Block())
			} else if original == outer {
				phis[n].AddIncoming(resume.Operand(0), resume.Block())
			}
			n++
		}
		resume.Block().Jump(handler)
	}
}
