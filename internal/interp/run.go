package interp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/llopt/llopt/pkg/arith"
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
	// Excuse, if not empty, is why a right rewrite might behave differently in this run.
	Excuse string
	Steps  int64
	// Reached tells, by function, which blocks ran.
	Reached map[*Func][]bool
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
	registers   Value
	depth       int
	lax         bool // for the current function
	choices     uint64
	current     *inst
	inside      *Func

	buffer []cell
	lanes  []arith.Int
	open   []uint64
	phis   Value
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
	newThread := func(lane int) *thread {
		return &thread{World: w, Trace: Trace{Reached: map[*Func][]bool{}}, program: p, isReference: isReference, laneNumber: lane, limit: limit}
	}
	if !wholeSubgroup {
		t := newThread(0)
		t.start(f)
		return []*Trace{&t.Trace}
	}
	threads, traces := make([]*thread, w.subgroupSize), make([]*Trace, w.subgroupSize)
	for lane := range threads {
		threads[lane] = newThread(lane)
		traces[lane] = &threads[lane].Trace
	}
	runTogether(threads, f)
	return traces
}

// halt unwinds a run that has ended early.
type halt struct{}

func (t *thread) start(f *Func) {
	defer func() {
		if cause := recover(); cause != nil && cause != (halt{}) {
			panic(cause)
		}
	}()
	if f.returns.unsupported || slices.ContainsFunc(f.params, func(p param) bool { return p.unsupported }) {
		t.stop(Unsupported, "the type of %s", f.Name)
	}
	result := Typed{make(Value, len(f.returns.leaves)), f.returns}
	t.invoke(f, t.arguments(f, t.laneNumber), result.Value)
	t.Events = append(t.Events, Event{Name: "the return", Args: []Typed{result}, Changes: t.observe(t.shared)})
}

func (t *thread) stop(end End, format string, args ...any) {
	t.End, t.Why = end, fmt.Sprintf(format, args...)
	if i := t.current; end == Undefined && i != nil && i.op < opAddress {
		t.Why += fmt.Sprintf(", at the %s in %s", strings.TrimSpace(i.op.String()+" "+i.text), t.inside.Name)
	}
	panic(halt{})
}

func (t *thread) excuse(why string) { t.Excuse = cmp.Or(t.Excuse, why) }

func (t *thread) charge(steps int64) {
	t.Steps += steps
	if t.Steps > t.limit {
		t.stop(OutOfSteps, "the step limit")
	}
}
