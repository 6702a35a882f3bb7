// Package loops finds the natural loops of a function and how they nest.
// A cycle that can be entered at more than one block is no loop.
package loops

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
)

// Forest holds the loops of a function.
type Forest struct {
	// All lists each loop before those inside it, and siblings in reverse postorder.
	All       []*Loop
	innermost []*Loop // by block ID
}

// Of returns the loops of f, which are kept until its control flow changes.
func Of(f *edit.Func) *Forest { return edit.Memo(f, f.FlowEdits(), find) }

// Innermost returns the deepest loop that contains b, or nil.
func (forest *Forest) Innermost(b *edit.Block) *Loop {
	if b.ID() >= len(forest.innermost) {
		return nil
	}
	return forest.innermost[b.ID()]
}

// HeadedBy returns the loop whose header is b, or nil.
func (forest *Forest) HeadedBy(b *edit.Block) *Loop {
	if l := forest.Innermost(b); l != nil && l.Header == b {
		return l
	}
	return nil
}

func find(f *edit.Func) *Forest {
	forest := &Forest{}
	if !jumpsBack(f) {
		return forest
	}
	tree := dom.Of(f)
	forest.innermost = make([]*Loop, f.NumBlocks())
	for _, header := range slices.Backward(tree.Order()) {
		forest.claim(header, tree)
	}
	forest.arrange(tree.Order())
	return forest
}

// jumpsBack reports whether some edge goes against the printed order, as one of every cycle must.
func jumpsBack(f *edit.Func) bool {
	seen := make([]bool, f.NumBlocks())
	for b := range f.Blocks() {
		seen[b.ID()] = true
		if slices.ContainsFunc(b.Succs(), func(succ *edit.Block) bool { return seen[succ.ID()] }) {
			return true
		}
	}
	return false
}

// claim walks back from the latches of a header, if it has any. Inner loops are
// known by now, and the walk steps over each as a whole.
func (forest *Forest) claim(header *edit.Block, tree *dom.Tree) {
	var work []*edit.Block
	for _, pred := range header.Preds() {
		if tree.Reaches(pred) && tree.Dominates(header, pred) {
			work = append(work, pred)
		}
	}
	if work == nil {
		return
	}
	l := &Loop{Header: header, forest: forest}
	forest.innermost[header.ID()] = l
	for len(work) > 0 {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if inner := forest.innermost[b.ID()].root(); inner == nil && tree.Reaches(b) {
			forest.innermost[b.ID()] = l
			work = append(work, b.Preds()...)
		} else if inner != nil && inner != l {
			inner.Parent = l
			inner.shortcut = l
			work = append(work, inner.Header.Preds()...)
		}
	}
}

// root returns the outermost loop around l that is known so far, and shortens the way there.
func (l *Loop) root() *Loop {
	for l != nil && l.shortcut != nil {
		if above := l.shortcut.shortcut; above != nil {
			l.shortcut = above
		}
		l = l.shortcut
	}
	return l
}

// arrange gives each loop an interval of one list of blocks, inside that of its parent.
func (forest *Forest) arrange(order []*edit.Block) {
	total := 0
	for _, b := range slices.Backward(order) {
		if l := forest.innermost[b.ID()]; l != nil {
			l.size++
			total++
			if l.Header == b && l.Parent != nil {
				l.Parent.size += l.size
			}
		}
	}
	storage := make([]*edit.Block, total)
	used := 0
	for _, b := range order {
		l := forest.innermost[b.ID()]
		if l == nil {
			continue
		}
		if l.Header == b {
			if parent := l.Parent; parent == nil {
				l.start = used
				used += l.size
			} else {
				l.start = parent.start + len(parent.blocks)
				parent.blocks = parent.blocks[:len(parent.blocks)+l.size]
			}
			l.blocks = storage[l.start : l.start : l.start+l.size]
			forest.All = append(forest.All, l)
		}
		l.blocks = append(l.blocks, b)
	}
}
