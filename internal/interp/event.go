package interp

import "github.com/llopt/llopt/pkg/target/known"

// Event is something that the outside can see: a call with effects, a volatile
// or atomic access, or the return.
type Event struct {
	Name string
	Args []Typed
	// changes lists the bytes, among those that the event can see, that were
	// written since an event last could.
	changes []change
}

// change is a byte that was written. A negative object stands for what the argument
// of that number, from 1, points to, where that is a local variable or is passed by value.
type change struct {
	place
	was, now cell
}

// observe adds the changes to a shared object to an event, and starts its journal afresh.
func (t *thread) observe(e *Event, o *object) {
	if o == nil || len(o.journal) == 0 || o.heap && !o.escaped {
		return
	}
	if o.hidden {
		t.Doubt = "it writes to " + o.name + ", which the two versions do not define or use alike"
		return
	}
	for n := range o.journal {
		c := &o.journal[n]
		now := &t.page(o, c.offset>>pageBits)[c.offset&(pageSize-1)]
		now.flags &^= journaled
		c.now = *now
	}
	e.changes = append(e.changes, o.journal...)
	o.journal = o.journal[:0]
}

// emit records an event, and plays its part in memory. promised may describe the arguments.
func (t *thread) emit(name string, args []Typed, promised []promises, effects known.Effects) {
	const eventCost = 12
	t.charge(eventCost)
	event := Event{Name: name, Args: args}
	key := mix(t.Seed, uint64(len(t.Events)))
	var overwritten []*object
	t.escapeAll(args)
	if effects.Any(known.ReadsOther | known.WritesOther) {
		clobbers := effects.Any(known.WritesOther) && t.Clobber
		t.charge(int64(len(t.shared) / bytesPerStep))
		for _, o := range t.shared {
			if o == nil || !o.isPublic() {
				continue
			}
			t.observe(&event, o)
			if clobbers {
				overwritten = append(overwritten, o)
			}
		}
		if clobbers {
			t.epoch = key
		}
	}
	for n, arg := range args {
		if len(arg.Value) != 1 || !arg.shape.scalar().pointer || arg.Value[0].Origin == 0 {
			continue
		}
		var p promises
		if n < len(promised) {
			p = promised[n]
		}
		o, offset := t.locate(arg.Value[0], arg.shape.scalar().space)
		if p.byVal > 0 {
			t.passByValue(&event, n, p.byVal)
			continue
		}
		if !effects.Any(known.ReadsArgs | known.WritesArgs) {
			continue
		}
		t.observe(&event, o)
		if o.id.onStack() && effects.Any(known.ReadsArgs) {
			t.expose(&event, n, o.cells, offset)
		}
		switch {
		case !effects.Any(known.WritesArgs) || p.readOnly:
		case o.id.onStack(): // left undef, it would leave the rest of the run undefined
			o.forget(mix(key, uint64(n)))
		default:
			overwritten = append(overwritten, o)
		}
	}
	t.Events = append(t.Events, event)
	for _, o := range overwritten {
		if t.Clobber && o.isMutable() {
			o.forget(key)
		}
	}
	if len(t.Events) == t.Stall && effects.Any(known.Stalls) {
		t.stop(Stalled, "")
	}
}

func (t *thread) escapeAll(args []Typed) {
	for _, arg := range args {
		for n := range arg.Value {
			t.escape(arg.Value[n].Origin)
		}
	}
}

// passByValue puts the bytes behind argument n in the place of its address, which the callee never sees.
func (t *thread) passByValue(e *Event, n int, size int64) {
	arg := e.Args[n]
	for offset, c := range t.read(t.reach(arg.Value[0], arg.shape.scalar().space, size, 1), nil, nil) {
		e.changes = append(e.changes, change{place: place{ObjectID(-1 - n), int64(offset)}, now: c})
	}
	e.Args[n].Value = nil
}

// expose lists the written bytes of the local variable that argument n points into, by their distance from there.
func (t *thread) expose(e *Event, n int, cells []cell, start int64) {
	t.charge(int64(len(cells) / bytesPerStep))
	for offset, c := range cells {
		if c.flags&written != 0 {
			t.coverage.mark(c.writer)
			e.changes = append(e.changes, change{place: place{ObjectID(-1 - n), int64(offset) - start}, now: c})
		}
	}
}
