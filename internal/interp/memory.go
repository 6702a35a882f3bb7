package interp

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target"
)

// bytesPerStep is how much memory may be touched for the price of one instruction.
const bytesPerStep = 16

// span is a run of bytes that an access has been allowed to touch.
type span struct {
	*object
	offset, size int64
}

// reach checks an access.
func (t *thread) reach(p Scalar, space types.AddrSpace, size, align int64) span {
	if !p.isPlain() {
		t.stop(Undefined, "it uses an undef or poison address")
	}
	if p.Rough {
		t.excuse(RoundingMatters)
	}
	family := t.target.Family
	if p.Origin == 0 && family.Memory(space) == target.Generic {
		t.excuse("a generic pointer is based on no object, so its memory is anyone's guess")
	}
	o, offset := t.locate(p, space)
	place := func() string { return t.SpellPlace(Place{o.id, offset}) }
	switch {
	case t.isNull(p, space):
		t.stop(Undefined, "it goes through a null pointer")
	case o.dead:
		t.stop(Undefined, "it touches %s outside its lifetime", o.name)
	case !reaches(family.Memory(space), o.memory):
		t.stop(Undefined, "it reaches %s memory, at %s, through a %s pointer", o.memory, place(), family.Memory(space))
	case size < 0 || o.size != unbounded && (offset < 0 || offset > o.size-size) || offset != offset<<2>>2 || !t.mayExtendTo(o, offset):
		t.stop(Undefined, "it touches %d bytes at offset %d of %s, out of bounds", size, offset, o.name)
	case !t.isAlignedAt(o, offset, align):
		t.stop(Undefined, "it claims an alignment of %d at %s, which nothing ensures", align, place())
	case o.size != unbounded || o.low <= offset && offset+size <= o.high:
	case !t.isReference && !t.Relaxed:
		t.stop(Undefined, "it touches %d bytes at %s, which need not exist", size, place())
	case o.low == o.high:
		o.low = offset
		o.high = offset + size
	default:
		o.low = min(o.low, offset)
		o.high = max(o.high, offset+size)
	}
	t.charge(size / bytesPerStep)
	return span{o, offset, size}
}

// pieces yields the cells of a span, page by page, with their positions in it.
func (t *thread) pieces(s span, yield func(at int64, cells []cell)) {
	if s.cells != nil {
		yield(0, s.cells[s.offset:][:s.size])
		return
	}
	for at := int64(0); at < s.size; {
		start := (s.offset + at) & (pageSize - 1)
		cells := t.page(s.object, (s.offset+at-start)/pageSize)[start:min(start+s.size-at, pageSize)]
		yield(at, cells)
		at += int64(len(cells))
	}
}

func (t *thread) page(o *object, number int64) *page {
	p := o.pages[number]
	if p == nil {
		p = new(page)
		if o.pages == nil {
			o.pages = map[int64]*page{}
		}
		o.pages[number] = p
		if o.initializer != nil {
			for n := range p {
				p[n].flags = present
			}
			t.initialize(p, o.initializer, -number*pageSize)
		}
		t.charge(pageSize / bytesPerStep)
	}
	return p
}

// words says how to make up memory that is copied before it is read.
var words = leaf{Kind: arith.Kind{Width: 32}}

// read returns the cells of a span, in a buffer that the next access reuses. What
// is absent gets made up to suit the leaves of want, if there are any.
func (t *thread) read(s span, want *shape, a *access) []cell {
	buffer := slices.Grow(t.buffer[:0], int(s.size))[:s.size]
	t.buffer = nil // an initializer may need it meanwhile
	t.pieces(s, func(at int64, cells []cell) {
		for n := range cells {
			if cells[n].flags&present == 0 {
				cells[n] = t.absent(s, at+int64(n), want)
			}
		}
		t.note(s.object, cells, a, false)
		copy(buffer[at:], cells)
	})
	t.buffer = buffer
	return buffer
}

