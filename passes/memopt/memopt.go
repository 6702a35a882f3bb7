// Package memopt merges loads and stores.
package memopt

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass { return []*pass.Pass{} }
