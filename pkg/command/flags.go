package command

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/explain"
	"github.com/llopt/llopt/passes"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

// standardStream stands for standard input or output in place of a file.
const standardStream = "-"

// command is what the arguments ask for.
type command struct {
	options llopt.Options
	// pipeline names the passes that the options select, with commas.
	pipeline string
	inputs   []string

	output, outputDir, checkAgainst string
	disableOutput                   bool

	dumps                     explain.Dumps
	passed, missed            *regexp.Regexp
	remarksOutput, reportPath string
	stats, timePasses         bool

	version, printPasses, printPipeline bool

	flags *flag.FlagSet
	// shapesResult names the flags that bear on what the passes do, and replay holds those that were given.
	shapesResult map[string]bool
	replay       []string
}

func (c *command) defineFlags() {
	f := c.flags
	list := func(target *[]string) func(string) error {
		return func(text string) error {
			*target = append(*target, strings.Split(text, ",")...)
			return nil
		}
	}
	pattern := func(target **regexp.Regexp) func(string) error {
		return func(text string) (err error) {
			*target, err = regexp.Compile(text)
			return errors.WithStack(err)
		}
	}
	c.options.AddFlags(f)
	f.Func("opt-bisect-limit", "list the rewrites, and stop after this `number` of them (-1: never)", c.setBisectLimit)
	c.shapesResult = map[string]bool{}
	f.VisitAll(func(defined *flag.Flag) { c.shapesResult[defined.Name] = true })

	f.StringVar(&c.output, "o", "", "write the output to this `file`")
	f.StringVar(&c.outputDir, "out-dir", "", "write each output to this `folder`, under the name of its input")
	f.BoolVar(&c.disableOutput, "disable-output", false, "write no IR")
	f.Bool("S", false, "accepted as opt does; the output is always text")
	f.IntVar(&c.options.Jobs, "j", 0, "use at most this `number` of threads (default: one for each processor)")
	f.StringVar(&c.checkAgainst, "check-against", "", "run no pass; check that the input behaves as this `file` does")

	f.BoolVar(&c.stats, "stats", false, "count the rewrites of each rule, and the accesses before and after")
	f.BoolVar(&c.timePasses, "time-passes", false, "time each pass")
	f.Func("print-before", "print the IR before each pass in this `list`", list(&c.dumps.Before))
	f.Func("print-after", "print the IR after each pass in this `list`", list(&c.dumps.After))
	f.BoolVar(&c.dumps.BeforeAll, "print-before-all", false, "print the IR before every pass")
	f.BoolVar(&c.dumps.AfterAll, "print-after-all", false, "print the IR after every pass")
	f.Func("filter-print-funcs", "print only the functions in this `list`", list(&c.dumps.Funcs))
	f.BoolFunc("print-changed", "print the functions that each pass changed; with =diff, as differences",
		c.setPrintChanged)
	f.Func("pass-remarks", "tell of the rewrites of passes that match this `pattern`", pattern(&c.passed))
	f.Func("pass-remarks-missed", "tell why passes that match this `pattern` left something alone", pattern(&c.missed))
	f.StringVar(&c.remarksOutput, "pass-remarks-output", "", "write all remarks to this `file`, in LLVM's YAML")
	f.StringVar(&c.reportPath, "report", "", "write charts, diffs and remarks to this HTML `file`")

	f.BoolVar(&c.version, "version", false, "print the version")
	f.BoolVar(&c.printPasses, "print-passes", false, "list the passes")
	f.BoolVar(&c.printPipeline, "print-pipeline", false, "print the passes that would run")
}

func (c *command) setPrintChanged(style string) error {
	switch style {
	case "true", "quiet":
	case "diff", "diff-quiet":
		c.dumps.Diff = true
		c.dumps.Colour = isTerminal() && os.Getenv("NO_COLOR") == ""
	case "cdiff", "cdiff-quiet":
		c.dumps.Diff = true
		c.dumps.Colour = true
	default:
		return errors.New("the styles are diff, and cdiff for colour everywhere")
	}
	c.dumps.Changed = true
	return nil
}

func (c *command) setBisectLimit(text string) error {
	limit, err := strconv.Atoi(text)
	if err != nil {
		return errors.New("it is not a number")
	}
	if limit < 0 {
		limit = math.MaxInt
	}
	c.options.BisectLimit = &limit
	return nil
}

func parseFlags(args []string, custom []*pass.Pass) (*command, error) {
	c := &command{options: llopt.Options{Custom: custom}, flags: flag.NewFlagSet("llopt", flag.ContinueOnError)}
	for _, p := range custom {
		if err := p.Validate(); err != nil {
			return c, err
		}
	}
	c.defineFlags()
	if err := c.readArguments(args); err != nil {
		return c, err
	}
	if c.inputs == nil {
		c.inputs = []string{standardStream}
	}
	for _, key := range slices.Sorted(maps.Keys(c.options.Regkeys)) {
		if !key.IsKnown() {
			fmt.Fprintf(os.Stderr, "llopt: warning: no pass reads the regkey %s\n", key)
		}
	}
	return c, c.validate()
}

func (c *command) validate() error {
	pipeline, err := c.options.Pipeline()
	if err != nil {
		return err
	}
	if _, err := passes.Named(slices.Concat(c.dumps.Before, c.dumps.After), c.options.Custom...); err != nil {
		return err
	}
	names := []string{passes.Verify}
	for i, p := range pipeline {
		names = append(names[:i], p.String())
	}
	c.pipeline = strings.Join(names, ",")
	several := len(c.inputs) > 1
	switch {
	case c.options.Jobs < 0:
		return errors.New("-j cannot be negative")
	case c.options.Level > 0 && c.options.Passes != nil:
		return errors.Errorf("give -O%d or -passes, not both; a list can have default<O%[1]d> in it", c.options.Level)
	case c.output != "" && c.outputDir != "":
		return errors.New("give -o or -out-dir, not both")
	case several && (c.output != "" || c.outputDir == "" && !c.disableOutput):
		return errors.New("several inputs need -out-dir, or -disable-output")
	case several && (c.reportPath != "" || c.checkAgainst != ""):
		return errors.New("-report and -check-against take one input")
	case c.checkAgainst != "" && (c.options.Passes != nil || c.options.Level > 0) && len(pipeline) > 0:
		return errors.New("-check-against runs no pass; to check passes, use -check")
	case c.outputDir != "" && !c.disableOutput && slices.Contains(c.inputs, standardStream):
		return errors.New("-out-dir needs inputs with names; for standard input, use -o")
	}
	return c.validateFiles()
}

// outputFor returns where the IR of an input goes, or "" for nowhere.
func (c *command) outputFor(input string) string {
	switch {
	case c.outputDir != "" && !c.disableOutput:
		return filepath.Join(c.outputDir, filepath.Base(input))
	case c.disableOutput || c.output == "" && c.checkAgainst != "":
		return ""
	}
	return cmp.Or(c.output, standardStream)
}

func (c *command) printUsage(w io.Writer) {
	fmt.Fprint(w, `Usage: llopt [flags] [FILE...]

Optimizes textual LLVM IR, from standard input if no file is given:

  clang -target spir64 -cl-std=CL2.0 -O2 -S -emit-llvm k.cl -o - | llopt

Exit status: 0 done, 1 bad input, 2 bad usage, 3 the checker found a difference,
4 a fault of llopt's own.

Each pass is also a flag, as in -mem2reg -dce. -p is short for -passes, -j1 for
-j=1, and -platformdg2 for -platform=dg2.

Flags:
`)
	c.flags.SetOutput(w)
	c.flags.PrintDefaults()
}
