package pass

import (
	"cmp"
	"maps"
	"sync"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/internal/references"
	"github.com/llopt/llopt/pkg/edit"
)

// schedule orders a bottom-up stage. Functions that can lead to each other's
// addresses form a group, which one goroutine works through once all that the
// group refers to is finished. What a pass sees of other functions therefore
// does not depend on timing.
type schedule struct {
	groups []references.Group
	// progress has an entry for each function. Only its own group writes to it.
	progress map[*ir.Func]*Finished
}

// Finished is a function that a bottom-up stage is done with, and that nothing will change before the stage ends.
type Finished struct {
	*edit.Func
	// SoleReferrer is the function with the only reference to this one when the stage began, if there was just one.
	SoleReferrer *edit.Func

	isDone    bool
	mutex     sync.Mutex
	summaries []any // pointers, whose types are the keys
}

// Finished returns another function, to read, or nil if it is only declared or still to be worked on.
// It is for the passes of a bottom-up stage; see Pass.BottomUp.
func (c *Context) Finished(raw *ir.Func) *Finished {
	if f := c.driver.schedule.progress[raw]; f != nil && f.isDone {
		return f
	}
	return nil
}

// Summary returns the T of a finished function, which is computed only for the first that asks.
func Summary[T any](f *Finished, compute func(*edit.Func) *T) *T {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if kept := find[T](f.summaries); kept != nil {
		return kept
	}
	summary := compute(f.Func)
	f.summaries = append(f.summaries, summary)
	return summary
}

// history has, by step, the snapshots of the functions that the step changed.
type history []map[*edit.Func]*edit.Snapshot

// runBottomUp runs the whole stage, and then shows the observers one step after another.
func (d *driver) runBottomUp(stage []*step) error {
	var s *schedule
	if err := d.contexts[0].guard(stage[0], nil, func() { s = newSchedule(d.module) }); err != nil {
		return err
	}
	if len(d.Observers) == 0 {
		return d.follow(s, stage, func(*edit.Func, *step) {})
	}
	past := map[*edit.Func]*edit.Snapshot{}
	for _, f := range d.module.Funcs() {
		past[f] = f.Snapshot()
	}
	changes := make(history, len(stage))
	for n := range changes {
		changes[n] = map[*edit.Func]*edit.Snapshot{}
	}
	var mutex sync.Mutex
	fault := d.follow(s, stage, func(f *edit.Func, done *step) {
		snapshot := f.Snapshot()
		mutex.Lock()
		defer mutex.Unlock()
		changes[done.index-stage[0].index][f] = snapshot
	})
	// Even after a fault, since an earlier step may be to blame for it.
	for n, s := range stage {
		err := d.observe(s, past, func() error {
			maps.Copy(past, changes[n])
			return nil
		})
		if err != nil {
			return err
		}
	}
	return fault
}

func newSchedule(m *edit.Module) *schedule {
	graph := references.Of(m)
	s := &schedule{groups: graph.Groups(), progress: map[*ir.Func]*Finished{}}
	for _, group := range s.groups {
		for _, f := range group.Funcs {
			s.progress[f.IR] = &Finished{Func: f, SoleReferrer: graph.SoleReferrer(f.IR)}
		}
	}
	return s
}

// follow works through the groups, each after those that it needs, and calls done after each step on each function.
func (d *driver) follow(s *schedule, stage []*step, done func(*edit.Func, *step)) error {
	d.schedule = s
	defer func() { d.schedule = nil }()
	faults := make([]error, len(s.groups))
	needs := func(n int) []int { return s.groups[n].Needs }
	parallel.AfterNeeds(len(d.contexts), len(s.groups), needs, func(worker, n int) {
		for _, f := range s.groups[n].Funcs {
			err := d.contexts[worker].runAll(stage, f, (*edit.Func).Open, func(finished *step) { done(f, finished) })
			s.progress[f.IR].isDone = err == nil
			faults[n] = cmp.Or(faults[n], err)
		}
	})
	return cmp.Or(faults...)
}
