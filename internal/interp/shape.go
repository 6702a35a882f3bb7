package interp

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target"
)

const (
	// maxLeaves bounds the parts of one value, and the bits of one scalar.
	maxLeaves = 1 << 12
	// maxLeavesInAll bounds those of all the large types and constants of a function.
	maxLeavesInAll = 1 << 17
)

// shape is a type, flattened.
type shape struct {
	typ    types.Type
	leaves []leaf
	// size is the number of bytes that an access touches.
	size int64
	// weight is about the work of one operation on a value: 1 for each scalar that fits a word.
	weight int64
	// packed marks a vector whose lanes do not start on bytes.
	packed bool
	// unsupported marks a type that has no values here, such as a scalable vector.
	unsupported bool
}

// leaf is one scalar of a shape.
type leaf struct {
	arith.Kind
	offset  int64
	pointer bool
	space   types.AddrSpace
}

func (l leaf) bytes() int64 { return int64(l.Width+7) / 8 }

// scalar returns the first leaf, which for a vector stands for all.
func (s *shape) scalar() leaf { return s.leaves[0] }

// leafAt returns the leaf that a byte belongs to. s may be nil.
func (s *shape) leafAt(offset int64) (leaf, bool) {
	if s == nil || s.packed {
		return leaf{}, false
	}
	n, _ := slices.BinarySearchFunc(s.leaves, offset, func(l leaf, offset int64) int {
		return cmp.Compare(l.offset+l.bytes()-1, offset)
	})
	if n == len(s.leaves) || s.leaves[n].offset > offset {
		return leaf{}, false
	}
	return s.leaves[n], true
}

// layout is equal for types that a call passes in the same way.
func (s *shape) layout() (sum uint64) {
	for _, l := range s.leaves {
		sum = mixAll(sum, uint64(l.Width), uint64(l.space), flagBits(l.IsFloat(), l.pointer))
	}
	return sum
}

// shapes makes one shape for each type.
type shapes struct {
	layout *target.Layout
	byType map[types.Type]*shape
	spent  int
}

func newShapes(layout *target.Layout) *shapes {
	return &shapes{layout: layout, byType: map[types.Type]*shape{}}
}

// spend reports whether there is room for so many more leaves. There always is for a few.
func (c *shapes) spend(leaves int) bool {
	const few = 64
	if leaves > few {
		c.spent += leaves
	}
	return leaves <= few || c.spent <= maxLeavesInAll
}

func (c *shapes) of(t types.Type) *shape {
	s := c.byType[t]
	if s == nil {
		s = &shape{typ: t, packed: irx.Lanes(t) > 0 && irx.ScalarBits(t)%8 != 0}
		parts := 0
		c.flatten(s, t, 0, &parts)
		if !c.spend(parts) || s.unsupported {
			s.unsupported = true
			s.leaves = nil
			s.weight = 0
		}
		if c.layout.IsSized(t) {
			s.size = c.layout.StoreSize(t)
		}
		if n := len(s.leaves); n > 0 && !s.packed {
			s.size = max(s.size, s.leaves[n-1].offset+s.leaves[n-1].bytes())
		}
		c.byType[t] = s
	}
	return s
}

func (c *shapes) flatten(s *shape, t types.Type, offset int64, parts *int) {
	*parts++
	if s.unsupported || *parts > 2*maxLeaves {
		s.unsupported = true
		return
	}
	repeat := func(elem types.Type, n uint64, stride int64) {
		s.unsupported = s.unsupported || n > maxLeaves
		for i := int64(0); i < int64(n) && !s.unsupported; i++ {
			c.flatten(s, elem, offset+i*stride, parts)
		}
	}
	switch t := t.(type) {
	case *types.IntType, *types.FloatType:
		kind, _ := irx.KindOf(t)
		kind.Width = irx.ScalarBits(t)
		s.leaves = append(s.leaves, leaf{Kind: kind, offset: offset})
		s.unsupported = s.unsupported || kind.Width > maxLeaves
		s.weight++
		if words := int64(kind.Width+63) / 64; words > 1 { // on the heap, and multiplied word by word
			s.weight += 32 + 8*words + words*words/8
		}
	case *types.PointerType:
		kind := arith.Kind{Width: c.layout.PointerBits(t.AddrSpace)}
		s.leaves = append(s.leaves, leaf{kind, offset, true, t.AddrSpace})
		s.weight++
	case *irx.TargetType: // a handle, such as an image
		s.leaves = append(s.leaves, leaf{Kind: arith.Kind{Width: c.layout.PointerBits(0)}, offset: offset})
	case *types.VectorType:
		s.unsupported = s.unsupported || t.Scalable || t != s.typ && irx.ScalarBits(t)%8 != 0
		repeat(t.ElemType, t.Len, c.layout.Bits(t.ElemType)/8)
	case *types.ArrayType:
		repeat(t.ElemType, t.Len, c.layout.AllocSize(t.ElemType))
	case *types.StructType:
		for i, field := range t.Fields {
			c.flatten(s, field, offset+c.layout.FieldOffset(t, i), parts)
		}
	case *types.MMXType:
		s.unsupported = true
	}
}

// leafIndex returns where the member that some indices select starts among the leaves of t.
func (c *shapes) leafIndex(t types.Type, indices []uint64) (n int) {
	for _, index := range indices {
		member, _ := irx.Member(t, index)
		if structure, ok := t.(*types.StructType); ok {
			for _, field := range structure.Fields[:index] {
				n += len(c.of(field).leaves)
			}
		} else {
			n += int(index) * len(c.of(member).leaves)
		}
		t = member
	}
	return n
}
