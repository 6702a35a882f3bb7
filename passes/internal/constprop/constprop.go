// Package constprop replaces what is known at compile time by constants: operations,
// and loads from constant globals and from IGC's immediate constant buffer (ICB).
package constprop

import (
	"slices"

	"github.com/llopt/llopt/pkg/pass"
)

// Passes lists the passes of the family.
func Passes() []*pass.Pass { return []*pass.Pass{constPropPass, clampICBPass, inlineICBPass} }

var constPropPass = &pass.Pass{
	Name: "igc-const-prop",
	Doc: "Replaces each instruction whose result is known by that constant, until none is left. Folding is exact to " +
		"the bit. It makes constant expressions only of addresses in globals, and leaves unused instructions to dce.",
	Rules: append(slices.Clone(foldingRules), gatherAddends),
	Func:  propagate,
}

// foldingRules return a constant and change nothing themselves.
var foldingRules = []*pass.Rule{
	foldOperation, foldEstimate, foldPhi, foldEmptyField, foldGradient, flushSubnormal,
	foldAddress, foldNumericAddress, compareAddresses, compareNumericAddresses, subtractAddresses, maskAddress,
	loadGlobal, loadICB, compareAnyLane, extractKnownLane,
}

var clampICBPass = &pass.Pass{
	Name: "ClampICBOOBAccess",
	Doc: "Makes a read past the end of a table in the immediate constant " +
		"buffer give zero, as graphics interfaces demand.",
	Rules: []*pass.Rule{clampIndex},
}

var inlineICBPass = &pass.Pass{
	Name:    "IGCIndirectICBPropagaion",
	Aliases: []string{"IGCIndirectICBPropagation"},
	Doc:     "Reads a small immediate constant buffer at a variable index from a vector constant, in place of memory.",
	Rules:   []*pass.Rule{inlineTable},
}
