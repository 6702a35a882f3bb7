package match

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

type operation struct {
	code     op.Code
	operands []Pattern
	commutes bool
}

func (o *operation) match(s *search, v edit.Value) bool {
	i := edit.As(v, o.code)
	if i == nil || i.NumOperands() != len(o.operands) {
		return false
	}
	return matchOperands(s, i, o.operands, o.commutes && s.second())
}

func matchOperands(s *search, i *edit.Inst, patterns []Pattern, swapped bool) bool {
	for n, p := range patterns {
		if swapped && n < 2 {
			n = 1 - n
		}
		if !p.match(s, i.Operand(n)) {
			return false
		}
	}
	return true
}

// Op matches an instruction with this opcode and exactly these operands.
func Op(code op.Code, operands ...Pattern) Pattern {
	return &operation{code, operands, code.IsCommutative()}
}

// Ordered is Op without trying the operands the other way round.
func Ordered(code op.Code, operands ...Pattern) Pattern { return &operation{code, operands, false} }

// Compare matches "x pred y", also where it is written with the operands exchanged.
func Compare(pred op.Pred, x, y Pattern) Pattern {
	operands := []Pattern{x, y}
	return function(func(s *search, v edit.Value) bool {
		i := edit.As(v, pred.Code())
		if i == nil || i.Pred() != pred && i.Pred() != pred.Swapped() {
			return false
		}
		return matchOperands(s, i, operands, i.Pred() != pred || pred == pred.Swapped() && s.second())
	})
}

var commutativeCalls = []*known.Func{
	known.MinNum, known.MaxNum, known.SMin, known.SMax, known.UMin, known.UMax, known.FMA, known.FMulAdd,
}

// Call matches a call of a known function that has at least these arguments.
func Call(callee *known.Func, args ...Pattern) Pattern {
	commutes := len(args) > 1 && slices.Contains(commutativeCalls, callee)
	return function(func(s *search, v edit.Value) bool {
		i := edit.As(v, op.Call)
		return i != nil && i.Known() == callee && i.NumArgs() >= len(args) &&
			matchOperands(s, i, args, commutes && s.second())
	})
}

// Not matches an xor with all ones.
func Not(x Pattern) Pattern { return Xor(x, AllOnes) }

// Neg matches a subtraction from the integer 0.
func Neg(x Pattern) Pattern { return Sub(Zero, x) }

// Ext matches a zext or sext.
func Ext(x Pattern) Pattern { return OneOf(ZExt(x), SExt(x)) }

// Add matches an add.
func Add(x, y Pattern) Pattern { return Op(op.Add, x, y) }

// Sub matches a sub.
func Sub(x, y Pattern) Pattern { return Op(op.Sub, x, y) }

// Mul matches a mul.
func Mul(x, y Pattern) Pattern { return Op(op.Mul, x, y) }

// Shl matches a shl.
func Shl(x, y Pattern) Pattern { return Op(op.Shl, x, y) }

// LShr matches an lshr.
func LShr(x, y Pattern) Pattern { return Op(op.LShr, x, y) }

// AShr matches an ashr.
func AShr(x, y Pattern) Pattern { return Op(op.AShr, x, y) }

// And matches an and.
func And(x, y Pattern) Pattern { return Op(op.And, x, y) }

// Or matches an or.
func Or(x, y Pattern) Pattern { return Op(op.Or, x, y) }

// Xor matches an xor.
func Xor(x, y Pattern) Pattern { return Op(op.Xor, x, y) }

// FAdd matches an fadd.
func FAdd(x, y Pattern) Pattern { return Op(op.FAdd, x, y) }

// FSub matches an fsub.
func FSub(x, y Pattern) Pattern { return Op(op.FSub, x, y) }

// FMul matches an fmul.
func FMul(x, y Pattern) Pattern { return Op(op.FMul, x, y) }

// FDiv matches an fdiv.
func FDiv(x, y Pattern) Pattern { return Op(op.FDiv, x, y) }

// Trunc matches a trunc.
func Trunc(x Pattern) Pattern { return Op(op.Trunc, x) }

// ZExt matches a zext.
func ZExt(x Pattern) Pattern { return Op(op.ZExt, x) }

// SExt matches an sext.
func SExt(x Pattern) Pattern { return Op(op.SExt, x) }

// BitCast matches a bitcast.
func BitCast(x Pattern) Pattern { return Op(op.BitCast, x) }

// Select matches a select.
func Select(cond, x, y Pattern) Pattern { return Op(op.Select, cond, x, y) }

// ExtractElement matches an extractelement.
func ExtractElement(vector, index Pattern) Pattern { return Op(op.ExtractElement, vector, index) }

// InsertElement matches an insertelement.
func InsertElement(vector, elem, index Pattern) Pattern {
	return Op(op.InsertElement, vector, elem, index)
}
