package check

import (
	"math"
	"math/rand/v2"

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

// numbers makes up the numbers of one trial.
type numbers struct {
	// style is for integers. Floats have their own, since few of them decide the way of a run.
	style, floats style
	floatSalt     uint64
	// strays is for some of the numbers, if straySalt is not 0.
	strays    style
	straySalt uint64
	literals  []arith.Int
	// common is the integer that the source "same" gives.
	common uint64
	// spread bounds the numbers of work-items.
	spread uint64
}

// WorkItem implements interp.Numbers.
func (in *numbers) WorkItem(key uint64) uint64 {
	if in.isStray(key) {
		return (key ^ in.straySalt) % 5
	}
	return key % in.spread
}

func (in *numbers) isStray(key uint64) bool {
	return in.straySalt != 0 && (key^in.straySalt)>>20%4 == 0
}

// Number implements interp.Numbers.
func (in *numbers) Number(kind arith.Kind, key uint64) arith.Int {
	switch {
	case in.isStray(key):
		return in.inStyle(in.strays, kind, key^in.straySalt)
	case kind.IsFloat():
		return in.inStyle(in.floats, kind, key^in.floatSalt)
	}
	return in.inStyle(in.style, kind, key)
}

func (in *numbers) inStyle(s style, kind arith.Kind, key uint64) arith.Int {
	var random rand.PCG
	random.Seed(key, 0)
	switch die, pick := random.Uint64()%8, random.Uint64(); {
	case die < s.same && !kind.IsFloat():
		return arith.Uint(kind.Width, in.common)
	case die < s.same:
	case die < s.same+s.edge:
		return edge(kind, pick)
	case die < s.same+s.edge+s.literal && len(in.literals) > 0:
		return near(kind, in.literals[pick%uint64(len(in.literals))], random.Uint64())
	case die >= 8-s.random && kind.IsFloat() && pick%4 != 0:
		return kind.Format.Bits(math.Ldexp(float64(int64(pick)), int(random.Uint64()%16)-68))
	case die >= 8-s.random && pick%2 == 0 && !kind.IsFloat():
		return arith.Uint(kind.Width, random.Uint64()>>(56+pick>>1%4))
	case die >= 8-s.random:
		high := arith.Uint(kind.Width, random.Uint64()).Shl(max(kind.Width-64, 0))
		return quiet(kind, arith.Uint(kind.Width, pick).Xor(high))
	}
	return small(kind, random.Uint64(), s.isGentle())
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
		arith.Uint(width, 0), arith.Uint(width, 1), arith.AllOnes(width),
		arith.MinSigned(width), arith.MaxSigned(width),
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
