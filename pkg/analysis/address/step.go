package address

import (
	"math"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// Step returns how many bytes a scalar getelementptr adds, if its indices are all numbers.
func Step(gep *edit.Inst) (int64, bool) { return StepWith(gep, gep.Operand) }

// StepWith is Step with other values for the operands, given by position.
func StepWith(gep *edit.Inst, operand func(n int) edit.Value) (offset int64, ok bool) {
	layout := gep.Func().Module.Target.Layout
	pointer, isScalar := gep.Type().(*types.PointerType)
	if !isScalar || layout.IndexBits(pointer.AddrSpace) > 64 {
		return 0, false
	}
	elem := gep.ElemType()
	for n := 1; n < gep.NumOperands(); n++ {
		number, isNumber := irx.IntOf(operand(n))
		if !isNumber {
			return 0, false
		}
		var step int64
		step, elem, ok = advanceBy(layout, elem, number.Int64(), n == 1)
		if !ok {
			return 0, false
		}
		offset += step
	}
	if !isPortable(layout, offset) {
		return 0, false
	}
	return wrap(offset, layout.IndexBits(pointer.AddrSpace)), true
}

// advanceBy returns the bytes that one index adds, and the type that it leads to.
func advanceBy(layout *target.Layout, t types.Type, index int64, isFirst bool) (int64, types.Type, bool) {
	if !isFirst {
		if fields, ok := t.(*types.StructType); ok {
			if index == 0 || !layout.IsSized(t) {
				return 0, fields.Fields[index], index == 0
			}
			return layout.FieldOffset(fields, int(index)), fields.Fields[index], true
		}
		inVector := types.IsVector(t)
		t, _ = irx.Member(t, 0)
		if inVector && layout.Bits(t) != 8*layout.AllocSize(t) {
			return 0, t, false
		}
	}
	if index == 0 {
		return 0, t, true
	}
	return index * layout.AllocSize(t), t, layout.IsSized(t)
}

// IsDereferenceable reports whether a load of some size and alignment is safe wherever the pointer is defined.
func IsDereferenceable(f *edit.Func, pointer edit.Value, size, align int64) bool {
	var offset int64
	for range maxDepth {
		from := Source(pointer)
		if from == nil {
			break
		}
		step := int64(0)
		ok := true
		if gep := edit.As(pointer, op.GEP); gep != nil {
			step, ok = Step(gep)
		} else if spaceOf(from) != spaceOf(pointer) {
			ok = f.Module.Target.Family.MemoryOf(pointer.Type()) == target.Generic
		} else if irx.IsConstant(pointer) {
			step, ok = offsetFrom(f, from, pointer)
		}
		if !ok || step < 0 || step > math.MaxInt32 { // a way that left the object would give poison
			return false
		}
		pointer = from
		offset += step
	}
	return size > 0 && offset+size <= extentOf(f, pointer) && target.AlignAt(alignOf(pointer, nil), offset) >= align
}

// extentOf returns how many bytes are sure to exist at a base for as long as the function runs.
func extentOf(f *edit.Func, base edit.Value) int64 {
	param, ok := base.(*edit.Param)
	if !ok {
		return (&Analysis{target: f.Module.Target}).ObjectSize(base)
	}
	for attr := range irx.Attrs(param.IR.Attrs) {
		switch attr.Name {
		case "dereferenceable":
			return int64(attr.Number())
		case "byval", "byref", "sret":
			if attr.Type != nil {
				return f.Module.Target.StoreSize(attr.Type)
			}
		}
	}
	return 0
}

// Align returns the alignment that a pointer is sure to have by its base and constant offsets.
func Align(f *edit.Func, pointer edit.Value) int64 {
	base, offset := Fixed(f, pointer)
	return target.AlignAt(alignOf(base, nil), offset)
}

// IsSafeToSpeculate reports whether i is a simple load that may be run wherever its address is defined.
func IsSafeToSpeculate(i *edit.Inst) bool {
	f := i.Func()
	return i.Op() == op.Load && i.IsSimple() && IsDereferenceable(f, i.Address(),
		f.Module.Target.StoreSize(i.Type()), i.Align()) &&
		!f.HasAttr("sanitize_address") && !f.HasAttr("sanitize_thread") && !f.HasAttr("sanitize_hwaddress")
}
