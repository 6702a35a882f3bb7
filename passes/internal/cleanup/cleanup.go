// Package cleanup removes what other passes leave behind.
package cleanup

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass { return []*pass.Pass{mem2RegPass, dcePass} }
