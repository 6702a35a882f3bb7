package fold

import (
	"math/big"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// wideFormat is fp128 or x86_fp80, which package arith does not compute in. Only their scalar zeros and
// normal numbers are folded, so that neither a flag nor a mode for subnormal numbers has a say.
type wideFormat struct{ width, precision int }

// Both formats have a sign, this exponent, and a significand in the rest.
const (
	wideExponentBits = 15
	wideBias         = 16383
)

func wideFormatOf(t types.Type) (wideFormat, bool) {
	float, ok := t.(*types.FloatType)
	switch {
	case ok && float.Kind == types.FloatKindFP128:
		return wideFormat{width: 128, precision: 113}, true
	case ok && float.Kind == types.FloatKindX86_FP80:
		return wideFormat{width: 80, precision: 64}, true
	}
	return wideFormat{}, false
}

func isWide(t types.Type) bool {
	_, ok := wideFormatOf(t)
	return ok
}

// storedBits counts the bits below the exponent. They include the leading one only in x86_fp80.
func (w wideFormat) storedBits() int { return w.width - 1 - wideExponentBits }

// wideValue returns the number in a wide constant that is zero or normal, and otherwise nil.
func wideValue(v value.Value) *big.Float {
	w, _ := wideFormatOf(v.Type())
	bits, ok := irx.BitsOf(v)
	if !ok {
		return nil
	}
	number := new(big.Float)
	if isZero := bits.Shl(1).IsZero(); !isZero {
		exponent := int(bits.Field(w.storedBits(), wideExponentBits).Uint64()) - wideBias
		lacksLeadingOne := w.storedBits() == w.precision && !bits.Bit(w.precision-1)
		if exponent == -wideBias || exponent > wideBias || lacksLeadingOne {
			return nil
		}
		fraction := bits.And(arith.LowMask(w.width, w.precision-1)).Unsigned()
		number.SetInt(new(big.Int).SetBit(fraction, w.precision-1, 1))
		number.SetMantExp(number, exponent-(w.precision-1))
	}
	if bits.IsNegative() {
		number.Neg(number)
	}
	return number
}

// wideConstant rounds a finite number to a wide type, and returns nil unless that gives a zero or a normal number.
func wideConstant(t types.Type, number *big.Float) constant.Constant {
	w, _ := wideFormatOf(t)
	rounded := new(big.Float).SetPrec(uint(w.precision)).Set(number)
	bits := arith.Uint(w.width, 0)
	if rounded.Sign() != 0 {
		exponent := rounded.MantExp(nil) - 1
		// The least exponent is left out too: a subnormal number may have been rounded up to it.
		if exponent <= 1-wideBias || exponent > wideBias {
			return nil
		}
		significand, _ := new(big.Float).SetMantExp(rounded, w.precision-1-exponent).Int(nil)
		bits = arith.FromBig(w.width, significand.Abs(significand)).And(arith.LowMask(w.width, w.storedBits()))
		bits = bits.Or(arith.Uint(w.width, uint64(exponent+wideBias)).Shl(w.storedBits()))
	}
	if rounded.Signbit() {
		bits = bits.Or(arith.MinSigned(w.width))
	}
	return irx.FromBits(t, bits)
}

func wideBinary(code op.Code, x, y value.Value) constant.Constant {
	a, b := wideValue(x), wideValue(y)
	if a == nil || b == nil {
		return nil
	}
	w, _ := wideFormatOf(x.Type())
	result := new(big.Float).SetPrec(uint(w.precision))
	switch {
	case code == op.FAdd:
		result.Add(a, b)
	case code == op.FSub:
		result.Sub(a, b)
	case code == op.FMul:
		result.Mul(a, b)
	case code == op.FDiv && b.Sign() != 0:
		result.Quo(a, b)
	default:
		return nil
	}
	return wideConstant(x.Type(), result)
}

func wideNeg(x value.Value) constant.Constant {
	bits, ok := irx.BitsOf(x)
	if !ok {
		return nil
	}
	return irx.FromBits(x.Type(), bits.Xor(arith.MinSigned(bits.Width())))
}

func wideCompare(pred op.Pred, x, y value.Value) constant.Constant {
	a, b := wideValue(x), wideValue(y)
	if a == nil || b == nil {
		return nil
	}
	relation := [...]op.Pred{op.Less, op.Equal, op.Greater}[a.Cmp(b)+1]
	return irx.Bool(pred.Holds(relation))
}

// wideCast folds a conversion of a scalar from or to a wide type.
func (f Folder) wideCast(code op.Code, x value.Value, to types.Type) constant.Constant {
	bits, ok := irx.BitsOf(x)
	if !ok {
		return nil
	}
	from, _ := irx.KindOf(x.Type())
	var number *big.Float
	switch {
	case code == op.BitCast:
		return irx.FromBits(to, bits)
	case code == op.SIToFP:
		number = new(big.Float).SetInt(bits.Signed())
	case code == op.UIToFP:
		number = new(big.Float).SetInt(bits.Unsigned())
	case isWide(x.Type()):
		number = wideValue(x)
	case from.IsFloat() && from.Format.IsFinite(bits) && !f.mayFlush(x.Type(), bits):
		number = big.NewFloat(from.Format.Value(bits))
	}
	if number == nil {
		return nil
	}
	return f.converted(number, to)
}

// converted rounds a finite number to a floating-point type, or cuts it to an integer.
func (f Folder) converted(number *big.Float, to types.Type) constant.Constant {
	kind, ok := irx.KindOf(to)
	switch {
	case isWide(to):
		return wideConstant(to, number)
	case !ok:
		return nil
	case !kind.IsFloat(): // what does not fit is poison, for which any bits may stand
		whole, _ := number.Int(nil)
		return irx.FromBits(to, arith.FromBig(kind.Width, whole))
	}
	bits := kind.Format.RoundBig(number, arith.NearestEven)
	if f.mayFlush(to, bits) {
		return nil
	}
	return irx.FromBits(to, bits)
}
