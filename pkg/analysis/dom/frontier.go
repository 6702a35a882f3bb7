package dom

import (
	"cmp"
	"slices"

	"github.com/llopt/llopt/pkg/edit"
)

// Frontier returns the iterated dominance frontier of some blocks, ordered by
// ID: where a variable that they assign may need phis. It goes only through blocks
// that satisfy wanted, which may be nil. Its time depends on the answer, not on the function.
func (t *Tree) Frontier(defining []*edit.Block, wanted func(*edit.Block) bool) (frontier []*edit.Block) {
	if t.joins == nil {
		t.findJoins()
	}
	j := t.joins
	j.round++
	work := slices.DeleteFunc(slices.Clone(defining), func(b *edit.Block) bool { return !t.Reaches(b) })
	for len(work) > 0 {
		node := work[len(work)-1].ID()
		work = work[:len(work)-1]
		first := t.tree.First[node]
		j.search(1, 0, j.leaves, j.starts[first], j.starts[first+t.tree.Size[node]], t.depth[node], func(target int32) {
			if b := t.blocks[target]; j.placed[target] != j.round && (wanted == nil || wanted(b)) {
				j.placed[target] = j.round
				frontier = append(frontier, b)
				work = append(work, b)
			}
		})
	}
	slices.SortFunc(frontier, func(a, b *edit.Block) int { return cmp.Compare(a.ID(), b.ID()) })
	return frontier
}

// joins has the edges that are not in the tree, in the preorder of their sources. The
// frontier of a block is the targets, no deeper than it, of those that leave from its subtree.
type joins struct {
	targets []int32
	starts  []int32 // by preorder position, the first edge from there on
	// shallowest is a binary heap over the edges, with the least depth of a target in each range.
	shallowest []int32
	leaves     int32
	placed     []int32 // by ID, the last round that found the block
	round      int32
}

func (t *Tree) findJoins() {
	t.findChildren()
	j := &joins{placed: make([]int32, len(t.blocks)), leaves: 1}
	byPreorder := make([]int32, t.tree.Size[t.root])
	for node := range t.blocks {
		if t.tree.Reaches(node) {
			byPreorder[t.tree.First[node]] = int32(node)
		}
	}
	for _, node := range byPreorder {
		j.starts = append(j.starts, int32(len(j.targets)))
		for _, succ := range t.cfg.Succs(int(node)) {
			if t.tree.Parent[succ] != node {
				j.targets = append(j.targets, succ)
			}
		}
	}
	j.starts = append(j.starts, int32(len(j.targets)))
	for int(j.leaves) < len(j.targets) {
		j.leaves *= 2
	}
	j.shallowest = make([]int32, 2*j.leaves)
	for n, target := range j.targets {
		j.shallowest[int(j.leaves)+n] = t.depth[target]
	}
	for n := j.leaves - 1; n > 0; n-- {
		j.shallowest[n] = min(j.shallowest[2*n], j.shallowest[2*n+1])
	}
	t.joins = j
}

// search reports the edges from first up to end whose targets are within a depth.
// It looks under one node of the heap, which covers the edges from low up to high.
func (j *joins) search(node, low, high, first, end, depth int32, found func(target int32)) {
	switch {
	case high <= first || end <= low || j.shallowest[node] > depth:
	case node >= j.leaves:
		found(j.targets[low])
	default:
		middle := (low + high) / 2
		j.search(2*node, low, middle, first, end, depth, found)
		j.search(2*node+1, middle, high, first, end, depth, found)
	}
}
