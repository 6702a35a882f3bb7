package fold

import (
	"math/big"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// The fields of an fp128.
const (
	quadFraction = 112
	quadBias     = 16383
)

// quadBinary folds arithmetic on two fp128 numbers, if they and the result are all normal.
func quadBinary(code op.Code, x, y value.Value) constant.Constant {
	a, b := quadOf(x), quadOf(y)
	if a == nil || b == nil {
		return nil
	}
	result := new(big.Float).SetPrec(quadFraction + 1)
	switch code {
	case op.FAdd:
		result.Add(a, b)
	case op.FSub:
		result.Sub(a, b)
	case op.FMul:
		result.Mul(a, b)
	case op.FDiv:
		result.Quo(a, b)
	}
	exponent := result.MantExp(nil) - 1
	if result.Sign() == 0 || exponent <= 1-quadBias || exponent > quadBias {
		return nil
	}
	significand, _ := new(big.Float).SetMantExp(result, quadFraction-exponent).Int(nil)
	bits := arith.FromBig(128, significand.Abs(significand)).And(arith.LowMask(128, quadFraction))
	bits = bits.Or(arith.Uint(128, uint64(exponent+quadBias)).Shl(quadFraction))
	if result.Signbit() {
		bits = bits.Or(arith.MinSigned(128))
	}
	return irx.FromBits(x.Type(), bits)
}

// quadOf returns the value of a normal fp128 constant, or nil.
func quadOf(v value.Value) *big.Float {
	bits, ok := irx.BitsOf(v)
	if !ok {
		return nil
	}
	exponent := int(bits.Field(quadFraction, 15).Uint64()) - quadBias
	if exponent == -quadBias || exponent > quadBias {
		return nil
	}
	significand := bits.And(arith.LowMask(128, quadFraction)).Or(arith.Uint(128, 1).Shl(quadFraction))
	number := new(big.Float).SetInt(significand.Unsigned())
	if bits.IsNegative() {
		number.Neg(number)
	}
	return number.SetMantExp(number, exponent-quadFraction)
}
