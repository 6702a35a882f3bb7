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
		"a flag is dropped": {
			"%r = add nsw i32 %x, 1|ret i32 %r", "%r = add i32 %x, 1|ret i32 %r", check.Agrees,
		},
		"a flag is added": {
			"%r = add i32 %x, 1|ret i32 %r", "%r = add nsw i32 %x, 1|ret i32 %r", check.Differs,
		},
		"undef becomes a number": {"ret i32 undef", "ret i32 7", check.Agrees},
		"a number becomes undef": {"ret i32 7", "ret i32 undef", check.Differs},
		"undef becomes poison":   {"ret i32 undef", "ret i32 poison", check.Differs},
		"one magic input": {
			"%c = icmp eq i32 %x, 123456|%r = zext i1 %c to i32|ret i32 %r", "ret i32 0", check.Differs,
		},
		"a NaN's payload":          {"%r = fmul float %a, 1.0" + bits, "%r = freeze float %a" + bits, check.Agrees},
		"the sign of zero":         {"%r = fadd float %a, 0.0" + bits, "%r = freeze float %a" + bits, check.Differs},
		"the sign of zero, waived": {"%r = fadd nsz float %a, 0.0" + bits, "%r = freeze float %a" + bits, check.Agrees},
		"fmuladd is split": {
			"%r = call float @llvm.fmuladd.f32(float %a, float %a, float %b)" + bits,
			"%m = fmul float %a, %a|%r = fadd float %m, %b" + bits, check.Agrees,
		},
		"fma is split": {
			"%r = call float @llvm.fma.f32(float %a, float %a, float %b)" + bits,
			"%m = fmul float %a, %a|%r = fadd float %m, %b" + bits, check.Differs,
		},
		"fast-math is no licence": {
			"%r = fmul fast float %a, %b" + bits, "%r = fadd fast float %a, %b" + bits, check.Differs,
		},
		"nnan on a later argument": {"%r = call" + minOfNaN, "%r = call nnan" + minOfNaN, check.Differs},
		"raw offsets have 32 bits": {
			"%v = call <2 x i32> @llvm.genx.GenISA.ldrawvector.indexed.v2i32.p0" +
				"(ptr %p, i32 2147483644, i32 4, i1 false)|%r = extractelement <2 x i32> %v, i32 1|ret i32 %r",
			"%r = call i32 @llvm.genx.GenISA.ldraw.indexed.i32.p0(ptr %p, i32 -2147483648, i32 4, i1 false)|" +
				"ret i32 %r", check.Agrees,
		},

		"a copy of some poison": {
			"store i8 poison, ptr %own|call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %own, i32 4, i1 false)|ret i32 0",
			"store i8 poison, ptr %own|%v = load i32, ptr %own, align 1|store i32 %v, ptr %p, align 1|ret i32 0",
			check.Agrees,
		},
		"a use of some poison": {
			"store i8 poison, ptr %own|" + secondOf + "%v = load i32, ptr %n, align 1|ret i32 %v",
			"store i8 poison, ptr %own|%w = load i64, ptr %own, align 1|%h = lshr i64 %w, 32|" +
				"%v = trunc i64 %h to i32|ret i32 %v",
			check.Differs,
		},

		"a load passes a store": {
			"store i32 %x, ptr %q|" + loadP + "|ret i32 %v", loadP + "|store i32 %x, ptr %q|ret i32 %v", check.Differs,
		},
		"a load passes a noalias one": {
			"store i32 %x, ptr %own|" + loadP + "|ret i32 %v", loadP + "|store i32 %x, ptr %own|ret i32 %v",
			check.Agrees,
		},
		"a load passes a call": {
			"call void @unknown(i32 0)|" + loadP + "|ret i32 %v", loadP + "|call void @unknown(i32 0)|ret i32 %v",
			check.Differs,
		},
		"no object reaches null": {
			"%w = sext i32 %x to i64|%n = shl i64 %w, 40|" +
				"%e = getelementptr inbounds i8, ptr %own, i64 %n|%c = icmp eq ptr %e, null|%r = zext i1 %c to i32|" +
				"ret i32 %r",
			"ret i32 0", check.Inconclusive,
		},
		"a new load": {"ret i32 0", loadP + "|ret i32 0", check.Differs},
		"a new dereferenceable load": {
			"ret i32 0", secondOf + "%v = load i32, ptr %n, align 1|ret i32 0", check.Agrees,
		},
		"more alignment":       {loadP + ", align 4|ret i32 %v", loadP + ", align 8|ret i32 %v", check.Differs},
		"an idle store goes":   {loadP + "|store i32 %v, ptr %p|ret i32 0", "ret i32 0", check.Agrees},
		"an idle store comes":  {loadP + "|ret i32 0", loadP + "|store i32 %v, ptr %p|ret i32 0", check.Differs},
		"a volatile load goes": {"%v = load volatile i32, ptr %p|ret i32 0", "ret i32 0", check.Differs},
		"calls change places": {
			"call void @unknown(i32 0)|call void @unknown(i32 1)|ret i32 0",
			"call void @unknown(i32 1)|call void @unknown(i32 0)|ret i32 0", check.Differs,
		},
		"a pure call is shared": {
			"%u = call i32 @pure(i32 %x)|%v = call i32 @pure(i32 %x)|%r = sub i32 %u, %v|ret i32 %r",
			"%u = call i32 @pure(i32 %x)|%r = sub i32 %u, %u|ret i32 %r", check.Agrees,
		},
		"a tail call writes a local": {
			"%l = alloca i32|call void @llvm.memset.p0.i32(ptr %l, i8 0, i32 4, i1 false)|ret i32 0",
			"%l = alloca i32|tail call void @llvm.memset.p0.i32(ptr %l, i8 0, i32 4, i1 false)|ret i32 0",
			check.Differs,
		},
		"a call reads a local": {
			"%l = alloca i32|store i32 1, ptr %l|call void @fill(ptr %l)|ret i32 0",
			"%l = alloca i32|store i32 2, ptr %l|call void @fill(ptr %l)|ret i32 0", check.Differs,
		},
		"a call writes a local": {
			"%l = alloca i32|store i32 1, ptr %l|call void @fill(ptr %l)|%v = load i32, ptr %l|ret i32 %v",
			"%l = alloca i32|store i32 1, ptr %l|call void @fill(ptr %l)|ret i32 1", check.Differs,
		},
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
		return "%s = mul i32 %x, %x|%c = icmp eq i32 %s, 2|br i1 %c, label %never, label %done|never:|" +
			"ret i32 " + v + "|done:|ret i32 0"
	}
	for want, bodies := range map[string][2]string{
		"no run was defined":                         {"unreachable", "ret i32 0"},
		"the step limit":                             {"br label %l|l:|br label %l", "ret i32 0"},
		"does not support":                           {"%v = va_arg ptr %p, i32|ret i32 %v", "ret i32 0"},
		"no run reached the new ret in block %never": {guarded("1"), guarded("2")},
	} {
		got := compare(t, bodies[0], bodies[1], check.Options{Steps: 5000})
		if got.Verdict != check.Inconclusive || !strings.Contains(got.Reason, want) {
			t.Errorf("%s (%s), want inconclusive (%s)", got.Verdict, got.Reason, want)
		}
	}
}

