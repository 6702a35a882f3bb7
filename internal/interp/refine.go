package interp

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Fit says whether a program that gave one value may give another instead.
type Fit uint8

// The fits, from best to worst.
const (
	Allowed Fit = iota
	// Undecided means that the values differ, and that nothing bounds how far they may.
	Undecided
	Forbidden
)

// noBound is the excuse for a run that may have parted because of an unbounded value.
const noBound = "the outcome depends on a rounding or an address that the compiler may choose"

// Admits compares what the reference gave with what a candidate gave.
func (s Scalar) Admits(t Scalar) Fit {
	switch {
	case s.allowsBits(&t):
		return Allowed
	case s.bound == unbounded || t.bound == unbounded:
		return Undecided
	case s.bound == exact || t.Poison || s.Bits.Width() != t.Bits.Width():
		return Forbidden
	}
	format := boundFormats[s.bound]
	width := format.Width()
	if s.Bits.Width()%width != 0 {
		return Undecided
	}
	fit := Allowed
	for low := 0; low < s.Bits.Width(); low += width {
		x, y := s.field(low, width, 0, width), t.field(low, width, 0, width)
		switch radius := x.radius(format); {
		case x.allowsBits(&y):
		case math.IsInf(radius, 0):
			fit = max(fit, Undecided)
		case radius == 0 || !(math.Abs(format.Value(x.Bits)-format.Value(y.Bits)) <= radius):
			return Forbidden
		}
	}
	return fit
}

func (s *Scalar) allowsBits(t *Scalar) bool {
	switch {
	case s.Poison || t.Poison:
		return s.Poison
	case s.Origin.onStack() && t.Origin.onStack():
		return true // where an alloca lies is up to the compiler
	case s.Bits.Width() != t.Bits.Width():
		return false
	case s.Bits.Width() > 64:
		return s.Undef != 0 || s.Bits.Eq(t.Bits)
	}
	return (s.Bits.Uint64()^t.Bits.Uint64())&^s.Undef == 0
}

// Mismatch is the first point at which a candidate does what the reference does not allow.
type Mismatch struct {
	Lane          int
	Before, After string
	// Excuse, if not empty, is how a right rewrite could have caused it.
	Excuse string
}

// Compare returns nil if the run of a candidate refines that of the reference, in every lane.
func (w *World) Compare(before, after []*Trace) *Mismatch {
	for lane := range before {
		m, event := w.compareLane(before[lane], after[lane])
		if m == nil {
			continue
		}
		m.Lane = lane
		for n := range before {
			m.Excuse = cmp.Or(m.Excuse, before[n].excuse, after[n].excuse)
		}
		if m.Excuse == "" {
			m.Excuse = explain(before[lane], after[lane], event)
		}
		return m
	}
	return nil
}

func (w *World) compareLane(before, after *Trace) (_ *Mismatch, event int) {
	describe := func(trace *Trace, n int) string {
		switch {
		case n < len(trace.Events):
			return w.spellEvent(trace.Events[n])
		case trace.End == Undefined:
			return "undefined behaviour: " + trace.Why
		}
		return "no return from " + trace.Events[n-1].Name
	}
	for n := range max(len(before.Events), len(after.Events)) {
		if n == len(after.Events) && after.End > Undefined {
			return &Mismatch{Excuse: "in the new version, " + after.Obstacle()}, n
		}
		fit := Forbidden
		if n < len(before.Events) && n < len(after.Events) {
			fit = w.compareArguments(&before.Events[n], &after.Events[n])
		}
		switch fit {
		case Undecided:
			return &Mismatch{Excuse: noBound}, n
		case Forbidden:
			return &Mismatch{Before: describe(before, n), After: describe(after, n)}, n
		}
		if m := w.compareMemory(&before.Events[n], &after.Events[n]); m != nil {
			return m, n
		}
	}
	return nil, 0
}

