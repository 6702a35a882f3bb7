package interp

import "github.com/llopt/llopt/pkg/arith"

// cell is a byte of memory: a slice of each part of a Scalar, and some history.
type cell struct {
	bits, undef, slack uint8
	bound              bound
	flags              cellFlags
	// tag stands for the !tbaa of the last access.
	tag    uint8
	source source
	origin ObjectID
	// writer is the probe of the store that wrote a byte of a local variable, which a read hits.
	writer Probe
}

type cellFlags uint8

const (
	// present is clear until the byte is written or made up.
	present cellFlags = 1 << iota
	poisoned
	// startsFloat marks the lowest byte of an inexact float.
	startsFloat
	written
	journaled
	// invariant says that a load promised that the byte never changes.
	invariant

	contents = present | poisoned | startsFloat
)

const (
	pageBits = 6
	pageSize = 1 << pageBits
)

type page [pageSize]cell

func cellOf(s *Scalar, shift int) cell {
	c := cell{
		bits: uint8(s.Bits.Uint64() >> shift), undef: uint8(s.Undef >> shift), bound: s.bound,
		flags: present, source: s.source, origin: s.Origin,
	}
	if s.Poison {
		c.flags |= poisoned
	}
	if s.bound.isRadius() {
		c.slack = uint8(s.slack >> shift)
		if c.slack == 0 {
			c.bound = exact
		} else if shift%boundFormats[s.bound].Width() == 0 {
			c.flags |= startsFloat
		}
	}
	return c
}

func (c cell) scalar() Scalar { return assemble([]cell{c}, 8) }

func (c *cell) allowsBits(other *cell) bool {
	if (c.flags|other.flags)&poisoned != 0 {
		return c.flags&poisoned != 0
	}
	return (c.bits^other.bits)&^c.undef == 0 || c.origin.onStack() && other.origin.onStack()
}

// assemble makes a scalar of at most eight bytes, the lowest first.
func assemble(cells []cell, width int) Scalar {
	s := Scalar{Origin: common(cells[0].origin, cells[len(cells)-1].origin), source: cells[0].source}
	var bits, slack uint64
	var flags cellFlags
	for n := range cells {
		c := &cells[n]
		bits |= uint64(c.bits) << (8 * n)
		s.Undef |= uint64(c.undef) << (8 * n)
		flags |= c.flags
		if c.bound != exact {
			slack |= uint64(c.slack) << (8 * n)
			s.bound = s.bound.join(c.bound)
		}
	}
	s.Bits = arith.Uint(width, bits)
	s.Undef &= ones(width)
	s.Poison = flags&poisoned != 0
	if s.bound != exact {
		s.setSlack(slack)
	}
	return s
}

// encode writes a value into cells, and leaves those of padding as they are.
func (t *thread) encode(cells []cell, v Typed) {
	if v.shape.packed {
		t.encodeBits(cells, v.Value)
		return
	}
	for n := range v.shape.leaves {
		l := &v.shape.leaves[n]
		t.encodeLeaf(cells[l.offset:][:l.bytes()], &v.Value[n])
	}
}

func (t *thread) encodeLeaf(cells []cell, s *Scalar) {
	if len(cells) > 8 || t.target.BigEndian {
		t.encodeBits(cells, Value{*s})
		return
	}
	for n := range cells {
		cells[n] = cellOf(s, 8*n)
	}
}

func (t *thread) encodeBits(cells []cell, v Value) {
	bytes := make(Value, len(cells))
	repack(bytes, v, 8, t.target.BigEndian)
	for n := range bytes {
		cells[n] = cellOf(&bytes[n], 0)
	}
}

func (t *thread) decode(out Value, s *shape, cells []cell) {
	if s.packed {
		t.decodeBits(out, s.scalar().Width, cells)
		return
	}
	for n := range s.leaves {
		l := &s.leaves[n]
		part := cells[l.offset:][:l.bytes()]
		if len(part) > 8 || t.target.BigEndian {
			t.decodeBits(out[n:n+1], l.Width, part)
		} else {
			out[n] = assemble(part, l.Width)
		}
		if l.pointer && out[n].Origin == 0 {
			out[n] = t.toPointer(out[n], l.Width)
		} else if !l.pointer && out[n].Origin != 0 {
			t.object(out[n].Origin).exposed = true
		}
	}
}

func (t *thread) decodeBits(out Value, width int, cells []cell) {
	bytes := make(Value, len(cells))
	for n, c := range cells {
		bytes[n] = c.scalar()
	}
	repack(out, bytes, width, t.target.BigEndian)
}
