// Package command is llopt's command line. A program that calls Main with passes of its own has
// all of it for them: dumps, remarks, bisection, the checker and the report.
//
//	func main() { command.Main(average.Pass) }
package command

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"text/tabwriter"

	"github.com/llopt/llopt/passes"
	"github.com/llopt/llopt/pkg/check"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

// The exit statuses.
const (
	statusDone = iota
	statusBadInput
	statusBadUsage
	statusDifference
	statusFault
	statusInterrupted = 130
)

// Main runs the command on the arguments of the process, and exits. The custom passes can be named
// wherever llopt's can; -passes=default,NAME runs one after the default pipeline.
func Main(custom ...*pass.Pass) {
	log.SetOutput(io.Discard) // llir's parser warns there of its own plans
	os.Exit(run(os.Args[1:], custom))
}

func run(args []string, custom []*pass.Pass) int {
	c, err := parseFlags(args, custom)
	switch {
	case errors.Is(err, flag.ErrHelp):
		c.printUsage(os.Stdout)
	case err != nil:
		fmt.Fprintf(os.Stderr, "llopt: error: %v\nRun 'llopt -h' for usage.\n", err)
		return statusBadUsage
	case c.version:
		fmt.Println("llopt", version())
	case c.printPasses:
		printPasses(os.Stdout, custom)
	case c.printPipeline:
		fmt.Println(c.pipeline)
	default:
		return c.runAll()
	}
	return statusDone
}

func statusOf(err error) int {
	if _, ok := errors.AsType[*pass.Fault](err); ok {
		return statusFault
	}
	if _, ok := errors.AsType[*check.Difference](err); ok {
		return statusDifference
	}
	if _, ok := errors.AsType[*llopt.UsageError](err); ok {
		return statusBadUsage
	}
	if err != nil {
		return statusBadInput
	}
	return statusDone
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version + " (" + info.GoVersion + ")"
	}
	return "(unknown version)"
}

func printPasses(w io.Writer, custom []*pass.Pass) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, p := range slices.Concat(passes.All(), custom) {
		fmt.Fprintf(table, "%s\t%s\n", p.Name, p.Summary())
	}
	_ = table.Flush() // nothing is left to tell if standard output fails
}
