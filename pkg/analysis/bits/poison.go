package bits

import (
	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// IsDefined reports whether no part of v can be undef or poison.
func IsDefined(v edit.Value) bool { return isDefined(v, maxDepth) }

func isDefined(v edit.Value, depth int) bool {
	switch v := v.(type) {
	case *edit.Param:
		return irx.HasAttr(v.IR.Attrs, "noundef")
	case constant.Constant:
		return !irx.Contains(v, func(c constant.Constant) bool {
			_, isExpr := irx.ExprOf(c)
			return isExpr || irx.IsUndef(c)
		})
	case *edit.Inst:
		if promisesDefined(v) {
			return true
		}
		if depth == 0 || CreatesPoison(v) || v.NumOperands() > 3 {
			return false
		}
		for _, operand := range v.Operands() {
			if !isDefined(operand, depth-1) {
				return false
			}
		}
		return true
	}
	return false
}

func promisesDefined(i *edit.Inst) bool {
	if i.Op().IsCall() {
		callee := i.Direct()
		return irx.HasAttr(*i.Site().ReturnAttrs, "noundef") || callee != nil && irx.HasAttr(callee.ReturnAttrs, "noundef")
	}
	return i.Op() == op.Freeze || i.Op() == op.Alloca || i.Op() == op.Load && i.Attachment("noundef") != nil
}

// CreatesPoison reports whether i may give undef or poison although its operands are neither.
func CreatesPoison(i *edit.Inst) bool {
	inRange := func(index edit.Value, limit int) bool {
		_, ok := irx.IndexOf(irx.Uniform(index), limit)
		return ok
	}
	switch code := i.Op(); {
	case !code.IsPure() || i.Flags()&op.Poisoning != 0:
		return true
	case code.IsShift():
		return !inRange(i.Operand(1), irx.ScalarBits(i.Type()))
	case code == op.ExtractElement || code == op.InsertElement:
		return !inRange(i.Operand(i.NumOperands()-1), irx.Lanes(i.Operand(0).Type()))
	case code == op.ShuffleVector:
		return !IsDefined(i.Operand(2))
	default:
		return code == op.FPToSI || code == op.FPToUI || code == op.AddrSpaceCast
	}
}
