package constprop

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var compareNumericAddresses = &pass.Rule{
	Name:     "compare-numeric-addresses",
	Identity: "inttoptr C < inttoptr D => C < D",
	When:     "Both addresses start from a number or null, in a space whose pointers are plain integers.",
	On:       []op.Code{op.ICmp},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		x, xOK := numericValue(i.Func(), i.Operand(0))
		y, yOK := numericValue(i.Func(), i.Operand(1))
		if !xOK || !yOK {
			return nil
		}
		holds, _ := arith.Compare(i.Pred(), 0, x, y)
		return irx.FromBits(i.Type(), holds)
	},
}

var compareAddresses = &pass.Rule{
	Name:     "compare-addresses",
	Identity: "@a + C == @a + D => C == D; @a + C == @b + D, @a + C == null => false",
	When: "An order needs one global, and inbounds. Two different variables or functions are defined here, cannot " +
		"be replaced or merged, and hold the addresses. What is compared with null is sure to exist, in address " +
		"space 0.",
	On: []op.Code{op.ICmp},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		f := i.Func()
		x, y := i.Operand(0), i.Operand(1)
		if irx.IsZero(x) {
			x, y = y, x
		}
		if !types.IsPointer(x.Type()) || !irx.IsConstant(x) || !irx.IsConstant(y) {
			return nil
		}
		baseX, offsetX := address.Fixed(f, x)
		baseY, offsetY := address.Fixed(f, y)
		if i.Pred().IsEquality() && baseX != baseY && isInside(f, baseX, offsetX) {
			isNotNull := irx.IsZero(y) && simplify.IsNonNull(f, baseX)
			if isNotNull || isInside(f, baseY, offsetY) && !isMergeable(baseX) && !isMergeable(baseY) {
				return irx.Bool(i.Pred() == op.NE)
			}
		}
		return simplify.Compare(f, i.Pred(), i.Operand(0), i.Operand(1))
	},
}

// isInside reports whether an offset lies in a variable or function that is defined here, for good.
func isInside(f *edit.Func, base edit.Value, offset int64) bool {
	switch base := base.(type) {
	case *ir.Global:
		return isFinal(f.Module.IR, base) && 0 <= offset && offset < f.Module.Target.AllocSize(base.ContentType)
	case *ir.Func:
		return offset == 0 && f.Module.Defines(base) && !irx.IsInterposable(f.Module.IR, base)
	}
	return false
}

// isMergeable reports whether a variable or function may share its address with another.
func isMergeable(base edit.Value) bool {
	if global, ok := base.(*ir.Global); ok {
		return global.UnnamedAddr == enum.UnnamedAddrUnnamedAddr
	}
	return base.(*ir.Func).UnnamedAddr == enum.UnnamedAddrUnnamedAddr
}
