package addrspace

import (
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// visit passes the facts of an instruction's operands on to its result and to memory.
func (t *tracer) visit(i *edit.Inst) {
	f := i.Func()
	leaves := t.leavesOf(i.Type())
	switch code := i.Op(); {
	case code == op.Alloca:
		t.raise(f, i, 0, t.objectFor(i, i.ElemType()).start(in(target.Private)))
	case code == op.Load:
		t.load(i, t.operand(i, 0), i.Type())
	case code == op.Store:
		t.store(i, t.operand(i, 1), i.Operand(0))
	case code == op.AtomicRMW || code == op.CmpXchg:
		t.store(i, t.operand(i, 0), i.Operand(i.NumOperands()-1))
		t.load(i, t.operand(i, 0), i.ElemType())
	case code == op.Call:
		t.call(i)
	case code == op.Ret && i.NumOperands() > 0:
		t.returns(f, i.Operand(0))
	case code == op.ExtractValue && t.leavesOf(i.Operand(0).Type()) != nil:
		first := t.firstLeaf(i.Operand(0).Type(), i.Indices())
		if irx.IsConstant(i.Operand(0)) {
			t.escapeValue(f, i.Operand(0))
		}
		for n := range leaves {
			t.raise(f, i, n, t.factOf(f, i.Operand(0), first+n))
		}
	case code == op.ICmp:
	case code == op.PtrToInt:
		t.escapeValue(f, i.Operand(0))
		for _, cast := range t.frames[f].rebuilt[i] {
			t.push(cast)
		}
	case leaves == nil:
		t.visitOpaque(i)
	case code == op.GEP:
		t.escapeConstants(i, 1)
		t.raise(f, i, 0, t.offset(t.operand(i, 0), i.Flags(), stepsOf(t.target, i)))
	case code == op.AddrSpaceCast || code == op.BitCast:
		t.raise(f, i, 0, t.cast(t.operand(i, 0), i.Operand(0).Type(), i.Type()))
	case code == op.IntToPtr:
		t.fromInteger(i)
	case code == op.InsertValue:
		t.flow(f, i.Operand(0), f, i, 0)
		t.flow(f, i.Operand(1), f, i, t.firstLeaf(i.Type(), i.Indices()))
	case slices.Contains(choices, code):
		for _, operand := range i.Operands() {
			t.flow(f, operand, f, i, 0)
		}
	default:
		t.visitOpaque(i)
	}
}

// choices are the instructions whose result is made of parts of their operands.
var choices = []op.Code{op.Phi, op.Select, op.Freeze, op.ExtractElement, op.InsertElement, op.ShuffleVector}

func (t *tracer) visitOpaque(i *edit.Inst) {
	if i.Op().IsCall() { // an invoke or callbr
		t.runUnknown()
		if callee := t.graph.Callee(i); callee != nil {
			t.open(callee.Func)
		}
	}
	for _, operand := range i.Operands() {
		if _, isNumber := operand.(*constant.Int); !isNumber {
			t.escapeValue(i.Func(), operand)
		}
	}
	t.raiseAll(i.Func(), i, foreign)
}

// escapeConstants sees to the addresses that may hide in integer operands, from one of them on.
func (t *tracer) escapeConstants(i *edit.Inst, first int) {
	for n := first; n < i.NumOperands(); n++ {
		if isExpr(i.Operand(n)) {
			t.escapeValue(i.Func(), i.Operand(n))
		}
	}
}

// flow adds the facts of a value to those of another, from one of its leaves on.
func (t *tracer) flow(f *edit.Func, v edit.Value, to *edit.Func, user edit.Def, first int) {
	leaves := t.leavesOf(v.Type())
	if leaves == nil {
		t.escapeValue(f, v)
		if mayHoldPointer(v.Type()) {
			t.raiseAll(to, user, foreign)
		}
	}
	for n := range leaves {
		t.raise(to, user, first+n, t.factOf(f, v, n))
	}
}

// load gives i what it reads as some type. The result of a cmpxchg starts with that.
func (t *tracer) load(i *edit.Inst, pointer fact, typ types.Type) {
	leaves := t.leavesOf(typ)
	if leaves == nil && len(pointer.places) > 0 {
		t.escape(t.read(i, pointer, 0, t.target.StoreSize(typ)))
	}
	for n, l := range leaves {
		content := t.read(i, pointer, l.offset, l.size)
		if l.isPointer() {
			t.raise(i.Func(), i, n, content)
		} else {
			t.escape(content)
		}
	}
}

func (t *tracer) store(i *edit.Inst, pointer fact, v edit.Value) {
	leaves := t.leavesOf(v.Type())
	for n, l := range leaves {
		t.write(pointer, l.offset, l.size, t.bitsOf(i.Func(), v, n, l))
	}
	if leaves == nil {
		t.escapeValue(i.Func(), v)
		t.write(pointer, 0, t.target.StoreSize(v.Type()), factOfBits(v))
	}
}

// factOfBits returns what a value that is no pointer would be if it were read as one.
func factOfBits(v edit.Value) fact {
	if irx.IsZero(v) {
		return zeros
	}
	return foreign
}

// steps is what a getelementptr adds: an offset, and any multiple of a stride.
type steps struct{ offset, stride int64 }

func stepsOf(t *target.Target, gep *edit.Inst) steps {
	return stepsThrough(t, gep.ElemType(), gep.OperandList(1, gep.NumOperands()))
}

func stepsOfConstant(t *target.Target, gep irx.Expr) steps {
	var indices []edit.Value
	for _, index := range gep.Operands[1:] {
		indices = append(indices, index)
	}
	return stepsThrough(t, gep.ElemType, indices)
}

func stepsThrough(t *target.Target, elem types.Type, indices []edit.Value) (s steps) {
	const limit = 1 << 24 // keeps offsets from wrapping
	if !t.IsSized(elem) || t.AllocSize(elem) > limit {
		return steps{stride: 1}
	}
	for n, index := range indices {
		number, isNumber := irx.IntOf(irx.Uniform(index))
		if fields, ok := elem.(*types.StructType); ok && n > 0 {
			s.offset += t.FieldOffset(fields, int(number.Int64()))
			elem = fields.Fields[number.Int64()]
			continue
		}
		if array, ok := elem.(*types.ArrayType); ok && n > 0 {
			elem = array.ElemType
		} else if n > 0 {
			return steps{stride: 1}
		}
		size := t.AllocSize(elem)
		if isNumber && number.Abs().Below(limit/int(max(size, 1))) {
			s.offset += size * number.Int64()
		} else {
			s.stride = gcd(s.stride, size)
		}
	}
	return s
}

// offset returns the fact of a pointer after a getelementptr.
func (t *tracer) offset(pointer fact, flags op.Flags, s steps) fact {
	if flags.Has(op.InBounds) {
		return pointer.moved(s.offset, s.stride)
	}
	pointer.origin |= outOfBounds
	if pointer.origin&null != 0 { // an offset from null is a mere number
		t.join(&pointer, foreign)
	}
	return pointer.moved(s.offset, s.stride&-s.stride) // the product may wrap
}

// fromInteger gives an inttoptr the memory of the pointer that it rounds or offsets, if there is one.
func (t *tracer) fromInteger(cast *edit.Inst) {
	t.escapeConstants(cast, 0)
	source := pointerBehind(cast.Operand(0))
	if source == nil || !t.keepsAllBits(source.Operand(0).Type(), source.Type()) || !t.isGeneric(cast.Type()) {
		t.raiseAll(cast.Func(), cast, foreign)
		return
	}
	pointer := t.operand(source, 0)
	pointer.origin |= outOfBounds
	if fr := t.frames[cast.Func()]; fr.facts[cast.ID()] == nil {
		fr.rebuilt[source] = append(fr.rebuilt[source], cast)
	}
	t.raiseAll(cast.Func(), cast, pointer.moved(0, 1))
}

// keepsAllBits reports whether an integer can hold a pointer as it would be in the generic space.
func (t *tracer) keepsAllBits(pointer, integer types.Type) bool {
	space, _ := irx.Space(pointer)
	return (t.Memory(space) == target.Generic || t.KeepsBits(space)) && t.target.Bits(integer) >= t.target.Bits(pointer)
}

// pointerBehind returns the ptrtoint that an integer differs from only by a small offset or in its low bits, or nil.
func pointerBehind(v edit.Value) *edit.Inst {
	const maxDepth = 6
	for range maxDepth {
		i := edit.As(v, op.PtrToInt, op.Add, op.Sub, op.Or, op.Xor, op.And)
		switch {
		case i == nil || i.Op() == op.PtrToInt:
			return i
		case isSlight(i.Op(), i.Operand(1)):
			v = i.Operand(0)
		case i.Op() != op.Sub && isSlight(i.Op(), i.Operand(0)):
			v = i.Operand(1)
		default:
			return nil
		}
	}
	return nil
}

// lowBits is the number of bits of an address that cannot tell one memory from another.
const lowBits = 24

// isSlight reports whether an operand leaves the other one's high bits as they are, but for a carry.
func isSlight(code op.Code, operand edit.Value) bool {
	known := bits.Of(operand)
	isSmall := known.Max().Len() <= lowBits
	isMask := known.Ones.Not().Len() <= lowBits
	switch code {
	case op.And:
		return isMask
	case op.Add, op.Sub:
		return isSmall || isMask
	}
	return isSmall
}
