package interp

import (
	"slices"

	"github.com/llopt/llopt/pkg/target/known"
)

// Event is something that the outside can see: a call with effects, a volatile
// or atomic access, or the return.
type Event struct {
	Name string
	Args []Typed
	// Changes lists the bytes, among those that the event can see, that were
	// written since an event last could.
	Changes []Change
}

// Change is a byte that was written. A negative Object stands for the local
// variable that the argument of that number, from 1, points to.
type Change struct {
	Place
	was, now cell
}

// Now returns what the byte holds.
func (c Change) Now() Scalar { return c.now.scalar() }

// Was returns what the byte held before, if the run ever looked.
func (c Change) Was() (Scalar, bool) { return c.was.scalar(), c.was.flags&present != 0 }

// observe returns the changes to some shared objects, and starts their journals afresh.
func (t *thread) observe(objects []*object) (changes []Change) {
	for _, o := range objects {
		if o == nil {
			continue
		}
		for _, change := range o.journal {
			t.pieces(span{o, change.Offset, 1}, func(_ int64, cells []cell) {
				cells[0].flags &^= journaled
				change.now = cells[0]
			})
			changes = append(changes, change)
		}
		o.journal = nil
	}
	return changes
}

// emit records an event, and plays its part in memory. promised may describe the arguments.
func (t *thread) emit(name string, args []Typed, promised []promises, effects known.Effects) {
	event := Event{Name: name, Args: args}
	key := mix(t.Seed, uint64(len(t.Events)))
	var seen, overwritten []*object
	if effects.Any(known.ReadsOther | known.WritesOther) {
		seen = slices.DeleteFunc(slices.Clone(t.shared), func(o *object) bool { return o == nil || !o.isPublic() })
		t.charge(int64(len(seen) / bytesPerStep))
		if effects.Any(known.WritesOther) && t.Meddlesome {
			overwritten = slices.Clone(seen)
			t.epoch = key
		}
	}
	event.Changes = t.observe(seen)
	for n, arg := range args {
		if len(arg.Value) != 1 || !arg.shape.scalar().pointer || arg.Value[0].Origin == 0 || !effects.Any(known.ReadsArgs|known.WritesArgs) {
			continue
		}
		o := t.object(arg.Value[0].Origin)
		event.Changes = append(event.Changes, t.observe([]*object{o})...)
		if o.id.onStack() && effects.Any(known.ReadsArgs) {
			event.Changes = append(event.Changes, t.expose(o, n)...)
		}
		if effects.Any(known.WritesArgs) && (n >= len(promised) || !promised[n].readOnly && promised[n].byVal == 0) {
			if o.id.onStack() { // left undef, it would leave the rest of the run undefined
				o.forget(mix(key, uint64(n)))
			} else {
				overwritten = append(overwritten, o)
			}
		}
	}
	t.Events = append(t.Events, event)
	for _, o := range overwritten {
		if t.Meddlesome && o.isMutable() {
			o.forget(key)
		}
	}
	if len(t.Events) == t.Stall && effects.Any(known.Stalls) {
		t.stop(Stalled, "")
	}
}

// expose lists the written bytes of a local variable that argument n points to.
func (t *thread) expose(o *object, n int) (changes []Change) {
	t.charge(int64(len(o.cells) / bytesPerStep))
	for offset, c := range o.cells {
		if c.flags&written != 0 {
			changes = append(changes, Change{Place: Place{ObjectID(-1 - n), int64(offset)}, now: c})
		}
	}
	return changes
}
