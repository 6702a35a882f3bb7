package generate

import (
	"fmt"
	"slices"
	"strings"
)

// value returns a value of a type, most often a recent one.
func (w *writer) value(t string) string {
	values := w.scope[t]
	switch {
	case t == generic && (len(values) == 0 || w.oneIn(3)):
		from := w.pointerType()
		if from == generic {
			from = private
		}
		return w.define(generic, "addrspacecast %s %s to %s", from, w.value(from), generic)
	case len(values) == 0:
		return w.literal(t)
	}
	return values[max(w.IntN(len(values)), w.IntN(len(values)))]
}

func (w *writer) literal(t string) string {
	switch {
	case t == "i1":
		return pick(w.dice, "true", "false")
	case t == "i8" || t == "i16":
		return pick(w.dice, "0", "1", "2", "3", "7", "-1", "-128", "16")
	case t[0] == 'i':
		return pick(w.dice, "0", "1", "2", "3", "4", "8", "16", "24", "31", "32", "255", "65535", "-1", "-4", "-256",
			"-2147483648")
	case t[0] == '<':
		return "zeroinitializer"
	}
	return pick(w.dice, "0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0")
}

// operand is a literal half the time, as the second operands that rules look for are.
func (w *writer) operand(t string) string {
	if t != w.pointer && w.oneIn(2) {
		return w.literal(t)
	}
	return w.value(t)
}

func (w *writer) pointerType() string {
	isMissing := func(t string) bool { return t != generic && w.scope[t] == nil }
	return pick(w.dice, slices.DeleteFunc([]string{private, global, global, local, generic}, isMissing)...)
}

func (w *writer) integer() {
	t := pick(w.dice, integers...)
	code := pick(w.dice, "add", "add", "add nsw", "add nuw", "sub", "mul", "mul nsw", "and", "and", "or", "xor",
		"shl", "lshr", "ashr", "sdiv", "udiv")
	y := w.operand(t)
	if strings.Contains(code, "sh") || strings.HasSuffix(code, "div") {
		y = pick(w.dice, "1", "2", "4", "7", map[string]string{"i8": "3", "i16": "8", "i32": "16", "i64": "32"}[t])
	}
	w.define(t, "%s %s %s, %s", code, t, w.value(t), y)
}

func (w *writer) float() {
	t := pick(w.dice, "float", "float", "half")
	flags := pick(w.dice, "", "", "fast ", "nsz ", "arcp ", "nnan ")
	switch w.IntN(8) {
	case 0:
		w.define(t, "fneg %s%s %s", flags, t, w.value(t))
	case 1:
		w.define("float", "call float @llvm.minnum.f32(float %s, float %s)", w.value("float"), w.operand("float"))
	default:
		w.define(t, "%s %s%s %s, %s", pick(w.dice, "fadd", "fsub", "fmul", "fdiv"), flags, t, w.operand(t),
			w.operand(t))
	}
}

func (w *writer) convert() {
	cast := pick(w.dice, "zext i32 i64", "sext i32 i64", "trunc i64 i32", "trunc i32 i16", "trunc i32 i8",
		"zext i16 i32", "sext i8 i32", "zext i1 i32", "sext i1 i32", "bitcast i32 float", "bitcast float i32",
		"sitofp i32 float", "fptosi float i32", "fptrunc float half", "fpext half float")
	words := strings.Fields(cast)
	w.define(words[2], "%s %s %s to %s", words[0], words[1], w.value(words[1]), words[2])
}

func (w *writer) condition() string {
	switch t := pick(w.dice, integers...); w.IntN(6) {
	case 0:
		return w.define("i1", "fcmp %s float %s, %s", pick(w.dice, "olt", "oge", "oeq", "une", "ugt"),
			w.value("float"), w.operand("float"))
	case 1:
		return w.define("i1", "%s i1 %s, %s", pick(w.dice, "and", "or", "xor"), w.condition(), w.operand("i1"))
	default:
		return w.define("i1", "icmp %s %s %s, %s", pick(w.dice, "eq", "ne", "slt", "sgt", "ult", "uge"), t,
			w.value(t), w.operand(t))
	}
}

func (w *writer) choose() {
	t := pick(w.dice, "i32", "i32", "i1", "float", w.pointer)
	w.define(t, "select i1 %s, %s %s, %[2]s %[4]s", w.condition(), t, w.operand(t), w.operand(t))
}

func (w *writer) vector() {
	const pair, quad = "<2 x i32>", "<4 x float>"
	switch w.IntN(5) {
	case 0:
		w.define("i32", "extractelement %s %s, i32 %d", pair,
			w.define(pair, "bitcast i64 %s to %s", w.value("i64"), pair), w.IntN(2))
	case 1:
		w.define("i64", "bitcast %s %s to i64", pair,
			w.define(pair, "insertelement %s %s, i32 %s, i32 %d", pair, w.value(pair), w.value("i32"), w.IntN(2)))
	case 2:
		w.define(quad, "insertelement %s %s, float %s, i32 %d", quad, w.value(quad), w.value("float"), w.IntN(4))
	case 3:
		w.define("float", "extractelement %s %s, i32 %s", quad, w.value(quad),
			w.temporary("and i32 %s, 3", w.value("i32")))
	default:
		w.define(quad, "shufflevector %s %s, %[1]s %[3]s, <4 x i32> <i32 %d, i32 %d, i32 %d, i32 %d>", quad,
			w.value(quad), w.value(quad), w.IntN(8), w.IntN(8), w.IntN(8), w.IntN(8))
	}
}

// accesses loads or stores a few neighbouring elements, in any order, with the odd one out.
func (w *writer) accesses() {
	pointer := w.pointerType()
	t := pick(w.dice, "i32", "i32", "float", "i16", "i8", "i64")
	stores := w.oneIn(2)
	base := w.value(pointer)
	index := pick(w.dice, "0", w.temporary("and i32 %s, 3", w.value("i32")))
	for _, n := range w.Perm(4)[:1+w.IntN(4)] {
		offset := w.temporary("%s i32 %s to i64", pick(w.dice, "sext", "sext", "zext"),
			w.temporary("add %si32 %s, %d", pick(w.dice, "nsw ", "nuw nsw ", ""), index, n))
		address := fmt.Sprint(pointer, " ", w.temporary("getelementptr inbounds %s, %s %s, i64 %s", t, pointer, base,
			offset))
		volatile := pick(w.dice, append(make([]string, 15), "volatile ")...)
		if stores != w.oneIn(6) {
			w.line("store %s%s %s, %s", volatile, t, w.operand(t), address)
		} else {
			w.define(t, "load %s%s, %s", volatile, t, address)
		}
	}
}

func (w *writer) call() {
	switch {
	case w.hasHelper && !w.oneIn(3):
		w.define("i32", "call i32 @helper(%s %s, i32 %s, float %s)", generic, w.value(generic), w.value("i32"),
			w.value("float"))
	case w.oneIn(2):
		w.line("call void @_Z7barrierj(i32 1)")
	default:
		w.line("call void @opaque(i32 %s)", w.value("i32"))
	}
}
