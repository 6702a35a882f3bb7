package known

import (
	"math"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
)

// LLVM's intrinsics on floats.
var (
	FAbs         = lanewise("llvm.fabs", "F F", total(fabs))
	CopySign     = lanewise("llvm.copysign", "F F F", total(copySign))
	Canonicalize = lanewise("llvm.canonicalize", "F F", unary(func(v float64) float64 { return v }))
	Sqrt         = lanewise("llvm.sqrt", "F F", unary(math.Sqrt))
	Floor        = lanewise("llvm.floor", "F F", unary(math.Floor))
	Ceil         = lanewise("llvm.ceil", "F F", unary(math.Ceil))
	Trunc        = lanewise("llvm.trunc", "F F", unary(math.Trunc))
	Round        = lanewise("llvm.round", "F F", unary(math.Round))
	RoundEven    = lanewise("llvm.roundeven", "F F", unary(math.RoundToEven))
	Rint         = lanewise("llvm.rint", "F F", unary(math.RoundToEven))
	NearbyInt    = lanewise("llvm.nearbyint", "F F", unary(math.RoundToEven))
	FMA          = lanewise("llvm.fma", "F F F F", total(fma))
	// FMulAdd may also round its product.
	FMulAdd   = lanewise("llvm.fmuladd", "F F F F", total(fma))
	MinNum    = lanewise("llvm.minnum", "F F F", skippingNaN(math.Min))
	MaxNum    = lanewise("llvm.maxnum", "F F F", skippingNaN(math.Max))
	Minimum   = lanewise("llvm.minimum", "F F F", dyadic(func(x, y float64) float64 { return min(x, y) }))
	Maximum   = lanewise("llvm.maximum", "F F F", dyadic(func(x, y float64) float64 { return max(x, y) }))
	IsFPClass = lanewise("llvm.is.fpclass", "i F i32", total(isClass))
	Ldexp     = lanewise("llvm.ldexp", "F F i", total(ldexp))
	FPToSISat = lanewise("llvm.fptosi.sat", "i F", saturatingCast(op.FPToSI))
	_         = lanewise("llvm.convert.to.fp16", "i16 f", total(func(l Lane) arith.Int {
		return l.In.Format.Convert(l.Args[0], arith.Half, arith.NearestEven)
	}))
	_ = lanewise("llvm.convert.from.fp16", "f i16", total(func(l Lane) arith.Int {
		return arith.Half.Convert(l.Args[0], l.Out.Format, arith.NearestEven)
	}))
	FPToUISat = lanewise("llvm.fptoui.sat", "i F", saturatingCast(op.FPToUI))

	Sin   = approximate("llvm.sin", "F F", unary(math.Sin))
	Cos   = approximate("llvm.cos", "F F", unary(math.Cos))
	Exp   = approximate("llvm.exp", "F F", unary(math.Exp))
	Exp2  = approximate("llvm.exp2", "F F", unary(math.Exp2))
	Log   = approximate("llvm.log", "F F", unary(math.Log))
	Log2  = approximate("llvm.log2", "F F", unary(math.Log2))
	Log10 = approximate("llvm.log10", "F F", unary(math.Log10))
	Pow   = approximate("llvm.pow", "F F F", dyadic(math.Pow))
	PowI  = approximate("llvm.powi", "F F i", total(powi))
)

func approximate(name, signature string, eval Evaluator) *Func {
	return define(name, signature, Func{Uniformity: FollowsArguments, Eval: eval, Approximate: true})
}

// float returns argument i as a number.
func (l Lane) float(i int) float64 { return l.In.Format.Value(l.Args[i]) }

func unary(f func(float64) float64) Evaluator {
	return total(func(l Lane) arith.Int { return l.Out.Format.Bits(f(l.float(0))) })
}

func dyadic(f func(x, y float64) float64) Evaluator {
	return total(func(l Lane) arith.Int { return l.Out.Format.Bits(f(l.float(0), l.float(1))) })
}

func skippingNaN(f func(x, y float64) float64) Evaluator {
	return dyadic(func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return f(x, y)
	})
}

func fabs(l Lane) arith.Int     { return l.In.Format.WithSign(l.Args[0], false) }
func copySign(l Lane) arith.Int { return l.In.Format.WithSign(l.Args[0], l.Args[1].IsNegative()) }
func fma(l Lane) arith.Int {
	return l.In.Format.FMA(l.Args[0], l.Args[1], l.Args[2], arith.NearestEven)
}

func ldexp(l Lane) arith.Int {
	const beyondAnyFormat = 1 << 12
	return l.Out.Format.Bits(math.Ldexp(l.float(0), int(min(max(l.Args[1].Int64(), -beyondAnyFormat), beyondAnyFormat))))
}

func powi(l Lane) arith.Int {
	return l.Out.Format.Bits(math.Pow(l.float(0), float64(l.Args[1].Int64())))
}

// saturatingCast gives the nearest integer of the type for a number that does not fit, and 0 for NaN.
func saturatingCast(code op.Code) Evaluator {
	return total(func(l Lane) arith.Int {
		width := l.Out.Width
		x := l.float(0)
		switch result, outcome := arith.Cast(code, 0, l.Args[0], l.In, l.Out); {
		case outcome == arith.Defined:
			return result
		case math.IsNaN(x) || x < 0 && code == op.FPToUI:
			return arith.Uint(width, 0)
		case x < 0:
			return arith.MinSigned(width)
		case code == op.FPToSI:
			return arith.MaxSigned(width)
		}
		return arith.AllOnes(width)
	})
}

func isClass(l Lane) arith.Int { return arith.Bool(l.Args[1].Bit(l.In.Format.Class(l.Args[0]))) }

// Reduction returns the step of a vector reduction such as llvm.vector.reduce.add, or nil.
func (f *Func) Reduction() Evaluator { return reductions[f] }

var reductions = func() map[*Func]Evaluator {
	steps := map[*Func]Evaluator{}
	for name, step := range map[string]Evaluator{
		"add": binary(op.Add), "mul": binary(op.Mul), "and": binary(op.And), "or": binary(op.Or), "xor": binary(op.Xor),
		"smax": SMax.Eval, "smin": SMin.Eval, "umax": UMax.Eval, "umin": UMin.Eval, "fmax": MaxNum.Eval, "fmin": MinNum.Eval,
	} {
		steps[lanewise("llvm.vector.reduce."+name, "_ v", nil)] = step
	}
	for name, code := range map[string]op.Code{"fadd": op.FAdd, "fmul": op.FMul} {
		steps[lanewise("llvm.vector.reduce."+name, "F F v", nil)] = binary(code)
	}
	return steps
}()
