package peephole_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

func optimize(t *testing.T, source string, options llopt.Options) *llopt.Result {
	t.Helper()
	options.VerifyEach = true
	result, err := llopt.Optimize(t.Context(), "test.ll", source, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestLongChainIsNarrowedWhole(t *testing.T) {
	const length = 50_000
	var source strings.Builder
	source.WriteString("define i64 @f(i64 %v0, i64 %y) {\n")
	for n := range length {
		fmt.Fprintf(&source, "%%v%d = mul i64 %%v%d, %%y\n", n+1, n)
	}
	fmt.Fprintf(&source, "%%r = and i64 %%v%d, 4294967295\nret i64 %%r\n}", length)
	text := optimize(t, source.String(), llopt.Options{Passes: []string{"igc-custom-safe-opt"}}).Text()
	if narrow, wide := strings.Count(text, "mul i32"), strings.Count(text, "mul i64"); narrow != length || wide != 0 {
		t.Errorf("%d products are narrow and %d wide, want %d and 0", narrow, wide, length)
	}
}

func TestMissedRemarksGiveTheReason(t *testing.T) {
	const source = `
define i32 @f(<2 x i32> %short, <8 x i32> %long, i32 %n, i1 %c, ptr %p) {
  %array = alloca [4 x i32]
  store ptr %array, ptr %p
  %a = extractelement <2 x i32> %short, i32 %n
  %b = extractelement <8 x i32> %long, i32 %a
  %i = select i1 %c, i32 3, i32 5
  %e = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %e
  %r = mul i32 %b, %v
  ret i32 %r
}`
	options := llopt.Options{Passes: []string{"igc-custom-safe-opt", "SplitIndirectEEtoSel"}, MissedRemarks: regexp.MustCompile("")}
	remarks := optimize(t, source, options).Remarks
	reasons := []string{"the store may reach", "index 3", "no freeze", "8 lanes"}
	if !slices.EqualFunc(remarks, reasons, func(r pass.Remark, reason string) bool { return r.Missed && strings.Contains(r.Message, reason) }) {
		t.Errorf("the remarks are %+v, want ones about %q", remarks, reasons)
	}
}
