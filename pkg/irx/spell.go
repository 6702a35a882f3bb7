package irx

import (
	"strconv"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/syntax"
)

// TypeString returns t as LLVM spells it.
func TypeString(t types.Type) string { return string(AppendType(nil, t)) }

// AppendType appends t as LLVM spells it.
func AppendType(buf []byte, t types.Type) []byte {
	switch t := t.(type) {
	case *types.IntType:
		if t.BitSize == 32 { // by far the commonest
			return append(buf, "i32"...)
		}
		return strconv.AppendUint(append(buf, 'i'), t.BitSize, 10)
	case *types.FloatType:
		return append(buf, floatKinds[t.Kind].name...)
	case *types.PointerType:
		if t.ElemType == types.Type(opaque) {
			return syntax.AppendSpace(append(buf, "ptr"...), t.AddrSpace)
		}
		return append(syntax.AppendSpace(AppendType(buf, t.ElemType), t.AddrSpace), '*')
	case *types.VectorType:
		buf = append(buf, '<')
		if t.Scalable {
			buf = append(buf, "vscale x "...)
		}
		return append(AppendType(append(strconv.AppendUint(buf, t.Len, 10), " x "...), t.ElemType), '>')
	case *types.ArrayType:
		buf = strconv.AppendUint(append(buf, '['), t.Len, 10)
		return append(AppendType(append(buf, " x "...), t.ElemType), ']')
	case *types.StructType:
		if t.TypeName != "" {
			return syntax.AppendTypeName(buf, t.TypeName)
		}
		return AppendStructBody(buf, t)
	case *types.FuncType:
		buf = appendTypes(append(AppendType(buf, t.RetType), " ("...), t.Params)
		return append(syntax.AppendEllipsis(buf, t), ')')
	case *TargetType:
		return t.append(buf)
	case *types.VoidType:
		return append(buf, "void"...)
	}
	return append(buf, t.LLString()...)
}

func (t *TargetType) append(buf []byte) []byte {
	if t.Keyword != "" {
		return append(buf, t.Keyword...)
	}
	buf = syntax.AppendQuoted(append(buf, "target("...), t.TypeName)
	for _, param := range t.Types {
		buf = AppendType(append(buf, ", "...), param)
	}
	for _, param := range t.Ints {
		buf = strconv.AppendUint(append(buf, ", "...), param, 10)
	}
	return append(buf, ')')
}

// AppendStructBody appends the fields of t, whether it has a name or not.
func AppendStructBody(buf []byte, t *types.StructType) []byte {
	if t.Opaque {
		return append(buf, "opaque"...)
	}
	if t.Packed {
		buf = append(buf, '<')
	}
	if len(t.Fields) == 0 {
		buf = append(buf, "{}"...)
	} else {
		buf = append(appendTypes(append(buf, "{ "...), t.Fields), " }"...)
	}
	if t.Packed {
		buf = append(buf, '>')
	}
	return buf
}

func appendTypes(buf []byte, list []types.Type) []byte {
	for i, t := range list {
		if i > 0 {
			buf = append(buf, ", "...)
		}
		buf = AppendType(buf, t)
	}
	return buf
}
