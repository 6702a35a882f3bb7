package generate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Kernel returns a SPIR module with a kernel and a helper that takes a generic
// pointer. They mix arithmetic, neighbouring accesses, branches, switches and loops.
func Kernel(seed uint64) string {
	w := &writer{dice: newDice(seed, 0), pointer: generic}
	w.compound = []func(){w.diamond, w.diamond, w.loop, w.loop, w.multiway}
	w.simple = []func(){
		w.integer, w.integer, w.integer, w.float, w.convert, w.choose, w.vector, w.accesses, w.accesses, w.call,
	}
	w.text.WriteString(`target triple = "spir64"
@tile = internal addrspace(3) global [64 x i32] undef, align 16
declare void @_Z7barrierj(i32) convergent
declare void @opaque(i32)
declare float @llvm.minnum.f32(float, float)
`)
	w.scope = scope{"i32": {"%n"}, "float": {"%x"}, generic: {"%p"}}
	w.function("internal i32 @helper(ptr addrspace(4) %p, i32 %n, float %x)", 6)
	w.line("ret i32 %s\n}", w.value("i32"))

	w.scope = scope{"i32": {"%n", "%m"}, "i64": {"%big"}, "float": {"%x"}, global: {"%in", "%out"}, local: {"@tile"}}
	w.hasHelper = true
	out := "ptr addrspace(1) " + pick(w.dice, "", "noalias ") + "%out"
	w.function("spir_kernel void @kernel(ptr addrspace(1) %in, "+out+", i32 %n, i32 %m, i64 %big, float %x)", 14)
	for n, t := range numbers { // so that few results are dead
		if values := w.scope[t]; len(values) > 0 {
			w.line("store %s %s, %s %s, align 1", t, values[len(values)-1], global,
				w.temporary("getelementptr i8, %s %%out, i64 %d", global, 256+16*n))
		}
	}
	w.line("ret void\n}")
	return w.text.String()
}

const (
	private = "ptr"
	global  = "ptr addrspace(1)"
	local   = "ptr addrspace(3)"
	generic = "ptr addrspace(4)"
)

var (
	integers = []string{"i32", "i32", "i32", "i64", "i16", "i8"}
	numbers  = []string{"i1", "i8", "i16", "i32", "i64", "half", "float", "<2 x i32>", "<4 x float>"}
)

// scope holds, by type, the values that dominate the point being written.
type scope map[string][]string

type writer struct {
	dice
	text      strings.Builder
	scope     scope
	block     string
	names     int
	depth     int
	hasHelper bool
	// simple and compound write the statements to pick from, and pointer is the type of those that phis carry.
	simple, compound []func()
	pointer          string
	helpers          []helper
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.text, "  "+format+"\n", args...) }

func (w *writer) name(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

// temporary writes an instruction and returns the name of its result.
func (w *writer) temporary(format string, args ...any) string {
	name := w.name("%v")
	w.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// define is temporary for a result that later instructions may use.
func (w *writer) define(t, format string, args ...any) string {
	return w.keep(t, w.temporary(format, args...))
}

func (w *writer) keep(t, name string) string {
	w.scope[t] = append(slices.Clip(w.scope[t]), name)
	return name
}

func (w *writer) begin(block string) {
	fmt.Fprintf(&w.text, "%s:\n", block)
	w.block = "%" + block
}

func (w *writer) function(head string, statements int) {
	fmt.Fprintf(&w.text, "define %s {\n", head)
	w.begin("entry")
	w.line("store [8 x i64] zeroinitializer, ptr %s", w.define(private, "alloca [8 x i64], align 16"))
	w.statements(statements)
}

func (w *writer) statements(most int) {
	for range 1 + w.IntN(most) {
		if w.depth < 2 && w.oneIn(4) {
			w.depth++
			pick(w.dice, w.compound...)()
			w.depth--
		} else {
			pick(w.dice, w.simple...)()
		}
	}
}

// arm writes some statements in a block of their own, and returns a phi's entry for a value of type t.
func (w *writer) arm(block, next, t string) string {
	outer := maps.Clone(w.scope)
	defer func() { w.scope = outer }()
	w.begin(block)
	w.statements(3)
	v := w.value(t)
	w.line("br label %%%s", next)
	return fmt.Sprintf("[ %s, %s ]", v, w.block)
}

func (w *writer) diamond() {
	t := pick(w.dice, "i32", "float", w.pointer)
	then := w.name("then")
	otherwise := w.name("else")
	join := w.name("join")
	if w.oneIn(3) {
		otherwise = join
	}
	v := w.value(t)
	w.line("br i1 %s, label %%%s, label %%%s", w.condition(), then, otherwise)
	skipped := fmt.Sprintf("[ %s, %s ]", v, w.block)
	taken := w.arm(then, join, t)
	if otherwise != join {
		skipped = w.arm(otherwise, join, t)
	}
	w.begin(join)
	w.define(t, "phi %s %s, %s", t, taken, skipped)
}

func (w *writer) multiway() {
	join := w.name("join")
	blocks := []string{w.name("default")}
	var cases, entries []string
	for n := range 1 + w.IntN(4) {
		blocks = append(blocks, w.name("case"))
		cases = append(cases, fmt.Sprintf("i32 %d, label %%%s", n, blocks[n+1]))
	}
	w.line("switch i32 %s, label %%%s [ %s ]", w.value("i32"), blocks[0], strings.Join(cases, " "))
	for _, block := range blocks {
		entries = append(entries, w.arm(block, join, "i32"))
	}
	w.begin(join)
	w.define("i32", "phi i32 %s", strings.Join(entries, ", "))
}

// loop counts to a small bound. It carries a value, and may have a second back edge.
func (w *writer) loop() {
	t := pick(w.dice, "i32", "float", "<4 x float>", w.pointer)
	header := w.name("loop")
	latch := w.name("latch")
	shortcut := w.name("again")
	exit := w.name("exit")
	start := w.value(t)
	bound := w.temporary("and i32 %s, 7", w.value("i32"))
	next := w.name("%next")
	carried := w.name("%carried")
	w.line("br label %%%s", header)
	from := w.block
	twoLatches := w.oneIn(4)
	phi := func(t, first, rest string) string {
		entries := fmt.Sprintf("[ %s, %s ], [ %s, %%%s ]", first, from, rest, latch)
		if twoLatches {
			entries += fmt.Sprintf(", [ %s, %%%s ]", rest, shortcut)
		}
		return w.define(t, "phi %s %s", t, entries)
	}
	w.begin(header)
	counter := phi("i32", "0", next)
	phi(t, start, carried)
	w.statements(4)
	w.line("%s = add nsw i32 %s, 1", next, counter)
	w.line("%s = select i1 true, %s %s, %[2]s %[3]s", carried, t, w.value(t))
	more := w.temporary("icmp slt i32 %s, %s", next, bound)
	if twoLatches {
		w.line("br i1 %s, label %%%s, label %%%s", w.condition(), shortcut, latch)
		w.begin(shortcut)
		w.line("br i1 %s, label %%%s, label %%%s", more, header, exit)
	} else {
		w.line("br label %%%s", latch)
	}
	w.begin(latch)
	w.line("br i1 %s, label %%%s, label %%%s", more, header, exit)
	w.begin(exit)
}
