package addrspace

import (
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var hostPointer = &pass.Rule{
	Name:     "host-pointer",
	Identity: "p = load of a generic pointer from a kernel's global argument => generic (global p)",
	When: "The kernel cannot have put a pointer there itself. Unlike IGC this counts pointers stored in vectors, " +
		"structs and integers.",
	Needs: pass.Relaxed,
	Relaxed: "Takes it that only the host, which has no other kind of pointer, launches the kernel and fills its " +
		"buffers.",
}

func markHostPointers(c *pass.Context, f *edit.Func) {
	if !c.Allows(hostPointer) || !c.Target.IsKernel(f.IR) {
		return
	}
	s := spacesOf(f)
	loads := slices.DeleteFunc(f.Find(op.Load), func(load *edit.Inst) bool {
		user := load.SoleUser()
		marked := user != nil && user.Op() == op.AddrSpaceCast && s.MemoryOf(user.Type()) == target.Global
		return !s.isGeneric(load.Type()) || marked || load.NumUses() == 0
	})
	if len(loads) == 0 {
		return
	}
	aliases := alias.New(f)
	stores, ok := pointerWrites(f, aliases)
	if !ok {
		return
	}
	writers := map[*edit.Param][]*edit.Inst{}
	for _, load := range loads {
		buffer, ok := aliases.Of(load).Base.(*edit.Param)
		if !ok || s.MemoryOf(buffer.Type()) != target.Global {
			continue
		}
		if _, asked := writers[buffer]; !asked {
			writers[buffer] = overlapping(aliases, buffer, stores) // other work-items use other offsets
		}
		mayClobber := func(store *edit.Inst) bool { return !areOtherFields(buffer, load, store) }
		if len(writers[buffer]) > mostPairs/len(loads) || slices.ContainsFunc(writers[buffer], mayClobber) {
			continue
		}
		if c.Begin(hostPointer, load) {
			s.pin(f, load, target.Global)
		}
	}
}

// mostPairs bounds the loads times the stores that are compared.
const mostPairs = 1 << 14

// overlapping returns those of some accesses that may reach the object of a pointer.
func overlapping(aliases *alias.Analysis, pointer edit.Value, accesses []*edit.Inst) []*edit.Inst {
	whole := aliases.At(pointer, alias.Anywhere)
	return slices.DeleteFunc(slices.Clone(accesses), func(access *edit.Inst) bool {
		reached := aliases.At(access.Address(), alias.Anywhere)
		return !aliases.Overlap(&whole, &reached)
	})
}

// areOtherFields reports whether two accesses are at constant offsets in a buffer, and share no byte.
func areOtherFields(buffer *edit.Param, x, y *edit.Inst) bool {
	f := x.Func()
	xBase, xStart := address.Fixed(f, x.Address())
	yBase, yStart := address.Fixed(f, y.Address())
	xSize := f.Module.Target.StoreSize(x.ElemType())
	ySize := f.Module.Target.StoreSize(y.ElemType())
	return xBase == edit.Value(buffer) && yBase == xBase && xSize > 0 && ySize > 0 &&
		(yStart-xStart >= xSize || xStart-yStart >= ySize)
}

// pointerWrites lists the stores that may write the bits of a pointer. It fails
// if anything but a store may write.
func pointerWrites(f *edit.Func, aliases *alias.Analysis) (stores []*edit.Inst, ok bool) {
	var numberLoads, numberStores []*edit.Inst
	punned := false
	for i := range f.Insts() {
		punned = punned || mayGiveBits(i)
		switch {
		case i.Op() == op.Store && mayHoldPointer(i.ElemType()):
			stores = append(stores, i)
		case i.Op() == op.Store:
			if stored := i.Operand(0); !irx.IsConstant(stored) || hasPtrToInt(stored) {
				numberStores = append(numberStores, i)
			}
		case i.Op() == op.Load:
			if !types.IsPointer(irx.Scalar(i.Type())) {
				numberLoads = append(numberLoads, i)
			}
		case i.Effects().Any(known.WritesArgs|known.WritesOther) && !i.Known().IsLifetime():
			return nil, false
		case i.Op().IsCall() && i.NumUses() > 0 && i.Effects().Any(known.ReadsArgs|known.ReadsOther):
			numberLoads = append(numberLoads, i)
		}
	}
	isReadAsNumber := func(store *edit.Inst) bool {
		whole := aliases.At(store.Address(), alias.Anywhere)
		return slices.ContainsFunc(numberLoads, func(load *edit.Inst) bool { return aliases.MayRead(load, &whole) })
	}
	if punned || len(stores)*len(numberLoads) > mostPairs || slices.ContainsFunc(stores, isReadAsNumber) {
		return append(stores, numberStores...), true
	}
	return stores, true
}

// mayGiveBits reports whether an instruction may turn a pointer into a number, other than through memory.
func mayGiveBits(i *edit.Inst) bool {
	isForeign := i.Op().IsCall() && i.Known() == nil && i.NumUses() > 0
	if i.Op() == op.PtrToInt || i.Op() == op.PtrToAddr || isForeign && !isDeclared(i) {
		return true
	}
	for n, operand := range i.Operands() {
		if hasPtrToInt(operand) || isForeign && n < i.NumArgs() && mayHoldPointer(operand.Type()) {
			return true
		}
	}
	return false
}

func isDeclared(call *edit.Inst) bool {
	return call.Direct() != nil && !call.Func().Module.Defines(call.Direct())
}

func hasPtrToInt(v edit.Value) bool {
	c, ok := v.(constant.Constant)
	return ok && irx.Contains(c, func(part constant.Constant) bool {
		e, ok := irx.ExprOf(part)
		return ok && (e.Op == op.PtrToInt || e.Op == op.PtrToAddr)
	})
}

func isExpr(v edit.Value) bool {
	_, ok := irx.ExprOf(v)
	return ok
}
