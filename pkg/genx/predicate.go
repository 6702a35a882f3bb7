package genx

import (
	"math/bits"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// IsPredicate reports whether t is i1 or a vector of it.
func IsPredicate(t types.Type) bool { return irx.IsInt(irx.Scalar(t), 1) }

// ReadPredicate builds the rdpredregion that takes some lanes in a row.
func ReadPredicate(b *edit.Builder, predicate edit.Value, first, lanes int) *edit.Inst {
	t := irx.VectorType(lanes, types.I1)
	return b.Intrinsic(known.RdPredRegion, t, []types.Type{t, predicate.Type()}, predicate, irx.I32(first))
}

// WritePredicate builds the wrpredregion that gives a predicate with part in place of the lanes from first on.
func WritePredicate(b *edit.Builder, predicate, part edit.Value, first int) *edit.Inst {
	t := predicate.Type()
	return b.Intrinsic(known.WrPredRegion, t, []types.Type{t, part.Type()}, predicate, part, irx.I32(first))
}

// FitsSetP reports whether i is a wrpredregion that one setp instruction can do:
// a power of two lanes, at either half of a 32-lane flag register.
func FitsSetP(i *edit.Inst) bool {
	const flagLanes = 32
	if rowOf(i) != known.WrPredRegion {
		return false
	}
	lanes := laneCount(i.Operand(1).Type())
	first, ok := irx.IndexOf(i.Operand(2), flagLanes)
	return ok && bits.OnesCount(uint(lanes)) == 1 && first%(flagLanes/2) == 0 && first+lanes <= flagLanes
}

// PredicateBits returns a constant predicate as a number, with lane 0 lowest and
// undefined lanes clear. It fails for other values, and above 64 lanes.
func PredicateBits(predicate edit.Value) (number uint64, ok bool) {
	lanes, ok := constantLanes(predicate)
	if !ok || !IsPredicate(predicate.Type()) || len(lanes) > 64 {
		return 0, false
	}
	for n, lane := range lanes {
		if bit, ok := irx.IntOf(lane); ok {
			number |= bit.Uint64() << n
		} else if !irx.IsUndef(lane) {
			return 0, false
		}
	}
	return number, true
}

var not = match.Not(match.Any)

// IsNot reports whether v is an xor with all ones.
func IsNot(v edit.Value) bool { return match.Is(v, not) }

// IsPredicateNot is IsNot for predicates alone.
func IsPredicateNot(v edit.Value) bool { return IsNot(v) && IsPredicate(v.Type()) }

// IsIntegerNot is IsNot for all but predicates.
func IsIntegerNot(v edit.Value) bool { return IsNot(v) && !IsPredicate(v.Type()) }

// MaskOperand returns the first vector of i1 that i passes to a GenX intrinsic, or nil.
func MaskOperand(i *edit.Inst) edit.Value {
	if callee := i.Direct(); i.Op() == op.Call && callee != nil && known.IsGenX(callee.GlobalName) {
		for _, arg := range i.Args() {
			if types.IsVector(arg.Type()) && IsPredicate(arg.Type()) {
				return arg
			}
		}
	}
	return nil
}
