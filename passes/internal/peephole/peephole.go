// Package peephole rewrites a few instructions at a time.
//
// This file lists the rules of each pass, in the order that they are tried. The
// other files hold the rules by subject. Each erases what it replaces, and most
// leave the operands that this makes dead to the pass dce.
package peephole

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{
		safeOptPass, genSpecificPass, strengthReductionPass, vectorBitCastPass, floatComparePass,
		splitExtractPass, typedFencesPass,
	}
}

var safeOptPass = &pass.Pass{
	Name: "igc-custom-safe-opt",
	Doc: "Simplifies compares, casts, sums and private arrays in one sweep, and recognizes the operations that " +
		"Intel GPUs have an instruction for.",
	Rules: []*pass.Rule{
		invertCompare, invertBranch, booleanSelect,
		formDP4A, reduceByDP4A, mergeDotAdd, identityDot, hoistDot3,
		narrowMaskedArithmetic, reverseBits, packHalves, sinkAddend,
		shrinkArray, loadBothElements,
		truncatePhi, bitcastPhi, bitcastSelect, dropFloor, widenHalfArithmetic, widenHalfMulAdd, extractShifted,
		shuffleXor, narrowShuffle, divideBySIMDSize, insertField, foldBitFunction,
		widenPrefetch, typedRead, narrowRawLoad, dropSampleBias,
	},
}

var genSpecificPass = &pass.Pass{
	Name: "igc-gen-specific-pattern",
	Doc: "Puts arithmetic into the forms that Intel's code generator does best with: shifts for powers of two, " +
		"lanes for parts of an integer, masks for selects. Much of that undoes " +
		"LLVM's canonical forms, so the pass belongs last.",
	Rules: []*pass.Rule{
		divideByShifting, multiplyByShifting, multiplyByNegativePower, mergeAddends, orAsAdd,
		maskedNegation, keepHighHalf, shiftToHighHalf, joinHalves, joinDouble, byteLane,
		signedWordLane, truncateHighHalf, compareHighHalf,
		assumeOrdered, booleanSelect, selectAsMask, widenSelect,
		addWithCarry, negateMask, roundTowardZero, negateBySubtracting,
		truncatePointerRoundTrip, truncateSum, narrowIntToPtr, loadPointer,
	},
}

var strengthReductionPass = &pass.Pass{
	Name: "GenStrengthReduction",
	Doc: "Turns divisions into multiplications and drops arithmetic with zero, where fast-math flags allow. " +
		"It also erases the dead instructions that it meets.",
	Rules: []*pass.Rule{eraseUnused, selectOfEquals, zeroProduct, zeroAddend, shareReciprocal, splitDivision},
}

var vectorBitCastPass = &pass.Pass{
	Name:  "igc-vector-bitcast-opt",
	Doc:   "Casts the lanes that are read from a vector, in place of the whole vector.",
	Rules: []*pass.Rule{castLanes},
}

var floatComparePass = &pass.Pass{
	Name:    "FCmpPaternMatch",
	Aliases: []string{"FCmpPatternMatch"},
	Doc:     "Decides on a condition directly where a shader turned it into a float and then tested the bits of that.",
	Rules:   []*pass.Rule{bypassFloatBoolean},
}

var splitExtractPass = &pass.Pass{
	Name:  "SplitIndirectEEtoSel",
	Doc:   "Reads a variable lane of a vector with a few selects, which is cheaper on a GPU than indexing registers.",
	Rules: []*pass.Rule{selectLane},
}

var typedFencesPass = &pass.Pass{
	Name:  "TrivialUnnecessaryTGMFenceElimination",
	Doc:   "Removes the fences that follow writes to typed memory (images) in a function that never reads it.",
	Rules: []*pass.Rule{idleFence},
	Func:  removeIdleFences,
}
