package peephole

import (
	"math"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

// Intel's registers can be addressed by byte, so a lane of a bitcast is free
// where a shift or a mask is not. The rules here treat parts of an integer as lanes.

var (
	wordPair = irx.VectorType(2, types.I32)

	lowHalfMask  = match.IntIs(math.MaxUint32)
	highHalfMask = match.IntIs(-1 << 32)
)

// littleEndian keeps a rewrite to targets where lane 0 holds the lowest bits.
func littleEndian(rewrite func(*pass.Context, *edit.Inst) edit.Value) func(*pass.Context, *edit.Inst) edit.Value {
	return func(c *pass.Context, i *edit.Inst) edit.Value {
		if !c.Target.LittleEndian {
			return nil
		}
		return rewrite(c, i)
	}
}

// part builds the reading of the nth group of bits of x, counted from the lowest.
func part(b *edit.Builder, x edit.Value, t *types.IntType, n int) edit.Value {
	if source := castFrom(x, t, op.ZExt); source != nil && n == 0 {
		return source
	}
	lanes := irx.VectorType(irx.ScalarBits(x.Type())/int(t.BitSize), t)
	return b.ExtractElement(b.BitCast(x, lanes), irx.I32(n))
}

// join builds a value of 64 bits from two of 32.
func join(b *edit.Builder, low, high edit.Value, t types.Type) edit.Value {
	return b.BitCast(b.InsertElement(b.InsertElement(irx.Undef(wordPair), low, irx.I32(0)), high, irx.I32(1)), t)
}

// halvesRule makes a rule that builds an i64 from the halves of other values.
func halvesRule(
	name, identity string, code op.Code, shape match.Pattern, halves func(*edit.Builder, *match.Match) (low, high edit.Value),
) *pass.Rule {
	return &pass.Rule{
		Name:     name,
		Identity: identity,
		When:     "The values are i64, and the regkey EnableBitcastExtractInsertPattern is on.",
		Needs:    pass.Platform,
		On:       on(code),
		Rewrite: littleEndian(func(c *pass.Context, i *edit.Inst) edit.Value {
			if !irx.IsInt(i.Type(), 64) || !c.Regkeys.On(target.EnableBitcastExtractInsertPattern) {
				return nil
			}
			m, ok := match.Of(i, shape)
			if !ok {
				return nil
			}
			b := edit.Before(i)
			low, high := halves(b, &m)
			return join(b, low, high, types.I64)
		}),
	}
}

var keepHighHalf = halvesRule("keep-high-half", "x & 0xffffffff00000000 => <0, x[1]>",
	op.And, match.And(match.X, highHalfMask),
	func(b *edit.Builder, m *match.Match) (low, high edit.Value) {
		return irx.I32(0), part(b, m[match.X], types.I32, 1)
	})

var shiftToHighHalf = halvesRule("shift-to-high-half", "x << 32 => <0, x[0]>", op.Shl,
	match.If(isNoExtension, match.Shl(match.X, match.IntIs(32))),
	func(b *edit.Builder, m *match.Match) (low, high edit.Value) {
		return irx.I32(0), part(b, m[match.X], types.I32, 0)
	})

// isNoExtension is false of a shift that is shifted back: IGC reads that pair as one extension of the low half.
func isNoExtension(shift edit.Value) bool {
	i := edit.As(shift, op.Shl)
	return i != nil && !slices.ContainsFunc(i.Users(), func(user *edit.Inst) bool {
		return edit.As(user, op.AShr, op.LShr) != nil && user.Operand(0) == shift
	})
}

// onlyHighHalf matches what the two rules above build, and binds Z to the high half.
var onlyHighHalf = match.BitCast(match.Typed(wordPair, match.InsertElement(match.If(func(v edit.Value) bool {
	low, ok := irx.Element(v, 0)
	return ok && irx.IsZero(low)
}, match.Any), match.Z, match.One)))

var joinHalves = halvesRule("join-halves", "(x & 0xffffffff) | (y << 32) => <x[0], y[0]>", op.Or,
	match.Or(match.And(match.X, lowHalfMask), match.OneOf(onlyHighHalf, match.Shl(match.Y, match.IntIs(32)))),
	func(b *edit.Builder, m *match.Match) (low, high edit.Value) {
		low = part(b, m[match.X], types.I32, 0)
		if m[match.Z] != nil {
			return low, m[match.Z]
		}
		return low, part(b, m[match.Y], types.I32, 0)
	})

var doubleOfHalves = match.Typed(types.Double,
	match.BitCast(match.Or(onlyHighHalf, match.ZExt(match.Typed(types.I32, match.X)))))

var joinDouble = &pass.Rule{
	Name:     "join-double",
	Identity: "bitcast (bitcast <0, y> | zext x) to double => bitcast <x, y> to double",
	When:     "x and y are i32.",
	On:       on(op.BitCast),
	Rewrite: littleEndian(func(_ *pass.Context, i *edit.Inst) edit.Value {
		if m, ok := match.Of(i, doubleOfHalves); ok {
			return join(edit.Before(i), m[match.X], m[match.Z], types.Double)
		}
		return nil
	}),
}

var shiftedByte = match.Typed(types.I32, match.And(
	match.LShr(match.X, match.IntIf(func(c arith.Int) bool {
		return c.Below(32) && c.Uint64()%8 == 0
	}, match.C)), match.IntIs(255)))

var byteLane = &pass.Rule{
	Name:     "byte-lane",
	Identity: "(x lshr 8n) & 255 => zext x[n]",
	When:     "x is i32, read as four bytes.",
	Needs:    pass.Platform,
	On:       on(op.And),
	Rewrite: littleEndian(func(_ *pass.Context, i *edit.Inst) edit.Value {
		m, ok := match.Of(i, shiftedByte)
		if !ok {
			return nil
		}
		b := edit.Before(i)
		return b.Cast(op.ZExt, part(b, m[match.X], types.I8, int(m.Bits(match.C).Uint64()/8)), types.I32)
	}),
}

var signedWord = match.Typed(types.I32, match.AShr(match.OneOf(match.Shl(match.X, match.IntIs(16)), match.Y),
	match.IntIs(16)))

var signedWordLane = &pass.Rule{
	Name:     "signed-word-lane",
	Identity: "(x << 16) ashr 16 => sext x[0]; x ashr 16 => sext x[1]",
	When:     "x is i32, read as two i16.",
	Needs:    pass.Platform,
	On:       on(op.AShr),
	Rewrite: littleEndian(func(_ *pass.Context, i *edit.Inst) edit.Value {
		m, ok := match.Of(i, signedWord)
		if !ok {
			return nil
		}
		b := edit.Before(i)
		x := m[match.X]
		lane := 0
		if x == nil {
			x = m[match.Y]
			lane = 1
		}
		return b.Cast(op.SExt, part(b, x, types.I16, lane), types.I32)
	}),
}

var truncatedHighHalf = match.Trunc(match.LShr(match.Typed(types.I64, match.X),
	match.IntIf(func(c arith.Int) bool { return !c.Below(32) && c.Below(64) }, match.C)))

var truncateHighHalf = &pass.Rule{
	Name:     "truncate-high-half",
	Identity: "trunc (x lshr (32 + n)) => x[1] lshr n",
	When:     "x is i64 and the result i32.",
	Needs:    pass.Platform,
	On:       on(op.Trunc),
	Rewrite: littleEndian(func(_ *pass.Context, i *edit.Inst) edit.Value {
		m, ok := match.Of(i, truncatedHighHalf)
		if !ok || !irx.IsInt(i.Type(), 32) {
			return nil
		}
		b := edit.Before(i)
		high := part(b, m[match.X], types.I32, 1)
		rest := m.Bits(match.C).Int64() - 32
		if rest == 0 {
			return high
		}
		return b.BinaryInt(op.LShr, high, rest)
	}),
}

func hasZeroLowHalf(c arith.Int) bool { return c.Width() == 64 && c.TrailingZeros() >= 32 }

var highHalfCompare = match.Op(op.ICmp,
	match.And(match.Typed(types.I64, match.X), match.IntIf(hasZeroLowHalf, match.C)), match.IntIf(hasZeroLowHalf, match.D))

var compareHighHalf = &pass.Rule{
	Name:     "compare-high-half",
	Identity: "(x & C) < D => (x[1] & C[1]) < D[1]",
	When:     "x is i64, and the low halves of C and D are zero. Any predicate will do.",
	Needs:    pass.Platform,
	On:       on(op.ICmp),
	Rewrite: littleEndian(func(_ *pass.Context, i *edit.Inst) edit.Value {
		m, ok := match.Of(i, highHalfCompare)
		if !ok {
			return nil
		}
		b := edit.Before(i)
		high := func(v match.Var) edit.Value { return part(b, m[v], types.I32, 1) }
		return b.Compare(i.Pred(), b.Binary(op.And, high(match.X), high(match.C)), high(match.D))
	}),
}
