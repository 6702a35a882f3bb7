package known

import (
	"cmp"
	"math"
	"strings"
	"sync"

	"github.com/llopt/llopt/pkg/arith"
)

// mathFunction is a function of C's <math.h>, or one that device libraries add to it.
type mathFunction struct {
	name, signature string
	eval            Evaluator
	// exact marks a result that no library's choice of accuracy affects.
	exact bool
}

// sameAsIntrinsic names the functions that need the care that LLVM's intrinsic for them does.
var sameAsIntrinsic = map[string]*Func{"fabs": FAbs, "copysign": CopySign, "fmin": MinNum, "fmax": MaxNum}

// Intrinsic returns the intrinsic that a library function is another name for, if it is known to be, and else f.
func (f *Func) Intrinsic() *Func { return cmp.Or(f.intrinsic, f) }

func mathFunctions() []mathFunction {
	var list []mathFunction
	for name, row := range map[string]*Func{
		"fabs": FAbs, "copysign": CopySign, "floor": Floor, "ceil": Ceil, "trunc": Trunc, "round": Round,
		"rint": Rint, "nearbyint": NearbyInt, "fmin": MinNum, "fmax": MaxNum,
	} {
		list = append(list, mathFunction{name, row.signature, row.Eval, true})
	}
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "rsqrt": reciprocalSqrt, "cbrt": math.Cbrt,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
		"asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"exp": math.Exp, "exp2": math.Exp2, "exp10": exp10, "expm1": math.Expm1,
		"log": math.Log, "log2": math.Log2, "log10": math.Log10, "log1p": math.Log1p,
		"erf": math.Erf, "erfc": math.Erfc, "tgamma": math.Gamma,
	} {
		list = append(list, mathFunction{name, "F F", unary(f), false})
	}
	for name, f := range map[string]func(x, y float64) float64{
		"pow": math.Pow, "atan2": math.Atan2, "hypot": math.Hypot, "fmod": math.Mod,
	} {
		list = append(list, mathFunction{name, "F F F", dyadic(f), false})
	}
	return append(list,
		mathFunction{"fma", FMA.signature, FMA.Eval, false}, mathFunction{"ldexp", Ldexp.signature, Ldexp.Eval, false})
}

func reciprocalSqrt(v float64) float64 { return 1 / math.Sqrt(v) }
func exp10(v float64) float64          { return math.Pow(10, v) }

// row returns the function under one library's name for it, on one type.
func (m mathFunction) row(name, float string, effects Effects) *Func {
	return &Func{
		Name: name, Effects: effects, Uniformity: FollowsArguments, Eval: m.eval, Approximate: !m.exact,
		signature: strings.ReplaceAll(m.signature, "F", float), intrinsic: sameAsIntrinsic[m.name],
	}
}

// IsDeviceMath reports whether f belongs to NVIDIA's libdevice or AMD's OCML. Whether those
// flush subnormal numbers to zero is decided when they are linked. f may be nil.
func (f *Func) IsDeviceMath() bool { return f != nil && isDeviceMath(f.Name) }

func isDeviceMath(symbol string) bool {
	return strings.HasPrefix(symbol, "__nv_") || strings.HasPrefix(symbol, "__ocml_")
}

// deviceMath is the table of both libraries. Few modules need it, so it is made on demand.
var deviceMath = sync.OnceValue(func() map[string]*Func {
	rows := libdeviceIntegers()
	add := func(m mathFunction, name, float string) { rows[name] = m.row(name, float, Pure) }
	for _, m := range mathFunctions() {
		add(m, "__nv_"+m.name, "double")
		add(m, "__nv_"+m.name+"f", "float")
		add(m, "__ocml_"+m.name+"_f64", "double")
		add(m, "__ocml_"+m.name+"_f32", "float")
		add(m, "__ocml_"+m.name+"_f16", "half")
		if !m.exact {
			add(m, "__nv_fast_"+m.name+"f", "float")
			add(m, "__ocml_native_"+m.name+"_f32", "float")
		}
	}
	add(mathFunction{signature: "F F", eval: unary(saturate), exact: true}, "__nv_saturatef", "float")
	return rows
})

func libdeviceIntegers() map[string]*Func {
	rows := map[string]*Func{}
	add := func(signature string, evaluators map[string]Evaluator) {
		for name, eval := range evaluators {
			m := mathFunction{signature: signature, eval: eval, exact: true}
			rows["__nv_"+name] = m.row("__nv_"+name, "", Pure)
		}
	}
	high, unsignedHigh := mulHigh(arith.Int.SExt), mulHigh(arith.Int.ZExt)
	add("i32 i32", map[string]Evaluator{"abs": Abs.Eval, "brev": BitReverse.Eval, "clz": Ctlz.Eval, "popc": CtPop.Eval})
	add("i64 i64", map[string]Evaluator{"llabs": Abs.Eval, "brevll": BitReverse.Eval})
	add("i32 i64", map[string]Evaluator{"clzll": Ctlz.Eval, "popcll": CtPop.Eval})
	add("i32 i32 i32", map[string]Evaluator{
		"min": SMin.Eval, "max": SMax.Eval, "umin": UMin.Eval, "umax": UMax.Eval, "mulhi": high, "umulhi": unsignedHigh,
	})
	add("i64 i64 i64", map[string]Evaluator{
		"llmin": SMin.Eval, "llmax": SMax.Eval, "ullmin": UMin.Eval, "ullmax": UMax.Eval,
		"mul64hi": high, "umul64hi": unsignedHigh,
	})
	return rows
}
