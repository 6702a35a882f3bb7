package target

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// Memory is what an address space stands for.
type Memory uint8

// The kinds of memory, by OpenCL's names.
const (
	// Unknown is any other space, and every space of a CPU.
	Unknown Memory = iota
	Private
	Global
	Constant
	Local
	Generic
)

func (m Memory) String() string {
	return [...]string{"unknown", "private", "global", "constant", "local", "generic"}[m]
}

func (f Family) space(number types.AddrSpace) space {
	if spaces := rows[f].spaces; number < types.AddrSpace(len(spaces)) {
		return spaces[number]
	}
	return space{}
}

// Memory returns what a space stands for.
func (f Family) Memory(space types.AddrSpace) Memory { return f.space(space).memory }

// MemoryOf returns what a pointer or vector of pointers points into.
func (f Family) MemoryOf(t types.Type) Memory {
	if space, ok := irx.Space(t); ok {
		return f.Memory(space)
	}
	return Unknown
}

// Space returns the number of a kind of memory. It fails if the family has none, as a CPU has not.
func (f Family) Space(memory Memory) (types.AddrSpace, bool) {
	i := slices.IndexFunc(rows[f].spaces, func(s space) bool { return s.memory == memory })
	return types.AddrSpace(max(i, 0)), i >= 0
}

// HasGeneric reports whether the family has a generic space.
func (f Family) HasGeneric() bool {
	_, ok := f.Space(Generic)
	return ok
}

// Disjoint reports whether no byte can be reached through both spaces.
func (f Family) Disjoint(a, b types.AddrSpace) bool {
	x, y := f.Memory(a), f.Memory(b)
	onChip := func(m Memory) bool { return m == Private || m == Local }
	if rows[f].hasResources && (onChip(x) && IsResource(b) || onChip(y) && IsResource(a)) {
		return true
	}
	// One buffer may be passed as both global and constant.
	return x != y && x != Unknown && y != Unknown && x != Generic && y != Generic && (onChip(x) || onChip(y))
}

// KeepsNull reports whether a cast between this space and the generic one takes
// the constant null to the constant null. Where it does not, address 0 is valid.
func (f Family) KeepsNull(space types.AddrSpace) bool { return f.space(space).keepsNull }

// KeepsBits reports whether a cast between this space and the generic one changes no bit.
func (f Family) KeepsBits(space types.AddrSpace) bool { return f.space(space).keepsBits }

// KeepsOffsets reports whether an offset that leaves its object, or starts from null, gives
// the same generic pointer whether it is added in this space or after the cast.
func (t *Target) KeepsOffsets(space types.AddrSpace) bool {
	generic, _ := t.Family.Space(Generic)
	sameWidth := t.Family.KeepsBits(space) || t.IsKnown() && t.IndexBits(space) >= t.IndexBits(generic)
	return t.Family.space(space).keepsOffsets && sameWidth
}

// ArgumentsAreGlobal reports whether the back end assumes that the generic pointers
// in a kernel's arguments, and in the records that it takes by value, are global.
func (f Family) ArgumentsAreGlobal() bool { return rows[f].argumentsAreGlobal }

// FollowsArguments reports whether the back end makes the accesses through a kernel's generic argument global ones.
func (f Family) FollowsArguments() bool { return rows[f].followsArguments }

// MemoryOfParam returns what a pointer parameter of f points into, as far as its type or the back end says.
func (t *Target) MemoryOfParam(f *ir.Func, p *ir.Param) Memory {
	memory := t.Family.MemoryOf(p.Typ)
	if memory != Generic || !t.Family.ArgumentsAreGlobal() {
		return memory
	}
	isCopy := irx.HasAttr(p.Attrs, "byval")
	switch {
	case t.HasKernelConvention(f) && (isCopy || irx.HasAttr(p.Attrs, "byref")):
		return Constant
	case t.HasKernelConvention(f):
		return Global
	case isCopy:
		return Private
	}
	return Generic
}

// ConstantIsGlobal reports whether a global access can read constant memory.
func (f Family) ConstantIsGlobal() bool { return rows[f].constantIsGlobal }

// IsInvariant reports whether nothing changes the memory of a space while a kernel runs.
func (f Family) IsInvariant(space types.AddrSpace) bool { return f.space(space).isInvariant }

// AsmMayCast reports whether inline assembly may make a generic pointer to private or local memory.
func (f Family) AsmMayCast(text string) bool {
	return text != "" && strings.Contains(text, rows[f].asmCast)
}

// Access is a set of demands that an instruction makes of an address space.
type Access uint8

// The demands.
const (
	Read Access = 1 << iota
	Write
	// Ordered is any atomic access, and Atomic one that reads and writes in one step.
	Ordered
	Atomic
	// AtomicVector is an atomic load or store of a vector.
	AtomicVector
	// Volatile accesses may in general not change their space (LangRef, "Volatile Memory Accesses").
	Volatile
	// Masked is a masked load, store, gather or scatter.
	Masked
	// MoveAcross is a memmove whose other pointer is in another space.
	MoveAcross
)

// Takes reports whether an access may move from the generic space to this one.
func (f Family) Takes(space types.AddrSpace, access Access) bool {
	return access&^f.space(space).takes == 0
}
