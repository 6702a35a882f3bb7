package known

import (
	"strings"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irx"
)

// Effects is the set of things that an instruction may do besides giving its
// result. Knowledge from two sources combines with &.
type Effects uint16

// The effects.
const (
	// ReadsArgs and WritesArgs concern memory that the pointer arguments are based on.
	ReadsArgs Effects = 1 << iota
	WritesArgs
	// ReadsHidden and WritesHidden concern state that the module cannot address.
	ReadsHidden
	WritesHidden
	// ReadsOther and WritesOther concern all other memory.
	ReadsOther
	WritesOther
	// Stalls means that control may never come back.
	Stalls
	Unwinds
	// Synchronizes means that it may order accesses with those of other threads.
	Synchronizes
	// Convergent means that the set of lanes that execute it together matters.
	Convergent
	// Traps means that some operands make it undefined behaviour.
	Traps

	// Pure is no effect: the instruction may be run anywhere, or not at all.
	Pure     Effects = 0
	Anything         = Traps<<1 - 1
	Reads            = ReadsArgs | ReadsHidden | ReadsOther
	Writes           = WritesArgs | WritesHidden | WritesOther
	// Leaves is every way not to reach the next instruction.
	Leaves = Stalls | Unwinds
	// Observable is every effect that keeps an unused instruction alive.
	Observable = Writes | Leaves
)

// Any reports whether e has at least one of some.
func (e Effects) Any(some Effects) bool { return e&some != 0 }

// EffectsOf returns what the attributes of a function or call still allow.
func EffectsOf(attrs []ir.FuncAttribute) Effects {
	e := Anything
	for a := range irx.Attrs(attrs) {
		if a.Name == "memory" && !a.Quoted {
			e &^= (Reads | Writes) &^ memoryEffects(a.Args)
		} else if !a.Quoted {
			e &^= ruledOutBy[a.Name]
		}
	}
	if !e.Any(Reads | Writes) {
		e &^= Synchronizes
	}
	return e
}

const (
	args   = ReadsArgs | WritesArgs
	hidden = ReadsHidden | WritesHidden
	other  = ReadsOther | WritesOther
)

var ruledOutBy = map[string]Effects{
	"readnone": Reads | Writes, "readonly": Writes, "writeonly": Reads,
	"argmemonly": hidden | other, "inaccessiblememonly": args | other, "inaccessiblemem_or_argmemonly": other,
	"willreturn": Stalls, "nounwind": Unwinds, "nosync": Synchronizes, "speculatable": Traps,
}

// memoryEffects reads the inside of memory(read, argmem: readwrite).
func memoryEffects(text string) (e Effects) {
	for part := range strings.SplitSeq(text, ", ") {
		place, access, placed := strings.Cut(part, ": ")
		if !placed {
			access = place
		}
		allowed, ok := map[string]Effects{"none": Pure, "read": Reads, "write": Writes}[access]
		if !ok {
			allowed = Reads | Writes
		}
		switch {
		case !placed:
			e = allowed
		case place == "argmem":
			e = e&^args | allowed&args
		case place == "inaccessiblemem":
			e = e&^hidden | allowed&hidden
		default: // errno and the like
			e |= allowed & other
		}
	}
	return e
}

// Attributes returns those for a new declaration of f, in a spelling that every LLVM reads.
func (f *Func) Attributes() (attrs []ir.FuncAttribute) {
	add := func(wanted bool, name string) {
		if wanted {
			attrs = append(attrs, irx.Attr{Name: name})
		}
	}
	e := f.Effects
	add(e.Any(args) && !e.Any(hidden|other), "argmemonly")
	add(e.Any(Convergent), "convergent")
	add(!e.Any(Unwinds), "nounwind")
	add(!e.Any(Reads|Writes), "readnone")
	add(e.Any(Reads) && !e.Any(Writes), "readonly")
	add(!e.Any(Stalls), "willreturn")
	add(e.Any(Writes) && !e.Any(Reads), "writeonly")
	return attrs
}
