package peephole

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// sumOfFour matches a chain of additions of the terms I, J, K and L, in that order.
// first matches the place of I, which may also hold more.
func sumOfFour(add op.Code, first match.Pattern, isTerm func(edit.Value) bool) match.Pattern {
	term := func(x match.Var) match.Pattern { return match.If(isTerm, x) }
	return match.Op(add, term(match.L), match.Op(add, term(match.K), match.Op(add, first, term(match.J))))
}

var (
	terms            = [...]match.Var{match.I, match.J, match.K, match.L}
	firstByteProduct = match.If(isByteProduct, match.I)
	byteDot          = sumOfFour(op.Add, match.OneOf(firstByteProduct, match.Add(firstByteProduct, match.X)), isByteProduct)

	signedByte   = match.OneOf(match.SExt(match.Typed(types.I8, match.Any)), match.AShr(match.Any, match.IntIs(24)))
	unsignedByte = match.OneOf(match.ZExt(match.Typed(types.I8, match.Any)), match.LShr(match.Any, match.IntIs(24)), match.And(match.Any, match.IntIs(255)))
	anyByte      = match.OneOf(signedByte, unsignedByte)
	byteProduct  = match.Ordered(op.Mul, anyByte, anyByte)
)

func isByteProduct(v edit.Value) bool { return match.Is(v, byteProduct) }

// signs says which factors of a product are signed.
type signs [2]bool

var dp4aBySigns = map[signs]*known.Func{
	{true, true}: known.DP4ASS, {true, false}: known.DP4ASU, {false, true}: known.DP4AUS, {false, false}: known.DP4AUU,
}

// factors is the two sides of a product.
type factors [2]edit.Value

func (f factors) signs() signs { return signs{match.Is(f[0], signedByte), match.Is(f[1], signedByte)} }

var formDP4A = &pass.Rule{
	Name:     "form-dp4a",
	Identity: "acc + a0*b0 + a1*b1 + a2*b2 + a3*b3 => dp4a(acc, <a0, a1, a2, a3>, <b0, b1, b2, b3>)",
	When: "The platform has dp4a. The sum is a chain of i32, with or without acc; each side is all signed or all unsigned bytes. " +
		"Bytes from one vector are put in its order, and unlike in IGC their partners move with them.",
	Needs: pass.Platform,
	On:    on(op.Add),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if !irx.IsInt(i.Type(), 32) || !i.Func().MayHave(op.Mul) || !c.Platform.HasDP4A() {
			return nil
		}
		m, ok := match.Of(i, byteDot)
		if !ok {
			return nil
		}
		products := make([]factors, len(terms))
		for n, term := range terms {
			x, y := m.Inst(term).Operand(0), m.Inst(term).Operand(1)
			if products[n] = (factors{x, y}); products[n].signs() != products[0].signs() {
				products[n] = factors{y, x}
			}
			if products[n].signs() != products[0].signs() {
				return nil
			}
		}
		if !sortByLane(products, 0) {
			sortByLane(products, 1)
		}
		b, accumulator := edit.Before(i), cmp.Or(m[match.X], edit.Value(irx.I32(0)))
		packed := packBytes(b, products)
		return b.Intrinsic(dp4aBySigns[products[0].signs()], types.I32, overloadedOn(i), accumulator, packed[0], packed[1], irx.Bool(false))
	},
}

var extendedLane = match.Ext(match.ExtractElement(match.X, match.Int(match.C)))

// sortByLane orders the products by one side, if all of that are lanes of one vector. Packing them then moves nothing.
func sortByLane(products []factors, side int) bool {
	lanes := map[edit.Value]uint64{}
	first, _ := match.Of(products[0][side], extendedLane)
	for _, product := range products {
		m, ok := match.Of(product[side], extendedLane)
		if !ok || m[match.X] != first[match.X] {
			return false
		}
		lanes[product[side]] = m.Bits(match.C).Uint64()
	}
	slices.SortStableFunc(products, func(x, y factors) int { return cmp.Compare(lanes[x[side]], lanes[y[side]]) })
	return true
}

func packBytes(b *edit.Builder, products []factors) factors {
	empty := irx.Undef(irx.VectorType(len(products), types.I8))
	packed := factors{empty, empty}
	for lane, product := range products {
		for side, factor := range product {
			packed[side] = b.InsertElement(packed[side], truncated(b, factor, types.I8), irx.Int(types.I64, int64(lane)))
		}
	}
	return factors{b.BitCast(packed[0], types.I32), b.BitCast(packed[1], types.I32)}
}

