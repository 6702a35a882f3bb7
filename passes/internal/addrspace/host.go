package addrspace

import (
	"slices"

	"github.com/llir/llvm/ir/types"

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
	When: "The kernel cannot have put a pointer there itself. Unlike IGC this counts pointers stored in vectors and " +
		"structs.",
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
	stores, ok := pointerWrites(f)
	if !ok {
		return
	}
	aliases := alias.New(f)
	untouched := map[*edit.Param]bool{}
	global, _ := s.Space(target.Global)
	for _, load := range loads {
		buffer, ok := aliases.Of(load).Base.(*edit.Param)
		if !ok || s.MemoryOf(buffer.Type()) != target.Global {
			continue
		}
		if _, asked := untouched[buffer]; !asked {
			whole := aliases.At(buffer, alias.Anywhere) // other work-items use other offsets
			untouched[buffer] = !slices.ContainsFunc(stores, func(store *edit.Inst) bool {
				written := aliases.At(store.Address(), alias.Anywhere)
				return aliases.Overlap(&whole, &written)
			})
		}
		if untouched[buffer] && c.Begin(hostPointer, load) {
			uses := slices.Collect(load.Uses())
			b := edit.After(load)
			generic := s.toGeneric(b, b.Cast(op.AddrSpaceCast, load, irx.WithSpace(load.Type(), global)))
			for _, use := range uses {
				use.Set(generic)
			}
		}
	}
}

// pointerWrites lists the stores that may write the bits of a pointer. It fails
// if anything but a store may write.
func pointerWrites(f *edit.Func) (stores []*edit.Inst, ok bool) {
	exposed := false
	for i := range f.Insts() {
		switch {
		case i.Op() == op.Store:
			stores = append(stores, i)
			exposed = exposed || (mayHoldPointer(i.ElemType()) || isExpr(i.Operand(0))) && !keepsAsPointer(i)
		case i.Op() == op.PtrToInt || i.Op() == op.PtrToAddr:
			exposed = true
		case i.Op() != op.Load && i.Effects().Any(known.WritesArgs|known.WritesOther) && !i.Known().IsLifetime():
			return nil, false
		}
	}
	if !exposed {
		return nil, true
	}
	return stores, true
}

func isExpr(v edit.Value) bool {
	_, ok := irx.ExprOf(v)
	return ok
}

// keepsAsPointer reports whether a store is to a variable from which its value can come back only as the
// pointer that it was.
func keepsAsPointer(store *edit.Inst) bool {
	variable := edit.As(store.Address(), op.Alloca)
	if variable == nil || !types.IsPointer(store.ElemType()) {
		return false
	}
	const mostUses = 64
	for use := range variable.Uses() {
		user := use.User()
		isWhole := use == user.AddressUse() && types.IsPointer(user.ElemType())
		if variable.NumUses() > mostUses || !isWhole && !user.Known().IsLifetime() {
			return false
		}
	}
	return true
}
