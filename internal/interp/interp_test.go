package interp

import (
	"strings"
	"testing"

	"github.com/llopt/llopt/pkg/arith"
)

type allOnes struct{}

func (allOnes) Number(kind arith.Kind, _ uint64) arith.Int { return arith.Uint(kind.Width, 1) }
func (allOnes) WorkItem(uint64) uint64                     { return 0 }

// outcome runs lines, separated by bars, that leave an i32 in %r. It describes the end in the last lane.
func outcome(t *testing.T, preamble, lines string) string {
	t.Helper()
	program := snapshot(t, "target triple = \"spir64\"\n"+preamble+"\ndefine i32 @f() {\n"+strings.ReplaceAll(lines,
		"|", "\n")+"\nret i32 %r\n}")
	f := program.Func("@f")
	w := NewWorld(program, f, f, Scenario{Numbers: allOnes{}, Fresh: true}, NewCoverage())
	traces := w.Reference(program, f, 10_000, program)
	trace := traces[len(traces)-1]
	if trace.End != Returned {
		return trace.Why
	}
	return w.Spell(trace.Events[len(trace.Events)-1].Args[0])
}

func TestSemantics(t *testing.T) {
	const (
		slot    = "%p = alloca [2 x i32], align 4|"
		shuffle = "declare i16 @llvm.genx.GenISA.simdLaneId()\ndeclare i32 @llvm.genx.GenISA.simdShuffleXor(i32, i32)"
	)
	for _, c := range []struct{ preamble, lines, want string }{
		{"", "%r = add nsw i32 2147483647, 1", "poison"},
		{"", "%r = add nuw i32 2147483647, 1", "-2147483648"},
		{"", "%r = or disjoint i32 3, 1", "poison"},
		{"", "%r = lshr exact i32 3, 1", "poison"},
		{"", "%r = shl i32 1, 32", "poison"},
		{"", "%r = shl i32 undef, 32", "poison"},
		{"", "%r = udiv i32 undef, 0", "it divides by zero, undef or poison"},
		{"", "%r = zext nneg i8 -1 to i32", "poison"},
		{"", "%r = trunc nsw i64 2147483648 to i32", "poison"},
		{"", "%c = icmp samesign ult i8 1, -1|%r = zext i1 %c to i32", "poison"},
		{"", "%f = fdiv ninf float 1.0, 0.0|%r = bitcast float %f to i32", "poison"},
		{"", "%r = fptoui float -1.0 to i32", "poison"},
		{"", "%r = select i1 true, i32 1, i32 poison", "1"},
		{"", "%r = freeze i32 poison", "undef"},
		{"", "%r = and i32 undef, 240", "0x0 with bits 0xf0 undef"},
		{"", "%f = fadd nsz float 0.0, 0.0|%r = bitcast float %f to i32", "0x0 with bits 0x80000000 undef"},
		// 256 + 1 ties to 256.
		{"", "%b = fadd bfloat 0xR4380, 0xR3F80|%h = bitcast bfloat %b to i16|%r = zext i16 %h to i32", "17280"},
		{"", "%r = bitcast <2 x i16> <i16 1, i16 2> to i32", "131073"},
		{`target datalayout = "E"`, "%r = bitcast <2 x i16> <i16 1, i16 2> to i32", "65538"},
		{"", "%s = insertvalue {i8, [2 x i32]} poison, i32 7, 1, 1|%r = extractvalue {i8, [2 x i32]} %s, 1, 1", "7"},
		{"", "%r = sdiv i32 -2147483648, -1", "it divides the lowest integer by -1"},
		{"", "br i1 undef, label %a, label %a|a:|%r = add i32 0, 0", "its course depends on undef or poison"},
		{"", "br label %a|a:|br label %a|b:|%r = add i32 0, 0", "the step limit"},
		{"", "%x = fadd fp128 undef, undef|%r = add i32 0, 0", "the type fp128"},
		{"", slot + "%r = load i32, ptr %p", "undef"},
		{"", slot + "store i8 poison, ptr %p|%r = load i32, ptr %p", "poison"},
		{
			"", slot + "store i32 9, ptr %p|%r = load i32, ptr %p, !range !{i32 0, i32 4}, !noundef !{}",
			"a value that must be defined is poison",
		},
		{
			"", slot + "%q = getelementptr i8, ptr %p, i32 6|%r = load i32, ptr %q, align 1",
			"it touches 4 bytes at offset 6 of %p, out of bounds",
		},
		{"", slot + "%q = getelementptr inbounds i8, ptr %p, i32 9|%r = ptrtoint ptr %q to i32", "poison"},
		{"", slot + "%r = load i32, ptr %p, align 8", "it claims an alignment of 8 at a local variable+0"},
		{"", slot + "call void @llvm.lifetime.end(ptr %p)|%r = load i32, ptr %p", "it touches %p outside its lifetime"},
		{
			"", slot + "store i32 1, ptr %p|call void @llvm.lifetime.start(ptr %p)|%r = load i32, ptr %p",
			"it writes to %p before its lifetime",
		},
		{"", slot + "call void @llvm.lifetime.start(ptr %p)|store i32 1, ptr %p|%r = load i32, ptr %p", "1"},
		{
			"", slot + "store i64 -1, ptr %p, align 4|%a = ptrtoint ptr %p to i64|%b = add i64 %a, 4|" +
				"%q = inttoptr i64 %b to ptr|%r = load i32, ptr %q", "-1",
		},
		{"", slot + "store i32 5, ptr %p|%old = atomicrmw add ptr %p, i32 2 seq_cst|%r = load i32, ptr %p", "7"},
		{"", "%p = getelementptr inbounds i8, ptr null, i32 4|%r = ptrtoint ptr %p to i32", "poison"},
		{"", "%r = load i32, ptr null", "it goes through a null pointer"},
		{"@g = constant {i8, [99 x i32]} {i8 1, [99 x i32] zeroinitializer}", "%r = load i32, ptr @g", "1"},
		{
			"@g = constant i32 1\n@h = constant ptr @g",
			"%p = load ptr, ptr @h|%r = load i32, ptr %p|store i32 0, ptr %p", "it writes to the constant @g",
		},
		{
			"@l = addrspace(3) global i32 0",
			"%p = addrspacecast ptr addrspace(4) addrspacecast (ptr addrspace(3) @l to ptr addrspace(4)) " +
				"to ptr addrspace(1)|%r = load i32, ptr addrspace(1) %p",
			"it reaches local memory, at @l+0, through a global pointer",
		},
		{
			shuffle, "%l = call i16 @llvm.genx.GenISA.simdLaneId()|%w = zext i16 %l to i32|" +
				"%r = call i32 @llvm.genx.GenISA.simdShuffleXor(i32 %w, i32 2)", "5",
		},
	} {
		if got := outcome(t, c.preamble, c.lines); got != c.want && !strings.HasPrefix(got, c.want+", ") {
			t.Errorf("%s\ngives %s, want %s", c.lines, got, c.want)
		}
	}
}
