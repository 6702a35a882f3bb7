package irx

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
)

// Splat is the vector constant `splat (T x)`.
type Splat struct {
	Typ  *types.VectorType
	Elem constant.Constant
}

// Type implements value.Value.
func (c *Splat) Type() types.Type { return c.Typ }

// Ident implements value.Value.
func (c *Splat) Ident() string  { return fmt.Sprintf("splat (%s)", c.Elem) }
func (c *Splat) String() string { return typed(c) }

// IsConstant implements constant.Constant.
func (*Splat) IsConstant() {}

func typed(v value.Value) string { return TypeString(v.Type()) + " " + v.Ident() }

// IsConstant reports whether v is a constant, be it a global or an expression.
func IsConstant(v value.Value) bool {
	_, ok := v.(constant.Constant)
	return ok
}

// IsUndef reports whether v is undef or poison as a whole.
func IsUndef(v value.Value) bool {
	_, undef := v.(*constant.Undef)
	return undef || IsPoison(v)
}

// IsPoison reports whether v is poison as a whole.
func IsPoison(v value.Value) bool {
	_, ok := v.(*constant.Poison)
	return ok
}

// Undef returns the undef of a type.
func Undef(t types.Type) constant.Constant { return &constant.Undef{Typ: t} }

// Poison returns the poison of a type.
func Poison(t types.Type) constant.Constant { return &constant.Poison{Typ: t} }

// Zero returns 0, +0.0, null or zeroinitializer, whichever suits t.
func Zero(t types.Type) constant.Constant {
	switch t := t.(type) {
	case *types.IntType, *types.FloatType:
		return FromBits(t, arith.Uint(ScalarBits(t), 0))
	case *types.PointerType:
		return &constant.Null{Typ: t}
	}
	return &constant.ZeroInitializer{Typ: t}
}

// IsZero reports whether v is a constant of all zero bits. -0.0 is not.
func IsZero(v value.Value) bool {
	switch c := v.(type) {
	case *constant.ZeroInitializer, *constant.Null:
		return true
	case *constant.CharArray:
		return len(bytes.Trim(c.X, "\x00")) == 0
	case *constant.Vector, *constant.Array, *constant.Struct, *Splat:
		return !slices.ContainsFunc(Parts(c.(constant.Constant)), func(part constant.Constant) bool { return !IsZero(part) })
	}
	bits, ok := BitsOf(v)
	return ok && bits.IsZero()
}

// Int returns the integer v of type t, in every lane if t is a vector.
func Int(t types.Type, v int64) constant.Constant { return FromBits(t, arith.Sint(ScalarBits(t), v)) }

// I32 returns an i32 constant, as lane numbers and most intrinsics want.
func I32(v int) constant.Constant { return Int(types.I32, int64(v)) }

// Bool returns true or false.
func Bool(b bool) constant.Constant { return FromBits(types.I1, arith.Bool(b)) }

// Float returns the number of type t that is nearest to v, in every lane if t
// is a vector. The type must be one that KindOf accepts.
func Float(t types.Type, v float64) constant.Constant {
	kind, _ := KindOf(t)
	return FromBits(t, kind.Format.Bits(v))
}

// FromBits returns the integer or float of type t with these bits, in every
// lane if t is a vector.
func FromBits(t types.Type, bits arith.Int) constant.Constant {
	switch t := t.(type) {
	case *types.IntType:
		if t.BitSize == 1 { // llir prints only 0 and 1
			return &constant.Int{Typ: t, X: big.NewInt(int64(bits.Uint64()))}
		}
		return &constant.Int{Typ: t, X: bits.Signed()}
	case *types.FloatType:
		return floatFromBits(t, bits)
	}
	return SplatOf(t, FromBits(Scalar(t), bits))
}

// maxSpelledLanes is the longest vector that SplatOf writes out lane by lane,
// which is the only form that LLVM 14 reads.
const maxSpelledLanes = 1 << 16

// SplatOf returns the constant of type t that has elem in every lane.
func SplatOf(t types.Type, elem constant.Constant) constant.Constant {
	vector, ok := t.(*types.VectorType)
	switch {
	case !ok:
		return elem
	case IsZero(elem):
		return Zero(t)
	case vector.Scalable || vector.Len > maxSpelledLanes:
		return &Splat{vector, elem}
	}
	return Aggregate(t, slices.Repeat([]constant.Constant{elem}, int(vector.Len)))
}

