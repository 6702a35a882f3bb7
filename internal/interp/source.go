package interp

import (
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
)

// source names one of the inputs that a value depends on, or for a condition the comparison that gave
// it, so that a search can work back from a branch to an input. It has no bearing on any verdict.
type source uint16

// firstComparison is above the sources that stand for inputs, which count from 1.
const firstComparison source = 1 << 15

// Input is a number or a pointer that a trial made up.
type Input struct {
	// Key is the same in each trial with the same Seed.
	Key  uint64
	Kind arith.Kind
	// Bits is the value of a number.
	Bits arith.Int
	// Object is the key of what a pointer leads to, or 0 for null, and Offset is where in it.
	Object    uint64
	Offset    int64
	IsPointer bool
}

// comparison is an icmp or fcmp as it ran. Its first operand depends on the input.
type comparison struct {
	x, y             arith.Int
	format           arith.Format
	pred             op.Pred
	input            source
	xOrigin, yOrigin ObjectID
}

// Hint says that a probe was missed because of a comparison, and names an input that its first operand depends on.
type Hint struct {
	Func  *Func
	Probe Probe
	Input Input
	Pred  op.Pred
	X, Y  arith.Int
	// Format is that of X and Y if they are floats.
	Format arith.Format
	// WantsEqual says that the probe needs X to equal Y. Otherwise it needs the other outcome.
	WantsEqual bool
	// Alias is what an input that is a pointer must be for X to equal Y.
	Alias Input
}

// Inputs returns what the trial has made up so far.
func (w *World) Inputs() []Input { return w.inputs }

func (w *World) record(input Input) source {
	if len(w.inputs) == int(firstComparison-1) {
		return 0
	}
	w.inputs = append(w.inputs, input)
	return source(len(w.inputs))
}

// draw returns the number for a key.
func (w *World) draw(kind arith.Kind, key uint64, promised *promises) Scalar {
	input, ok := w.Pinned[key]
	if !ok || input.Kind != kind || input.IsPointer {
		input = Input{Key: key, Kind: kind, Bits: w.Numbers.Number(kind, key)}
	}
	if promised != nil {
		input.Bits = promised.nearest(input.Bits)
	}
	return Scalar{Bits: input.Bits, source: w.record(input)}
}

// drawPointer returns a pointer to a place, unless its key is pinned to null or to another object that may overlap.
func (w *World) drawPointer(l leaf, key uint64, r *region, offset int64) Scalar {
	if input, ok := w.Pinned[key]; ok && input.IsPointer {
		other := w.byKey[input.Object]
		switch {
		case input.Object == 0:
			return Scalar{Bits: arith.Uint(l.Width, 0), source: w.record(input)}
		case other != nil && other.memory == r.memory && other.mayOverlap() && r.mayOverlap():
			r = other
			offset = input.Offset
			r.overlapped = true
		}
	}
	p := w.pointer(r, l.space, offset)
	p.source = w.record(Input{Key: key, Kind: l.Kind, Object: r.handle, Offset: offset, IsPointer: true})
	return p
}

// either picks the source of a value that depends on two others. The pick varies from trial to trial.
func (w *World) either(a, b source) source {
	if a == 0 || b != 0 && w.Salt>>((3*a+b)%64)&1 != 0 {
		return b
	}
	return a
}

// compared returns the source of the outcome of a comparison.
func (w *World) compared(pred op.Pred, format arith.Format, x, y *Scalar) source {
	input := w.either(x.source, y.source)
	if x.Origin != 0 && y.Origin != 0 { // only the later of two pointers can be made to equal the other
		input = max(x.source, y.source)
	}
	if input == 0 || input >= firstComparison {
		return input
	}
	if input != x.source {
		x, y = y, x
		pred = pred.Swapped()
	}
	// The oldest make room. A value that still names one then gives a useless hint.
	slot := w.compareCount % int(firstComparison)
	w.compareCount++
	if slot == len(w.comparisons) {
		w.comparisons = append(w.comparisons, comparison{})
	}
	w.comparisons[slot] = comparison{x.Bits, y.Bits, format, pred, input, x.Origin, y.Origin}
	return firstComparison + source(slot)
}

func (w *World) hint(cause source) (Hint, bool) {
	if cause < firstComparison { // a condition that is an input, or some bit of one
		input := w.inputs[cause-1]
		if input.IsPointer || input.Kind.IsFloat() {
			return Hint{}, false
		}
		return Hint{Input: input, Pred: op.EQ, X: input.Bits, Y: arith.Uint(input.Kind.Width, 0)}, true
	}
	c := &w.comparisons[cause-firstComparison]
	h := Hint{Input: w.inputs[c.input-1], Pred: c.pred, X: c.x, Y: c.y, Format: c.format}
	if h.Input.IsPointer {
		h.Alias = Input{Key: h.Input.Key, Kind: h.Input.Kind, IsPointer: true}
		if c.xOrigin != 0 && c.yOrigin != 0 && !c.xOrigin.onStack() && !c.yOrigin.onStack() {
			h.Alias.Object = w.regions[c.yOrigin].handle
			h.Alias.Offset = h.Input.Offset + c.y.Sub(c.x).Int64()<<(64-narrowOffsetBits)>>(64-narrowOffsetBits)
		}
	}
	return h, true
}
