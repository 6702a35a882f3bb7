package flow

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
)

// SplitEdge puts a new block on edge n of a terminator. On a back edge
// that block becomes a latch, and gets the loop's hints.
func SplitEdge(end *edit.Inst, n int) *edit.Block {
	hints := end.Attachment(LoopHints)
	header := end.Targets()[n]
	if hints == nil {
		return end.SplitEdge(n, "")
	}
	l := loops.Of(end.Func()).HeadedBy(header)
	repeats := l != nil && l.Contains(end.Block()) && l.OwnsHints(end.Block())
	middle := end.SplitEdge(n, "")
	if repeats {
		middle.Terminator().SetAttachment(LoopHints, hints)
		if !slices.Contains(end.Targets(), header) {
			end.SetAttachment(LoopHints, nil)
		}
	}
	return middle
}
