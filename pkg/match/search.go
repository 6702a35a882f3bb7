package match

import "sync"

// search tries a pattern once for each way of making its choices. That is full
// backtracking with no continuations to allocate.
type search struct {
	bound   Match
	choices uint64 // bit n is the answer to the nth choice of this try
	made    uint
}

var searches = sync.Pool{New: func() any { return new(search) }}

// second reports whether this try takes the second of two alternatives.
func (s *search) second() bool {
	s.made++
	return s.choices>>(s.made-1)&1 != 0
}

// backtrack turns the last choice that has an alternative left, if there is one.
func (s *search) backtrack() bool {
	for n := min(s.made, 64); n > 0; n-- {
		if bit := uint64(1) << (n - 1); s.choices&bit == 0 {
			s.choices = s.choices&(bit-1) | bit
			return true
		}
	}
	return false
}
