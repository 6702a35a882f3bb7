package irx

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/op"
)

// CanCast reports whether a cast opcode can turn one type into another.
func CanCast(code op.Code, from, to types.Type) bool {
	x, y := Scalar(from), Scalar(to)
	fromSpace, fromPointer := Space(x)
	toSpace, toPointer := Space(y)
	if code == op.BitCast {
		if fromPointer || toPointer {
			return fromPointer && toPointer && fromSpace == toSpace && (SameShape(from, to) || max(Lanes(from), Lanes(to)) == 1)
		}
		return Equal(from, to) && !IsAggregate(from) || plainBits(from) != 0 && plainBits(from) == plainBits(to)
	}
	ints := types.IsInt(x) && types.IsInt(y)
	floats := types.IsFloat(x) && types.IsFloat(y)
	var ok bool
	switch code {
	case op.Trunc:
		ok = ints && ScalarBits(x) > ScalarBits(y)
	case op.ZExt, op.SExt:
		ok = ints && ScalarBits(x) < ScalarBits(y)
	case op.FPTrunc:
		ok = floats && ScalarBits(x) > ScalarBits(y)
	case op.FPExt:
		ok = floats && ScalarBits(x) < ScalarBits(y)
	case op.FPToUI, op.FPToSI:
		ok = types.IsFloat(x) && types.IsInt(y)
	case op.UIToFP, op.SIToFP:
		ok = types.IsInt(x) && types.IsFloat(y)
	case op.PtrToInt, op.PtrToAddr:
		ok = fromPointer && types.IsInt(y)
	case op.IntToPtr:
		ok = types.IsInt(x) && toPointer
	case op.AddrSpaceCast:
		ok = fromPointer && toPointer && fromSpace != toSpace
	}
	return ok && SameShape(from, to)
}

// plainBits returns the size that a bitcast sees: negative if it scales, and 0 if there is none.
func plainBits(t types.Type) int {
	switch vector, _ := t.(*types.VectorType); {
	case types.IsMMX(t):
		return 64
	case t == types.Type(AMX):
		return 8192
	case vector == nil:
		return ScalarBits(t)
	case vector.Scalable:
		return -int(vector.Len) * ScalarBits(t)
	}
	return Lanes(t) * ScalarBits(t)
}

// TakesFastMath reports whether a phi, select or call of type t may carry fast-math flags.
func TakesFastMath(t types.Type) bool {
	switch t := t.(type) {
	case *types.ArrayType:
		return TakesFastMath(t.ElemType)
	case *types.StructType:
		return len(t.Fields) > 0 && !slices.ContainsFunc(t.Fields, func(field types.Type) bool {
			return !types.IsFloat(Scalar(field))
		})
	}
	return types.IsFloat(Scalar(t))
}
