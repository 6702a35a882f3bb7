// Package irx supplies what llir's structs lack: the syntax that arrived after
// LLVM 14, one uniform view of all instructions, and helpers that are safe
// where llir's own panic or are slow.
//
// A module that uses these extensions must be printed with package irtext.
// Slices of flags, attributes and attachments may be shared between
// instructions: replace them, and do not write into them.
package irx

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
)

// FloatKindBFloat extends llir's kinds of float.
const FloatKindBFloat = types.FloatKindPPC_FP128 + 1

var (
	// BFloat is the 16-bit brain float type.
	BFloat = &types.FloatType{Kind: FloatKindBFloat}
	// AMX is the x86_amx type.
	AMX = &TargetType{Keyword: "x86_amx"}

	// opaque is the element type that marks a pointer as `ptr`.
	opaque = &TargetType{Keyword: "opaque"}

	opaquePointers = func() (table [32]*types.PointerType) {
		for space := range table {
			table[space] = &types.PointerType{ElemType: opaque, AddrSpace: types.AddrSpace(space)}
		}
		return table
	}()
)

// TargetType is a type whose contents only a target knows: target("name", ...),
// or one with a keyword of its own.
type TargetType struct {
	Keyword  string
	TypeName string
	Types    []types.Type
	Ints     []uint64
}

func (t *TargetType) String() string { return TypeString(t) }

// LLString implements types.Type.
func (t *TargetType) LLString() string { return TypeString(t) }

// Equal implements types.Type.
func (t *TargetType) Equal(u types.Type) bool { return Equal(t, u) }

// Name implements types.Type. A target type has no local name.
func (t *TargetType) Name() string { return "" }

// SetName implements types.Type.
func (t *TargetType) SetName(string) {}

// Ptr returns the opaque pointer type of an address space.
func Ptr(space types.AddrSpace) *types.PointerType {
	if space < types.AddrSpace(len(opaquePointers)) {
		return opaquePointers[space]
	}
	return &types.PointerType{ElemType: opaque, AddrSpace: space}
}

// IsOpaque reports whether t is an opaque pointer or a vector of them.
func IsOpaque(t types.Type) bool {
	p, ok := Scalar(t).(*types.PointerType)
	return ok && p.ElemType == types.Type(opaque)
}

// PointerTo returns the type of a pointer to elem with the dialect and the
// address space of the pointer type like.
func PointerTo(elem, like types.Type) *types.PointerType {
	p := Scalar(like).(*types.PointerType)
	if IsOpaque(p) || p.ElemType == elem {
		return p
	}
	return &types.PointerType{ElemType: elem, AddrSpace: p.AddrSpace}
}

// Space returns the address space of a pointer or a vector of pointers.
func Space(t types.Type) (space types.AddrSpace, ok bool) {
	if p, ok := Scalar(t).(*types.PointerType); ok {
		return p.AddrSpace, true
	}
	return 0, false
}

// WithSpace returns the pointer or pointer vector type t in another address space.
func WithSpace(t types.Type, space types.AddrSpace) types.Type {
	if IsOpaque(t) {
		return WithScalar(t, Ptr(space))
	}
	return WithScalar(t, &types.PointerType{ElemType: Scalar(t).(*types.PointerType).ElemType, AddrSpace: space})
}

// IntType returns the integer type of a width.
func IntType(width int) *types.IntType {
	switch width {
	case 1:
		return types.I1
	case 8:
		return types.I8
	case 16:
		return types.I16
	case 32:
		return types.I32
	case 64:
		return types.I64
	}
	return types.NewInt(uint64(width))
}

// VectorType returns the type of a vector of n elements.
func VectorType(n int, elem types.Type) *types.VectorType { return types.NewVector(uint64(n), elem) }

// Scalar returns the element type of a vector, and any other type as it is.
func Scalar(t types.Type) types.Type {
	if v, ok := t.(*types.VectorType); ok {
		return v.ElemType
	}
	return t
}

// WithScalar returns a type with the shape of t and lanes of type scalar.
func WithScalar(t, scalar types.Type) types.Type {
	if v, ok := t.(*types.VectorType); ok {
		return &types.VectorType{Scalable: v.Scalable, Len: v.Len, ElemType: scalar}
	}
	return scalar
}

// Lanes returns the length of a fixed vector, and 0 for every other type.
func Lanes(t types.Type) int {
	if v, ok := t.(*types.VectorType); ok && !v.Scalable {
		return int(v.Len)
	}
	return 0
}

// SameShape reports whether a and b are both scalars, or vectors of one length.
func SameShape(a, b types.Type) bool {
	va, aIsVector := a.(*types.VectorType)
	vb, bIsVector := b.(*types.VectorType)
	return aIsVector == bIsVector && (!aIsVector || va.Len == vb.Len && va.Scalable == vb.Scalable)
}

