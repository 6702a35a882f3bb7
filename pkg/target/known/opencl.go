package known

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

// fence is the effect of a barrier: the accesses of other threads happen here.
const fence = Reads | Writes | Synchronizes | Convergent | Traps

func workItem(name, signature string, uniformity Uniformity) *Func {
	return define(name, signature, Func{Uniformity: uniformity})
}
