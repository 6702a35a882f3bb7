package edit_test

import (
	"strings"
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/verify"
)

func parse(t *testing.T, text string) *ir.Module {
	t.Helper()
	raw, err := irtext.Parse("input", text)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func openModule(t *testing.T, text string) *edit.Module {
	t.Helper()
	raw := parse(t, text)
	machine, err := target.Of(raw, "")
	if err != nil {
		t.Fatal(err)
	}
	return edit.Open(raw, machine, 1)
}

// requireModule compares m, which must be valid, with a text, whatever its spacing.
func requireModule(t *testing.T, m *edit.Module, want string) {
	t.Helper()
	m.Sync()
	if err := verify.Module(m.IR, 1); err != nil {
		t.Error(err)
	}
	want = irtext.String(parse(t, want))
	if got := irtext.String(m.IR); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func bodyOf(m *edit.Module, name string) *edit.Func { return m.Func(m.Lookup(name).(*ir.Func)) }

func TestAddGlobalTakesAFreeName(t *testing.T) {
	for _, pointer := range []string{"ptr addrspace(3)", "i32 addrspace(3)*"} {
		m := openModule(t, "define "+pointer+" @v() { ret "+pointer+" null }")
		added := ir.NewGlobalDef("v", irx.I32(7))
		added.AddrSpace = 3
		m.AddGlobal(added)
		if m.Lookup("v.1") != constant.Constant(added) {
			t.Error("the variable cannot be looked up")
		}
		bodyOf(m, "v").Entry().Terminator().SetOperand(0, added)
		requireModule(t, m, "@v.1 = addrspace(3) global i32 7\ndefine "+pointer+" @v() { ret "+pointer+" @v.1 }")
	}
}

func TestRenameFreesTheOldNameAndChangesWhatACallMeans(t *testing.T) {
	const text = `@VARIABLE = global ptr @USER
		declare float @CALLEE(float)
		define float @USER(float %x) { %y = call float @CALLEE(float %x)  ret float %y }`
	m := openModule(t, text)
	call := bodyOf(m, "USER").Find(op.Call)[0]
	m.Rename(m.Lookup("CALLEE"), "llvm.fabs.f32")
	m.Rename(m.Lookup("VARIABLE"), "CALLEE")
	m.Rename(m.Lookup("USER"), "CALLEE")
	if m.Lookup("USER") != nil || m.Lookup("VARIABLE") != nil {
		t.Error("an old name is still taken")
	}
	if !call.IsRemovable() {
		t.Error("the call is not taken for one of an intrinsic")
	}
	renamed := strings.NewReplacer("CALLEE", "llvm.fabs.f32", "VARIABLE", "CALLEE", "USER", "CALLEE.1")
	requireModule(t, m, renamed.Replace(text))
}

func TestLocalLinkageDropsVisibility(t *testing.T) {
	m := openModule(t, `@a = hidden global i32 0
		@b = hidden global i32 0
		define dllexport void @f() { ret void }`)
	m.SetLinkage(m.Lookup("a"), enum.LinkagePrivate)
	m.SetLinkage(m.Lookup("b"), enum.LinkageWeak)
	m.SetLinkage(m.Lookup("f"), enum.LinkageInternal)
	requireModule(t, m, `@a = private global i32 0
		@b = weak hidden global i32 0
		define internal void @f() { ret void }`)
}

func TestReplaceGlobalsReachesEveryMention(t *testing.T) {
	const text = `@old = global i64 0
		@new = global i64 0
		@table = global { [1 x ptr], i64 } { [1 x ptr] [ptr @USED], i64 ptrtoint (ptr @USED to i64) }
		@other = alias i64, ptr @USED
		declare void @before(...)
		declare void @after(...)
		define void @f() personality ptr @CALLED {
			call void (...) @CALLED(ptr getelementptr (i8, ptr @USED, i64 4)) [ "tag"(ptr @USED) ]
			ret void
		}
		!named = !{!0}
		!0 = !{ptr @USED, !{ptr @CALLED}}`
	m := openModule(t, strings.NewReplacer("USED", "old", "CALLED", "before").Replace(text))
	m.ReplaceGlobals(map[constant.Constant]constant.Constant{
		m.Lookup("old"):    m.Lookup("new"),
		m.Lookup("before"): m.Lookup("after"),
	})
	requireModule(t, m, strings.NewReplacer("USED", "new", "CALLED", "after").Replace(text))
}

func TestEraseLeavesNoMention(t *testing.T) {
	m := openModule(t, `@v = internal global ptr @gone
		@a = internal alias ptr, ptr @v
		define internal ptr @gone() { ret ptr @a }
		define void @kept() !dbg !0 { #dbg_value(ptr getelementptr (i8, ptr @v, i64 1), !0, !0, !0)  ret void }
		!0 = !{ptr @gone, ptr @kept, !{ptr @v}}`)
	m.Erase(m.Lookup("v"), m.Lookup("a"), m.Lookup("gone"))
	if m.Lookup("v") != nil || m.Lookup("gone") != nil || len(m.Definitions()) != 1 {
		t.Error("the module still knows what was erased")
	}
	requireModule(t, m, `define void @kept() !dbg !0 { #dbg_value(ptr undef, !0, !0, !0)  ret void }
		!0 = !{null, ptr @kept, !{null}}`)
}

func TestParametersAndArgumentsComeAndGo(t *testing.T) {
	for _, pointer := range []string{"ptr", "i8*"} {
		inDialect := strings.NewReplacer("POINTER", pointer).Replace
		m := openModule(t, inDialect(`define internal i8 @f(i32 %unused, POINTER nonnull %x) { ret i8 0 }
			define i8 @g(POINTER %p, i8 %y) {
				%r = call i8 @f(i32 noundef 1, POINTER nonnull %p) [ "tag"(i32 2) ]
				ret i8 %r
			}`))
		f, g := bodyOf(m, "f"), bodyOf(m, "g")
		call := g.Find(op.Call)[0]
		f.Entry().Terminator().SetOperand(0, f.AddParam("x", types.I8, enum.ParamAttrZeroExt))
		call.AddArg(g.Params[1], enum.ParamAttrZeroExt)
		isFirst := func(n int) bool { return n == 0 }
		f.RemoveParams(isFirst)
		call.RemoveArgs(isFirst)
		if call.Direct() != f.IR || f.Params[1].Index() != 1 || g.Params[1].NumUses() != 1 {
			t.Error("the call and the function do not fit each other")
		}
		requireModule(t, m, inDialect(`define internal i8 @f(POINTER nonnull %x, i8 zeroext %x1) { ret i8 %x1 }
			define i8 @g(POINTER %p, i8 %y) {
				%r = call i8 @f(POINTER nonnull %p, i8 zeroext %y) [ "tag"(i32 2) ]
				ret i8 %r
			}`))
	}
}

func TestCasesComeAndGo(t *testing.T) {
	m := openModule(t, `define i32 @f(i32 %x) {
		a: switch i32 %x, label %b [ i32 1, label %c  i32 2, label %c ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}
		b: br label %c
		c: %r = phi i32 [ 5, %a ], [ 5, %a ], [ 6, %b ]  ret i32 %r
	}`)
	choice := bodyOf(m, "f").Entry().Terminator()
	other := choice.Targets()[0]
	choice.AddCase(irx.I32(3), other)
	if len(other.Preds()) != 2 || choice.Attachment("prof") != nil {
		t.Error("the new edge is missing, or has no weight where the others do")
	}
	choice.RemoveCases(func(n int) bool { return n == 1 })
	requireModule(t, m, `define i32 @f(i32 %x) {
		a: switch i32 %x, label %b [ i32 2, label %c  i32 3, label %b ]
		b: br label %c
		c: %r = phi i32 [ 5, %a ], [ 6, %b ]  ret i32 %r
	}`)
}
