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

// Repeated returns the header of the innermost loop that a terminator goes back to, or nil. Its hints
// are about that loop alone. Blocks have positions in reverse postorder from 1, or 0 if they do not count.
func Repeated(end *edit.Inst, position func(*edit.Block) int) (header *edit.Block) {
	latest := 0
	for _, target := range end.Targets() {
		if n := position(target); latest < n && n <= position(end.Block()) {
			header = target
			latest = n
		}
	}
	return header
}
