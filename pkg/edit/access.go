package edit

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// ElemType returns the source element type of a getelementptr, the allocated
// type of an alloca, or the type that a load, store or atomic accesses.
func (i *Inst) ElemType() types.Type {
	switch raw := i.raw.(type) {
	case *ir.InstGetElementPtr:
		return raw.ElemType
	case *ir.InstAlloca:
		return raw.ElemType
	case *ir.InstStore:
		return i.Operand(0).Type()
	case *ir.InstCmpXchg, *ir.InstAtomicRMW:
		return i.Operand(1).Type()
	}
	return i.typ
}

// AddressUse returns the address operand of a load, store or atomic, and otherwise nil.
func (i *Inst) AddressUse() *Use {
	switch i.op {
	case op.Load, op.CmpXchg, op.AtomicRMW:
		return &i.operands[0]
	case op.Store:
		return &i.operands[1]
	}
	return nil
}

// Address returns the address of a load, store or atomic.
func (i *Inst) Address() Value { return i.AddressUse().value }

// Align returns the alignment of an alloca, load, store or atomic, stated or not.
func (i *Inst) Align() int64 {
	layout := i.Func().Module.Target.Layout
	var align ir.Align
	switch raw := i.raw.(type) {
	case *ir.InstLoad:
		align = raw.Align
	case *ir.InstStore:
		align = raw.Align
	case *ir.InstAlloca:
		align = raw.Align
	default:
		align = irx.ExtraOf(*i.md).Align
		if align == 0 {
			return layout.StoreSize(i.ElemType())
		}
	}
	if align == 0 {
		return layout.Align(i.ElemType())
	}
	return int64(align)
}

// SetAlign replaces the alignment of an alloca, load or store.
func (i *Inst) SetAlign(align int64) {
	switch raw := i.Mutable().(type) {
	case *ir.InstLoad:
		raw.Align = ir.Align(align)
	case *ir.InstStore:
		raw.Align = ir.Align(align)
	default:
		raw.(*ir.InstAlloca).Align = ir.Align(align)
	}
}

// IsVolatile reports whether i is a volatile access, or a volatile memcpy or its like.
func (i *Inst) IsVolatile() bool {
	switch raw := i.raw.(type) {
	case *ir.InstLoad:
		return raw.Volatile
	case *ir.InstStore:
		return raw.Volatile
	case *ir.InstCmpXchg:
		return raw.Volatile
	case *ir.InstAtomicRMW:
		return raw.Volatile
	}
	return i.Known().HasVolatileFlag() && i.NumArgs() == 4 && !irx.IsZero(i.Operand(3))
}

// IsAtomic reports whether i is an atomic access or a fence.
func (i *Inst) IsAtomic() bool {
	switch raw := i.raw.(type) {
	case *ir.InstLoad:
		return raw.Atomic
	case *ir.InstStore:
		return raw.Atomic
	}
	return i.op == op.CmpXchg || i.op == op.AtomicRMW || i.op == op.Fence
}

// IsSimple reports whether i is a load or store that is neither volatile nor atomic.
func (i *Inst) IsSimple() bool {
	return (i.op == op.Load || i.op == op.Store) && !i.IsVolatile() && !i.IsAtomic()
}

// Indices returns those of an extractvalue or insertvalue.
func (i *Inst) Indices() []uint64 {
	if extract, ok := i.raw.(*ir.InstExtractValue); ok {
		return extract.Indices
	}
	return i.raw.(*ir.InstInsertValue).Indices
}

// Mask returns the lanes that a shufflevector selects, as irx.Mask does.
func (i *Inst) Mask() ([]int, bool) { return irx.Mask(i.Operand(2)) }
