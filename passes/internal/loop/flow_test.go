package loop_test

import (
	"slices"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/passes/internal/branch"
	"github.com/llopt/llopt/passes/internal/loop"
	"github.com/llopt/llopt/pkg/llopt"
)

func TestPassesSurviveAnyControlFlow(t *testing.T) {
	options := llopt.Options{VerifyEach: true}
	for _, p := range slices.Concat(branch.Passes(), loop.Passes(), branch.Passes()) {
		options.Passes = append(options.Passes, p.Name)
	}
	conclusive := 0
	irtest.EachFlow(300, func(_ irtest.Graph, source string) {
		result, err := llopt.Optimize(t.Context(), "flow", source, options)
		if err != nil {
			t.Fatalf("%v\n%s", err, source)
		}
		if irtest.Refines(t, irtest.Func(t, result.Text()), source) {
			conclusive++
		}
	})
	if conclusive < 100 {
		t.Errorf("only %d functions could be checked", conclusive)
	}
}
