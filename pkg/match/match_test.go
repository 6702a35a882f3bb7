package match_test

import (
	"math"
	"strings"
	"testing"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

const shapes = `
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.fshl.i32(i32, i32, i32)
define void @f(i32 %a, i32 %b, float %f, <2 x i8> %v) {
  %product = mul nsw i32 %a, %b
  %sum = add i32 %b, %product
  %difference = sub i32 %sum, %a
  %twice = add i32 %a, %a
  %less = icmp slt i32 %a, 5
  %equal = icmp eq i32 7, %b
  %least = call i32 @llvm.smin.i32(i32 3, i32 %a)
  %funnel = call i32 @llvm.fshl.i32(i32 3, i32 %a, i32 1)
  %splat = xor <2 x i8> %v, <i8 -1, i8 -1>
  %holed = xor <2 x i8> %v, <i8 -1, i8 undef>
  %minus_zero = fadd float %f, -0.0
  ret void
}`

func TestOf(t *testing.T) {
	const x, y, z, c = match.X, match.Y, match.Z, match.C
	values := irtest.Values(irtest.Func(t, shapes))
	for _, test := range []struct {
		name, root string
		pattern    match.Pattern
		bound      string // in the order of the variables, or "no" for no match
	}{
		{"written order first", "product", match.Mul(x, y), "%a %b"},
		{"commuted", "sum", match.Add(match.Mul(x, y), z), "%a %b %b"},
		{"ordered", "sum", match.Ordered(op.Add, match.Mul(x, y), z), "no"},
		{"sub does not commute", "difference", match.Sub(x, match.Add(y, z)), "no"},
		{"an inner choice is revised for a later operand", "difference", match.Sub(match.Add(y, match.Mul(z, x)), x), "%a %b %b"},
		{"one variable, one value", "twice", match.Add(x, x), "%a"},
		{"one variable, two values", "product", match.Mul(x, x), "no"},
		{"a failed alternative binds nothing", "product", match.OneOf(match.Mul(x, match.Int(c)), y), "%product"},
		{"third alternative", "twice", match.OneOf(match.Mul(x, y), match.Sub(x, y), match.Add(z, z)), "%a"},
		{"swapped predicate", "less", match.Compare(op.SGT, match.Int(c), x), "%a 5"},
		{"swapped operands alone", "less", match.Compare(op.SLT, match.Int(c), x), "no"},
		{"other signedness", "less", match.Compare(op.ULT, x, y), "no"},
		{"symmetric predicate", "equal", match.Compare(op.EQ, x, match.IntIs(7)), "%b"},
		{"commutative call", "least", match.Call(known.SMin, x, match.Int(c)), "%a 3"},
		{"other call", "funnel", match.Call(known.FShl, x, match.Int(c)), "no"},
		{"other callee", "least", match.Call(known.SMax, x, y), "no"},
		{"one use", "product", match.OneUse(x), "%product"},
		{"no use", "twice", match.OneUse(x), "no"},
		{"flag", "product", match.Flagged(op.NSW, x), "%product"},
		{"one flag of two", "product", match.Flagged(op.NoWrap, x), "no"},
		{"type", "less", match.Typed(types.I32, x), "no"},
		{"splat", "splat", match.Not(x), "%v"},
		{"read as unsigned", "splat", match.Xor(x, match.IntIs(255)), "%v"},
		{"not truncated", "splat", match.Xor(x, match.IntIs(511)), "no"},
		{"undef lane", "holed", match.Not(x), "no"},
		{"-0.0 is not zero", "minus_zero", match.FAdd(x, match.OneOf(match.Zero, match.FloatIs(0))), "no"},
		{"-0.0", "minus_zero", match.FAdd(x, match.FloatIs(math.Copysign(0, -1))), "%f"},
	} {
		m, ok := match.Of(values[test.root], test.pattern)
		var bound []string
		for _, v := range m {
			if v != nil {
				bound = append(bound, v.Ident())
			}
		}
		if !ok {
			bound = append(bound, "no")
		}
		if got := strings.Join(bound, " "); got != test.bound {
			t.Errorf("%s: bound %s, want %s", test.name, got, test.bound)
		}
	}
}
