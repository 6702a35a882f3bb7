// Package syntax spells the tokens of LLVM IR that need more than a keyword: names, strings and address spaces.
package syntax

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

// Unescape decodes the inside of an LLVM string literal.
func Unescape(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) && s[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(s) {
			if code, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c = byte(code)
				i += 2
			}
		}
		out = append(out, c)
	}
	return string(out)
}
