package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/op"
)

func TestCloseLoopsAddsNoPhiForEveryValueAndExit(t *testing.T) {
	const n = 200
	var values, exits, uses strings.Builder
	for k := range n {
		fmt.Fprintf(&values, "%%v%d = load volatile i1, ptr %%p\n", k)
		fmt.Fprintf(&exits, "b%d: br i1 %%v%[1]d, label %%e%[1]d, label %%b%d\ne%[1]d: br label %%end\n", k, k+1)
		fmt.Fprintf(&uses, "store volatile i1 %%v%d, ptr %%p\n", k)
	}
	f := irtest.Func(t, fmt.Sprintf("define void @f(ptr %%p) {\nbr label %%loop\nloop:\n%sbr label %%b0\n%s"+
		"b%d: br label %%loop\nend:\n%sret void\n}", &values, &exits, n, &uses))
	flow.CloseLoops(f, func(*edit.Inst) bool { return true })
	if phis := len(f.Find(op.Phi)); phis == 0 || phis > n*n/10 {
		t.Errorf("%d phis for %d values and as many exits", phis, n)
	}
}
