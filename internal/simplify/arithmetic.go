package simplify

import (
	"cmp"
	"math"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
)

// IntBinary returns an existing value for integer arithmetic, whatever its flags, or nil.
func IntBinary(code op.Code, x, y edit.Value) edit.Value {
	if code.IsCommutative() && irx.IsConstant(x) {
		x, y = y, x
	}
	t := x.Type()
	if irx.IsPoison(x) || irx.IsPoison(y) {
		return irx.Poison(t)
	}
	if irx.IsUndef(y) && !code.IsDivision() { // which may be 0
		y = irx.Zero(t)
	}
	if c, ok := irx.UniformInt(y); ok {
		return withConstant(code, x, y, c)
	}
	if irx.IsZero(x) && (code.IsShift() || code.IsDivision()) {
		return x
	}
	if x == y {
		switch code {
		case op.And, op.Or:
			return x
		case op.Sub, op.Xor, op.URem, op.SRem:
			return irx.Zero(t)
		case op.UDiv, op.SDiv:
			return irx.Int(t, 1)
		}
	}
	if v := cancelled(code, x, y); v != nil || !code.IsCommutative() {
		return v
	}
	return cancelled(code, y, x)
}

func withConstant(code op.Code, x, y edit.Value, c arith.Int) edit.Value {
	switch {
	case code.IsShift() && !c.Below(c.Width()):
		return irx.Poison(x.Type())
	case c.IsZero():
		return cmp.Or(when(code == op.Mul || code == op.And, y), when(!code.IsDivision(), x))
	case c.IsAllOnes() && code == op.And, c.Is(1) && (code == op.Mul || code == op.UDiv || code == op.SDiv):
		return x
	case c.IsAllOnes() && code == op.Or:
		return y
	case c.Is(1) && (code == op.URem || code == op.SRem):
		return irx.Zero(x.Type())
	}
	return cancelled(code, x, y)
}

// cancelled looks for an operation in x that this one with y undoes or absorbs.
func cancelled(code op.Code, x, y edit.Value) edit.Value {
	inner, ok := x.(*edit.Inst)
	if !ok || !inner.Op().IsIntBinary() {
		if difference := edit.As(y, op.Sub); code == op.Sub && difference != nil && irx.Same(difference.Operand(0), x) {
			return difference.Operand(1)
		}
		return nil
	}
	var other edit.Value // the operand of inner that is not y
	switch {
	case irx.Same(inner.Operand(1), y):
		other = inner.Operand(0)
	case inner.Op().IsCommutative() && irx.Same(inner.Operand(0), y):
		other = inner.Operand(1)
	default:
		return nil
	}
	flags := inner.Flags()
	switch pair := [2]op.Code{inner.Op(), code}; pair {
	case [...]op.Code{op.Add, op.Sub}, [...]op.Code{op.Sub, op.Add}:
		return other
	case [...]op.Code{op.Xor, op.Xor}:
		return other
	case [...]op.Code{op.And, op.And}, [...]op.Code{op.Or, op.Or}, [...]op.Code{op.URem, op.URem}:
		return x
	case [...]op.Code{op.Or, op.And}, [...]op.Code{op.And, op.Or}:
		return y
	case [...]op.Code{op.Shl, op.LShr}, [...]op.Code{op.Mul, op.UDiv}:
		return when(flags.Has(op.NUW), other)
	case [...]op.Code{op.Shl, op.AShr}, [...]op.Code{op.Mul, op.SDiv}:
		return when(flags.Has(op.NSW), other)
	case [...]op.Code{op.LShr, op.Shl}, [...]op.Code{op.AShr, op.Shl}, [...]op.Code{op.UDiv, op.Mul},
		[...]op.Code{op.SDiv, op.Mul}:
		return when(flags.Has(op.Exact), other)
	case [...]op.Code{op.Xor, op.And}:
		return when(irx.IsAllOnes(other), irx.Zero(x.Type()))
	case [...]op.Code{op.Xor, op.Or}:
		return when(irx.IsAllOnes(other), other)
	}
	return nil
}

func floatBinary(i *edit.Inst) edit.Value {
	x, y := i.Operand(0), i.Operand(1)
	if i.Op().IsCommutative() && irx.IsConstant(x) {
		x, y = y, x
	}
	c, ok := match.FloatOf(y)
	if !ok {
		return nil
	}
	switch flags := i.Flags(); {
	case i.Op() == op.FMul && c == 0:
		return when(flags.Has(op.NNaN|op.NSZ), y)
	case i.Op() == op.FMul || i.Op() == op.FDiv:
		return when(c == 1, x)
	case i.Op() == op.FAdd || i.Op() == op.FSub: // -0.0 + 0.0 is 0.0
		return when(c == 0 && (math.Signbit(c) == (i.Op() == op.FAdd) || flags.Has(op.NSZ)), x)
	}
	return nil
}
