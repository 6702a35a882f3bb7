package combine

import (
	"cmp"
	"math"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var memoryRules = []*pass.Rule{mergeOffsets, raiseAlignment, storeNothing, accessAsUsed, loadEachChoice, shortTransfer}

var mergeOffsets = &pass.Rule{
	Name:     "merge-offsets",
	Identity: "&(&p[C])[D] => p + bytes; with typed pointers, &(&p->a)->b => &p->a.b",
	When:     "Both offsets are constants.",
	On:       []op.Code{op.GEP},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		inner := edit.As(i.Operand(0), op.GEP)
		if inner == nil || c.Target.HasTypedMemory() || !c.Target.IsKnown() {
			return nil
		}
		second, ok := address.Step(i)
		if !ok {
			return nil
		}
		first, ok := address.Step(inner)
		if !ok || max(first, -first, second, -second) > math.MaxInt32/2 {
			return nil
		}
		if !irx.IsOpaque(i.Type()) {
			return joinIndices(i, inner)
		}
		space, _ := irx.Space(i.Type())
		offset := irx.Int(irx.IntType(c.Target.IndexBits(space)), first+second)
		flags := i.Flags() & inner.Flags() & op.InBounds
		flags |= flagIf(flags != 0, i.Flags()&inner.Flags())
		return edit.Before(i).With(flags).GEP(types.I8, inner.Operand(0), offset)
	},
}

func joinIndices(outer, inner *edit.Inst) edit.Value {
	if outer.NumOperands() < 2 || inner.NumOperands() < 2 || !irx.IsZero(outer.Operand(1)) {
		return nil
	}
	indices := slices.Concat(inner.OperandList(1, inner.NumOperands()), outer.OperandList(2, outer.NumOperands()))
	return edit.Before(outer).With(outer.Flags()&inner.Flags()).GEP(inner.ElemType(), inner.Operand(0), indices...)
}

var raiseAlignment = &pass.Rule{
	Name:     "raise-alignment",
	Identity: "load p, align 1 => load p, align 4",
	When:     "The variable that p points into is aligned so, and the type can use it.",
	On:       []op.Code{op.Load, op.Store},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if !c.Target.IsGPU() || !i.IsSimple() {
			return nil
		}
		const widestAccess = 16
		align := min(address.Align(i.Func(), i.Address()), widestAccess)
		if align <= i.Align() {
			return nil
		}
		i.SetAlign(align)
		return i
	},
}

var storeNothing = &pass.Rule{
	Name:     "store-nothing",
	Identity: "store poison, p => nothing; store (load p), p => nothing",
	When:     "The store is simple, and nothing stands between it and the load.",
	On:       []op.Code{op.Store},
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		load := edit.As(i.Operand(0), op.Load)
		isWrittenBack := load != nil && load.Next() == i && load.IsSimple() && load.Address() == i.Address()
		if !i.IsSimple() || !irx.IsPoison(i.Operand(0)) && !isWrittenBack {
			return false
		}
		i.Erase()
		return true
	},
}

// accessMetadata stays true of an access whatever type it has.
var accessMetadata = []string{"tbaa", "alias.scope", "noalias", "invariant.load", "nontemporal", "llvm.access.group"}

var accessAsUsed = &pass.Rule{
	Name:     "access-as-used",
	Identity: "bitcast (load p) => load p as that type; store (bitcast x), p => store x, p",
	When:     "The access is simple, and nothing else uses what is cast.",
	On:       []op.Code{op.BitCast, op.Store},
	Apply: func(c *pass.Context, i *edit.Inst) bool {
		access := i
		cast := sole(i.Operand(0), op.BitCast)
		if i.Op() == op.BitCast {
			access = sole(i.Operand(0), op.Load)
			cast = i
		}
		if access == nil || cast == nil || !access.IsSimple() || c.Target.HasTypedMemory() || types.IsPointer(cast.Type()) ||
			!pun.IsPlain(c.Target, cast.Type()) || !pun.IsPlain(c.Target, cast.Operand(0).Type()) ||
			types.IsVector(access.ElemType()) {
			return false
		}
		b := edit.Before(access)
		if access == i {
			b.Store(cast.Operand(0), i.Address(), i.Align()).CopyAttachments(i, accessMetadata...)
			i.Erase()
			return true
		}
		load := b.Load(i.Type(), access.Address(), access.Align())
		load.CopyAttachments(access, accessMetadata...)
		i.Replace(load)
		return true
	},
}

var loadEachChoice = &pass.Rule{
	Name:     "load-each-choice",
	Identity: "load (c ? p : q) => c ? load p : load q",
	When:     "Both loads are safe, and need no more than one load between them.",
	On:       []op.Code{op.Load},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		choice := edit.As(i.Address(), op.Select)
		if choice == nil || !i.IsSimple() {
			return nil
		}
		var values [2]edit.Value
		for n := range values {
			pointer := choice.Operand(1 + n)
			values[n] = cmp.Or(simplify.Load(i, pointer), recentlyAt(pointer, i))
			if values[n] == nil && !address.IsDereferenceable(i.Func(), pointer,
				i.Func().Module.Target.StoreSize(i.Type()), i.Align()) {
				return nil
			}
		}
		if values[0] == nil && values[1] == nil {
			return nil
		}
		b := edit.Before(i)
		for n := range values {
			if values[n] == nil {
				values[n] = b.Load(i.Type(), choice.Operand(1+n), i.Align())
			}
		}
		return b.Select(choice.Operand(0), values[0], values[1])
	},
}

// recentlyAt returns the value that a load would find at a pointer, if an access just before it shows that, or nil.
func recentlyAt(pointer edit.Value, load *edit.Inst) edit.Value {
	const reach = 8
	i := load.Prev()
	for n := 0; n < reach && i != nil; n++ {
		if i.IsSimple() && i.Address() == pointer && irx.Equal(i.ElemType(), load.Type()) {
			if i.Op() == op.Store {
				return i.Operand(0)
			}
			has := func(name string) bool { return i.Attachment(name) != nil }
			if !slices.ContainsFunc(edit.PoisoningMetadata, has) {
				return i
			}
		}
		if i.Effects().Any(known.Writes | known.Synchronizes) {
			break
		}
		i = i.Prev()
	}
	return nil
}

var shortTransfer = &pass.Rule{
	Name:     "short-transfer",
	Identity: "memcpy(p, q, 4) => store (load q), p; memset(p, C, 0) => nothing",
	When:     "The size is 0, 1, 2, 4 or 8, or a copy is onto itself, and the call is not volatile.",
	On:       []op.Code{op.Call},
	Apply: func(c *pass.Context, i *edit.Inst) bool {
		transfer, ok := pun.TransferOf(i)
		if !ok {
			return false
		}
		if transfer.Size == 0 || irx.Same(i.Operand(0), i.Operand(1)) {
			i.Erase()
			return true
		}
		if !slices.Contains([]int64{1, 2, 4, 8}, transfer.Size) || c.Target.HasTypedMemory() {
			return false
		}
		t := pun.Int(transfer.Size)
		b := edit.Before(i)
		var v edit.Value
		if transfer.IsFill {
			v = pun.Repeat(i.Func(), t, i.Operand(1))
		} else {
			v = b.Load(t, i.Operand(1), i.ArgAlign(1))
		}
		if v == nil {
			return false
		}
		b.Store(v, i.Operand(0), i.ArgAlign(0))
		i.Erase()
		return true
	},
}
