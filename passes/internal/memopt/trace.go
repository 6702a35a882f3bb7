package memopt

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// listing holds the references of a block, and its place in a trace: a chain of
// blocks that always run together, such as those before and after an if.
type listing struct {
	references []reference
	length     int32 // in instructions; 0 until the block is listed

	previous, next *edit.Block
	// detour has the blocks that may run between the previous one and this.
	detour []*edit.Block
}

// link finds the block that runs exactly when b does, if a few blocks without a loop lead there.
func (o *optimizer) link(b *edit.Block) {
	const maxDetour = 12
	// waiting has a block once for each edge into it that has been crossed.
	detour, waiting := o.detour[:0], o.waiting[:0]
	waiting = appendExits(waiting, b)
	defer func() { o.detour, o.waiting = detour, waiting }()
	for len(waiting) > 0 && len(waiting) <= 2*maxDetour && len(detour) <= maxDetour {
		n := slices.IndexFunc(waiting, func(w *edit.Block) bool { return count(waiting, w) == len(w.Preds()) })
		if n < 0 || waiting[n] == b {
			return
		}
		next := waiting[n]
		waiting = slices.DeleteFunc(waiting, func(w *edit.Block) bool { return w == next })
		if len(waiting) == 0 {
			if own := &o.blocks[next.ID()]; own.previous == nil {
				o.blocks[b.ID()].next = next
				own.previous = b
				own.detour = slices.Clone(detour)
			}
			return
		}
		if len(next.Succs()) == 0 {
			return
		}
		detour = append(detour, next)
		waiting = appendExits(waiting, next)
	}
}

// appendExits leaves out the edges that are never taken, such as the default of a complete switch.
func appendExits(exits []*edit.Block, b *edit.Block) []*edit.Block {
	for _, succ := range b.Succs() {
		if succ.First().Op() != op.Unreachable {
			exits = append(exits, succ)
		}
	}
	return exits
}

func count(blocks []*edit.Block, b *edit.Block) (n int) {
	for _, other := range blocks {
		if other == b {
			n++
		}
	}
	return n
}

// trace returns the references of the trace that starts at b. Those of its
// detours are there only as obstacles: they belong to traces of their own.
func (o *optimizer) trace(b *edit.Block) []reference {
	if own := &o.blocks[b.ID()]; own.next == nil {
		return own.references
	}
	references := o.joined[:0]
	start := int32(0)
	add := func(l *listing, movable bool) {
		for _, r := range l.references {
			r.position += start
			r.obstacle = 0
			if !movable {
				r.lane = 0
			}
			references = append(references, r)
		}
		start += l.length
	}
	for ; b != nil; b = o.blocks[b.ID()].next {
		for _, other := range o.blocks[b.ID()].detour {
			add(&o.blocks[other.ID()], false)
		}
		add(&o.blocks[b.ID()], true)
	}
	o.joined = references
	return references
}
