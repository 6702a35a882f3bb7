package interp

import (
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
	// code, if not op.Invalid, is the opcode whose rules for rounding apply. A fused multiply-add has op.FMul.
	code op.Code
	// approximate marks a function whose last bits are up to a library, and isRoot the square root.
	approximate, isRoot bool
}

func (fn *function) evaluate(args []arith.Int) (arith.Int, arith.Outcome) {
	return fn.eval(known.Lane{Args: args, In: fn.in, Out: fn.out})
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

// poisonOf returns s made poison. Under -relaxed a candidate may ignore poison, and keeps the bits.
func (t *thread) poisonOf(s Scalar) Scalar {
	s.Poison = s.Poison || t.isReference || !t.Relaxed
	return s
}

// decide returns the bits of a value that control flow depends on.
func (t *thread) decide(s Scalar) arith.Int {
	if s.source != 0 {
		t.lastCause = s.source
	}
	if s.bound != exact {
		t.setExcuse(noBound)
	}
	if !s.isPlain() {
		t.stop(Undefined, "its course depends on undef or poison")
	}
	return s.Bits
}

// apply computes fn on every choice of the open bits of its operands if there
// are few, and otherwise leaves the whole result open.
func (t *thread) apply(fn *function, operands ...Scalar) Scalar {
	const maxOpenBits = 4
	var result Scalar
	args := t.lanes[:0]
	open := t.open[:0]
	count := 0
	for n := range operands {
		x := &operands[n]
		undef := x.Undef
		if fn.in.IsFloat() && x.Bits.Width() == fn.in.Width {
			undef = t.openFloatBits(fn, x)
		}
		args = append(args, x.Bits)
		open = append(open, undef)
		count += bits.OnesCount64(undef)
		result.Poison = result.Poison || x.Poison
		result.source = t.either(result.source, x.source)
	}
	t.lanes = args
	t.open = open
	if result.Poison || count > maxOpenBits {
		result.Bits = arith.Uint(fn.out.Width, 0)
		result.Undef = ones(fn.out.Width)
		result.Poison = result.Poison || fn.fallible || fn.flags&op.Poisoning != 0
		return result
	}
	for choice := range uint64(1) << count {
		for n, rest := 0, choice; n < len(args) && count > 0; n++ {
			args[n], rest = deposit(args[n], open[n], rest)
		}
		value, outcome := fn.evaluate(args)
		if outcome == arith.Undefined {
			t.stop(Undefined, "it divides the lowest integer by -1")
		}
		if choice == 0 {
			result.Bits = value
		}
		result.Undef |= result.Bits.Xor(value).Uint64()
		if outcome == arith.Poison {
			result = t.poisonOf(result)
		}
	}
	if fn.in.IsFloat() || fn.out.IsFloat() {
		t.settleFloat(fn, args, &result)
	}
	if t.isReference {
		t.boundRounding(fn, operands, &result)
	} else if slices.ContainsFunc(operands, func(x Scalar) bool { return x.bound != exact }) {
		result.bound = unbounded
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
	if !l.IsFloat() {
		return false
	}
	return s.Undef == arith.MinSigned(l.Width).Uint64() || l.Format.IsNaN(s.Bits) && s.Undef&^payload(l.Format) == 0
}

// openFloatBits returns the open bits of a float operand that can affect the result.
func (t *thread) openFloatBits(fn *function, x *Scalar) uint64 {
	format := fn.in.Format
	switch {
	case t.isReference && fn.flags.Has(op.NSZ) && format.IsZero(x.Bits):
		return x.Undef | arith.MinSigned(fn.in.Width).Uint64()
	case format.IsNaN(x.Bits) && x.Undef&^payload(format) == 0:
		return x.Undef & arith.MinSigned(fn.in.Width).Uint64()
	}
	return x.Undef
}

// settleFloat marks what the Language Reference leaves open in the result of arithmetic on floats, rounding aside.
func (t *thread) settleFloat(fn *function, args []arith.Int, result *Scalar) {
	in, out := fn.in.Format, fn.out.Format
	signals := false
	for _, x := range args {
		if fn.in.IsFloat() && x.Width() == fn.in.Width {
			t.screenFloat(fn, in, x, result)
			signals = signals || in.IsSignaling(x)
		}
	}
	if !fn.out.IsFloat() {
		return
	}
	t.screenFloat(fn, out, result.Bits, result)
	switch {
	case !t.isReference:
	case !fn.movesBits && signals: // it may be treated as quiet, or not
		result.Undef = ones(fn.out.Width)
	case out.IsNaN(result.Bits) && (!fn.movesBits || slices.Max(t.open) != 0):
		result.Undef |= payload(out)
	case fn.flags.Has(op.NSZ) && out.IsZero(result.Bits):
		result.Undef |= arith.MinSigned(fn.out.Width).Uint64()
	}
}

// screenFloat handles an operand or result that the flags or the function's attributes rule out.
func (t *thread) screenFloat(fn *function, format arith.Format, x arith.Int, result *Scalar) {
	switch {
	case format.IsFinite(x):
		if t.inside.flushes && t.isReference && format.IsSubnormal(x) {
			result.bound = unbounded
		}
	case format.Breaks(fn.flags, x):
		*result = t.poisonOf(*result)
	case t.lax && t.isReference:
		result.bound = unbounded
	}
}
