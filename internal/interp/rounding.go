package interp

import (
	"math"
	"slices"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
)

// The reference computes each float one way, and carries a radius: how far from that value any other
// evaluation that the flags allow can land. The radius is a float of the value's own format, kept in
// Scalar.slack, so it goes wherever the bits go: through memory, bitcasts and integer copies.

// bound says how to read the slack of a scalar or of a byte.
type bound uint8

const (
	exact bound = iota
	inHalf
	inBFloat
	inSingle
	inDouble
	// unbounded marks a value that a compiler's choices may turn into anything.
	unbounded
)

var boundFormats = [...]arith.Format{
	inHalf: arith.Half, inBFloat: arith.BFloat, inSingle: arith.Single, inDouble: arith.Double,
}

func boundOf(format arith.Format) bound { return bound(slices.Index(boundFormats[:], format)) }

func (b bound) isRadius() bool { return b != exact && b != unbounded }

// join returns the bound of a value that is put together from two parts.
func (b bound) join(other bound) bound {
	if b == other || b == exact || other == exact {
		return max(b, other)
	}
	return unbounded
}

// dependOn makes s unbounded unless x, which s was computed from, is exact.
func (s *Scalar) dependOn(x *Scalar) {
	if x.bound != exact {
		s.bound = unbounded
	}
}

// setSlack gives s what is left of its slack after its bits were moved.
func (s *Scalar) setSlack(slack uint64) {
	s.slack = slack & ones(s.Bits.Width())
	switch {
	case !s.bound.isRadius():
	case s.Bits.Width() > 64:
		s.bound = unbounded
	case s.slack == 0:
		s.bound = exact
	}
}

// zeroBytes has the lowest bit set in each byte of x that is zero.
func zeroBytes(x uint64) uint64 {
	const low7 = 0x7f7f7f7f7f7f7f7f
	return ^(x&low7 + low7 | x | low7) >> 7
}

// setRadius leaves no byte of the slack zero, so that every piece of an inexact float is known for one.
func (s *Scalar) setRadius(format arith.Format, radius float64) {
	if radius == 0 {
		return
	}
	// A radius this wide would hide a wrong result.
	if useless := (1 + math.Abs(format.Value(s.Bits))) / 16; !(radius < useless) {
		s.bound = unbounded
		return
	}
	slack := format.Bits(-radius).Uint64() + 1
	s.slack = slack | zeroBytes(slack)&ones(format.Width())
	s.bound = boundOf(format)
}

// radius is infinite unless s is exact, or is one whole float with its slack.
func (s *Scalar) radius(format arith.Format) float64 {
	width := format.Width()
	switch {
	case s.bound == exact:
		return 0
	case s.bound != boundOf(format) || zeroBytes(s.slack)&ones(width) != 0:
		return math.Inf(1)
	}
	return -format.Value(arith.Uint(width, s.slack))
}

// loosely marks the flags that let a compiler round differently.
const loosely = op.Reassoc | op.Contract | op.AFn | op.ARcp

// interval is the numbers within radius of mid.
type interval struct{ mid, radius float64 }

// boundRounding works out how far the result of fn may be from the one computed.
func (t *thread) boundRounding(fn *function, operands []Scalar, result *Scalar) {
	inexact := slices.ContainsFunc(operands, func(x Scalar) bool { return x.bound != exact })
	if !inexact && (!fn.in.IsFloat() || fn.flags&loosely == 0 && !fn.approximate) {
		return
	}
	var args [3]interval
	for n := range operands {
		x := &operands[n]
		if fn.in.IsFloat() && x.Bits.Width() == fn.in.Width && n < len(args) {
			args[n] = interval{fn.in.Format.Value(x.Bits), x.radius(fn.in.Format)}
		} else {
			result.dependOn(x)
		}
	}
	switch {
	case result.bound == unbounded || math.IsInf(args[0].radius+args[1].radius+args[2].radius, 0):
		result.bound = unbounded
	case fn.code == op.FCmp:
		if inexact && math.Abs(args[0].mid-args[1].mid) <= args[0].radius+args[1].radius {
			result.bound = unbounded
		}
	case !fn.out.IsFloat():
		if inexact && t.spread(fn, operands, args, result.Bits) != 0 {
			result.bound = unbounded
		}
	default:
		result.setRadius(fn.out.Format, t.floatRadius(fn, operands, args, result.Bits))
	}
}

