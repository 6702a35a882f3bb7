package genx

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Shuffle answers questions about a shufflevector. An undefined lane fits any pattern, unless a method says otherwise.
type Shuffle struct {
	Inst *edit.Inst
	// Mask has -1 for an undefined lane, and counts on from the first operand into the second.
	Mask []int

	width int // of each operand
}

// ShuffleOf fails unless v is a shufflevector of fixed length.
func ShuffleOf(v edit.Value) (Shuffle, bool) {
	i := edit.As(v, op.ShuffleVector)
	if i == nil {
		return Shuffle{}, false
	}
	mask, ok := i.Mask()
	return Shuffle{Inst: i, Mask: mask, width: irx.Lanes(i.Operand(0).Type())}, ok
}

func isDefined(lane int) bool { return lane >= 0 }

// runs reports whether each defined lane of a mask is first plus its position.
func runs(mask []int, first int) bool {
	for n, lane := range mask {
		if isDefined(lane) && lane != first+n {
			return false
		}
	}
	return true
}

// Slice returns where the result starts, if it is lanes in a row of the first operand.
func (s Shuffle) Slice() (first int, ok bool) {
	n := slices.IndexFunc(s.Mask, isDefined)
	if n < 0 {
		return 0, false
	}
	first = s.Mask[n] - n
	return first, first >= 0 && first+len(s.Mask) <= s.width && runs(s.Mask, first)
}

// Replication is Lanes lanes in a row from First on, repeated Count times.
type Replication struct{ First, Lanes, Count int }

// ReplicatedSlice reports whether the result repeats a slice of the first operand, with no lane undefined.
func (s Shuffle) ReplicatedSlice() (Replication, bool) {
	first, last := s.Mask[0], s.Mask[len(s.Mask)-1]
	if first < 0 || last < first || last >= s.width {
		return Replication{}, false
	}
	lanes := last - first + 1
	r := Replication{First: first, Lanes: lanes, Count: len(s.Mask) / lanes}
	return r, slices.Equal(s.Mask, slices.Repeat(irx.Run(first, lanes), r.Count))
}

// Unslice reports whether the result is the first operand with part in place of
// the lanes from first on. The second operand is then a shuffle that widens part.
func (s Shuffle) Unslice() (part edit.Value, first int, ok bool) {
	widened, ok := ShuffleOf(s.Inst.Operand(1))
	n := slices.IndexFunc(s.Mask, func(lane int) bool { return lane >= s.width })
	if !ok || n < 0 || len(s.Mask) != s.width {
		return nil, 0, false
	}
	first = n - (s.Mask[n] - s.width)
	end := first + widened.width
	if first < 0 || end > s.width || !runs(widened.Mask[:widened.width], 0) ||
		!runs(s.Mask[:first], 0) || !runs(s.Mask[first:end], s.width) || !runs(s.Mask[end:], end) {
		return nil, 0, false
	}
	return widened.Inst.Operand(0), first, true
}

// Splat returns the vector and the lane of it that fill the result. If an
// insertelement has just put a scalar there, or into an undefined vector, it returns that scalar and 0.
func (s Shuffle) Splat() (source edit.Value, lane int, ok bool) {
	lane = slices.Max(s.Mask)
	if lane < 0 || slices.ContainsFunc(s.Mask, func(other int) bool { return isDefined(other) && other != lane }) {
		return nil, 0, false
	}
	source = s.Inst.Operand(lane / s.width)
	lane %= s.width
	if insert := edit.As(source, op.InsertElement); insert != nil {
		// With any other index the lane is poison, or an undef that the scalar may stand for.
		rest := insert.Operand(0)
		isAlone := s.width == 1 || irx.IsPoison(rest) || irx.IsUndef(rest) && bits.IsDefined(insert.Operand(1))
		if at, ok := irx.IndexOf(insert.Operand(2), s.width); ok && at == lane || isAlone {
			return insert.Operand(1), 0, true
		}
	}
	return source, lane, true
}

// SerializeCost counts the lanes that Serialize would insert if it began with operand 0 or 1.
func (s Shuffle) SerializeCost(operand int) int {
	_, missing := s.beginWith(operand)
	return len(missing)
}

// beginWith returns a vector of the result's type that takes no work to
// make from an operand, and the positions that it lacks.
func (s Shuffle) beginWith(operand int) (base edit.Value, missing []int) {
	base = s.Inst.Operand(operand)
	inPlace := min(s.width, len(s.Mask))
	if s.width != len(s.Mask) {
		resize := append(irx.Run(0, inPlace), slices.Repeat([]int{-1}, len(s.Mask)-inPlace)...)
		if resized := s.Inst.Func().Folder().Shuffle(base, base, resize); resized != nil {
			base = resized
		} else {
			base = irx.Undef(s.Inst.Type())
			inPlace = 0
		}
	}
	for n, lane := range s.Mask {
		if isDefined(lane) && (n >= inPlace || lane != operand*s.width+n) {
			missing = append(missing, n)
		}
	}
	return base, missing
}

// Serialize builds the result lane by lane in front of the shuffle, from the operand that costs less.
func (s Shuffle) Serialize() edit.Value {
	result, missing := s.beginWith(0)
	if other, fewer := s.beginWith(1); len(fewer) < len(missing) {
		result = other
		missing = fewer
	}
	b := edit.Before(s.Inst)
	for _, n := range missing {
		if lane := b.ExtractElement(s.Inst.Operand(s.Mask[n]/s.width), irx.I32(s.Mask[n]%s.width)); !irx.IsPoison(lane) {
			result = b.InsertElement(result, lane, irx.I32(n))
		}
	}
	return result
}
