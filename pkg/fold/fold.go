// Package fold computes operations on constants, bit for bit. Each method
// returns nil where it has no answer: for an operand that is not a plain
// constant, and for an operation that is undefined behaviour.
package fold

import (
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// Folder folds for one function.
type Folder struct {
	Layout *target.Layout
	// FlushesSubnormals says that the function may treat subnormal numbers as
	// zero, so that arithmetic on them is left to the hardware.
	FlushesSubnormals bool
}

// maxLanes is the longest vector or array that is folded element by element.
const maxLanes = 1 << 10

func allConstant(operands ...value.Value) bool {
	return !slices.ContainsFunc(operands, func(v value.Value) bool { return !irx.IsConstant(v) })
}

// elements builds a constant of type t from each of its n elements, unless one is nil.
func elements(t types.Type, n int, element func(i int) constant.Constant) constant.Constant {
	if n == 0 || n > maxLanes {
		return nil
	}
	elems := make([]constant.Constant, n)
	for i := range elems {
		elems[i] = element(i)
		if elems[i] == nil {
			return nil
		}
	}
	c := irx.Aggregate(t, elems)
	switch common := irx.Uniform(c); {
	case irx.IsZero(c):
		return irx.Zero(t)
	case irx.IsPoison(common):
		return irx.Poison(t)
	case irx.IsUndef(common):
		return irx.Undef(t)
	}
	return c
}

// element returns lane i of a vector constant, a scalar constant itself, or nil.
func element(v value.Value, i int) constant.Constant {
	if !types.IsVector(v.Type()) && !irx.IsAggregate(v.Type()) {
		c, _ := v.(constant.Constant)
		return c
	}
	c, _ := irx.Element(v, i)
	return c
}

// bitsOf returns the bits of a scalar number. Undef may be any, so it is zero.
func bitsOf(c constant.Constant) (arith.Int, bool) {
	if irx.IsUndef(c) && irx.ScalarBits(c.Type()) > 0 {
		return arith.Uint(irx.ScalarBits(c.Type()), 0), true
	}
	return irx.BitsOf(c)
}

// lanewise applies eval to each lane of the operands. Poison in gives poison out.
func (f Folder) lanewise(t types.Type, eval known.Evaluator, operands ...value.Value) constant.Constant {
	if !allConstant(operands...) {
		return nil
	}
	lane := known.Lane{Args: make([]arith.Int, len(operands))}
	var inOK, outOK bool
	lane.In, inOK = irx.KindOf(operands[0].Type())
	lane.Out, outOK = irx.KindOf(t)
	if !inOK || !outOK {
		return nil
	}
	scalar := irx.Scalar(t)
	compute := func(i int) constant.Constant {
		if slices.ContainsFunc(operands, func(v value.Value) bool { return irx.IsPoison(element(v, i)) }) {
			return irx.Poison(scalar)
		}
		for n, operand := range operands {
			var ok bool
			lane.Args[n], ok = bitsOf(element(operand, i))
			if !ok || f.mayFlush(operand.Type(), lane.Args[n]) {
				return nil
			}
		}
		switch bits, outcome := eval(lane); {
		case outcome == arith.Poison:
			return irx.Poison(scalar)
		case outcome == arith.Defined && !f.mayFlush(t, bits):
			return irx.FromBits(scalar, bits)
		}
		return nil
	}
	if !types.IsVector(t) {
		return compute(0)
	}
	return elements(t, irx.Lanes(t), compute)
}

func (f Folder) mayFlush(t types.Type, bits arith.Int) bool {
	kind, _ := irx.KindOf(t)
	return f.FlushesSubnormals && kind.IsFloat() && kind.Format.IsSubnormal(bits)
}

// Binary folds integer or floating-point arithmetic.
func (f Folder) Binary(code op.Code, flags op.Flags, x, y value.Value) constant.Constant {
	if isWide(x.Type()) {
		return wideBinary(code, x, y)
	}
	return f.lanewise(x.Type(), func(l known.Lane) (arith.Int, arith.Outcome) {
		if code.IsFloatBinary() {
			return l.In.Format.Binary(code, flags, l.Args[0], l.Args[1])
		}
		return arith.Binary(code, flags, l.Args[0], l.Args[1])
	}, x, y)
}

// FNeg folds a negation.
func (f Folder) FNeg(x value.Value) constant.Constant {
	if isWide(x.Type()) {
		return wideNeg(x)
	}
	f.FlushesSubnormals = false // it only flips a bit
	return f.lanewise(x.Type(), func(l known.Lane) (arith.Int, arith.Outcome) {
		return l.In.Format.Neg(l.Args[0]), arith.Defined
	}, x)
}

// Compare folds an icmp or fcmp.
func (f Folder) Compare(pred op.Pred, flags op.Flags, x, y value.Value) constant.Constant {
	if !allConstant(x, y) {
		return nil
	}
	if isWide(x.Type()) {
		return wideCompare(pred, x, y)
	}
	t := irx.WithScalar(x.Type(), types.I1)
	if types.IsPointer(irx.Scalar(x.Type())) && irx.IsZero(x) && irx.IsZero(y) {
		return irx.SplatOf(t, irx.Bool(pred.Holds(op.Equal)))
	}
	return f.lanewise(t, func(l known.Lane) (arith.Int, arith.Outcome) {
		if pred.Code() == op.FCmp {
			return l.In.Format.Compare(pred, flags, l.Args[0], l.Args[1])
		}
		return arith.Compare(pred, flags, l.Args[0], l.Args[1])
	}, x, y)
}

// Cast folds a conversion. It makes no constant expressions.
func (f Folder) Cast(code op.Code, flags op.Flags, x value.Value, to types.Type) constant.Constant {
	switch {
	case !irx.IsConstant(x):
		return nil
	case irx.ScalarBits(to) == 0 && !types.IsPointer(irx.Scalar(to)): // x86_amx has no constants, not even poison
		return nil
	case irx.IsPoison(x):
		return irx.Poison(to)
	case irx.IsUndef(x) && (code == op.BitCast || code == op.Trunc || code == op.AddrSpaceCast):
		return irx.Undef(to)
	case code == op.AddrSpaceCast: // null need not be the same bits in both spaces
		return nil
	case code >= op.PtrToInt && irx.IsZero(x) && f.Layout.IsSized(to):
		return irx.Zero(to)
	case code == op.BitCast && !irx.SameShape(x.Type(), to):
		return f.reshape(x, to)
	case isWide(x.Type()) || isWide(to):
		return f.wideCast(code, x, to)
	case code == op.BitCast:
		f.FlushesSubnormals = false
	}
	return f.lanewise(to, func(l known.Lane) (arith.Int, arith.Outcome) {
		return arith.Cast(code, flags, l.Args[0], l.In, l.Out)
	}, x)
}

// Freeze folds a freeze of a number or vector. What is undefined becomes zero.
func (f Folder) Freeze(x value.Value) constant.Constant {
	frozen := func(i int) constant.Constant {
		lane := element(x, i)
		if irx.IsUndef(lane) {
			return irx.Zero(lane.Type())
		}
		if _, isNumber := irx.BitsOf(lane); !isNumber {
			return nil
		}
		return lane
	}
	switch t := x.Type(); {
	case irx.ScalarBits(t) == 0:
		return nil
	case types.IsVector(t):
		return elements(t, irx.Lanes(t), frozen)
	}
	return frozen(0)
}