func (t *thread) floatRadius(fn *function, operands []Scalar, args [3]interval, bits arith.Int) float64 {
	format := fn.out.Format
	value := format.Value(bits)
	x, y, z := args[0], args[1], args[2]
	inexact := x.radius+y.radius+z.radius != 0
	if mayLeaveRange(fn, args, value) {
		return math.Inf(1)
	}
	var carried float64
	switch {
	case !inexact:
	case fn.code.IsFloatBinary() && math.IsNaN(x.mid+y.mid+z.mid):
	case fn.code == op.FAdd || fn.code == op.FSub:
		carried = x.radius + y.radius
	case fn.code == op.FMul:
		carried = math.Abs(x.mid)*y.radius + math.Abs(y.mid)*x.radius + x.radius*y.radius + z.radius
	default:
		carried = t.spread(fn, operands, args, bits)
	}
	if !format.IsFinite(bits) {
		if inexact && !math.IsNaN(x.mid+y.mid+z.mid) {
			return math.Inf(1)
		}
		return 0
	}
	own := ownRounding(fn, args, value)
	if fn.movesBits || carried+own == 0 {
		return carried
	}
	smallest := format.Value(arith.Uint(format.Width(), 1))
	return carried + own + format.Epsilon()*(math.Abs(value)+carried) + smallest
}

// mayLeaveRange reports whether another evaluation could overflow or underflow where this one did not, or the reverse.
func mayLeaveRange(fn *function, args [3]interval, value float64) bool {
	format := fn.out.Format
	limit := float64(int64(1) << min(format.MaxExponent()/3+4, 62))
	extreme := func(v float64) bool { return v != 0 && !(1/limit < math.Abs(v) && math.Abs(v) < limit) }
	x, y := args[0].mid, args[1].mid
	switch {
	case fn.movesBits:
		return false
	case fn.flags&(op.Reassoc|op.AFn) != 0:
		return extreme(value) || extreme(x) || extreme(y) || extreme(args[2].mid)
	case fn.code == op.FDiv && fn.flags.Has(op.ARcp):
		return y != 0 && !math.IsInf(y, 0) && (extreme(y) || extreme(value) && !math.IsInf(x, 0))
	case fn.code == op.FMul && fn.flags.Has(op.Contract):
		return !math.IsInf(x, 0) && !math.IsInf(y, 0) && format.IsInf(format.Bits(x*y))
	}
	return false
}

// ownRounding returns what the freedoms of fn add to the error of its operands.
func ownRounding(fn *function, args [3]interval, value float64) float64 {
	const (
		// reordered is the price, in units of the last place, of each operation that may be regrouped.
		reordered = 4
		// estimated covers two libraries that each keep to OpenCL's limit for pow, the loosest of the usual ones.
		estimated = 32
	)
	format := fn.out.Format
	x, y, z := args[0].mid, args[1].mid, args[2].mid
	epsilon := format.Epsilon()
	switch {
	case fn.movesBits:
	case fn.approximate && fn.flags&(op.AFn|op.Reassoc) != 0:
		return math.Sqrt(epsilon) * math.Abs(value)
	case fn.approximate:
		return estimated * epsilon * math.Abs(value)
	case fn.flags.Has(op.Reassoc) && (fn.code == op.FAdd || fn.code == op.FSub):
		return reordered * epsilon * (math.Abs(x) + math.Abs(y))
	case fn.flags.Has(op.Reassoc) && fn.code == op.FMul:
		return reordered * epsilon * (math.Abs(x*y) + math.Abs(z))
	case fn.flags&(op.Reassoc|op.ARcp|op.AFn) != 0 && fn.code == op.FDiv,
		fn.flags&(op.Reassoc|op.AFn) != 0 && fn.isRoot:
		return reordered * epsilon * math.Abs(value)
	case fn.flags.Has(op.Contract) && fn.code == op.FMul:
		rounded := format.Value(format.Bits(x * y))
		if rounded == 0 && x != 0 && y != 0 {
			return math.SmallestNonzeroFloat64
		}
		return math.Abs(math.FMA(x, y, -rounded))
	}
	return 0
}

// spread evaluates fn at the ends of its operands' intervals, and returns how far that moves the result.
func (t *thread) spread(fn *function, operands []Scalar, args [3]interval, result arith.Int) (widest float64) {
	count := min(len(operands), len(args))
	// The ends tell nothing if a pole, a branch point or much of a period lies between them.
	isCurved := fn.approximate || fn.code == op.FRem
	last := args[count-1]
	spansZero := last.radius > 0 && last.radius >= math.Abs(last.mid)
	if isCurved && max(args[0].radius, args[1].radius) > 0.25 || (isCurved || fn.code == op.FDiv) && spansZero {
		return math.Inf(1)
	}
	for corner := range 1 << count {
		ends := t.lanes[:0]
		for n := range operands {
			ends = append(ends, operands[n].Bits)
			if n < count && args[n].radius > 0 {
				side := float64(corner>>n&1*2 - 1)
				ends[n] = fn.in.Format.Bits(args[n].mid + side*args[n].radius)
			}
		}
		moved, outcome := fn.evaluate(ends)
		switch {
		case moved.Eq(result) && outcome == arith.Defined:
		case !fn.out.IsFloat() || outcome != arith.Defined || !fn.out.Format.IsFinite(moved):
			return math.Inf(1)
		default:
			widest = max(widest, math.Abs(fn.out.Format.Value(moved)-fn.out.Format.Value(result)))
		}
	}
	return widest
}
