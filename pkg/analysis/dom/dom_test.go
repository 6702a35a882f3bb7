package dom_test

import (
	"slices"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
)

// eachTree calls try with random graphs, their blocks by number, and their dominators.
func eachTree(t *testing.T, try func(t *testing.T, g irtest.Graph, blocks []*edit.Block, tree *dom.Tree)) {
	irtest.EachFlow(300, func(g irtest.Graph, source string) {
		f := irtest.Func(t, source)
		try(t, g, slices.Collect(f.Blocks()), dom.Of(f))
		if t.Failed() {
			t.Fatal("in the graph", g)
		}
	})
}

func TestDominatorsAgreeWithTheDefinition(t *testing.T) {
	eachTree(t, func(t *testing.T, g irtest.Graph, blocks []*edit.Block, tree *dom.Tree) {
		for a, above := range blocks {
			for b, below := range blocks {
				if got := tree.Dominates(above, below); got != g.Dominates(a, b) {
					t.Errorf("Dominates(%d, %d) = %v", a, b, got)
				}
				if parent := tree.Parent(below); parent != nil && a != b && g.Dominates(a, b) != g.Dominates(a, parent.ID()) {
					t.Errorf("%d is not the closest dominator of %d", parent.ID(), b)
				}
				if tree.Reaches(below) && g.Dominates(a, b) && slices.Index(tree.Order(), above) > slices.Index(tree.Order(), below) {
					t.Errorf("Order has %d before its dominator %d", b, a)
				}
			}
		}
	})
}

func TestPostDominatorsAgreeWithTheDefinition(t *testing.T) {
	eachTree(t, func(t *testing.T, g irtest.Graph, blocks []*edit.Block, _ *dom.Tree) {
		tree := dom.PostOf(blocks[0].Func())
		last := len(g) - 1
		for a := range g {
			for b := range g {
				escapes := false
				for exit := range g {
					escapes = escapes || (exit == last || !g.Reaches(exit, last, -1)) && g.Reaches(b, exit, a)
				}
				if got := tree.Dominates(blocks[a], blocks[b]); got == escapes {
					t.Errorf("Dominates(%d, %d) = %v", a, b, got)
				}
			}
		}
	})
}

func TestFrontierAgreesWithTheDefinition(t *testing.T) {
	eachTree(t, func(t *testing.T, g irtest.Graph, blocks []*edit.Block, tree *dom.Tree) {
		for start := range g {
			var want []*edit.Block
			for work := []int{start}; len(work) > 0; work = work[1:] {
				for from, succs := range g {
					for _, to := range succs {
						if a := work[0]; g.Reaches(0, from, -1) && g.Dominates(a, from) && (a == to || !g.Dominates(a, to)) && !slices.Contains(want, blocks[to]) {
							want = append(want, blocks[to])
							work = append(work, to)
						}
					}
				}
			}
			slices.SortFunc(want, func(a, b *edit.Block) int { return a.ID() - b.ID() })
			if got := tree.Frontier(blocks[start:start+1], func(*edit.Block) bool { return true }); !slices.Equal(got, want) {
				t.Errorf("the frontier of %d is %v, want %v", start, got, want)
			}
		}
	})
}

func TestCommonInstIsTheLastThatComesBeforeAll(t *testing.T) {
	eachTree(t, func(t *testing.T, g irtest.Graph, blocks []*edit.Block, tree *dom.Tree) {
		before := func(a, b *edit.Inst) bool {
			return g.Dominates(a.Block().ID(), b.Block().ID()) && (a.Block() != b.Block() || !b.Precedes(a) || !tree.Reaches(b.Block()))
		}
		all := slices.Collect(blocks[0].Func().Insts())
		for n := range all {
			chosen := []*edit.Inst{all[n], all[(n*7+3)%len(all)], all[(n+1)%len(all)]}
			var want *edit.Inst
			for _, i := range all {
				if tree.Reaches(i.Block()) && before(i, chosen[0]) && before(i, chosen[1]) && before(i, chosen[2]) && (want == nil || before(want, i)) {
					want = i
				}
			}
			if !slices.ContainsFunc(chosen, func(i *edit.Inst) bool { return tree.Reaches(i.Block()) }) {
				want = nil
			}
			if got := tree.CommonInst(chosen...); got != want {
				t.Errorf("CommonInst(%v) = %v, want %v", chosen, got, want)
			}
		}
	})
}
