// Package arith is LLVM's scalar arithmetic: integers of any width, the binary
// floating-point formats up to double, and what each opcode and flag does to
// them. The constant folder and the interpreter both compute with it.
package arith

import (
	"cmp"
	"math/big"
	"math/bits"
	"strconv"
)

// Int is an immutable bit pattern of a fixed width. It has no sign of its own;
// operations read it as signed or unsigned and wrap around. Both operands of
// an operation must have the same width.
type Int struct {
	width int
	low   uint64   // the low 64 bits
	wide  *big.Int // the whole unsigned value, when width > 64
}

// Uint returns v, truncated or zero-extended to width bits.
func Uint(width int, v uint64) Int {
	if width > 64 {
		return Int{width, v, new(big.Int).SetUint64(v)}
	}
	return Int{width: width, low: v & (1<<uint(width) - 1)}
}

// Sint returns v, truncated or sign-extended to width bits.
func Sint(width int, v int64) Int {
	if width > 64 {
		return FromBig(width, big.NewInt(v))
	}
	return Uint(width, uint64(v))
}

// Bool returns b as a one-bit integer.
func Bool(b bool) Int {
	if b {
		return Int{width: 1, low: 1}
	}
	return Int{width: 1}
}

// FromBig returns v modulo 2^width.
func FromBig(width int, v *big.Int) Int {
	if width <= 64 && v.IsInt64() {
		return Uint(width, uint64(v.Int64()))
	}
	if v.Sign() < 0 || v.BitLen() > width {
		v = new(big.Int).And(v, lowBits(width))
	}
	low := new(big.Int).And(v, lowBits(64)).Uint64()
	if width <= 64 {
		return Int{width: width, low: low}
	}
	return Int{width, low, v}
}

func lowBits(n int) *big.Int {
	one := big.NewInt(1)
	return new(big.Int).Sub(new(big.Int).Lsh(one, uint(n)), one)
}

// AllOnes returns -1.
func AllOnes(width int) Int { return Sint(width, -1) }

// LowMask returns the value with the n lowest bits set.
func LowMask(width, n int) Int { return AllOnes(width).Shl(n).Not() }

// MinSigned returns the value with only the sign bit set.
func MinSigned(width int) Int { return Uint(width, 1).Shl(width - 1) }

// MaxSigned returns the value with all but the sign bit set.
func MaxSigned(width int) Int { return MinSigned(width).Not() }

// Width returns the number of bits.
func (x Int) Width() int { return x.width }

// Uint64 returns the low 64 bits, zero-extended. See IsUint64.
func (x Int) Uint64() uint64 { return x.low }

// Int64 returns the low 64 bits, sign-extended. See IsInt64.
func (x Int) Int64() int64 {
	spare := uint(max(64-x.width, 0))
	return int64(x.low<<spare) >> spare
}

// IsUint64 reports whether Uint64 is the whole unsigned value.
func (x Int) IsUint64() bool { return x.wide == nil || x.wide.IsUint64() }

// IsInt64 reports whether Int64 is the whole signed value.
func (x Int) IsInt64() bool { return x.wide == nil || x.Signed().IsInt64() }

// Unsigned returns the unsigned value, which the caller must not modify.
func (x Int) Unsigned() *big.Int {
	if x.wide != nil {
		return x.wide
	}
	return new(big.Int).SetUint64(x.low)
}

// Signed returns the two's-complement value, which the caller must not modify.
func (x Int) Signed() *big.Int {
	switch {
	case x.wide == nil:
		return big.NewInt(x.Int64())
	case x.IsNegative():
		return new(big.Int).Neg(x.Neg().wide)
	}
	return x.wide
}

// String returns the signed value in decimal.
func (x Int) String() string {
	if x.wide == nil {
		return strconv.FormatInt(x.Int64(), 10)
	}
	return x.Signed().String()
}

// Bit reports whether bit i is set.
func (x Int) Bit(i int) bool {
	if x.wide != nil {
		return x.wide.Bit(i) != 0
	}
	return x.low>>uint(i)&1 != 0
}

// Is reports whether the unsigned value is v.
func (x Int) Is(v uint64) bool { return x.low == v && x.IsUint64() }

// Below reports whether the unsigned value is less than n.
func (x Int) Below(n int) bool { return n > 0 && x.low < uint64(n) && x.IsUint64() }

// IsZero reports whether no bit is set.
func (x Int) IsZero() bool { return x.Is(0) }

// IsAllOnes reports whether every bit is set.
func (x Int) IsAllOnes() bool { return x.OnesCount() == x.width }

// IsNegative reports whether the sign bit is set.
func (x Int) IsNegative() bool { return x.Bit(x.width - 1) }

// IsMinSigned reports whether only the sign bit is set.
func (x Int) IsMinSigned() bool { return x.TrailingZeros() == x.width-1 }

// IsPowerOfTwo reports whether exactly one bit is set, be it the sign bit.
func (x Int) IsPowerOfTwo() bool { return x.OnesCount() == 1 }

// Eq reports whether x and y have the same width and bits.
func (x Int) Eq(y Int) bool { return x.width == y.width && x.CmpUnsigned(y) == 0 }

// CmpUnsigned returns -1, 0 or 1 as x is below, equal to or above y.
func (x Int) CmpUnsigned(y Int) int {
	if x.wide != nil {
		return x.wide.Cmp(y.wide)
	}
	return cmp.Compare(x.low, y.low)
}

