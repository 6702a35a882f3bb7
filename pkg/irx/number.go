package irx

import (
	"iter"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// Local is a parameter, a block or an instruction that can have a result.
type Local interface {
	value.Value
	ID() int64
	SetID(id int64)
	IsUnnamed() bool
}

// Insts yields the instructions of a block and then its terminator, if it has one.
func Insts(b *ir.Block) iter.Seq[Inst] {
	return func(yield func(Inst) bool) {
		for _, inst := range b.Insts {
			if !yield(inst) {
				return
			}
		}
		if b.Term != nil {
			yield(b.Term)
		}
	}
}

// CountInsts counts the instructions of f, terminators included.
func CountInsts(f *ir.Func) (n int) {
	for _, b := range f.Blocks {
		n += len(b.Insts) + 1
	}
	return n
}

// Number gives every parameter, block and result in f a LocalID, and returns
// how many there are. Unnamed values get the numbers that LLVM prints and named
// ones the rest, so that the IDs can index side arrays and llir can still print f.
func Number(f *ir.Func) int {
	var named []*ir.LocalIdent
	var next int64
	number := func(ident *ir.LocalIdent) {
		switch {
		case ident == nil:
		case ident.LocalName == "":
			ident.LocalID = next
			next++
		default:
			named = append(named, ident)
		}
	}
	for _, param := range f.Params {
		number(&param.LocalIdent)
	}
	for _, b := range f.Blocks {
		number(&b.LocalIdent)
		for _, inst := range b.Insts {
			number(LocalIdent(inst))
		}
		number(LocalIdent(b.Term))
	}
	for _, ident := range named {
		ident.LocalID = next
		next++
	}
	return int(next)
}

// ResultOf returns inst as a value, or nil if it has no result.
func ResultOf(inst Inst) Local {
	switch inst := inst.(type) {
	case *ir.InstCall, *ir.TermInvoke, *ir.TermCallBr:
		if result := inst.(Local); !types.IsVoid(result.Type()) {
			return result
		}
	case Local:
		return inst
	}
	return nil
}

// Globals yields the variables, aliases, ifuncs and functions of m, in that order.
func Globals(m *ir.Module) iter.Seq[constant.Constant] {
	return func(yield func(constant.Constant) bool) {
		_ = yieldAll(m.Globals, yield) && yieldAll(m.Aliases, yield) && yieldAll(m.IFuncs, yield) && yieldAll(m.Funcs, yield)
	}
}

func yieldAll[C constant.Constant](list []C, yield func(constant.Constant) bool) bool {
	for _, c := range list {
		if !yield(c) {
			return false
		}
	}
	return true
}

// GlobalIdent returns the name or number of a variable, alias, ifunc or
// function, and nil for any other value.
func GlobalIdent(v value.Value) *ir.GlobalIdent {
	switch g := v.(type) {
	case *ir.Func:
		return &g.GlobalIdent
	case *ir.Global:
		return &g.GlobalIdent
	case *ir.Alias:
		return &g.GlobalIdent
	case *ir.IFunc:
		return &g.GlobalIdent
	}
	return nil
}

// NumberGlobals gives the unnamed globals of m the numbers that LLVM prints.
func NumberGlobals(m *ir.Module) {
	var next int64
	for global := range Globals(m) {
		if ident := GlobalIdent(global); ident.IsUnnamed() {
			ident.GlobalID = next
			next++
		}
	}
}

// Roots yields the constants that m holds outside its instructions and
// metadata: initializers, aliasees, resolvers, personalities, prefixes and prologues.
func Roots(m *ir.Module) iter.Seq[constant.Constant] {
	return func(yield func(constant.Constant) bool) {
		for global := range Globals(m) {
			for _, root := range RootsOf(global) {
				if root != nil && !yield(root) {
					return
				}
			}
		}
	}
}

// RootsOf returns the share of Roots that one global holds, padded with nil.
func RootsOf(global constant.Constant) (roots [3]constant.Constant) {
	for n, slot := range RootSlots(global) {
		if slot != nil {
			roots[n] = *slot
		}
	}
	return roots
}

// RootSlots returns where a global keeps its roots, padded with nil.
func RootSlots(global constant.Constant) (slots [3]*constant.Constant) {
	switch g := global.(type) {
	case *ir.Global:
		slots[0] = &g.Init
	case *ir.Alias:
		slots[0] = &g.Aliasee
	case *ir.IFunc:
		slots[0] = &g.Resolver
	case *ir.Func:
		slots = [3]*constant.Constant{&g.Personality, &g.Prefix, &g.Prologue}
	}
	return slots
}
