package arith

import (
	"cmp"
	"math"
	"math/big"

	"github.com/llopt/llopt/pkg/op"
)

// Outcome says whether an operation gave a value.
type Outcome uint8

// The outcomes, from best to worst.
const (
	Defined Outcome = iota
	// Poison means that a flag was broken or an operand was out of range.
	Poison
	// Undefined means that executing the operation is undefined behaviour.
	Undefined
)

// PoisonIf returns Poison if broken, and otherwise Defined.
func PoisonIf(broken bool) Outcome {
	if broken {
		return Poison
	}
	return Defined
}

// Binary evaluates an integer opcode.
func Binary(code op.Code, flags op.Flags, x, y Int) (Int, Outcome) {
	if code.IsDivision() {
		return divide(code, flags, x, y)
	}
	if code.IsShift() && !y.Below(x.width) {
		return x, Poison
	}
	wraps := flags.Has(op.NUW) && WrapsUnsigned(code, x, y) || flags.Has(op.NSW) && WrapsSigned(code, x, y)
	inexact := flags.Has(op.Exact) && x.TrailingZeros() < int(y.low)
	switch code {
	case op.Add:
		return x.Add(y), PoisonIf(wraps)
	case op.Sub:
		return x.Sub(y), PoisonIf(wraps)
	case op.Mul:
		return x.Mul(y), PoisonIf(wraps)
	case op.Shl:
		return x.Shl(int(y.low)), PoisonIf(wraps)
	case op.LShr:
		return x.LShr(int(y.low)), PoisonIf(inexact)
	case op.AShr:
		return x.AShr(int(y.low)), PoisonIf(inexact)
	case op.And:
		return x.And(y), Defined
	case op.Or:
		return x.Or(y), PoisonIf(flags.Has(op.Disjoint) && !x.And(y).IsZero())
	case op.Xor:
		return x.Xor(y), Defined
	}
	panic("arith: not an integer opcode: " + code.String())
}

func divide(code op.Code, flags op.Flags, x, y Int) (Int, Outcome) {
	signed := code == op.SDiv || code == op.SRem
	if y.IsZero() || signed && x.IsMinSigned() && y.IsAllOnes() {
		return x, Undefined
	}
	quotient := x.UDiv(y)
	if signed {
		quotient = x.SDiv(y)
	}
	remainder := x.Sub(quotient.Mul(y))
	if code == op.URem || code == op.SRem {
		return remainder, Defined
	}
	return quotient, PoisonIf(flags.Has(op.Exact) && !remainder.IsZero())
}

// WrapsUnsigned reports whether an add, sub, mul or shl of x and y breaks nuw.
func WrapsUnsigned(code op.Code, x, y Int) bool {
	switch code {
	case op.Add:
		return x.Add(y).CmpUnsigned(x) < 0
	case op.Sub:
		return x.CmpUnsigned(y) < 0
	case op.Mul:
		return !x.IsZero() && !x.Mul(y).UDiv(x).Eq(y)
	case op.Shl:
		return !y.Below(x.LeadingZeros() + 1)
	}
	return false
}

// WrapsSigned reports whether an add, sub, mul or shl of x and y breaks nsw.
func WrapsSigned(code op.Code, x, y Int) bool {
	switch code {
	case op.Add:
		return x.IsNegative() == y.IsNegative() && x.Add(y).IsNegative() != x.IsNegative()
	case op.Sub:
		return x.IsNegative() != y.IsNegative() && x.Sub(y).IsNegative() != x.IsNegative()
	case op.Mul:
		if x.Len()+y.Len() < x.width {
			return false
		}
		return !x.IsZero() && (!x.Mul(y).SDiv(x).Eq(y) || x.IsAllOnes() && y.IsMinSigned())
	case op.Shl:
		return !y.Below(x.width) || !x.Shl(int(y.low)).AShr(int(y.low)).Eq(x)
	}
	return false
}

// Compare evaluates an icmp.
func Compare(pred op.Pred, flags op.Flags, x, y Int) (Int, Outcome) {
	order := x.CmpUnsigned(y)
	if pred.IsSigned() {
		order = x.CmpSigned(y)
	}
	return Bool(pred.Holds(relation(order))), PoisonIf(flags.Has(op.SameSign) && x.IsNegative() != y.IsNegative())
}

