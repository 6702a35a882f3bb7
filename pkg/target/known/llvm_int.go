package known

import (
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
)

// LLVM's intrinsics on integers.
var (
	Abs        = lanewise("llvm.abs", "I I i1", abs)
	SMax       = lanewise("llvm.smax", "I I I", pick(op.SGT))
	SMin       = lanewise("llvm.smin", "I I I", pick(op.SLT))
	UMax       = lanewise("llvm.umax", "I I I", pick(op.UGT))
	UMin       = lanewise("llvm.umin", "I I I", pick(op.ULT))
	SCmp       = lanewise("llvm.scmp", "i I I", threeWay(arith.Int.CmpSigned))
	UCmp       = lanewise("llvm.ucmp", "i I I", threeWay(arith.Int.CmpUnsigned))
	BitReverse = lanewise("llvm.bitreverse", "I I", reverse(1))
	BSwap      = lanewise("llvm.bswap", "I I", reverse(8))
	CtPop      = lanewise("llvm.ctpop", "I I", count(arith.Int.OnesCount))
	Ctlz       = lanewise("llvm.ctlz", "I I i1", count(arith.Int.LeadingZeros))
	Cttz       = lanewise("llvm.cttz", "I I i1", count(arith.Int.TrailingZeros))
	FShl       = lanewise("llvm.fshl", "I I I I", funnel(op.Shl))
	FShr       = lanewise("llvm.fshr", "I I I I", funnel(op.LShr))
	SAddSat    = lanewise("llvm.sadd.sat", "I I I", saturating(op.Add, true))
	SSubSat    = lanewise("llvm.ssub.sat", "I I I", saturating(op.Sub, true))
	UAddSat    = lanewise("llvm.uadd.sat", "I I I", saturating(op.Add, false))
	USubSat    = lanewise("llvm.usub.sat", "I I I", saturating(op.Sub, false))
	_          = lanewise("llvm.smul.fix", "I I I i32", fixedProduct(arith.Int.SExt))
	_          = lanewise("llvm.umul.fix", "I I I i32", fixedProduct(arith.Int.ZExt))
	Expect     = lanewise("llvm.expect", "I I I", first)

	SAddOverflow = overflowing("llvm.sadd.with.overflow", "_ I I", op.Add, arith.WrapsSigned)
	SSubOverflow = overflowing("llvm.ssub.with.overflow", "_ I I", op.Sub, arith.WrapsSigned)
	SMulOverflow = overflowing("llvm.smul.with.overflow", "_ I I", op.Mul, arith.WrapsSigned)
	UAddOverflow = overflowing("llvm.uadd.with.overflow", "_ I I", op.Add, arith.WrapsUnsigned)
	USubOverflow = overflowing("llvm.usub.with.overflow", "_ I I", op.Sub, arith.WrapsUnsigned)
	UMulOverflow = overflowing("llvm.umul.with.overflow", "_ I I", op.Mul, arith.WrapsUnsigned)
)

// total makes an Evaluator of a function that is defined everywhere.
func total(f func(Lane) arith.Int) Evaluator {
	return func(l Lane) (arith.Int, arith.Outcome) { return f(l), arith.Defined }
}

func first(l Lane) (arith.Int, arith.Outcome) { return l.Args[0], arith.Defined }

// flagged reports whether the optional i1 after the operand is set.
func (l Lane) flagged() bool { return len(l.Args) > 1 && !l.Args[1].IsZero() }

func abs(l Lane) (arith.Int, arith.Outcome) {
	return l.Args[0].Abs(), arith.PoisonIf(l.flagged() && l.Args[0].IsMinSigned())
}

func pick(pred op.Pred) Evaluator {
	return total(func(l Lane) arith.Int {
		if holds, _ := arith.Compare(pred, 0, l.Args[0], l.Args[1]); holds.IsZero() {
			return l.Args[1]
		}
		return l.Args[0]
	})
}

func threeWay(compare func(x, y arith.Int) int) Evaluator {
	return total(func(l Lane) arith.Int { return arith.Sint(l.Out.Width, int64(compare(l.Args[0], l.Args[1]))) })
}

func reverse(size int) Evaluator {
	return total(func(l Lane) arith.Int { return l.Args[0].Reverse(size) })
}

func count(bits func(arith.Int) int) Evaluator {
	return func(l Lane) (arith.Int, arith.Outcome) {
		return arith.Uint(l.Out.Width, uint64(bits(l.Args[0]))), arith.PoisonIf(l.flagged() && l.Args[0].IsZero())
	}
}

func funnel(direction op.Code) Evaluator {
	return total(func(l Lane) arith.Int {
		width := l.Out.Width
		left := int(l.Args[2].ZExt(width + 32).URem(arith.Uint(width+32, uint64(width))).Uint64())
		if direction == op.LShr {
			left = width - left
		}
		return l.Args[0].Shl(left).Or(l.Args[1].LShr(width - left))
	})
}

func saturating(code op.Code, signed bool) Evaluator {
	return total(func(l Lane) arith.Int {
		x := l.Args[0]
		y := l.Args[1]
		width := l.Out.Width
		result, _ := arith.Binary(code, 0, x, y)
		switch {
		case signed && arith.WrapsSigned(code, x, y) && x.IsNegative():
			return arith.MinSigned(width)
		case signed && arith.WrapsSigned(code, x, y):
			return arith.MaxSigned(width)
		case signed || !arith.WrapsUnsigned(code, x, y):
			return result
		case code == op.Add:
			return arith.AllOnes(width)
		}
		return arith.Uint(width, 0)
	})
}

func binary(code op.Code) Evaluator {
	return func(l Lane) (arith.Int, arith.Outcome) {
		if code.IsFloatBinary() {
			return l.In.Format.Binary(code, 0, l.Args[0], l.Args[1])
		}
		return arith.Binary(code, 0, l.Args[0], l.Args[1])
	}
}

func overflowing(name, signature string, code op.Code, wraps func(op.Code, arith.Int, arith.Int) bool) *Func {
	carry := func(l Lane) arith.Int { return arith.Bool(wraps(code, l.Args[0], l.Args[1])).ZExt(l.Out.Width) }
	return define(name, signature, Func{Uniformity: FollowsArguments, Eval: binary(code), Second: total(carry)})
}

// fixedProduct multiplies fixed-point numbers, and rounds down as LLVM's back ends do.
func fixedProduct(extend func(arith.Int, int) arith.Int) Evaluator {
	return func(l Lane) (arith.Int, arith.Outcome) {
		width := l.In.Width
		wide := extend(l.Args[0], 2*width+1).Mul(extend(l.Args[1], 2*width+1)).AShr(int(l.Args[2].Uint64()))
		product := wide.ZExt(width)
		if !extend(product, 2*width+1).Eq(wide) {
			return product, arith.Undefined
		}
		return product, arith.Defined
	}
}
