package addrspace

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// tracer is a points-to analysis of one launch: a kernel and all that it calls. It tells the fields of an
// object apart, but neither the order of accesses nor the calls of one function.
//
// Private and local memory live no longer than the launch, and global memory is not followed. So a pointer
// from there is either global, or one that this launch has let escape.
type tracer struct {
	*program
	// escaped has the origins of all foreign pointers.
	escaped origin
	// culprit is the first instruction that let a pointer to other than global memory escape, if any.
	culprit, current *edit.Inst
	// callsUnknown says that code which the tracer cannot see may run.
	callsUnknown bool

	frames    map[*edit.Func]*frame
	objects   map[edit.Value]*object
	variables []*object // those in local memory
	readings  map[reading]bool
	queue     []*edit.Inst
	touched   []*object
	isTouched map[*object]bool
}

// program is what the tracers of one module share.
type program struct {
	spaces
	target *target.Target
	graph  *callgraph.Graph
	// fromHost is the fact of a pointer that was made before the launch.
	fromHost fact
	// mentioned has the variables whose address is in an initializer or an alias.
	mentioned map[*ir.Global]bool
	leaves    map[types.Type][]leaf
}

// frame holds the facts of one function. A value has one for each of its leaves.
type frame struct {
	facts   [][]fact // by ID
	queued  []bool   // by ID
	result  []fact
	callers []*edit.Inst
	// isOpen says that there are other callers too.
	isOpen bool
	// rebuilt has, for a ptrtoint, the inttoptrs that take their facts from its operand.
	rebuilt map[*edit.Inst][]*edit.Inst
}

func newProgram(t *target.Target, m *ir.Module, graph *callgraph.Graph) *program {
	p := &program{
		spaces: spacesOn(t), target: t, graph: graph,
		fromHost:  fact{origin: in(target.Global) | outOfBounds, untracked: true},
		mentioned: map[*ir.Global]bool{}, leaves: map[types.Type][]leaf{},
	}
	for root := range irx.Roots(m) {
		irx.Contains(root, func(part constant.Constant) bool {
			if global, ok := part.(*ir.Global); ok && p.MemoryOf(global.Type()) == target.Local {
				p.mentioned[global] = true
				p.fromHost.origin |= in(target.Local)
			}
			if e, ok := irx.ExprOf(part); ok && e.Op == op.AddrSpaceCast && !isFunction(e.Operands[0]) &&
				p.leavesGlobal(e.Operands[0], e.Typ) {
				p.fromHost.origin |= originIn(p.MemoryOf(e.Operands[0].Type()))
			}
			return false
		})
	}
	return p
}

func newTracer(p *program) *tracer {
	return &tracer{
		program: p, escaped: p.fromHost.origin, frames: map[*edit.Func]*frame{}, objects: map[edit.Value]*object{},
		readings: map[reading]bool{}, isTouched: map[*object]bool{},
	}
}

// launch makes a kernel an entry.
func (t *tracer) launch(kernel *edit.Func) {
	t.enter(kernel)
	for _, p := range kernel.Params {
		if !irx.HasAttr(p.IR.Attrs, "byval") {
			t.raiseAll(kernel, p, t.fromHost)
			continue
		}
		record := t.objectFor(p, types.NewArray(maxPeriod, types.I8))
		t.write(record.start(0), 0, 0, t.fromHost)
		t.raiseAll(kernel, p, record.start(anywhere)) // the back end chooses where it lies
	}
}

// open makes an entry of a function that anyone may call.
func (t *tracer) open(f *edit.Func) {
	t.runUnknown()
	fr := t.enter(f)
	if fr.isOpen {
		return
	}
	fr.isOpen = true
	for _, result := range fr.result {
		t.escape(result)
	}
	for _, p := range f.Params {
		t.raiseAll(f, p, foreign)
	}
}

// runUnknown allows for code that may make any pointer, and may call back into the module.
func (t *tracer) runUnknown() {
	if t.callsUnknown {
		return
	}
	t.callsUnknown = true
	t.escape(fact{origin: anywhere})
	for _, variable := range t.variables {
		t.expose(variable)
	}
}

func (t *tracer) enter(f *edit.Func) *frame {
	fr := t.frames[f]
	if fr != nil {
		return fr
	}
	fr = &frame{facts: make([][]fact, f.NumValues()), queued: make([]bool, f.NumValues())}
	fr.result = make([]fact, len(t.leavesOf(f.IR.Sig.RetType)))
	fr.rebuilt = map[*edit.Inst][]*edit.Inst{}
	t.frames[f] = fr
	for i := range f.Insts() {
		fr.queued[i.ID()] = true
		t.queue = append(t.queue, i)
	}
	return fr
}

func (t *tracer) push(i *edit.Inst) {
	if queued := &t.frames[i.Func()].queued[i.ID()]; !*queued {
		*queued = true
		t.queue = append(t.queue, i)
	}
}

func (t *tracer) solve() {
	t.notify()
	for len(t.queue) > 0 {
		for ; len(t.queue) > 0; t.queue = t.queue[1:] {
			i := t.queue[0]
			t.frames[i.Func()].queued[i.ID()] = false
			t.current = i
			t.visit(i)
		}
		t.notify()
	}
}

