package peephole

import (
	"math"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var reverseBits = &pass.Rule{
	Name:     "reverse-bits",
	Identity: "swap neighbouring bits, then pairs, nibbles and so on => bfrev(x)",
	When: "x is i16, i32 or i64. Each step is (x << n) & M | (x lshr n) & ~M, with the masks before or after " +
		"the shifts, in any order.",
	Needs: pass.Platform,
	On:    on(op.Or),
	Rewrite: littleEndian(func(_ *pass.Context, i *edit.Inst) edit.Value {
		width := irx.ScalarBits(i.Type())
		if !types.IsInt(i.Type()) || width != 16 && width != 32 && width != 64 {
			return nil
		}
		// A swap of groups of n bits flips bit n of each position, and a reversal flips them all.
		x := edit.Value(i)
		for flipped, size := 0, 0; flipped != width-1; flipped |= size {
			x, size = swappedGroups(x)
			if x == nil || flipped&size != 0 {
				return nil
			}
		}
		b := edit.Before(i)
		reversed := func(word edit.Value) edit.Value { return b.Intrinsic(known.BFRev, types.I32, overloadedOn(word), word) }
		switch width {
		case 16:
			return b.Cast(op.Trunc, b.BinaryInt(op.LShr, reversed(b.Cast(op.ZExt, x, types.I32)), 16), types.I16)
		case 32:
			return reversed(x)
		}
		words := b.BitCast(x, wordPair)
		low := b.ExtractElement(words, irx.I32(0))
		high := b.ExtractElement(words, irx.I32(1))
		low = reversed(low)
		high = reversed(high)
		return join(b, high, low, types.I64)
	}),
}

// groupSwap binds D and E to the masks that follow the shifts, and Z and W to those that precede them.
var groupSwap = func() match.Pattern {
	side := func(shift op.Code, before, after match.Var) match.Pattern {
		shifted := func(x match.Pattern) match.Pattern { return match.Op(shift, x, match.Int(match.C)) }
		return match.OneOf(match.And(shifted(match.X), match.Int(after)),
			shifted(match.And(match.X, match.Int(before))), shifted(match.X))
	}
	return match.Or(side(op.Shl, match.Z, match.D), side(op.LShr, match.W, match.E))
}()

// swappedGroups returns the x that v is with its neighbouring groups of size bits exchanged, or nil.
func swappedGroups(v edit.Value) (x edit.Value, size int) {
	m, ok := match.Of(v, groupSwap)
	width := irx.ScalarBits(v.Type())
	if !ok || !m.Bits(match.C).IsPowerOfTwo() || !m.Bits(match.C).Below(width) {
		return nil, 0
	}
	size = int(m.Bits(match.C).Uint64())
	mask := func(v match.Var) arith.Int {
		if m[v] == nil {
			return arith.AllOnes(width)
		}
		return m.Bits(v)
	}
	lower := arith.Uint(width, math.MaxUint64/(1<<size+1)) // 0x5555..., 0x3333..., 0x0f0f...
	if !mask(match.Z).Shl(size).And(mask(match.D)).Eq(lower.Not()) ||
		!mask(match.W).LShr(size).And(mask(match.E)).Eq(lower) {
		return nil, 0
	}
	return m[match.X], size
}

var insertField = &pass.Rule{
	Name:     "insert-field",
	Identity: "bfi(width, offset, x, base) => (x << offset) & M | base & ~M",
	When: "Width and offset are constants below 32, a bound that IGC lacks, and either base is constant or the " +
		"offset is 0. With a width of 0 the result is base.",
	On: on(op.Call),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if !calls(i, known.BFI) {
			return nil
		}
		x, base := i.Operand(2), i.Operand(3)
		if irx.IsZero(i.Operand(0)) {
			return base
		}
		width, hasWidth := irx.IndexOf(i.Operand(0), 32)
		offset, hasOffset := irx.IndexOf(i.Operand(1), 32)
		if !hasWidth || !hasOffset || offset != 0 && !irx.IsConstant(base) {
			return nil
		}
		b := edit.Before(i)
		mask := arith.LowMask(32, width).Shl(offset).Int64()
		if offset != 0 {
			x = b.BinaryInt(op.Shl, x, int64(offset))
		}
		field := b.BinaryInt(op.And, x, mask)
		if irx.IsZero(base) {
			return field
		}
		return b.Binary(op.Or, field, b.BinaryInt(op.And, base, ^mask))
	},
}

var foldBitFunction = &pass.Rule{
	Name:     "fold-bfn-mulh",
	Identity: "bfn(C, D, E, table), imulH(C, D), umulH(C, D) => the result",
	When:     "The arguments are constant. IGC folds one table only, and no mulH on i64.",
	On:       on(op.Call),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if calls(i, known.BFN, known.IMulH, known.UMulH) {
			return i.Folded()
		}
		return nil
	},
}
