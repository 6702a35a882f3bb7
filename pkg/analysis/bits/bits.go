// Package bits finds what is certain about the bits of a value. It looks only a
// few instructions deep, so each question takes constant time.
package bits

import (
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

const maxDepth = 6

// Known has a bit of Zeros or of Ones set where every lane of an integer has
// that bit, unless the lane is poison.
type Known struct{ Zeros, Ones arith.Int }

// Min returns the least unsigned value that is possible.
func (k Known) Min() arith.Int { return k.Ones }

// Max returns the greatest unsigned value that is possible.
func (k Known) Max() arith.Int { return k.Zeros.Not() }

// IsNonNegative reports whether the sign bit is clear.
func (k Known) IsNonNegative() bool { return k.Zeros.IsNegative() }

// TrailingZeros counts the low bits that are clear.
func (k Known) TrailingZeros() int { return k.Max().TrailingZeros() }

func (k Known) each(f func(arith.Int) arith.Int) Known { return Known{f(k.Zeros), f(k.Ones)} }
func (k Known) not() Known                             { return Known{k.Ones, k.Zeros} }
func (k Known) meet(l Known) Known                     { return Known{k.Zeros.And(l.Zeros), k.Ones.And(l.Ones)} }

// Of returns the known bits of an integer or a vector of integers.
func Of(v edit.Value) Known { return of(v, maxDepth) }

// Within is Of that looks only so many instructions deep.
func Within(v edit.Value, depth int) Known { return of(v, depth) }

// IsNonNegative reports whether no lane of an integer has its sign bit set, unless it is poison.
func IsNonNegative(v edit.Value) bool { return isNonNegative(v, maxDepth/2) }

func isNonNegative(v edit.Value, depth int) bool {
	if i := edit.As(v, op.Add, op.Mul, op.Shl); i != nil && depth > 0 && i.Flags().Has(op.NSW) {
		return isNonNegative(i.Operand(0), depth-1) && (i.Op() == op.Shl || isNonNegative(i.Operand(1), depth-1))
	}
	return of(v, depth+1).IsNonNegative()
}

// Disjoint reports whether two integers have no set bit in common, so that or, xor and add agree.
func Disjoint(x, y edit.Value) bool { return Of(x).Max().And(Of(y).Max()).IsZero() }

// ActsAsAdd reports whether i is an add, or an or of operands that share no bit.
// Such an or wraps in neither sense.
func ActsAsAdd(i *edit.Inst) bool {
	return i.Op() == op.Add || i.Op() == op.Or && (i.Flags().Has(op.Disjoint) || Disjoint(i.Operand(0), i.Operand(1)))
}

// NeverCarries reports whether an add has no unsigned overflow.
func NeverCarries(add *edit.Inst) bool {
	return add.Flags().Has(op.NUW) || !arith.WrapsUnsigned(op.Add, Of(add.Operand(0)).Max(), Of(add.Operand(1)).Max())
}

// KeepsSign reports whether an add, sub, mul or shl has no signed overflow.
func KeepsSign(i *edit.Inst) bool {
	if i.Flags().Has(op.NSW) {
		return true
	}
	// Each of them is at its extremes where its operands are.
	x, y := Of(i.Operand(0)).signedLimits(), Of(i.Operand(1)).signedLimits()
	if i.Op() == op.Shl && (!y[0].Eq(y[1]) || !y[0].Below(y[0].Width())) {
		return false
	}
	for n := range 4 {
		if arith.WrapsSigned(i.Op(), x[n/2], y[n%2]) {
			return false
		}
	}
	return true
}

func (k Known) signedLimits() [2]arith.Int {
	sign := arith.MinSigned(k.Ones.Width())
	open := sign.And(k.Zeros.Or(k.Ones).Not())
	return [2]arith.Int{k.Min().Or(open), k.Max().And(open.Not())}
}

func of(v edit.Value, depth int) Known {
	if c, ok := irx.IntOf(irx.Uniform(v)); ok {
		return Known{c.Not(), c}
	}
	width := irx.ScalarBits(v.Type())
	nothing := Known{arith.Uint(width, 0), arith.Uint(width, 0)}
	i, ok := v.(*edit.Inst)
	if !ok || depth == 0 {
		return nothing
	}
	operand := func(n int) Known { return of(i.Operand(n), depth-1) }
	switch code := i.Op(); {
	case code.IsIntBinary():
		return binary(code, operand(0), operand(1), nothing)
	case code == op.Trunc || code == op.SExt:
		return operand(0).each(func(x arith.Int) arith.Int { return x.SExt(width) })
	case code == op.ZExt:
		k := operand(0)
		return Known{k.Max().ZExt(width).Not(), k.Ones.ZExt(width)}
	case code == op.Select:
		return operand(1).meet(operand(2))
	case code == op.Phi && i.NumOperands() == 2:
		k := ofPhi(i, depth, nothing)
		k.Zeros = k.Zeros.Or(highZeros(RangeOf(i)))
		return k
	case code == op.Load || code == op.Call:
		nothing.Zeros = highZeros(RangeOf(i))
	}
	return nothing
}

// highZeros returns the bits above the greatest member of a range.
func highZeros(r Range) arith.Int {
	if r.Low.CmpUnsigned(r.High) > 0 {
		return arith.Uint(r.Low.Width(), 0)
	}
	return arith.LowMask(r.Low.Width(), r.High.Len()).Not()
}

// ofPhi knows the low zeros of an induction variable, and what two plain inputs share.
func ofPhi(phi *edit.Inst, depth int, k Known) Known {
	depth = min(depth-1, 2)
	for n := range 2 {
		if step := edit.As(phi.Operand(n), op.Add, op.Sub); step != nil && step.Operand(0) == edit.Value(phi) {
			zeros := min(of(phi.Operand(1-n), depth).TrailingZeros(), of(step.Operand(1), depth).TrailingZeros())
			k.Zeros = arith.LowMask(k.Zeros.Width(), zeros)
			return k
		}
	}
	return of(phi.Operand(0), depth).meet(of(phi.Operand(1), depth))
}

func binary(code op.Code, x, y, k Known) Known {
	width := x.Ones.Width()
	atMost := func(limit arith.Int) arith.Int { return arith.LowMask(width, limit.Len()).Not() }
	amount := int(y.Ones.Uint64())
	fixed := y.Min().Eq(y.Max()) && y.Ones.Below(width)
	switch {
	case code == op.And:
		return Known{x.Zeros.Or(y.Zeros), x.Ones.And(y.Ones)}
	case code == op.Or:
		return Known{x.Zeros.And(y.Zeros), x.Ones.Or(y.Ones)}
	case code == op.Xor:
		return Known{x.Zeros.And(y.Zeros).Or(x.Ones.And(y.Ones)), x.Zeros.And(y.Ones).Or(x.Ones.And(y.Zeros))}
	case code == op.Add:
		return sum(x, y, 0)
	case code == op.Sub:
		return sum(x, y.not(), 1)
	case code == op.Mul:
		k.Zeros = arith.LowMask(width, min(x.TrailingZeros()+y.TrailingZeros(), width))
		if !arith.WrapsUnsigned(op.Mul, x.Max(), y.Max()) {
			k.Zeros = k.Zeros.Or(atMost(x.Max().Mul(y.Max())))
		}
	case code == op.Shl && fixed:
		return Known{x.Max().Shl(amount).Not(), x.Ones.Shl(amount)}
	case code == op.Shl:
		k.Zeros = arith.LowMask(width, x.TrailingZeros())
	case code == op.LShr && fixed:
		return Known{x.Max().LShr(amount).Not(), x.Ones.LShr(amount)}
	case code == op.AShr && fixed:
		return x.each(func(bits arith.Int) arith.Int { return bits.AShr(amount) })
	case code == op.LShr || code == op.UDiv:
		k.Zeros = atMost(x.Max())
	case code == op.URem:
		k.Zeros = atMost(x.Max()).Or(atMost(y.Max()))
	}
	return k
}

// sum knows a bit where both inputs are known and the least and the greatest sum carry alike into it.
func sum(x, y Known, carry uint64) Known {
	in := arith.Uint(x.Ones.Width(), carry)
	least := x.Min().Add(y.Min()).Add(in)
	greatest := x.Max().Add(y.Max()).Add(in)
	certain := x.Zeros.Or(x.Ones).And(y.Zeros.Or(y.Ones)).And(least.Xor(greatest).Not())
	return Known{least.Not().And(certain), least.And(certain)}
}
