package interp

import (
	"slices"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

func runtimeBuiltin(row *known.Func) builtin {
	switch {
	case row.IsMasked():
		return (*frame).masked
	case row.TestedMemory() != "":
		return (*frame).testMemory
	}
	return nil
}

func (f *frame) testMemory(i *inst) {
	p := f.get(i.args[0])[0]
	out := f.get(i.out)
	if !p.isPlain() {
		out[0] = f.undef(1)
		out[0].Poison = p.Poison
		return
	}
	space := i.args[0].scalar().space
	o, _ := f.locate(p, space)
	out[0] = number(arith.Bool(!f.isNull(p, space) && o.memory.String() == i.call.row.TestedMemory()))
	if p.Origin == 0 { // the hardware's windows lie anywhere
		out[0].bound = unbounded
	}
}

// masked carries out a masked load, store, gather or scatter, lane by lane.
func (f *frame) masked(i *inst) {
	at, _ := i.call.row.Addresses()
	isStore := at == 1
	pointers := i.args[at]
	rest := i.args[at+1:]
	align := i.call.params[at].align
	if len(rest) > 0 && len(rest[0].leaves) == 1 && rest[0].scalar().Width == 32 {
		align = f.get(rest[0])[0].Bits.Int64()
		rest = rest[1:]
	}
	data := i.args[0]
	if !isStore {
		data = i.args[len(i.args)-1]
	}
	if len(rest) == 0 || data.packed || len(rest[0].leaves) != len(data.leaves) {
		f.stop(Unsupported, "this form of %s", i.call.name)
	}
	element := &shape{leaves: []leaf{data.scalar()}, size: data.scalar().bytes()}
	space := pointers.scalar().space
	out := f.get(i.out)
	copy(out, f.get(data))
	for n, enabled := range f.get(rest[0]) {
		if f.decide(enabled).IsZero() {
			continue
		}
		p := f.lane(pointers, n)
		a := &access{align: max(align, 1)}
		if i.call.row == known.MaskedLoad || i.call.row == known.MaskedStore {
			offset := int64(n) * element.size
			p.Bits = p.Bits.Add(arith.Sint(p.Bits.Width(), offset))
			a.align = target.AlignAt(a.align, offset)
		}
		if isStore {
			f.store(Typed{f.get(data)[n : n+1], element}, p, space, a, 0)
		} else {
			f.load(out[n:n+1], element, p, space, a)
		}
	}
}

// fork runs the body of a parallel region of OpenMP, as one thread of its team.
func (f *frame) fork(i *inst) {
	const runtimeParams = 2
	body := f.body(i.call.forked)
	if body == nil || len(body.params) < runtimeParams || slices.ContainsFunc(body.params, isNotScalar) {
		f.stop(Unsupported, "a parallel region whose body is %s", i.call.forked)
	}
	f.noteCall(opaqueCall{name: i.call.name, insight: knowsLibrary})
	f.emit(i.call.event(), f.typed(i.args[1:known.ForkBody]), nil, known.Pure)
	captures := i.args[known.ForkCaptures]
	slot := &shape{leaves: captures.leaves, size: captures.scalar().bytes()}
	next := f.get(captures)[0]
	args := make([]Typed, len(body.params))
	for n, p := range body.params {
		l := p.scalar()
		args[n] = Typed{make(Value, 1), p.shape}
		arg := args[n].Value
		if n < runtimeParams { // to the number of the thread
			o := f.allocate(p.name, 4, 4, l.space)
			f.fill(span{o, 0, o.size}, number(arith.Uint(8, 0)))
			arg[0] = f.pointer(o.region, l.space, 0)
			continue
		}
		f.load(arg, slot, next, slot.scalar().space, &access{align: 1})
		next.Bits = next.Bits.Add(arith.Sint(next.Bits.Width(), slot.size))
		if !l.pointer {
			arg[0] = f.toInteger(arg[0], l.Width)
		}
	}
	f.invoke(body, args, make(Value, len(body.returns.leaves)))
	f.current = i
	f.inside = f.fn
}

func isNotScalar(p param) bool { return len(p.leaves) != 1 }
