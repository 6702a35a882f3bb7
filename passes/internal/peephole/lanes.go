package peephole

import (
	"slices"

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

var extractShifted = &pass.Rule{
	Name:     "extract-shifted",
	Identity: "bitcast (x lshr (k * width))[n] => bitcast x[n + k]",
	When:     "The lane is constant and holds bits of x. A shift to the left counts down instead.",
	On:       on(op.ExtractElement),
	Rewrite: littleEndian(func(_ *pass.Context, i *edit.Inst) edit.Value {
		vector := i.Operand(0)
		shift := edit.As(beforeBitcasts(vector), op.LShr, op.Shl)
		if shift == nil {
			return nil
		}
		lanes := irx.Lanes(vector.Type())
		width := irx.ScalarBits(i.Type())
		lane, isFixed := irx.IndexOf(i.Operand(1), lanes)
		amount, ok := irx.IndexOf(shift.Operand(1), lanes*width)
		if !isFixed || !ok || amount == 0 || amount%width != 0 {
			return nil
		}
		if shift.Op() == op.Shl {
			amount = -amount
		}
		lane += amount / width
		if lane < 0 || lane >= lanes {
			return nil
		}
		b := edit.Before(i)
		return b.ExtractElement(b.BitCast(shift.Operand(0), vector.Type()), irx.Int(types.I64, int64(lane)))
	}),
}

var castLanes = &pass.Rule{
	Name:     "cast-lanes",
	Identity: "(bitcast v)[n] => bitcast (v[n])",
	When:     "The bitcast keeps the number of lanes, and only extractelement uses it.",
	On:       on(op.BitCast),
	Apply: func(_ *pass.Context, cast *edit.Inst) bool {
		if n := irx.Lanes(cast.Type()); n == 0 || n != irx.Lanes(cast.Operand(0).Type()) {
			return false
		}
		reads := cast.Users()
		if slices.ContainsFunc(reads, func(user *edit.Inst) bool { return user.Op() != op.ExtractElement }) {
			return false
		}
		for _, read := range reads {
			b := edit.Before(read)
			read.Replace(b.BitCast(b.ExtractElement(cast.Operand(0), read.Operand(1)), read.Type()))
		}
		cast.Erase()
		return true
	},
}

var selectLane = explaining(&pass.Rule{
	Name:     "select-lane",
	Identity: "v[x * C + D] => x == 1 ? v[C + D] : x == 0 ? v[D] : undef",
	When: "The lanes are i32 or float, and with n lanes that can be meant, 2 * (n - 1) is below the regkey " +
		"SplitIndirectEEtoSelThreshold. A scale and an offset narrow the choice if neither can wrap; unlike IGC, llopt " +
		"solves for x as the flags demand, and takes an or for an add only if its bits are disjoint. " +
		"x is never undef, or else it is frozen. The extractelement is left for dce.",
	Relaxed: ignoresUndef,
	On:      on(op.ExtractElement),
}, func(c *pass.Context, rule *pass.Rule, read *edit.Inst) bool {
	vector := read.Operand(0)
	t := read.Type()
	isFixed := isNumber(read.Operand(1)) || irx.IsUndef(read.Operand(1))
	if isFixed || read.NumUses() == 0 || !irx.IsInt(t, 32) && !irx.Equal(t, types.Float) {
		return false
	}
	index := scaledIndexOf(read.Operand(1))
	choices := index.choices(irx.Lanes(vector.Type()))
	harmless := bits.IsNeverUndef(index.x)
	switch {
	case len(choices) == 0:
		return false
	case 2*(len(choices)-1) >= c.Regkeys.Int(target.SplitIndirectEEtoSelThreshold):
		c.Missed(rule, read, "the index can name %d lanes, too many for the regkey %s",
			len(choices), target.SplitIndirectEEtoSelThreshold)
		return false
	case !c.CanTame(harmless):
		c.Missed(rule, read, "the index may be undef, and SPIR-V tools take no freeze; -platform or -relaxed would allow it")
		return false
	}
	b := edit.After(read)
	x := c.Tame(b, index.x, harmless)
	result := edit.Value(irx.Undef(t))
	for _, choice := range choices {
		isMeant := b.Compare(op.EQ, x, irx.FromBits(x.Type(), choice.x))
		result = b.Select(isMeant, b.ExtractElement(vector, irx.I32(choice.lane)), result)
	}
	read.ReplaceUses(result)
	return true
})

// scaledIndex is x*scale + offset. The flags are those of the two operations.
type scaledIndex struct {
	x                       edit.Value
	scale, offset           arith.Int
	scaleFlags, offsetFlags op.Flags
}

var (
	scaled = match.Bind(match.I, match.OneOf(match.Mul(match.X, match.Int(match.C)),
		match.Shl(match.X, match.Int(match.C))))
	scaledAndOffset = match.OneOf(scaled, match.Add(scaled, match.Int(match.D)), match.Or(scaled, match.Int(match.D)))
)

func scaledIndexOf(v edit.Value) scaledIndex {
	width := irx.ScalarBits(v.Type())
	plain := scaledIndex{x: v, scale: arith.Uint(width, 1), offset: arith.Uint(width, 0), scaleFlags: op.NUW}
	m, ok := match.Of(v, scaledAndOffset)
	if !ok {
		return plain
	}
	scaling := m.Inst(match.I)
	index := scaledIndex{
		x: m[match.X], scale: m.Bits(match.C), offset: plain.offset, scaleFlags: scaling.Flags(), offsetFlags: op.NoWrap,
	}
	if scaling.Op() == op.Shl {
		if !index.scale.Below(width) {
			return plain
		}
		index.scale = plain.scale.Shl(int(index.scale.Uint64()))
	}
	if sum := v.(*edit.Inst); sum != scaling {
		index.offset = m.Bits(match.D)
		if carriesNothing := sum.Flags().Has(op.Disjoint) || bits.Disjoint(scaling, m[match.D]); !carriesNothing {
			index.offsetFlags = sum.Flags() // an or has none
		}
	}
	if index.scaleFlags == 0 || index.offsetFlags == 0 || index.scale.IsZero() || index.scale.IsNegative() {
		return plain
	}
	return index
}

// laneChoice says that a lane is read when the variable of the index is x.
type laneChoice struct {
	lane int
	x    arith.Int
}

// choices lists the lanes that the index can name without being poison.
func (index scaledIndex) choices(lanes int) (choices []laneChoice) {
	if lanes > maxLanes {
		return nil
	}
	division := op.UDiv
	if index.scaleFlags.Has(op.NSW) {
		division = op.SDiv
	}
	for lane := range lanes {
		number := arith.Uint(index.scale.Width(), uint64(lane))
		product := number.Sub(index.offset)
		_, added := arith.Binary(op.Add, index.offsetFlags, product, index.offset)
		x, divided := arith.Binary(division, op.Exact, product, index.scale)
		if number.Is(uint64(lane)) && added == arith.Defined && divided == arith.Defined {
			choices = append(choices, laneChoice{lane, x})
		}
	}
	return choices
}
