package loop_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/passtest"
)

// These functions are too long for fixtures.
func TestLICMIsDisabledInHugeFunctions(t *testing.T) {
	for _, c := range []struct{ blocks, loops, marked int }{{2501, 451, 451}, {2500, 451, 0}, {2501, 450, 0}} {
		var source strings.Builder
		source.WriteString("define void @f() {\n")
		for n := range c.blocks - 1 {
			if 0 < n && n <= c.loops {
				fmt.Fprintf(&source, "b%d:\n  br i1 false, label %%b%[1]d, label %%b%d\n", n, n+1)
			} else {
				fmt.Fprintf(&source, "b%d:\n  br label %%b%d\n", n, n+1)
			}
		}
		fmt.Fprintf(&source, "b%d:\n  ret void\n}\n", c.blocks-1)
		diff := passtest.Diff(t, source.String(), llopt.Options{Passes: []string{"igc-special-cases-disable-licm"}})
		if got := strings.Count(diff, "!llvm.loop"); got != c.marked {
			t.Errorf("%d blocks with %d loops: %d are marked, want %d", c.blocks, c.loops, got, c.marked)
		}
	}
}
