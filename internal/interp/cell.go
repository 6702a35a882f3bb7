package interp

import "github.com/llopt/llopt/pkg/arith"

// cell is a byte of memory.
type cell struct {
	bits, undef uint8
	flags       cellFlags
	// tag stands for the !tbaa of the last access.
	tag    uint8
	origin ObjectID
}

type cellFlags uint8

const (
	// present is clear until the byte is written or made up.
	present cellFlags = 1 << iota
	poisoned
	rough
	written
	journaled
	// invariant says that a load promised that the byte never changes.
	invariant

	contents = present | poisoned | rough
)

const pageSize = 64

type page [pageSize]cell

func cellOf(s Scalar, shift int) cell {
	c := cell{bits: uint8(s.Bits.Uint64() >> shift), undef: uint8(s.Undef >> shift), flags: present, origin: s.Origin}
	if s.Poison {
		c.flags |= poisoned
	}
	if s.Rough {
		c.flags |= rough
	}
	return c
}

func (c cell) scalar() Scalar {
	return Scalar{arith.Uint(8, uint64(c.bits)), uint64(c.undef), c.origin, c.flags&poisoned != 0, c.flags&rough != 0}
}

// encode writes a value into cells, and leaves those of padding as they are.
func (t *thread) encode(cells []cell, v Typed) {
	if v.shape.packed {
		t.encodeBits(cells, v.Value)
		return
	}
	for n, l := range v.shape.leaves {
		t.encodeLeaf(cells[l.offset:][:l.bytes()], v.Value[n])
	}
}

func (t *thread) encodeLeaf(cells []cell, s Scalar) {
	if len(cells) > 8 || t.target.BigEndian {
		t.encodeBits(cells, Value{s})
		return
	}
	for n := range cells {
		cells[n] = cellOf(s, 8*n)
	}
}

func (t *thread) encodeBits(cells []cell, v Value) {
	bytes := make(Value, len(cells))
	repack(bytes, v, 8, t.target.BigEndian)
	for n, b := range bytes {
		cells[n] = cellOf(b, 0)
	}
}

func (t *thread) decode(out Value, s *shape, cells []cell) {
	if s.packed {
		t.decodeBits(out, s.scalar().Width, cells)
		return
	}
	for n, l := range s.leaves {
		part := cells[l.offset:][:l.bytes()]
		if len(part) > 8 || t.target.BigEndian {
			t.decodeBits(out[n:n+1], l.Width, part)
		} else {
			var bits, undef uint64
			var flags cellFlags
			for k, c := range part {
				bits = bits | uint64(c.bits)<<(8*k)
				undef = undef | uint64(c.undef)<<(8*k)
				flags = flags | c.flags
			}
			out[n] = Scalar{arith.Uint(l.Width, bits), undef & ones(l.Width), common(part[0].origin, part[len(part)-1].origin), flags&poisoned != 0, flags&rough != 0}
		}
		if l.pointer && out[n].Origin == 0 {
			out[n] = t.toPointer(out[n], l.Width)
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
