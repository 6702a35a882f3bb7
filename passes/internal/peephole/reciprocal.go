package peephole

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var shareReciprocal = &pass.Rule{
	Name:     "share-reciprocal",
	Identity: "x / z, y / z => x * r, y * r with r = 1.0 / z",
	When: "The scalar divisions have arcp, and z is not constant. r follows the definition of z. Unlike in IGC, each " +
		"product keeps its own flags, r has only those that all share, and -1.0 / z becomes fneg r.",
	On: on(op.FDiv),
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		if !allowsReciprocal(i) {
			return false
		}
		divisor := i.Operand(1).(edit.Def)
		divisions := slices.DeleteFunc(divisor.Users(), func(user *edit.Inst) bool {
			return !allowsReciprocal(user) || user.Operand(1) != edit.Value(divisor)
		})
		b := edit.AfterDef(i.Func(), divisor)
		if _, isParam := divisor.(*edit.Param); isParam {
			b = behindAllocas(i.Func().Entry().First())
		}
		if len(divisions) < 2 || b == nil {
			return false
		}
		multiplyByReciprocal(b.At(i), divisions...)
		return true
	},
}

var splitDivision = &pass.Rule{
	Name:     "split-division",
	Identity: "x / z => x * (1.0 / z)",
	When: "The division has arcp and is not on double, and z is not constant. The hardware's " +
		"reciprocal is much faster than its division.",
	Needs: pass.Platform,
	On:    on(op.FDiv),
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		fires := allowsReciprocal(i) && !irx.Equal(i.Type(), types.Double)
		if fires {
			multiplyByReciprocal(edit.Before(i), i)
		}
		return fires
	},
}

var floatMinusOne = match.FloatIs(-1)

// oneFor returns 1.0 in the type of an instruction, or nil if nothing is folded in that type.
func oneFor(i *edit.Inst) edit.Value {
	return i.Func().Folder().Cast(op.SIToFP, 0, irx.I32(1), i.Type())
}

func allowsReciprocal(i *edit.Inst) bool {
	if i.Op() != op.FDiv || !i.Flags().Has(op.ARcp) || types.IsVector(i.Type()) || irx.IsConstant(i.Operand(1)) {
		return false
	}
	one := oneFor(i)
	return one != nil && !irx.Same(i.Operand(0), one)
}

// multiplyByReciprocal replaces divisions by one divisor, whose reciprocal b builds.
func multiplyByReciprocal(b *edit.Builder, divisions ...*edit.Inst) {
	first := divisions[0]
	flags := op.Fast
	accuracy := first.Attachment("fpmath")
	for _, division := range divisions {
		flags &= division.Flags()
		if division.Attachment("fpmath") != accuracy {
			accuracy = nil
		}
	}
	reciprocal := b.With(flagsForReciprocal(flags)).Binary(op.FDiv, oneFor(first), first.Operand(1)).(*edit.Inst)
	reciprocal.SetAttachment("fpmath", accuracy)
	for _, division := range divisions {
		b := edit.Before(division).With(flagsForReciprocal(division.Flags()))
		dividend := division.Operand(0)
		if match.Is(dividend, floatMinusOne) {
			division.Replace(b.FNeg(reciprocal))
		} else {
			division.Replace(b.Binary(op.FMul, dividend, reciprocal))
		}
	}
}

// flagsForReciprocal drops ninf where 0.0 / 0.0 is allowed, which now goes by way of an infinity.
func flagsForReciprocal(flags op.Flags) op.Flags {
	if flags.Has(op.NNaN) {
		return flags
	}
	return flags &^ op.NInf
}
