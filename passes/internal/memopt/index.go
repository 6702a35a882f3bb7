package memopt

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var narrowIndex = &pass.Rule{
	Name:     "narrow-index",
	Identity: "gep p, (ext x) + (ext y) => gep p, ext (x + y)",
	When: "The index has 64 bits, y may be a constant, and the known bits of x and y show that the narrow sum " +
		"cannot wrap; IGC trusts the flags of the wide one. MemOptGEPCanon=1 turns it off.",
	Needs: pass.Platform,
	On:    []op.Code{op.GEP},
	Apply: narrowIndices,
}

var extendedSum = match.Typed(types.I64, match.OneUse(match.Add(
	match.Bind(match.I, match.Ext(match.X)), match.OneOf(match.Ext(match.Y), match.Int(match.C)))))

func narrowIndices(c *pass.Context, gep *edit.Inst) (changed bool) {
	if space, _ := irx.Space(gep.Type()); c.Regkeys.Int(target.MemOptGEPCanon) == 1 ||
		registerBits(c.Target, space) != 64 {
		return false
	}
	for n := 1; n < gep.NumOperands(); n++ {
		m, ok := match.Of(gep.Operand(n), extendedSum)
		if !ok {
			continue
		}
		x := m[match.X]
		y := m[match.Y]
		width := irx.ScalarBits(m[match.X].Type())
		if y == nil && m.Bits(match.C).Len() < width {
			y = irx.FromBits(x.Type(), m.Bits(match.C).ZExt(width))
		}
		if y == nil || !irx.Equal(x.Type(), y.Type()) {
			continue
		}
		// With all three below the sign bit, either extension will do.
		if a, b := bits.Of(x), bits.Of(y); a.IsNonNegative() && b.IsNonNegative() &&
			!arith.WrapsSigned(op.Add, a.Max(), b.Max()) {
			builder := edit.Before(gep)
			wide := gep.Operand(n)
			gep.SetOperand(n, builder.Cast(m.Inst(match.I).Op(), builder.With(op.NoWrap).Binary(op.Add, x, y), types.I64))
			edit.EraseIfDead(wide)
			changed = true
		}
	}
	return changed
}
