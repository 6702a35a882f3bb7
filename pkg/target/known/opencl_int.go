package known

import (
	"strings"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
)

// openCLIntegers has the builtins that kernels compute indices with, by the start of their mangled
// names: first for signed operands, then for unsigned. Like Mad24, mul24 gives the full product.
var openCLIntegers = map[string][2]*Func{
	"_Z3min":   {SMin, UMin},
	"_Z3max":   {SMax, UMax},
	"_Z5clamp": {clamp(SMin, SMax), clamp(UMin, UMax)},
	"_Z5mul24": {mul24, mul24},
}

var mul24 = &Func{Name: "mul24", Eval: binary(op.Mul), signature: "I I I"}

func clamp(lesser, greater *Func) *Func {
	eval := func(l Lane) (arith.Int, arith.Outcome) {
		raised, _ := greater.Eval(l)
		return lesser.Eval(Lane{Args: []arith.Int{raised, l.Args[2]}, In: l.In, Out: l.Out})
	}
	return &Func{Name: "clamp", Eval: eval, signature: "I I I I"}
}

// InOpenCL returns a row that computes one of OpenCL's functions on scalar integers, or nil.
// It is for running a kernel: passes leave these functions to the back end, and Of does not know them.
func InOpenCL(f *ir.Func) *Func {
	if len(f.Blocks) > 0 || !isOpenCL(f) {
		return nil
	}
	for prefix, rows := range openCLIntegers {
		parameters, ok := strings.CutPrefix(f.GlobalName, prefix)
		switch {
		case !ok || !rows[0].Fits(f.Sig):
		case strings.Trim(parameters, "csil") == "":
			return rows[0]
		case strings.Trim(parameters, "htjm") == "":
			return rows[1]
		}
	}
	return nil
}
