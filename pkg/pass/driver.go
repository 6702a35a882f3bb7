package pass

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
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
}

// Observer is called around each pass, when llir's structs can be read.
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
	schedule  *schedule // of the bottom-up stage that is running
	rewrites  int
	cancelled atomic.Bool
}

// step is a pass at its place in a pipeline.
type step struct {
	*Pass
	*visitor
	index                        int
	passedRemarks, missedRemarks bool
}

// Run applies the passes to m in order, and leaves every body closed.
// A pass that panics gives a *Fault. After any error m is fit only to be dropped.
func (config *Driver) Run(ctx context.Context, m *edit.Module, pipeline []*Pass) (*Report, error) {
	d := &driver{Driver: config, module: m, modes: config.modes(), changed: map[*edit.Func]bool{}}
	steps, err := d.stepsOf(pipeline)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { d.cancelled.Store(true) })()
	workers := parallel.Workers(m.Jobs(), len(m.IR.Funcs))
	if d.Limit != nil {
		workers = 1 // rewrites are numbered in one order
	}
	for range workers {
		d.contexts = append(d.contexts, &Context{
			Settings: d.Settings, Target: m.Target, driver: d,
			fired: make([][]firing, len(steps)), elapsed: make([]time.Duration, len(steps)),
		})
	}
	for rest := steps; len(rest) > 0 && err == nil; {
		stage := rest[:d.stageLength(rest)]
		rest = rest[len(stage):]
		err = ctx.Err()
		if err == nil {
			err = d.runStage(ctx, stage, len(rest) == 0)
		}
	}
	if len(steps) > 0 && ctx.Err() == nil {
		err = cmp.Or(err, d.contexts[0].guard(steps[len(steps)-1], nil, d.sync))
	}
	return d.report(steps), cmp.Or(errors.WithStack(ctx.Err()), err)
}

func (d *driver) stepsOf(pipeline []*Pass) ([]*step, error) {
	steps := make([]*step, len(pipeline))
	visitors := map[*Pass]*visitor{}
	for n, p := range pipeline {
		if visitors[p] == nil {
			if err := p.Validate(); err != nil {
				return nil, err
			}
			visitors[p] = new(newVisitor(p, d.modes))
		}
		selected := func(pattern *regexp.Regexp) bool { return pattern != nil && pattern.MatchString(p.Name) }
		missed := selected(d.Missed) && !slices.Contains(pipeline[n+1:], p)
		steps[n] = &step{p, visitors[p], n, selected(d.Passed), missed}
	}
	return steps, nil
}

func (d *driver) sync() { d.noteChanged(d.module.Sync()) }

func (d *driver) noteChanged(funcs []*edit.Func) {
	for _, f := range funcs {
		d.changed[f] = true
	}
}

// stageLength counts the leading steps that run back to back on each function,
// while it is in the processor's cache.
func (d *driver) stageLength(steps []*step) int {
	first := steps[0]
	if first.IsModulePass() || !first.BottomUp && (len(d.Observers) > 0 || d.Limit != nil) {
		return 1
	}
	n := 1
	for n < len(steps) && !steps[n].IsModulePass() && (first.BottomUp || !steps[n].BottomUp) {
		n++
	}
	return n
}

func (d *driver) runStage(ctx context.Context, stage []*step, isLast bool) error {
	funcs := d.module.Definitions()
	if d.Passed != nil || d.Missed != nil {
		d.positions = make(map[*edit.Func]int, len(funcs))
		for n, f := range funcs {
			d.positions[f] = n
		}
	}
	first := stage[0]
	if first.BottomUp {
		return d.runBottomUp(stage)
	}
	return d.observe(first, nil, func() error {
		if first.IsModulePass() {
			return d.contexts[0].guard(first, nil, func() { d.runOnModule(first.Pass) })
		}
		return cmp.Or(d.runOnEach(stage, funcs, isLast), ctx.Err())
	})
}

// observe runs a step between the calls of the observers. They see each function as past has it, if it does.
func (d *driver) observe(s *step, past map[*edit.Func]*edit.Snapshot, run func() error) error {
	if len(d.Observers) == 0 {
		return run()
	}
	each := func(call func(o Observer, changed []*edit.Func) error) (err error) {
		fault := d.contexts[0].protect(s, nil, func() {
			err = d.module.Inspect(past, func(changed []*edit.Func) error {
				d.noteChanged(changed)
				for _, o := range d.Observers {
					if err := call(o, changed); err != nil {
						return err
					}
				}
				return nil
			})
		})
		return cmp.Or(fault, err)
	}
	if slices.ContainsFunc(d.Observers, func(o Observer) bool { return o.Before != nil }) {
		if err := each(func(o Observer, _ []*edit.Func) error { return o.before(s.Pass) }); err != nil {
			return err
		}
	}
	if err := run(); err != nil {
		return err
	}
	return each(func(o Observer, changed []*edit.Func) error { return o.after(s.Pass, changed) })
}

