package genx

import (
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
)

// constantLanes lists the lanes of a constant, of which a scalar has one. It fails for a vector expression.
func constantLanes(v edit.Value) ([]constant.Constant, bool) {
	c, ok := v.(constant.Constant)
	if !ok || !types.IsVector(v.Type()) {
		return []constant.Constant{c}, ok
	}
	lanes := make([]constant.Constant, irx.Lanes(v.Type()))
	for n := range lanes {
		lanes[n], ok = irx.Element(v, n)
		if !ok {
			return nil, false
		}
	}
	return lanes, len(lanes) > 0
}

func vectorOf(lanes []constant.Constant) constant.Constant {
	t := irx.VectorType(len(lanes), lanes[0].Type())
	if !slices.ContainsFunc(lanes, func(lane constant.Constant) bool { return !irx.IsUndef(lane) }) {
		return irx.Undef(t)
	}
	return irx.Aggregate(t, lanes)
}

// Subvector returns n lanes of a constant, from first on. It fails if they are
// not all there, or are hidden in an expression.
func Subvector(c constant.Constant, first, n int) (constant.Constant, bool) {
	lanes, ok := constantLanes(c)
	if !ok || first < 0 || n < 1 || n > len(lanes)-first {
		return nil, false
	}
	return vectorOf(lanes[first : first+n]), true
}

// Concat returns the vector that has the lanes of two constants, either of which
// may be a scalar. It fails if their lanes differ in type, or are hidden in an expression.
func Concat(head, tail constant.Constant) (constant.Constant, bool) {
	first, hasFirst := constantLanes(head)
	second, hasSecond := constantLanes(tail)
	if !hasFirst || !hasSecond || !irx.Equal(first[0].Type(), second[0].Type()) {
		return nil, false
	}
	return vectorOf(append(first, second...)), true
}