func (w *World) spellEvent(e Event) string {
	var args []string
	for _, arg := range e.Args {
		if len(arg.Value) > 0 {
			args = append(args, w.Spell(arg))
		}
	}
	if args == nil {
		return e.Name
	}
	return e.Name + " with " + strings.Join(args, ", ")
}

func (w *World) compareArguments(was, is *Event) (fit Fit) {
	sameLength := func(a, b Typed) bool { return len(a.Value) == len(b.Value) }
	if was.Name != is.Name || !slices.EqualFunc(was.Args, is.Args, sameLength) {
		return Forbidden
	}
	for n, arg := range was.Args {
		for k, x := range arg.Value {
			if found := x.Admits(is.Args[n].Value[k]); found != Allowed && !w.samePlace(arg, is.Args[n], k) {
				fit = max(fit, found)
			}
		}
	}
	return fit
}

// writes has the bytes that one run wrote before an event.
type writes map[place]*change

func writesOf(changes []change) writes {
	index := make(writes, len(changes))
	for n := range changes {
		index[changes[n].place] = &changes[n]
	}
	return index
}

func (w *World) compareMemory(was, is *Event) (excused *Mismatch) {
	same := func(x, y change) bool { return x.place == y.place && x.now.allowsBits(&y.now) }
	if slices.EqualFunc(was.changes, is.changes, same) {
		return nil
	}
	before, after := writesOf(was.changes), writesOf(is.changes)
	for _, c := range slices.Concat(was.changes, is.changes) {
		switch admitsByte(before, after, c.place) {
		case Undecided:
			excused = &Mismatch{Excuse: noBound}
		case Forbidden:
			return &Mismatch{
				Before: w.spellBytes(before, c.place, was.Name),
				After:  w.spellBytes(after, c.place, was.Name),
			}
		}
	}
	return excused
}

// admitsByte compares one byte. If it is part of an inexact float, that is compared as a whole.
func admitsByte(before, after writes, at place) Fit {
	old := before[at]
	if old == nil {
		if at.object < 0 { // the byte of the local variable was undef
			return Allowed
		}
		return Forbidden
	}
	fresh, ok := after.held(old)
	switch {
	case old.now.flags&poisoned != 0 || !ok && old.now.undef == 0xff || ok && old.now.allowsBits(&fresh):
		return Allowed
	case old.now.bound == unbounded || fresh.bound == unbounded:
		return Undecided
	case !ok || old.now.bound == exact:
		return Forbidden
	}
	size := boundFormats[old.now.bound].Width() / 8
	for range size - 1 {
		if c := before[at]; c != nil && c.now.flags&startsFloat == 0 {
			at.offset--
		}
	}
	var x, y [8]cell
	for n := range size {
		c := before[place{at.object, at.offset + int64(n)}]
		if c == nil || c.now.bound != old.now.bound || (c.now.flags&startsFloat != 0) != (n == 0) {
			return Undecided
		}
		x[n] = c.now
		y[n], ok = after.held(c)
		if !ok {
			return Forbidden
		}
	}
	return assemble(x[:size], 8*size).Admits(assemble(y[:size], 8*size))
}

// held returns what a candidate left in a byte that the reference wrote. It fails if that is a value that no run saw.
func (after writes) held(old *change) (cell, bool) {
	if c := after[old.place]; c != nil {
		return c.now, true
	}
	return old.was, old.was.flags&present != 0
}

// spellBytes shows the word around a place, with ".." for a byte that was not written.
func (w *World) spellBytes(written writes, at place, event string) string {
	const word = 8
	at.offset &^= word - 1
	text := fmt.Sprintf("by %s it writes, at %s, the bytes", event, w.spellPlace(at))
	for range word {
		switch c := written[at]; {
		case c == nil:
			text += " .."
		case c.now.flags&poisoned != 0:
			text += " poison"
		case c.now.undef == 0xff:
			text += " undef"
		default:
			text += fmt.Sprintf(" %02x", c.now.bits)
		}
		at.offset++
	}
	return text
}
