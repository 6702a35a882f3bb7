package dom

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/llopt/llopt/pkg/edit"
)

// Frontier returns the iterated dominance frontier of some blocks, ordered by
// ID: where a variable that they assign needs phis. It goes only through blocks
// that satisfy wanted, which must hold wherever the variable is live on entry.
// The method is Sreedhar and Gao's, deepest block first.
func (t *Tree) Frontier(defining []*edit.Block, wanted func(*edit.Block) bool) (frontier []*edit.Block) {
	t.findChildren()
	queue := &deepestFirst{depth: t.depth}
	queued := map[int32]bool{}
	placed := map[int32]bool{}
	walked := map[int32]bool{}
	enqueue := func(node int32) {
		if !queued[node] {
			queued[node] = true
			heap.Push(queue, node)
		}
	}
	for _, b := range defining {
		if t.Reaches(b) {
			enqueue(int32(b.ID()))
		}
	}
	for queue.Len() > 0 {
		root := heap.Pop(queue).(int32)
		for stack := []int32{root}; len(stack) > 0; {
			node := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if walked[node] {
				continue
			}
			walked[node] = true
			for _, succ := range t.cfg.Succs(int(node)) {
				if t.depth[succ] <= t.depth[root] && !placed[succ] && wanted(t.blocks[succ]) {
					placed[succ] = true
					frontier = append(frontier, t.blocks[succ])
					enqueue(succ)
				}
			}
			for _, child := range t.children.Succs(int(node)) {
				if wanted(t.blocks[child]) { // below any other, a later assignment is the one that counts
					stack = append(stack, child)
				}
			}
		}
	}
	slices.SortFunc(frontier, func(a, b *edit.Block) int { return cmp.Compare(a.ID(), b.ID()) })
	return frontier
}

type deepestFirst struct{ nodes, depth []int32 }

func (q *deepestFirst) Len() int           { return len(q.nodes) }
func (q *deepestFirst) Less(i, j int) bool { return q.depth[q.nodes[i]] > q.depth[q.nodes[j]] }
func (q *deepestFirst) Swap(i, j int)      { q.nodes[i], q.nodes[j] = q.nodes[j], q.nodes[i] }
func (q *deepestFirst) Push(node any)      { q.nodes = append(q.nodes, node.(int32)) }
func (q *deepestFirst) Pop() (node any) {
	node = q.nodes[len(q.nodes)-1]
	q.nodes = q.nodes[:len(q.nodes)-1]
	return node
}
