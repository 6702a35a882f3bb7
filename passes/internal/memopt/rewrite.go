package memopt

import (
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// laneNumbers spares a constant for each of the many lanes that are read and written.
var laneNumbers = func() (numbers [maxBytes]constant.Constant) {
	for n := range numbers {
		numbers[n] = irx.I32(n)
	}
	return numbers
}()

func laneNumber(n int) constant.Constant {
	if n < len(laneNumbers) {
		return laneNumbers[n]
	}
	return irx.I32(n)
}

// rewriteLoads replaces loads, in order of address, by one at the place of their leader.
func (o *optimizer) rewriteLoads(leader *reference, members []*reference, s shape) *edit.Inst {
	b := edit.Before(leader.inst)
	t := vectorFor(members, s)
	lowest := members[0]
	address := leader.inst.Address()
	if back := (lowest.Offset - leader.Offset) / s.lane; back != 0 { // its own address may come too late
		var flags op.Flags
		if gep := edit.As(lowest.inst.Address(), op.GEP); gep != nil && lowest.Base != nil {
			flags = gep.Flags() & (op.InBounds | op.NUSW)
		}
		unit := t.ElemType
		if o.c.Target.AllocSize(unit) != s.lane {
			unit = types.I8
			back *= s.lane
		}
		address = b.BitCast(address, irx.PointerTo(unit, address.Type()))
		address = b.With(flags).GEP(unit, address, irx.Int(types.I64, back))
	}
	wide := b.Load(t, address, s.align)
	o.combineMetadata(wide, members, s)
	values := make([]edit.Value, len(members))
	for n, r := range members {
		lanes := takeLanes(b.At(r.inst), wide, int((r.Offset-lowest.Offset)/s.lane), int(r.Size/s.lane))
		values[n] = o.reinterpret(b, lanes, r.inst.Type())
	}
	for n, r := range members {
		o.erase(r, values[n])
	}
	return wide
}

// rewriteStores replaces stores, in order of address, by one at the place of their leader.
func (o *optimizer) rewriteStores(leader *reference, members []*reference, s shape) *edit.Inst {
	b := edit.Before(leader.inst)
	t := vectorFor(members, s)
	v := reshuffled(b, members, t)
	if v == nil {
		v = o.packed(b, members, s, t)
	}
	wide := b.Store(v, members[0].inst.Address(), s.align)
	o.combineMetadata(wide, members, s)
	for _, r := range members {
		o.erase(r, nil)
	}
	return wide
}

// vectorFor takes the element type from the earliest access that has elements of the right size.
func vectorFor(members []*reference, s shape) *types.VectorType {
	var earliest *reference
	for _, r := range members {
		if (r.holdsPointers || members[0].holdsPointers) && !sameKind(r.inst.ElemType(), members[0].inst.ElemType()) {
			return irx.VectorType(s.lanes(), irx.IntType(8*int(s.lane)))
		}
		if int64(r.lane) == s.lane && (earliest == nil || r.position < earliest.position) {
			earliest = r
		}
	}
	return irx.VectorType(s.lanes(), irx.Scalar(earliest.inst.ElemType()))
}

// takeLanes returns a run of lanes of a vector, as a scalar if it is just one.
func takeLanes(b *edit.Builder, vector edit.Value, first, count int) edit.Value {
	switch count {
	case 1:
		return b.ExtractElement(vector, laneNumber(first))
	case irx.Lanes(vector.Type()):
		return vector
	}
	mask := make([]int, count)
	for n := range mask {
		mask[n] = first + n
	}
	return b.Shuffle(vector, nil, mask)
}

// reinterpret gives the bits of v another type of the same size.
func (o *optimizer) reinterpret(b *edit.Builder, v edit.Value, to types.Type) edit.Value {
	asInteger := func(t types.Type) types.Type {
		return irx.WithScalar(t, irx.IntType(int(o.c.Target.Bits(irx.Scalar(t)))))
	}
	switch {
	case sameKind(v.Type(), to):
		return b.BitCast(v, to)
	case types.IsPointer(irx.Scalar(to)):
		return b.Cast(op.IntToPtr, b.BitCast(v, asInteger(to)), to)
	}
	return b.BitCast(b.Cast(op.PtrToInt, v, asInteger(v.Type())), to)
}

// reshuffled returns the stored vector if all its lanes were taken out of one other vector, and otherwise nil.
func reshuffled(b *edit.Builder, members []*reference, t *types.VectorType) edit.Value {
	var source edit.Value
	mask := make([]int, len(members))
	inOrder := true
	for n, r := range members {
		extract := edit.As(r.inst.Operand(0), op.ExtractElement)
		if extract == nil || !irx.Equal(extract.Type(), t.ElemType) || n > 0 && extract.Operand(0) != source {
			return nil
		}
		source = extract.Operand(0)
		lane, ok := irx.IndexOf(extract.Operand(1), irx.Lanes(source.Type()))
		if !ok {
			return nil
		}
		mask[n] = lane
		inOrder = inOrder && lane == n
	}
	if inOrder && irx.Equal(source.Type(), t) {
		return source
	}
	return b.Shuffle(source, nil, mask)
}

// packed builds the stored vector, starting from the lanes that are constant.
func (o *optimizer) packed(b *edit.Builder, members []*reference, s shape, t *types.VectorType) edit.Value {
	laneOf := func(r *reference) int { return int((r.Offset - members[0].Offset) / s.lane) }
	constants := slices.Repeat([]constant.Constant{irx.Undef(t.ElemType)}, s.lanes())
	vector := edit.Value(irx.Undef(t))
	rest := slices.DeleteFunc(slices.Clone(members), func(r *reference) bool {
		c, ok := r.inst.Operand(0).(constant.Constant)
		ok = ok && irx.Equal(c.Type(), t.ElemType)
		if ok {
			constants[laneOf(r)] = c
		}
		return ok
	})
	if len(rest) < len(members) {
		vector = irx.Aggregate(t, constants)
	}
	for n, r := range rest {
		first := laneOf(r)
		count := int(r.Size / s.lane)
		if count == 1 {
			vector = b.InsertElement(vector, o.reinterpret(b, r.inst.Operand(0), t.ElemType), laneNumber(first))
			continue
		}
		widen, blend := make([]int, s.lanes()), make([]int, s.lanes())
		for lane := range widen {
			widen[lane] = -1
			blend[lane] = lane
			if first <= lane && lane < first+count {
				widen[lane] = lane - first
				blend[lane] = s.lanes() + lane
			}
		}
		part := b.Shuffle(o.reinterpret(b, r.inst.Operand(0), irx.VectorType(count, t.ElemType)), nil, widen)
		if n > 0 || len(rest) < len(members) {
			part = b.Shuffle(vector, part, blend)
		}
		vector = part
	}
	return vector
}

// combineMetadata gives a merged access what is true of all its members.
func (o *optimizer) combineMetadata(wide *edit.Inst, members []*reference, s shape) {
	// For IGC one hint is enough. Elsewhere it may also weaken the order of stores, as on x86.
	for _, r := range members {
		if hint := r.inst.Attachment("nontemporal"); hint != nil && o.widths.in(r.Space).ByIGC {
			wide.SetAttachment("nontemporal", hint)
		}
	}
	if s.gap > 0 { // nothing is known of those bytes
		return
	}
	for _, attachment := range members[0].inst.Attachments() {
		node := attachment.Node
		switch attachment.Name {
		case "tbaa":
			for _, r := range members[1:] {
				node = alias.CommonTag(node, r.inst.Attachment("tbaa"))
			}
		case "invariant.load", "amdgpu.noclobber", "nontemporal":
			if slices.ContainsFunc(members, func(r *reference) bool { return r.inst.Attachment(attachment.Name) == nil }) {
				continue
			}
		case "alias.scope", "noalias", "llvm.access.group":
			if slices.ContainsFunc(members, func(r *reference) bool { return r.inst.Attachment(attachment.Name) != node }) {
				continue
			}
		default:
			continue
		}
		wide.SetAttachment(attachment.Name, node)
	}
}
