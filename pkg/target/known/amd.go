package known

import "math"

const amdgcn = "llvm.amdgcn."

// AMD's launch records and barrier, from LLVM's AMDGPU guide.
var (
	// AMDDispatchPtr points to HSA's kernel dispatch packet.
	AMDDispatchPtr = define(amdgcn+"dispatch.ptr", "p", Func{Uniformity: AlwaysUniform})
	// AMDImplicitArgPtr points to the hidden arguments of a kernel.
	AMDImplicitArgPtr = define(amdgcn+"implicitarg.ptr", "p", Func{Uniformity: AlwaysUniform})
	_                 = define(amdgcn+"s.barrier", "void", Func{Effects: fence})
)

func init() {
	defineAxes(amdgcn+"workitem.id.", LocalID)
	defineAxes(amdgcn+"workgroup.id.", GroupID)
	approximate(amdgcn+"rcp", "F F", unary(func(v float64) float64 { return 1 / v }))
	approximate(amdgcn+"rsq", "F F", unary(reciprocalSqrt))
	approximate(amdgcn+"sqrt", "F F", unary(math.Sqrt))
	approximate(amdgcn+"exp2", "F F", unary(math.Exp2))
	approximate(amdgcn+"log", "F F", unary(math.Log2))
}
