package edit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/irx"
)

func TestWidePhiKeepsItsOtherEntries(t *testing.T) {
	const width = 600
	var blocks, entries strings.Builder
	for n := range width {
		fmt.Fprintf(&blocks, "b%d:\n  br i1 %%c, label %%join, label %%b%d\n", n, n+1)
		fmt.Fprintf(&entries, "[ %d, %%b%d ], ", n, n)
	}
	f := irtest.Func(t, fmt.Sprintf(
		"define i32 @f(i1 %%c) {\n%sb%d:\n  br label %%join\njoin:\n  %%r = phi i32 %s[ -1, %%b%[2]d ]\n  ret i32 %%r\n}",
		&blocks, width, &entries))
	preds := slices.Collect(f.Blocks())[:width]
	for n := 0; n < width; n += 2 {
		preds[n].KeepEdge(preds[n+1])
	}

	phi := irtest.Named(t, f, "r")
	if got, want := phi.NumOperands(), width/2+1; got != want {
		t.Fatalf("the phi has %d entries, want %d", got, want)
	}
	for n := 1; n < width; n += 2 {
		if got := phi.Incoming(preds[n]); got == nil || !irx.Same(got, irx.I32(n)) {
			t.Errorf("block %d gives %v", n, got)
		}
	}
}
