package private_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/llopt"
)

func TestEachPrivateAccessIsExplained(t *testing.T) {
	const head = "target triple = \"nvptx64\"\ndeclare void @external(ptr)\ndefine void @f(i32 %i) {\n"
	const access = "\n%p = getelementptr inbounds i32, ptr %a, i32 %i\nstore i32 %i, ptr %p\nret void\n}"
	for _, c := range []struct{ start, want string }{
		{"%a = alloca [200 x i32]", "it takes 800 bytes; shrink it"},
		{"%a = alloca [16 x i32]", "choosing among its elements would take 31 instructions, in place of 1 accesses"},
		{"%a = alloca [2 x i32]\ncall void @external(ptr %a)", "whose body is not here"},
		{"%a = alloca i32, i32 %i", "it is allocated at run time"},
	} {
		source := head + c.start + access
		options := llopt.Options{MissedRemarks: regexp.MustCompile(""), Census: true}
		result, err := llopt.Optimize(t.Context(), "input", source, options)
		if err != nil {
			t.Fatal(err)
		}
		if len(result.Remarks) != 1 || !strings.Contains(result.Remarks[0].Message, c.want) {
			t.Errorf("after %s: got %v, want one remark with %q", c.start, result.Remarks, c.want)
		}
		if got := result.After.Total; got.Private != 1 || got.Generic != 0 {
			t.Errorf("after %s the census has %+v, want one private access", c.start, got)
		}
	}
}
