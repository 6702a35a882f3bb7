// Package branch makes, removes and turns round branches, and moves accesses across them.
package branch

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{
		flattenSwitchPass, andToBranchPass, nanHandlingPass, cleanPhiPass, mergeWritesPass, sinkLoadPass, insertBranchPass,
	}
}

// reach bounds how many instructions a rule looks through in one block, which keeps it linear.
const reach = 1024

// lastToFirst calls rewrite on the instructions with an opcode. Splitting a block
// costs as much as follows the split, so going backwards moves each instruction once.
func lastToFirst(c *pass.Context, f *edit.Func, code op.Code, rewrite func(*pass.Context, *edit.Inst)) {
	for _, i := range slices.Backward(f.Find(code)) {
		if !i.IsErased() {
			rewrite(c, i)
		}
	}
}

// sinkInto moves into an arm what its sole predecessor computes for that arm
// alone. It looks at the instructions after stop, which may be nil.
func sinkInto(arm *edit.Block, stop *edit.Inst) {
	harmless := known.Reads | known.Traps
	i := arm.SolePred().Terminator().Prev()
	for n := 0; i != nil && i != stop && !i.IsPhi() && n < reach; n++ {
		previous := i.Prev()
		effects := i.Effects()
		if effects.Any(known.Writes | known.Synchronizes) {
			harmless = known.Traps
		} else if !effects.Any(^harmless) && i.Op() != op.Alloca && i.IsCopyable() && isOnlyUsedIn(i, arm) {
			i.Sink(arm.First())
		}
		i = previous
	}
}

func isOnlyUsedIn(i *edit.Inst, b *edit.Block) bool {
	for use := range i.Uses() {
		if use.Block() != b {
			return false
		}
	}
	return i.NumUses() > 0
}

// A typed access has a resource and four coordinates, and a write then has its four channels.
const (
	placeArgs = 5
	channels  = 4
)

// matchingRead returns the function that reads what i writes, or nil if i is no typed write.
func matchingRead(i *edit.Inst) *known.Func {
	if i == nil || i.NumOperands() != placeArgs+channels+1 {
		return nil
	}
	switch i.KnownAndFitting() {
	case known.TypedWrite:
		return known.TypedRead
	case known.TypedWriteMS:
		return known.TypedReadMS
	}
	return nil
}
