package address

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Indexed is a pointer as Base + Offset + Stride * index, however it is spread
// over getelementptrs: clang 14 writes one where clang 22 writes up to three.
type Indexed struct {
	Base           edit.Value
	Offset, Stride int64
	// Index is the operand of a getelementptr that varies, or nil.
	Index *edit.Use
}

// IndexedOf is Fixed that also passes one variable index.
func IndexedOf(f *edit.Func, pointer edit.Value) (at Indexed) {
	at.Base, at.Offset = Fixed(f, pointer)
	gep := edit.As(at.Base, op.GEP)
	if gep == nil {
		return at
	}
	position := gep.NumOperands() - 1
	for position > 0 && irx.IsConstant(gep.Operand(position)) {
		position--
	}
	if position == 0 {
		return at
	}
	indices := gep.OperandList(1, gep.NumOperands())
	var offsets [2]int64
	for n := range offsets {
		var ok bool
		indices[position-1] = irx.Int(types.I64, int64(n))
		offsets[n], ok = offsetWith(gep, indices)
		if !ok {
			return at
		}
	}
	base, leading := Fixed(f, gep.Operand(0))
	return Indexed{
		Base: base, Offset: leading + offsets[0] + at.Offset, Stride: offsets[1] - offsets[0], Index: gep.Use(position),
	}
}
