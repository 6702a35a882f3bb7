// Package passes is the table of llopt's passes and pipelines. Their behaviour
// follows the passes of Intel's Graphics Compiler (IGC), whose names they keep.
package passes

import (
	"slices"
	"strings"

	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/spelling"
	"github.com/llopt/llopt/passes/addrspace"
	"github.com/llopt/llopt/passes/branch"
	"github.com/llopt/llopt/passes/cleanup"
	"github.com/llopt/llopt/passes/constprop"
	"github.com/llopt/llopt/passes/genx"
	"github.com/llopt/llopt/passes/loop"
	"github.com/llopt/llopt/passes/memopt"
	"github.com/llopt/llopt/passes/peephole"
	"github.com/llopt/llopt/pkg/pass"
)

// All lists every pass, family by family.
func All() []*pass.Pass {
	return slices.Concat(addrspace.Passes(), memopt.Passes(), peephole.Passes(), constprop.Passes(),
		loop.Passes(), branch.Passes(), genx.Passes(), cleanup.Passes())
}

// Verify is the name that stands for no change: input and output are always verified.
const Verify = "verify"

// Named returns the passes with these names or aliases, looking first among custom.
func Named(names []string, custom ...*pass.Pass) ([]*pass.Pass, error) {
	byName := map[string]*pass.Pass{Verify: nil}
	spellings := []string{Verify}
	for _, p := range slices.Concat(All(), custom) {
		for _, name := range append([]string{p.String()}, p.Aliases...) {
			byName[name] = p
			spellings = append(spellings, name)
		}
		for _, variant := range p.Variants {
			byName[variant.String()], spellings = variant, append(spellings, variant.String())
		}
	}
	var pipeline []*pass.Pass
	for _, name := range names {
		p, ok := byName[strings.TrimSpace(name)]
		if !ok {
			return nil, errors.Errorf("unknown pass %q%s", name, spelling.Suggest(name, spellings))
		}
		if p != nil {
			pipeline = append(pipeline, p)
		}
	}
	return pipeline, nil
}
