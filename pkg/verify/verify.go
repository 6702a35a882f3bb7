// Package verify checks that a module is well formed: types, dominance, phis,
// terminators, attributes and the signatures of intrinsics.
//
// The module must have come from package irtext or been through irx.Adopt.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target/known"
)

// Module checks all of m on at most jobs goroutines, or one per processor if
// jobs is 0. It returns the first fault as an *Error, or nil.
func Module(m *ir.Module, jobs int) error { return Changed(m, m.Funcs, jobs) }

// ModuleContext is Module, but a cancelled context ends it early with that error.
func ModuleContext(ctx context.Context, m *ir.Module, jobs int) error {
	fault := check(ctx, m, m.Funcs, jobs)
	return cmp.Or(ctx.Err(), fault)
}

// Changed is Module for a module that was well formed before the bodies of the
// given functions changed.
func Changed(m *ir.Module, funcs []*ir.Func, jobs int) error {
	return check(context.Background(), m, funcs, jobs)
}

func check(ctx context.Context, m *ir.Module, funcs []*ir.Func, jobs int) error {
	globals := map[*ir.GlobalIdent]bool{}
	for global := range irx.Globals(m) {
		globals[irx.GlobalIdent(global)] = true
	}
	if err := symbols(ctx, m, globals); err != nil {
		return err
	}
	verifiers := make([]verifier, parallel.Workers(jobs, len(funcs)))
	faults := make([]*Error, len(funcs))
	size := func(i int) int { return irx.CountInsts(funcs[i]) }
	parallel.LargestFirst(jobs, len(funcs), size, func(worker, i int) {
		if ctx.Err() != nil {
			return
		}
		v := &verifiers[worker]
		v.ctx = ctx
		v.globals = globals
		faults[i] = v.run(funcs[i], func() { v.function(funcs[i]) })
	})
	for _, fault := range faults {
		if fault != nil {
			return NewError(fault.Global, fault.Inst, fault.Message)
		}
	}
	return nil
}

// verifier checks one global at a time, and stops at its first fault.
type verifier struct {
	ctx     context.Context
	globals map[*ir.GlobalIdent]bool
	// reachedFrom gives, for each alias, the first whose chain led through it.
	reachedFrom map[*ir.Alias]*ir.Alias
	at          int // the current instruction
	view        irx.View
	flow
}

func (v *verifier) run(global constant.Constant, check func()) (fault *Error) {
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			fault, ok = cause.(*Error)
			if !ok {
				panic(cause)
			}
			fault.Global = global
		}
	}()
	v.at = -1
	check()
	return nil
}

func (v *verifier) fail(format string, args ...any) {
	panic(&Error{Inst: v.at, Message: fmt.Sprintf(format, args...)})
}

func (v *verifier) require(holds bool, rule string) {
	if !holds {
		v.fail("%s", rule)
	}
}

func (v *verifier) requireType(what string, have, want types.Type) {
	if have != want && !irx.Equal(have, want) {
		v.fail("%s has type %s, not %s", what, irx.TypeString(have), irx.TypeString(want))
	}
}

func symbols(ctx context.Context, m *ir.Module, globals map[*ir.GlobalIdent]bool) error {
	v := &verifier{globals: globals, reachedFrom: map[*ir.Alias]*ir.Alias{}}
	names := make(map[string]bool, len(globals))
	for global := range irx.Globals(m) {
		if err := ctx.Err(); err != nil {
			return err
		}
		fault := v.run(global, func() {
			name := irx.GlobalIdent(global).GlobalName
			v.require(name == "" || !names[name], "two globals have this name")
			names[name] = true
			v.symbol(global)
		})
		if fault != nil {
			return fault
		}
	}
	return nil
}

func (v *verifier) symbol(global constant.Constant) {
	for _, root := range irx.RootsOf(global) {
		if root != nil {
			v.constant(root)
		}
	}
	switch g := global.(type) {
	case *ir.Global:
		if g.Init != nil {
			v.requireType("the initializer", g.Init.Type(), g.ContentType)
		}
		v.pointee(g.Typ, g.ContentType)
		v.linkage(g.Linkage, g.Init != nil)
	case *ir.Func:
		v.linkage(g.Linkage, len(g.Blocks) > 0)
		v.pointee(g.Typ, g.Sig)
		v.signature(g)
	case *ir.Alias:
		v.aliasee(g)
	}
}

func (v *verifier) linkage(linkage enum.Linkage, defined bool) {
	if defined {
		v.require(linkage != enum.LinkageExternWeak, "a definition cannot be extern_weak")
	} else if linkage != enum.LinkageNone && linkage != enum.LinkageExternal && linkage != enum.LinkageExternWeak {
		v.fail("a declaration cannot be %s", linkage)
	}
}

// aliasee follows a chain of aliases, as far as no earlier one has.
func (v *verifier) aliasee(start *ir.Alias) {
	for alias := start; alias != nil; {
		if first := v.reachedFrom[alias]; first != nil {
			v.require(first != start, "this alias leads back to itself")
			return
		}
		v.reachedFrom[alias] = start
		aliasee := alias.Aliasee
		alias = nil
		irx.Contains(aliasee, func(c constant.Constant) (found bool) {
			alias, found = c.(*ir.Alias)
			return found
		})
	}
}

func (v *verifier) signature(f *ir.Func) {
	v.require(len(f.Params) == len(f.Sig.Params), "the parameters do not match the function's type")
	intrinsic := strings.HasPrefix(f.GlobalName, "llvm.")
	for i, param := range f.Params {
		v.requireType("a parameter", param.Typ, f.Sig.Params[i])
		v.require(intrinsic || !types.IsMetadata(param.Typ) && !types.IsLabel(param.Typ),
			"only an intrinsic can take metadata or a label")
		attributes(v, param.Attrs, param.Typ)
	}
	attributes(v, f.ReturnAttrs, f.Sig.RetType)
	if !intrinsic || known.IsGenX(f.GlobalName) { // IGC accepts GenISA declarations of any type
		return
	}
	v.require(len(f.Blocks) == 0, "an intrinsic cannot be defined")
	if kind, ok := strings.CutPrefix(f.GlobalName, "llvm.dbg."); ok {
		v.require(types.IsVoid(f.Sig.RetType) &&
			(kind == "label" || len(f.Params) >= 3 && types.IsMetadata(f.Params[0].Typ)),
			"a debug intrinsic takes three or more metadata, and has no result")
	}
	if row := known.Of(f); row != nil && !row.Fits(f.Sig) {
		v.fail("%s cannot have the type %s", row.Name, irx.TypeString(f.Sig))
	}
}

// constant checks the expressions in c, and that its globals are the module's.
func (v *verifier) constant(c constant.Constant) {
	switch c.(type) {
	case *constant.Int, *constant.Float, *constant.Poison, *constant.Undef, *constant.Null, *constant.ZeroInitializer:
		return
	case *ir.Func, *ir.Global, *ir.Alias, *ir.IFunc:
		if !v.globals[irx.GlobalIdent(c)] {
			v.fail("%s is not in the module", c.Ident())
		}
		return
	}
	if e, ok := irx.ExprOf(c); ok {
		operands := make([]value.Value, len(e.Operands))
		for i, operand := range e.Operands {
			operands[i] = operand
		}
		v.computation(e.Op, e.Typ, operands, e.ElemType, e.Indices)
	}
	for _, part := range irx.Parts(c) {
		v.constant(part)
	}
}
