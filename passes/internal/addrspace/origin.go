package addrspace

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// origin is the set of things that a generic pointer may be: a bit for each
// target.Memory, two for constants, and outOfBounds. The empty set means "nothing so far".
type origin uint8

const (
	// outOfBounds says that arithmetic may have taken it out of the range of its memory.
	outOfBounds = origin(1) << target.Unknown
	anywhere    = origin(1) << target.Generic
	null        = anywhere << 1
	undefined   = null << 1

	onChip = origin(1)<<target.Private | origin(1)<<target.Local
)

func in(memory target.Memory) origin { return 1 << memory }

func (o origin) String() string {
	var words []string
	for memory := target.Private; memory < target.Generic; memory++ {
		if o&in(memory) != 0 {
			words = append(words, memory.String())
		}
	}
	if o&null != 0 {
		words = append(words, "null")
	}
	return strings.Join(words, " or ")
}

// spaces answers questions about the pointers of one target.
type spaces struct {
	target.Family
	// bounded has the memories in which arithmetic must stay within its object to mean the same.
	bounded origin
	// unlisted is 0, or the one space that a view names; see viewFor.
	unlisted types.AddrSpace
}

func spacesOn(t *target.Target) spaces {
	s := spaces{Family: t.Family}
	for memory := target.Private; memory < target.Generic; memory++ {
		if space, _ := s.Space(memory); !t.KeepsOffsets(space) {
			s.bounded |= in(memory)
		}
	}
	return s
}

func spacesOf(f *edit.Func) spaces { return spacesOn(f.Module.Target) }

func (s spaces) generic() types.AddrSpace {
	space, _ := s.Space(target.Generic)
	return space
}

// isGeneric reports whether t is a scalar generic pointer.
func (s spaces) isGeneric(t types.Type) bool {
	pointer, ok := t.(*types.PointerType)
	return ok && s.Memory(pointer.AddrSpace) == target.Generic
}

// named returns the one address space that can hold all pointers of an origin.
func (s spaces) named(o origin) (types.AddrSpace, bool) {
	memories := o &^ (null | undefined | outOfBounds)
	if memories == anywhere || bits.OnesCount8(uint8(memories)) != 1 || o&outOfBounds != 0 && memories&s.bounded != 0 {
		return 0, false
	}
	space, _ := s.Space(target.Memory(bits.TrailingZeros8(uint8(memories))))
	return space, o&null == 0 || s.KeepsNull(space)
}

// mayHoldPointer reports whether a value of type t may be or contain a pointer.
func mayHoldPointer(t types.Type) bool {
	visited := map[*types.StructType]bool{} // a few structs can nest into a tree of any size
	var holds func(t types.Type) bool
	holds = func(t types.Type) bool {
		switch t := t.(type) {
		case *types.StructType:
			isNew := !visited[t]
			visited[t] = true
			return isNew && slices.ContainsFunc(t.Fields, holds)
		case *types.ArrayType:
			return holds(t.ElemType)
		}
		return types.IsPointer(irx.Scalar(t))
	}
	return holds(t)
}

// evident returns the origin of a generic pointer that is a constant or a cast,
// and anywhere for all others.
func (s spaces) evident(v edit.Value) origin {
	if _, isDef := v.(edit.Def); isDef && edit.As(v, op.AddrSpaceCast) == nil {
		return anywhere
	}
	switch source := address.Source(v); {
	case irx.IsUndef(v):
		return undefined
	case irx.IsZero(v):
		return null
	case source == nil || s.MemoryOf(source.Type()) == target.Unknown:
		return anywhere
	case !s.isGeneric(source.Type()):
		return in(s.MemoryOf(source.Type()))
	case irx.IsZero(source): // an offset from null is a mere number
		return anywhere
	case s.bounded != 0 && isUnboundedConstant(v):
		return s.evident(source) | outOfBounds
	default:
		return s.evident(source)
	}
}

// spaceBound lists the attributes that a pointer loses when it moves to a space. A null of all ones is not aligned,
// which matters if the pointer need not lead to memory.
func (s spaces) spaceBound(space types.AddrSpace, leadsToMemory bool) []string {
	switch {
	case s.KeepsNull(space):
		return []string{"returned"}
	case leadsToMemory:
		return []string{"returned", "nonnull", "dereferenceable_or_null"}
	}
	return []string{"returned", "nonnull", "dereferenceable_or_null", "align"}
}

func (s spaces) isNamed(o origin) bool {
	_, ok := s.named(o)
	return ok
}
