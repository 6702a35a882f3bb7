package cleanup_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/passtest"
)

// variablesInFlow makes a function that loads and stores three variables in
// random control flow, loops with several entries included. It runs out of fuel.
func variablesInFlow(r *rand.Rand) string {
	const blocks = 9
	var text strings.Builder
	text.WriteString("define i32 @f(i32 noundef %seed) {\n%hash = alloca i32\n%fuel = alloca i32\nstore i32 %seed, ptr %hash\nstore i32 12, ptr %fuel\n")
	for v := range 3 {
		fmt.Fprintf(&text, "%%v%d = alloca i32\nstore i32 %d, ptr %%v%[1]d\n", v, v)
	}
	text.WriteString("br label %b0\n")
	for b := range blocks {
		body := "bN:\n%hN = load i32, ptr %hash\n%xN = load i32, ptr " + []string{"%fuel", "%fuel", "%fuel", "%v0", "%v1", "%v2"}[r.IntN(6)] +
			"\n%mN = mul i32 %hN, 31\n%sN = add i32 %mN, %xN\nstore i32 %sN, ptr %hash\n"
		if r.IntN(2) == 0 {
			body += fmt.Sprintf("store i32 %%mN, ptr %%v%d\n", r.IntN(3))
		}
		body += "%fN = load i32, ptr %fuel\n%gN = sub i32 %fN, 1\nstore i32 %gN, ptr %fuel\n%bitN = and i32 %sN, 4\n" +
			"%setN = icmp ne i32 %bitN, 0\n%leftN = icmp sgt i32 %gN, 0\n%cN = and i1 %setN, %leftN\n"
		fmt.Fprintf(&text, "%sbr i1 %%c%d, label %%b%d, label %%b%d\n", strings.ReplaceAll(body, "N", fmt.Sprint(b)), b, r.IntN(blocks), b+1+r.IntN(min(blocks-b, 2)))
	}
	fmt.Fprintf(&text, "b%d:\n%%result = load i32, ptr %%hash\nret i32 %%result\n}\n", blocks)
	return text.String()
}

var removedAlloca = regexp.MustCompile(`(?m)^-.* = alloca`)

func TestMem2RegKeepsBehaviourInAnyFlow(t *testing.T) {
	for seed := range uint64(16) {
		source := variablesInFlow(rand.New(rand.NewPCG(seed, 0)))
		diff := passtest.Diff(t, source, llopt.Options{Passes: []string{"mem2reg"}, Check: true})
		if len(removedAlloca.FindAllString(diff, -1)) != 5 || t.Failed() {
			t.Fatalf("seed %d: not all five variables were promoted, or not rightly:\n%s", seed, diff)
		}
	}
}
