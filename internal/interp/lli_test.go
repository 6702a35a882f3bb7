package interp

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/testenv"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/target"
)

// operation is the text of an instruction on %x, %y and %z.
type operation struct{ in, out, text string }

var floatWidths = map[string]int{"half": 16, "bfloat": 16, "float": 32, "double": 64}

func widthOf(t string) int {
	if width, ok := floatWidths[t]; ok {
		return width
	}
	width, _ := strconv.Atoi(t[1:])
	return width
}

func operations() (list []operation) {
	add := func(in, out, format, names string) {
		suffix := in
		if width, ok := floatWidths[in]; ok {
			suffix = fmt.Sprint("f", width)
		}
		for name := range strings.SplitSeq(names, ",") {
			list = append(list, operation{in, out, strings.NewReplacer("SUFFIX", suffix, "OP", name, "IN", in, "OUT",
				out).Replace(format)})
		}
	}
	for _, t := range []string{"i1", "i8", "i13", "i32", "i64", "i128"} {
		add(t, t, "OP IN %x, %y", "add,sub,mul,udiv,sdiv,urem,srem,shl,lshr,ashr,and,or,xor")
		add(t, "i1", "icmp OP IN %x, %y", "eq,ult,sle,sgt")
		add(t, t, "call IN @llvm.OP.SUFFIX(IN %x, IN %y)", "smin,umax,sadd.sat,ssub.sat,uadd.sat,usub.sat")
		add(t, t, "call IN @llvm.OP.SUFFIX(IN %x, i1 false)", "abs,ctlz,cttz")
		add(t, t, "call IN @llvm.OP.SUFFIX(IN %x)", "ctpop,bitreverse")
		add(t, t, "call IN @llvm.OP.SUFFIX(IN %x, IN %y, IN %z)", "fshl,fshr")
		add(t, "i1", "call {IN, i1} @llvm.OP.with.overflow.SUFFIX(IN %x, IN %y)", "sadd,uadd,ssub,usub,smul,umul")
	}
	for _, t := range []string{"half", "float", "double"} {
		add(t, t, "OP IN %x, %y", "fadd,fsub,fmul,fdiv,frem")
		add(t, "i1", "fcmp OP IN %x, %y", "oeq,olt,uge,one,uno")
		add(t, t, "call IN @llvm.OP.SUFFIX(IN %x)", "sqrt,floor,ceil,trunc,round,rint,fabs")
		add(t, t, "call IN @llvm.OP.SUFFIX(IN %x, IN %y)", "minnum,maximum,copysign")
		add(t, "i32", "OP IN %x to OUT", "fptosi,fptoui")
		add("i32", t, "OP IN %x to OUT", "sitofp,uitofp")
	}
	for _, t := range []string{"float", "double"} {
		add(t, t, "call IN @llvm.OP.SUFFIX(IN %x, IN %y, IN %z)", "fma")
		add(t, "half", "OP IN %x to OUT", "fptrunc")
		add("half", t, "OP IN %x to OUT", "fpext")
		add("i64", t, "OP IN %x to OUT", "sitofp,uitofp")
	}
	add("double", "float", "OP IN %x to OUT", "fptrunc")
	add("bfloat", "float", "OP IN %x to OUT", "fpext")
	add("i13", "i128", "OP IN %x to OUT", "sext,zext")
	return list
}

// interesting returns bits with long runs of zeros and ones, where arithmetic goes wrong.
func interesting(random *rand.Rand, width int) arith.Int {
	x := arith.Uint(width, random.Uint64()).Shl(max(width-64, 0)).Xor(arith.Uint(width, random.Uint64()))
	switch n := random.IntN(width); random.IntN(6) {
	case 0:
		return arith.Sint(width, int64(random.IntN(40)-8))
	case 1:
		return x.LShr(n)
	case 2:
		return x.Shl(n)
	case 3:
		return arith.LowMask(width, n).Shl(random.IntN(width))
	case 4: // as a float, not far from 1
		return x.LShr(min(4, width-1)).Or(arith.MinSigned(width).LShr(min(1, width-1)))
	}
	return x
}

