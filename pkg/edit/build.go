package edit

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

func (b *Builder) build(code op.Code, t types.Type, operands ...Value) *Inst {
	return b.place(b.newInst(code, t, operands...))
}

// Binary builds integer or floating-point arithmetic.
func (b *Builder) Binary(code op.Code, x, y Value) Value {
	if c := b.folder().Binary(code, b.flags&code.Flags(), x, y); c != nil {
		return b.existing(c)
	}
	return b.build(code, x.Type(), x, y)
}

// BinaryInt builds integer arithmetic with a constant on the right.
func (b *Builder) BinaryInt(code op.Code, x Value, y int64) Value {
	return b.Binary(code, x, irx.Int(x.Type(), y))
}

// Not builds an xor with all ones.
func (b *Builder) Not(x Value) Value { return b.BinaryInt(op.Xor, x, -1) }

// Neg builds a subtraction from the integer 0.
func (b *Builder) Neg(x Value) Value { return b.Binary(op.Sub, irx.Zero(x.Type()), x) }

// FNeg builds an fneg.
func (b *Builder) FNeg(x Value) Value {
	if c := b.folder().FNeg(x); c != nil {
		return b.existing(c)
	}
	return b.build(op.FNeg, x.Type(), x)
}

// Compare builds an icmp or fcmp.
func (b *Builder) Compare(pred op.Pred, x, y Value) Value {
	if c := b.folder().Compare(pred, b.flags&pred.Code().Flags(), x, y); c != nil {
		return b.existing(c)
	}
	i := b.newInst(pred.Code(), irx.WithScalar(x.Type(), types.I1), x, y)
	i.pred = pred
	return b.place(i)
}

// Cast builds a conversion, unless x has that type already. A cast of a constant
// pointer to another pointer type gives a constant expression.
func (b *Builder) Cast(code op.Code, x Value, to types.Type) Value {
	if irx.Equal(x.Type(), to) {
		return b.existing(x)
	}
	if c := b.folder().Cast(code, b.flags&code.Flags(), x, to); c != nil {
		return b.existing(c)
	}
	if c, ok := x.(constant.Constant); ok && types.IsPointer(to) && types.IsPointer(x.Type()) {
		return b.existing(irx.Expr{Op: code, Typ: to, Operands: []constant.Constant{c}}.Constant())
	}
	return b.build(code, to, x)
}

// BitCast builds a bitcast, unless x has that type already.
func (b *Builder) BitCast(x Value, to types.Type) Value { return b.Cast(op.BitCast, x, to) }

// Resize truncates an integer, or extends it with op.ZExt or op.SExt.
func (b *Builder) Resize(extension op.Code, x Value, to types.Type) Value {
	if irx.ScalarBits(to) < irx.ScalarBits(x.Type()) {
		return b.Cast(op.Trunc, x, to)
	}
	return b.Cast(extension, x, to)
}

// Select builds a select.
func (b *Builder) Select(cond, x, y Value) Value {
	if c := b.folder().Select(cond, x, y); c != nil {
		return b.existing(c)
	}
	return b.build(op.Select, x.Type(), cond, x, y)
}

// Freeze builds a freeze. See target.Target.AllowsFreeze.
func (b *Builder) Freeze(x Value) *Inst { return b.build(op.Freeze, x.Type(), x) }

// ExtractElement builds the reading of a lane.
func (b *Builder) ExtractElement(vector, index Value) Value {
	if c := b.folder().ExtractElement(vector, index); c != nil {
		return b.existing(c)
	}
	return b.build(op.ExtractElement, irx.Scalar(vector.Type()), vector, index)
}

// InsertElement builds the writing of a lane.
func (b *Builder) InsertElement(vector, elem, index Value) Value {
	if c := b.folder().InsertElement(vector, elem, index); c != nil {
		return b.existing(c)
	}
	return b.build(op.InsertElement, vector.Type(), vector, elem, index)
}

// Shuffle builds a shufflevector. A lane of -1 is undefined, and y may be nil.
func (b *Builder) Shuffle(x, y Value, mask []int) Value {
	if y == nil {
		y = irx.Undef(x.Type())
	}
	if c := b.folder().Shuffle(x, y, mask); c != nil {
		return b.existing(c)
	}
	return b.build(op.ShuffleVector, irx.VectorType(len(mask), irx.Scalar(x.Type())), x, y, irx.MaskOf(mask))
}

