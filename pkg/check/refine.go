package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llopt/llopt/internal/interp"
)

// parting is the first point at which the new run does what the old one does not allow.
type parting struct {
	before, after string
	// excuse, if not empty, is why this is no evidence against the rewrite.
	excuse string
}

// compare returns nil if the new run refines the old.
func compare(w *interp.World, before, after *interp.Trace) *parting {
	describe := func(trace *interp.Trace, n int) string {
		switch {
		case n < len(trace.Events):
			return spellEvent(w, trace.Events[n])
		case trace.End == interp.Undefined:
			return "undefined behaviour: " + trace.Why
		}
		return "no return from " + trace.Events[n-1].Name
	}
	for n := range max(len(before.Events), len(after.Events)) {
		if n == len(after.Events) && after.End > interp.Undefined {
			return &parting{excuse: firstObstacle([]*interp.Trace{after})}
		}
		if n == len(before.Events) || n == len(after.Events) {
			return &parting{before: describe(before, n), after: describe(after, n)}
		}
		was, is := before.Events[n], after.Events[n]
		if allowed, rough := allowsEvent(w, was, is); !allowed {
			return &parting{describe(before, n), describe(after, n), excuseIf(rough)}
		}
		if p := compareMemory(w, was, is); p != nil {
			return p
		}
	}
	return nil
}

func excuseIf(rough bool) string {
	if rough {
		return interp.RoundingMatters
	}
	return ""
}

func spellEvent(w *interp.World, e interp.Event) string {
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

// allowsEvent compares names and arguments. If it fails, rough says whether rounding may be the cause.
func allowsEvent(w *interp.World, was, is interp.Event) (allowed, rough bool) {
	if was.Name != is.Name || !slices.EqualFunc(was.Args, is.Args, func(a, b interp.Typed) bool { return len(a.Value) == len(b.Value) }) {
		return false, false
	}
	allowed = true
	for n, arg := range was.Args {
		for k, x := range arg.Value {
			if y := is.Args[n].Value[k]; !x.Allows(y) && !w.SamePlace(arg, is.Args[n], k) {
				allowed = false
				if !x.Rough && !y.Rough {
					return false, false
				}
			}
		}
	}
	return allowed, true
}

// compareMemory compares the bytes that were written before an event.
func compareMemory(w *interp.World, was, is interp.Event) (excused *parting) {
	if len(was.Changes)+len(is.Changes) == 0 {
		return nil
	}
	before, after := byPlace(was.Changes), byPlace(is.Changes)
	for _, change := range slices.Concat(was.Changes, is.Changes) {
		old, oldWrote := before[change.Place]
		fresh, newWrote := after[change.Place]
		x, y := old.Now(), fresh.Now()
		switch previous, seen := old.Was(); {
		case oldWrote && newWrote && x.Allows(y):
			continue
		case oldWrote && !newWrote && (x.Poison || x.Undef == 0xff || seen && x.Allows(previous)):
			continue // the write changed nothing, or anything will do
		case !oldWrote && change.Object < 0:
			continue // the byte of the local variable was undef
		}
		if x.Rough || y.Rough {
			excused = &parting{excuse: interp.RoundingMatters}
			continue
		}
		return &parting{before: spellBytes(w, before, change.Place, was.Name), after: spellBytes(w, after, change.Place, was.Name)}
	}
	return excused
}

func byPlace(changes []interp.Change) map[interp.Place]interp.Change {
	index := make(map[interp.Place]interp.Change, len(changes))
	for _, change := range changes {
		index[change.Place] = change
	}
	return index
}

// spellBytes shows the word around a place, with ".." for a byte that was not written.
func spellBytes(w *interp.World, changes map[interp.Place]interp.Change, at interp.Place, event string) string {
	const word = 8
	at.Offset &^= word - 1
	text := fmt.Sprintf("by %s it writes, at %s, the bytes", event, w.SpellPlace(at))
	for range word {
		switch change, wrote := changes[at]; {
		case !wrote:
			text += " .."
		case change.Now().Poison:
			text += " poison"
		case change.Now().Undef == 0xff:
			text += " undef"
		default:
			text += fmt.Sprintf(" %02x", change.Now().Bits.Uint64())
		}
		at.Offset++
	}
	return text
}
