package check

import (
	"math"
	"math/rand/v2"

	"github.com/llopt/llopt/internal/interp"
	"github.com/llopt/llopt/pkg/arith"
)

// style gives the odds, in eighths, of each source of numbers. What remains goes to small ones.
type style struct {
	same, edge, literal, random uint64
}

// styles take turns. The gentle ones get past a kernel's guards and out of its loops.
var styles = [...]style{
	{same: 8}, {}, {edge: 3, literal: 2, random: 1}, {same: 5},
	{literal: 4}, {edge: 6, literal: 1}, {edge: 1, literal: 1, random: 5}, {same: 3, edge: 1, literal: 1},
}

func (s style) isGentle() bool { return s.edge+s.literal+s.random == 0 }

// inputs makes up the numbers of one trial.
type inputs struct {
	style
	literals []arith.Int
	// common is the integer that the source "same" gives.
	common uint64
	// spread bounds the numbers of work-items.
	spread uint64
}

// scenario returns the nth for a function with these literals.
func scenario(seed uint64, n int, literals []arith.Int, relaxed bool) interp.Scenario {
	random := rand.New(rand.NewPCG(seed, uint64(n)))
	oneIn := func(k int) bool { return n > 0 && random.IntN(k) == 0 }
	round := n / len(styles)
	in := &inputs{
		style: styles[n%len(styles)], literals: literals,
		common: []uint64{1, 4, 2, 16, 3, 64, 8, 0, 32, 256}[round%10], spread: []uint64{1, 2, 1, 4, 40}[(n+round)%5],
	}
	s := interp.Scenario{
		Inputs: in, Seed: random.Uint64(), Relaxed: relaxed,
		Fresh: !oneIn(2), Overlap: oneIn(3), Unsettled: oneIn(5), Meddlesome: oneIn(3),
	}
	if oneIn(8) {
		s.Stall = 1 + random.IntN(3)
	}
	return s
}

// WorkItem implements interp.Inputs.
func (in *inputs) WorkItem(key uint64) uint64 { return key % in.spread }

// Number implements interp.Inputs.
func (in *inputs) Number(kind arith.Kind, key uint64) arith.Int {
	var random rand.PCG
	random.Seed(key, 0)
	switch die, pick := random.Uint64()%8, random.Uint64(); {
	case die < in.same && !kind.IsFloat():
		return arith.Uint(kind.Width, in.common)
	case die < in.same:
	case die < in.same+in.edge:
		return edge(kind, pick)
	case die < in.same+in.edge+in.literal && len(in.literals) > 0:
		return near(kind, in.literals[pick%uint64(len(in.literals))], random.Uint64())
	case die >= 8-in.random && kind.IsFloat() && pick%4 != 0:
		return kind.Format.Bits(math.Ldexp(float64(int64(pick)), int(random.Uint64()%16)-68))
	case die >= 8-in.random && pick%2 == 0 && !kind.IsFloat():
		return arith.Uint(kind.Width, random.Uint64()>>(56+pick>>1%4))
	case die >= 8-in.random:
		return quiet(kind, arith.Uint(kind.Width, pick).Xor(arith.Uint(kind.Width, random.Uint64()).Shl(max(kind.Width-64, 0))))
	}
	return small(kind, random.Uint64(), in.isGentle())
}

func small(kind arith.Kind, pick uint64, gentle bool) arith.Int {
	switch {
	case kind.IsFloat():
		return kind.Format.Bits([]float64{1, 2, 0.5, 3, -1, 4, 0.25, 1.5, -2, 0, 8, 5}[pick%12])
	case gentle && kind.Width <= 8: // often a bool
		return arith.Uint(kind.Width, pick%2)
	case gentle:
		return arith.Uint(kind.Width, pick%9)
	}
	return arith.Sint(kind.Width, int64(pick%12)-3)
}

func edge(kind arith.Kind, pick uint64) arith.Int {
	width := kind.Width
	rest := pick >> 8
	if f := kind.Format; kind.IsFloat() {
		infinity := f.Bits(math.Inf(1))
		choices := []arith.Int{
			f.Bits(0), f.Bits(0), f.NaN(), infinity, f.Bits(1), f.Bits(0.5),
			infinity.Sub(arith.Uint(width, 1)), arith.Uint(width, 1), f.Bits(math.Ldexp(1, int(rest>>1%65))),
		}
		return f.WithSign(choices[pick%uint64(len(choices))], rest&1 != 0)
	}
	power := arith.Uint(width, 1).Shl(int(rest % uint64(width)))
	byteBoundary := arith.LowMask(width, min(8<<(rest%3), width)-int(rest>>2%2))
	choices := []arith.Int{
		arith.Uint(width, 0), arith.Uint(width, 1), arith.AllOnes(width), arith.MinSigned(width), arith.MaxSigned(width),
		power, power.Neg(), power.Sub(arith.Uint(width, 1)), byteBoundary,
	}
	return choices[pick%uint64(len(choices))]
}

// near returns a literal of the function, a neighbour of it, or a number that overflows with it.
func near(kind arith.Kind, literal arith.Int, pick uint64) arith.Int {
	x := literal.SExt(kind.Width)
	one := arith.Uint(kind.Width, 1)
	switch pick % 8 {
	case 0:
		x = x.Add(one)
	case 1:
		x = x.Sub(one)
	case 2:
		x = x.Neg()
	case 3:
		x = arith.MinSigned(kind.Width).Sub(x)
	case 4:
		if !x.IsZero() {
			x = arith.MinSigned(kind.Width).UDiv(x.Abs())
		}
	}
	return quiet(kind, x)
}

// quiet keeps signaling NaNs out, since LLVM promises so little for them that a run would show nothing.
func quiet(kind arith.Kind, x arith.Int) arith.Int {
	if kind.IsFloat() && kind.Format.IsNaN(x) {
		return x.Or(kind.Format.NaN())
	}
	return x
}
