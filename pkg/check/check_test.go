package check_test

import (
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/check"
	"github.com/llopt/llopt/pkg/irtext"
)

const preamble = `target triple = "spir64"
declare void @unknown(i32)
declare i32 @pure(i32) readnone
declare void @fill(ptr)
define i32 @f(i32 %x, float %a, float %b, ptr %p, ptr %q, ptr noalias dereferenceable(8) %own) {
`

// compare checks two bodies, given as lines separated by bars.
func compare(t *testing.T, before, after string, options check.Options) check.Result {
	t.Helper()
	wrap := func(lines string) string { return preamble + strings.ReplaceAll(lines, "|", "\n") + "\n}" }
	return compareModules(t, wrap(before), wrap(after), options).Results[0]
}

func compareModules(t *testing.T, before, after string, options check.Options) *check.Report {
	t.Helper()
	old, err := irtext.Parse("before", before)
	if err != nil {
		t.Fatal(err)
	}
	fresh, err := irtext.Parse("after", after)
	if err != nil {
		t.Fatal(err)
	}
	report, err := check.Modules(t.Context(), old, fresh, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestVerdicts(t *testing.T) {
	const (
		bits     = "|%i = bitcast float %r to i32|ret i32 %i"
		loadP    = "%v = load i32, ptr %p"
		secondOf = "%n = getelementptr i32, ptr %own, i32 1|"
		minOfNaN = " float @llvm.minnum.f32(float 1.0, float 0x7FF8000000000000)" + bits
	)
	for name, c := range map[string]struct {
		before, after string
		want          check.Verdict
	}{
		"a flag is dropped":        {"%r = add nsw i32 %x, 1|ret i32 %r", "%r = add i32 %x, 1|ret i32 %r", check.Agrees},
		"a flag is added":          {"%r = add i32 %x, 1|ret i32 %r", "%r = add nsw i32 %x, 1|ret i32 %r", check.Differs},
		"undef becomes a number":   {"ret i32 undef", "ret i32 7", check.Agrees},
		"a number becomes undef":   {"ret i32 7", "ret i32 undef", check.Differs},
		"undef becomes poison":     {"ret i32 undef", "ret i32 poison", check.Differs},
		"one magic input":          {"%c = icmp eq i32 %x, 123456|%r = zext i1 %c to i32|ret i32 %r", "ret i32 0", check.Differs},
		"a NaN's payload":          {"%r = fmul float %a, 1.0" + bits, "%r = freeze float %a" + bits, check.Agrees},
		"the sign of zero":         {"%r = fadd float %a, 0.0" + bits, "%r = freeze float %a" + bits, check.Differs},
		"the sign of zero, waived": {"%r = fadd nsz float %a, 0.0" + bits, "%r = freeze float %a" + bits, check.Agrees},
		"fmuladd is split":         {"%r = call float @llvm.fmuladd.f32(float %a, float %a, float %b)" + bits, "%m = fmul float %a, %a|%r = fadd float %m, %b" + bits, check.Agrees},
		"fma is split":             {"%r = call float @llvm.fma.f32(float %a, float %a, float %b)" + bits, "%m = fmul float %a, %a|%r = fadd float %m, %b" + bits, check.Differs},
		"fast-math is no licence":  {"%r = fmul fast float %a, %b" + bits, "%r = fadd fast float %a, %b" + bits, check.Differs},
		"nnan on a later argument": {"%r = call" + minOfNaN, "%r = call nnan" + minOfNaN, check.Differs},
		"raw offsets have 32 bits": {
			"%v = call <2 x i32> @llvm.genx.GenISA.ldrawvector.indexed.v2i32.p0(ptr %p, i32 2147483644, i32 4, i1 false)|%r = extractelement <2 x i32> %v, i32 1|ret i32 %r",
			"%r = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p0(ptr %p, i32 -2147483648, i32 4, i1 false)|ret i32 %r", check.Agrees,
		},

		"a load passes a store":       {"store i32 %x, ptr %q|" + loadP + "|ret i32 %v", loadP + "|store i32 %x, ptr %q|ret i32 %v", check.Differs},
		"a load passes a noalias one": {"store i32 %x, ptr %own|" + loadP + "|ret i32 %v", loadP + "|store i32 %x, ptr %own|ret i32 %v", check.Agrees},
		"a load passes a call":        {"call void @unknown(i32 0)|" + loadP + "|ret i32 %v", loadP + "|call void @unknown(i32 0)|ret i32 %v", check.Differs},
		"a new load":                  {"ret i32 0", loadP + "|ret i32 0", check.Differs},
		"a new dereferenceable load":  {"ret i32 0", secondOf + "%v = load i32, ptr %n, align 1|ret i32 0", check.Agrees},
		"more alignment":              {loadP + ", align 4|ret i32 %v", loadP + ", align 8|ret i32 %v", check.Differs},
		"an idle store goes":          {loadP + "|store i32 %v, ptr %p|ret i32 0", "ret i32 0", check.Agrees},
		"an idle store comes":         {loadP + "|ret i32 0", loadP + "|store i32 %v, ptr %p|ret i32 0", check.Differs},
		"a volatile load goes":        {"%v = load volatile i32, ptr %p|ret i32 0", "ret i32 0", check.Differs},
		"calls change places":         {"call void @unknown(i32 0)|call void @unknown(i32 1)|ret i32 0", "call void @unknown(i32 1)|call void @unknown(i32 0)|ret i32 0", check.Differs},
		"a pure call is shared": {
			"%u = call i32 @pure(i32 %x)|%v = call i32 @pure(i32 %x)|%r = sub i32 %u, %v|ret i32 %r", "%u = call i32 @pure(i32 %x)|%r = sub i32 %u, %u|ret i32 %r", check.Agrees,
		},
		"a call reads a local":  {"%l = alloca i32|store i32 1, ptr %l|call void @fill(ptr %l)|ret i32 0", "%l = alloca i32|store i32 2, ptr %l|call void @fill(ptr %l)|ret i32 0", check.Differs},
		"a call writes a local": {"%l = alloca i32|store i32 1, ptr %l|call void @fill(ptr %l)|%v = load i32, ptr %l|ret i32 %v", "%l = alloca i32|store i32 1, ptr %l|call void @fill(ptr %l)|ret i32 1", check.Differs},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := compare(t, c.before, c.after, check.Options{}); got.Verdict != c.want {
				t.Errorf("%s (%s%+v), want %s", got.Verdict, got.Reason, got.Counterexample, c.want)
			}
		})
	}
}

