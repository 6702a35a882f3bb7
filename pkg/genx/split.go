package genx

import (
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Cut is a way to see N lanes of i64 as two vectors of N lanes of i32. A scalar counts as one lane.
type Cut uint8

const (
	// Words gives the low word of each lane, and the high word of each.
	Words Cut = iota
	// Halves gives the first N words in memory order, and the last N.
	Halves
)

// regions returns where the two parts lie among all the words of a value of type t.
func (cut Cut) regions(f *edit.Func, t types.Type) (words types.Type, first, second Region) {
	n := laneCount(t)
	words = irx.VectorType(2*n, types.I32)
	switch all := Whole(words, layoutOf(f)); {
	case cut == Halves:
		return words, all.Row(0, n, 1), all.Row(n, n, 1)
	case layoutOf(f).BigEndian:
		return words, all.Row(1, n, 2), all.Row(0, n, 2)
	default:
		return words, all.Row(0, n, 2), all.Row(1, n, 2)
	}
}

// Split builds the two parts of an i64 or a vector of them. A constant gives constants, unless it is an expression.
func (cut Cut) Split(b *edit.Builder, v edit.Value) (first, second edit.Value) {
	t, firstRegion, secondRegion := cut.regions(b.Func(), v.Type())
	if words, ok := constantWords(b.Func(), v); ok {
		return firstRegion.gather(words), secondRegion.gather(words)
	}
	words := b.BitCast(v, t)
	return firstRegion.Read(b, words), secondRegion.Read(b, words)
}

// constantWords goes lane by lane, so that an undefined lane leaves the others as they are.
func constantWords(f *edit.Func, v edit.Value) (words []constant.Constant, ok bool) {
	lanes, ok := constantLanes(v)
	for n := 0; ok && n < len(lanes); n++ {
		var pair []constant.Constant
		pair, ok = constantLanes(f.Folder().Cast(op.BitCast, 0, lanes[n], irx.VectorType(2, types.I32)))
		words = append(words, pair...)
	}
	return words, ok
}

func (r Region) gather(all []constant.Constant) constant.Constant {
	lanes := make([]constant.Constant, r.Lanes)
	for n := range lanes {
		lanes[n] = all[r.lane(n)]
	}
	return vectorOf(lanes)
}

// Join is the inverse of Split. It builds a value of type t.
func (cut Cut) Join(b *edit.Builder, first, second edit.Value, t types.Type) edit.Value {
	words, firstRegion, secondRegion := cut.regions(b.Func(), t)
	return b.BitCast(secondRegion.Write(b, firstRegion.Write(b, irx.Undef(words), first), second), t)
}