func relation(order int) op.Pred { return [...]op.Pred{op.Less, op.Equal, op.Greater}[order+1] }

// Breaks reports whether any of the numbers is one that nnan or ninf rules out.
func (f Format) Breaks(flags op.Flags, numbers ...Int) bool {
	for _, x := range numbers {
		if flags.Has(op.NNaN) && f.IsNaN(x) || flags.Has(op.NInf) && f.IsInf(x) {
			return true
		}
	}
	return false
}

// Binary evaluates a floating-point opcode. Rounding through float64 is
// harmless: it has more than twice the precision of the narrower formats.
func (f Format) Binary(code op.Code, flags op.Flags, x, y Int) (Int, Outcome) {
	var v float64
	switch a, b := f.Value(x), f.Value(y); code {
	case op.FAdd:
		v = a + b
	case op.FSub:
		v = a - b
	case op.FMul:
		v = a * b
	case op.FDiv:
		v = a / b
	case op.FRem:
		v = math.Mod(a, b)
	default:
		panic("arith: not a floating-point opcode: " + code.String())
	}
	result := f.Bits(v)
	return result, PoisonIf(f.Breaks(flags, x, y, result))
}

// Compare evaluates an fcmp.
func (f Format) Compare(pred op.Pred, flags op.Flags, x, y Int) (Int, Outcome) {
	found := op.Unordered
	if !f.IsNaN(x) && !f.IsNaN(y) {
		found = relation(cmp.Compare(f.Value(x), f.Value(y)))
	}
	return Bool(pred.Holds(found)), PoisonIf(f.Breaks(flags, x, y))
}

// Kind is the type of a scalar: a width, and a format if it is a float.
type Kind struct {
	Width  int
	Format Format
}

// IsFloat reports whether k is a floating-point type.
func (k Kind) IsFloat() bool { return k.Format != Format{} }

// Cast evaluates a conversion between numbers.
func Cast(code op.Code, flags op.Flags, x Int, from, to Kind) (Int, Outcome) {
	negative := flags.Has(op.NNeg) && x.IsNegative()
	switch code {
	case op.Trunc:
		low := x.ZExt(to.Width)
		lost := flags.Has(op.NUW) && !low.ZExt(x.width).Eq(x) || flags.Has(op.NSW) && !low.SExt(x.width).Eq(x)
		return low, PoisonIf(lost)
	case op.ZExt, op.BitCast:
		return x.ZExt(to.Width), PoisonIf(negative)
	case op.SExt:
		return x.SExt(to.Width), Defined
	case op.FPTrunc, op.FPExt:
		result := from.Format.Convert(x, to.Format, NearestEven)
		return result, PoisonIf(from.Format.Breaks(flags, x) || to.Format.Breaks(flags, result))
	case op.UIToFP:
		if x.Len() <= Double.Precision() {
			return to.Format.Bits(float64(x.low)), PoisonIf(negative)
		}
		return to.Format.fromInt(x.Unsigned()), PoisonIf(negative)
	case op.SIToFP:
		if x.width <= Double.Precision() {
			return to.Format.Bits(float64(x.Int64())), Defined
		}
		return to.Format.fromInt(x.Signed()), Defined
	case op.FPToUI, op.FPToSI:
		return toInt(from.Format.Value(x), to.Width, code == op.FPToSI)
	}
	panic("arith: not a conversion between numbers: " + code.String())
}

func (f Format) fromInt(v *big.Int) Int {
	if v.BitLen() <= Double.Precision() {
		return f.Bits(float64(v.Int64()))
	}
	return f.RoundBig(new(big.Float).SetInt(v), NearestEven)
}

func toInt(v float64, width int, signed bool) (Int, Outcome) {
	v = math.Trunc(v)
	lowest := 0.0
	limit := math.Ldexp(1, width)
	if signed {
		lowest = -limit / 2
		limit /= 2
	}
	if !(lowest <= v && v < limit) || math.IsInf(v, 0) {
		return Uint(width, 0), Poison
	}
	if math.Abs(v) < 1<<63 {
		return Sint(width, int64(v)), Defined
	}
	whole, _ := big.NewFloat(v).Int(nil)
	return FromBig(width, whole), Defined
}
