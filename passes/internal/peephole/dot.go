package peephole

import (
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var terms = [...]match.Var{match.I, match.J, match.K, match.L}

// sumOfFour matches a chain of additions of the terms I, J, K and L, in that order.
// first matches the place of I, which may also hold more.
func sumOfFour(add op.Code, first match.Pattern, isTerm func(edit.Value) bool) match.Pattern {
	term := func(x match.Var) match.Pattern { return match.If(isTerm, x) }
	return match.Op(add, term(match.L), match.Op(add, term(match.K), match.Op(add, first, term(match.J))))
}

const ignoresSpecials = op.NNaN | op.NInf | op.NSZ

var (
	rowStart    = match.Flagged(op.NUW, match.Shl(match.Y, match.IntIs(2)))
	column      = match.IntIf(func(c arith.Int) bool { return c.Below(len(terms)) }, match.D)
	matrixEntry = match.ExtractElement(match.Const(match.C),
		match.OneOf(rowStart, match.Or(rowStart, column), match.Add(rowStart, column)))
	// matrixTerm binds X to the factor, C to the matrix, Y to the row and D to the column, unless that is 0.
	matrixTerm = match.OneOf(match.Mul(matrixEntry, match.X),
		match.Flagged(ignoresSpecials, match.FMul(matrixEntry, match.X)))

	matrixDots = map[op.Code]match.Pattern{
		op.Add:  sumOfFour(op.Add, match.If(isMatrixTerm, match.I), isMatrixTerm),
		op.FAdd: sumOfFour(op.FAdd, match.If(isMatrixTerm, match.I), isMatrixTerm),
	}
)

func isMatrixTerm(v edit.Value) bool {
	return edit.As(v, op.Mul, op.FMul) != nil && match.Is(v, matrixTerm)
}

var identityDot = &pass.Rule{
	Name: "identity-dot",
	Identity: "x0*M[4r] + x1*M[4r+1] + x2*M[4r+2] + x3*M[4r+3] => r == 3 ? x3 : r == 2 ? x2 : " +
		"r == 1 ? x1 : r == 0 ? x0 : 0",
	When: "M is the 4x4 identity, perhaps with a fifth row of zeros, or its negative, which negates the result. 4r " +
		"is a shift with nuw, and products of floats have nnan, ninf and nsz. IGC misreads a diagonal of mixed signs " +
		"and swapped factors.",
	Relaxed: ignoresFlush,
	On:      on(op.Add, op.FAdd),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if !i.Func().MayHave(op.ExtractElement) || edit.As(i.Operand(0), op.Mul, op.FMul) == nil &&
			edit.As(i.Operand(1), op.Mul, op.FMul) == nil {
			return nil
		}
		m, ok := match.Of(i, matrixDots[i.Op()])
		if !ok || i.Op() == op.FAdd && !keepsSubnormals(c, i) {
			return nil
		}
		var inputs [len(terms)]edit.Value
		first, _ := match.Of(m[match.I], matrixTerm)
		row := first[match.Y]
		sign := identitySign(first[match.C])
		flags := op.Fast
		for _, term := range terms {
			t, _ := match.Of(m[term], matrixTerm)
			n, _ := irx.IndexOf(t[match.D], len(terms))
			if inputs[n] != nil || t[match.Y] != row || sign == 0 || identitySign(t[match.C]) != sign {
				return nil
			}
			inputs[n] = t[match.X]
			flags &= m.Inst(term).Flags()
		}
		b := edit.Before(i)
		var isRow [len(terms)]edit.Value
		for n := range isRow {
			isRow[n] = b.Compare(op.EQ, row, irx.Int(row.Type(), int64(n)))
		}
		chosen := edit.Value(irx.Zero(i.Type()))
		for n, input := range inputs {
			chosen = b.With(flags).Select(isRow[n], input, chosen)
		}
		switch {
		case sign > 0:
			return chosen
		case i.Op() == op.FAdd:
			return b.FNeg(chosen)
		}
		return b.Neg(chosen)
	},
}

var units = map[int]match.Pattern{1: match.OneOf(match.One, floatOne), -1: match.OneOf(match.AllOnes, floatMinusOne)}

// identitySign returns 1 for the identity matrix, -1 for its negative, and otherwise 0.
func identitySign(matrix edit.Value) int {
	const size = len(terms)
	lanes := irx.Lanes(matrix.Type())
	if lanes != size*size && lanes != size*(size+1) {
		return 0
	}
	sign := 1
	for lane := range lanes {
		entry, ok := irx.Element(matrix, lane)
		if ok && lane == 0 && !match.Is(entry, units[1]) {
			sign = -1
		}
		wanted := anyZero
		if lane/size == lane%size {
			wanted = units[sign]
		}
		if !ok || !match.Is(entry, wanted) {
			return 0
		}
	}
	return sign
}

var floatDot3 = func() match.Pattern {
	product := func(x match.Var) match.Pattern { return match.Bind(x, match.Ordered(op.FMul, match.Any, match.Any)) }
	return match.FAdd(match.Bind(match.L, match.Ordered(op.FAdd, product(match.I), product(match.J))), product(match.K))
}()

var hoistDot3 = &pass.Rule{
	Name:     "hoist-dp3",
	Identity: "...; a*b + c*d + e*f => a*b + c*d + e*f; ...",
	When: "The regkey ForceHoistDp3 is on, and all operations and computed factors are in one block. The sum moves " +
		"up to its last factor, which ends six live values early. " +
		"EnableHoistDp3 concerns IGC's second compilations, and has no effect.",
	On: on(op.FAdd),
	Apply: func(c *pass.Context, sum *edit.Inst) (moved bool) {
		if !c.Regkeys.On(target.ForceHoistDp3) {
			return false
		}
		m, ok := match.Of(sum, floatDot3)
		if !ok {
			return false
		}
		steps := []*edit.Inst{m.Inst(match.I), m.Inst(match.J), m.Inst(match.L), m.Inst(match.K), sum}
		last := lastFactor(sum.Block(), steps)
		if last == nil {
			return false
		}
		for _, step := range steps {
			if last.Precedes(step) {
				if last.Next() != step {
					step.MoveAfter(last)
					moved = true
				}
				last = step
			}
		}
		return moved
	},
}

// lastFactor returns the place after which the products among the steps
// can stand, or nil if anything is outside the block.
func lastFactor(block *edit.Block, steps []*edit.Inst) (last *edit.Inst) {
	for _, step := range steps {
		for _, operand := range step.Operands() {
			switch factor, isComputed := operand.(*edit.Inst); {
			case !isComputed:
			case factor.Block() != block || factor.Op().IsTerminator():
				return nil
			case step.Op() == op.FMul && (last == nil || last.Precedes(factor)):
				last = factor
			}
		}
	}
	for last != nil && (last.Next().IsPhi() || last.Next().Op().IsPad()) {
		last = last.Next()
	}
	return last
}
