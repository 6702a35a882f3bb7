package llopt_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/verify"
)

// impatient is a context that is cancelled once it has been asked often enough.
type impatient struct {
	context.Context
	patience, asked atomic.Int64
}

func (c *impatient) Err() error {
	if c.asked.Add(1) > c.patience.Load() {
		return context.Canceled
	}
	return nil
}

func TestReaderAndVerifierStopInsideAFunction(t *testing.T) {
	const insts = 1000
	source := "define void @f() {\n" + strings.Repeat("fence seq_cst\n", insts) + "ret void\n}"
	m := must(irtext.Parse("input", source))
	for name, work := range map[string]func(ctx context.Context) error{
		"verifier": func(ctx context.Context) error { return verify.ModuleContext(ctx, m, 1) },
		"reader": func(ctx context.Context) error {
			_, err := irtext.Reader{}.Read(ctx, "input", source)
			return err
		},
	} {
		for _, patience := range []int64{0, 3, insts / 2} {
			ctx := &impatient{Context: t.Context()}
			ctx.patience.Store(patience)
			if err := work(ctx); !errors.Is(err, context.Canceled) || ctx.asked.Load() > patience+10 {
				t.Errorf("the %s, cancelled after %d steps, took %d and gave %v", name, patience, ctx.asked.Load(), err)
			}
		}
	}
}
