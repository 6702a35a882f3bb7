package dom

import "github.com/llopt/llopt/pkg/edit"

// Preorder numbers the blocks of the tree so that those which b dominates follow it without a gap.
func (t *Tree) Preorder(b *edit.Block) int { return int(t.tree.First[b.ID()]) }

// CommonInst returns the last instruction that is one of these or comes before
// each on every path. It ignores those that nothing reaches, and returns nil if none is left.
func (t *Tree) CommonInst(insts ...*edit.Inst) (common *edit.Inst) {
	for _, i := range insts {
		if !t.Reaches(i.Block()) {
			continue
		}
		if common == nil {
			common = i
		}
		switch block := t.Common(common.Block(), i.Block()); {
		case block == i.Block() && (block != common.Block() || i.Precedes(common)):
			common = i
		case block != common.Block():
			common = block.Terminator()
		}
	}
	return common
}

// Arrange puts all reachable blocks, given in some reverse postorder, in a preorder of the tree that is one too.
func (t *Tree) Arrange(order []*edit.Block) []*edit.Block {
	arranged := make([]*edit.Block, len(order))
	next := make([]int32, len(t.blocks)) // by ID, the place of the next child
	for _, b := range order {
		var place int32
		if parent := t.tree.Parent[b.ID()]; parent >= 0 {
			place = next[parent]
			next[parent] += t.tree.Size[b.ID()]
		}
		arranged[place] = b
		next[b.ID()] = place + 1
	}
	return arranged
}
