package interp

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// access describes an alloca, load, store, atomic or fence.
type access struct {
	promises // of the loaded value
	align    int64
	// size is that of one element of an alloca.
	size                        int64
	volatile, invariant, scoped bool
	ordering                    enum.AtomicOrdering
	operation                   string
	// isCopy marks a load of an integer that is only stored, which is how compilers write a short memcpy.
	isCopy bool
	// typeTag stands for the type that !tbaa says is accessed, and pathTag for the whole path to it.
	typeTag, pathTag uint8
}

func (a *access) isOrdered() bool { return a.volatile || a.ordering > enum.AtomicOrderingUnordered }

// scopeOf returns the syncscope of an instruction, if it has one.
func scopeOf(raw irx.Inst) string {
	switch raw := raw.(type) {
	case *ir.InstLoad:
		return raw.SyncScope
	case *ir.InstStore:
		return raw.SyncScope
	case *ir.InstCmpXchg:
		return raw.SyncScope
	case *ir.InstAtomicRMW:
		return raw.SyncScope
	case *ir.InstFence:
		return raw.SyncScope
	}
	return ""
}

func (c *compiler) access(raw irx.Inst, i *inst) *access {
	var a access
	align := func(stated ir.Align, t types.Type) int64 {
		if !c.layout.IsSized(t) {
			return 1
		}
		return cmp.Or(int64(stated), c.layout.Align(t))
	}
	md := *c.view.Metadata
	switch raw := raw.(type) {
	case *ir.InstAlloca:
		a.align = align(raw.Align, raw.ElemType)
		a.size = c.layout.AllocSize(raw.ElemType)
		if !c.layout.IsSized(raw.ElemType) {
			a.size = c.of(raw.ElemType).size
		}
	case *ir.InstLoad:
		a = access{align: align(raw.Align, i.out.typ), ordering: raw.Ordering}
		a.volatile = raw.Volatile && !namesRegisters(raw.Src)
		a.addMetadata(md)
	case *ir.InstStore:
		a = access{align: align(raw.Align, i.args[0].typ), ordering: raw.Ordering}
		a.volatile = raw.Volatile && !namesRegisters(raw.Dst)
	case *ir.InstCmpXchg:
		a = access{volatile: raw.Volatile, ordering: raw.SuccessOrdering}
		a.align = cmp.Or(int64(extra.Of(md).Align), i.args[1].size)
	case *ir.InstAtomicRMW:
		a = access{volatile: raw.Volatile, ordering: raw.Ordering, operation: syntax.AtomicOpName(raw.Op)}
		a.align = cmp.Or(int64(extra.Of(md).Align), i.args[1].size)
	case *ir.InstFence:
		a.ordering = raw.Ordering
	default:
		return nil
	}
	a.invariant = irx.Attachment(md, "invariant.load") != nil
	a.scoped = irx.Attachment(md, "noalias") != nil
	a.typeTag, a.pathTag = aliasTags(md)
	c.f.hasInvariants = c.f.hasInvariants || a.invariant
	if i.op == op.Load && c.target.Family.IsInvariant(i.args[0].scalar().space) {
		a.invariant = true // but calls may still change other memory
	}
	return &a
}

func (f *Func) markCopies() {
	isComputedWith := make([]bool, len(f.Sites))
	for n := range f.Sites {
		for k, operand := range f.Sites[n].Operands {
			if operand != Constant && (k > 0 || f.Sites[n].Op != op.Store) {
				isComputedWith[operand] = true
			}
		}
	}
	site := len(f.params)
	for _, b := range f.blocks {
		site += 1 + len(b.phis)
		for n := range b.insts {
			if i := &b.insts[n]; i.op == op.Load {
				i.access.isCopy = types.IsInt(i.out.typ) && !isComputedWith[site+n]
			}
		}
		site += len(b.insts)
	}
}

// aliasTags returns small numbers for a !tbaa tag, or 0 if the access may alias any other.
func aliasTags(md ir.Metadata) (typeTag, pathTag uint8) {
	tag, ok := irx.Attachment(md, "tbaa").(*metadata.Tuple)
	if !ok || len(tag.Fields) < 2 {
		return 0, 0
	}
	name, _ := irx.Tagged(tag.Fields[1])
	switch {
	case name == "omnipotent char":
		return 0, 0
	case strings.HasSuffix(name, " pointer") || typedPointer.MatchString(name): // each is a kind of "any pointer"
		name = "any pointer"
	}
	return uint8(1 + mixText(0, name)%255), uint8(1 + uint64(tag.MetadataID)%255)
}

