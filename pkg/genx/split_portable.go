package genx

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
)

// PortableCut is a Cut that is built from LLVM's own instructions instead of regions. A scalar has scalar parts.
type PortableCut Cut

// Split builds the two parts of an i64 or a vector of them.
func (cut PortableCut) Split(b *edit.Builder, v edit.Value) (first, second edit.Value) {
	t, firstRegion, secondRegion := Cut(cut).regions(b.Func(), v.Type())
	words := b.BitCast(v, t)
	if !types.IsVector(v.Type()) {
		return b.ExtractElement(words, irx.I32(firstRegion.lane(0))), b.ExtractElement(words, irx.I32(secondRegion.lane(0)))
	}
	firstMask := make([]int, firstRegion.Lanes)
	secondMask := make([]int, firstRegion.Lanes)
	for n := range firstMask {
		firstMask[n] = firstRegion.lane(n)
		secondMask[n] = secondRegion.lane(n)
	}
	return b.Shuffle(words, nil, firstMask), b.Shuffle(words, nil, secondMask)
}

// Join is the inverse of Split. It builds a value of type t.
func (cut PortableCut) Join(b *edit.Builder, first, second edit.Value, t types.Type) edit.Value {
	words, firstRegion, secondRegion := Cut(cut).regions(b.Func(), t)
	if !types.IsVector(t) {
		begun := b.InsertElement(irx.Undef(words), first, irx.I32(firstRegion.lane(0)))
		return b.BitCast(b.InsertElement(begun, second, irx.I32(secondRegion.lane(0))), t)
	}
	mask := make([]int, irx.Lanes(words))
	for n := range firstRegion.Lanes {
		mask[firstRegion.lane(n)] = n
		mask[secondRegion.lane(n)] = firstRegion.Lanes + n
	}
	return b.BitCast(b.Shuffle(first, second, mask), t)
}
