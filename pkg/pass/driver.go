package pass

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"time"

	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/edit"
)

// Driver runs pipelines. Its zero value runs them exactly, portably and quietly.
type Driver struct {
	Settings
	// Observers watch each pass. With any, passes run one at a time.
	Observers []Observer
	// Passed and Missed select, by name, the passes whose remarks are collected. A pass
	// that runs more than once says only the last time what it missed.
	Passed, Missed *regexp.Regexp
	// Limit, if not nil, is the number of rewrites after which no more are made.
	Limit *int
	// Bisected, if not nil, is told of each rewrite that is made under a Limit, counting from 1.
	Bisected func(n int, rewrite Remark)
	// Closes lets the driver close each function after its last pass, which saves time and memory.
	Closes bool
}

// Observer is called around each pass, when llir's structs are up to date.
// Either function may be nil. An error ends the run.
type Observer struct {
	Before func(p *Pass) error
	After  func(p *Pass, changed []*edit.Func) error
}

// Report is what a run did.
type Report struct {
	// Steps has an entry for each pass of the pipeline.
	Steps []StepReport
	// Remarks are in the order of the passes, and then of the functions.
	Remarks []Remark
	// Changed lists the functions that are new or differ.
	Changed []*edit.Func
}

// StepReport is what one pass did.
type StepReport struct {
	Pass *Pass
	// Fired counts the rewrites of each rule that made any.
	Fired map[string]int
	// Elapsed is summed over all goroutines.
	Elapsed time.Duration
}

// Fault is a failure of a pass itself: a panic, or output that is not valid.
type Fault struct {
	Pass, Function string
	Cause          string
	Stack          string
}

func (f *Fault) Error() string {
	text := "internal error"
	if f.Pass != "" {
		text += " in pass " + f.Pass
	}
	if f.Function != "" {
		text += " on function @" + f.Function
	}
	return text + ": " + f.Cause
}

// driver is the state of one run.
type driver struct {
	*Driver
	module    *edit.Module
	modes     Mode
	contexts  []*Context
	positions map[*edit.Func]int
	changed   map[*edit.Func]bool
	rewrites  int
}

func (d *driver) exhausted() bool { return d.Limit != nil && d.rewrites >= *d.Limit }

// step is a pass at its place in a pipeline.
type step struct {
	*Pass
	visitor
	index                        int
	passedRemarks, missedRemarks bool
}

// Run applies the passes to m in order, and leaves llir's structs up to date.
// A pass that panics gives a *Fault. After any error m is fit only to be dropped.
func (config *Driver) Run(ctx context.Context, m *edit.Module, pipeline []*Pass) (*Report, error) {
	d := &driver{Driver: config, module: m, modes: config.modes(), changed: map[*edit.Func]bool{}}
	steps := make([]*step, len(pipeline))
	for i, p := range pipeline {
		if err := p.Validate(); err != nil {
			return nil, err
		}
		selected := func(pattern *regexp.Regexp) bool { return pattern != nil && pattern.MatchString(p.Name) }
		steps[i] = &step{p, newVisitor(p, d.modes), i, selected(d.Passed), selected(d.Missed) && !slices.Contains(pipeline[i+1:], p)}
	}
	workers := parallel.Workers(m.Jobs(), len(m.IR.Funcs))
	if d.Limit != nil {
		workers = 1 // rewrites are numbered in one order
	}
	for range workers {
		d.contexts = append(d.contexts, &Context{
			Settings: d.Settings, Target: m.Target, driver: d, scratch: map[reflect.Type]any{},
			fired: map[firing]int{}, elapsed: make([]time.Duration, len(steps)),
		})
	}
	for rest := steps; len(rest) > 0; {
		stage := rest[:d.stageLength(rest)]
		if err := d.runStage(ctx, stage, len(stage) == len(rest)); err != nil {
			return d.report(steps), err
		}
		rest = rest[len(stage):]
	}
	return d.report(steps), nil
}

