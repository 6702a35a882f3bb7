package edit

import (
	"math"
	"slices"

	"github.com/llopt/llopt/pkg/irx"
)

// link puts i into the block after another instruction, or first if that is nil.
func (b *Block) link(i, after *Inst) {
	i.block = b
	i.prev = after
	i.next = b.first
	if after != nil {
		i.next = after.next
		after.next = i
	} else {
		b.first = i
	}
	if i.next != nil {
		i.next.prev = i
	} else {
		b.last = i
	}
	i.takeOrder()
	if i.IsPhi() && after == b.lastPhi {
		b.lastPhi = i
	} else if !i.IsPhi() && b.lastPhi != nil && i.Precedes(b.lastPhi) {
		b.lastPhi = after
	}
	if i.op.IsTerminator() {
		for _, target := range i.Targets() {
			target.preds = append(target.preds, b)
		}
		b.fn.touchFlow()
	}
}

// takeOrder labels i between its neighbours. Where they leave no gap it spreads
// out the shortest run after it that has room, which is cheap on average.
func (i *Inst) takeOrder() {
	const stride = 1 << 32
	var base uint64
	if i.prev != nil {
		base = i.prev.order
	}
	n := uint64(1)
	end := i.next
	for ; end != nil && end.order-base <= n*n+1; end = end.next {
		n++
	}
	step := uint64(stride)
	if end != nil {
		step = min((end.order-base)/(n+1), stride)
	} else if base > math.MaxUint64-n*stride {
		base = 0
		i = i.block.first
	}
	for ; i != end; i = i.next {
		base += step
		i.order = base
	}
}

// unlink takes i out of its block. It keeps i.next, for walks that are under way.
func (i *Inst) unlink() {
	b := i.block
	if i == b.lastPhi {
		b.lastPhi = i.prev
	}
	if i.prev != nil {
		i.prev.next = i.next
	} else {
		b.first = i.next
	}
	if i.next != nil {
		i.next.prev = i.prev
	} else {
		b.last = i.prev
	}
	if i.op.IsTerminator() {
		for _, target := range i.Targets() {
			target.dropPred(b)
		}
		b.fn.touchFlow()
	}
	i.block = nil
	b.fn.edits++
}

// MoveBefore moves i in front of another instruction of its function.
func (i *Inst) MoveBefore(other *Inst) {
	if i != other {
		i.unlink()
		other.block.link(i, other.prev)
		i.changed()
	}
}

// MoveAfter moves i behind another instruction of its function.
func (i *Inst) MoveAfter(other *Inst) {
	if i != other {
		i.unlink()
		other.block.link(i, other)
		i.changed()
	}
}

// Erase removes an instruction that has no uses. Erasing a terminator leaves
// the phis of its successors to the caller.
func (i *Inst) Erase() {
	for n := range i.operands {
		i.operands[n].detach()
	}
	if i.numUses > 0 {
		panic("edit: erasing " + i.op.String() + ", which " + i.uses.user.op.String() + " still uses")
	}
	i.dropDebugUses()
	if f := i.Func(); f.names != nil && i.name != "" {
		delete(f.names, i.Name())
	}
	f := i.Func()
	i.unlink()
	f.erased = append(f.erased, i)
}

// Replace makes the users of i use v, and erases i. If v is new and computed from i,
// as a freeze of it is, then i stays for its sake.
func (i *Inst) Replace(v Value) {
	wrappers := i.wrappersIn(v, nil, wrapperDepth)
	if wrappers == nil || !i.block.IsReachable() { // where nothing runs, any value may use itself
		i.replace(v)
		return
	}
	for _, list := range [...]*Use{i.uses, i.debugUses} {
		for u, next := list, (*Use)(nil); u != nil; u = next {
			next = u.next
			if !slices.Contains(wrappers, u.user) {
				u.Set(v)
			}
		}
	}
	for _, wrapper := range wrappers {
		if wrapper.block == i.block && wrapper.Precedes(i) {
			i.MoveBefore(wrapper)
		}
	}
}

// wrapperDepth is how long a chain of new instructions Replace follows back.
const wrapperDepth = 8

// wrappersIn appends the instructions, newer than i, through which v is computed from i.
func (i *Inst) wrappersIn(v Value, found []*Inst, depth int) []*Inst {
	w, ok := v.(*Inst)
	if !ok || depth == 0 || w.id <= i.id || w.IsPhi() || i.numUses == 0 || slices.Contains(found, w) {
		return found
	}
	for _, operand := range w.Operands() {
		if operand == Value(i) {
			found = append(found, w)
		} else if def, ok := operand.(*Inst); ok && def.id < w.id && w.id-def.id <= wrapperDepth {
			found = i.wrappersIn(def, found, depth-1)
		}
	}
	return found
}

func (i *Inst) replace(v Value) {
	if v == Value(i) { // only unreachable code can equal itself
		v = irx.Poison(i.typ)
	}
	i.ReplaceUses(v)
	if i.numUses > 0 { // likewise, v itself uses i
		v.(*Inst).ReplaceOperand(i, irx.Poison(i.typ))
	}
	i.Erase()
}

// EraseIfDead erases each value that is a dead instruction, and then whatever that leaves dead.
func EraseIfDead(values ...Value) {
	var room [16]Value
	work := append(room[:0], values...)
	for len(work) > 0 {
		i, ok := work[len(work)-1].(*Inst)
		work = work[:len(work)-1]
		if ok && i != nil && !i.IsErased() && i.IsDead() {
			i.Erase()
			for _, operand := range i.Operands() {
				work = append(work, operand)
			}
		}
	}
}
