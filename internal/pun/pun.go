// Package pun reads and writes some bytes of a value as another type, as a trip through memory would.
package pun

import (
	"math"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// widestInt is the widest integer, in bytes, that a value is taken apart through.
const widestInt = 16

// IsPlain reports whether t is a number, a pointer or a vector of numbers that fills all its bytes.
func IsPlain(on *target.Target, t types.Type) bool {
	switch t := t.(type) {
	case *types.PointerType:
		return on.IsIntegral(t.AddrSpace)
	case *types.VectorType:
		return !t.Scalable && !types.IsPointer(t.ElemType) && IsPlain(on, t.ElemType)
	}
	_, isNumber := irx.KindOf(t)
	return isNumber && irx.ScalarBits(t)%8 == 0
}

// CanConvert reports whether Convert works between two types.
func CanConvert(on *target.Target, from, to types.Type) bool {
	switch {
	case irx.Equal(from, to):
		return true
	case types.IsPointer(from) && irx.CanCast(op.BitCast, from, to):
		return true
	}
	return IsPlain(on, from) && IsPlain(on, to) && on.StoreSize(from) == on.StoreSize(to) && on.StoreSize(to) > 0
}

// Convert returns the same bytes as a value of another type.
func Convert(b *edit.Builder, v edit.Value, to types.Type) edit.Value {
	switch from := v.Type(); {
	case irx.Equal(from, to):
		return v
	case irx.IsUndef(v):
		return irx.Undef(to)
	case irx.CanCast(op.BitCast, from, to):
		return b.BitCast(v, to)
	case types.IsPointer(from):
		return Convert(b, b.Cast(op.PtrToInt, v, intLike(b, from)), to)
	}
	return b.Cast(op.IntToPtr, b.BitCast(v, intLike(b, to)), to)
}

func intLike(b *edit.Builder, t types.Type) types.Type {
	return Int(b.Func().Module.Target.StoreSize(t))
}

// Int returns the integer type of so many bytes.
func Int(size int64) types.Type { return irx.IntType(int(8 * size)) }

// lanesOf returns which lanes of a vector some bytes are, if they are whole ones.
func lanesOf(on *target.Target, whole types.Type, offset, size int64) (first, count int, ok bool) {
	if irx.Lanes(whole) == 0 {
		return 0, 0, false
	}
	lane := on.StoreSize(irx.Scalar(whole))
	if offset%lane != 0 || size%lane != 0 {
		return 0, 0, false
	}
	count = int(size / lane)
	return int(offset / lane), count, count == 1 || on.AllowsType(irx.VectorType(count, irx.Scalar(whole)))
}

// CanTakeApart reports whether Extract and Insert work on a part at an offset of a whole.
func CanTakeApart(on *target.Target, whole, part types.Type, offset int64) bool {
	if offset == 0 && CanConvert(on, whole, part) {
		return true
	}
	size := on.StoreSize(part)
	if !IsPlain(on, whole) || !IsPlain(on, part) || size == 0 || offset < 0 || offset+size > on.StoreSize(whole) {
		return false
	}
	if _, _, ok := lanesOf(on, whole, offset, size); ok {
		return true
	}
	return (on.LittleEndian || on.BigEndian) && on.StoreSize(whole) <= widestInt &&
		on.AllowsType(Int(on.StoreSize(whole))) && on.AllowsType(Int(size))
}

// shiftOf returns the lowest bit of a part, in the integer of the whole.
func shiftOf(on *target.Target, whole types.Type, offset, size int64) int64 {
	if on.BigEndian {
		return 8 * (on.StoreSize(whole) - size - offset)
	}
	return 8 * offset
}

// Extract returns what a load of type t would read at an offset of a stored value.
func Extract(b *edit.Builder, whole edit.Value, offset int64, t types.Type) edit.Value {
	on := b.Func().Module.Target
	size := on.StoreSize(t)
	if size == on.StoreSize(whole.Type()) {
		return Convert(b, whole, t)
	}
	if first, count, ok := lanesOf(on, whole.Type(), offset, size); ok && count == 1 {
		return Convert(b, b.ExtractElement(whole, irx.I32(first)), t)
	} else if ok {
		return Convert(b, b.Shuffle(whole, nil, irx.Run(first, count)), t)
	}
	bits := Convert(b, whole, intLike(b, whole.Type()))
	if shift := shiftOf(on, whole.Type(), offset, size); shift > 0 {
		bits = b.BinaryInt(op.LShr, bits, shift)
	}
	return Convert(b, b.Cast(op.Trunc, bits, Int(size)), t)
}

// Insert returns what a stored value would be after a store of a part at an offset.
func Insert(b *edit.Builder, whole, part edit.Value, offset int64) edit.Value {
	on := b.Func().Module.Target
	t := whole.Type()
	size := on.StoreSize(part.Type())
	if size == on.StoreSize(t) {
		return Convert(b, part, t)
	}
	if first, count, ok := lanesOf(on, t, offset, size); ok {
		return insertLanes(b, whole, part, first, count)
	}
	wide := intLike(b, t)
	width := irx.ScalarBits(wide)
	shift := shiftOf(on, t, offset, size)
	bits := b.Cast(op.ZExt, Convert(b, part, Int(size)), wide)
	if shift > 0 {
		bits = b.BinaryInt(op.Shl, bits, shift)
	}
	others := irx.FromBits(wide, arith.LowMask(width, int(8*size)).Shl(int(shift)).Not())
	if kept := b.Binary(op.And, Convert(b, whole, wide), others); !irx.IsZero(kept) {
		bits = b.Binary(op.Or, kept, bits)
	}
	return Convert(b, bits, t)
}

func insertLanes(b *edit.Builder, whole, part edit.Value, first, count int) edit.Value {
	lane := irx.Scalar(whole.Type())
	if count == 1 {
		return b.InsertElement(whole, Convert(b, part, lane), irx.I32(first))
	}
	part = Convert(b, part, irx.VectorType(count, lane))
	for n := range count {
		whole = b.InsertElement(whole, b.ExtractElement(part, irx.I32(n)), irx.I32(first+n))
	}
	return whole
}

// Repeat returns the value of type t that has a constant byte in every place, or nil.
func Repeat(f *edit.Func, t types.Type, filler edit.Value) edit.Value {
	value, ok := irx.IntOf(filler)
	switch {
	case !ok:
		return nil
	case value.IsZero() && !irx.IsTokenLike(t):
		return irx.Zero(t)
	}
	if c := f.Folder().Gather(t, func(int64) (byte, bool) { return byte(value.Uint64()), true }); c != nil {
		return c
	}
	return nil
}

// Offset builds the address that lies some bytes from a pointer, within its object.
func Offset(b *edit.Builder, pointer edit.Value, offset int64) edit.Value {
	if offset == 0 {
		return pointer
	}
	space, _ := irx.Space(pointer.Type())
	index := irx.Int(irx.IntType(b.Func().Module.Target.IndexBits(space)), offset)
	bytes := b.BitCast(pointer, irx.PointerTo(types.I8, pointer.Type()))
	return b.With(op.InBounds).GEP(types.I8, bytes, index)
}

// Copy builds a memcpy.
func Copy(b *edit.Builder, to, from edit.Value, size, toAlign, fromAlign int64) *edit.Inst {
	to = b.BitCast(to, irx.PointerTo(types.I8, to.Type()))
	from = b.BitCast(from, irx.PointerTo(types.I8, from.Type()))
	overloads := []types.Type{to.Type(), from.Type(), types.I64}
	call := b.Intrinsic(known.MemCpy, types.Void, overloads, to, from, irx.Int(types.I64, size), irx.Bool(false))
	call.SetArgAlign(0, toAlign)
	call.SetArgAlign(1, fromAlign)
	return call
}

// Fill builds a memset.
func Fill(b *edit.Builder, to, filler, size edit.Value, align int64) *edit.Inst {
	to = b.BitCast(to, irx.PointerTo(types.I8, to.Type()))
	call := b.Intrinsic(known.MemSet, types.Void, []types.Type{to.Type(), size.Type()}, to, filler, size, irx.Bool(false))
	call.SetArgAlign(0, align)
	return call
}

// Transfer is a memcpy, memmove or memset that is not volatile.
type Transfer struct {
	*edit.Inst
	// Size is -1 unless it is a number.
	Size   int64
	IsFill bool
}

// TransferOf returns i as a Transfer, if it is one.
func TransferOf(i *edit.Inst) (Transfer, bool) {
	row := i.KnownAndFitting()
	if !row.IsTransfer() || i.HasBundles() || i.IsVolatile() {
		return Transfer{}, false
	}
	t := Transfer{Inst: i, Size: -1, IsFill: row == known.MemSet || row == known.MemSetInline}
	if size, ok := irx.IndexOf(i.Operand(2), math.MaxInt32); ok {
		t.Size = int64(size)
	}
	return t, true
}
