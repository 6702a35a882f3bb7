package irx

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/syntax"
)

// Attr is any attribute. It is the uniform view of llir's attribute types, and
// an attribute itself for those that llir lacks.
type Attr struct {
	// Name is the keyword, or the key of a string attribute.
	Name string
	// Args is the text in parentheses, the number after align, or the value of
	// a string attribute.
	Args string
	// Type is the argument of byval, sret and their like, or the type in a range.
	Type types.Type
	// Quoted marks a string attribute.
	Quoted bool
}

// IsFuncAttribute implements ir.FuncAttribute.
func (Attr) IsFuncAttribute() {}

// IsParamAttribute implements ir.ParamAttribute.
func (Attr) IsParamAttribute() {}

// IsReturnAttribute implements ir.ReturnAttribute.
func (Attr) IsReturnAttribute() {}

func (a Attr) String() string { return string(a.Append(nil)) }

// Append appends the attribute as it is written outside an attribute group.
func (a Attr) Append(buf []byte) []byte {
	if a.Quoted {
		buf = syntax.AppendQuoted(buf, a.Name)
		if a.Args != "" {
			buf = syntax.AppendQuoted(append(buf, '='), a.Args)
		}
		return buf
	}
	buf = append(buf, a.Name...)
	switch {
	case a.Name == "align":
		return append(append(buf, ' '), a.Args...)
	case a.Type != nil && a.Args != "":
		return append(append(append(AppendType(append(buf, '('), a.Type), ' '), a.Args...), ')')
	case a.Type != nil:
		return append(AppendType(append(buf, '('), a.Type), ')')
	case a.Args != "":
		return append(append(append(buf, '('), a.Args...), ')')
	}
	return buf
}

// Number returns the argument of align, dereferenceable and their like.
func (a Attr) Number() uint64 {
	n, _ := strconv.ParseUint(a.Args, 10, 64)
	return n
}

// AttrOf returns the uniform view of a function, parameter or return attribute
// other than a group.
func AttrOf[A fmt.Stringer](attribute A) Attr {
	if a, ok := any(attribute).(Attr); ok { // converting to another interface first would cost a lookup
		return a
	}
	return llirAttr(attribute)
}

func llirAttr(attribute fmt.Stringer) Attr {
	switch a := attribute.(type) {
	case enum.FuncAttr, enum.ParamAttr, enum.ReturnAttr:
		return Attr{Name: a.String()}
	case ir.AttrString:
		return Attr{Name: string(a), Quoted: true}
	case ir.AttrPair:
		return Attr{Name: a.Key, Args: a.Value, Quoted: true}
	case ir.Align:
		return Attr{Name: "align", Args: strconv.FormatUint(uint64(a), 10)}
	case ir.Byval:
		return Attr{Name: "byval", Type: a.Typ}
	case ir.ByRef:
		return Attr{Name: "byref", Type: a.Typ}
	case ir.SRet:
		return Attr{Name: "sret", Type: a.Typ}
	case ir.ElementType:
		return Attr{Name: "elementtype", Type: a.Typ}
	case ir.InAlloca:
		return Attr{Name: "inalloca", Type: a.Typ}
	case ir.Preallocated:
		return Attr{Name: "preallocated", Type: a.Typ}
	}
	name, args, _ := strings.Cut(attribute.String(), "(")
	return Attr{Name: name, Args: strings.TrimSuffix(args, ")")}
}

// Attrs yields the attributes in a list, opening attribute groups.
func Attrs[A fmt.Stringer](list []A) iter.Seq[Attr] {
	return func(yield func(Attr) bool) {
		for _, attribute := range list {
			group, ok := any(attribute).(*ir.AttrGroupDef)
			if !ok {
				if !yield(AttrOf(attribute)) {
					return
				}
				continue
			}
			for _, member := range group.FuncAttrs {
				if !yield(AttrOf(member)) {
					return
				}
			}
		}
	}
}

// is reports whether a has this keyword or key. A string attribute never stands for the keyword
// that it spells, so its key counts only if it has a byte that no keyword has, as "target-cpu" does.
func (a Attr) is(name string) bool {
	return a.Name == name && (!a.Quoted || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "")
}

// FindAttr returns the attribute with this keyword, or with a key that could be no keyword.
// HasStringAttr finds the other string attributes.
func FindAttr[A fmt.Stringer](list []A, name string) (Attr, bool) {
	for _, attribute := range list {
		switch a := any(attribute).(type) {
		case Attr: // as all are that irtext read, so it is tested before it is copied
			if a.Name == name && a.is(name) {
				return a, true
			}
		case *ir.AttrGroupDef:
			if found, ok := FindAttr(a.FuncAttrs, name); ok {
				return found, true
			}
		default:
			if found := llirAttr(attribute); found.is(name) {
				return found, true
			}
		}
	}
	return Attr{}, false
}

// HasAttr reports whether FindAttr finds the attribute.
func HasAttr[A fmt.Stringer](list []A, name string) bool {
	_, ok := FindAttr(list, name)
	return ok
}

// HasStringAttr reports whether list has a string attribute with this key, even one that could be a keyword.
func HasStringAttr[A fmt.Stringer](list []A, key string) bool {
	for a := range Attrs(list) {
		if a.Quoted && a.Name == key {
			return true
		}
	}
	return false
}

// WithoutAttrs returns a copy of a parameter's or result's attributes without the named ones.
func WithoutAttrs[A fmt.Stringer](list []A, names ...string) []A {
	return slices.DeleteFunc(slices.Clone(list), func(a A) bool { return slices.ContainsFunc(names, AttrOf(a).is) })
}

// WithoutFuncAttrs returns the attributes of a function without the named ones. A group
// that has one of them may be shared, so its other members take its place.
func WithoutFuncAttrs(list []ir.FuncAttribute, names ...string) []ir.FuncAttribute {
	var kept []ir.FuncAttribute
	for _, attribute := range list {
		group, isGroup := attribute.(*ir.AttrGroupDef)
		switch {
		case !isGroup:
			kept = append(kept, WithoutAttrs([]ir.FuncAttribute{attribute}, names...)...)
		case slices.ContainsFunc(names, func(name string) bool { return HasAttr(group.FuncAttrs, name) }):
			kept = append(kept, WithoutAttrs(group.FuncAttrs, names...)...)
		default:
			kept = append(kept, group)
		}
	}
	return kept
}
