package edit

import (
	"slices"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// reclaimAnchored takes back from the tail of a split block what must stay in an entry block or a loop's header.
func (b *Block) reclaimAnchored(tail *Block) {
	for i := range tail.Insts() {
		if b == b.fn.Entry() && i.IsFixedAlloca() {
			i.MoveBefore(b.First()) // out of the way of later splits
		} else if i.isAnchoredCall() && !slices.ContainsFunc(i.OperandList(0, i.NumOperands()), tail.defines) {
			i.MoveBefore(b.Terminator())
		}
	}
}

func (b *Block) defines(v Value) bool {
	i, ok := v.(*Inst)
	return ok && i.block == b
}

// IsFixedAlloca reports whether i is an alloca that an entry block makes part of the frame.
func (i *Inst) IsFixedAlloca() bool {
	if i.op != op.Alloca {
		return false
	}
	shell, _ := i.shell().(*ir.InstAlloca)
	return (shell == nil || !shell.InAlloca) && (i.NumOperands() == 0 || irx.IsConstant(i.Operand(0)))
}

func (i *Inst) isAnchoredCall() bool {
	if i.op != op.Call || i.Direct() == nil {
		return false
	}
	switch i.Direct().Name() {
	case "llvm.localescape", "llvm.experimental.convergence.entry", "llvm.experimental.convergence.loop":
		return true
	}
	return false
}
