package check

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"

	"github.com/llopt/llopt/internal/interp"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
)

// trial is all that decides the inputs of one pair of runs. Its methods return changed copies.
type trial struct {
	interp.Scenario
	numbers
}

// newTrial returns the nth that owes nothing to an earlier one.
func newTrial(random *rand.Rand, n int) trial {
	oneIn := func(k int) bool { return n > 0 && random.IntN(k) == 0 }
	round := n / len(styles)
	t := trial{
		Scenario: interp.Scenario{
			Seed: random.Uint64(), Salt: random.Uint64(),
			Fresh: !oneIn(2), Overlap: oneIn(3), Poison: oneIn(5), Clobber: oneIn(3),
		},
		numbers: numbers{
			style: styles[n%len(styles)], floats: styles[(n+round)%len(styles)],
			common: []uint64{1, 4, 2, 16, 3, 64, 8, 0, 32, 256}[round%10],
			spread: []uint64{1, 2, 1, 4, 40}[(n+round)%5],
		},
	}
	if oneIn(8) {
		t.Stall = 1 + random.IntN(3)
	}
	return t
}

func (t trial) scenario(literals []arith.Int) interp.Scenario {
	t.literals = literals
	t.Numbers = &t.numbers
	return t.Scenario
}

func (t trial) pinned(input interp.Input) trial {
	pins := make(map[uint64]interp.Input, len(t.Pinned)+1)
	maps.Copy(pins, t.Pinned)
	pins[input.Key] = input
	t.Pinned = pins
	return t
}

func (t trial) unpinned(input interp.Input) trial {
	t.Pinned = maps.Clone(t.Pinned)
	delete(t.Pinned, input.Key)
	return t
}

// mutated returns a trial that is likely to take the same way as the sample, with other values.
func (s sample) mutated(random *rand.Rand) trial {
	t := s.trial
	t.Salt = random.Uint64()
	t.Stall = 0
	t.Clobber = t.Clobber != (random.IntN(8) == 0)
	other := styles[random.IntN(len(styles))]
	switch way := random.IntN(4); {
	case way == 0:
		t.floats = other
		t.floatSalt = random.Uint64()
	case way == 1 || len(s.inputs) == 0:
		t.strays = other
		t.straySalt = random.Uint64()
	default:
		for range 1 + random.IntN(3) {
			// The first inputs are the arguments, which decide most.
			input := s.inputs[random.IntN(1+random.IntN(len(s.inputs)))]
			if !input.IsPointer {
				input.Bits = t.inStyle(other, input.Kind, random.Uint64())
				t = t.pinned(input)
			}
		}
	}
	return t
}

// repaired gives a harmless value to an input that made a run undefined or long.
func (t trial) repaired(culprit interp.Hint, random *rand.Rand) trial {
	input := culprit.Input
	t.Salt = random.Uint64()
	switch {
	case culprit.X.Width() > 0 && random.IntN(2) == 0:
		return t.toward(culprit, nil, random)
	case input.IsPointer:
		return t.unpinned(input)
	}
	return t.pinned(withValue(input, float64(random.IntN(3))))
}

// toward moves an input so that a comparison may come out the other way. previous, if not
// nil, is how it stood before the last move, which gives the slope for a secant step.
func (t trial) toward(h interp.Hint, previous *interp.Hint, random *rand.Rand) trial {
	input := h.Input
	t.Stall = 0
	if input.IsPointer {
		if h.Alias.Object == 0 && input.Object == 0 {
			return t.unpinned(input)
		}
		if h.X.Eq(h.Y) || !h.WantsEqual && !h.Pred.IsEquality() {
			const stride = 48 // a multiple of most elements' sizes
			h.Alias.Offset += stride * int64(2*random.IntN(2)-1)
		}
		return t.pinned(h.Alias)
	}
	want := wanted(h, random)
	if previous != nil && previous.Input.Key == input.Key {
		run := valueOf(input) - valueOf(previous.Input)
		rise := distance(h, h.X, h.Y) - distance(*previous, previous.X, previous.Y)
		if step := -distance(h, h.X, want) * run / rise; !math.IsNaN(step) && !math.IsInf(step, 0) && step != 0 {
			if !input.Kind.IsFloat() {
				step = math.Copysign(math.Ceil(math.Abs(step)), step)
			}
			return t.pinned(withValue(input, valueOf(input)+step))
		}
		t.Salt = random.Uint64() // so that the next hint may name another input
	}
	return t.pinned(firstMove(h, want, random))
}

// firstMove guesses how the compared value depends on the input.
func firstMove(h interp.Hint, want arith.Int, random *rand.Rand) interp.Input {
	input := h.Input
	isFloat := h.Format != arith.Format{}
	switch guess := random.IntN(8); {
	case input.Bits.Eq(h.X):
		input.Bits = want
	case guess == 0:
		return withValue(input, math.Ldexp(random.NormFloat64(), random.IntN(12)))
	case isFloat || input.Kind.IsFloat():
		return withValue(input, valueOf(input)+distance(h, h.X, want))
	case guess == 1 && !h.X.IsZero() && want.IsZero(), guess == 2:
		input.Bits = input.Bits.Xor(h.X.Xor(want).ZExt(input.Kind.Width))
	case guess == 3: // one bit of a mask
		input.Bits = input.Bits.Xor(arith.Uint(input.Kind.Width, 1).Shl(random.IntN(min(input.Kind.Width, 32))))
	default:
		input.Bits = input.Bits.Add(want.Sub(h.X).SExt(input.Kind.Width))
	}
	return input
}

// wanted returns a value for the first operand of a comparison that gives what the hint asks for.
func wanted(h interp.Hint, random *rand.Rand) arith.Int {
	if h.WantsEqual {
		return h.Y
	}
	holds := func(x arith.Int) bool {
		outcome, _ := arith.Compare(h.Pred, 0, x, h.Y)
		return !outcome.IsZero()
	}
	step := arith.Uint(h.Y.Width(), uint64(1+random.IntN(2)*random.IntN(8)))
	choices := []arith.Int{h.Y.Add(step), h.Y.Sub(step), h.Y}
	if h.Pred.Code() == op.FCmp {
		holds = func(x arith.Int) bool {
			outcome, _ := h.Format.Compare(h.Pred, 0, x, h.Y)
			return !outcome.IsZero()
		}
		y := h.Format.Value(h.Y)
		margin := cmp.Or(math.Abs(y), 1) * random.Float64() / 2
		choices = []arith.Int{h.Format.Bits(y + margin), h.Format.Bits(y - margin), h.Y, h.Format.NaN()}
	}
	if random.IntN(2) == 0 {
		choices[0], choices[1] = choices[1], choices[0]
	}
	for _, x := range choices {
		if holds(x) != holds(h.X) {
			return x
		}
	}
	return h.Y
}

// distance returns how far it is from one operand of a comparison to another.
func distance(h interp.Hint, from, to arith.Int) float64 {
	if h.Pred.Code() == op.FCmp {
		return h.Format.Value(to) - h.Format.Value(from)
	}
	return float64(to.Sub(from).Int64())
}

func valueOf(input interp.Input) float64 {
	if input.Kind.IsFloat() {
		return input.Kind.Format.Value(input.Bits)
	}
	return float64(input.Bits.Int64())
}

func withValue(input interp.Input, v float64) interp.Input {
	switch {
	case input.Kind.IsFloat():
		input.Bits = input.Kind.Format.Bits(v)
	case math.Abs(v) < 1<<62:
		input.Bits = arith.Sint(input.Kind.Width, int64(math.Round(v)))
	}
	return input
}