var typedPointer = regexp.MustCompile(`^p\d+ `)

const synchronizes = known.ReadsOther | known.WritesOther | known.Synchronizes

// touch carries out a load, store, atomic or fence.
func (f *frame) touch(i *inst) {
	a := i.access
	out := f.get(i.out)
	if i.op == op.Fence {
		f.emit("the fence", nil, nil, synchronizes)
		return
	}
	address := i.args[0]
	if i.op == op.Store {
		address = i.args[1]
	}
	p := f.get(address)[0]
	// No other thread can watch an atomic access of a local variable.
	if a.volatile || a.isOrdered() && !p.Origin.onStack() {
		effects := known.Pure
		if a.ordering == enum.AtomicOrderingSequentiallyConsistent {
			effects = synchronizes
		}
		f.emit("the ordered "+i.op.String(), f.typed(i.args), nil, effects)
	}
	space := address.scalar().space
	isConstant := f.target.Family == target.AMD && f.target.Family.Memory(space) == target.Constant
	if i.op != op.Load && (isConstant || isReadOnlyBuffer(space)) {
		f.stop(Undefined, "it writes to a read-only buffer")
	}
	switch i.op {
	case op.Load:
		f.load(out, i.out.shape, p, space, a)
		f.enforce(&a.promises, out, i.out.shape)
	case op.Store:
		f.store(Typed{f.get(i.args[0]), i.args[0].shape}, p, space, a, f.base+i.probe)
	case op.CmpXchg:
		f.load(out[:1], i.args[1].shape, p, space, a)
		expected := &f.get(i.args[1])[0]
		out[1] = number(arith.Bool(f.decide(out[0]).Eq(f.decide(*expected))))
		out[1].source = f.compared(op.EQ, arith.Format{}, &out[0], expected)
		if !out[1].Bits.IsZero() {
			f.store(Typed{f.get(i.args[2]), i.args[2].shape}, p, space, a, 0)
		}
	default:
		f.load(out, i.out.shape, p, space, a)
		combined := f.combine(a.operation, out, f.get(i.args[1]), i.out.scalar().Kind)
		f.store(Typed{combined, i.out.shape}, p, space, a, 0)
	}
}

// combine returns what an atomicrmw stores.
func (t *thread) combine(operation string, old, operand Value, kind arith.Kind) Value {
	if operation == "xchg" {
		return operand
	}
	eval := atomicOperations[operation]
	if eval == nil {
		t.stop(Unsupported, "atomicrmw %s", operation)
	}
	result := slices.Clone(old)
	for n := range result {
		result[n] = t.apply(&function{eval: eval, in: kind, out: kind}, old[n], operand[n])
	}
	return result
}

var atomicOperations = map[string]known.Evaluator{
	"add": binary(op.Add, 0), "sub": binary(op.Sub, 0), "fadd": binary(op.FAdd, 0), "fsub": binary(op.FSub, 0),
	"and": binary(op.And, 0), "or": binary(op.Or, 0), "xor": binary(op.Xor, 0),
	"max": known.SMax.Eval, "min": known.SMin.Eval, "umax": known.UMax.Eval, "umin": known.UMin.Eval,
	"fmax": known.MaxNum.Eval, "fmin": known.MinNum.Eval,
	"fmaximum": known.Maximum.Eval, "fminimum": known.Minimum.Eval,
	"usub_sat": known.USubSat.Eval,
	"nand":     update(func(old, x arith.Int) arith.Int { return old.And(x).Not() }),
	"uinc_wrap": update(func(old, limit arith.Int) arith.Int {
		if old.CmpUnsigned(limit) >= 0 {
			return arith.Uint(old.Width(), 0)
		}
		return old.Add(arith.Uint(old.Width(), 1))
	}),
	"udec_wrap": update(func(old, limit arith.Int) arith.Int {
		if old.IsZero() || old.CmpUnsigned(limit) > 0 {
			return limit
		}
		return old.Sub(arith.Uint(old.Width(), 1))
	}),
	"usub_cond": update(func(old, x arith.Int) arith.Int {
		if old.CmpUnsigned(x) < 0 {
			return old
		}
		return old.Sub(x)
	}),
}

func update(f func(old, operand arith.Int) arith.Int) known.Evaluator {
	return func(l known.Lane) (arith.Int, arith.Outcome) { return f(l.Args[0], l.Args[1]), arith.Defined }
}