func TestInconclusiveSaysWhy(t *testing.T) {
	guarded := func(v string) string {
		return "%s = mul i32 %x, %x|%c = icmp eq i32 %s, 2|br i1 %c, label %never, label %done|never:|ret i32 " + v + "|done:|ret i32 0"
	}
	for want, bodies := range map[string][2]string{
		"no run was defined":                         {"unreachable", "ret i32 0"},
		"the step limit":                             {"br label %l|l:|br label %l", "ret i32 0"},
		"does not support":                           {"%v = va_arg ptr %p, i32|ret i32 %v", "ret i32 0"},
		"no run reached the new ret in block %never": {guarded("1"), guarded("2")},
	} {
		if got := compare(t, bodies[0], bodies[1], check.Options{Steps: 5000}); got.Verdict != check.Inconclusive || !strings.Contains(got.Reason, want) {
			t.Errorf("%s (%s), want inconclusive (%s)", got.Verdict, got.Reason, want)
		}
	}
}

func TestRelaxedAllowsReassociation(t *testing.T) {
	const rest = "|%i = bitcast float %r to i32|ret i32 %i"
	before := "%s = fadd float %a, %b|%r = fadd float %s, 1.0" + rest
	after := "%s = fadd float %b, 1.0|%r = fadd float %a, %s" + rest
	exact := compare(t, before, after, check.Options{})
	relaxed := compare(t, before, after, check.Options{Relaxed: true})
	if exact.Verdict != check.Differs || relaxed.Verdict != check.Agrees {
		t.Errorf("exact: %s, relaxed: %s", exact.Verdict, relaxed.Verdict)
	}
}

func TestNewSignatureIsCheckedThroughCallers(t *testing.T) {
	module := func(param, arg, result string) string {
		return "define internal i32 @helper(" + param + ") {\n%r = add i32 " + result + ", 1\nret i32 %r\n}\n" +
			"define i32 @entry() {\n%r = call i32 @helper(" + arg + ")\nret i32 %r\n}"
	}
	before := module("i32 %x", "i32 4", "%x")
	if got := compareModules(t, before, module("", "", "4"), check.Options{}).Tally(); got.Agree != 2 || got.Reached != got.Changed {
		t.Errorf("a right change gives %s", got)
	}
	const want = "@helper behaves differently, as called from @entry\n  before: the return with 5\n  after:  the return with 6"
	if err := compareModules(t, before, module("", "", "5"), check.Options{}).Err(); err == nil || err.Error() != want {
		t.Errorf("a wrong change gives %v", err)
	}
}
