package edit

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// AddCase adds a case to a switch. Phis are left to the caller.
func (i *Inst) AddCase(value constant.Constant, to *Block) {
	i.addOperand(value)
	i.targets.list = append(i.targets.list, to)
	to.preds = append(to.preds, i.block)
	i.SetAttachment("prof", nil)
	to.fn.touchFlow()
}

// RemoveCases removes the chosen cases of a switch, and their entries in phis.
// Case n has operand n and target n, and they count from 1.
func (i *Inst) RemoveCases(chosen func(n int) bool) {
	targets := i.targets.list
	gone := make([]bool, len(targets))
	for n := 1; n < len(targets); n++ {
		gone[n] = chosen(n)
	}
	i.removeOperandsIf(func(n int) bool { return gone[n] })
	i.targets.list = targets[:0]
	var edges []*Block
	for n, target := range targets {
		if gone[n] {
			edges = append(edges, target)
			target.dropPred(i.block)
		} else {
			i.targets.list = append(i.targets.list, target)
		}
	}
	i.block.RemoveFromPhis(edges)
	i.SetAttachment("prof", nil)
	i.Func().touchFlow()
}

// KeepEdge ends the block with a plain branch to one of its successors, and takes the other edges out of phis.
func (b *Block) KeepEdge(to *Block) {
	old := b.Terminator()
	edges := old.Targets()
	kept := slices.Index(edges, to)
	b.RemoveFromPhis(edges[:max(kept, 0)])
	b.RemoveFromPhis(edges[kept+1:])
	b.Jump(to)
	EraseIfDead(old.Operand(0))
}

// CutBefore erases i and all that follows it in its block, which then ends in unreachable.
func (i *Inst) CutBefore() {
	b := i.block
	b.RemoveFromPhis(b.Succs())
	end := Before(i).Unreachable()
	for b.last != end {
		b.last.replace(irx.Poison(b.last.typ))
	}
}

// ToCall replaces an invoke that cannot unwind by a call and a branch, and returns the call.
func (i *Inst) ToCall() *Inst {
	raw := i.cloneShell().(*ir.TermInvoke)
	call := i.recast(op.Call, &ir.InstCall{
		Callee: raw.Invokee, Args: raw.Args, Typ: raw.Typ, CallingConv: raw.CallingConv, ReturnAttrs: raw.ReturnAttrs,
		AddrSpace: raw.AddrSpace, FuncAttrs: raw.FuncAttrs, OperandBundles: raw.OperandBundles,
	})
	call.SetAttachment("prof", nil)
	i.Targets()[1].RemovePhiEntries(i.block)
	i.block.Jump(i.Targets()[0])
	return call
}

// ToInvoke replaces a call by an invoke, and returns the new block with what followed it.
// The phis of the landing pad are left to the caller.
func (i *Inst) ToInvoke(pad *Block) *Block {
	raw := i.cloneShell().(*ir.InstCall)
	head := i.block
	rest := i.SplitAfter("")
	head.Terminator().Erase()
	invoke := i.recast(op.Invoke, &ir.TermInvoke{
		Invokee: raw.Callee, Args: raw.Args, Typ: raw.Typ, CallingConv: raw.CallingConv, ReturnAttrs: raw.ReturnAttrs,
		AddrSpace: raw.AddrSpace, FuncAttrs: raw.FuncAttrs, OperandBundles: raw.OperandBundles,
	}, rest, pad)
	invoke.SetAttachment("prof", nil)
	i.Erase()
	return rest
}

// recast builds, in front of a call, one of another kind that takes over its name and uses.
func (i *Inst) recast(code op.Code, shell irx.Inst, targets ...*Block) *Inst {
	b := Before(i)
	other := b.newInst(code, i.typ, i.OperandList(0, len(i.operands))...)
	other.md = i.md
	other.setShell(shell, i.Func().Module)
	if targets != nil {
		other.targets.list = append(other.targets.list, targets...)
	}
	b.place(other)
	other.TakeName(i)
	i.ReplaceUses(other)
	return other
}

// IsTail reports whether a call promises not to touch the stack of its caller.
func (i *Inst) IsTail() bool {
	call, ok := i.shell().(*ir.InstCall)
	return ok && (call.Tail == enum.TailTail || call.Tail == enum.TailMustTail)
}

// CanBeTail reports whether nothing about a plain call itself forbids making it a jump.
func (i *Inst) CanBeTail() bool {
	tail := i.shell().(*ir.InstCall).Tail
	return tail != enum.TailNoTail && tail != enum.TailMustTail && !i.HasBundles()
}

// SetTail replaces the marker of a plain call.
func (i *Inst) SetTail(tail enum.Tail) {
	shell := i.Mutable().(*ir.InstCall)
	shell.Tail = tail
	i.setShell(shell, i.Func().Module)
}

// Clauses returns whether a landingpad is a cleanup, and the kind of each of its operands.
func (i *Inst) Clauses() (isCleanup bool, kinds []enum.ClauseType) {
	pad := i.shell().(*ir.InstLandingPad)
	for _, clause := range pad.Clauses {
		kinds = append(kinds, clause.Type)
	}
	return pad.Cleanup, kinds
}

// AddClauses makes a landingpad also catch what an outer one does.
func (i *Inst) AddClauses(outer *Inst) {
	isCleanup, kinds := outer.Clauses()
	pad := i.Mutable().(*ir.InstLandingPad)
	pad.Cleanup = pad.Cleanup || isCleanup
	for n, kind := range kinds {
		isKnown := false
		for k, clause := range pad.Clauses {
			isKnown = isKnown || clause.Type == kind && irx.Same(i.Operand(k), outer.Operand(n))
		}
		if !isKnown {
			pad.Clauses = append(pad.Clauses, &ir.Clause{Type: kind, X: vacant})
			i.addOperand(outer.Operand(n))
		}
	}
}

// DropDebugUses says that the variables which i stands for are unknown in the chosen blocks.
func (i *Inst) DropDebugUses(chosen func(*Block) bool) {
	if i.debugUses == nil {
		return
	}
	for _, record := range i.DebugUsers() {
		if chosen(record.block) {
			record.ReplaceOperand(i, irx.Undef(i.typ))
		}
	}
}
