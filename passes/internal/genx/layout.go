package genx

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/pass"
)

var layoutBlocksPass = &pass.Pass{
	Name: "genx-layout-blocks",
	Doc: "Orders blocks so that only back edges jump backwards and most branches " +
		"fall through, as SIMD control flow needs.",
	Rules: []*pass.Rule{loopsTogether, breaksInside},
	Func:  layOutBlocks,
}

var loopsTogether = &pass.Rule{
	Name:     "loops-together",
	Identity: "blocks => reverse postorder, with each loop in one piece and unreachable blocks last",
}

var breaksInside = &pass.Rule{
	Name:     "breaks-inside",
	Identity: "blocks => the same, with each break right behind the branch that leaves its loop",
	When:     "A break is the one block between a loop and where several of its exits meet, with no SIMD goto or join.",
	Needs:    pass.Platform,
}

func layOutBlocks(c *pass.Context, f *edit.Func) {
	layout := genx.LoopsTogether(f)
	rule := loopsTogether
	if c.Allows(breaksInside) {
		if moved := layout.WithBreaksInside(); !slices.Equal(moved, layout) {
			layout = moved
			rule = breaksInside
		}
	}
	if !layout.IsApplied() && c.BeginIn(rule, f) {
		layout.Apply()
	}
}
