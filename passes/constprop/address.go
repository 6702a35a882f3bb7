package constprop

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// maxNesting keeps a chain of addresses from being printed once for each of its links.
const maxNesting = 4

var foldAddress = &pass.Rule{
	Name:     "fold-address",
	Identity: "getelementptr @table, C => a constant expression",
	When:     "The result is one pointer, from a getelementptr, bitcast or addrspacecast of a global. Expressions nest at most four deep.",
	On:       []op.Code{op.GEP, op.BitCast, op.AddrSpaceCast},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if !types.IsPointer(i.Type()) || !isNearGlobal(i.Operand(0)) {
			return nil
		}
		e := irx.Expr{Op: i.Op(), Flags: i.Flags(), Typ: i.Type(), Operands: []constant.Constant{i.Operand(0).(constant.Constant)}}
		for _, index := range i.OperandList(1, i.NumOperands()) {
			if _, isNumber := irx.IntOf(index); !isNumber {
				return nil
			}
			e.Operands = append(e.Operands, index.(constant.Constant))
		}
		if e.Op == op.GEP {
			e.ElemType = i.ElemType()
		}
		return e.Constant()
	},
}

func isNearGlobal(pointer edit.Value) bool {
	for n := 0; n < maxNesting && irx.IsConstant(pointer); n++ {
		if _, ok := pointer.(*ir.Global); ok {
			return true
		}
		pointer = address.Source(pointer)
	}
	return false
}

var foldNumericAddress = &pass.Rule{
	Name:     "fold-numeric-address",
	Identity: "ptrtoint (inttoptr C + D) => C + D",
	When:     "The address starts from a number or null, in a space whose pointers are plain integers.",
	On:       []op.Code{op.PtrToInt},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		pointer := i.Operand(0)
		space, _ := irx.Space(pointer.Type())
		width := c.Target.PointerBits(space)
		if !types.IsPointer(pointer.Type()) || !c.Target.IsIntegral(space) || width != c.Target.IndexBits(space) || width > 64 {
			return nil
		}
		base, offset := address.Fixed(i.Func(), pointer)
		start, ok := numberIn(base)
		if !ok {
			return nil
		}
		return irx.FromBits(i.Type(), start.ZExt(width).Add(arith.Sint(width, offset)).ZExt(irx.ScalarBits(i.Type())))
	},
}

// numberIn returns the number that a pointer was made from.
func numberIn(pointer edit.Value) (arith.Int, bool) {
	if cast := edit.As(pointer, op.IntToPtr); cast != nil {
		return irx.IntOf(cast.Operand(0))
	}
	if e, ok := irx.ExprOf(pointer); ok && e.Op == op.IntToPtr {
		return irx.IntOf(e.Operands[0])
	}
	return arith.Bool(false), irx.IsZero(pointer)
}

var compareAddresses = &pass.Rule{
	Name:     "compare-addresses",
	Identity: "@a + C == @a + D => C == D; @a + C == @b + D, @a + C == null => false",
	When: "The test is for equality. Two different globals are defined here, cannot be replaced or merged, and hold the " +
		"addresses; so does a global that is compared with null, in address space 0.",
	On: []op.Code{op.ICmp},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		x, y := i.Operand(0), i.Operand(1)
		if irx.IsZero(x) {
			x, y = y, x
		}
		if !i.Pred().IsEquality() || !types.IsPointer(x.Type()) || !irx.IsConstant(x) || !irx.IsConstant(y) {
			return nil
		}
		baseX, offsetX := address.Fixed(i.Func(), x)
		baseY, offsetY := address.Fixed(i.Func(), y)
		a, isGlobal := baseX.(*ir.Global)
		b, _ := baseY.(*ir.Global)
		holds := func(global *ir.Global, offset int64) bool {
			return global != nil && isFinal(i.Func().Module.IR, global) &&
				0 <= offset && offset < c.Target.AllocSize(global.ContentType)
		}
		switch {
		case !isGlobal:
		case a == b:
			return irx.Bool((offsetX == offsetY) == (i.Pred() == op.EQ))
		case !holds(a, offsetX):
		case irx.IsZero(y) && a.Typ.AddrSpace == 0 && !i.Func().HasAttr("null_pointer_is_valid"),
			holds(b, offsetY) && a.UnnamedAddr == enum.UnnamedAddrNone && b.UnnamedAddr == enum.UnnamedAddrNone:
			return irx.Bool(i.Pred() == op.NE)
		}
		return nil
	},
}
