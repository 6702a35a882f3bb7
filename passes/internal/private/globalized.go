package private

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var deglobalizePass = &pass.Pass{
	Name: "openmp-deglobalize",
	Doc: "Gives back to the stack the variables that clang puts in OpenMP's shared heap in case another thread gets " +
		"their address, so that sroa can promote them. LLVM does this in openmp-opt.",
	Rules: []*pass.Rule{deglobalize},
	Func:  deglobalizeAll,
	Only:  []op.Code{op.Call},
}

var deglobalize = &pass.Rule{
	Name:     "deglobalize",
	Identity: "p = __kmpc_alloc_shared(n); ...; __kmpc_free_shared(p, n) => p = alloca [n x i8]",
	When: "The size is fixed and at most 4,096 bytes, and every path frees the variable. The address does not " +
		"escape, or else the function never synchronizes.",
}

const (
	largestGlobalized = 4096
	// walksPerBlock bounds the search for paths that do not free a variable.
	walksPerBlock = 256
)

func deglobalizeAll(c *pass.Context, f *edit.Func) {
	if !c.Target.IsGPU() {
		return
	}
	calls := f.Find(op.Call)
	if !slices.ContainsFunc(calls, func(call *edit.Inst) bool { return isCallOf(call, known.AllocShared) }) {
		return
	}
	barrier := firstSynchronizer(f)
	budget := walksPerBlock * f.NumBlocks()
	edits := f.Edits()
	for _, call := range calls {
		if call.IsErased() || !isCallOf(call, known.AllocShared) {
			continue
		}
		size, isFixed := irx.IndexOf(call.Operand(0), largestGlobalized+1)
		frees := slices.DeleteFunc(call.Users(), func(i *edit.Inst) bool { return !isCallOf(i, known.FreeShared) })
		switch {
		case !isFixed || len(frees) == 0 || !isAlwaysFreed(call, frees, &budget):
			c.Missed(deglobalize, call, "the variable stays in the shared heap: it is large, or it is not freed here")
		case barrier != nil && alias.Escapes(call):
			c.Missed(deglobalize, call, "the variable stays in the shared heap: %s may share it",
				pass.Describe(barrier))
		case c.Begin(deglobalize, call):
			moveToStack(call, frees, size)
		}
	}
	if f.Edits() != edits {
		for _, call := range f.Find(op.Call) {
			dropTail(call)
		}
	}
}

// isAlwaysFreed reports whether every path from an allocation meets one of its frees before it leaves the function
// or comes to the allocation again. Each block that it visits takes one from the budget.
func isAlwaysFreed(allocation *edit.Inst, frees []*edit.Inst, budget *int) bool {
	start := allocation.Block()
	isDone := map[*edit.Block]bool{}
	for _, free := range frees {
		isDone[free.Block()] = true
	}
	for work := []*edit.Block{start}; len(work) > 0; work = work[1:] {
		b := work[0]
		if isDone[b] {
			continue
		}
		isDone[b] = true
		*budget--
		leaves := len(b.Succs()) == 0 && b.Terminator().Op() != op.Unreachable
		if *budget < 0 || leaves || slices.Contains(b.Succs(), start) {
			return false
		}
		work = append(work, b.Succs()...)
	}
	return true
}

func isCallOf(i *edit.Inst, symbol string) bool {
	callee := i.Direct()
	return i.Op() == op.Call && callee != nil && callee.GlobalName == symbol && known.InLibrary(callee) != nil &&
		!i.Func().Module.Defines(callee)
}

// firstSynchronizer returns an instruction by which another thread may safely learn what this one wrote, or nil.
func firstSynchronizer(f *edit.Func) *edit.Inst {
	for i := range f.Insts() {
		if !i.Effects().Any(known.Synchronizes) {
			continue
		}
		if i.Direct() == nil || f.Module.Defines(i.Direct()) || !known.IsSolitary(i.Direct().GlobalName) {
			return i
		}
	}
	return nil
}

func moveToStack(call *edit.Inst, frees []*edit.Inst, size int) {
	f := call.Func()
	align := int64(16) // what the runtime gives
	if stated, ok := call.ResultAttr("align"); ok {
		align = int64(stated.Number())
	}
	stack := f.Module.Target.AllocaSpace
	variable := edit.AtStart(f.Entry()).Alloca(types.NewArray(uint64(size), types.I8), stack, align)
	b := edit.Before(call)
	pointer := b.BitCast(variable, irx.WithSpace(call.Type(), stack))
	for _, free := range frees {
		free.Erase()
	}
	call.Replace(b.Cast(op.AddrSpaceCast, pointer, call.Type()))
}
