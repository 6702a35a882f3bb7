package known

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
)

// isOpenCL reports whether a declaration belongs to a program in OpenCL C, or was compiled for SPIR.
func isOpenCL(f *ir.Func) bool {
	if f.CallingConv == enum.CallingConvSPIRFunc {
		return true
	}
	m := f.Parent
	return m != nil && (strings.HasPrefix(m.TargetTriple, "spir") || m.NamedMetadataDefs["opencl.ocl.version"] != nil)
}

// hasMangling tells a builtin from a user's overload of it. Each i32 that a signature starts with is unsigned.
func (f *Func) hasMangling(parameters string) bool {
	_, expected, _ := strings.Cut(f.signature, " ")
	return !strings.HasPrefix(expected, "i32") || strings.HasPrefix(parameters, "j")
}

// OpenCL's work-item functions and barriers.
var (
	GlobalID          = workItem("get_global_id", "i i32", Varying)
	LocalID           = workItem("get_local_id", "i i32", Varying)
	GroupID           = workItem("get_group_id", "i i32", FollowsArguments)
	GlobalSize        = workItem("get_global_size", "i i32", FollowsArguments)
	LocalSize         = workItem("get_local_size", "i i32", FollowsArguments)
	EnqueuedLocalSize = workItem("get_enqueued_local_size", "i i32", FollowsArguments)
	NumGroups         = workItem("get_num_groups", "i i32", FollowsArguments)
	GlobalOffset      = workItem("get_global_offset", "i i32", FollowsArguments)
	WorkDim           = workItem("get_work_dim", "i32", AlwaysUniform)
	SubGroupLocalID   = workItem("get_sub_group_local_id", "i32", Varying)
	SubGroupSize      = workItem("get_sub_group_size", "i32", AlwaysUniform)

	Barrier          = define("barrier", "void i32", Func{Effects: fence})
	WorkGroupBarrier = define("work_group_barrier", "void i32 ...", Func{Effects: fence})
	SubGroupBarrier  = define("sub_group_barrier", "void i32 ...", Func{Effects: fence})
	MemFence         = define("mem_fence", "void i32", Func{Effects: fence})
)

// Mad24 is mad24(x, y, z): z plus a product that is only specified for factors of
// 24 bits. It has no Eval, so that the rest is left to the hardware.
var Mad24 = lanewise("mad24", "I I I I", nil)

// fence is the effect of a barrier: the accesses of other threads happen here.
const fence = Reads | Writes | Synchronizes | Convergent | Traps

func workItem(name, signature string, uniformity Uniformity) *Func {
	return define(name, signature, Func{Uniformity: uniformity})
}

// The questions which memory a generic pointer points into, as clang and as IGC
// spell them. The answer is the pointer in that space, or null.
var (
	ToGlobal    = lanewise("__to_global", "p p", nil)
	ToLocal     = lanewise("__to_local", "p p", nil)
	ToPrivate   = lanewise("__to_private", "p p", nil)
	ibToLocal   = lanewise("__builtin_IB_to_local", "p p", nil)
	ibToPrivate = lanewise("__builtin_IB_to_private", "p p", nil)
)

// IsSpaceQuery reports whether f is to_local or its like. f may be nil.
func (f *Func) IsSpaceQuery() bool {
	return f == ToGlobal || f == ToLocal || f == ToPrivate || f == ibToLocal || f == ibToPrivate
}

// ibCopyPrefix starts the names of IGC's copies to and from private memory,
// which take a destination, a source, a size and an alignment.
const ibCopyPrefix = "__builtin_IB_memcpy_"

func init() {
	for _, memory := range []string{"private", "global", "constant", "local", "generic"} {
		for _, direction := range []string{memory + "_to_private", "private_to_" + memory} {
			define(ibCopyPrefix+direction, "void p p i i", Func{Effects: args | Traps})
		}
	}
}

// IBCopy returns IGC's copy between two kinds of memory, by OpenCL's names for them, or nil.
func IBCopy(from, to string) *Func { return table[ibCopyPrefix+from+"_to_"+to] }

// IsIBCopy reports whether f is one of those. f may be nil.
func (f *Func) IsIBCopy() bool { return f != nil && strings.HasPrefix(f.Name, ibCopyPrefix) }
