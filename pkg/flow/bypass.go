package flow

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Bypass erases a block that holds nothing but phis and a plain branch. Its
// predecessors go straight to its successor, whose phis are repaired. It changes
// nothing and returns false if some phi could not then tell two ways apart,
// or if the block is needed for its address, its values or a loop's hints.
func Bypass(b *edit.Block) bool {
	branch := b.FirstNonPhi()
	succ := b.SoleSucc()
	if branch.Op() != op.Br || succ == b || len(b.Preds()) == 0 || b.IsAddressTaken() || branch.Attachment(LoopHints) != nil ||
		!b.CanSplitPreds(func(*edit.Block) bool { return true }) || !onlyFeedsPhis(b) {
		return false
	}
	preds := slices.Clone(b.Preds())
	through := func(phi *edit.Inst, pred *edit.Block) edit.Value {
		if own := edit.As(phi.Incoming(b), op.Phi); own != nil && own.Block() == b {
			return own.Incoming(pred)
		}
		return phi.Incoming(b)
	}
	for phi := range succ.Phis() {
		for _, pred := range preds {
			if direct := phi.Incoming(pred); direct != nil && !irx.Same(direct, through(phi, pred)) {
				return false
			}
		}
	}
	for phi := range succ.Phis() {
		for _, pred := range preds {
			phi.AddIncoming(through(phi, pred), pred)
		}
	}
	for _, pred := range slices.Backward(preds) {
		pred.Terminator().ReplaceTarget(b, succ)
	}
	b.Erase()
	return true
}

// onlyFeedsPhis reports whether the phis of b are used on the edge out of it alone.
func onlyFeedsPhis(b *edit.Block) bool {
	for phi := range b.Phis() {
		if phi.Escapes() {
			return false
		}
	}
	return true
}