var mergeDotAdd = &pass.Rule{
	Name:     "merge-dot-add",
	Identity: "dp4a(0, a, b) + x => dp4a(x, a, b)",
	When: "x is computed before the dp4a, and the regkey DisableDotAddToDp4aMerge is off. " +
		"The dp4a has no other use and does not saturate, which IGC does not check.",
	On: on(op.Call),
	Apply: func(c *pass.Context, dot *edit.Inst) bool {
		sum := dot.SoleUser()
		if sum == nil || sum.Op() != op.Add || !calls(dot, known.DP4ASS, known.DP4ASU, known.DP4AUS, known.DP4AUU) {
			return false
		}
		args, addend := dot.Args(), otherOperand(sum, dot)
		if !irx.IsZero(args[0]) || len(args) > 3 && !irx.IsZero(args[3]) ||
			c.Regkeys.On(target.DisableDotAddToDp4aMerge) || !dom.Of(dot.Func()).Available(addend, dot) {
			return false
		}
		args[0] = addend
		sum.Replace(edit.Before(dot).At(sum).Call(dot.Direct(), args...))
		dot.Erase()
		return true
	},
}

const ignoresSpecials = op.NNaN | op.NInf | op.NSZ

var (
	rowStart    = match.Flagged(op.NUW, match.Shl(match.Y, match.IntIs(2)))
	column      = match.IntIf(func(c arith.Int) bool { return c.Below(len(terms)) }, match.D)
	matrixEntry = match.ExtractElement(match.Const(match.C), match.OneOf(rowStart, match.Or(rowStart, column), match.Add(rowStart, column)))
	// matrixTerm binds X to the factor, C to the matrix, Y to the row and D to the column, unless that is 0.
	matrixTerm = match.OneOf(match.Mul(matrixEntry, match.X), match.Flagged(ignoresSpecials, match.FMul(matrixEntry, match.X)))

	matrixDots = map[op.Code]match.Pattern{
		op.Add:  sumOfFour(op.Add, match.If(isMatrixTerm, match.I), isMatrixTerm),
		op.FAdd: sumOfFour(op.FAdd, match.If(isMatrixTerm, match.I), isMatrixTerm),
	}
)

func isMatrixTerm(v edit.Value) bool {
	return edit.As(v, op.Mul, op.FMul) != nil && match.Is(v, matrixTerm)
}

var identityDot = &pass.Rule{
	Name:     "identity-dot",
	Identity: "x0*M[4r] + x1*M[4r+1] + x2*M[4r+2] + x3*M[4r+3] => r == 3 ? x3 : r == 2 ? x2 : r == 1 ? x1 : r == 0 ? x0 : 0",
	When: "M is the 4x4 identity, perhaps with a fifth row of zeros, or its negative, which negates the result. 4r is a shift with nuw, " +
		"and products of floats have nnan, ninf and nsz. IGC misreads a diagonal of mixed signs and swapped factors.",
	On: on(op.Add, op.FAdd),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if !i.Func().MayHave(op.ExtractElement) || edit.As(i.Operand(0), op.Mul, op.FMul) == nil && edit.As(i.Operand(1), op.Mul, op.FMul) == nil {
			return nil
		}
		m, ok := match.Of(i, matrixDots[i.Op()])
		if !ok || i.Op() == op.FAdd && !keepsSubnormals(i) {
			return nil
		}
		var inputs [len(terms)]edit.Value
		first, _ := match.Of(m[match.I], matrixTerm)
		row, sign, flags := first[match.Y], identitySign(first[match.C]), op.Fast
		for _, term := range terms {
			t, _ := match.Of(m[term], matrixTerm)
			n, _ := irx.IndexOf(t[match.D], len(terms))
			if inputs[n] != nil || t[match.Y] != row || sign == 0 || identitySign(t[match.C]) != sign {
				return nil
			}
			inputs[n], flags = t[match.X], flags&m.Inst(term).Flags()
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
	When: "The regkey ForceHoistDp3 is on, and all operations and computed factors are in one block. The sum moves up to " +
		"its last factor, which ends six live values early. EnableHoistDp3 concerns IGC's second compilations, and has no effect.",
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

// lastFactor returns the place after which the products among the steps can stand, or nil if anything is outside the block.
func lastFactor(block *edit.Block, steps []*edit.Inst) (last *edit.Inst) {
	for _, step := range steps {
		for _, operand := range step.Operands() {
			switch factor, isComputed := operand.(*edit.Inst); {
			case !isComputed:
			case factor.Block() != block:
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
