package generate

import (
	"os"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/llopt"
)

func TestKernelIsCurrent(t *testing.T) {
	source, err := os.ReadFile("swap.ll")
	if err != nil {
		t.Fatal(err)
	}
	result, err := llopt.Optimize(t.Context(), "swap.ll", string(source), llopt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if result.Text() != strings.ReplaceAll(Kernel, "\r\n", "\n") {
		t.Error("swap.opt.ll is out of date; run: go generate ./examples/...")
	}
}
