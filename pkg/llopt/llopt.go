// Package llopt is the front door.
package llopt

import (
	"context"

	"github.com/llir/llvm/ir"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/verify"
)

// Result is the outcome of a run.
type Result struct {
	Module *ir.Module
	pass.Report
}

// Text returns the module as text.
func (r *Result) Text() string { return irtext.String(r.Module) }

// Optimize reads a module from text and transforms it.
func Optimize(ctx context.Context, name, source string, options Options) (*Result, error) {
	pipeline, err := options.Pipeline()
	if err != nil {
		return nil, err
	}
	file, err := irtext.Read(name, source, options.Jobs)
	if err != nil {
		return nil, err
	}
	var invalid *verify.Error
	if errors.As(verify.Module(file.Module, options.Jobs), &invalid) {
		return nil, file.ErrorAt(invalid.Global, invalid.Inst, invalid.Message)
	}
	result := &Result{Module: file.Module}
	t, err := target.Of(file.Module, options.Platform)
	if err != nil || len(pipeline) == 0 {
		return result, err
	}
	driver := pass.Driver{Settings: options.Settings}
	if options.VerifyEach {
		driver.Observers = append(driver.Observers, pass.Observer{After: func(p *pass.Pass, _ []*edit.Func) error {
			return errors.WithMessage(verify.Module(file.Module, options.Jobs), p.Name)
		}})
	}
	report, err := driver.Run(ctx, edit.Open(file.Module, t, options.Jobs), pipeline)
	if err != nil {
		return nil, err
	}
	result.Report = *report
	return result, verify.Module(file.Module, options.Jobs)
}
