// Package llopt optimizes LLVM IR, given as text or as a module of
// github.com/llir/llvm. Its functions may be called from many goroutines.
//
// Errors are data. Use errors.As to tell them apart:
//
//   - *UsageError is a fault of the options, such as an unknown pass.
//   - *irtext.Error is bad input text, with its line and column.
//   - *verify.Error is a bad module that came without text.
//   - *check.Difference is a counterexample to a rewrite.
//   - *pass.Fault is a fault of a pass, or of llopt itself.
package llopt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/internal/bridge"
	"github.com/llopt/llopt/pkg/check"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/verify"
)

// UsageError says that the options are wrong, in themselves or for the module at hand.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

// Result is the outcome of a run.
type Result struct {
	Module *ir.Module
	// Steps has an entry for each pass that was run.
	Steps []pass.StepReport
	// Remarks are in the order of the passes, and then of the functions.
	Remarks []pass.Remark
	// Check is empty without Options.Check.
	Check check.Report
	// Before and After are zero without Options.Census.
	Before, After Census

	jobs int
}

// Text returns the module as text.
func (r *Result) Text() string { return irtext.String(r.Module) }

// Write prints the module as text, a piece at a time.
func (r *Result) Write(out io.Writer) error { return irtext.Write(out, r.Module, r.jobs) }

// Optimize reads a module from text and transforms it. The name is for messages.
// With a *check.Difference it still returns a result, for the sake of its Check.
func Optimize(ctx context.Context, name, source string, options Options) (result *Result, err error) {
	defer contain(&err)
	pipeline, err := options.Pipeline()
	if err != nil {
		return nil, &UsageError{err}
	}
	m, t, err := load(ctx, name, source, &options)
	if err != nil {
		return nil, err
	}
	result, err = transform(ctx, m, t, pipeline, &options)
	if fault, ok := errors.AsType[*pass.Fault](err); ok && fault.Pass == somePass {
		// Run again, slowly and unwatched, to learn which pass it was.
		careful := options
		careful.VerifyEach = true
		careful.Observers = nil
		careful.Bisected = nil
		if _, precise := Optimize(ctx, name, source, careful); precise != nil {
			return nil, precise
		}
	}
	return result, err
}

// OptimizeModule transforms, in place, a module that llir parsed or that was
// built with its API. The module means what llir's String method prints for it,
// and that method can print it afterwards. Pointers to the globals, functions,
// parameters and blocks that remain stay good; those to instructions may not.
// After an error other than a *UsageError or a *verify.Error the module is fit only to be dropped.
func OptimizeModule(ctx context.Context, m *ir.Module, options Options) (result *Result, err error) {
	defer contain(&err)
	pipeline, err := options.Pipeline()
	if err != nil {
		return nil, &UsageError{err}
	}
	plain, err := bridge.Import(ctx, m, options.Jobs)
	if err != nil {
		return nil, err
	}
	t, err := options.targetOf(m)
	if usage, ok := errors.AsType[*UsageError](err); ok {
		return nil, usage
	}
	if err != nil {
		return nil, verify.NewError(nil, -1, err.Error())
	}
	result, err = transform(ctx, m, t, pipeline, &options)
	if err != nil || !plain {
		return result, err
	}
	if err := bridge.Export(m); err != nil {
		return nil, &pass.Fault{Pass: somePass, Cause: err.Error()}
	}
	return result, nil
}

// Compare runs no pass, and checks that one module behaves as another does. Of
// the options it heeds the modes, the parser, Jobs and CheckProgress. The result
// holds the second module, and comes with any *check.Difference as well.
func Compare(
	ctx context.Context, beforeName, before, afterName, after string, options Options,
) (result *Result, err error) {
	defer contain(&err)
	original, _, err := load(ctx, beforeName, before, &options)
	if err != nil {
		return nil, err
	}
	m, _, err := load(ctx, afterName, after, &options)
	if err != nil {
		return nil, err
	}
	report, err := check.Modules(ctx, original, m, options.checking(new(string)))
	if err != nil {
		return nil, err
	}
	return &Result{Module: m, Check: *report, jobs: options.Jobs}, report.Err()
}

// load reads and verifies a module.
func load(ctx context.Context, name, source string, options *Options) (*ir.Module, *target.Target, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	var file *irtext.File
	var err error
	if options.UseLLIRParser {
		file, err = irtext.ReadWithLLIR(name, source)
	} else {
		reader := irtext.Reader{Jobs: options.Jobs}
		if options.OpaquePointers {
			reader.Pointers = irtext.OpaquePointers
		}
		file, err = reader.Read(ctx, name, source)
	}
	if err == nil {
		err = verify.ModuleContext(ctx, file.Module, options.Jobs)
	}
	if invalid, ok := errors.AsType[*verify.Error](err); ok {
		err = file.ErrorAt(invalid.Global, invalid.Inst, invalid.Message)
	}
	if err != nil {
		return nil, nil, err
	}
	t, err := options.targetOf(file.Module)
	if usage, ok := errors.AsType[*UsageError](err); ok {
		return nil, nil, usage
	}
	if err != nil {
		return nil, nil, file.ErrorAtLayout(err.Error())
	}
	return file.Module, t, nil
}

// contain keeps a panic outside the passes from taking the embedding program down.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = &pass.Fault{Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
	}
}
