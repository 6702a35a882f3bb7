package interp

import (
	"cmp"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// An address holds the slot of its object above its offset, so that inttoptr can find the object again.
const (
	wideOffsetBits   = 40
	narrowOffsetBits = 20
	narrowSlots      = 1<<(32-narrowOffsetBits-1) - 1 // for shared objects, and as many for the stack
)

// base returns the address at which an object starts in a space.
func (w *World) base(r *region, space types.AddrSpace) arith.Int {
	width := w.target.PointerBits(space)
	switch {
	case r.absolute && (r.memory == target.Global || w.target.Family.Memory(space) != target.Generic):
		return arith.Uint(width, 0)
	case width >= 64:
		return arith.Uint(width, uint64(r.id)<<wideOffsetBits)
	}
	return arith.Uint(width, narrowSlot(r.id)<<narrowOffsetBits)
}

func narrowSlot(id ObjectID) uint64 {
	if id.onStack() {
		return uint64(narrowSlots + 1 + (id-firstStackID)%narrowSlots)
	}
	return uint64(1 + (id-1)%narrowSlots)
}

func (w *World) pointer(r *region, space types.AddrSpace, offset int64) Scalar {
	base := w.base(r, space)
	return Scalar{Bits: base.Add(arith.Sint(base.Width(), offset)), Origin: r.id}
}

// locate returns the object that a pointer is based on, and its offset there.
func (t *thread) locate(p Scalar, space types.AddrSpace) (*object, int64) {
	if p.Origin == 0 {
		p.Origin = t.originOf(p.Bits)
	}
	if p.Origin == 0 {
		p.Origin = t.absolute(space).id
	}
	o := t.object(p.Origin)
	return o, p.Bits.Sub(t.base(o.region, space)).Int64()
}

// originOf returns the object that an address lies in or near, or 0. A program cannot guess an address.
func (t *thread) originOf(address arith.Int) ObjectID {
	if address.Width() >= 64 {
		id := (address.Uint64() + 1<<(wideOffsetBits-1)) >> wideOffsetBits
		local := id - uint64(firstStackID)
		if t.isExposed(id) || local < uint64(len(t.stack)) && t.stack[local].exposed {
			return ObjectID(id)
		}
		return 0
	}
	slot := (address.Uint64() + 1<<(narrowOffsetBits-1)) >> narrowOffsetBits
	for _, o := range t.live {
		if o.exposed && narrowSlot(o.id) == slot {
			return o.id
		}
	}
	if slot < narrowSlots && t.isExposed(slot) {
		return ObjectID(slot)
	}
	return 0
}

func (t *thread) isExposed(id uint64) bool {
	return id < uint64(len(t.shared)) && t.shared[id] != nil && t.shared[id].exposed
}

// samePlace reports whether scalar n of both values points to one byte, through whatever spaces.
func (w *World) samePlace(a, b Typed, n int) bool {
	x, isFirst := w.placeOf(a.Value[n], a.shape.leaves[n])
	y, isSecond := w.placeOf(b.Value[n], b.shape.leaves[n])
	return isFirst && isSecond && x == y
}

// placeOf fails unless p is a plain pointer into shared memory.
func (w *World) placeOf(p Scalar, l leaf) (place, bool) {
	if !l.pointer || !p.isPlain() || p.Origin.onStack() {
		return place{}, false
	}
	r := w.regions[p.Origin]
	if r == nil {
		r = w.absolute(l.space)
	}
	return place{r.id, p.Bits.Sub(w.base(r, l.space)).Int64()}, true
}

func (w *World) spellPointer(p Scalar, space types.AddrSpace) string {
	switch {
	case p.Origin == 0 && p.Bits.IsZero():
		return "null"
	case p.Origin == 0:
		return p.spell(leaf{pointer: true, Kind: arith.Kind{Width: p.Bits.Width()}})
	case p.Origin.onStack():
		return "a local variable's address"
	}
	r := w.regions[p.Origin]
	text := "&" + w.spellPlace(place{r.id, p.Bits.Sub(w.base(r, space)).Int64()})
	if w.target.Family.Memory(space) == target.Generic {
		text += " in " + r.memory.String() + " memory"
	}
	return text
}

// castSpace is addrspacecast. A cast to the wrong space fails only when the pointer is used.
func (t *thread) castSpace(p Scalar, from, to leaf) Scalar {
	family := t.target.Family
	null := func(space types.AddrSpace, width int) arith.Int { // the bits that stand for no object
		if family.Memory(space) == target.Unknown || family.KeepsNull(space) {
			return arith.Uint(width, 0)
		}
		return arith.AllOnes(width)
	}
	switch {
	case p.Poison:
		return poison(to.Width)
	case p.Undef != 0:
		return t.undef(to.Width)
	case p.Origin == 0 && p.Bits.Eq(null(from.space, from.Width)):
		return number(null(to.space, to.Width))
	}
	o, offset := t.locate(p, from.space)
	source := family.Memory(from.space)
	leavesSpace := source != target.Generic && reaches(source, o.memory) && !reaches(family.Memory(to.space), o.memory)
	if leavesSpace && (t.isReference || o.id.onStack()) {
		o.memory = target.Unknown // the program itself says that the two spaces overlap here
	}
	cast := t.pointer(o.region, to.space, offset)
	cast.source = p.source
	cast.bound = p.bound
	return cast
}

// reaches reports whether a pointer into one kind of memory can reach an object in another.
func reaches(pointer, object target.Memory) bool {
	offChip := func(m target.Memory) bool { return m == target.Global || m == target.Constant }
	isOpen := pointer == target.Generic || pointer == target.Unknown || object == target.Unknown
	return pointer == object || isOpen || offChip(pointer) && offChip(object)
}

// toInteger is ptrtoint. The result keeps its origin for as long as it is only moved about.
func (t *thread) toInteger(p Scalar, width int) Scalar {
	p.Bits = p.Bits.ZExt(width)
	p.Undef &= ones(width)
	if p.Origin != 0 {
		t.object(p.Origin).exposed = true
	}
	if p.Origin.onStack() {
		p.bound = unbounded
	}
	return p
}

func (t *thread) toPointer(x Scalar, width int) Scalar {
	if x.Origin == 0 || x.Bits.Width() != width {
		x.Origin = t.originOf(x.Bits.ZExt(width))
	}
	x.Bits = x.Bits.ZExt(width)
	x.Undef &= ones(width)
	if x.Origin.onStack() {
		x.bound = exact
	}
	return x
}

func (t *thread) isAligned(p Scalar, space types.AddrSpace, align int64) bool {
	o, offset := t.locate(p, space)
	return t.isAlignedAt(o, offset, align)
}

func (t *thread) isAlignedAt(o *object, offset, align int64) bool {
	if o.absolute && offset&(align-1) == 0 {
		return true
	}
	if (o.residue+offset)&(min(align, o.align)-1) != 0 {
		return false
	}
	if align > o.align && o.size == unsized && (t.isReference || t.Relaxed) {
		o.align = align
		o.residue = -offset & (align - 1)
	}
	return align <= o.align
}

// gepStep is what one index of a getelementptr adds: a field's offset, or itself times a stride.
type gepStep struct {
	size  int64
	field bool
}

func (c *compiler) gepSteps(t types.Type, indices []operand) (steps []gepStep) {
	for n, index := range indices {
		if !c.layout.IsSized(t) {
			break
		}
		if structure, ok := t.(*types.StructType); ok && n > 0 {
			field := int(index.literal[0].Bits.Uint64())
			steps = append(steps, gepStep{c.layout.FieldOffset(structure, field), true})
			t = structure.Fields[field]
			continue
		}
		if n > 0 {
			t, _ = irx.Member(t, 0)
		}
		steps = append(steps, gepStep{size: c.layout.AllocSize(t)})
	}
	return steps
}

func (f *frame) gep(i *inst, lane int) Scalar {
	p := f.lane(i.args[0], lane)
	space := i.out.scalar().space
	width := f.target.IndexBits(space)
	var wraps op.Flags
	if i.flags&(op.InBounds|op.NUSW) != 0 {
		wraps = op.NSW
	}
	wraps |= i.flags & op.NUW
	total := arith.Uint(width, 0)
	broken := false
	open := p.Undef != 0
	for n, step := range i.steps {
		index := f.lane(i.args[n+1], lane)
		p.Poison = p.Poison || index.Poison
		p.dependOn(&index)
		p.source = cmp.Or(index.source, p.source)
		open = open || index.Undef != 0
		offset := arith.Sint(width, step.size)
		scaled := arith.Defined
		if !step.field {
			offset, scaled = scale(index.Bits, offset, wraps)
		}
		if offset.IsZero() && scaled == arith.Defined {
			continue
		}
		var summed arith.Outcome
		total, summed = arith.Binary(op.Add, wraps, total, offset)
		leaves := i.flags.Has(op.InBounds) && !f.staysInside(p, space, total.Int64())
		broken = broken || leaves || max(scaled, summed) != arith.Defined
	}
	p.Bits = p.Bits.Add(total.SExt(p.Bits.Width()))
	if open {
		p.Undef = ones(p.Bits.Width())
	}
	// A negative offset under nuw wraps from any address that an object can have.
	if broken || i.flags.Has(op.NUW) && total.IsNegative() || open && wraps != 0 {
		return f.poisonOf(p)
	}
	return p
}

func scale(index, stride arith.Int, wraps op.Flags) (arith.Int, arith.Outcome) {
	outcome := arith.Defined
	if index.Width() > stride.Width() {
		from, to := arith.Kind{Width: index.Width()}, arith.Kind{Width: stride.Width()}
		index, outcome = arith.Cast(op.Trunc, wraps, index, from, to)
	}
	product, scaled := arith.Binary(op.Mul, wraps, index.SExt(stride.Width()), stride)
	return product, max(outcome, scaled)
}

// isNull reports whether p is null in a space where no object lies there.
func (t *thread) isNull(p Scalar, space types.AddrSpace) bool {
	if p.Origin != 0 || !p.Bits.IsZero() {
		return false
	}
	family := t.target.Family
	return space == 0 && family == target.CPU || family.KeepsNull(space) && family.Memory(space) != target.Local
}

// mayExtendTo reports whether an offset fits the space of an object, which a generic pointer to it may exceed.
func (t *thread) mayExtendTo(o *object, offset int64) bool {
	home, named := t.target.Family.Space(o.memory)
	return !named || o.memory == target.Unknown || arith.Sint(t.target.IndexBits(home), offset).Int64() == offset
}

// staysInside reports whether p and p+offset are within their object, or just past its end.
func (t *thread) staysInside(p Scalar, space types.AddrSpace, offset int64) bool {
	o, start := t.locate(p, space)
	if o.size == unsized {
		// Made-up memory has no end, but it stops short of address 0.
		passesZero := !o.absolute && p.Bits.Width() == 64 && p.Bits.Int64()+offset <= 0 && offset < 0
		return !passesZero && !t.isNull(p, space) && t.mayExtendTo(o, offset)
	}
	return 0 <= min(start, start+offset) && max(start, start+offset) <= o.size
}
