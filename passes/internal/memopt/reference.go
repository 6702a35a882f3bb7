package memopt

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// reference is an instruction that touches memory or may not return. Once it is
// erased it has no effects.
type reference struct {
	// Location is set if access is.
	alias.Location
	inst *edit.Inst
	// position counts the instructions of the block ahead of it.
	position int32
	// obstacle is 1 more than the index of the reference that it cannot rise
	// past, or unobstructed, or 0 before anyone has looked.
	obstacle int32
	effects  known.Effects
	// access is op.Load or op.Store if it is a simple one.
	access op.Code
	// lane is the size of its elements, if they can be those of a wider vector.
	lane uint8
	// align is its alignment, up to maxBytes.
	align         uint8
	holdsPointers bool
}

const unobstructed = -1

// list finds the references of all blocks, and removes the redundant ones on the way.
func (o *optimizer) list() {
	all := slices.Grow(o.listed[:0], o.f.NumValues()) // enough, so that the blocks can hold parts of it
	o.listed = all
	for b := range o.f.Blocks() {
		start := len(all)
		position := int32(0)
		for i := range b.Insts() {
			position++
			if effects := i.Effects(); effects.Any(known.Reads | known.Writes | known.Leaves | known.Synchronizes) {
				all = append(all, o.referenceTo(i, effects, position))
				o.removeRedundant(b, all[start:])
			}
		}
		o.blocks[b.ID()].references = all[start:]
		o.blocks[b.ID()].length = position
		o.link(b)
	}
}

func (o *optimizer) referenceTo(i *edit.Inst, effects known.Effects, position int32) reference {
	r := reference{inst: i, position: position, effects: effects}
	if !i.IsSimple() {
		return r
	}
	if at := o.aliases.Of(i); at.Size > 0 {
		t := i.ElemType()
		r.Location = at
		r.access = i.Op()
		if !o.isLaunchParameter(at.Base) {
			r.lane = uint8(o.laneSize(t))
		}
		r.align = uint8(min(max(i.Align(), at.Align()), maxBytes))
		r.holdsPointers = types.IsPointer(irx.Scalar(t))
	}
	return r
}

// isLaunchParameter reports whether base is a record that an NVIDIA kernel takes by value. Instructions there
// have its fields as operands, so a wide load saves nothing and holds registers.
func (o *optimizer) isLaunchParameter(base edit.Value) bool {
	p, ok := base.(*edit.Param)
	return ok && o.widths.cautious && o.c.Target.Family.FollowsArguments() &&
		o.c.Target.MemoryOfParam(o.f.IR, p.IR) == target.Constant
}

// laneSize returns the size of a number or pointer that fills 1, 2, 4 or 8
// bytes, or of such elements in a vector. For any other type it returns 0.
func (o *optimizer) laneSize(t types.Type) int64 {
	elem := irx.Scalar(t)
	if pointer, ok := elem.(*types.PointerType); ok && !o.widths.mergesPointers(pointer.AddrSpace) ||
		!ok && irx.ScalarBits(elem) == 0 {
		return 0
	}
	switch bits := o.c.Target.Bits(elem); bits {
	case 8, 16, 32, 64:
		return bits / 8
	}
	return 0
}

func (r *reference) end() int64 { return r.Offset + r.Size }

// covers reports whether r accesses every byte that another does.
func (r *reference) covers(other *reference) bool {
	return r.Anchor == other.Anchor && r.Size >= other.Size && uint64(other.Offset-r.Offset) <= uint64(r.Size-other.Size)
}

// clobbers reports whether an instruction may change what a load reads, or see or change what a store writes.
func (o *optimizer) clobbers(other, access *reference) bool {
	switch {
	case other.effects == known.Pure || other.access == op.Load && access.access == op.Load:
		return false
	case other.access != op.Invalid:
		isConstant := other.access == op.Load && other.IsReadOnly() || access.access == op.Load && access.IsReadOnly()
		return !isConstant && o.aliases.Overlap(&other.Location, &access.Location)
	case access.access == op.Load:
		return o.aliases.MayWrite(other.inst, &access.Location)
	}
	return o.aliases.MayAccess(other.inst, &access.Location)
}

// obstructs reports whether an access must stay on its side of another instruction.
func (o *optimizer) obstructs(other, access *reference) bool {
	return other.effects.Any(known.Leaves) || o.clobbers(other, access)
}