// Aggregate returns the vector, array or struct of type t with these elements.
func Aggregate(t types.Type, elems []constant.Constant) constant.Constant {
	switch t := t.(type) {
	case *types.VectorType:
		return &constant.Vector{Typ: t, Elems: elems}
	case *types.ArrayType:
		return &constant.Array{Typ: t, Elems: elems}
	}
	return &constant.Struct{Typ: t.(*types.StructType), Fields: elems}
}

// IntOf returns the value of a scalar integer constant.
func IntOf(v value.Value) (arith.Int, bool) {
	if c, ok := v.(*constant.Int); ok {
		return arith.FromBig(int(c.Typ.BitSize), c.X), true
	}
	return arith.Int{}, false
}

// IndexOf returns the value of a scalar integer constant that, read as
// unsigned, is below limit.
func IndexOf(v value.Value, limit int) (int, bool) {
	i, ok := IntOf(v)
	return int(i.Uint64()), ok && i.Below(limit)
}

// BitsOf returns the bits of a scalar integer or floating-point constant.
func BitsOf(v value.Value) (arith.Int, bool) {
	switch c := v.(type) {
	case *constant.Float:
		return floatBits(c), true
	case *RawFloat:
		return c.Bits, true
	}
	return IntOf(v)
}

// Uniform returns the constant that a vector constant has in every lane.
// Anything else is returned as it is.
func Uniform(v value.Value) value.Value {
	switch c := v.(type) {
	case *Splat:
		return c.Elem
	case *constant.ZeroInitializer:
		return Zero(Scalar(c.Typ))
	case *constant.Vector:
		if !slices.ContainsFunc(c.Elems, func(elem constant.Constant) bool { return !Same(elem, c.Elems[0]) }) {
			return c.Elems[0]
		}
	}
	return v
}

// Element returns lane, element or field i of a constant, which must be in
// range. It fails for expressions and for values that are not constant.
func Element(v value.Value, i int) (constant.Constant, bool) {
	t, ok := Member(v.Type(), uint64(i))
	if !ok {
		return nil, false
	}
	switch c := v.(type) {
	case *constant.Vector, *constant.Array, *constant.Struct:
		return Parts(c.(constant.Constant))[i], true
	case *constant.CharArray:
		return Int(t, int64(c.X[i])), true
	case *Splat:
		return c.Elem, true
	case *constant.ZeroInitializer:
		return Zero(t), true
	case *constant.Undef:
		return Undef(t), true
	case *constant.Poison:
		return Poison(t), true
	}
	return nil, false
}

// Mask returns the lanes that a shufflevector mask selects, with -1 for undef
// and poison. It fails for scalable and for absurdly long vectors.
func Mask(mask value.Value) ([]int, bool) {
	n := Lanes(mask.Type())
	if n == 0 || n > maxSpelledLanes {
		return nil, false
	}
	lanes := make([]int, n)
	for i := range lanes {
		elem, _ := Element(mask, i)
		if lane, ok := IntOf(elem); ok {
			lanes[i] = int(lane.Uint64())
		} else {
			lanes[i] = -1
			if !IsUndef(elem) {
				return nil, false
			}
		}
	}
	return lanes, true
}

// MaskOf is the inverse of Mask.
func MaskOf(lanes []int) constant.Constant {
	elems := make([]constant.Constant, len(lanes))
	for i, lane := range lanes {
		elems[i] = I32(lane)
		if lane < 0 {
			elems[i] = Undef(types.I32)
		}
	}
	return Aggregate(VectorType(len(lanes), types.I32), elems)
}

// Parts returns the constants that c is written with: the elements of an
// aggregate, the operands of an expression, the function of a blockaddress.
func Parts(c constant.Constant) []constant.Constant {
	switch c := c.(type) {
	case *constant.Int, *constant.Float:
		return nil
	case *constant.Vector:
		return c.Elems
	case *constant.Array:
		return c.Elems
	case *constant.Struct:
		return c.Fields
	case *Splat:
		return []constant.Constant{c.Elem}
	case *constant.BlockAddress, *BlockAddress:
		return []constant.Constant{BlockAddressOf(c).Func}
	case *constant.DSOLocalEquivalent:
		return []constant.Constant{c.Func}
	case *constant.NoCFI:
		return []constant.Constant{c.Func}
	case *PtrAuth:
		return c.Operands
	}
	if e, ok := ExprOf(c); ok {
		return e.Operands
	}
	return nil
}

