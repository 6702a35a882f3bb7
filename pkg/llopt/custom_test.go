package llopt_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

const increment = `define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %v = load i32, ptr %slot
  %a = add i32 %v, 1
  ret i32 %a
}`

// withCustom runs passes on increment, among them p, and returns the output.
func withCustom(t *testing.T, p *pass.Pass, names ...string) string {
	t.Helper()
	p.Name = "p"
	options := llopt.Options{Custom: []*pass.Pass{p}, Passes: names, VerifyEach: true}
	result, err := llopt.Optimize(t.Context(), "t.ll", increment, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Text()
}

func onAdd(rewrite func(i *edit.Inst) edit.Value) *pass.Pass {
	rule := &pass.Rule{Name: "r", On: []op.Code{op.Add}}
	rule.Rewrite = func(_ *pass.Context, i *edit.Inst) edit.Value { return rewrite(i) }
	return &pass.Pass{Rules: []*pass.Rule{rule}}
}

func wantLines(t *testing.T, text string, lines ...string) {
	t.Helper()
	if want := strings.Join(lines, "\n  "); !strings.Contains(text, want) {
		t.Errorf("want\n  %s\nin\n%s", want, text)
	}
}

func TestEditsOfLLIRStructsLast(t *testing.T) {
	setSeven := func(m *ir.Module) {
		for _, inst := range m.Funcs[0].Blocks[0].Insts {
			if add, ok := inst.(*ir.InstAdd); ok {
				add.Y = constant.NewInt(types.I32, 7)
			}
		}
	}
	for _, p := range []*pass.Pass{
		{LLIR: func(_ *pass.Context, m *ir.Module) { setSeven(m) }},
		{Module: func(_ *pass.Context, m *edit.Module) {
			setSeven(m.IR)
			m.Funcs()[0].Touch()
		}},
	} {
		wantLines(t, withCustom(t, p, "p", "mem2reg"), "%a = add i32 %x, 7")
		wantLines(t, withCustom(t, p, "mem2reg", "p", "dce"), "%a = add i32 %x, 7")
	}
}

func TestLaterPassesSeeAFunctionThatLLIRAdded(t *testing.T) {
	p := &pass.Pass{LLIR: func(_ *pass.Context, m *ir.Module) {
		x := ir.NewParam("x", types.I8)
		entry := m.NewFunc("g", types.I8, x).NewBlock("entry")
		entry.NewMul(x, x)
		entry.NewRet(x)
	}}
	wantLines(t, withCustom(t, p, "p", "dce"), "entry:", "ret i8 %x")
}

func TestAPassCanPrintItsWork(t *testing.T) {
	var printed []string
	withCustom(t, onAdd(func(i *edit.Inst) edit.Value {
		product := edit.Before(i).BinaryInt(op.Mul, i.Operand(0), 3)
		printed = []string{fmt.Sprint(i), fmt.Sprint(product), fmt.Sprint(i.Block()), irtext.FuncString(i.Func().IR)}
		return product
	}), "p")
	if printed[0] != "%a = add i32 %v, 1" || printed[1] != "%1 = mul i32 %v, 3" {
		t.Errorf("the instructions print as %q", printed[:2])
	}
	wantLines(t, printed[2], printed[1], printed[0])
	wantLines(t, printed[3], "define i32 @f(i32 %x) {\n0:", "%slot = alloca i32")
	wantLines(t, printed[3], printed[1], printed[0])
}

func TestARewriteMayReturnItsInstruction(t *testing.T) {
	wantLines(t, withCustom(t, onAdd(func(i *edit.Inst) edit.Value {
		i.SetFlags(op.NSW)
		return i
	}), "p"), "%a = add nsw i32 %v, 1", "ret i32 %a")
}

func TestARewriteMayWrapItsInstruction(t *testing.T) {
	for _, place := range []func(*edit.Inst) *edit.Builder{edit.After, edit.Before} {
		wantLines(t, withCustom(t, onAdd(func(i *edit.Inst) edit.Value {
			b := place(i)
			return b.Not(b.Freeze(i))
		}), "p"), "%a = add i32 %v, 1", "%1 = freeze i32 %a", "%2 = xor i32 %1, -1", "ret i32 %2")
	}
}

func TestCancellingEndsAPassThatWouldNot(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rule := &pass.Rule{Name: "r"}
	endless := &pass.Pass{Name: "p", Rules: []*pass.Rule{rule}, Func: func(c *pass.Context, f *edit.Func) {
		for c.BeginIn(rule, f) {
			cancel()
		}
	}}
	_, err := llopt.Optimize(ctx, "t.ll", increment, llopt.Options{Custom: []*pass.Pass{endless}, Passes: []string{"p"}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
