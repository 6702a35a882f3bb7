// Package ipo holds the passes that work across functions: inlining, and what can be learned of a whole module.
package ipo

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{
		inlinePass, alwaysInlinePass, functionAttrsPass, globalOptPass, globalDCEPass, elimAvailExternPass,
		amdAttributorPass,
	}
}
