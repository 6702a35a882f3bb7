package ipo

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/internal/references"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var globalOptPass = &pass.Pass{
	Name:      "globalopt",
	Doc:       "Finds the internal variables that are never written or never read, and sees through aliases of functions.",
	Rules:     []*pass.Rule{callAliasee, neverWritten, neverRead},
	Module:    optimizeGlobals,
	KeepsOpen: true,
}

var (
	callAliasee = &pass.Rule{
		Name:     "call-aliasee",
		Identity: "call alias => call its function",
		When: "The linker can replace neither, nor discard the function with its comdat. " +
			"If the alias is bound within its library, so is the function.",
	}
	neverWritten = &pass.Rule{
		Name:     "never-written",
		Identity: "global x => constant x",
		When:     "x is internal, its address goes nowhere, and nothing outside the module sets it.",
	}
	neverRead = &pass.Rule{
		Name:     "never-read",
		Identity: "store v, x => nothing",
		When: "x is internal, its address goes nowhere, and the stores are simple. It holds no pointer that a leak " +
			"checker would look for.",
	}
)

// usage is what is done with a variable.
type usage struct {
	isRead, escapes bool
	writes          []*edit.Inst
}

func optimizeGlobals(c *pass.Context, m *edit.Module) {
	resolveAliases(c, m)
	usages := map[*ir.Global]*usage{}
	for _, g := range m.IR.Globals {
		if isInternal(g.Linkage) && !g.Immutable && !g.ExternallyInitialized && g.Section == "" &&
			!irx.HasStringAttr(g.FuncAttrs, known.InRegisters) {
			usages[g] = &usage{}
		}
	}
	if len(usages) == 0 {
		return
	}
	escaping := listed(m.IR)
	for global := range irx.Globals(m.IR) {
		escaping = references.AppendRoots(escaping, global)
	}
	for _, f := range m.Funcs() {
		escaping = findUsages(f, usages, escaping)
	}
	for _, global := range escaping {
		if g, ok := global.(*ir.Global); ok {
			delete(usages, g)
		}
	}
	for _, g := range m.IR.Globals {
		switch u := usages[g]; {
		case u == nil || u.escapes:
		case u.writes == nil && u.isRead && c.Target.Family.Memory(g.AddrSpace) != target.Local:
			if c.BeginAt(neverWritten, g) {
				g.Immutable = true
			}
		case !u.isRead:
			eraseWrites(c, u.writes)
		}
	}
}

func isInternal(linkage enum.Linkage) bool {
	return linkage == enum.LinkageInternal || linkage == enum.LinkagePrivate
}

func resolveAliases(c *pass.Context, m *edit.Module) {
	aliasees := map[edit.Value]*ir.Func{}
	for _, alias := range m.IR.Aliases {
		f, ok := alias.Aliasee.(*ir.Func)
		// An internal name is gone if the linker takes another copy of its comdat.
		if !ok || f.Comdat != nil && isInternal(f.Linkage) {
			continue
		}
		// A library calls its own functions through hidden aliases, to keep the loader out of it.
		if irx.IsPreemptible(f.Linkage, f.Preemption, f.Visibility) &&
			!irx.IsPreemptible(alias.Linkage, alias.Preemption, alias.Visibility) {
			continue
		}
		if irx.Equal(alias.Type(), f.Type()) && !irx.IsInterposable(m.IR, alias) && !irx.IsInterposable(m.IR, f) {
			aliasees[alias] = f
		}
	}
	if len(aliasees) == 0 {
		return
	}
	for _, f := range m.Funcs() {
		for _, call := range f.Find(op.Call, op.Invoke) {
			alias, _ := call.Callee().(*ir.Alias)
			if aliasee := aliasees[alias]; aliasee != nil && !f.HasAttr("optnone") && c.Begin(callAliasee, call) {
				call.SetOperand(call.NumOperands()-1, aliasee)
			}
		}
	}
}

func eraseWrites(c *pass.Context, writes []*edit.Inst) {
	for _, write := range writes {
		isPointer := write.Op() == op.Store && types.IsPointer(write.ElemType()) && !irx.IsConstant(write.Operand(0))
		if !isPointer && !write.Func().HasAttr("optnone") && c.Begin(neverRead, write) {
			write.Erase()
		}
	}
}

// findUsages notes what a function does with the variables, and appends the globals that it mentions in other ways.
func findUsages(f *edit.Func, usages map[*ir.Global]*usage, escaping []constant.Constant) []constant.Constant {
	for i := range f.Insts() {
		for n, operand := range i.Operands() {
			switch operand.(type) {
			case *edit.Inst, *edit.Param, *constant.Int, *ir.Func:
				continue
			}
			root := operand
			for address.Source(root) != nil && hasPlainIndices(root) {
				root = address.Source(root)
			}
			if g, ok := root.(*ir.Global); ok && usages[g] != nil {
				usages[g].follow(i.Use(n))
			} else if c, ok := operand.(constant.Constant); ok {
				escaping = irx.AppendGlobals(escaping, c)
			}
		}
	}
	return escaping
}

// hasPlainIndices reports whether a constant expression names no global but through its first operand.
func hasPlainIndices(expression edit.Value) bool {
	e, _ := irx.ExprOf(expression)
	return !slices.ContainsFunc(e.Operands[1:], func(index constant.Constant) bool { return irx.Parts(index) != nil })
}

func (u *usage) follow(first *edit.Use) {
	work := []*edit.Use{first}
	for n := 0; n < len(work) && !u.escapes; n++ {
		user := work[n].User()
		_, isTransfer := pun.TransferOf(user)
		switch {
		case user.Op() == op.GEP || user.Op() == op.BitCast || user.Op() == op.AddrSpaceCast:
			work = slices.AppendSeq(work, user.Uses())
		case user.Op() == op.Load && user.IsSimple(), isTransfer && work[n].Index() == 1:
			u.isRead = true
		case user.IsSimple() && work[n] == user.AddressUse(), isTransfer:
			u.writes = append(u.writes, user)
		default:
			u.escapes = true
		}
	}
}