// IsInt reports whether t is the scalar integer type of this width.
func IsInt(t types.Type, width int) bool {
	i, ok := t.(*types.IntType)
	return ok && i.BitSize == uint64(width)
}

// IsAggregate reports whether t is a struct or an array.
func IsAggregate(t types.Type) bool { return types.IsStruct(t) || types.IsArray(t) }

var floatKinds = [...]struct {
	name   string
	width  int
	format arith.Format
}{
	types.FloatKindHalf:      {"half", 16, arith.Half},
	FloatKindBFloat:          {"bfloat", 16, arith.BFloat},
	types.FloatKindFloat:     {"float", 32, arith.Single},
	types.FloatKindDouble:    {"double", 64, arith.Double},
	types.FloatKindX86_FP80:  {name: "x86_fp80", width: 80},
	types.FloatKindFP128:     {name: "fp128", width: 128},
	types.FloatKindPPC_FP128: {name: "ppc_fp128", width: 128},
}

// ScalarBits returns the width of a number or of the lanes of a vector of
// numbers, and 0 for every other type.
func ScalarBits(t types.Type) int {
	switch t := Scalar(t).(type) {
	case *types.IntType:
		return int(t.BitSize)
	case *types.FloatType:
		return floatKinds[t.Kind].width
	}
	return 0
}

// KindOf describes a number, or the lanes of a vector, to package arith. It
// fails for other types and for floats wider than double.
func KindOf(t types.Type) (arith.Kind, bool) {
	switch t := Scalar(t).(type) {
	case *types.IntType:
		return arith.Kind{Width: int(t.BitSize)}, true
	case *types.FloatType:
		kind := arith.Kind{Width: floatKinds[t.Kind].width, Format: floatKinds[t.Kind].format}
		return kind, kind.IsFloat()
	}
	return arith.Kind{}, false
}

// Equal reports whether a and b are the same type. Unlike llir's own
// comparison it prints nothing.
func Equal(a, b types.Type) bool {
	if a == b {
		return true
	}
	switch a := a.(type) {
	case *types.IntType:
		b, ok := b.(*types.IntType)
		return ok && a.BitSize == b.BitSize
	case *types.FloatType:
		b, ok := b.(*types.FloatType)
		return ok && a.Kind == b.Kind
	case *types.PointerType:
		b, ok := b.(*types.PointerType)
		return ok && a.AddrSpace == b.AddrSpace && Equal(a.ElemType, b.ElemType)
	case *types.VectorType:
		b, ok := b.(*types.VectorType)
		return ok && a.Len == b.Len && a.Scalable == b.Scalable && Equal(a.ElemType, b.ElemType)
	case *types.ArrayType:
		b, ok := b.(*types.ArrayType)
		return ok && a.Len == b.Len && Equal(a.ElemType, b.ElemType)
	case *types.StructType:
		b, ok := b.(*types.StructType)
		return ok && a.TypeName == b.TypeName &&
			(a.TypeName != "" || a.Packed == b.Packed && slices.EqualFunc(a.Fields, b.Fields, Equal))
	case *types.FuncType:
		b, ok := b.(*types.FuncType)
		return ok && a.Variadic == b.Variadic && Equal(a.RetType, b.RetType) && slices.EqualFunc(a.Params, b.Params, Equal)
	case *TargetType:
		b, ok := b.(*TargetType)
		return ok && a.Keyword == b.Keyword && a.TypeName == b.TypeName &&
			slices.Equal(a.Ints, b.Ints) && slices.EqualFunc(a.Types, b.Types, Equal)
	}
	return a.Equal(b)
}

// Member returns the type of element i of an array, a vector or a struct. Only
// for a struct does it check that i is in range.
func Member(t types.Type, i uint64) (types.Type, bool) {
	switch t := t.(type) {
	case *types.ArrayType:
		return t.ElemType, true
	case *types.VectorType:
		return t.ElemType, true
	case *types.StructType:
		if i < uint64(len(t.Fields)) {
			return t.Fields[i], true
		}
	}
	return nil, false
}

// MemberAt returns the type that the indices of an extractvalue select.
func MemberAt(t types.Type, indices []uint64) (_ types.Type, ok bool) {
	for _, i := range indices {
		if array, isArray := t.(*types.ArrayType); isArray && i >= array.Len || !IsAggregate(t) {
			return nil, false
		}
		t, ok = Member(t, i)
		if !ok {
			return nil, false
		}
	}
	return t, ok
}

// IsTokenLike reports whether values of type t must be traceable to their
// definitions, so that no phi or select may have it. DirectX's resource handles are so.
func IsTokenLike(t types.Type) bool {
	handle, ok := t.(*TargetType)
	return ok && strings.HasPrefix(handle.TypeName, "dx.") || types.IsToken(t)
}
