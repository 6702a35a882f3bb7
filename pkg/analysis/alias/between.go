package alias

import (
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
)

// MayWriteBetween reports whether the object that a pointer is based on may change
// between two instructions, in whichever order they come. If neither is on every
// path to the other, it answers true. The pointer must be available at both.
func MayWriteBetween(first, second *edit.Inst, pointer edit.Value) bool {
	tree := dom.Of(first.Func())
	switch tree.CommonInst(first, second) {
	case first:
	case second:
		first, second = second, first
	default:
		return true
	}
	aliases := New(first.Func())
	object := aliases.At(pointer, Anywhere)
	// Each stretch is walked backwards. The later block is walked again, whole, if a loop leads back to it.
	entered := map[*edit.Block]bool{}
	type stretch struct {
		block *edit.Block
		last  *edit.Inst
	}
	for work := []stretch{{second.Block(), second.Prev()}}; len(work) > 0 && first != second; work = work[1:] {
		i := work[0].last
		for ; i != nil && i != first; i = i.Prev() {
			if aliases.MayWrite(i, &object) {
				return true
			}
		}
		for _, pred := range work[0].block.Preds() {
			if i == nil && !entered[pred] && tree.Reaches(pred) {
				entered[pred] = true
				work = append(work, stretch{pred, pred.Terminator()})
			}
		}
	}
	return false
}
