package memopt

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var narrowIndex = &pass.Rule{
	Name:     "narrow-index",
	Identity: "gep p, (ext x) + (ext y) => gep p, ext (x + y)",
	When: "Also for sub. The index has 64 bits, y may be a constant, and the known bits of x and y show that the " +
		"narrow result cannot wrap; IGC trusts the flags of the wide one. MemOptGEPCanon=1 turns it off.",
	Needs: pass.Platform,
	On:    []op.Code{op.GEP},
	Apply: narrowIndices,
}

func narrowIndices(c *pass.Context, gep *edit.Inst) (changed bool) {
	if space, _ := irx.Space(gep.Type()); c.Regkeys.Int(target.MemOptGEPCanon) == 1 ||
		registerBits(c.Target, space) != 64 {
		return false
	}
	for n := 1; n < gep.NumOperands(); n++ {
		if index := edit.As(gep.Operand(n), op.Add, op.Sub); index != nil && irx.IsInt(index.Type(), 64) {
			changed = narrow(index) || changed
		}
	}
	return changed
}

// narrow does a sum or difference of extended values before the extension, if the result fits.
func narrow(wide *edit.Inst) bool {
	x, okX := extendedOf(wide.Operand(0))
	y, okY := extendedOf(wide.Operand(1))
	width := max(x.width, y.width)
	if !okX || !okY || width == 0 {
		return false
	}
	result := interval{x.least + y.least, x.greatest + y.greatest}
	if wide.Op() == op.Sub {
		result = interval{x.least - y.greatest, x.greatest - y.least}
	}
	fits := result.fits(width)
	if fits == 0 {
		return false
	}
	extension := op.SExt
	if fits == op.NUW || fits.Has(op.NUW) && x.extension == op.ZExt {
		extension = op.ZExt
	}
	b := edit.Before(wide)
	t := irx.IntType(width)
	first, second := b.Resize(x.extension, x.source, t), b.Resize(y.extension, y.source, t)
	narrowed := b.With(fits&x.fits(width)&y.fits(width)).Binary(wide.Op(), first, second)
	old := wide.OperandList(0, 2)
	wide.Replace(b.With(0).Cast(extension, narrowed, types.I64))
	edit.EraseIfDead(old...)
	return true
}

// interval holds the values that an integer may have.
type interval struct{ least, greatest int64 }

// fits returns op.NSW if a width holds them as signed numbers, and op.NUW if as unsigned ones.
func (r interval) fits(width int) (flags op.Flags) {
	if r.least >= -1<<(width-1) && r.greatest < 1<<(width-1) {
		flags |= op.NSW
	}
	if r.least >= 0 && r.greatest < 1<<width {
		flags |= op.NUW
	}
	return flags
}

// extended is an i64 that is a small constant, or the extension of an integer of some width.
type extended struct {
	interval
	source    edit.Value
	extension op.Code
	width     int // 0 for a constant
}

func extendedOf(v edit.Value) (e extended, ok bool) {
	const maxWidth = 32
	if c, ok := irx.IntOf(v); ok {
		e = extended{interval: interval{c.Int64(), c.Int64()}, source: v, extension: op.SExt}
		return e, e.fits(maxWidth) != 0
	}
	cast := edit.As(v, op.SExt, op.ZExt)
	if cast == nil || irx.ScalarBits(cast.Operand(0).Type()) > maxWidth {
		return e, false
	}
	e = extended{source: cast.Operand(0), extension: cast.Op(), width: irx.ScalarBits(cast.Operand(0).Type())}
	if k := bits.Of(cast); k.IsNonNegative() {
		e.interval = interval{k.Min().Int64(), k.Max().Int64()}
		return e, true
	}
	r := bits.RangeOf(e.source)
	if r.IsEmpty || r.Low.Int64() > r.High.Int64() {
		r = bits.RangeOf(cast)
	}
	e.interval = interval{r.Low.Int64(), r.High.Int64()}
	return e, true
}
