package verify_test

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// in puts lines, separated by bars, into a function. The first is line 3.
func in(lines string) string {
	return "define i32 @f(i32 %x, i1 %c, ptr %p) {\nentry:\n" + strings.ReplaceAll(lines, "|", "\n") + "\n}\n"
}

// only puts one instruction into a function, at line 3.
func only(inst string) string { return in(inst + "|ret i32 0") }

// typed is only in the dialect of typed pointers.
func typed(inst string) string { return strings.Replace(only(inst), "ptr %p", "i8* %p", 1) }

const diamond = "br i1 %c, label %a, label %b|a:|%y = add i32 %x, 1|br label %b|b:|"

// refusedTexts get past the reader.
var refusedTexts = []struct {
	source string
	line   int
	want   string
}{
	// Control flow and dominance.
	{in("%a = add i32 %b, 1|%b = add i32 %x, 1|ret i32 %a"), 3, "%b is used before it is defined"},
	{in("%a = add i32 %a, 1|ret i32 %a"), 3, "%a is used before it is defined"},
	{in(diamond + "ret i32 %y"), 8, "%y is not defined on every path"},
	{in(diamond + "%v = phi i32 [ %y, %entry ], [ 0, %a ]|ret i32 %v"), 8, "%y is not defined on every path"},
	{in(diamond + "%v = phi i32 [ %y, %a ]|ret i32 %v"), 8, "this phi has 1 entries, but 2 edges"},
	{in(diamond + "%v = phi i32 [ %y, %a ], [ 0, %b ]|ret i32 %v"), 8, "do not match the edges"},
	{in(diamond + "%z = add i32 %x, 2|%v = phi i32 [ %y, %a ], [ 0, %entry ]|ret i32 %v"), 9, "a phi must come before"},
	{in("br i1 %c, label %b, label %b|b:|%v = phi i32 [ 0, %entry ], [ 1, %entry ]|ret i32 %v"), 5, "two different"},
	{in("br label %entry"), 3, "the entry block"},
	{in("ret i1 %c"), 3, "the returned value has type i1, not i32"},
	{in("br i32 %x, label %b, label %b|b:|ret i32 0"), 3, "the condition has type i32"},
	{in("switch ptr %p, label %b []|b:|ret i32 0"), 3, "a switch needs an integer"},
	{in("switch i32 %x, label %b [ i8 1, label %b ]|b:|ret i32 0"), 3, "a case has type i8"},
	{in("switch i32 %x, label %b [ i32 1, label %b i32 1, label %b ]|b:|ret i32 0"), 3, "distinct"},
	{in("indirectbr i32 %x, []"), 3, "an indirect branch needs a pointer"},

	// Exceptions.
	{in("%v = invoke i32 %p() to label %a unwind label %a|a:|ret i32 0"), 3, "must lead to an exception pad"},
	{in("fence seq_cst|%v = landingpad i32 cleanup|ret i32 0"), 4, "must be the first instruction"},
	{in("resume i32 %x"), 3, "needs a personality"},
	{"define i32 @f(ptr %p) personality ptr null {\n%v = invoke i32 %p() to label %a unwind label %b\n" +
		"a:\nret i32 0\nb:\n%l = landingpad i32 cleanup\nret i32 %v\n}", 7, "%v is not defined on every path"},

	// Memory.
	{only("%v = load i32, i32 %x"), 3, "the address must be a pointer"},
	{typed("%v = load i32, i8* %p"), 3, "what the address points to has type i8, not i32"},
	{only("%v = load %T, ptr %p") + "%T = type opaque", 3, "a type that has no size"},
	{only("%v = load atomic i32, ptr %p release, align 4"), 3, "a load cannot release"},
	{only("%v = load atomic i32, ptr %p acquire"), 3, "an atomic access needs an alignment"},
	{only("%v = load i32, ptr %p, !range !{i64 0, i64 1}"), 3, "!range"},
	{only("%v = load i32, ptr %p, !nonnull !{}"), 3, "for loads of pointers"},
	{only("store atomic i32 0, ptr %p acquire, align 4"), 3, "a store cannot acquire"},
	{only("%v = cmpxchg ptr %p, i8 0, i32 1 seq_cst seq_cst"), 3, "the expected value has type i8"},
	{only("%v = atomicrmw fadd ptr %p, i32 1 seq_cst"), 3, "does not suit its operand"},
	{only("%v = alloca [2 x %T]") + "%T = type opaque", 3, "an alloca needs a type with a size"},
	{only("%v = alloca i8, float 1.0"), 3, "the count of an alloca"},
	{only("%v = getelementptr %T, ptr %p, i32 1") + "%T = type opaque", 3, "the indices do not fit the type"},

	// Computations.
	{only("%v = add float 1.0, 1.0"), 3, "add does not work on float"},
	{only("%v = fneg i32 %x"), 3, "fneg does not work on i32"},
	{only("%v = icmp eq float 1.0, 1.0"), 3, "icmp does not work on float"},
	{only("%v = select nnan i1 %c, i32 0, i32 1"), 3, "fast-math flags"},
	{only("%v = select i1 %c, i32 0, i8 1"), 3, "an arm has type i8"},
	{only("%v = select i32 %x, i32 0, i32 1"), 3, "the condition must be an i1"},
	{only("%v = zext i32 %x to i8"), 3, "zext cannot turn i32 into i8"},
	{only("%v = insertvalue {i8} poison, i32 %x, 0"), 3, "the member has type i32"},
	{only("%v = insertvalue {i32} poison, i32 %x, 1"), 3, "the aggregate has no such member"},
	{only("%v = insertelement <2 x i8> poison, i32 %x, i32 0"), 3, "the new element has type i32"},
	{only("%v = extractelement <2 x i8> poison, ptr %p"), 3, "the index must be an integer"},
	{only("%v = shufflevector <2 x i8> poison, <4 x i8> poison, <2 x i32> poison"), 3, "the second vector has type"},
	{only("%v = shufflevector <2 x i8> poison, <2 x i8> poison, <2 x i8> poison"), 3, "one i32 for each lane"},
	{only("%v = shufflevector <2 x i8> poison, <2 x i8> poison, <2 x i32> <i32 0, i32 4>"), 3, "lanes that exist"},

	// Calls.
	{only("%v = call i32 @f(i32 nonnull %x, i1 %c, ptr %p)"), 3, "nonnull does not suit the type i32"},
	{only("%v = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)") + "declare i32 @llvm.ctlz.i32(i32, i1 immarg)", 3, "immarg"},
	{only("call void @llvm.trap(i32 %x)") + "declare void @llvm.trap()", 3, "does not fit the type of @llvm.trap"},
	{only("call void @llvm.lifetime.start.p0(ptr %p)"), 3, "a lifetime marker needs an alloca"},

	// Globals.
	{"\ndeclare float @llvm.fabs.f32(double)", 2, "llvm.fabs cannot have the type"},
	{"declare i8 @llvm.dbg.value(metadata, metadata, metadata)", 1, "a debug intrinsic"},
	{"define void @llvm.trap() {\nret void\n}", 1, "an intrinsic cannot be defined"},
	{"declare void @g(metadata)", 1, "only an intrinsic can take metadata"},
	{"declare internal void @g()", 1, "a declaration cannot be internal"},
	{"define extern_weak void @g() {\nret void\n}", 1, "a definition cannot be extern_weak"},
	{"@a = alias i8, ptr @b\n@b = alias i8, ptr @a", 1, "leads back to itself"},
	{"@a = alias i8, ptr @b\n@b = alias i8, ptr @c\n@c = alias i8, ptr @b", 1, "leads back to itself"},
}

