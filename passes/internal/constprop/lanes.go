package constprop

import (
	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// maxLanes bounds the vectors and the chains of insertions that are searched.
const maxLanes = 1 << 10

var compareAnyLane = &pass.Rule{
	Name:     "compare-any-lane",
	Identity: "<C, D, E>[n] < F => true or false",
	When:     "All lanes that are not undef give the same answer.",
	On:       []op.Code{op.ICmp, op.FCmp},
	Rewrite: func(_ *pass.Context, compare *edit.Inst) (answer edit.Value) {
		pred := compare.Pred()
		x := compare.Operand(0)
		limit := compare.Operand(1)
		if irx.IsConstant(x) {
			pred, x, limit = pred.Swapped(), limit, x
		}
		read := edit.As(x, op.ExtractElement)
		if read == nil || irx.Lanes(read.Operand(0).Type()) > maxLanes {
			return nil
		}
		for n := range irx.Lanes(read.Operand(0).Type()) {
			lane, ok := irx.Element(read.Operand(0), n)
			if !ok {
				return nil
			}
			// An undef lane may as well equal a lane that gave the answer.
			if irx.IsUndef(lane) {
				continue
			}
			holds := compare.Func().Folder().Compare(pred, 0, lane, limit)
			if holds == nil || answer != nil && !irx.Same(answer, holds) {
				return nil
			}
			answer = holds
		}
		return answer
	},
}

var extractKnownLane = &pass.Rule{
	Name:     "extract-known-lane",
	Identity: "insertelement(v, C, n)[n] => C; (c ? <C, D> : <C, E>)[0] => C",
	When: "The lane is constant, and so is that of each insertion passed on the way. Unlike IGC, llopt compares " +
		"lanes by value, whatever their types.",
	On: []op.Code{op.ExtractElement},
	Rewrite: func(_ *pass.Context, read *edit.Inst) edit.Value {
		vector := read.Operand(0)
		lane, ok := irx.IndexOf(read.Operand(1), irx.Lanes(vector.Type()))
		if !ok {
			return nil
		}
		choice := edit.As(vector, op.Select)
		if choice == nil {
			return constantIn(vector, lane)
		}
		if x, y := constantIn(choice.Operand(1), lane), constantIn(choice.Operand(2), lane); x != nil &&
			y != nil && irx.Same(x, y) {
			return x
		}
		return nil
	},
}

// constantIn returns the constant that a chain of insertions leaves in a lane, or nil.
func constantIn(vector edit.Value, lane int) constant.Constant {
	for range maxLanes {
		insert := edit.As(vector, op.InsertElement)
		if insert == nil {
			c, _ := irx.Element(vector, lane)
			return c
		}
		written, ok := irx.IndexOf(insert.Operand(2), irx.Lanes(vector.Type()))
		if !ok {
			break
		}
		vector = insert.Operand(0)
		if written == lane {
			c, _ := insert.Operand(1).(constant.Constant)
			return c
		}
	}
	return nil
}
