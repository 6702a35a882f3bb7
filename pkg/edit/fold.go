package edit

import (
	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Folded returns the constant that i computes from constant operands, or nil.
func (i *Inst) Folded() constant.Constant {
	if len(i.operands) == 0 || defOf(i.Operand(0)) != nil {
		return nil
	}
	return i.FoldedWith(i.Operand)
}

// FoldedWith is Folded with other values for the operands, given by position.
func (i *Inst) FoldedWith(operand func(n int) Value) constant.Constant {
	if len(i.operands) == 0 {
		return nil
	}
	x := operand(0)
	if defOf(x) != nil {
		return nil
	}
	folder := i.Func().Folder()
	switch {
	case i.op.IsBinary():
		return folder.Binary(i.op, i.flags, x, operand(1))
	case i.op.IsCast():
		return folder.Cast(i.op, i.flags, x, i.typ)
	case i.op.IsCompare():
		return folder.Compare(i.pred, i.flags, x, operand(1))
	}
	switch i.op {
	case op.FNeg:
		return folder.FNeg(x)
	case op.Freeze:
		return folder.Freeze(x)
	case op.Select:
		return folder.Select(x, operand(1), operand(2))
	case op.ExtractElement:
		return folder.ExtractElement(x, operand(1))
	case op.InsertElement:
		return folder.InsertElement(x, operand(1), operand(2))
	case op.ShuffleVector:
		if mask, ok := irx.Mask(operand(2)); ok {
			return folder.Shuffle(x, operand(1), mask)
		}
	case op.ExtractValue:
		return folder.ExtractValue(x, i.Indices())
	case op.InsertValue:
		return folder.InsertValue(x, operand(1), i.Indices())
	case op.Call:
		if callee := i.KnownAndPlain(); callee != nil {
			args := make([]Value, i.NumArgs())
			for n := range args {
				args[n] = operand(n)
			}
			return folder.Call(callee, i.typ, args...)
		}
	}
	return nil
}
