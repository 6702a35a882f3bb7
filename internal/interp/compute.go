package interp

import (
	"math"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// compute returns one lane of an instruction whose lanes are independent.
func (f *frame) compute(i *inst, lane int) Scalar {
	x := f.lane(i.args[0], lane)
	from := i.args[0].scalar()
	to := i.out.leaves[lane]
	switch {
	case i.op.IsIntBinary():
		return f.integerBinary(i, x, f.lane(i.args[1], lane))
	case i.op.IsFloatBinary():
		return f.floatBinary(i, x, f.lane(i.args[1], lane))
	case i.op.IsCompare():
		return f.compare(i, x, f.lane(i.args[1], lane))
	case i.op == op.FNeg:
		negate := func(l known.Lane) (arith.Int, arith.Outcome) { return l.In.Format.Neg(l.Args[0]), arith.Defined }
		return f.apply(function{eval: negate, in: from.Kind, out: to.Kind, flags: f.floatFlags(i), movesBits: true}, x)
	case i.op == op.GEP:
		return f.gep(i, lane)
	case i.op == op.Select:
		return f.fastMath(i, f.choose(x, f.lane(i.args[1], lane), f.lane(i.args[2], lane)), to)
	case i.op == op.Freeze && x.Poison:
		return f.undef(to.Width)
	case i.op == op.Freeze:
		return x
	case i.op == op.AddrSpaceCast:
		return f.castSpace(x, from, to)
	case i.op == op.PtrToInt || i.op == op.PtrToAddr:
		return f.toInteger(x, to.Width)
	case i.op == op.IntToPtr:
		return f.toPointer(x, to.Width)
	}
	return f.convert(i, x, from.Kind, to.Kind)
}

// floatFlags returns the flags of i, and those that its function or -relaxed implies.
func (t *thread) floatFlags(i *inst) op.Flags {
	if t.lax {
		return i.flags | op.NSZ | loosely&^op.AFn
	}
	return i.flags
}

// fastMath applies the flags of a select or phi.
func (t *thread) fastMath(i *inst, x Scalar, l leaf) Scalar {
	if !l.IsFloat() || i.flags == 0 && !t.lax {
		return x
	}
	same := func(l known.Lane) (arith.Int, arith.Outcome) { return l.Args[0], arith.Defined }
	return t.apply(function{eval: same, in: l.Kind, out: l.Kind, flags: t.floatFlags(i), movesBits: true}, x)
}

func (t *thread) integerBinary(i *inst, x, y Scalar) Scalar {
	if i.op.IsDivision() && (!y.isPlain() || y.Bits.IsZero() || !x.isPlain() && y.Bits.IsAllOnes() && (i.op == op.SDiv || i.op == op.SRem)) {
		t.stop(Undefined, "it divides by zero, undef or poison")
	}
	bits, outcome := arith.Binary(i.op, i.flags, x.Bits, y.Bits)
	result := Scalar{Bits: bits, Poison: x.Poison || y.Poison, Rough: x.Rough || y.Rough}
	width := bits.Width()
	switch exact := width <= 64 && i.flags == 0; {
	case x.Undef|y.Undef == 0 && outcome == arith.Defined:
	case exact && i.op == op.And:
		result.Undef = (x.Undef | y.Undef) & (x.Undef | x.Bits.Uint64()) & (y.Undef | y.Bits.Uint64())
	case exact && i.op == op.Or:
		result.Undef = (x.Undef | y.Undef) & (x.Undef | ^x.Bits.Uint64()) & (y.Undef | ^y.Bits.Uint64())
	case exact && i.op == op.Xor:
		result.Undef = x.Undef | y.Undef
	case exact && i.op.IsShift() && y.Undef == 0 && outcome == arith.Defined:
		moved, _ := arith.Binary(i.op, 0, arith.Uint(width, x.Undef), y.Bits)
		result.Undef = moved.Uint64()
	default:
		if outcome == arith.Undefined && result.Rough {
			t.excuse(RoundingMatters)
		}
		kind := arith.Kind{Width: width}
		return t.apply(function{eval: binary(i.op, i.flags), in: kind, out: kind, flags: i.flags, fallible: i.op.IsShift() && y.Undef != 0 || outcome != arith.Defined}, x, y)
	}
	return result
}

func (t *thread) floatBinary(i *inst, x, y Scalar) Scalar {
	kind := i.out.scalar().Kind
	flags := t.floatFlags(i)
	if i.op != op.FDiv {
		flags &^= op.ARcp
	} else if flags&(op.Reassoc|op.AFn) == 0 {
		flags &^= op.Contract
	}
	fraction, _ := math.Frexp(kind.Format.Value(y.Bits))
	exactReciprocal := math.Abs(fraction) == 0.5 && isTame(kind.Format, y.Bits) || kind.Format.IsInf(y.Bits)
	inexact := flags.Has(op.ARcp) && !exactReciprocal
	result := t.apply(function{eval: binary(i.op, i.flags), in: kind, out: kind, flags: flags &^ op.ARcp}, x, y)
	result.Rough = result.Rough || inexact
	return result
}

func (t *thread) compare(i *inst, x, y Scalar) Scalar {
	if i.op == op.ICmp && x.isPlain() && y.isPlain() && i.flags == 0 {
		holds, _ := arith.Compare(i.pred, 0, x.Bits, y.Bits)
		return Scalar{Bits: holds, Rough: x.Rough || y.Rough}
	}
	eval := func(l known.Lane) (arith.Int, arith.Outcome) {
		if i.op == op.FCmp {
			return l.In.Format.Compare(i.pred, i.flags, l.Args[0], l.Args[1])
		}
		return arith.Compare(i.pred, i.flags, l.Args[0], l.Args[1])
	}
	return t.apply(function{eval: eval, in: i.args[0].scalar().Kind, out: arith.Kind{Width: 1}, flags: i.flags &^ op.NSZ}, x, y)
}

// choose is select.
func (t *thread) choose(condition, x, y Scalar) Scalar {
	if condition.Bits.IsZero() {
		x, y = y, x
	}
	if condition.Undef != 0 {
		x.Poison = x.Poison || y.Poison
		x.Undef |= y.Undef
		if !x.Bits.Eq(y.Bits) {
			x.Undef = ones(x.Bits.Width())
		}
	}
	x.Poison = x.Poison || condition.Poison
	x.Rough = x.Rough || condition.Rough
	return x
}

func (t *thread) convert(i *inst, x Scalar, from, to arith.Kind) Scalar {
	if !from.IsFloat() && !to.IsFloat() && (x.Undef == 0 || i.flags == 0 && max(from.Width, to.Width) <= 64) {
		bits, outcome := arith.Cast(i.op, i.flags, x.Bits, from, to)
		x.Bits, x.Origin = bits, 0
		if x.Undef != 0 {
			mask, _ := arith.Cast(i.op, 0, arith.Uint(from.Width, x.Undef), from, to)
			x.Undef = mask.Uint64()
		}
		if outcome == arith.Poison {
			return t.spoil(x)
		}
		return x
	}
	eval := func(l known.Lane) (arith.Int, arith.Outcome) {
		return arith.Cast(i.op, i.flags, l.Args[0], l.In, l.Out)
	}
	return t.apply(function{eval: eval, in: from, out: to, flags: t.floatFlags(i), fallible: from.IsFloat() && !to.IsFloat()}, x)
}

// rearrange carries out an instruction that moves lanes or members.
func (f *frame) rearrange(i *inst) {
	out, x := f.get(i.out), f.get(i.args[0])
	switch i.op {
	case op.ExtractValue:
		copy(out, x[i.member:])
	case op.InsertValue:
		copy(out, x)
		copy(out[i.member:], f.get(i.args[1]))
	case op.BitCast:
		if len(out) == len(x) {
			copy(out, x)
		} else {
			repack(out, x, i.out.scalar().Width, f.target.BigEndian)
		}
	case op.ShuffleVector:
		y := f.get(i.args[1])
		for n, index := range f.get(i.args[2]) {
			switch k := int(index.Bits.Uint64()); {
			case index.Poison:
				out[n] = f.spoil(f.undef(i.out.scalar().Width))
			case k < len(x):
				out[n] = x[k]
			default:
				out[n] = y[k-len(x)]
			}
		}
	default:
		f.selectLane(i, out, x)
	}
}

// selectLane is extractelement or insertelement.
func (f *frame) selectLane(i *inst, out, x Value) {
	index := f.get(i.args[len(i.args)-1])[0]
	switch k := int(index.Bits.Uint64()); {
	case !index.isPlain() || !index.Bits.Below(len(x)):
		for n := range out {
			out[n] = f.spoil(f.undef(i.out.scalar().Width))
		}
	case i.op == op.ExtractElement:
		out[0] = x[k]
	default:
		copy(out, x)
		out[k] = f.get(i.args[1])[0]
	}
	for n := 0; n < len(out) && index.Rough; n++ {
		out[n].Rough = true
	}
}