func TestRoundingIsBounded(t *testing.T) {
	const (
		tenth   = "0x3FB99999A0000000"
		fused   = "%r = call float @llvm.fmuladd.f32(float %a, float " + tenth + ", float %b)"
		split   = "%m = fmul float %a, " + tenth + "|%r = fadd float %m, %b"
		nearly  = "%r = call float @llvm.fmuladd.f32(float %a, float 0x3FB999D000000000, float %b)"
		sum     = "%s = fadd fast float %a, %b|%r = fadd fast float %s, " + tenth
		regroup = "%s = fadd fast float %b, " + tenth + "|%r = fadd fast float %a, %s"
	)
	pairs := map[string]struct {
		before, after string
		want          check.Verdict
	}{
		"split":           {fused, split, check.Agrees},
		"a near factor":   {fused, nearly, check.Differs},
		"regrouped":       {sum, regroup, check.Agrees},
		"a term is lost":  {sum, "%r = fadd fast float %a, %b", check.Differs},
		"a reciprocal":    {"%r = fdiv arcp float %a, 3.0", "%r = fmul float %a, 0x3FD5555560000000", check.Agrees},
		"another divisor": {"%r = fdiv arcp float %a, 3.0", "%r = fdiv arcp float %a, 3.0625", check.Differs},
		"sine is no cosine": {
			"%r = call float @llvm.sin.f32(float %a)", "%r = call float @llvm.cos.f32(float %a)", check.Differs,
		},
	}
	for route, out := range map[string]string{
		"returned": "%i = bitcast float %r to i32|ret i32 %i",
		"stored":   "store float %r, ptr %p|ret i32 0",
		"copied": "%l = alloca float|store float %r, ptr %l|" +
			"call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %l, i32 4, i1 false)|ret i32 0",
		"packed": "%i = bitcast float %r to i32|%w = zext i32 %i to i64|%h = shl i64 %w, 32|%o = or i64 %h, 7|" +
			"store i64 %o, ptr %p|ret i32 0",
		"scaled": "%t = fmul float %r, 1000.0|%u = call float @llvm.fabs.f32(float %t)|store float %u, ptr %p|" +
			"ret i32 0",
	} {
		for name, c := range pairs {
			t.Run(name+", "+route, func(t *testing.T) {
				t.Parallel()
				got := compare(t, c.before+"|"+out, c.after+"|"+out, check.Options{Steps: 8000})
				if got.Verdict != c.want {
					t.Errorf("%s (%s%+v), want %s", got.Verdict, got.Reason, got.Counterexample, c.want)
				}
			})
		}
	}
}

