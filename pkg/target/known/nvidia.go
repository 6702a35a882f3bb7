package known

const nvvm = "llvm.nvvm."

// NVIDIA's lanes and barriers, from LLVM's NVPTX guide.
var (
	NVLaneID   = define(nvvm+"read.ptx.sreg.laneid", "i32", Func{})
	NVWarpSize = define(nvvm+"read.ptx.sreg.warpsize", "i32", Func{Uniformity: AlwaysUniform})
	// The first is how LLVM 20 and older spell the second with the argument 0.
	_ = define(nvvm+"barrier0", "void", Func{Effects: fence})
	_ = define(nvvm+"barrier.cta.sync.aligned.all", "void i32", Func{Effects: fence})
)

func init() {
	defineAxes(nvvm+"read.ptx.sreg.tid.", LocalID)
	defineAxes(nvvm+"read.ptx.sreg.ntid.", LocalSize)
	defineAxes(nvvm+"read.ptx.sreg.ctaid.", GroupID)
	defineAxes(nvvm+"read.ptx.sreg.nctaid.", NumGroups)
	define(nvvm+"bar.warp.sync", "void i32", Func{Effects: fence})
	define(nvvm+"membar.cta", "void", Func{Effects: fence})
	define(nvvm+"membar.gl", "void", Func{Effects: fence})
	define(nvvm+"membar.sys", "void", Func{Effects: fence})
}
