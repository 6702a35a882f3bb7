package interp

import (
	"cmp"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// compute returns one lane of an instruction whose lanes are independent.
func (f *frame) compute(i *inst, lane int) Scalar {
	x := f.lane(i.args[0], lane)
	if i.op.IsIntBinary() {
		return f.integerBinary(i, x, f.lane(i.args[1], lane))
	}
	from := i.args[0].scalar()
	to := i.out.leaves[lane]
	switch {
	case i.op.IsFloatBinary():
		return f.floatBinary(i, x, f.lane(i.args[1], lane))
	case i.op.IsCompare():
		return f.compare(i, x, f.lane(i.args[1], lane))
	case i.op == op.FNeg:
		negate := func(l known.Lane) (arith.Int, arith.Outcome) { return l.In.Format.Neg(l.Args[0]), arith.Defined }
		return f.apply(&function{eval: negate, in: from.Kind, out: to.Kind, flags: f.floatFlags(i), movesBits: true}, x)
	case i.op == op.GEP:
		return f.gep(i, lane)
	case i.op == op.Select:
		if x.isPlain() {
			f.take(i.probe, x.Bits.IsZero(), x.source)
		}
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
	return t.apply(&function{eval: same, in: l.Kind, out: l.Kind, flags: t.floatFlags(i), movesBits: true}, x)
}

func (t *thread) integerBinary(i *inst, x, y Scalar) Scalar {
	isSigned := i.op == op.SDiv || i.op == op.SRem
	if i.op.IsDivision() && (!y.isPlain() || y.Bits.IsZero() || isSigned && !x.isPlain() && y.Bits.IsAllOnes()) {
		t.lastCause = y.source
		t.stop(Undefined, "it divides by zero, undef or poison")
	}
	bits, outcome := arith.Binary(i.op, i.flags, x.Bits, y.Bits)
	result := Scalar{Bits: bits, Poison: x.Poison || y.Poison, source: t.either(x.source, y.source)}
	width := bits.Width()
	if width == 1 && !x.Bits.Eq(y.Bits) && i.op != op.Xor { // one operand decides an and or an or
		result.source = y.source
		if bits.Eq(x.Bits) {
			result.source = x.source
		}
	}
	if x.bound != exact || y.bound != exact {
		t.carrySlack(i.op, &x, &y, &result)
	}
	switch bitwise := width <= 64 && i.flags&^op.Disjoint == 0 && outcome == arith.Defined; {
	case x.Undef|y.Undef == 0 && outcome == arith.Defined:
	case bitwise && i.op == op.And:
		result.Undef = (x.Undef | y.Undef) & (x.Undef | x.Bits.Uint64()) & (y.Undef | y.Bits.Uint64())
	case bitwise && i.op == op.Or:
		result.Undef = (x.Undef | y.Undef) & (x.Undef | ^x.Bits.Uint64()) & (y.Undef | ^y.Bits.Uint64())
	case bitwise && i.op == op.Xor:
		result.Undef = x.Undef | y.Undef
	case bitwise && i.op.IsShift() && y.Undef == 0:
		moved, _ := arith.Binary(i.op, 0, arith.Uint(width, x.Undef), y.Bits)
		result.Undef = moved.Uint64()
	default:
		kind := arith.Kind{Width: width}
		fallible := i.op.IsShift() && y.Undef != 0 || outcome != arith.Defined
		fn := function{eval: binary(i.op, i.flags), in: kind, out: kind, flags: i.flags, fallible: fallible}
		return t.apply(&fn, x, y)
	}
	return result
}

// carrySlack bounds the result of integer arithmetic on inexact operands. Only
// the shifts and masks that take floats out of a word or put them in keep a bound.
func (t *thread) carrySlack(code op.Code, x, y, result *Scalar) {
	result.bound = x.bound.join(y.bound)
	a, b := x.Bits.Uint64(), y.Bits.Uint64()
	loose, alsoLoose := nonzeroBytes(x.slack), nonzeroBytes(y.slack)
	switch {
	case code == op.Sub && x.Origin.onStack() && x.Origin == y.Origin:
		result.bound = exact
	case code.IsDivision() && y.bound != exact:
		t.setExcuse(noBound)
		result.bound = unbounded
	case result.bound == unbounded:
	case code == op.Shl && y.bound == exact && b%16 == 0:
		result.setSlack(x.slack << b)
	case code == op.LShr && y.bound == exact && b%16 == 0:
		result.setSlack(x.slack >> b)
	case code == op.Or && loose&(b|alsoLoose) == 0 && alsoLoose&a == 0:
		result.setSlack(x.slack | y.slack)
	case code == op.And && y.bound == exact && nonzeroBytes(b)&loose == b&loose:
		result.setSlack(x.slack & b)
	default:
		result.bound = unbounded
	}
}

// nonzeroBytes has all bits set in each byte of x that is not zero.
func nonzeroBytes(x uint64) uint64 { return ^(zeroBytes(x) * 0xff) }

func (t *thread) floatBinary(i *inst, x, y Scalar) Scalar {
	kind := i.out.scalar().Kind
	return t.apply(&function{eval: i.eval, in: kind, out: kind, flags: t.floatFlags(i), code: i.op}, x, y)
}

func (f *frame) compare(i *inst, x, y Scalar) (result Scalar) {
	kind := i.args[0].scalar().Kind
	if i.op == op.ICmp && x.isPlain() && y.isPlain() && i.flags == 0 {
		result.Bits, _ = arith.Compare(i.pred, 0, x.Bits, y.Bits)
		if !x.Origin.onStack() || x.Origin != y.Origin {
			result.dependOn(&x)
			result.dependOn(&y)
		}
	} else {
		fn := function{eval: i.eval, in: kind, out: arith.Kind{Width: 1}, flags: i.flags &^ op.NSZ, code: i.op}
		result = f.apply(&fn, x, y)
	}
	if !result.isPlain() {
		return result
	}
	f.noteOperands(i, &x, &y)
	result.source = f.compared(i.pred, kind.Format, &x, &y)
	f.take(i.probe+ProbeFalse, !result.Bits.IsZero(), result.source)
	if x.Bits.Eq(y.Bits) {
		f.coverage.mark(f.base + i.probe + ProbeEqual)
	} else {
		f.suggest(i.probe+ProbeEqual, result.source, true)
	}
	return result
}

// evaluatorOf returns the arithmetic of a float operation, a compare or a conversion, or else nil.
func evaluatorOf(code op.Code, pred op.Pred, flags op.Flags) known.Evaluator {
	switch {
	case code.IsFloatBinary():
		return binary(code, flags)
	case code == op.ICmp:
		return func(l known.Lane) (arith.Int, arith.Outcome) { return arith.Compare(pred, flags, l.Args[0], l.Args[1]) }
	case code == op.FCmp:
		return func(l known.Lane) (arith.Int, arith.Outcome) {
			return l.In.Format.Compare(pred, flags, l.Args[0], l.Args[1])
		}
	case code.IsCast():
		return func(l known.Lane) (arith.Int, arith.Outcome) { return arith.Cast(code, flags, l.Args[0], l.In, l.Out) }
	}
	return nil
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
	x.dependOn(&condition)
	x.source = cmp.Or(x.source, condition.source)
	return x
}

func (t *thread) convert(i *inst, x Scalar, from, to arith.Kind) Scalar {
	if !from.IsFloat() && !to.IsFloat() && (x.Undef == 0 || i.flags == 0 && max(from.Width, to.Width) <= 64) {
		bits, outcome := arith.Cast(i.op, i.flags, x.Bits, from, to)
		x.Bits = bits
		x.Origin = 0
		x.setSlack(x.slack)
		if i.op == op.SExt || i.flags != 0 {
			x.dependOn(&x)
		}
		if x.Undef != 0 {
			mask, _ := arith.Cast(i.op, 0, arith.Uint(from.Width, x.Undef), from, to)
			x.Undef = mask.Uint64()
		}
		if outcome == arith.Poison {
			return t.poisonOf(x)
		}
		return x
	}
	fallible := from.IsFloat() && !to.IsFloat()
	return t.apply(&function{eval: i.eval, in: from, out: to, flags: t.floatFlags(i), fallible: fallible}, x)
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
				out[n] = f.poisonOf(f.undef(i.out.scalar().Width))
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
			out[n] = f.poisonOf(f.undef(i.out.scalar().Width))
		}
	case i.op == op.ExtractElement:
		out[0] = x[k]
	default:
		copy(out, x)
		out[k] = f.get(i.args[1])[0]
	}
	for n := range out {
		out[n].dependOn(&index)
	}
}
