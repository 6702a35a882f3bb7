package interp

import (
	"cmp"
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
	decided := t.lastCause
	t.lastCause = cmp.Or(p.source, decided)
	if !p.isPlain() {
		t.stop(Undefined, "it uses an undef or poison address")
	}
	if p.bound != exact {
		t.setExcuse(noBound)
	}
	family := t.target.Family
	if p.Origin == 0 && family.Memory(space) == target.Generic {
		t.setExcuse("a generic pointer is based on no object, so its memory is anyone's guess")
	}
	o, offset := t.locate(p, space)
	where := func() string { return t.spellPlace(place{o.id, offset}) }
	switch {
	case t.isNull(p, space):
		t.stop(Undefined, "it goes through a null pointer")
	case o.dead:
		t.stop(Undefined, "it touches %s outside its lifetime", o.name)
	case !reaches(family.Memory(space), o.memory):
		t.stop(Undefined, "it reaches %s memory, at %s, through a %s pointer", o.memory, where(), family.Memory(space))
	case size < 0 || o.size != unsized && (offset < 0 || offset > o.size-size),
		o.size == unsized && (offset != offset<<2>>2 || !t.mayExtendTo(o, offset)):
		t.stop(Undefined, "it touches %d bytes at offset %d of %s, out of bounds", size, offset, o.name)
	case !t.isAlignedAt(o, offset, align):
		t.stop(Undefined, "it claims an alignment of %d at %s, which nothing ensures", align, where())
	case o.size != unsized || o.low <= offset && offset+size <= o.high:
	case !t.isReference && !t.Relaxed:
		t.stop(Undefined, "it touches %d bytes at %s, which need not exist", size, where())
	default:
		o.extend(offset, size)
	}
	if t.isReference && family.IsInvariant(space) && o.isMutable() && o.epoch != 0 {
		t.breakPromise("a call changes memory that is read as constant")
	}
	t.lastCause = decided
	t.charge(size / bytesPerStep)
	return span{o, offset, size}
}

// piece returns the cells of a span from a position on, as far as they lie together.
func (t *thread) piece(s span, at int64) []cell {
	if s.cells != nil {
		return s.cells[s.offset+at : s.offset+s.size]
	}
	start := (s.offset + at) & (pageSize - 1)
	return t.page(s.object, (s.offset+at)>>pageBits)[start:min(start+s.size-at, pageSize)]
}

func (t *thread) page(o *object, number int64) *page {
	if o.lastPage != nil && o.lastNumber == number {
		return o.lastPage
	}
	p := o.pages[number]
	if p == nil {
		if o.initializer != nil {
			p = t.initialPage(o.initializer, number*pageSize)
		} else {
			p = t.newPage()
		}
		if o.pages == nil {
			o.pages = map[int64]*page{}
		}
		o.pages[number] = p
	}
	o.lastNumber = number
	o.lastPage = p
	return p
}

func (t *thread) newPage() *page {
	t.charge(2 * pageSize / bytesPerStep)
	return new(page)
}

// words says how to make up memory that is copied before it is read.
var words = leaf{Kind: arith.Kind{Width: 32}}

// read returns the cells of a span, which are good until the next access. What
// is absent gets made up to suit the leaves of want, if there are any.
func (t *thread) read(s span, want *shape, a *access) []cell {
	cells := t.piece(s, 0)
	t.complete(s, 0, cells, want, a)
	if int64(len(cells)) == s.size {
		return cells
	}
	t.buffer = append(t.buffer[:0], cells...)
	for at := int64(len(cells)); at < s.size; at += int64(len(cells)) {
		cells = t.piece(s, at)
		t.complete(s, at, cells, want, a)
		t.buffer = append(t.buffer, cells...)
	}
	return t.buffer
}

// complete makes a piece of a span ready to be read.
func (t *thread) complete(s span, at int64, cells []cell, want *shape, a *access) {
	for n := range cells {
		if cells[n].flags&present == 0 {
			cells[n] = t.absent(s, at+int64(n), want, a)
		}
		t.coverage.mark(cells[n].writer)
	}
	t.note(s.object, cells, a, false)
}

