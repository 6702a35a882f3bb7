// Package addrspace replaces generic pointers, whose memory the hardware must
// work out at each access, by pointers into a named address space.
package addrspace

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{
		resolvePass, assumePass, specializePass, tracePass,
		lowerArgumentsPass, propagateResultsPass, staticResolutionPass,
	}
}
