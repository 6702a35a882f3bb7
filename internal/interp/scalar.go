package interp

import (
	"math"
	"math/bits"
	"slices"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// function is arithmetic on one lane, with the freedoms that its instruction has.
type function struct {
	eval    known.Evaluator
	in, out arith.Kind
	flags   op.Flags
	// fallible marks a function that some operands make poison or undefined behaviour.
	fallible bool
	// movesBits marks a function on floats that keeps the payload of a NaN.
	movesBits bool
}

func binary(code op.Code, flags op.Flags) known.Evaluator {
	return func(l known.Lane) (arith.Int, arith.Outcome) {
		if code.IsFloatBinary() {
			return l.In.Format.Binary(code, flags, l.Args[0], l.Args[1])
		}
		return arith.Binary(code, flags, l.Args[0], l.Args[1])
	}
}

// undef returns any value: all of them for the reference, and one for a candidate.
func (t *thread) undef(width int) Scalar {
	if t.isReference {
		return Scalar{Bits: arith.Uint(width, 0), Undef: ones(width)}
	}
	t.choices++
	return number(arith.Sint(width, int64(mix(t.Seed, t.choices))))
}

func (t *thread) fillUndef(out Value, s *shape) {
	for n := range out {
		out[n] = t.undef(s.leaves[n].Width)
	}
}

// spoil makes poison of s. Under -relaxed a candidate may ignore poison, and keeps the bits.
func (t *thread) spoil(s Scalar) Scalar {
	s.Poison = s.Poison || t.isReference || !t.Relaxed
	return s
}

// decide returns the bits of a value that control flow depends on.
func (t *thread) decide(s Scalar) arith.Int {
	if s.Rough {
		t.excuse(RoundingMatters)
	}
	if !s.isPlain() {
		t.stop(Undefined, "its course depends on undef or poison")
	}
	return s.Bits
}

// apply computes fn on every choice of the open bits of its operands if there
// are few, and otherwise leaves the whole result open.
func (t *thread) apply(fn function, operands ...Scalar) Scalar {
	const maxOpenBits = 4
	var result Scalar
	args := t.lanes[:0]
	open := t.open[:0]
	count := 0
	for _, x := range operands {
		if fn.in.IsFloat() && x.Bits.Width() == fn.in.Width {
			x.Undef = t.openFloatBits(fn, x)
		}
		args = append(args, x.Bits)
		open = append(open, x.Undef)
		count = count + bits.OnesCount64(x.Undef)
		result.Poison = result.Poison || x.Poison
		result.Rough = result.Rough || x.Rough
	}
	t.lanes, t.open = args, open
	if result.Poison || count > maxOpenBits {
		result.Bits, result.Undef = arith.Uint(fn.out.Width, 0), ones(fn.out.Width)
		result.Poison = result.Poison || fn.fallible || fn.flags&op.Poisoning != 0
		return result
	}
	for choice := range uint64(1) << count {
		for n, rest := 0, choice; n < len(args) && count > 0; n++ {
			args[n], rest = deposit(args[n], open[n], rest)
		}
		value, outcome := fn.eval(known.Lane{Args: args, In: fn.in, Out: fn.out})
		if outcome == arith.Undefined {
			t.stop(Undefined, "it divides the lowest integer by -1")
		}
		if choice == 0 {
			result.Bits = value
		}
		result.Undef |= result.Bits.Xor(value).Uint64()
		if outcome == arith.Poison {
			result = t.spoil(result)
		}
	}
	if fn.in.IsFloat() || fn.out.IsFloat() {
		t.settleFloat(fn, args, &result)
	}
	return result
}

// deposit sets the bits of x under a mask from the low bits of source, and returns the rest of source.
func deposit(x arith.Int, mask, source uint64) (arith.Int, uint64) {
	for ; mask != 0; mask, source = mask&(mask-1), source>>1 {
		bit := arith.Uint(x.Width(), mask&-mask)
		x = x.Or(bit)
		if source&1 == 0 {
			x = x.Xor(bit)
		}
	}
	return x, source
}

// payload returns the bits that an arithmetic NaN leaves open.
func payload(f arith.Format) uint64 { return f.NaN().Not().Uint64() }

// isSettledFloat reports whether s is a number whose open bits are only the sign or a NaN's payload.
func (l leaf) isSettledFloat(s Scalar) bool {
	return l.IsFloat() && (s.Undef == arith.MinSigned(l.Width).Uint64() || l.Format.IsNaN(s.Bits) && s.Undef&^payload(l.Format) == 0)
}

// openFloatBits returns the open bits of a float operand that can affect the result.
func (t *thread) openFloatBits(fn function, x Scalar) uint64 {
	format := fn.in.Format
	switch {
	case t.isReference && fn.flags.Has(op.NSZ) && format.IsZero(x.Bits):
		return x.Undef | arith.MinSigned(fn.in.Width).Uint64()
	case format.IsNaN(x.Bits) && x.Undef&^payload(format) == 0:
		return x.Undef & arith.MinSigned(fn.in.Width).Uint64()
	}
	return x.Undef
}

// RoundingMatters is the excuse for a difference in a value that is Rough.
const RoundingMatters = "the outcome depends on rounding that fast-math flags leave open"

// loosely marks the flags that let a compiler round differently.
const loosely = op.Reassoc | op.Contract | op.AFn | op.ARcp

// settleFloat marks what the Language Reference leaves open in the result of arithmetic on floats.
func (t *thread) settleFloat(fn function, args []arith.Int, result *Scalar) {
	in, out := fn.in.Format, fn.out.Format
	anyOperand := func(is func(arith.Int) bool) bool {
		return fn.in.IsFloat() && slices.ContainsFunc(args, func(x arith.Int) bool { return x.Width() == fn.in.Width && is(x) })
	}
	if anyOperand(func(x arith.Int) bool { return in.Breaks(fn.flags, x) }) || fn.out.IsFloat() && out.Breaks(fn.flags, result.Bits) {
		*result = t.spoil(*result)
	}
	if t.lax && (anyOperand(func(x arith.Int) bool { return !in.IsFinite(x) }) || fn.out.IsFloat() && !out.IsFinite(result.Bits)) {
		result.Rough = true
	}
	if !fn.out.IsFloat() {
		return
	}
	if fn.flags&loosely != 0 && !fn.movesBits {
		inexact := anyOperand(func(x arith.Int) bool { return !isTame(in, x) }) || !isTame(out, result.Bits)
		result.Rough = result.Rough || inexact
	}
	switch {
	case !t.isReference:
	case !fn.movesBits && anyOperand(in.IsSignaling): // it may be treated as quiet, or not
		result.Undef = ones(fn.out.Width)
	case out.IsNaN(result.Bits) && (!fn.movesBits || slices.ContainsFunc(t.open, func(mask uint64) bool { return mask != 0 })):
		result.Undef |= payload(out)
	case fn.flags.Has(op.NSZ) && out.IsZero(result.Bits):
		result.Undef |= arith.MinSigned(fn.out.Width).Uint64()
	}
}

// isTame reports whether x has so few bits that sums and products of its like
// are exact, and so the same in whatever order they are computed.
func isTame(f arith.Format, x arith.Int) bool {
	digits := f.Precision() / 2
	scaled := math.Ldexp(f.Value(x), digits/3)
	return scaled == math.Trunc(scaled) && math.Abs(scaled) < float64(uint64(1)<<digits)
}
