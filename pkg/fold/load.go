package fold

import (
	"sort"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
)

// maxLoadBytes is the most that a load may gather from separate constants.
const maxLoadBytes = 128

// Load folds a load of type t from offset bytes into memory that holds contents.
func (f Folder) Load(t types.Type, contents constant.Constant, offset int64) constant.Constant {
	size := f.Layout.StoreSize(t)
	if size == 0 || offset < 0 || offset > f.Layout.StoreSize(contents.Type())-size {
		return nil
	}
	for part, within := contents, offset; part != nil; part, within = f.partAt(part, within) {
		if within == 0 && irx.Equal(part.Type(), t) {
			return part
		}
		if irx.IsZero(part) && within <= f.Layout.StoreSize(part.Type())-size && (types.IsPointer(t) || irx.IsAggregate(t)) {
			return irx.Zero(t)
		}
	}
	return f.Gather(t, func(n int64) (byte, bool) { return f.byteAt(contents, offset+n) })
}

// Gather folds a load of a number or a vector of numbers, given each byte of memory.
func (f Folder) Gather(t types.Type, byteAt func(offset int64) (byte, bool)) constant.Constant {
	size := f.Layout.StoreSize(t)
	if _, isNumber := irx.KindOf(t); !isNumber || size == 0 || size > maxLoadBytes || irx.ScalarBits(t)%8 != 0 {
		return nil
	}
	if size > 1 && !f.Layout.IsKnown() { // nor is the order of the bytes
		return nil
	}
	width := int(8 * size)
	whole := arith.Uint(width, 0)
	for n := range size {
		b, ok := byteAt(n)
		if !ok {
			return nil
		}
		whole = whole.Or(arith.Uint(width, uint64(b)).Shl(f.bytePosition(n, size)))
	}
	return f.FromBits(t, whole)
}

// bytePosition returns the lowest bit of the byte that lies at an offset in a number of a size.
func (f Folder) bytePosition(offset, size int64) int {
	if f.Layout.BigEndian {
		offset = size - 1 - offset
	}
	return int(8 * offset)
}

// byteAt fails for padding, and for what is not a plain number.
func (f Folder) byteAt(c constant.Constant, offset int64) (byte, bool) {
	for irx.IsAggregate(c.Type()) || types.IsVector(c.Type()) {
		c, offset = f.partAt(c, offset)
		if c == nil {
			return 0, false
		}
	}
	bits, ok := irx.BitsOf(c)
	size := f.Layout.StoreSize(c.Type())
	if _, isPlain := irx.KindOf(c.Type()); !ok || !isPlain || int64(bits.Width()) != 8*size || offset >= size {
		return 0, false
	}
	return byte(bits.Field(f.bytePosition(offset, size), 8).Uint64()), true
}

// partAt returns the field, element or lane that an offset falls in, or nil, and the offset within it.
func (f Folder) partAt(c constant.Constant, offset int64) (constant.Constant, int64) {
	var stride, count int64
	switch t := c.Type().(type) {
	case *types.StructType:
		n := sort.Search(len(t.Fields), func(n int) bool { return f.Layout.FieldOffset(t, n) > offset }) - 1
		if n < 0 {
			return nil, 0
		}
		return element(c, n), offset - f.Layout.FieldOffset(t, n)
	case *types.ArrayType:
		stride = f.Layout.AllocSize(t.ElemType)
		count = int64(t.Len)
	case *types.VectorType:
		if bits := f.Layout.Bits(t.ElemType); bits%8 == 0 {
			stride = bits / 8
			count = int64(irx.Lanes(t))
		}
	}
	if stride == 0 || offset/stride >= count {
		return nil, 0
	}
	return element(c, int(offset/stride)), offset % stride
}
