// Package check asks whether one version of a function refines another, by
// running both on the same made-up inputs. It is testing and not proof: a
// difference is real, while agreement covers only the inputs that were tried.
package check

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/llir/llvm/ir"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/interp"
	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/target"
)

// Options say what a rewrite may assume, and how hard to look. The zero value is exact.
type Options struct {
	// Relaxed allows the liberties of the flag -relaxed.
	Relaxed bool
	// WholeProgram says that only kernels are called from outside.
	WholeProgram bool
	// Platform is that of the flag -platform, which names the target of a module that has no triple.
	Platform target.Platform
	// Seed selects the inputs.
	Seed uint64
	// Steps is roughly how many instructions to run for each function once its change is borne out. 0 means 30,000.
	Steps int64
	// Jobs limits the goroutines. 0 means one for each processor.
	Jobs int
	// Progress, if not nil, is called as each function is done, from any goroutine.
	Progress func(done, total int)
}

// Modules compares what two modules export, and each function of after with its
// namesake in before. Both must be valid, and come from package irtext or have
// been through irx.Adopt.
func Modules(ctx context.Context, before, after *ir.Module, options Options) (*Report, error) {
	c, err := New(before, options)
	if err != nil {
		return nil, err
	}
	t, err := target.Of(after, options.Platform)
	if err != nil {
		return nil, err
	}
	next := interp.Snapshot(after, t.WithSomeLayout(), options.Jobs)
	return &c.report, c.advance(ctx, Step{Interprocedural: true}, next, next.Funcs)
}

// Checker follows a module through the steps that change it.
type Checker struct {
	options Options
	module  *ir.Module
	program *interp.Program
	report  Report
	// hopeless names the functions that have been inconclusive.
	hopeless map[string]bool
}

// New remembers the present state of a valid module.
func New(m *ir.Module, options Options) (*Checker, error) {
	t, err := target.Of(m, options.Platform)
	if err != nil {
		return nil, err
	}
	program := interp.Snapshot(m, t.WithSomeLayout(), options.Jobs)
	return &Checker{options: options, module: m, program: program, hopeless: map[string]bool{}}, nil
}

// Step describes a change to the module, which must still be valid.
type Step struct {
	// Pass is the name to report.
	Pass string
	// Changed lists the functions that are new or differ.
	Changed []*ir.Func
	// Interprocedural says that the change may rely on what all callers of a function do.
	Interprocedural bool
}

// Check compares the changed functions with what they were before the step, and
// adds the results to the report. Its only error is that of the context.
func (c *Checker) Check(ctx context.Context, step Step) error {
	next := c.program.Update(c.module, step.Changed, c.options.Jobs)
	var changed []*interp.Func
	for _, raw := range step.Changed {
		if f := next.Func(raw.Ident()); f != nil {
			changed = append(changed, f)
		}
	}
	return c.advance(ctx, step, next, changed)
}

// Report returns the results so far.
func (c *Checker) Report() *Report { return &c.report }

func (c *Checker) advance(ctx context.Context, step Step, next *interp.Program, changed []*interp.Func) error {
	p := &pair{
		Options: c.options, interprocedural: step.Interprocedural, before: c.program, after: next, hopeless: c.hopeless,
	}
	p.study(ctx, changed)
	results := make([]Result, len(changed))
	var done atomic.Int64
	parallel.For(c.options.Jobs, len(changed), func(_, i int) {
		results[i] = p.judge(ctx, changed[i])
		if c.options.Progress != nil {
			c.options.Progress(int(done.Add(1)), len(changed))
		}
	})
	for _, result := range slices.Concat(p.compareInterfaces(), results) {
		result.Pass = step.Pass
		c.report.Results = append(c.report.Results, result)
		if result.Verdict == Inconclusive {
			c.hopeless[result.Function] = true
		}
	}
	c.program = next
	return errors.WithStack(ctx.Err())
}