// behind puts some lines behind a condition %c. Both may use %y.
func behind(condition, lines string) string {
	return "%y = load i32, ptr %q|" + condition + "|br i1 %c, label %rare, label %done|rare:|" + lines + "|" +
		"br label %done|done:|ret i32 0"
}

func TestEveryKindOfChangeNeedsEvidence(t *testing.T) {
	const (
		never = "%s = mul i32 %x, %x|%c = icmp eq i32 %s, 2"
		body  = "%d = sub i32 %x, %y|store i32 %d, ptr %p|call void @unknown(i32 0)"
	)
	for name, after := range map[string]string{
		"swapped operands": strings.Replace(body, "%x, %y", "%y, %x", 1),
		"a deletion":       "call void @unknown(i32 0)",
		"a move":           "%d = sub i32 %x, %y|call void @unknown(i32 0)|store i32 %d, ptr %p",
		"another callee":   strings.Replace(body, "void @unknown", "i32 @pure", 1),
		"a new trap":       "%t = udiv i32 1, %x|" + body,
	} {
		got := compare(t, behind(never, body), behind(never, after), check.Options{Steps: 2000})
		if got.Verdict != check.Inconclusive || !strings.Contains(got.Reason, "in block %rare") {
			t.Errorf("%s: %s (%s), want inconclusive in %%rare", name, got.Verdict, got.Reason)
		}
	}
	for name, use := range map[string]string{
		"a value that no select picks": "%r = select i1 %c, i32 %d, i32 0",
		"a compare that goes one way":  "%e = mul i32 %d, %d|%f = icmp eq i32 %e, 2|%r = zext i1 %f to i32",
	} {
		with := func(operands string) string { return never + "|%d = sub i32 " + operands + "|" + use + "|ret i32 %r" }
		got := compare(t, with("%x, 1"), with("%x, 2"), check.Options{Steps: 2000})
		if got.Verdict != check.Inconclusive || !strings.Contains(got.Reason, "the effect of the new sub %d") {
			t.Errorf("%s: %s (%s), want inconclusive", name, got.Verdict, got.Reason)
		}
	}
}

func TestSearchWorksBackFromGuards(t *testing.T) {
	for name, condition := range map[string]string{
		"a scaled input": "%s = mul i32 %x, 24|%t = add i32 %s, %y|%c = icmp eq i32 %t, 987654321",
		"two at once": "%u = icmp eq i32 %x, 70707|%t = sub i32 %y, 5|%v = icmp eq i32 %t, -90909|" +
			"%c = and i1 %u, %v",
		"a float's range": "%s = fmul float %a, 7.0|%u = fcmp ogt float %s, 5000.0|%v = fcmp olt float %s, 5100.0|" +
			"%c = and i1 %u, %v",
		"a work-item": "%i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()|%t = add i32 %i, 100|" +
			"%c = icmp eq i32 %t, 877",
		"two pointers": "%e = getelementptr i8, ptr %p, i32 4000|%c = icmp eq ptr %e, %q",
	} {
		got := compare(t, behind(condition, "call void @unknown(i32 1)"),
			behind(condition, "call void @unknown(i32 2)"), check.Options{})
		if got.Verdict != check.Differs {
			t.Errorf("%s: %s (%s)", name, got.Verdict, got.Reason)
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
	got := compareModules(t, before, module("", "", "4"), check.Options{}).Tally()
	if got.Agree != 2 || got.Reached != got.Changed {
		t.Errorf("a right change gives %s", got)
	}
	const want = "@helper behaves differently, as called from @entry\n" +
		"  before: the return with 5\n  after:  the return with 6"
	if err := compareModules(t, before, module("", "", "5"), check.Options{}).Err(); err == nil || err.Error() != want {
		t.Errorf("a wrong change gives %v", err)
	}
}
