package target

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// Layout is a parsed data layout. Sizes and alignments are in bytes unless a
// name says bits. A type with no fixed size has size 0; see IsSized.
//
// A layout that is not known answers only what holds under every layout in use.
// It is neither big nor little endian and has no integral pointers. Pointers, and
// types that some layout would pad, have no size. Every type is aligned to 1.
type Layout struct {
	BigEndian, LittleEndian bool
	AllocaSpace             types.AddrSpace

	// loosest is set if the layout is unknown. No layout in use pads more than it.
	loosest        *Layout
	pointers       map[types.AddrSpace]pointerLayout
	nonIntegral    []types.AddrSpace
	ints           map[int]int64 // alignment by width, as are the next two
	floats         map[int]int64
	vectors        map[int]int64
	intWidths      []int // the keys of ints, in order
	nativeInts     []int
	aggregateAlign int64
	structs        sync.Map // *types.StructType to *structLayout
}

type pointerLayout struct {
	bits, indexBits int
	align           int64
}

// IsKnown reports whether anything says what the layout is.
func (l *Layout) IsKnown() bool { return l.loosest == nil }

// MinIndexBits is the narrowest index that a layout which is not known may turn out to have.
const MinIndexBits = 16

func unknownLayout() *Layout {
	l := mustParseLayout("")
	l.LittleEndian = false
	l.loosest = mustParseLayout("i64:64-i128:128-i256:256")
	return l
}

func (l *Layout) pointer(space types.AddrSpace) pointerLayout {
	if p, ok := l.pointers[space]; ok {
		return p
	}
	return l.pointers[0]
}

// PointerBits returns the width of a pointer, or 64 if the layout is not known.
func (l *Layout) PointerBits(space types.AddrSpace) int { return l.pointer(space).bits }

// IndexBits returns the width in which a getelementptr computes, or 64 if the layout is not known.
func (l *Layout) IndexBits(space types.AddrSpace) int { return l.pointer(space).indexBits }

// IsIntegral reports whether pointers of a space have a stable integer value.
func (l *Layout) IsIntegral(space types.AddrSpace) bool {
	return l.IsKnown() && !slices.Contains(l.nonIntegral, space)
}

// maxSize keeps sizes in bits from overflowing. A larger type counts as unsized.
const maxSize = 1 << 59

// IsSized reports whether t has a size that is known now.
func (l *Layout) IsSized(t types.Type) bool {
	_, ok := l.measure(t)
	return ok && !l.mayPad(t)
}

// mayPad reports whether the layout is unknown, and some layout pads t in an array.
func (l *Layout) mayPad(t types.Type) bool {
	return !l.IsKnown() && l.loosest.AllocSize(t) != l.StoreSize(t)
}

// Bits returns the number of bits in a value of type t.
func (l *Layout) Bits(t types.Type) int64 {
	n, _ := l.measure(t)
	return n
}

func (l *Layout) measure(t types.Type) (int64, bool) {
	switch t := t.(type) {
	case *types.IntType:
		return int64(t.BitSize), true
	case *types.FloatType:
		return int64(irx.ScalarBits(t)), true
	case *types.PointerType:
		if l.IsKnown() {
			return int64(l.PointerBits(t.AddrSpace)), true
		}
	case *types.VectorType:
		if lane, ok := l.measure(t.ElemType); ok && !t.Scalable {
			return int64(t.Len) * lane, true
		}
	case *types.ArrayType:
		elem, ok := l.measure(t.ElemType)
		high, size := bits.Mul64(t.Len, uint64(alignUp((elem+7)/8, l.Align(t.ElemType))))
		if ok && high == 0 && size <= maxSize && (l.IsKnown() || l.loosest.Bits(t) == 8*int64(size)) {
			return 8 * int64(size), true
		}
	case *types.StructType:
		if s := l.structLayout(t); s.sized {
			return 8 * s.size, true
		}
	}
	return 0, false
}

// StoreSize returns the number of bytes that a load or store of t touches.
func (l *Layout) StoreSize(t types.Type) int64 { return (l.Bits(t) + 7) / 8 }

// AllocSize returns the distance between neighbours in an array of t.
func (l *Layout) AllocSize(t types.Type) int64 {
	if l.mayPad(t) {
		return 0
	}
	return alignUp(l.StoreSize(t), l.Align(t))
}

// FieldOffset returns where field i of a sized struct starts.
func (l *Layout) FieldOffset(t *types.StructType, i int) int64 { return l.structLayout(t).offsets[i] }

// Align returns the alignment that the ABI gives to t.
func (l *Layout) Align(t types.Type) int64 {
	if !l.IsKnown() {
		return 1
	}
	var stated int64
	switch t := t.(type) {
	case *types.IntType: // that of the next wider integer, or else of the widest
		i, _ := slices.BinarySearch(l.intWidths, int(t.BitSize))
		return l.ints[l.intWidths[min(i, len(l.intWidths)-1)]]
	case *types.PointerType:
		return l.pointer(t.AddrSpace).align
	case *types.ArrayType:
		return l.Align(t.ElemType)
	case *types.StructType:
		if t.Packed {
			return 1
		}
		return max(l.structLayout(t).align, l.aggregateAlign)
	case *types.FloatType:
		stated = l.floats[irx.ScalarBits(t)]
	case *types.VectorType:
		stated = l.vectors[int(l.Bits(t))]
	}
	if stated != 0 {
		return stated
	}
	return 1 << bits.Len64(uint64(max(l.StoreSize(t), 1)-1))
}

func alignUp(n, align int64) int64 { return (n + align - 1) &^ (align - 1) }

// PaddedFieldSize returns the size of field i of a struct with the padding that follows it.
func (l *Layout) PaddedFieldSize(t *types.StructType, i int) int64 {
	end := l.AllocSize(t)
	if i+1 < len(t.Fields) {
		end = l.FieldOffset(t, i+1)
	}
	return end - l.FieldOffset(t, i)
}

// AlignAt returns the alignment of the address that lies offset bytes from one with the given alignment.
func AlignAt(align, offset int64) int64 { return (align | offset) & -(align | offset) }

type structLayout struct {
	offsets     []int64
	size, align int64
	sized       bool
}

func (l *Layout) structLayout(t *types.StructType) *structLayout {
	if cached, ok := l.structs.Load(t); ok {
		return cached.(*structLayout)
	}
	s := &structLayout{offsets: make([]int64, len(t.Fields)), align: 1, sized: !t.Opaque}
	for i, field := range t.Fields {
		if !t.Packed {
			s.size = alignUp(s.size, l.Align(field))
			s.align = max(s.align, l.Align(field))
		}
		s.offsets[i] = s.size
		s.size = min(s.size+l.AllocSize(field), maxSize)
		s.sized = s.sized && s.size < maxSize && l.IsSized(field)
	}
	s.size = alignUp(s.size, s.align)
	if !l.IsKnown() && s.size != l.loosest.structLayout(t).size {
		s.sized = false
	}
	l.structs.Store(t, s)
	return s
}
