package interp

import (
	"sync"

	"github.com/llopt/llopt/pkg/arith"
)

// arena hands out slices that are released in the reverse order, as the frames of a stack are.
type arena[T any] struct{ items []T }

// take returns n items, which hold whatever they held before.
func (a *arena[T]) take(n int) []T {
	used := len(a.items)
	if cap(a.items)-used < n { // those who took some earlier keep the old array
		a.items = make([]T, used, 2*(used+n))
	}
	a.items = a.items[:used+n]
	return a.items[used : used+n : used+n]
}

func (a *arena[T]) used() int { return len(a.items) }

// release takes back all but the first so many items.
func (a *arena[T]) release(used int) { a.items = a.items[:used] }

// scratch is the memory that one run after another uses.
type scratch struct {
	registers arena[Scalar]
	actuals   arena[Typed]
	cells     arena[cell]

	buffer, madeUpCells []cell
	lanes               []arith.Int
	open                []uint64
	operands, phis      Value
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

// borrowScratch returns the function that gives it back.
func (t *thread) borrowScratch() (giveBack func()) {
	t.scratch = scratchPool.Get().(*scratch)
	t.registers.release(0)
	t.actuals.release(0)
	t.cells.release(0)
	return func() { scratchPool.Put(t.scratch) }
}
