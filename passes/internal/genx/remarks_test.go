package genx_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

func TestWhatNeedsAPlatformIsRemarkedOn(t *testing.T) {
	const source = `target triple = "spir64"
define <3 x i64> @f(<4 x i64> %v, i64 %x) {
  %sum = add i64 %x, 1
  %slice = shufflevector <4 x i64> %v, <4 x i64> undef, <3 x i32> <i32 1, i32 2, i32 3>
  %r = and <3 x i64> %slice, <i64 1, i64 2, i64 3>
  ret <3 x i64> %r
}`
	for platform, want := range map[target.Platform]string{"": "regions sum-with-carry logic-by-halves", "dg2": ""} {
		result, err := llopt.Optimize(t.Context(), "kernel", source, llopt.Options{
			Settings:      pass.Settings{Platform: platform},
			Passes:        []string{"genx-lower-shuffles", "genx-split-i64"},
			MissedRemarks: regexp.MustCompile("genx"),
		})
		if err != nil {
			t.Fatal(err)
		}
		var rules []string
		for _, remark := range result.Remarks {
			rules = append(rules, remark.Rule)
			if !strings.Contains(remark.Message, "-platform") {
				t.Errorf("%q does not name the flag", remark.Message)
			}
		}
		if got := strings.Join(rules, " "); got != want {
			t.Errorf("-platform=%s misses %q, want %q", platform, got, want)
		}
	}
}
