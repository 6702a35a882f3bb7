package genx

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// SplitI64 is the pass genx-split-i64.
var SplitI64 = &pass.Pass{
	Name: "genx-split-i64",
	Doc:  "Does 64-bit logic, sums and selects on 32-bit words, for GPUs that have no 64-bit integers.",
	Rules: []*pass.Rule{{
		Name:     "logic-by-halves",
		Identity: "x & y => join(first(x) & first(y), second(x) & second(y))",
		When:     "Also for or and xor.",
		Needs:    pass.Platform,
		On:       []op.Code{op.And, op.Or, op.Xor},
		Rewrite:  onI64(splitLogic),
	}, {
		Name:     "sum-with-carry",
		Identity: "x + y => join(lo(x) + lo(y), hi(x) + hi(y) + carry)",
		When:     "Also for sub, with a borrow.",
		Needs:    pass.Platform,
		Relaxed:  "x and y are not frozen, so the sum and the carry may see an undef differently.",
		On:       []op.Code{op.Add, op.Sub},
		Rewrite:  onI64(splitSum),
	}, {
		Name:     "select-by-words",
		Identity: "select c, x, y => join(select c, lo(x), lo(y); select c, hi(x), hi(y))",
		Needs:    pass.Platform,
		Relaxed:  "c is not frozen, so the two words may see an undef differently.",
		On:       []op.Code{op.Select},
		Rewrite:  onI64(splitSelect),
	}},
}

type rewrite = func(*pass.Context, *edit.Inst) edit.Value

// onI64 limits a rewrite to an i64, or a vector of them that regions can address.
func onI64(split rewrite) rewrite {
	return func(c *pass.Context, i *edit.Inst) edit.Value {
		if t := i.Type(); !irx.IsInt(irx.Scalar(t), 64) || types.IsVector(t) && !isAddressable(c, t) {
			return nil
		}
		return split(c, i)
	}
}

// Any cut would do for logic. Halves have no gaps, so they are cheaper to read.
func splitLogic(_ *pass.Context, i *edit.Inst) edit.Value {
	b, cut := edit.Before(i), genx.Halves
	x0, x1 := cut.Split(b, i.Operand(0))
	y0, y1 := cut.Split(b, i.Operand(1))
	return cut.Join(b, b.Binary(i.Op(), x0, y0), b.Binary(i.Op(), x1, y1), i.Type())
}

func splitSum(c *pass.Context, i *edit.Inst) edit.Value {
	b := edit.Before(i)
	xLow, xHigh := genx.Words.Split(b, c.Frozen(b, i.Operand(0)))
	yLow, yHigh := genx.Words.Split(b, c.Frozen(b, i.Operand(1)))
	low := b.Binary(i.Op(), xLow, yLow)
	wrapped := op.ULT
	if i.Op() == op.Sub {
		wrapped = op.UGT
	}
	carry := b.Cast(op.ZExt, b.Compare(wrapped, low, xLow), low.Type())
	return genx.Words.Join(b, low, b.Binary(i.Op(), b.Binary(i.Op(), xHigh, yHigh), carry), i.Type())
}

func splitSelect(c *pass.Context, i *edit.Inst) edit.Value {
	b := edit.Before(i)
	cond := c.Frozen(b, i.Operand(0))
	xLow, xHigh := genx.Words.Split(b, i.Operand(1))
	yLow, yHigh := genx.Words.Split(b, i.Operand(2))
	return genx.Words.Join(b, b.Select(cond, xLow, yLow), b.Select(cond, xHigh, yHigh), i.Type())
}
