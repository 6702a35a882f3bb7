package check_test

import (
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/check"
)

// worst compares two modules, given as lines separated by bars.
func worst(t *testing.T, before, after string, options check.Options) (result check.Result) {
	t.Helper()
	lines := strings.NewReplacer("|", "\n")
	for _, r := range compareModules(t, lines.Replace(before), lines.Replace(after), options).Results {
		if r.Verdict > result.Verdict {
			result = r
		}
	}
	return result
}

func TestInterface(t *testing.T) {
	const (
		body   = " @f(i32 %x) {|ret i32 %x|}|"
		plain  = "define i32" + body
		kernel = "define spir_kernel void @k() {|ret void|}|"
	)
	for name, c := range map[string]struct {
		before, after string
		wholeProgram  bool
		want          check.Verdict
	}{
		"a function goes":         {plain, "", false, check.Differs},
		"its body goes":           {plain, "declare i32 @f(i32)", false, check.Differs},
		"it becomes internal":     {plain, "define internal i32" + body, false, check.Differs},
		"it becomes hidden":       {plain, "define hidden i32" + body, false, check.Differs},
		"another convention":      {plain, "define fastcc i32" + body, false, check.Differs},
		"another type":            {plain, "define i32 @f(i32 %x, i32 %y) {|ret i32 %x|}", false, check.Differs},
		"an internal one goes":    {"define internal i32" + body, "", false, check.Agrees},
		"an inline one goes":      {"define linkonce_odr i32" + body, "", false, check.Agrees},
		"only kernels are called": {plain + kernel, kernel, true, check.Agrees},
		"a kernel goes":           {plain + kernel, plain, true, check.Differs},
		"another initializer": {
			"@v = global [2 x i8] c\"ab\"", "@v = global [2 x i8] c\"ac\"", true, check.Differs,
		},
		"the same bytes": {
			"@v = global [2 x i8] c\"ab\"", "@v = global [2 x i8] [i8 97, i8 98]", false, check.Agrees,
		},
		"undef gets a value":  {"@v = global i32 undef", "@v = global i32 4", false, check.Agrees},
		"it becomes constant": {"@v = global i32 4", "@v = constant i32 4", false, check.Differs},
	} {
		got := worst(t, c.before, c.after, check.Options{WholeProgram: c.wholeProgram, Steps: 2000})
		if got.Verdict != c.want {
			t.Errorf("%s: %s (%s%+v), want %s", name, got.Verdict, got.Reason, got.Counterexample, c.want)
		}
	}
}

func TestWhatACompilerMayAssume(t *testing.T) {
	function := func(lines string) string { return "|define i32 @f(i32 %x, ptr %p) {|" + lines + "|}" }
	const (
		heap   = "declare ptr @malloc(i64)|declare void @free(ptr)"
		output = "@s = private constant [3 x i8] c\"a\\0A\\00\"|declare i32 @printf(ptr, ...)|" +
			"declare i32 @putchar(i32)"
		gain    = "@gain = internal global i32 3"
		setGain = gain + "|define void @set() {|store i32 4, ptr @gain|ret void|}"
		getGain = "%g = load i32, ptr @gain|ret i32 %g"
		report  = "declare void @report(i32)"
		fast    = "define fastcc i32 @g() {|ret i32 1|}"
		amd     = "target triple = \"amdgcn-amd-amdhsa\""
	)
	for name, c := range map[string]struct {
		context, before, after string
		want                   check.Verdict
	}{
		"an allocation that stays inside": {
			heap, "%m = call ptr @malloc(i64 4)|store i32 %x, ptr %m|%r = load i32, ptr %m|" +
				"call void @free(ptr %m)|ret i32 %r",
			"ret i32 %x", check.Agrees,
		},
		"one that gets out": {
			heap, "%m = call ptr @malloc(i64 4)|store i32 %x, ptr %m|store ptr %m, ptr %p|ret i32 0",
			"%m = call ptr @malloc(i64 4)|store ptr %m, ptr %p|ret i32 0", check.Differs,
		},
		"another library function": {
			output, "call i32 (ptr, ...) @printf(ptr @s)|ret i32 0", "call i32 @putchar(i32 97)|ret i32 0",
			check.Inconclusive,
		},
		"other output": {
			output, "call i32 @putchar(i32 98)|ret i32 0", "call i32 @putchar(i32 97)|ret i32 0", check.Differs,
		},
		"an unwritten variable": {gain, getGain, "ret i32 3", check.Agrees},
		"a written one":         {setGain, getGain, "ret i32 3", check.Differs},
		"a call made direct": {
			report, "%t = select i1 true, ptr @report, ptr null|call void %t(i32 %x)|ret i32 0",
			"call void @report(i32 %x)|ret i32 0", check.Agrees,
		},
		"the wrong convention": {fast, "%r = call i32 @g()|ret i32 %r", "unreachable", check.Inconclusive},
		"an unknown intrinsic": {
			"", "%r = call i32 @llvm.x86.bmi.pext.32(i32 %x, i32 0)|ret i32 %r", "ret i32 0", check.Inconclusive,
		},
		"address zero": {
			amd, "store i32 %x, ptr addrspace(3) null, align 4|ret i32 0",
			"store i32 %x, ptr addrspace(3) null, align 4096|ret i32 0", check.Agrees,
		},
		"a thread lies in its block": {
			"", "%i = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()|%n = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()|" +
				"%r = urem i32 %i, %n|ret i32 %r",
			"%r = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()|ret i32 %r", check.Agrees,
		},
		"and in its group": {
			amd, "%i = call i32 @llvm.amdgcn.workitem.id.x()|%d = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()|" +
				"%f = getelementptr i8, ptr addrspace(4) %d, i64 4|%s = load i16, ptr addrspace(4) %f|" +
				"%n = zext i16 %s to i32|" +
				"%r = urem i32 %i, %n|ret i32 %r",
			"%r = call i32 @llvm.amdgcn.workitem.id.x()|ret i32 %r", check.Agrees,
		},
	} {
		got := worst(t, c.context+function(c.before), c.context+function(c.after), check.Options{Steps: 4000})
		if got.Verdict != c.want {
			t.Errorf("%s: %s (%s%+v), want %s", name, got.Verdict, got.Reason, got.Counterexample, c.want)
		}
	}
}

