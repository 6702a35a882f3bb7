package constprop_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

// chain optimizes a function that computes %v1 to %vN from %v0, by a step in which
// the operands 1 and 2 are the two numbers, and ends by indexing with the last.
func chain(t *testing.T, start, step string, length int, settings pass.Settings) string {
	t.Helper()
	var source strings.Builder
	source.WriteString("@next = constant [3 x i64] [i64 1, i64 2, i64 0]\ndefine ptr @f(ptr %p, i64 %x) {\n%v0 = " + start + "\n")
	for n := range length {
		fmt.Fprintf(&source, step+"\n", n+1, n)
	}
	fmt.Fprintf(&source, "%%r = getelementptr i8, ptr %%p, i64 %%v%d\nret ptr %%r\n}", length)
	result, err := llopt.Optimize(t.Context(), "test.ll", source.String(), llopt.Options{Passes: []string{"igc-const-prop", "dce"}, Settings: settings, VerifyEach: true})
	if err != nil {
		t.Fatal(err)
	}
	return result.Text()
}

func TestLongChainOfLoadsFolds(t *testing.T) {
	const step = "%%p%[1]d = getelementptr i64, ptr @next, i64 %%v%[2]d\n%%v%[1]d = load i64, ptr %%p%[1]d"
	if text := chain(t, "add i64 0, 0", step, 30_002, pass.Settings{}); !strings.Contains(text, "getelementptr i8, ptr %p, i64 2\n") {
		t.Errorf("the index is not 30,002 modulo 3:\n%.500s", text)
	}
}

// Each sum uses the one before it twice, so there are 2^60 ways down from the last.
func TestSharedSumsAreVisitedOnce(t *testing.T) {
	text := chain(t, "add i64 %x, 1", "%%v%[1]d = add i64 %%v%[2]d, %%v%[2]d", 60, pass.Settings{SimplifyGEP: true})
	if want := fmt.Sprintf(", %d\n  %%r = ", 1<<60); !strings.Contains(text, want) {
		t.Errorf("the index does not end by adding 2^60:\n%s", text)
	}
}
