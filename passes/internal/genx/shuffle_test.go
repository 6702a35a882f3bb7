package genx_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

// randomMask strings together runs with small strides, and leaves some lanes undefined.
func randomMask(random *rand.Rand, length, width int) []int {
	var mask []int
	for len(mask) < length {
		lane := random.IntN(2 * width)
		stride := []int{-1, 0, 1, 1, 1, 2}[random.IntN(6)]
		for n := 1 + random.IntN(length); n > 0 && 0 <= lane && lane < 2*width; n, lane = n-1, lane+stride {
			mask = append(mask, lane)
			if random.IntN(8) == 0 {
				mask[len(mask)-1] = -1
			}
		}
	}
	return mask[:length]
}

func TestLoweredShufflesGiveTheSameLanes(t *testing.T) {
	const functions = 200
	random := rand.New(rand.NewPCG(3, 4))
	var source strings.Builder
	for n := range functions {
		lane := []string{"i1", "i8", "i24", "i32", "float", "i64"}[random.IntN(6)]
		width, length := 1+random.IntN(8), 1+random.IntN(12)
		in := fmt.Sprintf("<%d x %s>", width, lane)
		out := fmt.Sprintf("<%d x %s>", length, lane)
		fmt.Fprintf(&source, "define %s @f%d(%s %%x, %[3]s %%y) {\n  %%r = shufflevector %[3]s %%x, %[3]s %s, %s\n  ret %[1]s %%r\n}\n",
			out, n, in, []string{"%y", "%y", "%x", "zeroinitializer", "undef"}[random.IntN(5)], irx.MaskOf(randomMask(random, length, width)).String())
	}
	options := llopt.Options{Settings: pass.Settings{Platform: "dg2"}, Passes: []string{"genx-lower-shuffles"}, Check: true, VerifyEach: true}
	result, err := llopt.Optimize(t.Context(), "shuffles", source.String(), options)
	if err != nil {
		t.Fatal(err)
	}
	if tally := result.Check.Tally(); tally.Agree != functions || strings.Contains(result.Text(), "shufflevector") {
		t.Errorf("every shuffle should be lowered and checked, but %s\n%s", tally, result.Text())
	}
}