// stageLength counts the leading steps that can run back to back on each
// function, while it is in the processor's cache.
func (d *driver) stageLength(steps []*step) int {
	n := 1
	for len(d.Observers) == 0 && d.Limit == nil && n < len(steps) && steps[0].Module == nil && steps[n].Module == nil {
		n++
	}
	return n
}

func (d *driver) runStage(ctx context.Context, stage []*step, last bool) error {
	for _, o := range d.Observers {
		if o.Before != nil {
			if err := o.Before(stage[0].Pass); err != nil {
				return err
			}
		}
	}
	if err := d.transform(ctx, stage, last && d.Closes && len(d.Observers) == 0); err != nil || !last && len(d.Observers) == 0 {
		return err
	}
	var changed []*edit.Func
	if err := d.contexts[0].guard(stage[len(stage)-1], nil, func() { changed = d.module.Sync() }); err != nil {
		return err
	}
	for _, f := range changed {
		d.changed[f] = true
	}
	for _, o := range d.Observers {
		if o.After != nil {
			if err := o.After(stage[0].Pass, changed); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *driver) transform(ctx context.Context, stage []*step, closes bool) error {
	funcs := d.module.Funcs()
	if d.Passed != nil || d.Missed != nil {
		d.positions = make(map[*edit.Func]int, len(funcs))
		for i, f := range funcs {
			d.positions[f] = i
		}
	}
	if s, c := stage[0], d.contexts[0]; s.Module != nil && ctx.Err() == nil {
		return c.guard(s, nil, func() { s.Module(c, d.module) })
	}
	faults := make([]error, len(funcs))
	parallel.LargestFirst(len(d.contexts), len(funcs), func(i int) int { return funcs[i].NumValues() }, func(worker, i int) {
		c := d.contexts[worker]
		faults[i] = c.runAll(ctx, stage, funcs[i])
		if faults[i] == nil && closes {
			faults[i] = c.guard(stage[len(stage)-1], funcs[i], funcs[i].Close)
		}
	})
	return cmp.Or(errors.WithStack(ctx.Err()), cmp.Or(faults...))
}

func (c *Context) runAll(ctx context.Context, stage []*step, f *edit.Func) error {
	if f.HasAttr("optnone") {
		return nil
	}
	defer f.Forget()
	for _, s := range stage {
		run := s.Func
		if run == nil {
			run = (*Context).Visit
		}
		if ctx.Err() != nil {
			break
		}
		if err := c.guard(s, f, func() { run(c, f) }); err != nil {
			return err
		}
	}
	return nil
}

// guard times some work of a step, and turns a panic into a *Fault.
func (c *Context) guard(s *step, f *edit.Func, work func()) (err error) {
	c.step, c.function = s, f
	start := time.Now()
	defer func() {
		c.elapsed[s.index] += time.Since(start)
		if cause := recover(); cause != nil {
			fault := &Fault{Pass: s.Name, Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
			err = fault
			if c.function != nil {
				fault.Function = c.function.Name()
			}
		}
	}()
	work()
	return nil
}

func (d *driver) report(steps []*step) *Report {
	r := &Report{Changed: slices.DeleteFunc(d.module.Funcs(), func(f *edit.Func) bool { return !d.changed[f] })}
	for _, s := range steps {
		r.Steps = append(r.Steps, StepReport{Pass: s.Pass, Fired: map[string]int{}})
	}
	var remarks []placedRemark
	for _, c := range d.contexts {
		for key, n := range c.fired {
			r.Steps[key.step.index].Fired[key.rule.Name] += n
		}
		for i, elapsed := range c.elapsed {
			r.Steps[i].Elapsed += elapsed
		}
		remarks = append(remarks, c.remarks...)
	}
	slices.SortStableFunc(remarks, func(a, b placedRemark) int { return cmp.Or(a.step-b.step, a.function-b.function) })
	for _, remark := range remarks {
		r.Remarks = append(r.Remarks, remark.Remark)
	}
	return r
}
