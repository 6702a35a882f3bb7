package addrspace_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/llopt"
)

func optimize(t *testing.T, source string) (text string, missed []string) {
	t.Helper()
	options := llopt.Options{Passes: []string{"specialize-address-spaces", "igc-gas-resolve"}, MissedRemarks: regexp.MustCompile("")}
	options.Target.Triple = "spir64"
	result, err := llopt.Optimize(t.Context(), "input", source, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, remark := range result.Remarks {
		missed = append(missed, remark.Message)
	}
	return result.Text(), missed
}

func TestEachGenericAccessIsExplained(t *testing.T) {
	_, got := optimize(t, `define void @f(ptr addrspace(4) %p, ptr addrspace(1) %global, ptr %private, i1 %c) {
  %next = getelementptr i8, ptr addrspace(4) %p, i64 8
  %link = load ptr addrspace(4), ptr addrspace(4) %next
  store i8 0, ptr addrspace(4) %link
  %g = addrspacecast ptr addrspace(1) %global to ptr addrspace(4)
  %s = addrspacecast ptr %private to ptr addrspace(4)
  %either = select i1 %c, ptr addrspace(4) %g, ptr addrspace(4) %s
  store i8 1, ptr addrspace(4) %either
  %old = atomicrmw add ptr addrspace(4) %s, i32 1 monotonic
  store i8 2, ptr addrspace(4) %g
  ret void
}`)
	want := []string{
		"the load %link stays generic: the pointer comes from parameter 1, and other modules may call this function; make it static, or pass -whole-program",
		"the store stays generic: the pointer was read from memory by the load %link; declare it with its address space",
		"the store stays generic: the pointer may be private or global; choose between the accesses instead of the pointers",
		"the atomicrmw %old stays generic: private memory has no access of this kind",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestVersionsStayWithinTheBudget(t *testing.T) {
	// Three parameters in three spaces make 27 combinations.
	for _, c := range []struct{ size, versions int }{{size: 1, versions: 16}, {size: 1000, versions: 4}} {
		source := "define void @f(ptr addrspace(4) %a, ptr addrspace(4) %b, ptr addrspace(4) %c) {\n" +
			"store i8 0, ptr addrspace(4) %a\nstore i8 0, ptr addrspace(4) %b\n" + strings.Repeat("store i8 0, ptr addrspace(4) %c\n", c.size) +
			"ret void\n}\ndefine spir_kernel void @k(ptr %p0, ptr addrspace(1) %p1, ptr addrspace(3) %p2) {\n"
		for n, space := range []int{0, 1, 3} {
			source += fmt.Sprintf("%%g%d = addrspacecast ptr addrspace(%d) %%p%[1]d to ptr addrspace(4)\n", n, space)
		}
		for n := range 27 {
			source += fmt.Sprintf("call void @f(ptr addrspace(4) %%g%d, ptr addrspace(4) %%g%d, ptr addrspace(4) %%g%d)\n", n%3, n/3%3, n/9)
		}
		text, missed := optimize(t, source+"ret void\n}")
		if got := strings.Count(text, "define internal"); got != c.versions {
			t.Errorf("a function of %d stores got %d versions, not %d", c.size, got, c.versions)
		}
		refusals := strings.Count(strings.Join(missed, "\n"), "exceed the budget")
		if refusals != 27-c.versions {
			t.Errorf("%d remarks tell of the budget, not %d", refusals, 27-c.versions)
		}
	}
}

func TestHiddenPointersAreExplained(t *testing.T) {
	const kernel = `target triple = "nvptx64"
@tile = addrspace(3) global i32 undef
declare void @unknown()
define ptx_kernel void @k(ptr addrspace(1) %%slot) {
  %s
  %%p = load ptr, ptr addrspace(1) %%slot
  store i32 0, ptr %%p
  ret void
}`
	for cause, want := range map[string]string{
		"call void @unknown()": "runs unknown code",
		"store ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr addrspace(1) %slot": "global or local memory: the store in @k lets",
	} {
		options := llopt.Options{Passes: []string{"trace-address-spaces"}, MissedRemarks: regexp.MustCompile("")}
		result, err := llopt.Optimize(t.Context(), "input", fmt.Sprintf(kernel, cause), options)
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Remarks) != 1 || !strings.Contains(result.Remarks[0].Message, want) {
			t.Errorf("after %s: got %v, want a remark with %q", cause, result.Remarks, want)
		}
	}
}