// CmpSigned is CmpUnsigned for two's-complement values.
func (x Int) CmpSigned(y Int) int {
	if x.IsNegative() != y.IsNegative() {
		return y.CmpUnsigned(x)
	}
	return x.CmpUnsigned(y)
}

// Len returns the number of bits that the unsigned value needs.
func (x Int) Len() int {
	if x.wide != nil {
		return x.wide.BitLen()
	}
	return bits.Len64(x.low)
}

// LeadingZeros counts the clear bits above the highest set one.
func (x Int) LeadingZeros() int { return x.width - x.Len() }

// TrailingZeros counts the clear bits below the lowest set one.
func (x Int) TrailingZeros() int {
	switch {
	case x.IsZero():
		return x.width
	case x.wide != nil:
		return int(x.wide.TrailingZeroBits())
	}
	return bits.TrailingZeros64(x.low)
}

// OnesCount counts the set bits.
func (x Int) OnesCount() int {
	if x.wide == nil {
		return bits.OnesCount64(x.low)
	}
	n := 0
	for _, word := range x.wide.Bits() {
		n += bits.OnesCount(uint(word))
	}
	return n
}

// with returns an Int of x's width from the result of a one-word operation.
func (x Int) with(v uint64) Int { return Int{width: x.width, low: v & (1<<uint(x.width) - 1)} }

func (x Int) wideOp(f func(z, a, b *big.Int) *big.Int, y Int) Int {
	return FromBig(x.width, f(new(big.Int), x.wide, y.wide))
}

// Add returns x + y.
func (x Int) Add(y Int) Int {
	if x.wide != nil {
		return x.wideOp((*big.Int).Add, y)
	}
	return x.with(x.low + y.low)
}

// Sub returns x - y.
func (x Int) Sub(y Int) Int {
	if x.wide != nil {
		return x.wideOp((*big.Int).Sub, y)
	}
	return x.with(x.low - y.low)
}

// Mul returns x * y.
func (x Int) Mul(y Int) Int {
	if x.wide != nil {
		return x.wideOp((*big.Int).Mul, y)
	}
	return x.with(x.low * y.low)
}

// And returns x & y.
func (x Int) And(y Int) Int {
	if x.wide != nil {
		return x.wideOp((*big.Int).And, y)
	}
	return x.with(x.low & y.low)
}

// Or returns x | y.
func (x Int) Or(y Int) Int {
	if x.wide != nil {
		return x.wideOp((*big.Int).Or, y)
	}
	return x.with(x.low | y.low)
}

// Xor returns x ^ y.
func (x Int) Xor(y Int) Int {
	if x.wide != nil {
		return x.wideOp((*big.Int).Xor, y)
	}
	return x.with(x.low ^ y.low)
}

// UDiv returns the unsigned quotient. y must not be zero.
func (x Int) UDiv(y Int) Int {
	if x.wide != nil {
		return x.wideOp((*big.Int).Quo, y)
	}
	return x.with(x.low / y.low)
}

// URem returns the unsigned remainder. y must not be zero.
func (x Int) URem(y Int) Int { return x.Sub(x.UDiv(y).Mul(y)) }

// SDiv returns the signed quotient, rounded toward zero. y must not be zero.
func (x Int) SDiv(y Int) Int {
	q := x.Abs().UDiv(y.Abs())
	if x.IsNegative() != y.IsNegative() {
		return q.Neg()
	}
	return q
}

// SRem returns the signed remainder. y must not be zero.
func (x Int) SRem(y Int) Int { return x.Sub(x.SDiv(y).Mul(y)) }

// Neg returns -x.
func (x Int) Neg() Int { return Uint(x.width, 0).Sub(x) }

// Not returns x with every bit inverted.
func (x Int) Not() Int { return AllOnes(x.width).Sub(x) }

// Abs returns the magnitude of the signed value.
func (x Int) Abs() Int {
	if x.IsNegative() {
		return x.Neg()
	}
	return x
}

// Shl shifts left by n >= 0 bits.
func (x Int) Shl(n int) Int {
	if x.wide != nil {
		return FromBig(x.width, new(big.Int).Lsh(x.wide, uint(n)))
	}
	return x.with(x.low << uint(n))
}

// LShr shifts right by n >= 0 bits, filling with zeros.
func (x Int) LShr(n int) Int {
	if x.wide != nil {
		return FromBig(x.width, new(big.Int).Rsh(x.wide, uint(n)))
	}
	return x.with(x.low >> uint(n))
}

// AShr shifts right by n >= 0 bits, filling with the sign bit.
func (x Int) AShr(n int) Int {
	if x.IsNegative() {
		return x.Not().LShr(n).Not()
	}
	return x.LShr(n)
}

// ZExt returns x truncated or zero-extended to width bits.
func (x Int) ZExt(width int) Int {
	if x.wide != nil && width > 64 {
		return FromBig(width, x.wide)
	}
	return Uint(width, x.low)
}

// SExt returns x truncated or sign-extended to width bits.
func (x Int) SExt(width int) Int {
	if x.wide != nil {
		return FromBig(width, x.Signed())
	}
	return Sint(width, x.Int64())
}

// Field returns the width bits of x that start at bit low.
func (x Int) Field(low, width int) Int { return x.LShr(low).ZExt(width) }

// Reverse returns x with its groups of size bits in the opposite order:
// 1 reverses the bits and 8 swaps the bytes.
func (x Int) Reverse(size int) Int {
	reversed := Uint(x.width, 0)
	for low := 0; low < x.width; low += size {
		reversed = reversed.Shl(size).Or(x.Field(low, size).ZExt(x.width))
	}
	return reversed
}
