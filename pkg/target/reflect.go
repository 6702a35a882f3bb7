package target

import (
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irx"
)

// Reflect answers a question that NVIDIA's libdevice asks through __nvvm_reflect in a function,
// as the back end would (LLVM's "User Guide for NVPTX Back-end", "Reflection Parameters").
func (t *Target) Reflect(m *ir.Module, f *ir.Func, question string) (int64, bool) {
	if t.Family != NVIDIA {
		return 0, false
	}
	switch question {
	case "__CUDA_FTZ":
		return irx.ModuleFlag(m, "nvvm-reflect-ftz")
	case "__CUDA_PREC_SQRT":
		return irx.ModuleFlag(m, "nvvm-reflect-prec-sqrt")
	case "__CUDA_ARCH":
		processor, _ := irx.FindAttr(f.FuncAttrs, "target-cpu")
		version, err := strconv.ParseInt(strings.TrimRight(strings.TrimPrefix(processor.Args, "sm_"), "af"), 10, 64)
		return 10 * version, err == nil
	}
	return 0, false
}