// first returns the first instruction of the module's first function.
func first[I ir.Instruction](m *ir.Module) I { return m.Funcs[0].Blocks[0].Insts[0].(I) }

// stranger is a value of a kind that LLVM lacks.
type stranger struct{ value.Value }

var (
	byte0     = constant.NewInt(types.I8, 0)
	twoBytes  = types.NewVector(2, types.I8)
	fourBytes = types.NewVector(4, types.I8)
)

// refusedEdits are mistakes that no text can spell, and a pass or a front end can make.
var refusedEdits = []struct {
	source string
	edit   func(m *ir.Module)
	want   string
}{
	{only("%v = add i32 %x, 1"), func(m *ir.Module) { first[*ir.InstAdd](m).Y = nil }, "an operand is missing"},
	{only("%v = add i32 %x, 1"), func(m *ir.Module) { first[*ir.InstAdd](m).Y = byte0 }, "an operand has type i8"},
	{only("%v = add i32 %x, 1"), func(m *ir.Module) { first[*ir.InstAdd](m).Y = stranger{byte0} }, "no kind of value"},
	{only("%v = add i32 %x, 1"), func(m *ir.Module) {
		first[*ir.InstAdd](m).Y = ir.NewParam("y", types.I32)
	}, "%y is not in this function"},
	{only("%v = add i32 %x, 1"), func(m *ir.Module) { first[*ir.InstAdd](m).SetName("x") }, "%x is defined twice"},
	{only("%v = add i32 %x, 1"), func(m *ir.Module) {
		entry := m.Funcs[0].Blocks[0]
		entry.Insts = append(entry.Insts, entry.Insts[0])
	}, "stands in the function twice"},
	{only("%v = or disjoint i32 %x, 1|%w = xor i32 %x, 1"), func(m *ir.Module) {
		m.Funcs[0].Blocks[0].Insts[1].(*ir.InstXor).Metadata = first[*ir.InstOr](m).Metadata
	}, "cannot carry these flags"},
	{in("ret i32 0"), func(m *ir.Module) { m.Funcs[0].Blocks[0].Term = nil }, "block %entry has no terminator"},
	{in("ret i32 0"), func(m *ir.Module) { m.Funcs[0].Blocks[0].Term = &ir.TermBr{Target: byte0} }, "must be a block"},

	{only("%v = icmp eq i32 %x, 1"), func(m *ir.Module) { first[*ir.InstICmp](m).Y = byte0 }, "the second operand"},
	{only("%v = icmp eq i32 %x, 1"), func(m *ir.Module) { first[*ir.InstICmp](m).Typ = twoBytes }, "an i1 for each"},
	{only("%v = load i8, ptr %p"), func(m *ir.Module) { first[*ir.InstLoad](m).Align = 3 }, "a power of two"},
	{only("%v = getelementptr i8, ptr %p, i32 1"), func(m *ir.Module) {
		first[*ir.InstGetElementPtr](m).Typ = types.I8
	}, "the result has type i8"},
	{only("%v = insertvalue {i32} poison, i32 %x, 0"), func(m *ir.Module) {
		first[*ir.InstInsertValue](m).Typ = types.I8
	}, "the aggregate has type"},
	{only("%v = extractelement <2 x i8> poison, i32 0"), func(m *ir.Module) {
		first[*ir.InstExtractElement](m).X = byte0
	}, "must be a vector"},
	{only("%v = extractelement <2 x i8> poison, i32 0"), func(m *ir.Module) {
		first[*ir.InstExtractElement](m).Typ = types.I32
	}, "a lane of the result has type i32"},
	{only("%v = insertelement <2 x i8> poison, i8 0, i32 0"), func(m *ir.Module) {
		first[*ir.InstInsertElement](m).Typ = fourBytes
	}, "the vector has type"},

	{only("call void %p()"), func(m *ir.Module) { first[*ir.InstCall](m).Callee = byte0 }, "the callee must be"},
	{typed("%v = call i32 @f(i32 %x, i1 %c, i8* %p)"), func(m *ir.Module) {
		first[*ir.InstCall](m).Args = nil
	}, "does not fit the type of the callee"},
	{only("call void @g()") + "declare void @g()", func(m *ir.Module) { m.Funcs = m.Funcs[:1] }, "@g is not in the"},

	{"@g = global i32 0", func(m *ir.Module) { m.Globals[0].Init = byte0 }, "the initializer has type i8"},
	{"@g = global i8 0\n@h = global i8 0", func(m *ir.Module) { m.Globals[1].SetName("g") }, "two globals have"},
	{"declare void @g(i32)", func(m *ir.Module) { m.Funcs[0].Params = nil }, "the parameters do not match"},
	{"declare void @g(i32)", func(m *ir.Module) { m.Funcs[0].Params[0].Typ = types.I8 }, "a parameter has type i8"},
}
