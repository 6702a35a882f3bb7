package irx

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/mewmew/float/binary128"
	"github.com/mewmew/float/float128ppc"
	"github.com/mewmew/float/float80x86"

	"github.com/llopt/llopt/pkg/arith"
)

// RawFloat is a floating-point constant that constant.Float would not keep bit
// for bit: a NaN, a bfloat, or a number wider than double.
type RawFloat struct {
	Typ  *types.FloatType
	Bits arith.Int
}

// Type implements value.Value.
func (c *RawFloat) Type() types.Type { return c.Typ }

// Ident implements value.Value.
func (c *RawFloat) Ident() string  { return string(AppendFloat(nil, c.Typ, c.Bits)) }
func (c *RawFloat) String() string { return typed(c) }

// IsConstant implements constant.Constant.
func (*RawFloat) IsConstant() {}

func floatFromBits(t *types.FloatType, bits arith.Int) constant.Constant {
	kind, ok := KindOf(t)
	if !ok || kind.Format == arith.BFloat || kind.Format.IsNaN(bits) {
		return &RawFloat{t, bits}
	}
	return &constant.Float{Typ: t, X: big.NewFloat(kind.Format.Value(bits))}
}

func floatBits(c *constant.Float) arith.Int {
	v := math.NaN()
	if !c.NaN {
		v, _ = c.X.Float64()
	}
	negative := c.X != nil && c.X.Signbit()
	if kind, ok := KindOf(c.Typ); ok {
		return kind.Format.WithSign(kind.Format.Bits(v), negative)
	}
	if negative {
		v = math.Copysign(v, -1)
	}
	switch c.Typ.Kind {
	case types.FloatKindX86_FP80:
		high, low := wideFloat(c, v, float80x86.NewFromFloat64, float80x86.NewFromBig).Bits()
		return FromWords(80, uint64(high), low)
	case types.FloatKindFP128:
		// llir takes the two words in the order that they are written, low one first.
		low, high := wideFloat(c, v, binary128.NewFromFloat64, binary128.NewFromBig).Bits()
		return FromWords(128, high, low)
	}
	low, high := wideFloat(c, v, float128ppc.NewFromFloat64, float128ppc.NewFromBig).Bits()
	return FromWords(128, high, low)
}

func wideFloat[F float80x86.Float | binary128.Float | float128ppc.Float](c *constant.Float, nan float64,
	fromFloat64 func(float64) (F, big.Accuracy), fromBig func(*big.Float) (F, big.Accuracy),
) (f F) {
	if c.NaN {
		f, _ = fromFloat64(nan)
	} else {
		f, _ = fromBig(c.X)
	}
	return f
}

// FromWords joins two 64-bit words into the bits of a wide float.
func FromWords(width int, high, low uint64) arith.Int {
	return arith.Uint(width, high).Shl(64).Or(arith.Uint(width, low))
}

// AppendFloat appends a floating-point literal as LLVM writes it: in decimal
// if six digits give the exact value, and otherwise in hexadecimal.
func AppendFloat(buf []byte, t *types.FloatType, bits arith.Int) []byte {
	high, low := bits.LShr(64).Uint64(), bits.Uint64()
	switch t.Kind {
	case types.FloatKindHalf:
		return fmt.Appendf(buf, "0xH%04X", low)
	case FloatKindBFloat:
		return fmt.Appendf(buf, "0xR%04X", low)
	case types.FloatKindX86_FP80:
		return fmt.Appendf(buf, "0xK%04X%016X", high, low)
	case types.FloatKindFP128:
		return fmt.Appendf(buf, "0xL%016X%016X", low, high)
	case types.FloatKindPPC_FP128:
		return fmt.Appendf(buf, "0xM%016X%016X", low, high)
	case types.FloatKindFloat:
		bits = arith.Single.Respell(bits, arith.Double)
	}
	if v := arith.Double.Value(bits); arith.Double.IsFinite(bits) {
		// LLVM rounds to six significant digits and pads with a seventh.
		if short, _ := strconv.ParseFloat(string(strconv.AppendFloat(buf[len(buf):], v, 'e', 5, 64)), 64); short == v {
			return strconv.AppendFloat(buf, v, 'e', 6, 64)
		}
	}
	return fmt.Appendf(buf, "0x%X", bits.Uint64())
}
