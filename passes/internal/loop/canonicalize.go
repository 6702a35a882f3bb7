package loop

import (
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/pass"
)

var canonicalizePass = &pass.Pass{
	Name: "igc-loop-canonicalization",
	Doc: "Gives each loop one way in and one way back, and lets values leave it only through phis (LCSSA form). " +
		"Unlike in IGC, the hints on a branch that repeats two loops stay with the inner one.",
	Rules: []*pass.Rule{addPreheader, mergeBackEdges, closeValue},
	Func: func(c *pass.Context, f *edit.Func) {
		eachLoop(canonicalize)(c, f)
		flow.CloseLoops(f, func(def *edit.Inst) bool { return c.Begin(closeValue, def) })
	},
}

const splittable = "No such edge comes from an indirectbr or callbr, and the header is no exception pad."

var addPreheader = &pass.Rule{
	Name:     "preheader",
	Identity: "edges into a loop => edges into a block that goes only to the header",
	When:     splittable,
}

var mergeBackEdges = &pass.Rule{
	Name:     "single-back-edge",
	Identity: "several back edges => edges into one latch",
	When:     splittable,
}

var closeValue = &pass.Rule{
	Name:     "exit-phi",
	Identity: "use of x after its loop => use of phi [x] at the exit",
	When:     "Such phis do not yet have four operands for each value of the function, and 4,096 more.",
}

func canonicalize(c *pass.Context, l *loops.Loop) {
	at := l.Header.FirstNonPhi()
	if l.Preheader() == nil {
		if !flow.CanHavePreheader(l) {
			c.Missed(addPreheader, at, "an edge into the loop cannot be split")
		} else if c.Begin(addPreheader, at) {
			flow.Preheader(l)
		}
	}
	if len(l.Latches()) > 1 {
		if !flow.CanMergeLatches(l) {
			c.Missed(mergeBackEdges, at, "a back edge cannot be split")
		} else if c.Begin(mergeBackEdges, at) {
			flow.MergeLatches(l)
		}
	}
}
