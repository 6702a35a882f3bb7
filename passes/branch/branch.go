// Package branch turns branches into straight code, and straight code into branches.
package branch

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass { return []*pass.Pass{} }