func (o Observer) before(p *Pass) error {
	if o.Before == nil {
		return nil
	}
	return o.Before(p)
}

func (o Observer) after(p *Pass, changed []*edit.Func) error {
	if o.After == nil {
		return nil
	}
	return o.After(p, changed)
}

func (d *driver) runOnModule(p *Pass) {
	c := d.contexts[0]
	if !p.KeepsOpen {
		d.sync()
	}
	if p.Module != nil {
		p.Module(c, d.module)
		if !p.KeepsOpen {
			d.module.Resurvey()
		}
		return
	}
	p.LLIR(c, d.module.IR)
	if err := irx.Adopt(d.module.IR); err != nil {
		panic(err)
	}
	d.module.Reload()
}

func (d *driver) runOnEach(stage []*step, funcs []*edit.Func, isLast bool) error {
	faults := make([]error, len(funcs))
	open := (*edit.Func).Open
	if isLast {
		open = (*edit.Func).OpenBriefly
		// Those that are open go first, so that the others can use their nodes.
		opened := slices.DeleteFunc(slices.Clone(funcs), func(f *edit.Func) bool { return !f.IsOpen() })
		if closed := slices.DeleteFunc(slices.Clone(funcs), (*edit.Func).IsOpen); len(opened) > 0 && len(closed) > 0 {
			return cmp.Or(d.runOnEach(stage, opened, true), d.runOnEach(stage, closed, true))
		}
	}
	size := func(n int) int { return funcs[n].Size() }
	parallel.LargestFirst(len(d.contexts), len(funcs), size, func(worker, n int) {
		c := d.contexts[worker]
		faults[n] = c.runAll(stage, funcs[n], open, func(*step) {})
		if faults[n] == nil && isLast {
			faults[n] = c.guard(stage[len(stage)-1], funcs[n], funcs[n].Close)
		}
	})
	return cmp.Or(faults...)
}

// run records that a pass left the function in hand after so many edits.
type run struct {
	pass  *Pass
	edits int
}

// runAll runs the steps on one function, and calls done after each.
func (c *Context) runAll(stage []*step, f *edit.Func, open func(*edit.Func), done func(*step)) error {
	isOff := f.HasAttr("optnone")
	defer f.Forget()
	c.runs = c.runs[:0]
	for _, s := range stage {
		if isOff && !s.IgnoresOptnone || !s.concerns(f) ||
			s.Converges && !s.missedRemarks && slices.Contains(c.runs, run{s.Pass, f.Edits()}) {
			continue
		}
		err := c.guard(s, f, func() {
			c.exhausted()
			open(f)
			if s.Func != nil {
				s.Func(c, f)
			} else {
				c.Visit(f)
			}
			f.Settle()
			done(s)
		})
		if err != nil {
			return err
		}
		c.runs = append(c.runs, run{s.Pass, f.Edits()})
	}
	return nil
}

// concerns is false if the step has nothing to do in f, which then need not be opened.
func (s *step) concerns(f *edit.Func) bool {
	if s.Func == nil {
		return slices.ContainsFunc(s.codes, f.MayHave)
	}
	if s.Concerns != nil && !s.Concerns(f) {
		return false
	}
	return s.Only == nil || slices.ContainsFunc(s.Only, f.MayHave)
}

// guard times some work of a step, and protects it.
func (c *Context) guard(s *step, f *edit.Func, work func()) error {
	start := time.Now()
	err := c.protect(s, f, work)
	c.elapsed[s.index] += time.Since(start)
	return err
}

// protect turns a panic into a *Fault.
func (c *Context) protect(s *step, f *edit.Func, work func()) (err error) {
	c.step = s
	c.function = f
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case cancellation:
			err = context.Canceled
		default:
			fault := &Fault{Pass: s.Name, Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
			if c.function != nil {
				fault.Function = c.function.Name()
			}
			err = fault
		}
	}()
	work()
	return nil
}

func (d *driver) report(steps []*step) *Report {
	r := &Report{Changed: slices.DeleteFunc(d.module.Definitions(), func(f *edit.Func) bool { return !d.changed[f] })}
	for _, s := range steps {
		r.Steps = append(r.Steps, StepReport{Pass: s.Pass, Fired: map[string]int{}})
	}
	var remarks []placedRemark
	for _, c := range d.contexts {
		for n, firings := range c.fired {
			for _, fired := range firings {
				r.Steps[n].Fired[fired.rule.Name] += fired.count
			}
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
