package genx

import (
	"math"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var lowerShufflesPass = &pass.Pass{
	Name: "genx-lower-shuffles",
	Doc: "Replaces every shufflevector of fixed length by reads and writes of regions, or else by moves of single " +
		"lanes. Regions need -platform, and lanes of 1, 2, 4 or 8 bytes, in a vector of less than 32 KiB.",
	Rules: []*pass.Rule{unslice, predicateSlice, regions, laneByLane},
	Func:  lowerShuffles,
}

var unslice = &pass.Rule{
	Name:     "unslice",
	Identity: "shuffle v, (widen x), <0, 1, x0, x1, 4> => wrregion v, x",
	When:     "For predicates it gives a wrpredregion.",
	Needs:    pass.Platform,
}

var predicateSlice = &pass.Rule{
	Name:     "predicate-slice",
	Identity: "shuffle p, <2, 3> => rdpredregion p, 2",
	When:     "p is a vector of i1.",
	Needs:    pass.Platform,
}

var regions = &pass.Rule{
	Name:     "regions",
	Identity: "shuffle x, y, mask => wrregion (wrregion undef, (rdregion x)), (rdregion y)",
	When:     "That takes no more moves than lane-by-lane. A slice, a splat or a replicated slice is one rdregion.",
	Needs:    pass.Platform,
}

var laneByLane = &pass.Rule{
	Name:     "lane-by-lane",
	Identity: "shuffle x, y, mask => insertelement x, (extractelement y), ...",
	When:     "It starts from the operand that has more lanes in place.",
}

func lowerShuffles(c *pass.Context, f *edit.Func) {
	// Unslices go first, while the shuffles that widen their parts are still shuffles.
	for _, lower := range []func(*pass.Context, genx.Shuffle) edit.Value{lowerUnslice, lowerAny} {
		for _, i := range f.Find(op.ShuffleVector) {
			if s, ok := genx.ShuffleOf(i); ok && !i.IsErased() {
				if lowered := lower(c, s); lowered != nil && lowered != edit.Value(i) { // unreachable code may use itself
					i.Replace(lowered)
					edit.EraseIfDead(i.Operand(0), i.Operand(1))
				}
			}
		}
	}
}

// isAddressable reports whether the byte offset of a region, an i16, can name each lane of a vector.
func isAddressable(c *pass.Context, t types.Type) bool {
	switch c.Target.Bits(irx.Scalar(t)) {
	case 8, 16, 32, 64:
		return irx.Lanes(t) > 0 && c.Target.StoreSize(t) <= math.MaxInt16
	}
	return false
}

func lowerUnslice(c *pass.Context, s genx.Shuffle) edit.Value {
	part, first, ok := s.Unslice()
	t := s.Inst.Type()
	b := edit.Before(s.Inst)
	switch {
	case !ok || !genx.IsPredicate(t) && !isAddressable(c, t) || !c.Begin(unslice, s.Inst):
		return nil
	case genx.IsPredicate(t):
		return genx.WritePredicate(b, s.Inst.Operand(0), part, first)
	}
	return genx.Whole(t, c.Target.Layout).Row(first, irx.Lanes(part.Type()), 1).Write(b, s.Inst.Operand(0), part)
}

func lowerAny(c *pass.Context, s genx.Shuffle) edit.Value {
	t := s.Inst.Type()
	source := s.Inst.Operand(0)
	moves := min(s.SerializeCost(0), s.SerializeCost(1))
	if first, ok := s.Slice(); ok && moves > 0 && genx.IsPredicate(t) && c.Begin(predicateSlice, s.Inst) {
		return genx.ReadPredicate(edit.Before(s.Inst), source, first, len(s.Mask))
	}
	if moves > 0 && isAddressable(c, t) && isAddressable(c, source.Type()) {
		pieces := piecesOf(s)
		if len(pieces) <= moves && c.Begin(regions, s.Inst) {
			return assemble(s, pieces)
		}
		if len(pieces) < moves && c.Platform == "" {
			c.Missed(regions, s.Inst, "regions need -platform; without them this takes %d moves instead of %d",
				moves, len(pieces))
		}
	}
	if !c.Begin(laneByLane, s.Inst) {
		return nil
	}
	return s.Serialize()
}

// piece is a region of an operand that gives the lanes of a shuffle from start on.
type piece struct {
	genx.Region
	operand, start int
}

func piecesOf(s genx.Shuffle) (pieces []piece) {
	for start := 0; start < len(s.Mask); {
		operand, region, ok := s.RegionPrefix(start)
		if ok {
			pieces = append(pieces, piece{region.Normalized(), operand, start})
		}
		start += max(region.Lanes, 1)
	}
	return pieces
}

func assemble(s genx.Shuffle, pieces []piece) edit.Value {
	b := edit.Before(s.Inst)
	result := edit.Value(irx.Undef(s.Inst.Type()))
	for _, p := range pieces {
		part := s.Inst.Operand(p.operand)
		if !p.Equal(p.Row(0, irx.Lanes(part.Type()), 1)) {
			part = p.Read(b, part)
		}
		if p.Lanes == len(s.Mask) {
			return part
		}
		result = p.Row(p.start, p.Lanes, 1).Write(b, result, part)
	}
	return result
}
