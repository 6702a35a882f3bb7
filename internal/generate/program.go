package generate

import (
	"fmt"
	"maps"
	"strings"
)

// Program returns a module for a scalar optimizer: an entry point and internal helpers with
// variables that are punned and copied, counted loops, and chains of related arithmetic.
func Program(seed uint64) string {
	w := &writer{dice: newDice(seed, 1), pointer: private}
	w.compound = []func(){w.diamond, w.diamond, w.loop, w.multiway, w.counted, w.counted, w.counted}
	w.simple = []func(){
		w.chain, w.chain, w.chain, w.logic, w.float, w.convert, w.choose, w.vector, w.intrinsic,
		w.variable, w.access, w.access, w.access, w.transfer, w.callHelper, w.observe,
	}
	triple := pick(w.dice, "x86_64-unknown-linux-gnu", "x86_64-unknown-linux-gnu", "nvptx64-nvidia-cuda")
	fmt.Fprintf(&w.text, `target triple = %q
@state = internal global [8 x i64] zeroinitializer, align 16
@table = internal constant [8 x i32] [i32 3, i32 -1, i32 0, i32 7, i32 256, i32 1, i32 1, i32 -9], align 16
declare void @opaque(i32)
declare void @fill(ptr)
`, triple)
	for range w.IntN(3) {
		name := w.name("@helper")
		attribute := pick(w.dice, "", "", "", "noalias ", "byval([8 x i64]) align 8 ")
		w.scope = scope{"i32": {"%n", "%m"}, "float": {"%x"}, private: {"@state", "%p"}}
		inlining := pick(w.dice, "", " noinline")
		w.function("internal i32 "+name+"(ptr "+attribute+"%p, i32 %n, i32 %m, float %x)"+inlining, 6)
		w.line("ret i32 %s\n}", w.value("i32"))
		w.helpers = append(w.helpers, helper{name, attribute})
	}
	w.scope = scope{
		"i1": {"%flag"}, "i8": {"%byte"}, "i32": {"%n", "%m"}, "i64": {"%big"}, "float": {"%x"},
		private: {"@state", "%in", "%out"},
	}
	w.function("i32 @entry(ptr %in, ptr %out, i1 %flag, i8 %byte, i32 %n, i32 %m, i64 %big, float %x)", 16)
	for n, t := range numbers { // so that few results are dead
		if values := w.scope[t]; len(values) > 0 {
			place := w.temporary("getelementptr i8, ptr %%out, i64 %d", 256+16*n)
			w.line("store %s %s, ptr %s, align 1", t, values[len(values)-1], place)
		}
	}
	w.line("ret i32 %s\n}", w.value("i32"))
	return w.text.String()
}

// helper is an internal function, and the attribute of its pointer.
type helper struct{ name, attribute string }

var predicates = []string{"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"}

// chain applies a few operations to one value, as the patterns of a combiner nest.
func (w *writer) chain() {
	t := pick(w.dice, "i32", "i32", "i8", "i8", "i16", "i64")
	v := w.value(t)
	for range 1 + w.IntN(4) {
		code := pick(w.dice, "add", "add", "sub", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "div", "rem")
		x := v
		y := w.operand(t)
		switch code {
		case "shl", "lshr", "ashr":
			y = pick(w.dice, "1", "2", "3", "4", "7", w.temporary("and %s %s, 7", t, w.value(t)))
		case "div", "rem":
			code = pick(w.dice, "s", "u") + code
			y = pick(w.dice, "2", "3", "4", "16", "-2", "-128", w.temporary("or %s %s, 1", t, w.value(t)))
		default:
			if w.oneIn(3) {
				x, y = y, x
			}
		}
		v = w.define(t, "%s%s %s %s, %s", code, w.flags(code), t, x, y)
	}
}

