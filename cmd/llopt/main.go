// Command llopt optimizes textual LLVM IR with the passes of Intel's Graphics
// Compiler. Run it with -h, or see docs/command-line.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"text/tabwriter"

	"github.com/llopt/llopt/passes"
	"github.com/llopt/llopt/pkg/check"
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

func main() {
	log.SetOutput(io.Discard) // llir's parser warns there of its own plans
	os.Exit(run(os.Args[1:]))
}

// run is the command. Tests give it passes that go wrong.
func run(args []string, custom ...*pass.Pass) int {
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
		printPasses(os.Stdout)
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

func printPasses(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, p := range passes.All() {
		fmt.Fprintf(table, "%s\t%s\n", p.Name, p.Summary())
	}
	_ = table.Flush() // nothing is left to tell if standard output fails
}
