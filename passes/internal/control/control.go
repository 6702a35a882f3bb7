// Package control simplifies control flow, and propagates constants along it.
package control

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{simplifyPass, adcePass, sccpPass, ipsccpPass, tailCallPass}
}
