package constprop

import (
	"math"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// maxNesting keeps a chain of addresses from being printed once for each of its links.
const maxNesting = 4

var foldAddress = &pass.Rule{
	Name:     "fold-address",
	Identity: "getelementptr @table, C => a constant expression",
	When: "The result is one pointer, from a getelementptr, bitcast or addrspacecast of a global. Expressions " +
		"nest at most four deep, and step over no scalable vector.",
	On: []op.Code{op.GEP, op.BitCast, op.AddrSpaceCast},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if !types.IsPointer(i.Type()) || !isNearGlobal(i.Operand(0)) || i.Op() == op.GEP && isScalable(i.ElemType()) {
			return nil
		}
		e := irx.Expr{
			Op: i.Op(), Flags: i.Flags(), Typ: i.Type(), Operands: []constant.Constant{i.Operand(0).(constant.Constant)},
		}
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

// isScalable reports whether the size of t depends on vscale.
func isScalable(t types.Type) bool {
	switch t := t.(type) {
	case *types.VectorType:
		return t.Scalable
	case *types.ArrayType:
		return isScalable(t.ElemType)
	case *types.StructType: // one that has a size is scalable in all its fields or in none
		return len(t.Fields) > 0 && isScalable(t.Fields[0])
	}
	_, isOpaque := t.(*irx.TargetType) // it may be laid out as a scalable vector
	return isOpaque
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
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		number, ok := numericValue(i.Func(), i.Operand(0))
		if !ok {
			return nil
		}
		return irx.FromBits(i.Type(), number.ZExt(irx.ScalarBits(i.Type())))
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

// numericValue returns the bits of a pointer that starts from a number or null.
func numericValue(f *edit.Func, pointer edit.Value) (arith.Int, bool) {
	width, ok := plainWidth(f, pointer)
	if !ok {
		return arith.Int{}, false
	}
	base, offset := address.Fixed(f, pointer)
	start, ok := numberIn(base)
	if !ok {
		return arith.Int{}, false
	}
	return start.ZExt(width).Add(arith.Sint(width, offset)), true
}

// plainWidth returns the width of a scalar pointer that is a plain integer.
func plainWidth(f *edit.Func, pointer edit.Value) (int, bool) {
	on := f.Module.Target
	space, _ := irx.Space(pointer.Type())
	width := on.PointerBits(space)
	return width, types.IsPointer(pointer.Type()) && on.IsIntegral(space) && width == on.IndexBits(space) && width <= 64
}

var subtractAddresses = &pass.Rule{
	Name:     "subtract-addresses",
	Identity: "ptrtoint (@a + C) - ptrtoint (@a + D) => C - D",
	When:     "The integers are no wider than the pointers, which are plain integers.",
	On:       []op.Code{op.Sub},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		x, y := pointerIn(i.Operand(0)), pointerIn(i.Operand(1))
		if x == nil || y == nil {
			return nil
		}
		baseX, offsetX := address.Fixed(i.Func(), x)
		baseY, offsetY := address.Fixed(i.Func(), y)
		if width, ok := plainWidth(i.Func(), x); !ok || baseX != baseY || irx.GlobalIdent(baseX) == nil ||
			width < irx.ScalarBits(i.Type()) {
			return nil
		}
		return irx.Int(i.Type(), offsetX-offsetY)
	},
}

var maskAddress = &pass.Rule{
	Name:     "mask-address",
	Identity: "ptrtoint (@a + C) & M => C & M",
	When:     "M is below the alignment of @a, whose address is a plain integer.",
	On:       []op.Code{op.And},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		m, ok := match.Of(i, maskedAddress)
		if !ok {
			return nil
		}
		pointer := pointerIn(m[match.X])
		if _, isPlain := plainWidth(i.Func(), pointer); !isPlain {
			return nil
		}
		base, offset := address.Fixed(i.Func(), pointer)
		mask := m.Bits(match.C)
		align := min(address.Align(i.Func(), base), math.MaxInt32)
		if _, isVariable := base.(*ir.Global); !isVariable || !mask.Below(int(align)) {
			return nil
		}
		return irx.FromBits(i.Type(), mask.And(arith.Sint(mask.Width(), offset)))
	},
}

var maskedAddress = match.And(match.If(func(v edit.Value) bool { return pointerIn(v) != nil }, match.X),
	match.Int(match.C))

// pointerIn returns the pointer that an integer was made from, or nil.
func pointerIn(v edit.Value) edit.Value {
	if cast := edit.As(v, op.PtrToInt); cast != nil {
		return cast.Operand(0)
	}
	if e, ok := irx.ExprOf(v); ok && e.Op == op.PtrToInt {
		return e.Operands[0]
	}
	return nil
}
