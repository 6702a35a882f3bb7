package simplify

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// Compare returns an existing value for an icmp, or nil.
func Compare(f *edit.Func, pred op.Pred, x, y edit.Value) edit.Value {
	if irx.IsConstant(x) && !irx.IsConstant(y) || irx.IsZero(x) {
		x, y = y, x
		pred = pred.Swapped()
	}
	answer := func(holds bool) edit.Value { return irx.SplatOf(irx.WithScalar(x.Type(), types.I1), irx.Bool(holds)) }
	if irx.Same(x, y) || irx.IsUndef(y) {
		return answer(pred.Holds(op.Equal))
	}
	if types.IsPointer(x.Type()) {
		if relation := pointerRelation(f, x, y); relation != 0 && !pred.IsSigned() {
			if holds, ok := Decide(pred, relation); ok {
				return answer(holds)
			}
		}
		return nil
	}
	c, ok := irx.UniformInt(y)
	switch {
	case !ok:
		return nil
	case c.Width() == 1 && pred.IsEquality() && c.IsZero() == (pred == op.NE):
		return x
	}
	if holds, ok := bits.RangeOf(x).Decides(pred, c); ok {
		return answer(holds)
	}
	return nil
}

// Decide reports whether a predicate holds, given the set of relations that its operands can be in.
func Decide(pred, relations op.Pred) (holds, ok bool) {
	relations = relations.Unsigned()
	return pred.Holds(relations), pred&relations == relations || !pred.Holds(relations)
}

// pointerRelation returns the unsigned relations that two pointers can be in, or 0 if it knows nothing.
func pointerRelation(f *edit.Func, x, y edit.Value) op.Pred {
	if irx.IsZero(y) {
		if IsNonNull(f, x) {
			return op.Greater
		}
		return 0
	}
	xBase, xOffset := address.Fixed(f, x)
	yBase, yOffset := address.Fixed(f, y)
	if xBase == yBase {
		return OffsetRelation(xOffset, yOffset, isInBounds(x, xBase) && isInBounds(y, yBase))
	}
	// Allocas whose lives do not overlap may share a place, and so may variables that are unnamed_addr.
	_, xIsGlobal := xBase.(*ir.Global)
	_, yIsGlobal := yBase.(*ir.Global)
	isApart := xIsGlobal && edit.As(yBase, op.Alloca) != nil || yIsGlobal && edit.As(xBase, op.Alloca) != nil
	if isApart && address.IsDereferenceable(f, x, 1, 1) && address.IsDereferenceable(f, y, 1, 1) {
		return op.NE
	}
	return 0
}

// OffsetRelation returns the relations of two pointers at constant offsets from one base.
func OffsetRelation(x, y int64, isInBounds bool) op.Pred {
	switch {
	case x == y:
		return op.Equal
	case !isInBounds:
		return op.NE
	case x < y:
		return op.Less
	}
	return op.Greater
}

// isInBounds reports whether each step from a base to a pointer stays in its object.
func isInBounds(pointer, base edit.Value) bool {
	for pointer != base {
		step, _ := irx.ExprOf(pointer)
		if i, ok := pointer.(*edit.Inst); ok {
			step = irx.Expr{Op: i.Op(), Flags: i.Flags()}
		}
		if step.Op != op.BitCast && (step.Op != op.GEP || !step.Flags.Has(op.InBounds)) {
			return false
		}
		pointer = address.Source(pointer)
	}
	return true
}

