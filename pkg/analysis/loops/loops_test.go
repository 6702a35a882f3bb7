package loops_test

import (
	"slices"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/loops"
)

// isInLoop answers from the definition: b reaches a back edge to the header without passing the header.
func isInLoop(g irtest.Graph, header, b int) bool {
	for latch, succs := range g {
		if slices.Contains(succs, header) && g.Reaches(0, latch, -1) && g.Dominates(header, latch) &&
			g.Reaches(0, b, -1) && (b == header || g.Reaches(b, latch, header)) {
			return true
		}
	}
	return false
}

func TestLoopsAgreeWithTheDefinition(t *testing.T) {
	nested := 0
	irtest.EachFlow(1000, func(g irtest.Graph, source string) {
		f := irtest.Func(t, source)
		blocks := slices.Collect(f.Blocks())
		forest := loops.Of(f)
		for header := range g {
			l := forest.HeadedBy(blocks[header])
			if (l != nil) != isInLoop(g, header, header) {
				t.Fatalf("%v: HeadedBy(%d) = %v", g, header, l)
			}
			if l == nil {
				continue
			}
			for b, block := range blocks {
				if want := isInLoop(g, header, b); l.Contains(block) != want || slices.Contains(l.Blocks(), block) != want {
					t.Fatalf("%v: whether loop %d has block %d should be %v", g, header, b, want)
				}
				if b != header && isInLoop(g, b, header) != (l.Parent != nil && isInLoop(g, b, l.Parent.Header.ID())) {
					t.Fatalf("%v: loop %d has the wrong parent", g, header)
				}
			}
			if l.Parent != nil {
				nested++
				if slices.Index(forest.All, l.Parent) > slices.Index(forest.All, l) {
					t.Fatalf("%v: loop %d is listed before its parent", g, header)
				}
			}
		}
	})
	if nested < 100 {
		t.Errorf("only %d nested loops were tried", nested)
	}
}
