package peephole

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var (
	firstByteProduct = match.If(isByteProduct, match.I)
	byteDot          = sumOfFour(op.Add, match.OneOf(firstByteProduct, match.Add(firstByteProduct, match.X)),
		isByteProduct)

	narrowByte   = match.Typed(types.I8, match.Any)
	signedByte   = match.OneOf(match.SExt(narrowByte), match.AShr(match.Any, match.IntIs(24)))
	unsignedByte = match.OneOf(match.ZExt(narrowByte), match.LShr(match.Any, match.IntIs(24)),
		match.And(match.Any, match.IntIs(255)))
	anyByte     = match.OneOf(signedByte, unsignedByte)
	byteProduct = match.Ordered(op.Mul, anyByte, anyByte)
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
	When: "The platform has dp4a. The sum is a chain of i32, with or without acc; each side is all signed or all " +
		"unsigned bytes. Bytes from one vector are put in its order, and unlike in IGC their partners move with them.",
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
			products[n] = (factors{x, y})
			if products[n].signs() != products[0].signs() {
				products[n] = factors{y, x}
			}
			if products[n].signs() != products[0].signs() {
				return nil
			}
		}
		if !sortByLane(products, 0) {
			sortByLane(products, 1)
		}
		b := edit.Before(i)
		accumulator := cmp.Or(m[match.X], edit.Value(irx.I32(0)))
		return dp4a(b, accumulator, products[0].signs(), packBytes(b, products))
	},
}

var (
	byteQuad       = irx.VectorType(len(terms), types.I8)
	reducedProduct = callOf(known.Named("llvm.vector.reduce.add"),
		match.Typed(irx.VectorType(len(terms), types.I32), match.Mul(match.X, match.Y)))
)

var reduceByDP4A = &pass.Rule{
	Name:     "reduce-by-dp4a",
	Identity: "llvm.vector.reduce.add(ext a * ext b) => dp4a(0, a, b)",
	When: "The platform has dp4a, and a and b are four bytes each, widened to i32. Clang's vectorizer turns the sum " +
		"of form-dp4a into this. An add that follows is merged as by merge-dot-add.",
	Needs: pass.Platform,
	On:    on(op.Call),
	Apply: func(c *pass.Context, i *edit.Inst) bool {
		m, ok := match.Of(i, reducedProduct)
		if !ok || !c.Platform.HasDP4A() {
			return false
		}
		x, y := m[match.X], m[match.Y]
		signed := signs{holdsBytes(x, true), holdsBytes(y, true)}
		if !signed[0] && !holdsBytes(x, false) || !signed[1] && !holdsBytes(y, false) {
			return false
		}
		b := edit.Before(i)
		dot := dp4a(b, irx.I32(0), signed, factors{truncated(b, x, byteQuad), truncated(b, y, byteQuad)})
		i.Replace(dot)
		absorbAddend(c, dot)
		return true
	},
}

// holdsBytes reports whether each lane of a vector of i32 is a byte of one signedness.
// The vectorizer blends the results of masks and shifts with a shuffle.
func holdsBytes(v edit.Value, signed bool) bool {
	blend := edit.As(v, op.ShuffleVector)
	lanes := []int{0, 1, 2, 3}
	if blend != nil {
		lanes, _ = blend.Mask()
	}
	return !slices.ContainsFunc(lanes, func(lane int) bool {
		if blend == nil {
			return !isByteLane(v, lane, signed)
		}
		n := irx.Lanes(blend.Operand(0).Type())
		return lane < 0 || !isByteLane(blend.Operand(lane/n), lane%n, signed)
	})
}

func isByteLane(vector edit.Value, lane int, signed bool) bool {
	i := edit.As(vector, op.SExt, op.AShr, op.ZExt, op.LShr, op.And)
	if i == nil || signed != (i.Op() == op.SExt || i.Op() == op.AShr) {
		return false
	}
	if i.Op().IsCast() {
		return irx.ScalarBits(i.Operand(0).Type()) == 8
	}
	wanted := match.IntIs(24)
	if i.Op() == op.And {
		wanted = match.IntIs(255)
	}
	number, ok := irx.Element(i.Operand(1), lane)
	return ok && match.Is(number, wanted)
}

// dp4a builds the dot product of two vectors of four bytes.
func dp4a(b *edit.Builder, accumulator edit.Value, signed signs, bytes factors) *edit.Inst {
	x := b.BitCast(bytes[0], types.I32)
	y := b.BitCast(bytes[1], types.I32)
	return b.Intrinsic(dp4aBySigns[signed], types.I32, overloadedOn(x), accumulator, x, y, irx.Bool(false))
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
	empty := irx.Undef(byteQuad)
	packed := factors{empty, empty}
	for lane, product := range products {
		for side, factor := range product {
			packed[side] = b.InsertElement(packed[side], truncated(b, factor, types.I8), irx.Int(types.I64, int64(lane)))
		}
	}
	return packed
}

var mergeDotAdd = &pass.Rule{
	Name:     "merge-dot-add",
	Identity: "dp4a(0, a, b) + x => dp4a(x, a, b)",
	When: "The add is in the block of the dp4a, x is computed before that, and the regkey DisableDotAddToDp4aMerge " +
		"is off. The dp4a has no other use and does not saturate, which IGC does not check.",
	On:    on(op.Call),
	Apply: absorbAddend,
}

func absorbAddend(c *pass.Context, dot *edit.Inst) bool {
	sum := dot.SoleUser()
	if sum == nil || sum.Op() != op.Add || sum.Block() != dot.Block() ||
		!calls(dot, known.DP4ASS, known.DP4ASU, known.DP4AUS, known.DP4AUU) {
		return false
	}
	args := dot.Args()
	addend := otherOperand(sum, dot)
	if !irx.IsZero(args[0]) || len(args) > 3 && !irx.IsZero(args[3]) || c.Regkeys.On(target.DisableDotAddToDp4aMerge) {
		return false
	}
	if computed, ok := addend.(*edit.Inst); ok && computed.Block() == dot.Block() && !computed.Precedes(dot) {
		return false
	}
	args[0] = addend
	sum.Replace(edit.Before(dot).At(sum).Call(dot.Direct(), args...))
	dot.Erase()
	return true
}