// raise adds to the fact of leaf n of a value in f.
func (t *tracer) raise(f *edit.Func, v edit.Def, n int, by fact) {
	leaves := t.leavesOf(v.Type())
	if !leaves[n].isPointer() {
		return
	}
	if memory := t.MemoryOf(leaves[n].typ); memory != target.Generic {
		by = fact{origin: originIn(memory), untracked: by.untracked, places: by.places}
	}
	facts := &t.frames[f].facts[v.ID()]
	if *facts == nil {
		*facts = make([]fact, len(leaves))
	}
	if t.join(&(*facts)[n], by) {
		for use := range v.Uses() {
			t.push(use.User())
		}
	}
}

func (t *tracer) raiseAll(f *edit.Func, v edit.Def, by fact) {
	for n := range t.leavesOf(v.Type()) {
		t.raise(f, v, n, by)
	}
}

func originIn(memory target.Memory) origin {
	if memory == target.Unknown {
		return anywhere
	}
	return in(memory)
}

// factOf returns the fact of leaf n of an operand in f.
func (t *tracer) factOf(f *edit.Func, v edit.Value, n int) fact {
	def, isDef := v.(edit.Def)
	if !isDef {
		return t.constantFact(f, v)
	}
	if facts := t.frames[f].facts[def.ID()]; facts != nil {
		return facts[n]
	}
	return fact{}
}

// operand is factOf for a scalar pointer, or a vector of them.
func (t *tracer) operand(i *edit.Inst, n int) fact { return t.factOf(i.Func(), i.Operand(n), 0) }

// bitsOf returns the fact of the bits of a leaf, once its type is forgotten. Those of a pointer into a named
// space keep their origin: a program can add the bits that make it generic.
func (t *tracer) bitsOf(f *edit.Func, v edit.Value, n int, l leaf) fact {
	if !l.isPointer() {
		return foreign
	}
	return t.factOf(f, v, n)
}

// escapeValue lets all pointers in a value escape.
func (t *tracer) escapeValue(f *edit.Func, v edit.Value) {
	if _, isDef := v.(edit.Def); !isDef && !types.IsPointer(v.Type()) {
		t.escape(t.constantFact(f, v))
		return
	}
	for n, l := range t.leavesOf(v.Type()) {
		t.escape(t.bitsOf(f, v, n, l))
	}
}

// originOf returns where a generic pointer may point, once the tracer is done.
func (t *tracer) originOf(pointer fact) origin {
	o := pointer.origin
	if pointer.foreign {
		o |= t.escaped
	}
	if t.ConstantIsGlobal() && o&in(target.Global) != 0 {
		o &^= in(target.Constant)
	}
	return o
}

// variable returns the fact of the address of a global.
func (t *tracer) variable(global *ir.Global) fact {
	memory := t.MemoryOf(global.Type())
	if memory != target.Local || global.Init == nil || t.target.AllocSize(global.ContentType) == 0 {
		return fact{origin: originIn(memory), untracked: true}
	}
	isNew := t.objects[global] == nil
	o := t.objectFor(global, global.ContentType)
	if isNew {
		t.variables = append(t.variables, o)
		if t.callsUnknown || t.mentioned[global] || !irx.IsUndef(global.Init) {
			t.expose(o)
		}
	}
	return o.start(in(memory))
}

// constantFact returns one fact for all parts of a constant.
func (t *tracer) constantFact(f *edit.Func, v edit.Value) (all fact) {
	c, ok := v.(constant.Constant)
	switch {
	case !ok || irx.IsUndef(c):
		return fact{origin: undefined}
	case irx.IsZero(c):
		return zeros
	}
	if global, ok := c.(*ir.Global); ok {
		return t.variable(global)
	}
	e, ok := irx.ExprOf(c)
	switch {
	case ok && e.Op == op.GEP:
		return t.offset(t.constantFact(f, e.Operands[0]), e.Flags, stepsOfConstant(t.target, e))
	case ok && (e.Op == op.AddrSpaceCast || e.Op == op.BitCast && types.IsPointer(e.Typ)):
		return t.cast(t.constantFact(f, e.Operands[0]), e.Operands[0].Type(), e.Typ)
	case ok:
		for _, operand := range e.Operands {
			t.escapeValue(f, operand)
		}
		return foreign
	case t.MemoryOf(c.Type()) != target.Unknown && types.IsPointer(c.Type()): // a function or an alias
		return fact{origin: anywhere, untracked: true}
	case !irx.IsAggregate(c.Type()) && !types.IsVector(c.Type()):
		return foreign
	}
	for _, part := range irx.Parts(c) {
		if mayHoldPointer(part.Type()) {
			t.join(&all, t.constantFact(f, part))
		} else if isExpr(part) {
			t.constantFact(f, part)
		}
	}
	return all
}

// cast returns the fact of a pointer after a cast.
func (t *tracer) cast(pointer fact, from, to types.Type) fact {
	if memory := t.MemoryOf(to); memory != target.Generic {
		pointer.origin = originIn(memory)
		pointer.foreign = false
	} else if memory := t.MemoryOf(from); memory != target.Generic {
		pointer.origin = originIn(memory)
	}
	return pointer
}
