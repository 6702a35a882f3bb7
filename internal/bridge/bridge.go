// Package bridge takes in modules that were built with llir's API, and hands them back fit for llir's printer.
//
// The meaning of such a module is the text that llir prints for it, and its structs may say something else:
// the printer refers to globals and types by name, leaves out the types of many operands, and prints whatever
// a user's own instruction or value asks it to. Where the two may differ, the text is read in place of the structs.
package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/verify"
)

// Import makes m valid input for passes, or returns a *verify.Error or the context's error.
// It reports whether m is plain, which is to say that llir can print it.
func Import(ctx context.Context, m *ir.Module, jobs int) (plain bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	var found findings
	err = adopt(m)
	if err == nil {
		found = survey(m)
	}
	plain = found.unprintable == ""
	if err == nil && (!plain || !found.ambiguous) {
		err = verify.ModuleContext(ctx, m, jobs)
		if err == nil || !plain || ctx.Err() != nil {
			return plain, err
		}
	}
	text, unprinted := printWithLLIR(m)
	if unprinted != nil {
		return plain, cmp.Or(err, unprinted)
	}
	return plain, reread(ctx, m, text, jobs)
}

func adopt(m *ir.Module) error {
	malformed, ok := errors.AsType[*irx.MalformedError](irx.Adopt(m))
	if !ok {
		return nil
	}
	return verify.NewError(malformed.Global, malformed.Inst, malformed.Cause)
}

// printWithLLIR returns the text of m, as llir would print it for the first time.
func printWithLLIR(m *ir.Module) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = verify.NewError(nil, -1, fmt.Sprint("llir cannot print the module: ", cause))
		}
	}()
	for _, f := range m.Funcs {
		forgetNumbers(f)
	}
	return m.String(), nil
}

// forgetNumbers keeps llir from refusing a function that was edited after it was numbered.
func forgetNumbers(f *ir.Func) {
	for _, param := range f.Params {
		param.LocalID = 0
	}
	for _, block := range f.Blocks {
		block.LocalID = 0
		for inst := range irx.Insts(block) {
			if local, ok := inst.(irx.Local); ok {
				local.SetID(0)
			}
		}
	}
}

// reread replaces the contents of m by what its text says. After an error m is as it was.
func reread(ctx context.Context, m *ir.Module, text string, jobs int) error {
	file, err := irtext.Reader{Jobs: jobs, Pointers: irtext.TypedPointers}.Read(ctx, "", text)
	if err == nil {
		err = verify.ModuleContext(ctx, file.Module, jobs)
	}
	if invalid, ok := errors.AsType[*verify.Error](err); ok {
		err = file.ErrorAt(invalid.Global, invalid.Inst, invalid.Message)
	}
	if located, ok := errors.AsType[*irtext.Error](err); ok {
		return locate(m, text, located)
	}
	if err != nil {
		return err
	}
	delete(file.Module.NamedMetadataDefs, "") // the extra.Module
	file.Module.TypeDefs = withSynonyms(file.Module.TypeDefs, m.TypeDefs)
	transplant(file.Module, m)
	return nil
}

// withSynonyms returns the old definitions with the structs replaced. The reader resolves other named types away,
// but a user may have given a name to one that all modules share, such as types.I32.
func withSynonyms(structs, old []types.Type) []types.Type {
	byName := map[string]types.Type{}
	for _, t := range structs {
		byName[t.Name()] = t
	}
	defs := make([]types.Type, len(old))
	for i, t := range old {
		defs[i] = t
		if replacement := byName[t.Name()]; replacement != nil {
			defs[i] = replacement
		}
	}
	return defs
}
