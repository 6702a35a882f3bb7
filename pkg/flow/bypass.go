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
	if !CanBypass(b) || b.Terminator().Attachment(LoopHints) != nil {
		return false
	}
	succ := b.SoleSucc()
	preds := slices.Clone(b.Preds())
	for phi := range succ.Phis() {
		for _, pred := range preds {
			phi.AddIncoming(through(phi, b, pred), pred)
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

// CanBypass reports whether Bypass works, once the block has no hints of a loop.
func CanBypass(b *edit.Block) bool {
	succ := b.SoleSucc()
	if b.FirstNonPhi().Op() != op.Br || succ == b || len(b.Preds()) == 0 || b.IsAddressTaken() ||
		!b.CanSplitPreds(func(*edit.Block) bool { return true }) || !onlyFeedsPhis(b) {
		return false
	}
	for phi := range succ.Phis() {
		for _, pred := range b.Preds() {
			if direct := phi.Incoming(pred); direct != nil && !irx.Same(direct, through(phi, b, pred)) {
				return false
			}
		}
	}
	return true
}

// through returns what a phi takes from b, on the way that comes to b from pred.
func through(phi *edit.Inst, b, pred *edit.Block) edit.Value {
	if own := edit.As(phi.Incoming(b), op.Phi); own != nil && own.Block() == b {
		return own.Incoming(pred)
	}
	return phi.Incoming(b)
}
