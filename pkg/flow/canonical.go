// Package flow holds the edits of control flow that build on dominators and
// loops, or that must repair phis: canonical loops, loop-closed SSA form and bypasses.
package flow

import (
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
)

// LoopHints is the attachment under which a latch holds the hints of its loop.
const LoopHints = "llvm.loop"

// CanHavePreheader reports whether Preheader works on l.
func CanHavePreheader(l *loops.Loop) bool { return l.Header.CanSplitPreds(l.Excludes) }

// Preheader returns the preheader of l, and adds one if need be.
func Preheader(l *loops.Loop) *edit.Block {
	if existing := l.Preheader(); existing != nil {
		return existing
	}
	dropLoopValuesOnEntry(l)
	preheader := l.Header.SplitPreds(l.Excludes, l.Header.Prev(), edit.Suffixed(l.Header.Name(), ".preheader"), ".ph")
	l.Parent.Adopt(preheader)
	return preheader
}

// dropLoopValuesOnEntry keeps a preheader from using values of its own loop. Only
// an unreachable block can bring one to the header from outside, so any value will do.
func dropLoopValuesOnEntry(l *loops.Loop) {
	for phi := range l.Header.Phis() {
		for n, pred := range phi.Targets() {
			if l.Excludes(pred) && !l.IsInvariant(phi.Operand(n)) {
				phi.SetOperand(n, irx.Undef(phi.Type()))
			}
		}
	}
}

// CanMergeLatches reports whether MergeLatches works on l.
func CanMergeLatches(l *loops.Loop) bool { return l.Header.CanSplitPreds(l.Contains) }

// MergeLatches leads every back edge of l through a new block, which takes over the loop's hints.
func MergeLatches(l *loops.Loop) *edit.Block {
	latches := l.Latches()
	var hints metadata.MDNode
	for _, latch := range latches {
		if own := latch.Terminator().Attachment(LoopHints); own != nil && l.OwnsHints(latch) {
			latch.Terminator().SetAttachment(LoopHints, nil)
			if hints == nil {
				hints = own
			}
		}
	}
	merged := l.Header.SplitPreds(l.Contains, latches[0], edit.Suffixed(l.Header.Name(), ".backedge"), ".be")
	merged.Terminator().SetAttachment(LoopHints, hints)
	l.Adopt(merged)
	return merged
}
