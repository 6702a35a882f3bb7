// Package addrspace turns generic pointers into pointers to a specific address space.
package addrspace

import "github.com/llopt/llopt/pkg/pass"

// Passes lists the passes of the family.
func Passes() []*pass.Pass { return []*pass.Pass{} }
