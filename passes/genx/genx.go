// Package genx offers the transformations of the GenX toolkit as passes.
package genx

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass { return []*pass.Pass{} }
