package arith

import (
	"math"
	"math/big"
)

// Format is a binary floating-point format no wider than double. Numbers in it
// are passed around as their bits, so that NaN payloads and signed zeros
// survive. The zero Format stands for "not a float".
type Format struct {
	exponentBits, fractionBits uint8
}

// The formats that llopt computes in.
var (
	Half   = Format{5, 10}
	BFloat = Format{8, 7}
	Single = Format{8, 23}
	Double = Format{11, 52}
)

// Rounding says which neighbour stands in for a number that a format cannot hold.
type Rounding uint8

// The rounding directions of IEEE 754.
const (
	NearestEven Rounding = iota
	TowardZero
	TowardPositive
	TowardNegative
)

// Width returns the number of bits.
func (f Format) Width() int { return 1 + int(f.exponentBits) + int(f.fractionBits) }

// Precision returns the number of significant bits.
func (f Format) Precision() int { return 1 + int(f.fractionBits) }

// Epsilon returns the distance from 1 to the next number.
func (f Format) Epsilon() float64 { return 1 / float64(uint64(1)<<f.fractionBits) }

// MaxExponent returns the exponent of the largest power of two that is finite.
func (f Format) MaxExponent() int { return f.bias() }

func (f Format) bias() int        { return 1<<(f.exponentBits-1) - 1 }
func (f Format) signBit() uint64  { return 1 << (f.exponentBits + f.fractionBits) }
func (f Format) infinity() uint64 { return (1<<f.exponentBits - 1) << f.fractionBits }
func (f Format) quietBit() uint64 { return 1 << (f.fractionBits - 1) }

func (f Format) magnitude(x Int) uint64 { return x.low &^ f.signBit() }

func (f Format) pack(negative bool, magnitude uint64) Int {
	if negative {
		magnitude |= f.signBit()
	}
	return Int{width: f.Width(), low: magnitude}
}

// NaN returns the positive quiet NaN without a payload.
func (f Format) NaN() Int { return f.pack(false, f.infinity()|f.quietBit()) }

// IsNaN reports whether x is a NaN.
func (f Format) IsNaN(x Int) bool { return f.magnitude(x) > f.infinity() }

// IsSignaling reports whether x is a NaN with a clear quiet bit.
func (f Format) IsSignaling(x Int) bool { return f.IsNaN(x) && x.low&f.quietBit() == 0 }

// IsInf reports whether x is an infinity.
func (f Format) IsInf(x Int) bool { return f.magnitude(x) == f.infinity() }

// IsFinite reports whether x is neither a NaN nor an infinity.
func (f Format) IsFinite(x Int) bool { return f.magnitude(x) < f.infinity() }

// IsZero reports whether x is a zero of either sign.
func (f Format) IsZero(x Int) bool { return f.magnitude(x) == 0 }

// IsSubnormal reports whether x is nonzero and below the smallest normal number.
func (f Format) IsSubnormal(x Int) bool { return !f.IsZero(x) && f.magnitude(x)>>f.fractionBits == 0 }

// Neg returns x with its sign bit flipped.
func (f Format) Neg(x Int) Int { return f.pack(!x.IsNegative(), f.magnitude(x)) }

// WithSign returns x with the given sign.
func (f Format) WithSign(x Int, negative bool) Int { return f.pack(negative, f.magnitude(x)) }

// Value returns x as a float64, which is exact for every number.
func (f Format) Value(x Int) float64 {
	switch f {
	case Double:
		return math.Float64frombits(x.low)
	case Single:
		return float64(math.Float32frombits(uint32(x.low)))
	}
	exponent := int(f.magnitude(x) >> f.fractionBits)
	fraction := x.low & (1<<f.fractionBits - 1)
	var v float64
	switch {
	case f.IsNaN(x):
		v = math.NaN()
	case f.IsInf(x):
		v = math.Inf(1)
	case exponent == 0:
		v = math.Ldexp(float64(fraction), 1-f.bias()-int(f.fractionBits))
	default:
		v = math.Ldexp(float64(fraction|1<<f.fractionBits), exponent-f.bias()-int(f.fractionBits))
	}
	if x.IsNegative() {
		return -v
	}
	return v
}

// Bits returns the number in f that is nearest to v. Every NaN becomes f.NaN(),
// so that results do not depend on the host's processor.
func (f Format) Bits(v float64) Int { return f.Round(v, NearestEven) }