func (w *writer) flags(code string) string {
	switch {
	case w.oneIn(2):
	case code == "add" || code == "sub" || code == "mul" || code == "shl":
		return pick(w.dice, " nsw", " nsw", " nuw", " nuw nsw")
	case !w.oneIn(3):
	case code == "or":
		return " disjoint"
	case strings.HasSuffix(code, "shr") || strings.HasSuffix(code, "div"):
		return " exact"
	}
	return ""
}

// logic joins two compares of one value, and lets the outcome show.
func (w *writer) logic() {
	t := pick(w.dice, "i32", "i8", "i8", "i64")
	x := w.value(t)
	first := w.define("i1", "icmp %s %s %s, %s", pick(w.dice, predicates...), t, x, w.operand(t))
	second := w.define("i1", "icmp %s %s %s, %s", pick(w.dice, predicates...), t, pick(w.dice, x, w.value(t)),
		w.operand(t))
	form := pick(w.dice,
		"and i1 %s, %s", "or i1 %s, %s", "xor i1 %s, %s", "select i1 %s, i1 %s, i1 false",
		"select i1 %s, i1 true, i1 %s")
	w.define("i32", "%s i1 %s to i32", pick(w.dice, "zext", "sext"), w.define("i1", form, first, second))
}

func (w *writer) intrinsic() {
	t := pick(w.dice, "i32", "i8")
	x := w.value(t)
	y := w.operand(t)
	switch w.IntN(5) {
	case 0:
		name := pick(w.dice, "abs", "ctlz", "cttz")
		w.define(t, "call %s @llvm.%s.%[1]s(%[1]s %[3]s, i1 %[4]s)", t, name, x, w.literal("i1"))
	case 1:
		name := pick(w.dice, "fshl", "fshr")
		w.define(t, "call %s @llvm.%s.%[1]s(%[1]s %[3]s, %[1]s %[4]s, %[1]s %[5]s)", t, name, x, y, w.operand(t))
	case 2:
		w.define(t, "freeze %s %s", t, x)
	default:
		name := pick(w.dice, "smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat")
		w.define(t, "call %s @llvm.%s.%[1]s(%[1]s %[3]s, %[1]s %[4]s)", t, name, x, y)
	}
}

// objectSize is that of every variable, so that any pointer can take any offset below it.
const objectSize = 64

// variable makes one of some type, in the entry block only, where a compiler can promote it.
func (w *writer) variable() {
	if w.block != "%entry" {
		return
	}
	t := pick(w.dice, "[16 x i32]", "[4 x <4 x float>]", "{i32, i16, i8, i8, i64, float, float, [5 x i64]}")
	v := w.temporary("alloca %s, align 16", t)
	switch w.IntN(3) {
	case 0:
		w.line("call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 false)", v, w.operand("i8"), objectSize)
	case 1:
		w.line("call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", v, w.value(private), objectSize)
	default:
		w.line("store %s zeroinitializer, ptr %s", t, v)
	}
	w.keep(private, v)
}

// place returns an address with room for 16 bytes. Few offsets are likely, so that accesses meet.
func (w *writer) place() string {
	base := w.value(private)
	if w.oneIn(6) {
		index := w.temporary("and i32 %s, 3", w.value("i32"))
		wide := w.temporary("%s i32 %s to i64", pick(w.dice, "sext", "zext"), index)
		return w.temporary("getelementptr inbounds i32, ptr %s, i64 %s", base, wide)
	}
	offset := pick(w.dice, 0, 0, 0, 1, 2, 4, 4, 6, 8, 8, 12, 16)
	return w.temporary("getelementptr inbounds i8, ptr %s, i64 %d", base, offset)
}

func (w *writer) access() {
	t := pick(w.dice, "i32", "i32", "i32", "i8", "i16", "i64", "float", "<2 x i32>", "<4 x float>")
	switch {
	case w.oneIn(12):
		index := pick(w.dice, "1", "3", w.temporary("and i32 %s, 3", w.value("i32")))
		w.define(t, "load %s, ptr %s, align 1", t, w.temporary("getelementptr inbounds i32, ptr @table, i32 %s", index))
	case w.oneIn(2):
		w.line("store %s %s, ptr %s, align 1", t, w.operand(t), w.place())
	default:
		w.define(t, "load %s, ptr %s, align 1", t, w.place())
	}
}

