package edit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/verify"
)

func openBody(t *testing.T, lines string) *edit.Func {
	t.Helper()
	raw, err := irtext.Parse("input", "define i32 @f(i32 %x, i1 %c) {\n"+strings.ReplaceAll(lines, "|", "\n")+"\n}\ndeclare void @g()\n!0 = !{}")
	if err != nil {
		t.Fatal(err)
	}
	machine, _ := target.Of(raw, "")
	return edit.Open(raw, machine, 1).Funcs()[0]
}

// requireBody compares f, which must be valid, with lines separated by bars.
func requireBody(t *testing.T, f *edit.Func, want string) {
	t.Helper()
	f.Module.Sync()
	if err := verify.Module(f.Module.IR, 1); err != nil {
		t.Error(err)
	}
	var got []string
	for line := range strings.Lines(irtext.FuncString(f.IR)) {
		line, _, _ = strings.Cut(line, ";")
		if strings.TrimSpace(line) != "" {
			got = append(got, strings.TrimSpace(line))
		}
	}
	if text := strings.Join(got[1:len(got)-1], "|"); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestDebugRecordsFollowAValueWithoutUsingIt(t *testing.T) {
	f := openBody(t, "%1 = add i32 %x, 0|#dbg_value(i32 %1, !0, !0, !0)|%2 = mul i32 %1, %1|#dbg_value(i32 %2, !0, !0, !0)|%3 = sub i32 %1, 1|ret i32 %3")
	add, mul := f.Find(op.Add)[0], f.Find(op.Mul)[0]
	if add.NumUses() != 3 || len(add.Users()) != 2 || !mul.IsDead() || add.Next() != mul {
		t.Errorf("the add has %d uses by %d users", add.NumUses(), len(add.Users()))
	}
	add.Replace(f.Params[0])
	mul.Erase()
	requireBody(t, f, "#dbg_value(i32 %x, !0, !0, !0)|#dbg_value(i32 undef, !0, !0, !0)|%1 = sub i32 %x, 1|ret i32 %1")
}

func TestBundleOperandsAreUses(t *testing.T) {
	f := openBody(t, `%y = add i32 %x, 0|call void @g() [ "tag"(i32 %y) ]|ret i32 0`)
	f.Find(op.Add)[0].Replace(f.Params[0])
	requireBody(t, f, `call void @g() [ "tag"(i32 %x) ]|ret i32 0`)
}

func TestBuilderFoldsAndNames(t *testing.T) {
	f := openBody(t, "%y = add i32 %x, 1, !dbg !0|ret i32 %y")
	add := f.Find(op.Add)[0]
	b := edit.Before(add)
	six := b.Binary(op.Mul, irx.I32(2), b.Cast(op.ZExt, irx.Int(types.I8, 3), types.I32))
	add.SetOperand(1, b.Named("y").With(op.NSW).Binary(op.Shl, f.Params[0], six))
	requireBody(t, f, "%y1 = shl nsw i32 %x, 6, !dbg !0|%y = add i32 %x, %y1, !dbg !0|ret i32 %y")
}

func TestSplittingKeepsPhisRight(t *testing.T) {
	f := openBody(t, "a:|%y = add i32 %x, 1|br i1 %c, label %b, label %b|b:|%v = phi i32 [ %y, %a ], [ %y, %a ]|ret i32 %v")
	branch := f.Entry().Terminator()
	branch.SplitBefore("tail")
	branch.SplitEdge(0, "edge")
	requireBody(t, f, "a:|%y = add i32 %x, 1|br label %tail|tail:|br i1 %c, label %edge, label %b|edge:|br label %b|b:|%v = phi i32 [ %y, %edge ], [ %y, %tail ]|ret i32 %v")
}

func TestOrderSurvivesManyInsertionsAtOnePlace(t *testing.T) {
	f := openBody(t, "%y = add i32 %x, 1|ret i32 %y")
	for range 500 {
		edit.After(f.Entry().First()).Neg(f.Params[0])
	}
	insts := slices.Collect(f.Insts())
	for n := 1; n < len(insts); n++ {
		if !insts[n-1].Precedes(insts[n]) || insts[n].Precedes(insts[n-1]) {
			t.Fatalf("instructions %d and %d are out of order", n-1, n)
		}
	}
}

func TestEraseIfDeadStopsAtEffects(t *testing.T) {
	f := openBody(t, "%p = alloca i32|%v = load volatile i32, ptr %p|%a = add i32 %v, 1|%b = sdiv i32 %a, %a|ret i32 0")
	edit.EraseIfDead(f.Find(op.SDiv)[0])
	requireBody(t, f, "%p = alloca i32|%v = load volatile i32, ptr %p|ret i32 0")
}
