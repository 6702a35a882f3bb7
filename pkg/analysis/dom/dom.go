// Package dom computes dominators and post-dominators.
package dom

import (
	"slices"

	"github.com/llopt/llopt/internal/graph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// Tree is a dominator or post-dominator tree. It describes the blocks and edges
// as they were when it was made, and counts a later block as unreachable.
type Tree struct {
	blocks   []*edit.Block // by ID; for post-dominators the last node is a common exit
	cfg      graph.Graph
	tree     *graph.Dominators
	root     int
	order    []*edit.Block
	children *graph.Graph
	depth    []int32
	joins    *joins
}

// Of returns the dominator tree of f, which is kept until its control flow changes.
func Of(f *edit.Func) *Tree {
	return edit.Memo(f, f.FlowEdits(), func(f *edit.Func) *Tree {
		t := newTree(f, (*edit.Block).Succs)
		t.root = f.Entry().ID()
		t.tree = t.cfg.Dominators(t.root)
		return t
	})
}

type postTree Tree

// PostOf returns the post-dominator tree of f. A block from which no exit can
// be reached counts as an exit itself, so nothing else post-dominates it.
func PostOf(f *edit.Func) *Tree {
	return (*Tree)(edit.Memo(f, f.FlowEdits(), func(f *edit.Func) *postTree {
		t := newTree(f, (*edit.Block).Preds)
		t.root = len(t.blocks)
		t.blocks = append(t.blocks, nil)
		t.cfg.AddNode()
		for b := range f.Blocks() {
			if len(b.Succs()) == 0 {
				t.cfg.AddEdge(b.ID())
			}
		}
		exits := make([]bool, len(t.blocks))
		t.cfg.Walk(t.root, func(node, _ int) { exits[node] = true }, func(int) {})
		for b := range f.Blocks() {
			if !exits[b.ID()] {
				t.cfg.AddEdge(b.ID())
			}
		}
		t.tree = t.cfg.Dominators(t.root)
		return (*postTree)(t)
	}))
}

func newTree(f *edit.Func, edges func(*edit.Block) []*edit.Block) *Tree {
	t := &Tree{blocks: make([]*edit.Block, f.NumBlocks(), f.NumBlocks()+1)}
	for b := range f.Blocks() {
		t.blocks[b.ID()] = b
	}
	t.cfg.Grow(len(t.blocks)+1, 3*len(t.blocks)/2)
	for _, b := range t.blocks {
		t.cfg.AddNode()
		if b != nil {
			for _, next := range edges(b) {
				t.cfg.AddEdge(next.ID())
			}
		}
	}
	return t
}

// Reaches reports whether b is in the tree: for dominators, whether the entry leads to it.
func (t *Tree) Reaches(b *edit.Block) bool {
	return b.ID() < len(t.blocks) && t.blocks[b.ID()] == b && t.tree.Reaches(b.ID())
}

// Dominates reports whether every path to b passes a, which holds if they are
// the same block or nothing reaches b.
func (t *Tree) Dominates(a, b *edit.Block) bool {
	return !t.Reaches(b) || t.Reaches(a) && t.tree.Dominates(a.ID(), b.ID())
}

// Parent returns the immediate dominator of b, or nil.
func (t *Tree) Parent(b *edit.Block) *edit.Block {
	if !t.Reaches(b) || b.ID() == t.root {
		return nil
	}
	return t.blocks[t.tree.Parent[b.ID()]]
}

// Common returns the closest block that dominates both, or nil.
func (t *Tree) Common(a, b *edit.Block) *edit.Block {
	if !t.Reaches(a) {
		a, b = b, a
	}
	for a != nil && !t.Dominates(a, b) {
		a = t.Parent(a)
	}
	return a
}

// Available reports whether v is defined on every path to the place before an instruction.
func (t *Tree) Available(v edit.Value, at *edit.Inst) bool {
	def, ok := v.(*edit.Inst)
	switch {
	case !ok || !t.Reaches(at.Block()):
		return true
	case def.Op() == op.Invoke:
		normal := def.Targets()[0]
		return normal.SolePred() != nil && t.Dominates(normal, at.Block())
	case def.Block() == at.Block():
		return def.Precedes(at)
	}
	return t.Dominates(def.Block(), at.Block())
}

// Order returns the blocks of the tree in reverse postorder, in which each
// comes after its dominators. The caller must not change the slice.
func (t *Tree) Order() []*edit.Block {
	if t.order == nil {
		t.cfg.Walk(t.root, func(int, int) {}, func(node int) {
			if t.blocks[node] != nil {
				t.order = append(t.order, t.blocks[node])
			}
		})
		slices.Reverse(t.order)
	}
	return t.order
}

func (t *Tree) findChildren() {
	if t.children != nil {
		return
	}
	var parents graph.Graph
	parents.Grow(len(t.blocks), len(t.blocks))
	for _, parent := range t.tree.Parent {
		parents.AddNode()
		if parent >= 0 {
			parents.AddEdge(int(parent))
		}
	}
	t.children = parents.Reversed()
	t.depth = make([]int32, len(t.blocks))
	t.children.Walk(t.root, func(node, parent int) {
		if parent >= 0 {
			t.depth[node] = t.depth[parent] + 1
		}
	}, func(int) {})
}

// Walk goes through the tree depth first. It calls enter on a block
// before those that it dominates, and leave after them.
func (t *Tree) Walk(enter, leave func(*edit.Block)) {
	t.findChildren()
	visit := func(node int, f func(*edit.Block)) {
		if b := t.blocks[node]; b != nil {
			f(b)
		}
	}
	t.children.Walk(t.root, func(node, _ int) { visit(node, enter) }, func(node int) { visit(node, leave) })
}
