// Package memory turns memory into values, and removes the loads, stores and copies that are not needed.
package memory

import (
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/pass"
)

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{sroaPass, earlyCSEPass, gvnPass, dsePass, memCpyOptPass}
}

// rootOf returns the pointer that casts and offsets derive another from.
func rootOf(pointer edit.Value) edit.Value {
	const mostSteps = 32
	for range mostSteps {
		source := address.Source(pointer)
		if source == nil {
			break
		}
		pointer = source
	}
	return pointer
}
