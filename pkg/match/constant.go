package match

import (
	"math"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
)

// Patterns for particular constants. Like all here, they also match a vector
// that has the number in every lane, with none undefined.
var (
	// Zero matches 0, +0.0 and null, but not -0.0.
	Zero = If(irx.IsZero, Any)
	// One matches the integer 1, and true.
	One = IntIf(func(c arith.Int) bool { return c.Is(1) }, Any)
	// AllOnes matches -1, and true.
	AllOnes = IntIf(arith.Int.IsAllOnes, Any)
	// Undef matches undef and poison.
	Undef = If(irx.IsUndef, Any)
)

// Const matches p on any constant, be it a global or an expression.
func Const(p Pattern) Pattern { return If(irx.IsConstant, p) }

// Int matches p on an integer constant.
func Int(p Pattern) Pattern { return IntIf(func(arith.Int) bool { return true }, p) }

// IntIf matches p on an integer constant that satisfies holds.
func IntIf(holds func(arith.Int) bool, p Pattern) Pattern {
	return If(func(v edit.Value) bool {
		c, ok := irx.IntOf(irx.Uniform(v))
		return ok && holds(c)
	}, p)
}

// IntIs matches the integer constant that is n, read as signed or as unsigned.
func IntIs(n int64) Pattern {
	return IntIf(func(c arith.Int) bool { return c.IsInt64() && c.Int64() == n || n >= 0 && c.Is(uint64(n)) }, Any)
}

// Float matches p on a floating-point constant no wider than double.
func Float(p Pattern) Pattern {
	return If(func(v edit.Value) bool {
		_, ok := FloatOf(v)
		return ok
	}, p)
}

// FloatIs matches the floating-point constant n. The two zeros differ.
func FloatIs(n float64) Pattern {
	return If(func(v edit.Value) bool {
		c, ok := FloatOf(v)
		return ok && math.Float64bits(c) == math.Float64bits(n)
	}, Any)
}

// FloatOf returns the number in a constant that Float matches.
func FloatOf(v edit.Value) (float64, bool) {
	bits, ok := irx.BitsOf(irx.Uniform(v))
	if kind, _ := irx.KindOf(v.Type()); ok && kind.IsFloat() {
		return kind.Format.Value(bits), true
	}
	return 0, false
}
