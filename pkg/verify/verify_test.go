package verify_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/verify"
)

// in puts lines, separated by bars, into a function.
func in(lines string) string {
	return "define i32 @f(i32 %x, i1 %c, ptr %p) {\nentry:\n" + strings.ReplaceAll(lines, "|", "\n") + "\n}\n"
}

// complaint returns the verifier's message, as "line: message".
func complaint(t *testing.T, source string) (line int, message string) {
	t.Helper()
	file, err := irtext.Read("input", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	invalid, ok := errors.AsType[*verify.Error](verify.Module(file.Module, 0))
	if !ok {
		return 0, ""
	}
	return file.ErrorAt(invalid.Global, invalid.Inst, invalid.Message).Line, invalid.Message
}

func TestBrokenRules(t *testing.T) {
	const diamond = "br i1 %c, label %a, label %b|a:|%y = add i32 %x, 1|br label %b|b:|"
	for _, c := range []struct {
		source string
		line   int
		want   string
	}{
		{in("%a = add i32 %b, 1|%b = add i32 %x, 1|ret i32 %a"), 3, "%b is used before it is defined"},
		{in("%a = add i32 %a, 1|ret i32 %a"), 3, "%a is used before it is defined"},
		{in(diamond + "ret i32 %y"), 8, "%y is not defined on every path"},
		{in(diamond + "%v = phi i32 [ %y, %entry ], [ 0, %a ]|ret i32 %v"), 8, "%y is not defined on every path"},
		{in(diamond + "%v = phi i32 [ %y, %a ]|ret i32 %v"), 8, "this phi has 1 entries, but 2 edges"},
		{in(diamond + "%v = phi i32 [ %y, %a ], [ 0, %b ]|ret i32 %v"), 8, "do not match the edges"},
		{in(diamond + "%z = add i32 %x, 2|%v = phi i32 [ %y, %a ], [ 0, %entry ]|ret i32 %v"), 9, "a phi must come before"},
		{in("br i1 %c, label %b, label %b|b:|%v = phi i32 [ 0, %entry ], [ 1, %entry ]|ret i32 %v"), 5, "two different values"},
		{in("br label %entry"), 3, "the entry block"},
		{in("ret i1 %c"), 3, "the returned value has type i1, not i32"},
		{in("switch i32 %x, label %b [ i32 1, label %b i32 1, label %b ]|b:|ret i32 0"), 3, "distinct"},
		{in("%v = load atomic i32, ptr %p release, align 4|ret i32 %v"), 3, "a load cannot release"},
		{in("%v = load i32, ptr %p, !range !{i64 0, i64 1}|ret i32 %v"), 3, "!range"},
		{in("%v = select nnan i1 %c, i32 0, i32 1|ret i32 %v"), 3, "fast-math flags"},
		{in("%v = call i32 @f(i32 nonnull %x, i1 %c, ptr %p)|ret i32 %v"), 3, "nonnull does not suit the type i32"},
		{in("%v = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)|ret i32 %v") + "declare i32 @llvm.ctlz.i32(i32, i1 immarg)", 3, "immarg"},
		{in("%v = invoke i32 %p() to label %a unwind label %a|a:|ret i32 0"), 3, "exception pad"},
		{"\ndeclare float @llvm.fabs.f32(double)", 2, "llvm.fabs cannot have the type"},
		{"declare i8 @llvm.dbg.value(metadata, metadata, metadata)", 1, "a debug intrinsic"},
		{"declare internal void @g()", 1, "a declaration cannot be internal"},
		{"@a = alias i8, ptr @b\n@b = alias i8, ptr @a", 1, "leads back to itself"},
	} {
		if line, message := complaint(t, c.source); line != c.line || !strings.Contains(message, c.want) {
			t.Errorf("%s\ngives line %d: %s\nwant line %d: %s", c.source, line, message, c.line, c.want)
		}
	}
}

func TestOddButValid(t *testing.T) {
	for _, source := range []string{
		in("ret i32 0|dead:|%a = add i32 %a, 1|br label %dead"),
		in("br i1 %c, label %b, label %b|b:|%v = phi i32 [ 1, %entry ], [ 1, %entry ]|ret i32 %v"),
		"declare i32 @llvm.genx.GenISA.WaveShuffleIndex.odd.suffix(i32, i32)\ndeclare float @llvm.genx.GenISA.bfrev(i8, i8)",
	} {
		if _, message := complaint(t, source); message != "" {
			t.Errorf("%s\ngives %s", source, message)
		}
	}
}