func TestAChangedTableChangesItsReaders(t *testing.T) {
	module := func(last string) string {
		return "@table = private constant [2 x i32] [i32 5, i32 " + last + "]|define i32 @f(i1 %c) {|" +
			"%i = zext i1 %c to i32|" +
			"%p = getelementptr i32, ptr @table, i32 %i|%v = load i32, ptr %p|ret i32 %v|}"
	}
	got := worst(t, module("6"), module("7"), check.Options{})
	if got.Verdict != check.Differs || got.Function != "@f" {
		t.Errorf("%s %s (%s)", got.Function, got.Verdict, got.Reason)
	}
}

func TestAttributesThatRuleOutWrites(t *testing.T) {
	module := func(attribute string) string {
		return "define void @f(ptr %p) " + attribute + " {|store i32 1, ptr %p|ret void|}"
	}
	if got := worst(t, module(""), module("memory(read)"), check.Options{}); got.Verdict != check.Differs {
		t.Errorf("%s (%s)", got.Verdict, got.Reason)
	}
}

// A callee that never returns in time is not run, so its caller's change can still be judged.
func TestLongCalleesAreSummarized(t *testing.T) {
	module := func(stored string) string {
		return "define void @spin(ptr %p) {|br label %l|l:|" + strings.Repeat("store volatile i32 0, ptr %p|",
			120) + "br label %l|}|" +
			"define void @f(i32 %x) {|%inner = alloca i32|%outer = alloca ptr|store ptr %inner, ptr %outer|" +
			"%v = " + stored +
			"|store i32 %v, ptr %inner|call void @spin(ptr %outer)|ret void|}"
	}
	before := module("add i32 %x, %x")
	if got := worst(t, before, module("shl i32 %x, 1"), check.Options{Steps: 4000}); got.Verdict != check.Agrees {
		t.Errorf("a right change: %s (%s)", got.Verdict, got.Reason)
	}
	if got := worst(t, before, module("shl i32 %x, 2"), check.Options{Steps: 4000}); got.Verdict != check.Inconclusive {
		t.Errorf("a wrong change: %s", got.Verdict)
	}
}

func TestHugeValuesAreInconclusive(t *testing.T) {
	for _, huge := range []string{"[400000000 x i32]", "[16000 x [16000 x [16000 x {}]]]", "<1024 x i16384>",
		"x86_mmx"} {
		module := func(result string) string {
			return "define i32 @f(ptr %p) {|%v = load volatile " + huge + ", ptr %p|ret i32 " + result + "|}"
		}
		if got := worst(t, module("1"), module("2"), check.Options{}); got.Verdict != check.Inconclusive {
			t.Errorf("%s: %s", huge, got.Verdict)
		}
	}
}
