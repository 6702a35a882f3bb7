package target

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir/types"
	"github.com/pkg/errors"
)

// ParseLayout reads the string of a "target datalayout", on top of LLVM's defaults.
func ParseLayout(text string) (*Layout, error) {
	l := &Layout{
		pointers:       map[types.AddrSpace]pointerLayout{0: {64, 64, 8}},
		ints:           map[int]int64{1: 1, 8: 1, 16: 2, 32: 4, 64: 4},
		floats:         map[int]int64{},
		vectors:        map[int]int64{},
		aggregateAlign: 1,
	}
	for spec := range strings.SplitSeq(text, "-") {
		if spec != "" && !l.apply(spec) {
			return nil, errors.Errorf("the data layout has a malformed part, %q", spec)
		}
	}
	l.LittleEndian = !l.BigEndian
	l.intWidths = slices.Sorted(maps.Keys(l.ints))
	return l, nil
}

func mustParseLayout(text string) *Layout {
	l, err := ParseLayout(text)
	if err != nil {
		panic(err)
	}
	return l
}

// apply takes in one part of a layout, and reports whether it is well formed.
func (l *Layout) apply(spec string) bool {
	if list, ok := strings.CutPrefix(spec, "ni:"); ok {
		spaces, ok := numbers(list)
		for _, space := range spaces {
			l.nonIntegral = append(l.nonIntegral, types.AddrSpace(space))
		}
		return ok
	}
	switch spec[0] {
	case 'e', 'E':
		l.BigEndian = spec[0] == 'E'
		return len(spec) == 1
	case 'm', 'S', 'P', 'G', 'F', 's':
		return true
	case 'p':
		return l.applyPointer(spec[1:])
	}
	n, ok := numbers(spec[1:])
	if !ok {
		return false
	}
	alignments := map[byte]map[int]int64{'i': l.ints, 'f': l.floats, 'v': l.vectors}[spec[0]]
	switch {
	case spec[0] == 'A':
		l.AllocaSpace = types.AddrSpace(n[0])
	case spec[0] == 'n':
		l.nativeInts = slices.Sorted(slices.Values(n))
	case spec[0] == 'a' && len(n) > 1:
		l.aggregateAlign = int64(max(n[1]/8, 1))
	case alignments != nil && len(n) > 1 && isAlignment(n[1]):
		alignments[n[0]] = int64(n[1] / 8)
	default:
		return false
	}
	return true
}

// applyPointer takes in [flags][space][(name)]:size:abi[:preferred[:index]].
func (l *Layout) applyPointer(spec string) bool {
	fields := strings.TrimLeft(spec, "ue")
	isIntegral := len(fields) == len(spec)
	if number, rest, isNamed := strings.Cut(fields, "("); isNamed {
		_, rest, _ = strings.Cut(rest, ")")
		fields = number + rest
	}
	n, ok := numbers(fields)
	if !ok || len(n) < 3 || n[1] == 0 || !isAlignment(n[2]) {
		return false
	}
	space := types.AddrSpace(n[0])
	pointer := pointerLayout{bits: n[1], indexBits: n[1], align: int64(n[2] / 8)}
	if len(n) > 4 {
		pointer.indexBits = max(n[4], 1)
	}
	l.pointers[space] = pointer
	if !isIntegral {
		l.nonIntegral = append(l.nonIntegral, space)
	}
	return true
}

// numbers reads a list that is parted by colons. An empty field is 0.
func numbers(list string) (n []int, ok bool) {
	for field := range strings.SplitSeq(list, ":") {
		v, err := strconv.ParseUint(field, 10, 24)
		if err != nil && field != "" {
			return nil, false
		}
		n = append(n, int(v))
	}
	return n, true
}

func isAlignment(bits int) bool { return bits >= 8 && bits&(bits-1) == 0 }
