package genx

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var splitI64Pass = &pass.Pass{
	Name: "genx-split-i64",
	Doc: "Does 64-bit logic, sums and selects on 32-bit words, for GPUs that have no 64-bit integers. " +
		"With -platform the words are regions, and without it lanes of a bitcast.",
	Rules: []*pass.Rule{logicByHalves, sumWithCarry, selectByWords},
	Func:  splitI64,
}

var logicByHalves = &pass.Rule{
	Name:     "logic-by-halves",
	Identity: "x & y => join(first(x) & first(y), second(x) & second(y))",
	When:     "Also for or and xor.",
}

var sumWithCarry = &pass.Rule{
	Name:     "sum-with-carry",
	Identity: "x + y => join(lo(x) + lo(y), hi(x) + hi(y) + carry)",
	When:     "Also for sub, with a borrow.",
	Relaxed:  "x and y are not frozen, so the sum and the carry may see an undef differently.",
}

var selectByWords = &pass.Rule{
	Name:     "select-by-words",
	Identity: "select c, x, y => join(select c, lo(x), lo(y); select c, hi(x), hi(y))",
	Relaxed:  "c is not frozen, so the two words may see an undef differently.",
}

// cutter takes 64-bit values apart and puts them together again.
type cutter interface {
	Split(b *edit.Builder, v edit.Value) (first, second edit.Value)
	Join(b *edit.Builder, first, second edit.Value, t types.Type) edit.Value
}

func cutterFor(c *pass.Context, cut genx.Cut) cutter {
	if c.Platform != "" {
		return cut
	}
	return genx.PortableCut(cut)
}

func splitI64(c *pass.Context, f *edit.Func) {
	for _, i := range f.Find(op.And, op.Or, op.Xor, op.Add, op.Sub, op.Select) {
		if t := i.Type(); !irx.IsInt(irx.Scalar(t), 64) || types.IsVector(t) && !isAddressable(c, t) {
			continue
		}
		rule := logicByHalves
		split := splitLogic
		usedTwice := 0
		switch i.Op() {
		case op.Add, op.Sub:
			rule = sumWithCarry
			split = splitSum
			usedTwice = 2
		case op.Select:
			rule = selectByWords
			split = splitSelect
			usedTwice = 1
		}
		switch words := irx.VectorType(2*max(irx.Lanes(i.Type()), 1), types.I32); {
		case !c.Target.AllowsType(words):
			c.Missed(rule, i, "this target has no %s without -platform", irx.TypeString(words))
		case rule == sumWithCarry && !c.Target.IsKnown():
			c.Missed(rule, i, "which word is the low one depends on the byte order, and %s", target.NoLayout)
		case slices.ContainsFunc(i.OperandList(0, usedTwice), func(v edit.Value) bool { return !c.CanBranchOn(v) }):
			c.Missed(rule, i, "an operand may be undef, and this target has no freeze without -platform")
		case c.Begin(rule, i):
			i.Replace(split(c, i))
		}
	}
}

// Any cut would do for logic. Halves have no gaps, so they are cheaper to read.
func splitLogic(c *pass.Context, i *edit.Inst) edit.Value {
	b := edit.Before(i)
	cut := cutterFor(c, genx.Halves)
	x0, x1 := cut.Split(b, i.Operand(0))
	y0, y1 := cut.Split(b, i.Operand(1))
	return cut.Join(b, b.Binary(i.Op(), x0, y0), b.Binary(i.Op(), x1, y1), i.Type())
}

func splitSum(c *pass.Context, i *edit.Inst) edit.Value {
	b := edit.Before(i)
	cut := cutterFor(c, genx.Words)
	xLow, xHigh := cut.Split(b, c.Frozen(b, i.Operand(0)))
	yLow, yHigh := cut.Split(b, c.Frozen(b, i.Operand(1)))
	low := b.Binary(i.Op(), xLow, yLow)
	wrapped := op.ULT
	if i.Op() == op.Sub {
		wrapped = op.UGT
	}
	carry := b.Cast(op.ZExt, b.Compare(wrapped, low, xLow), low.Type())
	return cut.Join(b, low, b.Binary(i.Op(), b.Binary(i.Op(), xHigh, yHigh), carry), i.Type())
}

func splitSelect(c *pass.Context, i *edit.Inst) edit.Value {
	b := edit.Before(i)
	cut := cutterFor(c, genx.Words)
	cond := c.Frozen(b, i.Operand(0))
	xLow, xHigh := cut.Split(b, i.Operand(1))
	yLow, yHigh := cut.Split(b, i.Operand(2))
	return cut.Join(b, b.Select(cond, xLow, yLow), b.Select(cond, xHigh, yHigh), i.Type())
}
