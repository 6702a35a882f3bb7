package irtext

import (
	"maps"
	"slices"
)

// table maps names to what they define. Numbers index an array while they stay
// close together, so that a stray %4000000000 costs no more than any other.
type table[T comparable] struct {
	dense  []T
	sparse map[int64]T
	named  map[string]T
	next   int64 // the number that an unnamed entry gets
}

// get returns the zero T for a name that is not defined.
func (t *table[T]) get(n name) (found T) {
	if n.text != "" {
		return t.named[n.text]
	}
	if uint64(n.number) < uint64(len(t.dense)) && t.dense[n.number] != found {
		return t.dense[n.number]
	}
	return t.sparse[n.number]
}

// put defines a name, and reports whether it was free.
func (t *table[T]) put(n name, entry T) bool {
	var none T
	if t.get(n) != none {
		return false
	}
	const slack = 64
	if n.text == "" && uint64(n.number) < uint64(len(t.dense)+slack) {
		if n.number >= int64(cap(t.dense)) {
			// append would grow in smaller steps, and leave more garbage.
			t.dense = slices.Grow(t.dense, len(t.dense)+slack)
		}
		for int64(len(t.dense)) <= n.number {
			t.dense = append(t.dense, none)
		}
		t.dense[n.number] = entry
		return true
	}
	if n.text == "" {
		insert(&t.sparse, n.number, entry)
	} else {
		insert(&t.named, n.text, entry)
	}
	return true
}

func insert[K comparable, T any](m *map[K]T, key K, entry T) {
	if *m == nil {
		*m = map[K]T{}
	}
	(*m)[key] = entry
}

// define is put for the token at an offset. It fails if the name is taken.
func (t *table[T]) define(l *lexer, at token, sigil byte, entry T) {
	if !t.put(at.name, entry) {
		l.failAt(at.start, "%s is defined twice", at.spelled(sigil))
	}
}

// defineInOrder is define for values, whose numbers may skip but must rise.
func (t *table[T]) defineInOrder(l *lexer, at token, sigil byte, entry T) {
	if at.text == "" {
		if at.number == nextNumber {
			at.number = t.next
		} else if at.number < t.next {
			l.failAt(at.start, "%s is out of order: the next free number is %d", at.spelled(sigil), t.next)
		}
		t.next = at.number + 1
	}
	t.define(l, at, sigil, entry)
}

func (t *table[T]) clone() *table[T] {
	return &table[T]{dense: slices.Clone(t.dense), sparse: maps.Clone(t.sparse), named: maps.Clone(t.named)}
}

func (t *table[T]) reset() { *t = table[T]{dense: t.dense[:0]} }

// slab hands out short slices from one allocation.
type slab[T any] []T

// copyOf returns a copy of items that has no room to grow into its neighbour.
func (s *slab[T]) copyOf(items ...T) []T {
	n := len(items)
	if n == 0 {
		return nil
	}
	if n > len(*s) {
		*s = make([]T, max(n, 128))
	}
	carved := (*s)[:n:n]
	*s = (*s)[n:]
	copy(carved, items)
	return carved
}

// hold returns a pointer to a copy of item.
func (s *slab[T]) hold(item T) *T { return &s.copyOf(item)[0] }
