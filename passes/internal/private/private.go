// Package private keeps a thread's own data out of the stack, which on a GPU lies in slow memory.
package private

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{deglobalizePass, tablePass, argumentsPass, forwardPass, splitPass, chunkPass}
}
