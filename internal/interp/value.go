package interp

import (
	"fmt"
	"strings"

	"github.com/llopt/llopt/pkg/arith"
)

// Scalar is a number or a pointer.
type Scalar struct {
	Bits arith.Int
	// Undef marks the bits that the Language Reference leaves open. Above 64
	// bits of width, any mark stands for the whole value.
	Undef uint64
	// slack says how far the value may be from Bits, in the way that bound gives.
	slack uint64
	// Origin is the object that a pointer is based on.
	Origin ObjectID
	source source
	bound  bound
	Poison bool
}

// Value holds the scalars of a vector or aggregate, flattened.
type Value []Scalar

func number(bits arith.Int) Scalar { return Scalar{Bits: bits} }

func poison(width int) Scalar { return Scalar{Bits: arith.Uint(width, 0), Poison: true} }

func ones(width int) uint64 { return 1<<uint(min(width, 64)) - 1 }

// isPlain reports whether s is one definite pattern of bits.
func (s *Scalar) isPlain() bool { return s.Undef == 0 && !s.Poison }

func (s Scalar) spell(l leaf) string {
	switch {
	case s.Poison:
		return "poison"
	case s.Undef == ones(l.Width):
		return "undef"
	case l.pointer:
		return fmt.Sprintf("%#x", s.Bits.Unsigned())
	case l.IsFloat() && l.Format.IsNaN(s.Bits):
		return "NaN"
	case l.IsFloat() && l.Format.IsZero(s.Bits) && s.Bits.IsNegative():
		return "-0.0"
	case l.IsFloat():
		return fmt.Sprint(l.Format.Value(s.Bits))
	case l.Width == 1:
		return fmt.Sprint(!s.Bits.IsZero())
	case s.Undef != 0:
		return fmt.Sprintf("%#x with bits %#x undef", s.Bits.Uint64()&^s.Undef, s.Undef)
	}
	return s.Bits.Signed().String()
}

// Typed is a value with what it takes to print it.
type Typed struct {
	Value
	shape *shape
}

// Spell returns the value as text, with pointers by the names of their objects.
func (w *World) Spell(v Typed) string {
	parts := make([]string, len(v.Value))
	for n, s := range v.Value {
		if l := v.shape.leaves[n]; l.pointer && s.isPlain() {
			parts[n] = w.spellPointer(s, l.space)
		} else {
			parts[n] = s.spell(l)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "<" + strings.Join(parts, ", ") + ">"
}

// field returns width bits of s from position low, moved to position at of a value of total bits.
func (s Scalar) field(low, width, at, total int) Scalar {
	s.Bits = s.Bits.Field(low, width).ZExt(total).Shl(at)
	if s.Undef != 0 && (low+width > 64 || total > 64 || s.Undef == ones(64)) {
		s.Undef = ones(width) << uint(min(at, 63))
	} else {
		s.Undef = s.Undef >> uint(low) & ones(width) << uint(at)
	}
	s.setSlack(s.slack >> uint(low) & ones(width) << uint(at))
	return s
}

// repack cuts the bits of in into lanes of another width, as a bitcast does.
// Bits that in lacks are zero.
func repack(out, in Value, width int, bigEndian bool) {
	from := in[0].Bits.Width()
	lane := func(v Value, n int) *Scalar {
		if bigEndian {
			n = len(v) - 1 - n
		}
		return &v[n]
	}
	for n := range out {
		sum := number(arith.Uint(width, 0))
		for bit := n * width; bit < min((n+1)*width, len(in)*from); {
			length := min(from-bit%from, (n+1)*width-bit)
			part := lane(in, bit/from).field(bit%from, length, bit%width, width)
			if bit == n*width {
				sum.Origin = part.Origin
				sum.source = part.source
			}
			sum.merge(&part)
			bit += length
		}
		*lane(out, n) = sum
	}
}

// merge adds to s the bits of a part that it lacks so far.
func (s *Scalar) merge(part *Scalar) {
	s.Bits = s.Bits.Or(part.Bits)
	s.Undef |= part.Undef
	s.slack |= part.slack
	s.Origin = common(s.Origin, part.Origin)
	s.bound = s.bound.join(part.bound)
	s.Poison = s.Poison || part.Poison
}

// common returns the origin of a value that is put together from two parts.
func common(a, b ObjectID) ObjectID {
	if a != b {
		return 0
	}
	return a
}

// mix scrambles two words into one. All made-up values come from it.
func mix(a, b uint64) uint64 {
	x := a*0x9E3779B97F4A7C15 + b + 0x632BE59BD9B4E019
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

func mixAll(key uint64, words ...uint64) uint64 {
	for _, word := range words {
		key = mix(key, word)
	}
	return key
}

func mixText(key uint64, text string) uint64 {
	for _, c := range []byte(text) {
		key = key*1099511628211 ^ uint64(c)
	}
	return mix(key, 0)
}
