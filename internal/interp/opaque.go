package interp

import (
	"slices"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target/known"
)

// insight is what a compiler may know of a function that the interpreter has no semantics for.
type insight uint8

const (
	noInsight insight = iota
	// knowsLibrary means that it may remove a call, or put calls of other functions in its place.
	knowsLibrary
	// knowsIntrinsic means that it may also change arguments that it knows not to matter.
	knowsIntrinsic
)

// opaqueCall is a call whose result was made up, and that a right rewrite might make differently.
type opaqueCall struct {
	name    string
	insight insight
	// key is equal for calls with equal arguments.
	key  uint64
	args []Typed
	// event is the number of the next event, or of the call's own if isEvent.
	event   int
	isEvent bool
}

func (t *thread) noteCall(k opaqueCall) {
	k.event = len(t.Events)
	t.opaque = append(t.opaque, k)
}

// external stands in for a function without a body. One with no effects gives
// a value that depends on its arguments; any other is an event.
func (t *thread) external(k *call, args []Typed, result Typed) {
	key := mixText(t.Seed, k.name)
	var taint Scalar
	if k.noReturn || k.effects.Any(known.Writes) {
		if k.insight != noInsight {
			sum, _ := t.digest(key, args, false)
			t.noteCall(opaqueCall{name: k.name, insight: k.insight, key: sum, isEvent: true})
		}
		t.emit(k.event(), args, k.params, k.effects)
		key = mix(key, uint64(len(t.Events)))
		if k.noReturn {
			t.stop(Stalled, "")
		}
	} else {
		key, taint = t.digest(key, args, k.effects.Any(known.ReadsArgs))
		if k.insight == knowsIntrinsic { // some take poison for an operand that they do not need
			taint.Poison = false
		}
		if k.row != nil && k.row.Uniformity == known.Varying {
			key = mix(key, uint64(t.laneNumber))
		}
		if k.insight != noInsight || !t.isReference || hasRadius(args) {
			t.noteCall(opaqueCall{name: k.name, insight: k.insight, key: key, args: args})
		}
	}
	for n, l := range result.shape.leaves {
		x := &result.Value[n]
		*x = t.makeUp(l, mix(key, uint64(n)), &k.result)
		x.Poison = taint.Poison
		x.bound = taint.bound
	}
}

func hasRadius(args []Typed) bool {
	return slices.ContainsFunc(args, func(arg Typed) bool {
		return slices.ContainsFunc(arg.Value, func(x Scalar) bool { return x.bound.isRadius() })
	})
}

// digest mixes arguments into a key, with the first bytes that they point to if
// those are read. The scalar tells whether any is poison or could be anything.
func (t *thread) digest(key uint64, args []Typed, reads bool) (_ uint64, taint Scalar) {
	const sampled = 8
	add := func(x Scalar, l leaf) {
		if l.IsFloat() && l.Format.IsNaN(x.Bits) && x.Undef&^payload(l.Format) == 0 {
			x.Bits = l.Format.NaN()
			x.Undef = 0
		}
		if !x.Origin.onStack() {
			key = mix(key, x.Bits.Uint64())
		}
		key += flagBits(x.Poison)
		taint.Poison = taint.Poison || x.Poison
		if x.bound == unbounded || x.Undef != 0 {
			taint.bound = unbounded
		}
	}
	for _, arg := range args {
		for n, x := range arg.Value {
			l := arg.shape.leaves[n]
			if !l.pointer || x.Origin == 0 || !x.isPlain() {
				add(x, l)
				continue
			}
			o, offset := t.locate(x, l.space)
			key = mix(key, uint64(offset))
			if !o.id.onStack() {
				key = mix(key, o.key)
			}
			if reads && !o.dead && (o.size == unsized || 0 <= offset && offset <= o.size-sampled) {
				for _, c := range t.read(span{o, offset, sampled}, nil, nil) {
					b := c.scalar()
					add(b, leaf{Kind: arith.Kind{Width: 8}})
					taint.dependOn(&b)
				}
			}
		}
	}
	return key, taint
}

// explain returns how the calls of functions without semantics could
// make two runs part at an event though the rewrite is right, or "".
func explain(reference, candidate *Trace, event int) string {
	isLater := func(k opaqueCall) bool {
		return k.event > event || k.event == event && k.isEvent && event == len(candidate.Events)
	}
	before := slices.DeleteFunc(slices.Clone(reference.opaque), isLater)
	after := slices.DeleteFunc(slices.Clone(candidate.opaque), isLater)
	keys, names := map[uint64]bool{}, map[string]int{}
	for _, k := range after {
		keys[k.key] = true
		if k.insight != noInsight {
			names[k.name]--
		}
	}
	budget := 1 << 20
	for _, k := range before {
		if k.insight != noInsight {
			names[k.name]++
		}
		if keys[k.key] {
			continue
		}
		if k.insight == knowsIntrinsic {
			return "the interpreter does not know what " + k.name + " makes of other arguments"
		}
		if hasRadius(k.args) {
			budget -= len(after)
			if budget < 0 || slices.ContainsFunc(after, k.admits) {
				return "the interpreter does not know what " + k.name + " makes of another rounding"
			}
		}
	}
	for _, k := range slices.Concat(before, after) {
		if names[k.name] != 0 {
			return "the versions differ in their calls of " + k.name + ", which a compiler may know"
		}
	}
	return ""
}

func (k opaqueCall) admits(other opaqueCall) bool {
	return k.name == other.name && slices.EqualFunc(k.args, other.args, func(a, b Typed) bool {
		return slices.EqualFunc(a.Value, b.Value, func(x, y Scalar) bool { return x.Admits(y) != Forbidden })
	})
}
