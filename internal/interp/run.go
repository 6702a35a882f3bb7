package interp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// End says how a run ended.
type End uint8

// The ends.
const (
	Returned End = iota
	// Stalled means that the last event never returned.
	Stalled
	// Undefined means undefined behaviour.
	Undefined
	Unsupported
	OutOfSteps
)

// Trace is all that can be seen of one lane's run.
type Trace struct {
	End End
	// Why explains an end other than Returned and Stalled.
	Why string
	// Events ends with the return, if there was one.
	Events []Event
	Steps  int64
	// BrokenPromise, if not empty, is why the inputs are ones that the function rules out.
	BrokenPromise string
	// Doubt, if not empty, tells of an effect of the run that cannot be compared.
	Doubt string

	// excuse, if not empty, is why a right rewrite might behave differently in this run.
	excuse string
	opaque []opaqueCall
	// lastCause is the source of the last decision, or of the value that ended the run.
	lastCause source
}

// Obstacle says why the run is no basis for a verdict, or returns "".
func (t *Trace) Obstacle() string {
	switch t.End {
	case Undefined:
		return "no run was defined: " + t.Why
	case Unsupported:
		return "the interpreter does not support " + t.Why
	case OutOfSteps:
		return "the runs hit " + t.Why
	}
	return ""
}

// UsedInputs reports whether an input had a part in the way that the run took.
func (t *Trace) UsedInputs() bool { return t.lastCause != 0 }

// Culprit returns an input that had a part in ending a run early, with the comparison that it took part in.
func (w *World) Culprit(t *Trace) (Hint, bool) {
	switch {
	case t.lastCause == 0:
		return Hint{}, false
	case t.lastCause < firstComparison:
		return Hint{Input: w.inputs[t.lastCause-1]}, true
	}
	return w.hint(t.lastCause)
}

// thread is the state of one lane's run. Each lane has its own copy of memory, so that lanes cannot race.
type thread struct {
	*World
	Trace
	program     *Program
	isReference bool
	laneNumber  int
	limit       int64
	// meet waits for the other lanes of the subgroup. It is nil if there are none.
	meet func(*meeting) bool

	shared      []*object // by ID
	stack, live []*object
	epoch       uint64 // of the public objects that the run has yet to meet
	depth       int
	lax         bool // for the current function
	choices     uint64
	current     *inst
	inside      *Func
	allocations uint64
	// leaked has the local variables that have escaped, in a run with summaries.
	leaked []*object
	// oldestWrite is the lowest object that the current call has written to.
	oldestWrite ObjectID
	*scratch
}

// Reference runs f, which belongs to p, for at most limit steps in each lane. It runs
// a whole subgroup if p or the program that it will be compared with needs one.
func (w *World) Reference(p *Program, f *Func, limit int64, with *Program) []*Trace {
	return w.run(p, f, limit, true, p.crossesLanes || with.crossesLanes)
}

// Candidate runs another version of the function that Reference ran.
func (w *World) Candidate(p *Program, f *Func, limit int64, lanes int) []*Trace {
	return w.run(p, f, limit, false, lanes > 1)
}

func (w *World) run(p *Program, f *Func, limit int64, isReference, wholeSubgroup bool) []*Trace {
	if !wholeSubgroup {
		t := w.newThread(p, isReference, 0, limit)
		t.start(f)
		return []*Trace{&t.Trace}
	}
	threads, traces := make([]*thread, w.subgroupSize), make([]*Trace, w.subgroupSize)
	for lane := range threads {
		threads[lane] = w.newThread(p, isReference, lane, limit)
		traces[lane] = &threads[lane].Trace
	}
	runTogether(threads, f)
	return traces
}

func (w *World) newThread(p *Program, isReference bool, lane int, limit int64) *thread {
	return &thread{World: w, program: p, isReference: isReference, laneNumber: lane, limit: limit, inside: w.entry}
}

// halt unwinds a run that has ended early.
type halt struct{}

// guard calls work, which may stop the thread.
func (t *thread) guard(work func()) {
	defer t.borrowScratch()()
	defer func() {
		if cause := recover(); cause != nil && cause != (halt{}) {
			panic(cause)
		}
	}()
	work()
}

func (t *thread) start(f *Func) {
	t.guard(func() {
		if f.returns.unsupported || slices.ContainsFunc(f.params, func(p param) bool { return p.unsupported }) {
			t.stop(Unsupported, "the type of %s", f.Name)
		}
		result := Typed{make(Value, len(f.returns.leaves)), f.returns}
		t.invoke(f, t.arguments(f, t.laneNumber), result.Value)
		end := Event{Name: "the return", Args: []Typed{result}}
		t.escapeAll(end.Args)
		for _, o := range t.shared {
			t.observe(&end, o)
		}
		t.Events = append(t.Events, end)
	})
}

func (t *thread) stop(end End, format string, args ...any) {
	t.End = end
	t.Why = fmt.Sprintf(format, args...)
	if i := t.current; end == Undefined && i != nil && i.op < opAddress {
		t.Why += fmt.Sprintf(", at the %s in %s", strings.TrimSpace(i.op.String()+" "+i.text), t.inside.Name)
	}
	panic(halt{})
}

func (t *thread) setExcuse(why string) { t.excuse = cmp.Or(t.excuse, why) }

func (t *thread) breakPromise(why string) { t.BrokenPromise = cmp.Or(t.BrokenPromise, why) }

func (t *thread) charge(steps int64) {
	t.Steps += min(steps, t.limit+1)
	if t.Steps > t.limit {
		t.stop(OutOfSteps, "the step limit")
	}
}
