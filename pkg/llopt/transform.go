package llopt

import (
	"cmp"
	"context"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/passes"
	"github.com/llopt/llopt/pkg/check"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/verify"
)

// somePass takes the blame for invalid output when the passes were not verified one by one.
const somePass = "(unknown)"

// transform runs a pipeline on a valid module.
func transform(
	ctx context.Context, m *ir.Module, t *target.Target, pipeline []*pass.Pass, o *Options,
) (*Result, error) {
	result := &Result{Module: m, jobs: o.Jobs}
	if o.Census {
		result.Before = takeCensus(m, t)
		result.After = result.Before
	}
	if len(pipeline) == 0 {
		return result, errors.WithStack(ctx.Err())
	}
	driver := pass.Driver{
		Settings: o.Settings, Passed: o.Remarks, Missed: o.MissedRemarks, Limit: o.BisectLimit, Bisected: o.Bisected,
	}
	driver.Level = cmp.Or(o.Level, passes.LevelOf(strings.Join(o.Passes, ",")))
	for _, observer := range o.Observers {
		driver.Observers = append(driver.Observers, observer.of(m))
	}
	if o.VerifyEach || o.Check {
		driver.Observers = append(driver.Observers, pass.Observer{After: func(p *pass.Pass, changed []*edit.Func) error {
			if p.IsModulePass() { // it may have removed or retyped what other functions use
				return blame(p.Name, verify.Module(m, o.Jobs))
			}
			return blame(p.Name, verify.Changed(m, rawFuncs(changed), o.Jobs))
		}})
	}
	if o.Check {
		observer, err := checkEach(ctx, m, o, &result.Check)
		if err != nil {
			return nil, err
		}
		driver.Observers = append(driver.Observers, observer)
	}
	report, err := driver.Run(ctx, edit.Open(m, t, o.Jobs), pipeline)
	if err == nil && !o.VerifyEach && !o.Check {
		err = blame(somePass, verify.Changed(m, rawFuncs(report.Changed), o.Jobs))
	}
	if err != nil && result.Check.Err() == nil {
		return nil, err
	}
	result.Steps = report.Steps
	result.Remarks = report.Remarks
	if o.Census {
		result.After = takeCensus(m, t)
	}
	return result, err
}

// blame turns the verifier's complaint about some output into a fault of a pass.
func blame(name string, err error) error {
	if invalid := new(*verify.Error); errors.As(err, invalid) {
		return &pass.Fault{
			Pass: name, Function: (*invalid).Global.Ident()[1:], Cause: "its output is not valid: " + err.Error(),
		}
	}
	return err
}

// checkEach returns an observer that checks each pass, and stops at the first that is wrong.
func checkEach(ctx context.Context, m *ir.Module, o *Options, report *check.Report) (pass.Observer, error) {
	var current string
	checker, err := check.New(m, o.checking(&current))
	return pass.Observer{After: func(p *pass.Pass, changed []*edit.Func) error {
		current = p.Name
		if err := checker.Check(ctx, check.Step{Pass: p.Name, Changed: rawFuncs(changed),
			Interprocedural: p.IsModulePass()}); err != nil {
			return err
		}
		*report = *checker.Report()
		return report.Err()
	}}, err
}

// checking returns the options for package check, which report progress under the name of the current pass.
func (o *Options) checking(current *string) check.Options {
	options := check.Options{Relaxed: o.Relaxed, WholeProgram: o.WholeProgram, Platform: o.Platform, Jobs: o.Jobs}
	if o.CheckProgress != nil {
		options.Progress = func(done, total int) { o.CheckProgress(*current, done, total) }
	}
	return options
}

func (o Observer) of(m *ir.Module) pass.Observer {
	return pass.Observer{
		Before: func(p *pass.Pass) error {
			if o.Before != nil {
				o.Before(p, m)
			}
			return nil
		},
		After: func(p *pass.Pass, changed []*edit.Func) error {
			if o.After != nil {
				o.After(p, m, rawFuncs(changed))
			}
			return nil
		},
	}
}

func rawFuncs(funcs []*edit.Func) []*ir.Func {
	raw := make([]*ir.Func, len(funcs))
	for i, f := range funcs {
		raw[i] = f.IR
	}
	return raw
}
