package genx_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
)

// holdsFor checks which of the named instructions of f satisfy a question.
func holdsFor(t *testing.T, f *edit.Func, question string, holds func(*edit.Inst) bool, want string) {
	t.Helper()
	var got []string
	for i := range f.Insts() {
		if i.Name() != "" && holds(i) {
			got = append(got, i.Name())
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s holds for %v, want [%s]", question, got, want)
	}
}

func ofValue(holds func(edit.Value) bool) func(*edit.Inst) bool {
	return func(i *edit.Inst) bool { return holds(i) }
}

func TestNotsAndCasts(t *testing.T) {
	f := irtest.Func(t, `
target datalayout = "p3:32:32"
define void @f(<2 x i1> %p, i8 %x, i8* %flat, void ()* %callee) {
  %predicate = xor <2 x i1> %p, <i1 true, i1 true>
  %partial = xor <2 x i1> %p, <i1 true, i1 false>
  %integer = xor i8 %x, -1
  %bits = bitcast <2 x i1> %p to i2
  %wide = zext i8 %x to i64
  %pointer = inttoptr i64 %wide to i8*
  %global = addrspacecast i8* %flat to i8 addrspace(1)*
  %local = addrspacecast i8* %flat to i8 addrspace(3)*
  %short = ptrtoint i8* %flat to i32
  %code = ptrtoint void ()* %callee to i32
  ret void
}`)
	holdsFor(t, f, "IsNot", ofValue(genx.IsNot), "predicate integer")
	holdsFor(t, f, "IsPredicateNot", ofValue(genx.IsPredicateNot), "predicate")
	holdsFor(t, f, "IsIntegerNot", ofValue(genx.IsIntegerNot), "integer")
	holdsFor(t, f, "IsNoopCast", genx.IsNoopCast, "bits pointer global code")
}

func TestOperandsOfIntrinsics(t *testing.T) {
	f := irtest.Func(t, `
declare <2 x i1> @llvm.genx.wrpredregion.v2i1(<2 x i1>, i1, i32)
declare i32 @llvm.genx.svm.gather.i32(<2 x i1>, i32)
declare i32 @llvm.genx.gather.scaled2.i32(i1, i32)
declare i32 @llvm.genx.dword.atomic.add.i32(i1, i32)
declare i32 @plain(<2 x i1>)
define void @f(<2 x i1> %p, i32 %x) {
  %write = call <2 x i1> @llvm.genx.wrpredregion.v2i1(<2 x i1> %p, i1 true, i32 0)
  %gather = call i32 @llvm.genx.svm.gather.i32(<2 x i1> %p, i32 %x)
  %fresh = call i32 @llvm.genx.svm.gather.i32(<2 x i1> %p, i32 undef)
  %second = call i32 @llvm.genx.gather.scaled2.i32(i1 true, i32 %x)
  %used = call i32 @llvm.genx.dword.atomic.add.i32(i1 true, i32 %x)
  %unused = call i32 @llvm.genx.dword.atomic.add.i32(i1 true, i32 %used)
  %other = call i32 @plain(<2 x i1> %p)
  ret void
}`)
	for n, want := range []string{"write", "gather used"} {
		holdsFor(t, f, fmt.Sprint("TwoAddressOperand = ", n), func(i *edit.Inst) bool {
			got, ok := genx.TwoAddressOperand(i)
			return ok && got == n
		}, want)
	}
	holdsFor(t, f, "MaskOperand", func(i *edit.Inst) bool { return genx.MaskOperand(i) == edit.Value(f.Params[0]) }, "write gather fresh")
}

// constantOf parses a constant, in a module with the functions @g and @h.
func constantOf(t *testing.T, text string) constant.Constant {
	t.Helper()
	f := irtest.Func(t, "declare void @g()\ndeclare void @h()\ndefine void @f() { freeze "+text+"\n ret void }")
	return f.Entry().First().Operand(0).(constant.Constant)
}

const hidden = "<2 x i32> bitcast (i64 ptrtoint (ptr @g to i64) to <2 x i32>)"

func TestFunctionPointers(t *testing.T) {
	for text, want := range map[string]string{
		"ptr @g": "g false", "i64 ptrtoint (ptr @g to i64)": "g false", "ptr null": "no false", hidden: "g false",
		"<2 x ptr> <ptr @h, ptr @h>": "h true", "<2 x ptr> <ptr @g, ptr @h>": "no true", "<2 x ptr> <ptr @g, ptr null>": "no false",
		"<2 x i32> bitcast (<1 x i64> <i64 ptrtoint (ptr @g to i64)> to <2 x i32>)": "g true",
	} {
		c := constantOf(t, text)
		name := "no"
		if f := genx.FunctionOf(c); f != nil {
			name = f.GlobalName
		}
		if got := fmt.Sprint(name, " ", genx.IsFunctionVector(c)); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestConstants(t *testing.T) {
	text := func(c constant.Constant, ok bool) string {
		if !ok {
			return "no"
		}
		return c.String()
	}
	three := constantOf(t, "<3 x i32> <i32 1, i32 undef, i32 3>")
	for _, c := range [][2]string{
		{text(genx.Subvector(three, 1, 2)), "<2 x i32> <i32 undef, i32 3>"},
		{text(genx.Subvector(three, 1, 1)), "<1 x i32> undef"},
		{text(genx.Subvector(three, 2, 2)), "no"},
		{text(genx.Subvector(constantOf(t, hidden), 0, 1)), "no"},
		{text(genx.Concat(constantOf(t, "i32 0"), three)), "<4 x i32> <i32 0, i32 1, i32 undef, i32 3>"},
		{text(genx.Concat(constantOf(t, "i8 0"), three)), "no"},
		{text(genx.Concat(three, constantOf(t, hidden))), "no"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	for predicate, want := range map[string]string{
		"i1 true": "1", "<4 x i1> <i1 false, i1 true, i1 undef, i1 true>": "10", "<65 x i1> zeroinitializer": "no",
		"<1 x i1> <i1 ptrtoint (ptr @g to i1)>": "no", "i8 1": "no",
	} {
		if bits, ok := genx.PredicateBits(constantOf(t, predicate)); answer(ok, number(bits)) != want {
			t.Errorf("PredicateBits(%s) = %d, %v; want %s", predicate, bits, ok, want)
		}
	}
}

func TestHasLargeBlock(t *testing.T) {
	ofLength := func(n int) *edit.Func {
		return irtest.Func(t, "define void @f() {"+strings.Repeat("fence acquire\n", n-1)+"ret void }")
	}
	if small := ofLength(4999); genx.HasLargeBlock(small) || !genx.HasLargeBlock(small, ofLength(5000)) {
		t.Error("a block is large from 5000 instructions on")
	}
}

func TestParseConstraints(t *testing.T) {
	got, err := genx.ParseConstraints("=&^cr,=rw,1,F|r,{ax},~{memory}")
	want := genx.Constraints{
		{"cr", genx.PredicateRegister, true, -1}, {"r", genx.GeneralRegister, true, 2}, {"1", genx.GeneralRegister, false, 1},
		{"F", genx.Float, false, -1}, {"{ax}", genx.UnknownConstraint, false, -1}, {"{memory}", genx.UnknownConstraint, false, -1},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for _, bad := range []string{"=", "r,,r", "r,0", "=r,0,0", "=r,7", "{ax"} {
		if list, err := genx.ParseConstraints(bad); err == nil {
			t.Errorf("%q is read as %v", bad, list)
		}
	}
}

func TestConstraintsOfCalls(t *testing.T) {
	f := irtest.Func(t, `
define void @f(i32 %x) {
  call void asm "", ""()
  %bare = call { i32, i32 } asm "", "=r,=a"()
  %noted = call i32 asm "", "=r,0"(i32 %x), !genx.inlasm.constraints.info !{!0, !1}
  %short = call i32 asm "", "=r,0"(i32 %x), !genx.inlasm.constraints.info !{!0}
  %damaged = call i32 asm "", "=r"(), !genx.inlasm.constraints.info !{!{i32 0, !"one"}}
  ret void
}
!0 = !{i32 1, i32 1, i1 true}
!1 = !{i32 1, i32 -1, i1 false}`)
	want := []string{
		"0 [] <nil>", "2 [{r 0 true -1} {a 5 true -1}] <nil>", "1 [{r 1 true 1} {0 1 false 0}] <nil>",
		"has 1 entries for 2 constraints", "entry 0 of", "this ret calls no inline assembly",
	}
	for n, call := range slices.Collect(f.Insts()) {
		list, err := genx.ConstraintsOf(call)
		if got := fmt.Sprint(genx.NumOutputs(call), list, err); !strings.Contains(got, want[n]) {
			t.Errorf("instruction %d gives %s, want %s", n, got, want[n])
		}
	}
}