// absent returns byte n of a span, which this run has not seen yet.
func (t *thread) absent(s span, n int64, want *shape) cell {
	r := s.region
	epoch := s.epoch
	offset := s.offset + n
	if s.id.onStack() {
		if epoch == 0 {
			return cellOf(t.undef(8), 0)
		}
		r = t.region(epoch, "a local variable after a call", target.Private)
		epoch = 0
	}
	initial := func(offset int64) *cell {
		return &r.initialPage(pageKey{epoch, offset &^ (pageSize - 1) / pageSize})[offset&(pageSize-1)]
	}
	if initial(offset).flags&present == 0 {
		l := words
		l.offset = offset &^ 3
		if want != nil && !want.packed {
			if k, _ := slices.BinarySearchFunc(want.leaves, n, func(l leaf, n int64) int { return int(l.offset + l.bytes() - 1 - n) }); k < len(want.leaves) && want.leaves[k].offset <= n {
				l = want.leaves[k]
				l.offset += s.offset
			}
		}
		value := t.makeUp(l, mix(mix(r.key, epoch), uint64(l.offset)))
		cells := make([]cell, l.bytes())
		t.encodeLeaf(cells, value)
		for k, c := range cells {
			if slot := initial(l.offset + int64(k)); slot.flags&present == 0 {
				*slot = c
			}
		}
		if epoch == 0 {
			r.madeUp = append(r.madeUp, madeUp{l, value})
		}
	}
	return *initial(offset)
}

func (t *thread) write(s span, source []cell, a *access) {
	if s.readOnly {
		t.stop(Undefined, "it writes to the constant %s", s.name)
	}
	t.pieces(s, func(at int64, cells []cell) {
		t.note(s.object, cells, a, true)
		for n := range cells {
			c := &cells[n]
			fresh := source[at+int64(n)]
			if c.flags&journaled == 0 && !s.id.onStack() {
				s.journal = append(s.journal, Change{Place: Place{s.id, s.offset + at + int64(n)}, was: *c})
			}
			*c = cell{fresh.bits, fresh.undef, fresh.flags&contents | written | journaled, c.tag, fresh.origin}
		}
	})
}

// note watches for accesses that break what their metadata promises about aliasing.
func (t *thread) note(o *object, cells []cell, a *access, writes bool) {
	if a == nil || !t.isReference {
		return
	}
	if a.scoped && o.overlapped {
		t.excuse("pointers overlap that !noalias says do not")
	}
	for n := range cells {
		c := &cells[n]
		if a.invariant {
			c.flags |= invariant
		}
		changes := writes || c.flags&written != 0
		if changes && c.flags&invariant != 0 {
			t.excuse("invariant memory changes")
		}
		if a.tag != 0 && c.tag != a.tag {
			if changes && c.tag != 0 {
				t.excuse("memory is used with two !tbaa types")
			}
			c.tag = a.tag
		}
	}
}

func (t *thread) load(out Value, s *shape, p Scalar, space types.AddrSpace, a *access) {
	if t.Relaxed && !t.isReference && t.strays(p, space, s.size) {
		t.fillUndef(out, s)
		return
	}
	t.decode(out, s, t.read(t.reach(p, space, s.size, a.align), s, a))
}

// strays reports a private load that misses its object, which -relaxed allows.
func (t *thread) strays(p Scalar, space types.AddrSpace, size int64) bool {
	o, offset := t.locate(p, space)
	return o.memory == target.Private && (p.Origin == 0 || o.size != unbounded && (offset < 0 || offset > o.size-size))
}

func (t *thread) store(v Typed, p Scalar, space types.AddrSpace, a *access) {
	s := t.reach(p, space, v.shape.size, a.align)
	cells := slices.Grow(t.buffer[:0], int(s.size))[:s.size]
	t.buffer = nil
	if len(v.Value) > 1 {
		for n := range cells {
			cells[n] = cellOf(t.undef(8), 0) // padding
		}
	}
	t.encode(cells, v)
	t.write(s, cells, a)
	t.buffer = cells
}
