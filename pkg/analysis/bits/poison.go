package bits

import (
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// IsDefined reports whether no part of v can be undef or poison.
func IsDefined(v edit.Value) bool { return undefOrPoison.spares(v, maxDepth) }

// IsNeverUndef reports whether all uses of v see the same value, be it poison.
// A rewrite that uses a value more often than its input did needs that.
func IsNeverUndef(v edit.Value) bool { return undefOnly.spares(v, maxDepth) }

// ImpliesPoison reports whether the scalar other is poison whenever v is.
func ImpliesPoison(v, other edit.Value) bool { return impliesPoison(v, other, 2) }

func impliesPoison(v, other edit.Value, depth int) bool {
	if IsDefined(v) || spreadsPoison(v, other, 2) {
		return true
	}
	i, ok := v.(*edit.Inst)
	if !ok || depth == 0 || i.IsPhi() || CreatesPoison(i) {
		return false
	}
	for _, operand := range i.Operands() {
		if !impliesPoison(operand, other, depth-1) {
			return false
		}
	}
	return true
}

// spreadsPoison looks for a path of scalar arithmetic from one value to another.
func spreadsPoison(from, to edit.Value, depth int) bool {
	if types.IsVector(to.Type()) {
		return false
	}
	if from == to {
		return true
	}
	i, ok := to.(*edit.Inst)
	if !ok || depth == 0 || !i.Op().IsBinary() && !i.Op().IsCast() && !i.Op().IsCompare() {
		return false
	}
	return spreadsPoison(from, i.Operand(0), depth-1) || i.NumOperands() == 2 && spreadsPoison(from, i.Operand(1), depth-1)
}

// taint is a way for a value not to be defined.
type taint uint8

const (
	undefOnly taint = iota
	undefOrPoison
)

func (t taint) spares(v edit.Value, depth int) bool {
	switch v := v.(type) {
	case *edit.Param:
		return irx.HasAttr(v.IR.Attrs, "noundef")
	case constant.Constant:
		return !irx.Contains(v, func(c constant.Constant) bool {
			_, isExpr := irx.ExprOf(c)
			return isExpr || irx.IsUndef(c) && (t == undefOrPoison || !irx.IsPoison(c))
		})
	case *edit.Inst:
		if promisesDefined(v) {
			return true
		}
		if depth == 0 || v.NumOperands() > 3 || v.NumOperands() == 0 || t.startsAt(v) { // a phi may still lack its entries
			return false
		}
		for _, operand := range v.Operands() {
			if !t.spares(operand, depth-1) {
				return false
			}
		}
		return true
	}
	return false
}

func (t taint) startsAt(i *edit.Inst) bool {
	// Before LLVM 17 an undefined lane of a mask gave undef.
	if t == undefOrPoison || !i.Op().IsPure() || i.Op() == op.ShuffleVector {
		return CreatesPoison(i)
	}
	return false
}

func promisesDefined(i *edit.Inst) bool {
	if i.Op().IsCall() {
		return i.ResultHasAttr("noundef")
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