func (w *writer) transfer() {
	size := pick(w.dice, 1, 3, 4, 8, 8, 12, 16, 40)
	if w.oneIn(3) {
		w.line("call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 false)", w.place(), w.operand("i8"), size)
		return
	}
	name := pick(w.dice, "memcpy", "memmove")
	w.line("call void @llvm.%s.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", name, w.place(), w.place(), size)
}

func (w *writer) callHelper() {
	if len(w.helpers) == 0 {
		return
	}
	h := pick(w.dice, w.helpers...)
	w.define("i32", "call i32 %s(ptr %s%s, i32 %s, i32 %s, float %s)",
		h.name, h.attribute, w.value(private), w.value("i32"), w.operand("i32"), w.operand("float"))
}

func (w *writer) observe() {
	if w.oneIn(4) {
		w.line("call void @fill(ptr %s)", w.value(private))
	} else {
		w.line("call void @opaque(i32 %s)", w.value("i32"))
	}
}

// counted writes a loop that tests its counter at the top or at the bottom, may
// leave early, and whose counter is used after it.
func (w *writer) counted() {
	t := pick(w.dice, "i32", "i32", "i8", "i64")
	small := func() string {
		if w.oneIn(2) {
			return pick(w.dice, "0", "0", "1", "3", "4", "9", "-2", "126", "-127")
		}
		return w.temporary("%s %s %s, 8", pick(w.dice, "srem", "urem"), t, w.value(t))
	}
	start := small()
	bound := small()
	initial := w.value("i32")
	step := pick(w.dice, "1", "1", "1", "2", "3", "-1", "-2")
	predicate := pick(w.dice, "slt", "slt", "sle", "ult", "ule", "ne")
	if step[0] == '-' {
		predicate = strings.Replace(predicate, "l", "g", 1)
	}
	header, body, latch, exit := w.name("for"), w.name("body"), w.name("latch"), w.name("exit")
	next, total := w.name("%next"), w.name("%total")
	from := w.block
	w.line("br label %%%s", header)
	w.begin(header)
	counter := w.define(t, "phi %s [ %s, %s ], [ %s, %%%s ]", t, start, from, next, latch)
	sum := w.define("i32", "phi i32 [ %s, %s ], [ %s, %%%s ]", initial, from, total, latch)
	test := func(v, target string) {
		more := w.temporary("icmp %s %s %s, %s", predicate, t, v, bound)
		w.line("br i1 %s, label %%%s, label %%%s", more, target, exit)
	}
	atTop := w.oneIn(2)
	if atTop {
		test(counter, body)
	} else {
		w.line("br label %%%s", body)
	}
	outer := maps.Clone(w.scope)
	w.begin(body)
	if t != "i64" {
		wide := w.define("i64", "%s %s %s to i64", pick(w.dice, "sext", "zext"), t, counter)
		w.define("i8", "load i8, ptr %s", w.temporary("getelementptr i8, ptr %s, i64 %s", w.scope[private][1], wide))
	}
	w.statements(4)
	w.line("%s = %s i32 %s, %s", total, pick(w.dice, "add", "xor", "mul"), sum, w.operand("i32"))
	if w.oneIn(4) {
		w.line("br i1 %s, label %%%s, label %%%s", w.condition(), latch, exit)
	} else {
		w.line("br label %%%s", latch)
	}
	w.begin(latch)
	w.line("%s = add%s %s %s, %s", next, w.flags("add"), t, counter, step)
	if atTop {
		w.line("br label %%%s", header)
	} else {
		test(pick(w.dice, next, next, counter), header)
	}
	w.scope = outer
	w.begin(exit)
}
