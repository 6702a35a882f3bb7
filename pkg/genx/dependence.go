package genx

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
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
	aliases := alias.New(first.Func())
	object := aliases.At(pointer, alias.Anywhere)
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
				entered[pred], work = true, append(work, stretch{pred, pred.Terminator()})
			}
		}
	}
	return false
}

// IsIdentityStore reports whether a store to a variable changes nothing: it stores what
// a load gave, perhaps with a region copied onto itself, and nothing has written since.
func IsIdentityStore(store *edit.Inst) bool {
	global := StoredGlobal(store)
	if global == nil || !isUnobserved(store) {
		return false
	}
	loads := []edit.Value{store.Operand(0)}
	if written, ok := RegionOf(loads[0]); ok && rowOf(loads[0]).IsRegionWrite() {
		write := loads[0].(*edit.Inst)
		read, ok := RegionOf(write.Operand(1))
		if written.Mask = nil; !ok || !rowOf(write.Operand(1)).IsRegionRead() || !read.Equal(written) {
			return false
		}
		loads = []edit.Value{write.Operand(0), write.Operand(1).(*edit.Inst).Operand(0)}
	}
	return !slices.ContainsFunc(loads, func(v edit.Value) bool {
		return LoadedGlobal(v) != global || MayWriteBetween(edit.As(v, op.Load), store, global)
	})
}
