package irx

import (
	"strconv"
	"strings"

	"github.com/llir/llvm/ir/types"
)

// AppendName appends a sigil and a name, in quotes if it needs them.
func AppendName(buf []byte, sigil byte, name string) []byte {
	buf = append(buf, sigil)
	if name == "" || isDigit(name[0]) {
		return AppendQuoted(buf, name)
	}
	for i := range len(name) {
		if !nameBytes[name[i]] || name[i] == '$' {
			return AppendQuoted(buf, name)
		}
	}
	return append(buf, name...)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// AppendTypeName appends the name of a struct type. llir keeps the number of an
// unnamed struct there, in decimal, and puts a name of digits in quotes.
func AppendTypeName(buf []byte, name string) []byte {
	if digits := strings.Trim(name, `"`); digits != "" && strings.Trim(digits, "0123456789") == "" {
		return append(append(buf, '%'), name...)
	}
	return AppendName(buf, '%', name)
}

var nameBytes = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._" {
		table[c] = true
	}
	return table
}()

// IsNameByte reports whether c may stand in a name without quotes.
func IsNameByte(c byte) bool { return nameBytes[c] }

// AppendQuoted appends s as an LLVM string literal.
func AppendQuoted[Text string | []byte](buf []byte, s Text) []byte {
	buf = append(buf, '"')
	copied := 0
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\\':
			buf = append(append(buf, s[copied:i]...), c, c)
			copied = i + 1
		case c < ' ' || c > '~' || c == '"':
			buf = AppendEscape(append(buf, s[copied:i]...), c)
			copied = i + 1
		}
	}
	return append(append(buf, s[copied:]...), '"')
}

// AppendEscape appends c as a backslash and two hexadecimal digits.
func AppendEscape(buf []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(buf, '\\', digits[c>>4], digits[c&15])
}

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
			return AppendSpace(append(buf, "ptr"...), t.AddrSpace)
		}
		return append(AppendSpace(AppendType(buf, t.ElemType), t.AddrSpace), '*')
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
			return AppendTypeName(buf, t.TypeName)
		}
		return AppendStructBody(buf, t)
	case *types.FuncType:
		buf = appendTypes(append(AppendType(buf, t.RetType), " ("...), t.Params)
		return append(AppendEllipsis(buf, t), ')')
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
	buf = AppendQuoted(append(buf, "target("...), t.TypeName)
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

// AppendEllipsis appends the end of a variadic parameter list.
func AppendEllipsis(buf []byte, sig *types.FuncType) []byte {
	switch {
	case !sig.Variadic:
		return buf
	case len(sig.Params) > 0:
		return append(buf, ", ..."...)
	}
	return append(buf, "..."...)
}

// AppendSpace appends " addrspace(N)" unless N is 0.
func AppendSpace(buf []byte, space types.AddrSpace) []byte {
	if space == 0 {
		return buf
	}
	return append(strconv.AppendUint(append(buf, " addrspace("...), uint64(space), 10), ')')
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
