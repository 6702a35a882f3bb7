package edit

import (
	"cmp"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// ElemType returns the source element type of a getelementptr, the allocated
// type of an alloca, or the type that a load, store or atomic accesses.
func (i *Inst) ElemType() types.Type {
	switch i.op {
	case op.GEP, op.Alloca:
		switch shell := i.shell().(type) {
		case *ir.InstGetElementPtr:
			return shell.ElemType
		case *ir.InstAlloca:
			return shell.ElemType
		}
		return i.elem
	case op.Store:
		return i.Operand(0).Type()
	case op.CmpXchg, op.AtomicRMW:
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
	align := i.align.value()
	if field := alignField(i.shell()); field != nil {
		align = *field
	} else if i.op == op.CmpXchg || i.op == op.AtomicRMW {
		return cmp.Or(int64(extra.Of(i.md).Align), i.Func().Module.Target.StoreSize(i.ElemType()))
	}
	if align == 0 {
		return i.Func().Module.Target.Align(i.ElemType())
	}
	return int64(align)
}

func alignField(shell irx.Inst) *ir.Align {
	switch shell := shell.(type) {
	case *ir.InstLoad:
		return &shell.Align
	case *ir.InstStore:
		return &shell.Align
	case *ir.InstAlloca:
		return &shell.Align
	}
	return nil
}

// SetAlign replaces the alignment of an alloca, load or store.
func (i *Inst) SetAlign(align int64) {
	if i.detail != nil {
		*alignField(i.Mutable()) = ir.Align(align)
		return
	}
	i.align = alignmentOf(align)
	i.changed()
}

// IsVolatile reports whether i is a volatile access, or a volatile memcpy or its like.
func (i *Inst) IsVolatile() bool {
	switch raw := i.shell().(type) {
	case nil:
		return false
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
	switch raw := i.shell().(type) {
	case *ir.InstLoad:
		return raw.Atomic
	case *ir.InstStore:
		return raw.Atomic
	}
	return i.op == op.CmpXchg || i.op == op.AtomicRMW || i.op == op.Fence
}

// IsRelaxed reports whether i is an atomic access that orders no access to another address.
func (i *Inst) IsRelaxed() bool {
	ordersNothing := func(ordering enum.AtomicOrdering) bool {
		return ordering == enum.AtomicOrderingMonotonic || ordering == enum.AtomicOrderingUnordered
	}
	switch raw := i.shell().(type) {
	case *ir.InstLoad:
		return ordersNothing(raw.Ordering)
	case *ir.InstStore:
		return ordersNothing(raw.Ordering)
	case *ir.InstAtomicRMW:
		return ordersNothing(raw.Ordering)
	case *ir.InstCmpXchg:
		return ordersNothing(raw.SuccessOrdering) && ordersNothing(raw.FailureOrdering)
	}
	return false
}

// IsWeak reports whether i is a cmpxchg that may fail though it finds what it expects.
func (i *Inst) IsWeak() bool {
	raw, ok := i.shell().(*ir.InstCmpXchg)
	return ok && raw.Weak
}

// IsSimple reports whether i is a load or store that is neither volatile nor atomic.
func (i *Inst) IsSimple() bool {
	return (i.op == op.Load || i.op == op.Store) && (i.detail == nil || !i.IsVolatile() && !i.IsAtomic())
}

// Indices returns those of an extractvalue or insertvalue.
func (i *Inst) Indices() []uint64 {
	if extract, ok := i.shell().(*ir.InstExtractValue); ok {
		return extract.Indices
	}
	return i.shell().(*ir.InstInsertValue).Indices
}

// Mask returns the lanes that a shufflevector selects, as irx.Mask does.
func (i *Inst) Mask() ([]int, bool) { return irx.Mask(i.Operand(2)) }
