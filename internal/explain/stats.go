// Package explain shows what a run did, in the formats that users of LLVM know.
package explain

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/llopt/llopt/pkg/llopt"
)

func heading(w io.Writer, title string) {
	const width = 79
	rule := "===" + strings.Repeat("-", width-6) + "==="
	fmt.Fprintf(w, "%s\n%*s\n%s\n", rule, (width+len(title))/2, title, rule)
}

// Stats prints how often each rule fired, and the census.
func Stats(w io.Writer, r *llopt.Result) {
	type line struct{ pass, what string }
	counts := map[line]int{}
	width := len("llopt")
	for _, step := range r.Steps {
		for rule, n := range step.Fired {
			counts[line{step.Pass.Name, rule}] += n
			width = max(width, len(step.Pass.Name))
		}
	}
	heading(w, "... Statistics Collected ...")
	fmt.Fprintln(w)
	show := func(n int, pass, what string) { fmt.Fprintf(w, "%8d %-*s - %s\n", n, width, pass, what) }
	byName := func(a, b line) int { return cmp.Or(cmp.Compare(a.pass, b.pass), cmp.Compare(a.what, b.what)) }
	for _, l := range slices.SortedFunc(maps.Keys(counts), byName) {
		show(counts[l], l.pass, l.what)
	}
	for _, m := range measures {
		show(m.of(r.Before.Total), "llopt", m.name+" before")
		show(m.of(r.After.Total), "llopt", m.name+" after")
	}
	fmt.Fprintln(w)
}

var measures = []struct {
	name string
	of   func(llopt.Counts) int
}{
	{"Generic accesses", func(c llopt.Counts) int { return c.Generic }},
	{"Private accesses", func(c llopt.Counts) int { return c.Private }},
	{"Memory operations", func(c llopt.Counts) int { return c.Accesses }},
	{"Instructions", func(c llopt.Counts) int { return c.Instructions }},
}

// Times prints how long each pass took, longest first, beside the wall time of the whole run.
func Times(w io.Writer, r *llopt.Result, wall time.Duration) {
	byPass := map[string]time.Duration{}
	total := time.Duration(0)
	for _, step := range r.Steps {
		byPass[step.Pass.Name] += step.Elapsed
		total += step.Elapsed
	}
	heading(w, "Pass execution timing report")
	fmt.Fprintf(w, "  Total Execution Time: %.4f seconds (%.4f wall clock, with reading and verifying)\n\n",
		total.Seconds(), wall.Seconds())
	fmt.Fprintln(w, "   --All Threads--  --- Name ---")
	show := func(d time.Duration, name string) {
		fmt.Fprintf(w, "  %7.4f (%5.1f%%)  %s\n", d.Seconds(), 100*d.Seconds()/max(total, 1).Seconds(), name)
	}
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(byPass[b], byPass[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(byPass), longestFirst) {
		show(byPass[name], name)
	}
	show(total, "Total")
	fmt.Fprintln(w)
}