// Round is Bits with a choice of direction.
func (f Format) Round(v float64, mode Rounding) Int {
	switch {
	case math.IsNaN(v):
		return f.NaN()
	case math.IsInf(v, 0):
		return f.pack(v < 0, f.infinity())
	case f == Double:
		return Int{width: 64, low: math.Float64bits(v)}
	case v == 0:
		return f.pack(math.Signbit(v), 0)
	case f == Single && mode == NearestEven && math.Abs(v) <= math.MaxFloat32:
		return Int{width: 32, low: uint64(math.Float32bits(float32(v)))}
	}
	fraction, exponent := math.Frexp(math.Abs(v))
	return f.round(v < 0, uint64(math.Ldexp(fraction, 63))<<1, exponent-1, mode)
}

// RoundBig rounds an exact finite number into f.
func (f Format) RoundBig(v *big.Float, mode Rounding) Int {
	if v.Sign() == 0 {
		return f.pack(v.Signbit(), 0)
	}
	fraction := new(big.Float)
	exponent := v.MantExp(fraction)
	significand, _ := fraction.SetMantExp(fraction.Abs(fraction), 64).Uint64()
	if v.MinPrec() > 64 {
		significand |= 1 // sticky: enough to tell a tie from more than a tie
	}
	return f.round(v.Signbit(), significand, exponent-1, mode)
}

// round encodes significand * 2^(exponent-63), where bit 63 of significand is set.
func (f Format) round(negative bool, significand uint64, exponent int, mode Rounding) Int {
	outward := mode == TowardPositive && !negative || mode == TowardNegative && negative
	biased := exponent + f.bias()
	if biased >= 1<<f.exponentBits-1 {
		if mode == NearestEven || outward {
			return f.pack(negative, f.infinity())
		}
		return f.pack(negative, f.infinity()-1)
	}
	dropped := 63 - int(f.fractionBits)
	if biased < 1 {
		dropped = dropped + 1 - biased
		biased = 1
	}
	kept := significand >> uint(dropped)
	rest := uint64(1)
	if dropped <= 64 {
		rest = significand << uint(64-dropped)
	}
	const tie = 1 << 63
	if mode == NearestEven && (rest > tie || rest == tie && kept&1 != 0) || outward && rest != 0 {
		kept++
	}
	// The leading bit of kept, and any carry out of it, lands in the exponent.
	return f.pack(negative, uint64(biased-1)<<f.fractionBits+kept)
}

// Convert returns x, a number in f, in another format. A NaN keeps its sign and
// the high bits of its payload, and becomes quiet.
func (f Format) Convert(x Int, to Format, mode Rounding) Int {
	if f.IsNaN(x) {
		return f.Respell(x, to).Or(to.NaN())
	}
	return to.Round(f.Value(x), mode)
}

// Respell is Convert for writing a number down in another format, as LLVM does
// with floats in its text: it leaves a signaling NaN signaling.
func (f Format) Respell(x Int, to Format) Int {
	if !f.IsNaN(x) {
		return to.Bits(f.Value(x))
	}
	payload := x.low << (64 - f.fractionBits) >> (64 - to.fractionBits)
	return to.pack(x.IsNegative(), to.infinity()|payload)
}

// FMA returns x*y + z, rounded once.
func (f Format) FMA(x, y, z Int, mode Rounding) Int {
	a := f.Value(x)
	b := f.Value(y)
	c := f.Value(z)
	exactAnyway := !f.IsFinite(x) || !f.IsFinite(y) || !f.IsFinite(z) || a == 0 || b == 0
	if exactAnyway || f == Double && mode == NearestEven {
		return f.Bits(math.FMA(a, b, c))
	}
	if f != Double {
		product := float64(a * b) // which is exact
		return f.Round(sumRoundedToOdd(product, c), mode)
	}
	const spanOfDoubles = 4400
	sum := new(big.Float).SetPrec(spanOfDoubles).Mul(big.NewFloat(a), big.NewFloat(b))
	return f.RoundBig(sum.Add(sum, big.NewFloat(c)), mode)
}

// sumRoundedToOdd returns x + y with its last bit set if any was lost. Rounding
// that to a format at least two bits narrower gives what rounding the exact sum does.
func sumRoundedToOdd(x, y float64) float64 {
	sum := x + y
	part := sum - x
	lost := (x - (sum - part)) + (y - part)
	if lost == 0 || math.Float64bits(sum)&1 != 0 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}

// Class returns the number of the bit that stands for x in the mask of llvm.is.fpclass.
func (f Format) Class(x Int) int {
	var fromZero int
	switch {
	case f.IsSignaling(x):
		return 0
	case f.IsNaN(x):
		return 1
	case f.IsInf(x):
		fromZero = 3
	case f.IsSubnormal(x):
		fromZero = 1
	case !f.IsZero(x):
		fromZero = 2
	}
	if x.IsNegative() {
		return 5 - fromZero
	}
	return 6 + fromZero
}
