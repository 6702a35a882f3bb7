package llopt_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/check"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// runWrong runs, between two sound passes, one that mistreats the last instruction of some kind.
func runWrong(t *testing.T, body string, code op.Code, mistreat func(*edit.Inst), options llopt.Options) error {
	t.Helper()
	options.Passes = []string{"dce", "wrong", "dce"}
	options.Custom = []*pass.Pass{{Name: "wrong", Func: func(_ *pass.Context, f *edit.Func) {
		found := f.Find(code)
		mistreat(found[len(found)-1])
	}}}
	_, err := llopt.Optimize(t.Context(), "input", `target triple = "spir64"
@tile = internal addrspace(3) global [3 x i32] undef, align 16
declare void @_Z7barrierj(i32)
define i32 @f(i32 %x, <2 x i32> %v) {
`+strings.ReplaceAll(body, "|", "\n")+"\n}", options)
	return err
}

func TestWrongPassesAreCaught(t *testing.T) {
	for name, c := range map[string]struct {
		body     string
		code     op.Code
		mistreat func(*edit.Inst)
		want     string
	}{
		"a kept nsw": {"%a = add i32 %x, 1|%b = add nsw i32 %a, 1|ret i32 %b", op.Add, func(i *edit.Inst) {
			i.SetOperand(0, i.Func().Params[0])
			i.SetOperand(1, irx.I32(2))
		}, "after:  the return with poison"},
		"swapped lanes": {"%e = extractelement <2 x i32> %v, i32 0|ret i32 %e", op.ExtractElement, func(i *edit.Inst) {
			i.SetOperand(1, irx.I32(1))
		}, "input:  %v = <"},
		"a wrong address space": {"%g = addrspacecast ptr addrspace(3) @tile to ptr addrspace(4)|%l = load i32, ptr addrspace(4) %g|ret i32 %l", op.Load, func(i *edit.Inst) {
			i.SetOperand(0, edit.Before(i).Cast(op.AddrSpaceCast, i.Operand(0), irx.Ptr(1)))
		}, "reaches local memory, at @tile+0, through a global pointer"},
		"a load widened past its object": {"%l = load i32, ptr addrspace(3) @tile|ret i32 %l", op.Load, func(i *edit.Inst) {
			b := edit.Before(i)
			i.Replace(b.ExtractElement(b.Load(irx.VectorType(4, types.I32), i.Address(), 4), irx.I32(0)))
		}, "touches 16 bytes at offset 0 of @tile, out of bounds"},
		"a store moved over a barrier": {"store i32 %x, ptr addrspace(3) @tile|call void @_Z7barrierj(i32 1)|ret i32 0", op.Store, func(i *edit.Inst) {
			i.MoveAfter(i.Next())
		}, "by the call of barrier it writes, at @tile+0"},
	} {
		t.Run(name, func(t *testing.T) {
			err := runWrong(t, c.body, c.code, c.mistreat, llopt.Options{Check: true})
			if found, ok := errors.AsType[*check.Difference](err); !ok || found.Pass != "wrong" || found.Function != "@f" || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v\nwant %s", err, c.want)
			}
		})
	}
}

func TestFaultsNameThePassAndFunction(t *testing.T) {
	for want, mistreat := range map[string]func(*edit.Inst){
		"which ret still uses":    (*edit.Inst).Erase,
		"its output is not valid": func(i *edit.Inst) { i.SetOperand(1, irx.Bool(true)) },
	} {
		err := runWrong(t, "%a = add i32 %x, 1|ret i32 %a", op.Add, mistreat, llopt.Options{})
		if fault, ok := errors.AsType[*pass.Fault](err); !ok || fault.Pass != "wrong" || fault.Function != "f" || !strings.Contains(fault.Cause, want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
