package target

import (
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/llir/llvm/ir/types"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/pkg/irx"
)

// Layout is a parsed data layout. Sizes and alignments are in bytes unless a
// name says bits. A type with no fixed size has size 0; see IsSized.
type Layout struct {
	BigEndian   bool
	AllocaSpace types.AddrSpace

	pointers       map[types.AddrSpace]pointerLayout
	nonIntegral    []types.AddrSpace
	ints           map[int]int64 // alignment by width, as are the next two
	floats         map[int]int64
	vectors        map[int]int64
	intWidths      []int // the keys of ints, in order
	aggregateAlign int64
	structs        sync.Map // *types.StructType to *structLayout
}

type pointerLayout struct {
	bits, indexBits int
	align           int64
}

// ParseLayout reads the string of a "target datalayout", on top of LLVM's defaults.
func ParseLayout(text string) (*Layout, error) {
	l := &Layout{
		pointers: map[types.AddrSpace]pointerLayout{0: {64, 64, 8}}, aggregateAlign: 1,
		ints: map[int]int64{1: 1, 8: 1, 16: 2, 32: 4, 64: 4}, floats: map[int]int64{}, vectors: map[int]int64{},
	}
	for spec := range strings.SplitSeq(text, "-") {
		if spec != "" && !l.apply(spec) {
			return nil, errors.Errorf("the data layout has a malformed part, %q", spec)
		}
	}
	l.intWidths = slices.Sorted(maps.Keys(l.ints))
	return l, nil
}

func (l *Layout) apply(spec string) bool {
	letter := spec[0]
	if !strings.ContainsRune("pifvaA", rune(letter)) && !strings.HasPrefix(spec, "ni:") {
		l.BigEndian = spec == "E" || l.BigEndian && spec != "e"
		return strings.ContainsRune("eEmnSPGFs", rune(letter))
	}
	var n []int
	for field := range strings.SplitSeq(strings.TrimLeft(spec[1:], "uein"), ":") {
		v, err := strconv.ParseUint(field, 10, 24)
		if err != nil && field != "" {
			return false
		}
		n = append(n, int(v))
	}
	isAlign := func(i int) bool { return i < len(n) && n[i] >= 8 && n[i]&(n[i]-1) == 0 }
	switch space := types.AddrSpace(n[0]); {
	case letter == 'A':
		l.AllocaSpace = space
	case letter == 'n':
		for _, number := range n[1:] {
			l.nonIntegral = append(l.nonIntegral, types.AddrSpace(number))
		}
	case letter == 'a' && len(n) > 1:
		l.aggregateAlign = int64(max(n[1]/8, 1))
	case letter == 'p' && isAlign(2) && n[1] > 0:
		pointer := pointerLayout{n[1], n[1], int64(n[2] / 8)}
		if len(n) > 4 {
			pointer.indexBits = max(n[4], 1)
		}
		l.pointers[space] = pointer
	case letter != 'p' && isAlign(1):
		map[byte]map[int]int64{'i': l.ints, 'f': l.floats, 'v': l.vectors}[letter][n[0]] = int64(n[1] / 8)
	default:
		return false
	}
	return true
}

func (l *Layout) pointer(space types.AddrSpace) pointerLayout {
	if p, ok := l.pointers[space]; ok {
		return p
	}
	return l.pointers[0]
}

// PointerBits returns the width of a pointer.
func (l *Layout) PointerBits(space types.AddrSpace) int { return l.pointer(space).bits }

// IndexBits returns the width in which a getelementptr computes.
func (l *Layout) IndexBits(space types.AddrSpace) int { return l.pointer(space).indexBits }

// IsIntegral reports whether pointers of a space have a stable integer value.
func (l *Layout) IsIntegral(space types.AddrSpace) bool {
	return !slices.Contains(l.nonIntegral, space)
}

// maxSize keeps sizes in bits from overflowing. A larger type counts as unsized.
const maxSize = 1 << 59

// IsSized reports whether t has a size that is known now.
func (l *Layout) IsSized(t types.Type) bool {
	_, ok := l.measure(t)
	return ok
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
		return int64(l.PointerBits(t.AddrSpace)), true
	case *types.VectorType:
		if lane, ok := l.measure(t.ElemType); ok && !t.Scalable {
			return int64(t.Len) * lane, true
		}
	case *types.ArrayType:
		elem, ok := l.measure(t.ElemType)
		if high, size := bits.Mul64(t.Len, uint64(alignUp((elem+7)/8, l.Align(t.ElemType)))); ok && high == 0 && size <= maxSize {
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
func (l *Layout) AllocSize(t types.Type) int64 { return alignUp(l.StoreSize(t), l.Align(t)) }

// FieldOffset returns where field i of a struct starts.
func (l *Layout) FieldOffset(t *types.StructType, i int) int64 { return l.structLayout(t).offsets[i] }

// Align returns the alignment that the ABI gives to t.
func (l *Layout) Align(t types.Type) int64 {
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
			s.size, s.align = alignUp(s.size, l.Align(field)), max(s.align, l.Align(field))
		}
		s.offsets[i] = s.size
		s.size = min(s.size+l.AllocSize(field), maxSize)
		s.sized = s.sized && s.size < maxSize && l.IsSized(field)
	}
	s.size = alignUp(s.size, s.align)
	l.structs.Store(t, s)
	return s
}
