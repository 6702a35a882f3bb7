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
	folder := i.Func().Folder()
	x := i.Operand(0)
	switch {
	case i.op.IsBinary():
		return folder.Binary(i.op, i.flags, x, i.Operand(1))
	case i.op.IsCast():
		return folder.Cast(i.op, i.flags, x, i.typ)
	case i.op.IsCompare():
		return folder.Compare(i.pred, i.flags, x, i.Operand(1))
	}
	switch i.op {
	case op.FNeg:
		return folder.FNeg(x)
	case op.Freeze:
		return folder.Freeze(x)
	case op.Select:
		return folder.Select(x, i.Operand(1), i.Operand(2))
	case op.ExtractElement:
		return folder.ExtractElement(x, i.Operand(1))
	case op.InsertElement:
		return folder.InsertElement(x, i.Operand(1), i.Operand(2))
	case op.ShuffleVector:
		if mask, ok := irx.Mask(i.Operand(2)); ok {
			return folder.Shuffle(x, i.Operand(1), mask)
		}
	case op.ExtractValue:
		return folder.ExtractValue(x, i.Indices())
	case op.InsertValue:
		return folder.InsertValue(x, i.Operand(1), i.Indices())
	case op.Call:
		if callee := i.KnownAndPlain(); callee != nil {
			return folder.Call(callee, i.typ, i.Args()...)
		}
	}
	return nil
}