// TestArithmeticMatchesLLI holds the arithmetic that the interpreter shares
// with the constant folder against a processor's.
func TestArithmeticMatchesLLI(t *testing.T) {
	const casesEach = 24
	random := rand.New(rand.NewPCG(1, 2))
	list := operations()
	var module strings.Builder
	var calls []string
	for n, o := range list {
		in, out := widthOf(o.in), widthOf(o.out)
		fmt.Fprintf(&module, "define i%d @op%d(i%d %%a, i%[3]d %%b, i%[3]d %%c) noinline {\n", out, n, in)
		fmt.Fprintf(&module, "%%x = bitcast i%d %%a to %s\n%%y = bitcast i%[1]d %%b to %[2]s\n"+
			"%%z = bitcast i%[1]d %%c to %[2]s\n", in, o.in)
		if strings.Contains(o.text, "overflow") {
			fmt.Fprintf(&module, "%%pair = %s\n%%r = extractvalue {%s, i1} %%pair, 1\n", o.text, o.in)
		} else {
			fmt.Fprintf(&module, "%%r = %s\n", o.text)
		}
		fmt.Fprintf(&module, "%%bits = bitcast %s %%r to i%d\nret i%[2]d %%bits\n}\n", o.out, out)
		for range casesEach {
			x := interesting(random, in)
			y := interesting(random, in)
			z := interesting(random, in)
			calls = append(calls, fmt.Sprintf("call i%d @op%d(i%d %d, i%[3]d %[5]d, i%[3]d %[6]d)", out, n, in,
				x.Signed(), y.Signed(), z.Signed()))
		}
	}
	var cases strings.Builder
	for n, call := range calls {
		fmt.Fprintf(&cases, "define %s @case%d() {\n%%r = %s\nret %[1]s %%r\n}\n", strings.Fields(call)[1], n, call)
	}
	program := snapshot(t, module.String()+cases.String())

	var expected []Scalar
	var described []string
	module.WriteString("@format = constant [12 x i8] c\"%llx %llx\\0A\\00\\00\"\ndeclare i32 @printf(ptr, ...)\n" +
		"define i32 @main() {\n")
	for n, call := range calls {
		f := program.Func(fmt.Sprint("@case", n))
		trace := NewWorld(program, f, f, Scenario{}, NewCoverage()).Reference(program, f, 1000, program)[0]
		if trace.End == Unsupported {
			t.Fatal(trace.Why)
		}
		if trace.End != Returned || trace.Events[0].Args[0].Value[0].Poison {
			continue
		}
		expected = append(expected, trace.Events[0].Args[0].Value[0])
		described = append(described, list[n/casesEach].text+" in "+call)
		fmt.Fprintf(&module, `%%r%d = %s
%%w%[1]d = zext %[3]s %%r%[1]d to i256
%%s%[1]d = lshr i256 %%w%[1]d, 64
%%h%[1]d = trunc i256 %%s%[1]d to i64
%%l%[1]d = trunc i256 %%w%[1]d to i64
call i32 (ptr, ...) @printf(ptr @format, i64 %%h%[1]d, i64 %%l%[1]d)
br label %%next%[1]d
next%[1]d:
`, n, call, strings.Fields(call)[1])
	}
	lines := strings.Split(testenv.Run(t, module.String()+"ret i32 0\n}\n", "lli-22", "-O0"), "\n")
	if len(expected) < len(calls)*3/4 || len(lines) != len(expected)+1 {
		t.Fatalf("%d of %d cases are defined, and lli printed %d lines", len(expected), len(calls), len(lines))
	}
	for n, want := range expected {
		var high, low uint64
		if _, err := fmt.Sscanf(lines[n], "%x %x", &high, &low); err != nil {
			t.Fatal(err)
		}
		got := arith.Uint(128, high).Shl(64).Or(arith.Uint(128, low)).ZExt(want.Bits.Width())
		if want.Admits(number(got)) != Allowed {
			t.Errorf("%s: lli gives %#x, and the interpreter %#x", described[n], got.Unsigned(), want.Bits.Unsigned())
		}
	}
}

func snapshot(t *testing.T, source string) *Program {
	t.Helper()
	m, err := irtext.Parse("input", source)
	if err != nil {
		t.Fatal(err)
	}
	layout, err := target.Of(m, "")
	if err != nil {
		t.Fatal(err)
	}
	return Snapshot(m, layout, 0)
}
