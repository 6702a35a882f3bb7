package peephole

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var lowHalfOfResult = match.Typed(types.I64, match.And(match.If(truncatesFreely, match.I), lowHalfMask))

// truncatesFreely reports whether v has one use, and low bits that depend only on the low bits of its operands.
func truncatesFreely(v edit.Value) bool {
	i := edit.As(v, op.Add, op.Sub, op.Mul, op.And, op.Or, op.Xor)
	return i != nil && i.NumUses() == 1
}

var narrowMaskedArithmetic = &pass.Rule{
	Name:     "narrow-masked-arithmetic",
	Identity: "(x * y) & 0xffffffff => zext (trunc x * trunc y)",
	When:     "The i64 operand is a tree of add, sub, mul, and, or and xor whose results have no other use.",
	On:       on(op.And),
	Apply: func(_ *pass.Context, mask *edit.Inst) bool {
		if !irx.IsInt(mask.Type(), 64) {
			return false
		}
		m, ok := match.Of(mask, lowHalfOfResult)
		if !ok {
			return false
		}
		tree := []*edit.Inst{m.Inst(match.I)}
		for n := 0; n < len(tree); n++ {
			for _, operand := range tree[n].Operands() {
				if truncatesFreely(operand) && operand != edit.Value(mask) {
					tree = append(tree, operand.(*edit.Inst))
				}
			}
		}
		narrowed := make(map[edit.Value]edit.Value, len(tree))
		for _, wide := range slices.Backward(tree) {
			b := edit.Before(wide)
			operand := func(n int) edit.Value {
				if v := narrowed[wide.Operand(n)]; v != nil {
					return v
				}
				return truncated(b, wide.Operand(n), types.I32)
			}
			narrowed[wide] = b.Binary(wide.Op(), operand(0), operand(1))
		}
		mask.Replace(edit.Before(mask).Cast(op.ZExt, narrowed[tree[0]], types.I64))
		edit.EraseIfDead(tree[0])
		return true
	},
}

// unwidened returns the value of type t that the low bits of v came from, or nil.
func unwidened(c *pass.Context, v edit.Value, t types.Type) edit.Value {
	if x := castFrom(v, t, op.SExt, op.ZExt); x != nil {
		return x
	}
	return beforePointer(c, v, t)
}

// beforePointer returns x if v is ptrtoint (inttoptr x), x has type t and the pointer holds all of it.
func beforePointer(c *pass.Context, v edit.Value, t types.Type) edit.Value {
	toInt := edit.As(v, op.PtrToInt)
	if toInt == nil {
		return nil
	}
	pointer := toInt.Operand(0)
	if space, _ := irx.Space(pointer.Type()); !c.Target.IsIntegral(space) ||
		c.Target.PointerBits(space) < irx.ScalarBits(t) {
		return nil
	}
	return castFrom(pointer, t, op.IntToPtr)
}

var truncatePointerRoundTrip = &pass.Rule{
	Name:     "truncate-pointer-round-trip",
	Identity: "trunc (ptrtoint (inttoptr x)) => x",
	When:     "The result has the type of x, and the pointer is at least as wide.",
	On:       on(op.Trunc),
	Rewrite:  func(c *pass.Context, i *edit.Inst) edit.Value { return beforePointer(c, i.Operand(0), i.Type()) },
}

var truncateSum = &pass.Rule{
	Name:     "truncate-sum",
	Identity: "trunc (sext x + sext y) => x + y; trunc (ptrtoint (inttoptr x) + y) => x + trunc y",
	When:     "The result has the type of x. zext counts as sext does.",
	On:       on(op.Trunc),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		sum := edit.As(i.Operand(0), op.Add)
		t := i.Type()
		if sum == nil {
			return nil
		}
		b := edit.Before(i)
		if x, y := unwidened(c, sum.Operand(0), t), unwidened(c, sum.Operand(1), t); x != nil && y != nil {
			return b.Binary(op.Add, x, y)
		}
		for n, operand := range sum.Operands() {
			if x := beforePointer(c, operand, t); x != nil {
				return b.Binary(op.Add, x, b.Cast(op.Trunc, sum.Operand(1-n), t))
			}
		}
		return nil
	},
}

var narrowIntToPtr = &pass.Rule{
	Name:     "narrow-inttoptr",
	Identity: "inttoptr (zext x) => inttoptr x",
	Needs:    pass.Platform,
	On:       on(op.IntToPtr),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if zext := edit.As(i.Operand(0), op.ZExt); zext != nil {
			return edit.Before(i).Cast(op.IntToPtr, zext.Operand(0), i.Type())
		}
		return nil
	},
}
