package interp

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// builtinFor returns the semantics of a known function, or nil to treat it as any external one.
func builtinFor(row *known.Func) builtin {
	switch {
	case row.Eval != nil:
		return (*frame).lanewise
	case row.Reduction() != nil:
		return (*frame).reduce
	case row.IsTransfer():
		return (*frame).transfer
	case row.IsLifetime():
		return (*frame).lifetime
	case row == known.Assume:
		return (*frame).assume
	case row == known.Mad24:
		return (*frame).mad24
	case row == known.PtrMask:
		return (*frame).maskPointer
	case row == known.NoAliasScope || row == known.DoNothing:
		return func(*frame, *inst) {}
	}
	families := []func(*known.Func) builtin{
		workItemBuiltin, subgroupBuiltin, genISABuiltin, genXBuiltin, libraryBuiltin, runtimeBuiltin,
	}
	for _, family := range families {
		if b := family(row); b != nil {
			return b
		}
	}
	return nil
}

// builtinNamed returns the semantics of the builtins that have an address space in their name, or nil.
func builtinNamed(f *ir.Func) builtin {
	params := f.Sig.Params
	takesCopy := len(params) >= 3 && types.IsPointer(params[0]) && types.IsPointer(params[1]) && types.IsInt(params[2])
	if takesCopy && strings.HasPrefix(f.GlobalName, "__builtin_IB_memcpy_") {
		return (*frame).copyMemory
	}
	for _, memory := range []target.Memory{target.Global, target.Local, target.Private} {
		named := f.GlobalName == "__builtin_IB_to_"+memory.String() || f.GlobalName == "__to_"+memory.String()
		if named && len(params) == 1 && types.IsPointer(params[0]) && types.IsPointer(f.Sig.RetType) {
			return func(f *frame, i *inst) { f.narrow(i, memory) }
		}
	}
	return nil
}

func (f *frame) lanewise(i *inst) {
	row := i.call.row
	out := f.get(i.out)
	fn := function{eval: row.Eval, flags: f.floatFlags(i), approximate: row.Approximate}
	if len(i.args) > 0 {
		fn.in = i.args[0].scalar().Kind
	}
	switch row.Intrinsic() {
	case known.FAbs, known.CopySign:
		fn.movesBits = true
	case known.Sqrt:
		fn.isRoot = true
	case known.FMA:
		fn.code = op.FMul
	case known.FMulAdd:
		fn.code = op.FMul
		fn.flags |= op.Contract
	case known.MinNum, known.MaxNum:
		fn.flags |= op.NSZ // either zero may be the lesser
	case known.Abs, known.Ctlz, known.Cttz:
		fn.fallible = !f.get(i.args[1])[0].Bits.IsZero()
	}
	lanes := len(out)
	f.operands = slices.Grow(f.operands[:0], len(i.args))
	operands := f.operands[:len(i.args)]
	if row.Second != nil {
		lanes /= 2
	}
	for n := range out {
		for k, arg := range i.args {
			operands[k] = f.lane(arg, n%lanes)
		}
		fn.out = i.out.leaves[n].Kind
		if n >= lanes {
			fn.eval = row.Second
		}
		out[n] = f.apply(&fn, operands...)
	}
}

var roundedReductions = map[*known.Func]op.Code{
	known.Named("llvm.vector.reduce.fadd"): op.FAdd,
	known.Named("llvm.vector.reduce.fmul"): op.FMul,
}

func (f *frame) reduce(i *inst) {
	kind := i.out.scalar().Kind
	fn := function{eval: i.call.row.Reduction(), in: kind, out: kind, flags: f.floatFlags(i)}
	var all Value
	for _, arg := range i.args {
		all = append(all, f.get(arg)...)
	}
	fn.code = roundedReductions[i.call.row]
	for _, x := range all[1:] {
		all[0] = f.apply(&fn, all[0], x)
	}
	f.get(i.out)[0] = all[0]
}

func (f *frame) transfer(i *inst) {
	if !f.get(i.args[3])[0].Bits.IsZero() {
		// LLVM turns a short one into volatile loads and stores.
		f.noteCall(opaqueCall{name: i.call.name, insight: knowsLibrary, isEvent: true})
		f.emit("the volatile "+i.call.name, f.typed(i.args), nil, known.Pure)
	}
	if i.args[1].scalar().pointer {
		f.copyMemory(i)
	} else if destination, ok := f.extent(i, 0); ok {
		f.fill(destination, f.get(i.args[1])[0])
	}
}

// extent returns the bytes behind argument n of a memcpy or its like. It fails if there are none.
func (f *frame) extent(i *inst, n int) (span, bool) {
	size := f.decide(f.get(i.args[2])[0])
	if size.IsZero() {
		return span{}, false
	}
	align := max(i.call.params[n].align, 1)
	return f.reach(f.get(i.args[n])[0], i.args[n].scalar().space, int64(size.Uint64()), align), true
}

func (f *frame) copyMemory(i *inst) {
	destination, ok := f.extent(i, 0)
	if !ok {
		return
	}
	source, _ := f.extent(i, 1)
	distance := destination.offset - source.offset
	overlaps := source.object == destination.object && distance != 0 && max(distance, -distance) < source.size
	if overlaps && i.call.row != known.MemMove && i.call.row != known.CMemMove {
		f.stop(Undefined, "it copies between bytes that overlap")
	}
	cells := f.read(source, nil, nil)
	if overlaps {
		cells = slices.Clone(cells)
	}
	f.write(destination, cells, nil, 0)
}

func (f *frame) lifetime(i *inst) {
	p := f.get(i.args[len(i.args)-1])[0]
	if p.isPlain() && p.Origin.onStack() && slices.Contains(f.live, f.object(p.Origin)) {
		o := f.object(p.Origin)
		if i.call.row == known.LifetimeStart && !o.marked && o.isWritten() {
			f.stop(Undefined, "it writes to %s before its lifetime", o.name)
		}
		o.forget(0)
		o.marked = true
		o.dead = i.call.row == known.LifetimeEnd
		f.charge(int64(len(o.cells) / bytesPerStep))
	}
}

func (f *frame) assume(i *inst) {
	if f.decide(f.get(i.args[0])[0]).IsZero() {
		f.stop(Undefined, "an assumption is false")
	}
}

// mad24 gives the full product, as OpenCL allows.
func (f *frame) mad24(i *inst) {
	kind := i.out.scalar().Kind
	eval := func(l known.Lane) (arith.Int, arith.Outcome) {
		return l.Args[0].Mul(l.Args[1]).Add(l.Args[2]), arith.Defined
	}
	fn := &function{eval: eval, in: kind, out: kind}
	for n := range f.get(i.out) {
		f.get(i.out)[n] = f.apply(fn, f.lane(i.args[0], n), f.lane(i.args[1], n), f.lane(i.args[2], n))
	}
}

func (f *frame) maskPointer(i *inst) {
	for n, p := range f.get(i.args[0]) {
		mask := f.lane(i.args[1], n)
		p.Bits = p.Bits.And(mask.Bits.Not().ZExt(p.Bits.Width()).Not())
		p.Poison = p.Poison || mask.Poison
		f.get(i.out)[n] = p
	}
}

// narrow is to_local and its like: a cast that gives null for a pointer into other memory.
func (f *frame) narrow(i *inst, memory target.Memory) {
	p := f.get(i.args[0])[0]
	from := i.args[0].scalar()
	to := i.out.scalar()
	if o, _ := f.locate(p, from.space); p.isPlain() && o.memory != memory {
		p = number(arith.Uint(from.Width, 0))
	}
	f.get(i.out)[0] = f.castSpace(p, from, to)
}
