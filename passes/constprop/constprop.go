// Package constprop folds constants.
package constprop

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass { return []*pass.Pass{} }