// IsNonNull reports whether a scalar pointer is either poison or not null.
func IsNonNull(f *edit.Func, pointer edit.Value) bool {
	const mostSteps = 6
	space, _ := irx.Space(pointer.Type())
	hasNoObjectAtNull := func() bool { return space == 0 && !f.HasAttr("null_pointer_is_valid") }
	for range mostSteps {
		switch v := pointer.(type) {
		case *ir.Global:
			return address.IsAllocated(v) && hasNoObjectAtNull()
		case *ir.Func:
			return v.Linkage != enum.LinkageExternWeak && hasNoObjectAtNull()
		case *edit.Param:
			return irx.HasAttr(v.IR.Attrs, "nonnull") || irx.HasAttr(v.IR.Attrs, "dereferenceable") && hasNoObjectAtNull()
		case *edit.Inst:
			switch {
			case v.Op() == op.Alloca:
				return hasNoObjectAtNull()
			case v.Op() == op.Load:
				return v.Attachment("nonnull") != nil
			case v.Op().IsCall():
				return v.ResultHasAttr("nonnull")
			case v.Op() == op.AddrSpaceCast: // an object of the frame is one in any space
				return edit.As(v.Operand(0), op.Alloca) != nil && f.Module.Target.Family.MemoryOf(v.Type()) == target.Generic
			case v.Op() != op.BitCast && (v.Op() != op.GEP || !v.Flags().Has(op.InBounds) || !hasNoObjectAtNull()):
				return false
			}
			pointer = v.Operand(0)
		default:
			e, ok := irx.ExprOf(v)
			if !ok || e.Op != op.BitCast && (e.Op != op.GEP || !e.Flags.Has(op.InBounds)) {
				return false
			}
			pointer = e.Operands[0]
		}
	}
	return false
}

// Relation is a compare that is known to hold.
type Relation struct {
	Pred op.Pred
	X, Y edit.Value
}

// RelationOf returns what an outcome of an icmp says.
func RelationOf(compare *edit.Inst, outcome bool) Relation {
	r := Relation{compare.Pred(), compare.Operand(0), compare.Operand(1)}
	if !outcome {
		r.Pred = r.Pred.Inverse()
	}
	return r
}

// Swapped returns the same relation, written the other way round.
func (r Relation) Swapped() Relation { return Relation{r.Pred.Swapped(), r.Y, r.X} }

// Implies reports whether another compare holds, if this one decides that.
func (r Relation) Implies(other Relation) (holds, ok bool) {
	if !irx.Same(r.X, other.X) {
		r = r.Swapped()
	}
	if !irx.Same(r.X, other.X) {
		return false, false
	}
	known, isNumber := irx.IntOf(r.Y)
	if asked, ok := irx.IntOf(other.Y); ok && isNumber {
		return bits.Region(r.Pred, known).Decides(other.Pred, asked)
	}
	isComparable := r.Pred.IsEquality() || other.Pred.IsEquality() || r.Pred.IsSigned() == other.Pred.IsSigned()
	if !isComparable || !irx.Same(r.Y, other.Y) {
		return false, false
	}
	return Decide(other.Pred, r.Pred)
}

// Logic returns op.And or op.Or and the operands, if i is that of two booleans, be it written as a select.
// Otherwise it returns op.Invalid.
func Logic(i *edit.Inst) (code op.Code, x, y edit.Value) {
	switch {
	case !irx.IsInt(irx.Scalar(i.Type()), 1):
	case i.Op() == op.And || i.Op() == op.Or:
		return i.Op(), i.Operand(0), i.Operand(1)
	case i.Op() != op.Select || !irx.SameShape(i.Type(), i.Operand(0).Type()):
	case irx.IsZero(i.Operand(2)):
		return op.And, i.Operand(0), i.Operand(1)
	case irx.IsOne(i.Operand(1)):
		return op.Or, i.Operand(0), i.Operand(2)
	}
	return op.Invalid, nil, nil
}

// Implied reports whether a condition holds, if the outcome of another one decides that.
func Implied(given edit.Value, outcome bool, asked edit.Value) (holds, ok bool) {
	if given == asked {
		return outcome, true
	}
	first, second := edit.As(given, op.ICmp), edit.As(asked, op.ICmp)
	if first == nil || second == nil {
		return false, false
	}
	return RelationOf(first, outcome).Implies(RelationOf(second, true))
}