// Contains reports whether c, or any constant that it is written with, satisfies is.
func Contains(c constant.Constant, is func(constant.Constant) bool) bool {
	return is(c) || slices.ContainsFunc(Parts(c), func(part constant.Constant) bool { return Contains(part, is) })
}

// Same reports whether a and b are one value. llir does not unique constants,
// so == is not enough for them.
func Same(a, b value.Value) bool {
	if a == b {
		return true
	}
	x, ok := a.(constant.Constant)
	y, alsoOK := b.(constant.Constant)
	if !ok || !alsoOK || !Equal(x.Type(), y.Type()) {
		return false
	}
	if bits, ok := BitsOf(x); ok {
		other, ok := BitsOf(y)
		return ok && bits.Eq(other)
	}
	if IsUndef(x) || IsUndef(y) {
		return IsUndef(x) && IsUndef(y) && IsPoison(x) == IsPoison(y)
	}
	if IsZero(x) || IsZero(y) {
		return IsZero(x) && IsZero(y)
	}
	sameParts := func() bool {
		return slices.EqualFunc(Parts(x), Parts(y), func(p, q constant.Constant) bool { return Same(p, q) })
	}
	ex, xIsExpr := ExprOf(x)
	ey, yIsExpr := ExprOf(y)
	if xIsExpr || yIsExpr {
		return xIsExpr && yIsExpr && ex.sameOperation(&ey) && sameParts()
	}
	if types.IsVector(x.Type()) {
		if ux, uy := Uniform(x), Uniform(y); ux != value.Value(x) || uy != value.Value(y) {
			return Same(ux, uy)
		}
	}
	return !types.IsPointer(x.Type()) && Parts(x) != nil && sameParts()
}

// MapGlobals returns c with each global in it passed through replace. It copies only what differs.
// The address of a block, and a function that is named for what it is, stay as they are.
func MapGlobals(c constant.Constant, replace func(global constant.Constant) constant.Constant) constant.Constant {
	if GlobalIdent(c) != nil {
		return replace(c)
	}
	parts := Parts(c)
	var mapped []constant.Constant
	for n, part := range parts {
		if replacement := MapGlobals(part, replace); replacement != part {
			if mapped == nil {
				mapped = slices.Clone(parts)
			}
			mapped[n] = replacement
		}
	}
	if mapped == nil {
		return c
	}
	switch c := c.(type) {
	case *constant.Vector, *constant.Array, *constant.Struct:
		return Aggregate(c.Type(), mapped)
	case *Splat:
		return &Splat{c.Typ, mapped[0]}
	case *PtrAuth:
		return &PtrAuth{mapped}
	}
	e, ok := ExprOf(c)
	if !ok {
		return c
	}
	e.Operands = mapped
	return e.Constant()
}

// UniformInt returns the value of an integer constant, or of a vector that has it in every lane.
func UniformInt(v value.Value) (arith.Int, bool) {
	if c, ok := v.(*constant.Int); ok {
		return arith.FromBig(int(c.Typ.BitSize), c.X), true
	}
	return IntOf(Uniform(v))
}

// IsOne reports whether v is the integer 1 in every lane.
func IsOne(v value.Value) bool {
	c, ok := UniformInt(v)
	return ok && c.Is(1)
}

// IsAllOnes reports whether v is the integer -1 in every lane.
func IsAllOnes(v value.Value) bool {
	c, ok := UniformInt(v)
	return ok && c.IsAllOnes()
}

// AppendGlobals appends each mention of a global in a constant.
func AppendGlobals(mentions []constant.Constant, c constant.Constant) []constant.Constant {
	if GlobalIdent(c) != nil {
		return append(mentions, c)
	}
	for _, part := range Parts(c) {
		mentions = AppendGlobals(mentions, part)
	}
	return mentions
}
