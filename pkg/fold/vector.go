package fold

import (
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
)

// Select folds a select of constants.
func (Folder) Select(cond, x, y value.Value) constant.Constant {
	if !allConstant(cond, x, y) {
		return nil
	}
	choose := func(cond, x, y constant.Constant) constant.Constant {
		switch bit, ok := irx.IntOf(cond); {
		case x == nil || y == nil:
		case irx.IsPoison(cond):
			return irx.Poison(x.Type())
		case irx.IsUndef(cond) || ok && bit.IsZero():
			return y
		case ok:
			return x
		}
		return nil
	}
	if !types.IsVector(cond.Type()) {
		return choose(cond.(constant.Constant), x.(constant.Constant), y.(constant.Constant))
	}
	return elements(x.Type(), irx.Lanes(x.Type()), func(i int) constant.Constant {
		return choose(element(cond, i), element(x, i), element(y, i))
	})
}

// laneOf reads a constant index into a fixed vector. A lane out of range is -1.
func laneOf(vector, index value.Value) (lane int, ok bool) {
	n := irx.Lanes(vector.Type())
	lane, ok = irx.IndexOf(index, n)
	if ok {
		return lane, true
	}
	_, isInt := irx.IntOf(index)
	return -1, n > 0 && (isInt || irx.IsPoison(index))
}

// ExtractElement folds the reading of a lane.
func (Folder) ExtractElement(vector, index value.Value) constant.Constant {
	switch lane, ok := laneOf(vector, index); {
	case !ok || !irx.IsConstant(vector):
		return nil
	case lane < 0:
		return irx.Poison(irx.Scalar(vector.Type()))
	default:
		return element(vector, lane)
	}
}

// InsertElement folds the writing of a lane.
func (Folder) InsertElement(vector, elem, index value.Value) constant.Constant {
	switch lane, ok := laneOf(vector, index); {
	case !ok || !allConstant(vector, elem):
		return nil
	case lane < 0:
		return irx.Poison(vector.Type())
	default:
		return withElement(vector, irx.Lanes(vector.Type()), lane, elem.(constant.Constant))
	}
}

func withElement(whole value.Value, n, at int, elem constant.Constant) constant.Constant {
	return elements(whole.Type(), n, func(i int) constant.Constant {
		if i == at {
			return elem
		}
		return element(whole, i)
	})
}

// Shuffle folds a shufflevector with a mask as irx.Mask gives it.
func (Folder) Shuffle(x, y value.Value, mask []int) constant.Constant {
	n := irx.Lanes(x.Type())
	scalar := irx.Scalar(x.Type())
	if n == 0 || !allConstant(x, y) {
		return nil
	}
	return elements(irx.VectorType(len(mask), scalar), len(mask), func(i int) constant.Constant {
		switch lane := mask[i]; {
		case lane < 0:
			return irx.Undef(scalar) // poison since LLVM 17, for which undef may stand
		case lane < n:
			return element(x, lane)
		default:
			return element(y, lane-n)
		}
	})
}

// ExtractValue folds the reading of a member of an aggregate.
func (f Folder) ExtractValue(aggregate value.Value, indices []uint64) constant.Constant {
	member := element(aggregate, int(indices[0]))
	if member == nil || len(indices) == 1 {
		return member
	}
	return f.ExtractValue(member, indices[1:])
}

// InsertValue folds the writing of a member of an aggregate.
func (f Folder) InsertValue(aggregate, elem value.Value, indices []uint64) constant.Constant {
	if !allConstant(aggregate, elem) {
		return nil
	}
	if len(indices) == 0 {
		return elem.(constant.Constant)
	}
	var n int
	switch t := aggregate.Type().(type) {
	case *types.StructType:
		n = len(t.Fields)
	case *types.ArrayType:
		n = int(min(t.Len, maxLanes+1))
	}
	at := int(indices[0])
	return withElement(aggregate, n, at, f.InsertValue(element(aggregate, at), elem, indices[1:]))
}

// lanePosition returns the lowest bit of lane i when the whole of t is read as one integer.
func (f Folder) lanePosition(t types.Type, i int) int {
	if f.Layout.BigEndian {
		i = max(irx.Lanes(t), 1) - 1 - i
	}
	return i * irx.ScalarBits(t)
}

// reshape folds a bitcast that changes the number of lanes.
func (f Folder) reshape(x value.Value, to types.Type) constant.Constant {
	t := x.Type()
	width := int(f.Layout.Bits(to))
	if width == 0 || irx.ScalarBits(to) == 0 || irx.Lanes(t) > maxLanes || !f.Layout.IsKnown() {
		return nil
	}
	whole := arith.Uint(width, 0)
	for i := range max(irx.Lanes(t), 1) {
		bits, ok := bitsOf(element(x, i))
		if !ok {
			return nil
		}
		whole = whole.Or(bits.ZExt(width).Shl(f.lanePosition(t, i)))
	}
	return f.FromBits(to, whole)
}

// FromBits returns the number or vector of numbers that a bitcast of these bits gives.
func (f Folder) FromBits(t types.Type, bits arith.Int) constant.Constant {
	if !types.IsVector(t) {
		return irx.FromBits(t, bits)
	}
	return elements(t, irx.Lanes(t), func(i int) constant.Constant {
		return irx.FromBits(irx.Scalar(t), bits.Field(f.lanePosition(t, i), irx.ScalarBits(t)))
	})
}
