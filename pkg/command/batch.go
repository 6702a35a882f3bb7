package command

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync/atomic"

	"github.com/llopt/llopt/internal/explain"
	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/check"
	"github.com/llopt/llopt/pkg/pass"
)

// runAll handles every input, whatever becomes of the others, and returns the worst status.
func (c *command) runAll() (status int) {
	screen := newConsole()
	jobs := make([]*job, len(c.inputs))
	for i, input := range c.inputs {
		jobs[i] = &job{command: c, input: input, options: c.options, log: screen}
	}
	if len(jobs) == 1 {
		jobs[0].options.CheckProgress = func(name string, done, total int) {
			screen.progress("checking "+name, done, total)
		}
		jobs[0].run()
	} else {
		c.runTogether(jobs, screen)
	}
	screen.clear()

	var tally check.Tally
	var remarks [][]pass.Remark
	for _, j := range jobs {
		status = max(status, j.status)
		tally = tally.Plus(j.tally)
		remarks = append(remarks, j.remarks)
	}
	if c.remarksOutput != "" && len(jobs) > 1 {
		if err := c.writeRemarks(slices.Concat(remarks...)); err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = max(status, statusBadInput)
		}
	}
	checked := c.options.Check || c.checkAgainst != ""
	if checked && (len(jobs) > 1 || status == statusDone || status == statusDifference) {
		fmt.Fprintln(os.Stderr, tally)
	}
	return status
}

// runTogether shares the threads among the files, and prints the messages of each in order.
func (c *command) runTogether(jobs []*job, screen *console) {
	workers := parallel.Workers(c.options.Jobs, len(jobs))
	threadsEach := parallel.Workers(c.options.Jobs, math.MaxInt) / workers
	logs := make([]bytes.Buffer, len(jobs))
	var done atomic.Int64
	parallel.InOrder(workers, len(jobs), func(i int) int {
		jobs[i].log = &logs[i]
		jobs[i].options.Jobs = threadsEach
		jobs[i].run()
		screen.progress("files", int(done.Add(1)), len(jobs))
		return i
	}, func(i int) {
		if logs[i].Len() > 0 && jobs[i].status == statusDone {
			fmt.Fprintf(screen, "%s:\n", jobs[i].input)
		}
		_, _ = logs[i].WriteTo(screen) // nothing is left to tell if standard error fails
	})
}

func (c *command) writeRemarks(remarks []pass.Remark) error {
	return writeFile(c.remarksOutput, holdInterrupts, func(w io.Writer) error {
		return explain.RemarksYAML(w, remarks)
	})
}
