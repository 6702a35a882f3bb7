// Package passes is the table of llopt's passes and pipelines. Their behaviour
// follows the passes of Intel's Graphics Compiler (IGC), whose names they keep.
package passes

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/spelling"
	"github.com/llopt/llopt/passes/internal/addrspace"
	"github.com/llopt/llopt/passes/internal/branch"
	"github.com/llopt/llopt/passes/internal/cleanup"
	"github.com/llopt/llopt/passes/internal/combine"
	"github.com/llopt/llopt/passes/internal/constprop"
	"github.com/llopt/llopt/passes/internal/control"
	"github.com/llopt/llopt/passes/internal/genx"
	"github.com/llopt/llopt/passes/internal/ipo"
	"github.com/llopt/llopt/passes/internal/loop"
	"github.com/llopt/llopt/passes/internal/loopopt"
	"github.com/llopt/llopt/passes/internal/memopt"
	"github.com/llopt/llopt/passes/internal/memory"
	"github.com/llopt/llopt/passes/internal/peephole"
	"github.com/llopt/llopt/passes/internal/private"
	"github.com/llopt/llopt/pkg/pass"
)

// All lists every pass, family by family.
func All() []*pass.Pass {
	return slices.Concat(addrspace.Passes(), private.Passes(), memopt.Passes(), peephole.Passes(), constprop.Passes(),
		loop.Passes(), branch.Passes(), genx.Passes(), cleanup.Passes(),
		combine.Passes(), control.Passes(), memory.Passes(), loopopt.Passes(), ipo.Passes())
}

// Verify is the name that stands for no change: input and output are always verified.
const Verify = "verify"

// spellings yields each name that selects a pass, with that pass. A later one overrides an earlier.
func spellings(custom []*pass.Pass) iter.Seq2[string, *pass.Pass] {
	return func(yield func(string, *pass.Pass) bool) {
		for _, family := range slices.Concat(All(), custom) {
			for _, p := range slices.Concat([]*pass.Pass{family}, family.Variants) {
				for _, name := range slices.Concat([]string{p.String()}, p.Aliases) {
					if !yield(name, p) {
						return
					}
				}
			}
		}
	}
}

// Names lists all that Named accepts.
func Names(custom ...*pass.Pass) []string {
	names := []string{Verify}
	for name := range spellings(custom) {
		names = append(names, name)
	}
	return names
}

// Named returns the passes with these names or aliases, looking first among custom.
func Named(names []string, custom ...*pass.Pass) ([]*pass.Pass, error) {
	byName := map[string]*pass.Pass{Verify: nil}
	maps.Insert(byName, spellings(custom))
	var pipeline []*pass.Pass
	for _, name := range names {
		p, ok := byName[strings.TrimSpace(name)]
		if !ok {
			known := append(Names(custom...), defaultName)
			return nil, errors.Errorf("unknown pass %q%s", name, spelling.Suggest(name, known))
		}
		if p != nil {
			pipeline = append(pipeline, p)
		}
	}
	return pipeline, nil
}
