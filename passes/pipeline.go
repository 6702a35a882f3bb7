package passes

import (
	"slices"

	"github.com/llopt/llopt/pkg/target"
)

// portable has the passes that make clang's output better for any GPU. The
// others gain next to nothing there: each back end has its own peepholes.
var portable = []string{
	"globaldce<whole-program>",
	"mem2reg",
	"hoist-private-tables",
	"pass-private-by-value",
	"forward-private-copies",
	"loop-unroll<private>",
	"split-private-arrays",
	"assume-address-spaces",
	"specialize-address-spaces",
	"trace-address-spaces",
	"igc-gas-resolve", // after the above, so that its remarks tell of what is really left
	"chunk-transfers",
	"igc-memopt<cautious>",
	"dce",
}

// intel is in the order of IGC's own pipeline. specialize-address-spaces does
// the work of igc-lower-gp-arg and igc-gas-ret-value-propagator.
var intel = []string{
	"globaldce<whole-program>",
	// Address spaces
	"mem2reg",
	"specialize-address-spaces",
	"trace-address-spaces",
	"static-gas-resolution",
	"igc-gas-resolve",
	// Constants and peepholes
	"logicalAndToBranch",
	"igc-const-prop",
	"igc-custom-safe-opt",
	// Loops
	"igc-loop-canonicalization",
	"igc-custom-loop-opt",
	"igc-loop-hoist-constant",
	"igc-loop-alloca-upperbound",
	"igc-loop-split-wide-phis",
	// Branches and selects
	"flattenSmallSwitch",
	"FCmpPaternMatch",
	"SplitIndirectEEtoSel",
	"ClampICBOOBAccess",
	"IGCIndirectICBPropagaion",
	"igc-InsertBranchOpt",
	"igc-MergeMemFromBranchOpt",
	"igc-SinkLoadOpt",
	"TrivialUnnecessaryTGMFenceElimination",
	"NanHandling",
	// Memory
	"igc-memopt<cautious>",
	// Patterns for Intel's code generator
	"GenStrengthReduction",
	"igc-vector-bitcast-opt",
	"igc-gen-specific-pattern",
	// Clean-up
	"igc-cleanphinode",
	"dce",
}

// Default returns the names of the passes that run when the user names none.
func Default(platform target.Platform) []string {
	if platform == "" {
		return slices.Clone(portable)
	}
	return slices.Clone(intel)
}

// prepare drops what nothing reaches, and cleans each function enough for the passes that look across calls.
var prepare = []string{
	"globaldce",
	"sroa", "early-cse", "simplifycfg",
	"globalopt", "ipsccp",
}

// bottomUp finishes each function before its callers inline it.
var bottomUp = []string{
	"inline", "openmp-deglobalize", "sroa", "early-cse", "simplifycfg", "instcombine",
	// What the first round brought in may have made a call direct, or its arguments known.
	"inline", "sroa", "simplifycfg", "instcombine",
	"loop-rotate", "licm", "simplifycfg", "instcombine", "loop-deletion", "loop-unroll",
	"sroa", "memcpyopt", "gvn", "instcombine", "simplifycfg", "dse",
	"function-attrs",
}

// finish does what would only hinder a caller that inlines the function.
var finish = []string{
	"elim-avail-extern", "globalopt", "globaldce",
	"lower-constant-intrinsics", "tailcallelim", "sroa", "sccp", "licm", "indvars",
	"loop-deletion", "gvn", "instcombine", "simplifycfg", "amdgpu-attributor",
}

// Optimizing returns the names of the passes of -O1, -O2 and -O3, which differ in how far they may grow the code.
func Optimizing(platform target.Platform) []string {
	return slices.Concat(prepare, bottomUp, finish, Default(platform))
}