// absent returns byte n of a span, which this run has not seen yet.
func (t *thread) absent(s span, n int64, want *shape, a *access) cell {
	r := s.region
	epoch := s.epoch
	offset := s.offset + n
	switch {
	case epoch == 0 && r.zeroed:
		return cell{flags: present}
	case epoch == 0 && (r.heap || s.id.onStack()):
		return cellOf(new(t.undef(8)), 0)
	case s.id.onStack():
		r = t.region(epoch, "a local variable after a call", target.Private)
		epoch = 0
	}
	if c := r.initialCell(epoch, offset); c.flags&present != 0 {
		return *c
	}
	l := words
	l.offset = offset &^ 3
	var promised *promises
	if found, ok := want.leafAt(n); ok {
		l = found
		l.offset += s.offset
		if a != nil {
			promised = &a.promises
		}
	}
	if l.pointer && r.internal {
		t.setExcuse("a pointer in " + r.name + " is made up, though a compiler sees all that is stored there")
	}
	value := t.makeUp(l, mixAll(r.key, epoch, uint64(l.offset)), promised)
	cells := slices.Grow(t.madeUpCells[:0], int(l.bytes()))[:l.bytes()]
	t.madeUpCells = cells
	t.encodeLeaf(cells, &value)
	for k, c := range cells {
		if slot := r.initialCell(epoch, l.offset+int64(k)); slot.flags&present == 0 {
			*slot = c
		}
	}
	if epoch == 0 && len(r.madeUp) <= shownInputs {
		r.madeUp = append(r.madeUp, madeUp{l, value})
	}
	t.charge(2)
	return *r.initialCell(epoch, offset)
}

// write hits the probe of a store at once if the outside can see the bytes, and otherwise when they are read.
func (t *thread) write(s span, source []cell, a *access, writer Probe) {
	if s.readOnly {
		t.stop(Undefined, "it writes to the constant %s", s.name)
	}
	isShared := !s.id.onStack()
	if isShared || s.cells == nil {
		t.coverage.mark(writer)
		t.charge(s.size / 4)
	}
	if !s.heap {
		t.oldestWrite = min(t.oldestWrite, s.id)
	}
	for at := int64(0); at < s.size; {
		cells := t.piece(s, at)
		t.note(s.object, cells, a, true)
		for n := range cells {
			c := &cells[n]
			fresh := source[at+int64(n)]
			if isShared {
				t.escape(fresh.origin)
				if c.flags&journaled == 0 {
					s.journal = append(s.journal, change{place: place{s.id, s.offset + at + int64(n)}, was: *c})
				}
			}
			fresh.flags = fresh.flags&contents | written | journaled
			fresh.tag = 0
			if a != nil {
				fresh.tag = c.tag
			}
			fresh.writer = writer
			*c = fresh
		}
		at += int64(len(cells))
	}
}

// note watches for accesses that break what their metadata promises about aliasing.
func (t *thread) note(o *object, cells []cell, a *access, writes bool) {
	if a == nil || !t.isReference {
		return
	}
	if a.scoped && o.overlapped {
		t.breakPromise("pointers overlap that !noalias says do not")
	}
	// Paths to one type can only disagree where the inputs overlap.
	tag := a.typeTag
	if o.overlapped {
		tag = a.pathTag
	}
	for n := range cells {
		c := &cells[n]
		if a.invariant {
			c.flags |= invariant
		}
		changes := writes || c.flags&written != 0
		if changes && c.flags&invariant != 0 {
			t.breakPromise("invariant memory changes")
		}
		if tag != 0 && c.tag != tag {
			if changes && c.tag != 0 {
				t.mixTypes(o)
			}
			c.tag = tag
		}
	}
}

// mixTypes blames the inputs where they overlap. Otherwise the program puns, as clang's own code for OpenMP does.
func (t *thread) mixTypes(o *object) {
	const why = "memory is used with two !tbaa types"
	if o.overlapped {
		t.breakPromise(why)
	} else {
		t.setExcuse(why)
	}
}

func (t *thread) load(out Value, s *shape, p Scalar, space types.AddrSpace, a *access) {
	if t.Relaxed && !t.isReference && t.strays(p, space, s.size) {
		t.fillUndef(out, s)
		return
	}
	cells := t.read(t.reach(p, space, s.size, a.align), s, a)
	t.decode(out, s, cells)
	// As LLVM has it, one byte of poison does not spread over such a copy.
	if a.isCopy && !t.isReference && out[0].Poison {
		out[0].Poison = !slices.ContainsFunc(cells, func(c cell) bool { return c.flags&poisoned == 0 })
	}
	if len(out) == 1 && out[0].source == 0 && out[0].Origin == 0 { // an entry of a table depends on the index
		out[0].source = p.source
	}
}

// strays reports a private load that misses its object, which -relaxed allows.
func (t *thread) strays(p Scalar, space types.AddrSpace, size int64) bool {
	o, offset := t.locate(p, space)
	return o.memory == target.Private && (p.Origin == 0 || o.size != unsized && (offset < 0 || offset > o.size-size))
}

func (t *thread) store(v Typed, p Scalar, space types.AddrSpace, a *access, writer Probe) {
	s := t.reach(p, space, v.shape.size, a.align)
	cells := slices.Grow(t.buffer[:0], int(s.size))[:s.size]
	if len(v.Value) != 1 {
		padding := cellOf(new(t.undef(8)), 0)
		for n := range cells {
			cells[n] = padding
		}
	}
	t.encode(cells, v)
	t.write(s, cells, a, writer)
	t.buffer = cells
}
