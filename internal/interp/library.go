package interp

import (
	"slices"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target/known"
)

func libraryBuiltin(row *known.Func) builtin {
	switch row {
	case known.Malloc, known.Calloc, known.New:
		return (*frame).malloc
	case known.Free, known.Delete:
		return (*frame).free
	case known.CMemCpy, known.CMemMove, known.CMemSet:
		return (*frame).libraryTransfer
	}
	return nil
}

// malloc never fails. Its object is watched only from when a pointer to it escapes.
func (f *frame) malloc(i *inst) {
	const (
		maxSize   = 1 << 32
		alignment = 16
	)
	size := int64(1)
	for _, arg := range i.args {
		factor := f.decide(f.get(arg)[0])
		if !factor.Below(maxSize / int(max(size, 1))) {
			f.stop(OutOfSteps, "the limit on the size of an allocation")
		}
		size *= factor.Int64()
	}
	f.noteCall(opaqueCall{name: i.call.name, insight: knowsLibrary})
	f.allocations++
	space := i.out.scalar().space
	r := f.region(mixText(mix(f.allocations, uint64(size)), "heap"), "an allocation", f.concrete(space))
	r.size = size
	r.align = alignment
	r.heap = true
	r.zeroed = i.call.row == known.Calloc
	f.get(i.out)[0] = f.pointer(r, space, 0)
}

func (f *frame) free(i *inst) {
	p := f.get(i.args[0])[0]
	if f.decide(p).IsZero() {
		return
	}
	o, _ := f.locate(p, i.args[0].scalar().space)
	o.journal = nil // nothing can read what it held
	if o.heap {
		o.dead = true
		return
	}
	f.emit(i.call.event(), f.typed(i.args[:1]), nil, known.Pure)
}

func (f *frame) libraryTransfer(i *inst) {
	if i.call.row != known.CMemSet {
		f.copyMemory(i)
	} else if destination, ok := f.extent(i, 0); ok {
		f.fill(destination, f.get(i.args[1])[0])
	}
	copy(f.get(i.out), f.get(i.args[0]))
}

// fill sets each byte of a span to the low byte of x.
func (t *thread) fill(s span, x Scalar) {
	t.write(s, slices.Repeat([]cell{cellOf(&x, 0)}, int(s.size)), nil, 0)
}

// escape notes that the outside may have come to know a pointer.
func (t *thread) escape(id ObjectID) {
	if id == 0 {
		return
	}
	o := t.object(id)
	if id.onStack() && !o.escaped && t.Summary != nil {
		t.leaked = append(t.leaked, o)
	}
	o.escaped = true
}

// setInitial gives bytes of a region their first value.
func (r *region) setInitial(offset int64, x Scalar) {
	for n := range int64(x.Bits.Width() / 8) {
		*r.initialCell(0, offset+n) = cellOf(&x, 8*int(n))
	}
}

// launchRecord returns the dispatch packet of HSA or the hidden arguments of a kernel, as
// the AMDGPU guide lays them out for code object version 5. Other fields are made up.
func (f *frame) launchRecord(i *inst) {
	const size = 256
	l := i.out.scalar()
	r := f.region(mixText(0, i.call.name), i.call.name, f.concrete(l.space))
	f.get(i.out)[0] = f.pointer(r, l.space, 0)
	if r.readOnly {
		return
	}
	r.readOnly = true
	r.align = 8
	r.extend(0, size)
	for dimension := range int64(3) {
		g := f.geometry(uint64(dimension))
		set := func(first int64, width int, q quantity) {
			r.setInitial(first+dimension*int64(width/8), Scalar{Bits: arith.Uint(width, q.value), source: q.source})
		}
		if i.call.row == known.AMDDispatchPtr {
			set(4, 16, g.localSize)
			set(12, 32, f.globalSize(g))
		} else {
			set(0, 32, g.groups)
			set(12, 16, g.localSize)
			set(18, 16, quantity{}) // the remainder
			set(40, 64, quantity{}) // the global offset
		}
	}
}
