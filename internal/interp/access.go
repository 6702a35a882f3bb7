package interp

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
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
	tag                         uint8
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
		a.align, a.size = align(raw.Align, raw.ElemType), c.of(raw.ElemType).size
		if c.layout.IsSized(raw.ElemType) {
			a.size = c.layout.AllocSize(raw.ElemType)
		}
	case *ir.InstLoad:
		a = access{align: align(raw.Align, i.out.typ), volatile: raw.Volatile && !namesRegisters(raw.Src), ordering: raw.Ordering}
		a.addMetadata(md)
	case *ir.InstStore:
		a = access{align: align(raw.Align, i.args[0].typ), volatile: raw.Volatile && !namesRegisters(raw.Dst), ordering: raw.Ordering}
	case *ir.InstCmpXchg:
		a = access{align: cmp.Or(int64(irx.ExtraOf(md).Align), i.args[1].size), volatile: raw.Volatile, ordering: raw.SuccessOrdering}
	case *ir.InstAtomicRMW:
		a = access{align: cmp.Or(int64(irx.ExtraOf(md).Align), i.args[1].size), volatile: raw.Volatile, ordering: raw.Ordering, operation: irx.AtomicOpName(raw.Op)}
	case *ir.InstFence:
		a.ordering = enum.AtomicOrderingSequentiallyConsistent
	default:
		return nil
	}
	a.invariant, a.scoped, a.tag = irx.Attachment(md, "invariant.load") != nil, irx.Attachment(md, "noalias") != nil, aliasTag(md)
	c.f.hasInvariants = c.f.hasInvariants || a.invariant
	return &a
}

// aliasTag returns a small number for a !tbaa tag, or 0 if the access may alias any other.
func aliasTag(md ir.Metadata) uint8 {
	tag, ok := irx.Attachment(md, "tbaa").(*metadata.Tuple)
	if !ok || len(tag.Fields) == 0 {
		return 0
	}
	if name, _ := irx.Tagged(tag.Fields[0]); name == "omnipotent char" {
		return 0
	}
	return uint8(1 + uint64(tag.MetadataID)%255)
}

// touch carries out a load, store, atomic or fence.
func (f *frame) touch(i *inst) {
	a := i.access
	out := f.get(i.out)
	if a.volatile || a.ordering > enum.AtomicOrderingUnordered {
		effects := known.Pure
		if a.ordering == enum.AtomicOrderingSequentiallyConsistent {
			effects = known.ReadsOther | known.WritesOther | known.Synchronizes
		}
		f.emit("the ordered "+i.op.String(), f.typed(i.args), nil, effects)
	}
	if i.op == op.Fence {
		return
	}
	address := i.args[0]
	if i.op == op.Store {
		address = i.args[1]
	}
	p := f.get(address)[0]
	space := address.scalar().space
	if i.op != op.Load && isReadOnlyBuffer(space) {
		f.stop(Undefined, "it writes to a read-only buffer")
	}
	switch i.op {
	case op.Load:
		f.load(out, i.out.shape, p, space, a)
		f.enforce(&a.promises, out, i.out.shape)
	case op.Store:
		f.store(Typed{f.get(i.args[0]), i.args[0].shape}, p, space, a)
	case op.CmpXchg:
		f.load(out[:1], i.args[1].shape, p, space, a)
		out[1] = number(arith.Bool(f.decide(out[0]).Eq(f.decide(f.get(i.args[1])[0]))))
		if !out[1].Bits.IsZero() {
			f.store(Typed{f.get(i.args[2]), i.args[2].shape}, p, space, a)
		}
	default:
		f.load(out, i.out.shape, p, space, a)
		f.store(Typed{f.combine(a.operation, out, f.get(i.args[1]), i.out.scalar().Kind), i.out.shape}, p, space, a)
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
		result[n] = t.apply(function{eval: eval, in: kind, out: kind}, old[n], operand[n])
	}
	return result
}

var atomicOperations = map[string]known.Evaluator{
	"add": binary(op.Add, 0), "sub": binary(op.Sub, 0), "and": binary(op.And, 0), "or": binary(op.Or, 0), "xor": binary(op.Xor, 0),
	"fadd": binary(op.FAdd, 0), "fsub": binary(op.FSub, 0), "fmax": known.MaxNum.Eval, "fmin": known.MinNum.Eval,
	"max": known.SMax.Eval, "min": known.SMin.Eval, "umax": known.UMax.Eval, "umin": known.UMin.Eval,
	"nand": func(l known.Lane) (arith.Int, arith.Outcome) { return l.Args[0].And(l.Args[1]).Not(), arith.Defined },
}
