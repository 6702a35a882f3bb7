// Package ipo holds the passes that work across functions: inlining, and what can be learned of a whole module.
package ipo

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{inlinePass, alwaysInlinePass, functionAttrsPass, globalOptPass, globalDCEPass, elimAvailExternPass}
}
