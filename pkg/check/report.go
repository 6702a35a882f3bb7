package check

import (
	"fmt"
	"strings"
)

// Verdict is the answer for one function.
type Verdict uint8

// The verdicts, from best to worst.
const (
	Agrees Verdict = iota
	// Inconclusive means that the runs did not bear out all of the change.
	Inconclusive
	Differs
)

func (v Verdict) String() string { return [...]string{"agrees", "inconclusive", "differs"}[v] }

// Result is the verdict on one function, or on one exported variable, after one step.
type Result struct {
	// Pass is empty when two modules were compared.
	Pass string
	// Function is as the IR spells it, with its @.
	Function string
	Verdict  Verdict
	// Reason says why the verdict is Inconclusive.
	Reason string
	// Counterexample is not nil if the verdict is Differs.
	Counterexample *Counterexample
	// Changed counts the instructions of either version that the other has no like of and that can
	// matter. Reached counts those of them whose effect a run showed.
	Changed, Reached int
}

// Counterexample is an input on which two versions behave differently.
type Counterexample struct {
	// Entry is the function that was run: the one in question, or one that calls it.
	Entry string
	// Inputs has a line for each argument, and for each object that the runs read.
	Inputs []string
	// Before and After say what each version did at the first point where they part.
	Before, After string
}

// Difference is a Result that differs, as an error.
type Difference Result

func (d *Difference) Error() string {
	var text strings.Builder
	if d.Pass != "" {
		fmt.Fprintf(&text, "pass %s changes the behaviour of %s", d.Pass, d.Function)
	} else {
		fmt.Fprintf(&text, "%s behaves differently", d.Function)
	}
	example := d.Counterexample
	if example.Entry != d.Function {
		fmt.Fprintf(&text, ", as called from %s", example.Entry)
	}
	for _, line := range example.Inputs {
		text.WriteString("\n  input:  " + line)
	}
	fmt.Fprintf(&text, "\n  before: %s\n  after:  %s", example.Before, example.After)
	return text.String()
}

// Report holds results in the order of the steps, and then of the functions.
type Report struct {
	Results []Result
}

// Err returns a *Difference for the first function that differs, or nil. A
// function makes its callers differ too, so it prefers one that has changed itself.
func (r *Report) Err() error {
	var first *Result
	for i := range r.Results {
		result := &r.Results[i]
		if result.Verdict == Differs && (first == nil || first.Changed == 0 && result.Changed > 0) {
			first = result
		}
	}
	if first == nil {
		return nil
	}
	return (*Difference)(first)
}

// Tally counts functions by their worst verdict, and sums the instructions of all results.
type Tally struct {
	Agree, Differ, Inconclusive int
	Changed, Reached            int
}

// Tally sums up the report.
func (r *Report) Tally() (t Tally) {
	worst := map[string]Verdict{}
	for _, result := range r.Results {
		worst[result.Function] = max(worst[result.Function], result.Verdict)
		t.Changed += result.Changed
		t.Reached += result.Reached
	}
	for _, verdict := range worst {
		*[...]*int{&t.Agree, &t.Inconclusive, &t.Differ}[verdict]++
	}
	return t
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(u Tally) Tally {
	return Tally{
		Agree: t.Agree + u.Agree, Differ: t.Differ + u.Differ, Inconclusive: t.Inconclusive + u.Inconclusive,
		Changed: t.Changed + u.Changed, Reached: t.Reached + u.Reached,
	}
}

// String returns the lines that end a run of the command.
func (t Tally) String() string {
	verdicts := fmt.Sprintf("check: %d agree, %d differ, %d inconclusive", t.Agree, t.Differ, t.Inconclusive)
	if t.Changed == 0 {
		return verdicts
	}
	const format = "check: the runs reached %d of %d changed instructions (%d%%)\n%s"
	return fmt.Sprintf(format, t.Reached, t.Changed, 100*t.Reached/t.Changed, verdicts)
}
