package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/llopt/llopt/internal/explain"
	"github.com/llopt/llopt/pkg/check"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

// job is the work on one input.
type job struct {
	*command
	input   string
	options llopt.Options
	log     io.Writer

	// source and original are the texts of the input and of -check-against.
	source, original string
	page             explain.Page

	status  int
	tally   check.Tally
	remarks []pass.Remark
}

func (j *job) run() {
	err := j.process()
	j.status = statusOf(err)
	switch j.status {
	case statusDone:
	case statusBadInput:
		fmt.Fprintln(j.log, err)
	case statusBadUsage:
		fmt.Fprintf(j.log, "%s: error: %v\n", displayName(j.input), err)
	default:
		fmt.Fprintf(j.log, "%s: error: %v\n", displayName(j.input), err)
		var stack string
		if fault, ok := errors.AsType[*pass.Fault](err); ok {
			stack = fault.Stack
		}
		j.saveReproducer(err.Error() + "\n" + stack)
	}
	j.source = ""
	j.original = ""
}

func (j *job) process() (err error) {
	start := time.Now()
	expect := func(int) {}
	if len(j.inputs) == 1 && !j.options.Check && j.checkAgainst == "" {
		expect = j.prepareFor
	}
	j.source, err = readFile(j.input, expect)
	if err != nil {
		return err
	}
	result, err := j.transform(context.Background())
	if result != nil {
		j.tally = result.Check.Tally()
		j.remarks = result.Remarks
		j.tell(result, time.Since(start))
	}
	if err != nil {
		return err
	}
	return j.write(result)
}

// prepareFor sets the process up for its one input, of this size.
func (j *job) prepareFor(size int) {
	worthThreads := 160 << 10 // below this, waking them costs more than they save
	collections := 3
	if j.options.Level > 0 {
		worthThreads /= 4
		collections = 1 // all bodies are open at once, so the live heap only grows
	}
	if size < worthThreads && j.options.Jobs == 0 {
		j.options.Jobs = 1
	}
	tuneCollector(size, collections)
}

func (j *job) transform(ctx context.Context) (_ *llopt.Result, err error) {
	if j.checkAgainst != "" {
		j.original, err = readFile(j.checkAgainst, func(int) {})
		if err != nil {
			return nil, err
		}
		return llopt.Compare(ctx, displayName(j.checkAgainst), j.original, displayName(j.input), j.source, j.options)
	}
	o := &j.options
	o.Remarks = j.passed
	o.MissedRemarks = j.missed
	o.Census = j.stats
	o.Observers = j.dumps.Observers(j.log)
	if j.remarksOutput != "" || j.reportPath != "" {
		o.Remarks = regexp.MustCompile("")
		o.MissedRemarks = regexp.MustCompile("")
	}
	if j.reportPath != "" {
		j.page = explain.Page{Title: filepath.Base(displayName(j.input)), Jobs: o.Jobs}
		o.Census = true
		o.Observers = append(o.Observers, j.page.Observer())
	}
	o.Bisected = func(n int, rewrite pass.Remark) {
		fmt.Fprintf(j.log, "BISECT: running pass (%d) %s/%s on %s\n", n, rewrite.Pass, rewrite.Rule, rewrite.Function)
	}
	return llopt.Optimize(ctx, displayName(j.input), j.source, *o)
}

// tell prints what was asked for about a run.
func (j *job) tell(result *llopt.Result, elapsed time.Duration) {
	for _, remark := range result.Remarks {
		selects := j.passed
		if remark.Missed {
			selects = j.missed
		}
		if selects != nil && selects.MatchString(remark.Pass) {
			fmt.Fprintln(j.log, explain.Remark(remark))
		}
	}
	if j.stats {
		explain.Stats(j.log, result)
	}
	if j.timePasses {
		explain.Times(j.log, result, elapsed)
	}
	told := map[string]bool{}
	for _, checked := range result.Check.Results {
		if checked.Verdict == check.Inconclusive && !told[checked.Function] {
			told[checked.Function] = true
			fmt.Fprintf(j.log, "check: %s is inconclusive: %s\n", checked.Function, checked.Reason)
		}
	}
}

// write leaves the IR for last, so that it is not written if anything else fails.
func (j *job) write(result *llopt.Result) error {
	if j.remarksOutput != "" && len(j.inputs) == 1 {
		if err := j.writeRemarks(result.Remarks); err != nil {
			return err
		}
	}
	if j.reportPath != "" {
		page := func(w io.Writer) error { return j.page.Write(w, result) }
		if err := writeFile(j.reportPath, holdInterrupts, page); err != nil {
			return err
		}
	}
	output := j.outputFor(j.input)
	if output == "" {
		return nil
	}
	if j.outputDir != "" {
		if err := os.MkdirAll(j.outputDir, 0o777); err != nil {
			return fileError(j.outputDir, "create", err)
		}
	}
	if len(j.inputs) == 1 {
		return writeFile(output, ignoreInterrupts, result.Write)
	}
	return writeFile(output, holdInterrupts, result.Write)
}
