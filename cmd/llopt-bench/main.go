// Command llopt-bench compares the speed and memory of llopt and LLVM's opt on
// a folder of .ll files. See docs/performance.md.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/pkg/errors"
)

// contest is one job, with the flags that give it to each program.
type contest struct{ name, llopt, opt string }

var contests = []contest{
	{"verify", "-passes=verify", "-passes=verify"},
	{"default", "-passes=default",
		"-passes=infer-address-spaces,load-store-vectorizer,instcombine<no-verify-fixpoint>"},
	{"O2", "-O2", "-O2"},
}

type bench struct {
	llopt, opt string
	rounds     int
	only       string
	scratch    string
}

func main() {
	var b bench
	flag.StringVar(&b.llopt, "llopt", "llopt", "the llopt `program`")
	flag.StringVar(&b.opt, "opt", "opt", "LLVM's opt `program`, version 18 or later")
	flag.IntVar(&b.rounds, "rounds", 3, "take the best of this `number` of runs")
	flag.StringVar(&b.only, "only", "", "run only this `pipeline`: verify, default or O2")
	flag.Usage = func() {
		fmt.Fprintln(flag.CommandLine.Output(), "Usage: llopt-bench [flags] FOLDER")
		flag.PrintDefaults()
	}
	flag.Parse()
	known := b.only == "" || slices.ContainsFunc(contests, func(c contest) bool { return c.name == b.only })
	if flag.NArg() != 1 || b.rounds < 1 || !known {
		flag.Usage()
		os.Exit(2)
	}
	if err := b.run(os.Stdout, flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "llopt-bench: error:", err)
		os.Exit(1)
	}
}

func (b *bench) run(w io.Writer, folder string) (err error) {
	files, _ := filepath.Glob(filepath.Join(folder, "*.ll"))
	if len(files) == 0 {
		return errors.Errorf("%s has no .ll files", folder)
	}
	b.scratch, err = os.MkdirTemp("", "llopt-bench-")
	if err != nil {
		return errors.WithStack(err)
	}
	defer os.RemoveAll(b.scratch)

	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, c := range contests {
		if b.only != "" && b.only != c.name {
			continue
		}
		fmt.Fprintf(table, "%s\tllopt\t\t\topt\t\t\tspeed-up\t\n", c.name)
		fmt.Fprintln(table, "\twall\tprocessor\tmemory\twall\tprocessor\tmemory\twall\tprocessor")
		var ourTotal, theirTotal cost
		for _, file := range files {
			ours, theirs, err := b.race(c, file)
			if err != nil {
				return err
			}
			printRow(table, filepath.Base(file), ours, theirs)
			ourTotal = ourTotal.plus(ours)
			theirTotal = theirTotal.plus(theirs)
		}
		printRow(table, "all", ourTotal, theirTotal)
	}
	return errors.WithStack(table.Flush())
}

type cost struct {
	wall, processor time.Duration
	peak            int64 // bytes
}

func (c cost) plus(d cost) cost {
	return cost{c.wall + d.wall, c.processor + d.processor, max(c.peak, d.peak)}
}

func (c cost) String() string {
	return fmt.Sprintf("%.3f s\t%.3f s\t%d MB", c.wall.Seconds(), c.processor.Seconds(), c.peak>>20)
}

func printRow(w io.Writer, name string, ours, theirs cost) {
	fmt.Fprintf(w, "  %s\t%s\t%s\t%.1fx\t%.1fx\n", name, ours, theirs,
		theirs.wall.Seconds()/ours.wall.Seconds(), theirs.processor.Seconds()/ours.processor.Seconds())
}

// race runs the two programs in turn, so that a busy machine slows both alike.
func (b *bench) race(c contest, file string) (ours, theirs cost, err error) {
	for range b.rounds {
		err = b.improve(&ours, b.llopt, c.llopt, file)
		if err == nil {
			err = b.improve(&theirs, b.opt, c.opt, file)
		}
		if err != nil {
			break
		}
	}
	return ours, theirs, err
}

// improve runs a program once, and keeps the cost if it is the best so far.
func (b *bench) improve(best *cost, program, passes, file string) error {
	command := exec.Command(program, "-S", passes, file, "-o", filepath.Join(b.scratch, "output.ll"))
	start := time.Now()
	if messages, err := command.CombinedOutput(); err != nil {
		return errors.Errorf("%s on %s: %v\n%s", program, file, err, messages)
	}
	if wall := time.Since(start); best.wall == 0 || wall < best.wall {
		state := command.ProcessState
		*best = cost{wall, state.UserTime() + state.SystemTime(), peakMemory(state)}
	}
	return nil
}
