package address

import (
	"math"
	"math/bits"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// atom numbers a value that is not taken apart. Equal numbers mean equal values.
type atom int32

// recipe is what an atom stands for, unless that is a value as it is: an operation on atoms.
type recipe struct {
	code   op.Code
	x, y   atom
	number int64
}

func (a *Analysis) intern(r recipe) atom { return internIn(a.operations, r, a.nextAtom()) }

// atomOf returns the atom for a value as it is.
func (a *Analysis) atomOf(v edit.Value) atom {
	if id := idOf(v); id < len(a.byID) {
		return atom(id + 1)
	}
	return internIn(a.values, v, a.nextAtom())
}

func (a *Analysis) nextAtom() atom { return atom(len(a.byID) + len(a.values) + len(a.operations) + 1) }

func internIn[Key comparable](atoms map[Key]atom, key Key, next atom) atom {
	id, ok := atoms[key]
	if !ok {
		id = next
		atoms[key] = id
	}
	return id
}

// idOf returns the ID of an instruction or parameter, and a number above all IDs for any other value.
func idOf(v edit.Value) int {
	switch v := v.(type) {
	case *edit.Inst:
		return v.ID()
	case *edit.Param:
		return v.ID()
	}
	return math.MaxInt
}

// extend returns the atom for another with some terms added.
func (a *Analysis) extend(id atom, terms []term) atom {
	for _, t := range terms {
		id = a.intern(recipe{code: op.GEP, x: id, y: t.atom, number: t.scale})
	}
	return id
}

// name returns the atom for a whole sum.
func (a *Analysis) name(s sum) atom {
	return a.extend(a.intern(recipe{number: s.constant}), s.terms)
}

type term struct {
	atom  atom
	scale int64
}

// sum is a linear expression. Its terms are ordered by atom, and never written into.
type sum struct {
	terms    []term
	constant int64
}

func single(id atom) sum { return sum{terms: []term{{id, 1}}} }

// wrap returns the signed value of the low bits of n.
func wrap(n int64, width int) int64 { return n << (64 - width) >> (64 - width) }

// plus returns s + scale*other modulo 2^width.
func (s sum) plus(other sum, scale int64, width int) sum {
	result := sum{s.terms, wrap(s.constant+scale*other.constant, width)}
	if len(other.terms) == 0 {
		return result
	}
	result.terms = make([]term, 0, len(s.terms)+len(other.terms))
	rest := s.terms
	for _, t := range other.terms {
		t.scale *= scale
		for ; len(rest) > 0 && rest[0].atom <= t.atom; rest = rest[1:] {
			if rest[0].atom == t.atom {
				t.scale += rest[0].scale
			} else {
				result.terms = append(result.terms, rest[0])
			}
		}
		t.scale = wrap(t.scale, width)
		if t.scale != 0 {
			result.terms = append(result.terms, t)
		}
	}
	result.terms = append(result.terms, rest...)
	return result
}

// trailingZeros counts, up to a limit, the low bits that no term can set.
func (s sum) trailingZeros(limit int) int {
	for _, t := range s.terms {
		limit = min(limit, bits.TrailingZeros64(uint64(t.scale)))
	}
	return limit
}
