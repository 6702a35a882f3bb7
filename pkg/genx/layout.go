package genx

import (
	"slices"

	"github.com/llopt/llopt/internal/graph"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/target/known"
)

// Layout is an order of all the blocks of a function, with the entry first.
type Layout []*edit.Block

// FallThrough returns a reverse postorder in which a block is followed by a successor
// that does work rather than by one that only branches. Unreachable blocks come last.
func FallThrough(f *edit.Func) Layout {
	byID := make([]*edit.Block, f.NumBlocks())
	for b := range f.Blocks() {
		byID[b.ID()] = b
	}
	var cfg graph.Graph
	for _, b := range byID {
		cfg.AddNode()
		if b == nil {
			continue
		}
		for _, empty := range []bool{true, false} { // what is walked first comes out last
			for _, succ := range b.Succs() {
				if succ.First().Op().IsTerminator() == empty {
					cfg.AddEdge(succ.ID())
				}
			}
		}
	}
	var layout Layout
	cfg.Walk(f.Entry().ID(), func(int, int) {}, func(id int) {
		layout = append(layout, byID[id])
		byID[id] = nil
	})
	slices.Reverse(layout)
	for b := range f.Blocks() {
		if byID[b.ID()] != nil {
			layout = append(layout, b)
		}
	}
	return layout
}

// LoopsTogether is FallThrough with the blocks of each loop next to each other, behind its header.
func LoopsTogether(f *edit.Func) Layout {
	forest := loops.Of(f)
	return FallThrough(f).regrouped(func(b *edit.Block) *edit.Block {
		l := forest.Innermost(b)
		if l != nil && l.Header == b {
			l = l.Parent
		}
		if l == nil {
			return nil
		}
		return l.Header
	})
}

// WithBreaksInside moves each block that a loop leaves through, on its way to where
// several exits meet, right behind the branch to it. Lanes that leave early then run
// it as they go. Breaks stay where one of them has a SIMD goto or join.
func (layout Layout) WithBreaksInside() Layout {
	forest := loops.Of(layout[0].Func())
	breaks := map[*edit.Block]bool{}
	for _, join := range layout {
		for _, b := range breaksInto(join, forest) {
			breaks[b] = true
		}
	}
	return layout.regrouped(func(b *edit.Block) *edit.Block {
		if breaks[b] {
			return b.SolePred()
		}
		return nil
	})
}

func breaksInto(join *edit.Block, forest *loops.Forest) (breaks []*edit.Block) {
	around := forest.Innermost(join)
	isWithin := func(b *edit.Block) bool { return around == nil || around.Contains(b) }
	if len(join.Preds()) < 2 {
		return nil
	}
	for _, pred := range join.Preds() {
		if !isWithin(pred) {
			return nil
		}
		if exiting := pred.SolePred(); exiting != nil && forest.Innermost(pred) == around &&
			forest.Innermost(exiting) != around && isWithin(exiting) {
			if hasSIMDFlow(pred) {
				return nil
			}
			breaks = append(breaks, pred)
		}
	}
	return breaks
}

func hasSIMDFlow(b *edit.Block) bool {
	for i := range b.Insts() {
		if row := i.Known(); row == known.SIMDGoto || row == known.SIMDJoin {
			return true
		}
	}
	return false
}

// regrouped puts each block that has a leader behind it, with its own followers behind that in turn.
func (layout Layout) regrouped(leader func(*edit.Block) *edit.Block) Layout {
	followers := map[*edit.Block][]*edit.Block{}
	for _, b := range slices.Backward(layout) {
		first := leader(b)
		followers[first] = append(followers[first], b)
	}
	result := make(Layout, 0, len(layout))
	for stack := followers[nil]; len(stack) > 0; {
		b := stack[len(stack)-1]
		result = append(result, b)
		stack = append(stack[:len(stack)-1], followers[b]...)
	}
	return result
}

// IsApplied reports whether the blocks stand in this order.
func (layout Layout) IsApplied() bool {
	return slices.Equal(layout, slices.Collect(layout[0].Func().Blocks()))
}

// Apply puts the blocks in this order.
func (layout Layout) Apply() {
	for n, b := range layout[1:] {
		b.MoveAfter(layout[n])
	}
}