// ExtractValue builds the reading of a member of an aggregate.
func (b *Builder) ExtractValue(aggregate Value, indices ...uint64) Value {
	if c := b.folder().ExtractValue(aggregate, indices); c != nil {
		return b.existing(c)
	}
	t, _ := irx.MemberAt(aggregate.Type(), indices)
	return b.Insert(&ir.InstExtractValue{X: aggregate, Indices: indices, Typ: t})
}

// InsertValue builds the writing of a member of an aggregate.
func (b *Builder) InsertValue(aggregate, elem Value, indices ...uint64) Value {
	if c := b.folder().InsertValue(aggregate, elem, indices); c != nil {
		return b.existing(c)
	}
	return b.Insert(&ir.InstInsertValue{X: aggregate, Elem: elem, Indices: indices, Typ: aggregate.Type()})
}

// GEP builds a getelementptr. With gives it inbounds.
func (b *Builder) GEP(elem types.Type, base Value, indices ...Value) *Inst {
	t, ok := irx.GEPType(elem, base.Type(), indices)
	if !ok {
		panic("edit: these indices do not fit " + irx.TypeString(elem))
	}
	i := b.Func().newNode(op.GEP, t, 1+len(indices))
	i.elem = elem
	i.operands[0].value = base
	for n, index := range indices {
		i.operands[1+n].value = index
	}
	return b.place(i)
}

// Alloca builds an alloca in an address space. With no data layout an alignment of 1 stays unstated,
// since accesses that state none count on the one that the layout will give.
func (b *Builder) Alloca(t types.Type, space types.AddrSpace, align int64) *Inst {
	i := b.newInst(op.Alloca, b.Func().Module.PointerTo(t, space))
	i.elem = t
	if align > 1 || b.Func().Module.Target.IsKnown() {
		i.align = alignmentOf(align)
	}
	return b.place(i)
}

// Load builds a simple load, after the bitcast that a typed pointer may need.
func (b *Builder) Load(t types.Type, address Value, align int64) *Inst {
	i := b.newInst(op.Load, t, b.pointingTo(t, address))
	i.align = alignmentOf(align)
	return b.place(i)
}

// Store builds a simple store, after the bitcast that a typed pointer may need.
func (b *Builder) Store(v, address Value, align int64) *Inst {
	i := b.newInst(op.Store, types.Void, v, b.pointingTo(v.Type(), address))
	i.align = alignmentOf(align)
	return b.place(i)
}

func (b *Builder) pointingTo(t types.Type, address Value) Value {
	defer b.Named(b.name)
	return b.Named("").BitCast(address, irx.PointerTo(t, address.Type()))
}

// Call builds a call of a function that is not variadic.
func (b *Builder) Call(callee *ir.Func, args ...Value) *Inst {
	return b.Insert(&ir.InstCall{
		Callee: callee, Args: slices.Clone(args), Typ: callee.Sig.RetType, CallingConv: callee.CallingConv,
	})
}

// Intrinsic builds a call of a known function, and declares it if need be, with
// a suffix for each of the overloads.
func (b *Builder) Intrinsic(row *known.Func, result types.Type, overloads []types.Type, args ...Value) *Inst {
	sig := &types.FuncType{RetType: result}
	for _, arg := range args {
		sig.Params = append(sig.Params, arg.Type())
	}
	return b.Call(b.Func().Module.Declare(row.Symbol(overloads...), sig, row.Attributes()...), args...)
}

// Br builds an unconditional branch. Phis are left to the caller, here and in CondBr.
func (b *Builder) Br(to *Block) *Inst {
	i := b.newInst(op.Br, types.Void)
	i.targets.list = append(i.targets.list, to)
	return b.place(i)
}

// CondBr builds a conditional branch.
func (b *Builder) CondBr(cond Value, ifTrue, ifFalse *Block) *Inst {
	i := b.newInst(op.CondBr, types.Void, cond)
	i.targets.list = append(i.targets.list, ifTrue, ifFalse)
	return b.place(i)
}

// Switch builds a switch with no cases yet.
func (b *Builder) Switch(x Value, otherwise *Block) *Inst {
	i := b.newInst(op.Switch, types.Void, x)
	i.targets.list = append(i.targets.list, otherwise)
	return b.place(i)
}

// Ret builds a return of a value, or of nothing if that is nil.
func (b *Builder) Ret(v Value) *Inst {
	if v == nil {
		return b.build(op.Ret, types.Void)
	}
	return b.build(op.Ret, types.Void, v)
}

// Unreachable builds an unreachable.
func (b *Builder) Unreachable() *Inst { return b.build(op.Unreachable, types.Void) }
