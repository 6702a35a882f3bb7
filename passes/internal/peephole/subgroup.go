package peephole

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var (
	// sameLane matches an operation that leaves the number of a lane as it is, there being at most 32.
	sameLane = match.OneOf(match.ZExt(match.Typed(types.I16, match.X)),
		match.And(match.X, match.IntIf(func(c arith.Int) bool { return c.Uint64()&31 == 31 }, match.Any)))
	nearbyLane = match.Xor(match.X, match.IntIf(func(c arith.Int) bool { return c.Below(16) }, match.C))
)

// laneNumber looks through what does not change the number of a lane.
func laneNumber(v edit.Value) edit.Value {
	const longest = 8
	for range longest {
		m, ok := match.Of(v, sameLane)
		if !ok {
			break
		}
		v = m[match.X]
	}
	return v
}

var shuffleXor = &pass.Rule{
	Name:     "shuffle-xor",
	Identity: "WaveShuffleIndex(x, simdLaneId() ^ C, 0) => simdShuffleXor(x, C)",
	When: "C is below 16. The lane may pass through a zext from i16, and through constant masks that keep its " +
		"low five bits; IGC skips variable masks too.",
	Needs: pass.Platform,
	On:    on(op.Call),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if !calls(i, known.WaveShuffleIndex) || i.NumArgs() != 3 || !irx.IsZero(i.Operand(2)) {
			return nil
		}
		m, ok := match.Of(laneNumber(i.Operand(1)), nearbyLane)
		if !ok || !calls(edit.As(laneNumber(m[match.X]), op.Call), known.SIMDLaneID) {
			return nil
		}
		distance := irx.I32(int(m.Bits(match.C).Uint64()))
		return edit.Before(i).Named("simdShuffleXor").Intrinsic(known.SIMDShuffleXor, i.Type(),
			overloadedOn(i), i.Operand(0), distance)
	},
}

// shuffleArguments counts the arguments of each shuffle.
var shuffleArguments = map[*known.Func]int{
	known.WaveShuffleIndex: 3, known.WaveBroadcast: 3, known.WaveClusteredBroadcast: 4, known.SIMDShuffleXor: 2,
}

var narrowShuffle = &pass.Rule{
	Name:     "narrow-shuffle",
	Identity: "trunc shuffle(zext x, ...) => shuffle(x, ...)",
	When: "x and the result are i16, the shuffle or broadcast is on i32 and has one use, and the regkey " +
		"EnableEmitMoreMoviCases is off. The new call stands where the old one did; IGC puts it at the trunc, where " +
		"other lanes may be active.",
	Needs: pass.Platform,
	On:    on(op.Trunc),
	Apply: func(c *pass.Context, trunc *edit.Inst) bool {
		wide := edit.As(trunc.Operand(0), op.Call)
		if wide == nil || wide.NumUses() != 1 || !irx.IsInt(wide.Type(), 32) || !irx.IsInt(trunc.Type(), 16) {
			return false
		}
		shuffle := wide.Known()
		args := wide.Args()
		if n, ok := shuffleArguments[shuffle]; !ok || n != len(args) || !calls(wide, shuffle) ||
			c.Regkeys.On(target.EnableEmitMoreMoviCases) {
			return false
		}
		args[0] = castFrom(args[0], types.I16, op.ZExt)
		if args[0] == nil {
			return false
		}
		trunc.Replace(edit.Before(wide).Intrinsic(shuffle, types.I16, overloadedOn(trunc), args...))
		wide.Erase()
		return true
	},
}

var simdSize = match.OneOf(callOf(known.SIMDSize), match.Trunc(callOf(known.SIMDSize)))

var divideBySIMDSize = &pass.Rule{
	Name:     "divide-by-simd-size",
	Identity: "x udiv simdSize() => (x lshr 3) lshr (simdSize() lshr 4)",
	When:     "The size, which is 8, 16 or 32, may be truncated to no less than i5, which can be shifted by 4.",
	Needs:    pass.Platform,
	On:       on(op.UDiv),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if irx.ScalarBits(i.Type()) < 5 || !match.Is(i.Operand(1), simdSize) {
			return nil
		}
		b := edit.Before(i)
		rest := b.BinaryInt(op.LShr, i.Operand(1), 4)
		return b.Binary(op.LShr, b.BinaryInt(op.LShr, i.Operand(0), 3), rest)
	},
}
