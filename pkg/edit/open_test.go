package edit_test

import (
	"testing"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// closedBody has a call, whose struct an open body shares with the snapshot.
func closedBody(t *testing.T) *edit.Func {
	t.Helper()
	f := openBody(t, "%y = add i32 %x, 1|%z = call i32 @f(i32 %y, i1 %c), !note !0|ret i32 %z")
	f.Close()
	return f
}

func TestABriefOpeningWithoutEditsKeepsTheStructs(t *testing.T) {
	f := closedBody(t)
	call := f.IR.Blocks[0].Insts[1]
	f.OpenBriefly()
	f.Close()
	if f.IR.Blocks[0].Insts[1] != call {
		t.Error("the call was built anew")
	}
	requireBody(t, f, "%y = add i32 %x, 1|%z = call i32 @f(i32 %y, i1 %c), !note !0|ret i32 %z")
}

func TestEditsAfterABriefOpeningLast(t *testing.T) {
	f := closedBody(t)
	f.OpenBriefly()
	call := f.Find(op.Call)[0]
	call.SetAttachment("note", nil)
	f.Find(op.Add)[0].Replace(f.Params[0])
	requireBody(t, f, "%z = call i32 @f(i32 %x, i1 %c)|ret i32 %z")
}
