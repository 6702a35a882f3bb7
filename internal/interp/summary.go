package interp

import (
	"slices"

	"github.com/llopt/llopt/pkg/target/known"
)

// summarize treats a call of a function with a body as that of an unknown one, which is far quicker. Runs
// that agree even so show that the caller's own change is right. Runs that do not show nothing.
func (f *frame) summarize(i *inst, name string) {
	k := *i.call
	k.name = name
	k.effects = known.Anything
	args := f.passed(i)
	for _, arg := range args {
		for n, l := range arg.shape.leaves {
			p := arg.Value[n]
			if l.pointer && p.Origin != 0 && !reaches(f.target.Family.Memory(l.space), f.object(p.Origin).memory) {
				f.stop(Unsupported, "a summary of %s that takes a pointer into the wrong space", name)
			}
		}
	}
	// The callee may reach any local variable whose address has got out, or is in one that it reaches.
	f.escapeAll(args)
	f.leaked = slices.DeleteFunc(f.leaked, func(o *object) bool { return o.dead })
	var locals Event
	for n := 0; n < len(f.leaked); n++ {
		cells := f.leaked[n].cells
		for _, c := range cells {
			f.escape(c.origin)
		}
		f.expose(&locals, len(args)+n, cells, 0)
	}
	key := mix(f.Seed, uint64(len(f.Events)))
	for n, o := range f.leaked {
		o.forget(mix(key, uint64(len(args)+n)))
	}
	f.external(&k, args, Typed{f.get(i.out), i.out.shape})
	event := &f.Events[len(f.Events)-1]
	event.changes = append(event.changes, locals.changes...)
}
