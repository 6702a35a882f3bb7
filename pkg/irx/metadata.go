package irx

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/syntax"
)

// Inline is the ID of a metadata node that is written where it is used.
const Inline metadata.MetadataID = -1

// Node is any specialized metadata node, such as !DILocation(...). It has no
// grammar of its own, so it keeps kinds and fields that are yet to be invented.
type Node struct {
	metadata.MetadataID
	Distinct bool
	// Kind is the name after the !.
	Kind   string
	Fields []Field
}

// Field is one field of a Node. It has either Text or Ref.
type Field struct {
	// Name is empty in nodes whose fields go by position, such as DIExpression.
	Name string
	// Text is a number, a keyword, a set of flags or a quoted string, as written.
	Text string
	// Ref is a node or a typed value.
	Ref metadata.Field
}

func (n *Node) String() string { return n.Ident() }

// Ident implements metadata.Definition.
func (n *Node) Ident() string {
	if n.MetadataID == Inline {
		return n.LLString()
	}
	return n.MetadataID.Ident()
}

// LLString implements metadata.Definition.
func (n *Node) LLString() string {
	return string(n.Append(nil, func(buf []byte, ref metadata.Field) []byte { return append(buf, ref.String()...) }))
}

// SetDistinct implements metadata.Definition.
func (n *Node) SetDistinct(distinct bool) { n.Distinct = distinct }

// Append appends the definition of the node, using ref for what it refers to.
func (n *Node) Append(buf []byte, ref func([]byte, metadata.Field) []byte) []byte {
	if n.Distinct {
		buf = append(buf, "distinct "...)
	}
	buf = append(append(append(buf, '!'), n.Kind...), '(')
	for i := range n.Fields {
		field := &n.Fields[i]
		if i > 0 {
			buf = append(buf, ", "...)
		}
		if field.Name != "" {
			buf = append(append(buf, field.Name...), ": "...)
		}
		buf = append(buf, field.Text...)
		if field.Ref != nil {
			start := len(buf)
			buf = ref(buf, field.Ref)
			if field.Name == "operands" { // GenericDINode writes this tuple bare
				buf = slices.Delete(buf, start, start+1)
			}
		}
	}
	return append(buf, ')')
}

// Field returns the named field, or the zero Field. n may be nil.
func (n *Node) Field(name string) Field {
	if n != nil {
		for _, field := range n.Fields {
			if field.Name == name {
				return field
			}
		}
	}
	return Field{}
}

// Child returns the specialized node in the named field, or nil.
func (n *Node) Child(name string) *Node { return NodeOf(n.Field(name).Ref) }

// Int returns the number in the named field, or 0.
func (n *Node) Int(name string) int {
	i, _ := strconv.Atoi(n.Field(name).Text)
	return i
}

// Str returns the string in the named field, without quotes and escapes.
func (n *Node) Str(name string) string { return syntax.Unescape(strings.Trim(n.Field(name).Text, `"`)) }

// NodeOf returns md if it is a *Node, a read-only picture of it if it is one of
// llir's specialized nodes, and otherwise nil. The picture has the references,
// strings and numbers, which is all that passes ask about.
func NodeOf[M any](md M) *Node {
	switch md := any(md).(type) {
	case *Node:
		return md
	case *metadata.Tuple:
		return nil
	case metadata.Definition:
		record := reflect.ValueOf(md).Elem()
		n := &Node{MetadataID: metadata.MetadataID(md.ID()), Kind: record.Type().Name(),
			Distinct: record.FieldByName("Distinct").Bool()}
		for i := 2; i < record.NumField(); i++ { // after MetadataID and Distinct
			name := record.Type().Field(i).Name
			content := record.Field(i)
			field := Field{Name: strings.ToLower(name[:1]) + name[1:]}
			switch {
			case content.IsZero():
				continue
			case content.Kind() == reflect.String:
				field.Text = string(syntax.AppendQuoted(nil, content.String()))
			case content.Kind() == reflect.Pointer || content.Kind() == reflect.Interface:
				field.Ref = content.Interface().(metadata.Field)
			default:
				field.Text = fmt.Sprint(content.Interface())
			}
			n.Fields = append(n.Fields, field)
		}
		return n
	}
	return nil
}

// CopyNode returns a copy of a tuple or specialized node, with no ID.
func CopyNode(node metadata.Definition) metadata.Definition {
	clone := shallowCopy(node)
	switch n := clone.(type) {
	case *Node:
		n.Fields = slices.Clone(n.Fields)
	case *metadata.Tuple:
		n.Fields = slices.Clone(n.Fields)
	}
	clone.SetID(int64(Inline))
	return clone
}

// ReplaceRefs calls replace on each node or value that node refers to, and
// stores the answer where it differs. With the identity it is a plain visit.
func ReplaceRefs(node metadata.Definition, replace func(metadata.Field) metadata.Field) {
	update := func(slot *metadata.Field) {
		if *slot != nil {
			if replacement := replace(*slot); replacement != *slot {
				*slot = replacement
			}
		}
	}
	switch n := node.(type) {
	case *metadata.Tuple:
		for i := range n.Fields {
			update(&n.Fields[i])
		}
	case *Node:
		for i := range n.Fields {
			update(&n.Fields[i].Ref)
		}
	default:
		for _, content := range reflect.ValueOf(node).Elem().Fields() {
			if kind := content.Kind(); (kind == reflect.Pointer || kind == reflect.Interface) && !content.IsNil() {
				ref := content.Interface().(metadata.Field)
				if replacement := replace(ref); replacement != ref {
					content.Set(reflect.ValueOf(replacement))
				}
			}
		}
	}
}

// Tuple returns a new tuple with no ID.
func Tuple(fields ...metadata.Field) *metadata.Tuple {
	return &metadata.Tuple{MetadataID: Inline, Fields: fields}
}

// Items returns the fields of md if it is a tuple, and otherwise nil.
func Items[M any](md M) []metadata.Field {
	if tuple, ok := any(md).(*metadata.Tuple); ok && tuple != nil {
		return tuple.Fields
	}
	return nil
}

// Tagged splits a tuple of the form !{!"tag", rest...}.
func Tagged[M any](md M) (tag string, rest []metadata.Field) {
	if items := Items(md); len(items) > 0 {
		if s, ok := items[0].(*metadata.String); ok {
			return s.Value, items[1:]
		}
	}
	return "", nil
}

// ValueIn returns the value that a metadata field holds, or nil.
func ValueIn(field metadata.Field) value.Value {
	if wrapper, ok := field.(*metadata.Value); ok {
		field = wrapper.Value
	}
	v, _ := field.(value.Value)
	return v
}

// MapWrapped applies f to the values inside an operand of type metadata: one
// for `metadata i32 %x`, several for a DIArgList. It returns the operand with
// the results in their place, and copies it only if they differ.
func MapWrapped(operand value.Value, f func(value.Value) value.Value) value.Value {
	wrapper, ok := operand.(*metadata.Value)
	if !ok {
		return operand
	}
	switch inner := wrapper.Value.(type) {
	case *metadata.DIArgList:
		mapped := make([]value.Value, len(inner.Fields))
		for i, v := range inner.Fields {
			mapped[i] = f(v)
		}
		if !slices.Equal(mapped, inner.Fields) {
			return &metadata.Value{Value: &metadata.DIArgList{Fields: mapped}}
		}
	case value.Value:
		if mapped := f(inner); mapped != inner {
			return &metadata.Value{Value: mapped}
		}
	}
	return operand
}

// Location is a place in the source program that the IR was compiled from.
type Location struct {
	File         string
	Line, Column int
}

// LocationOf reads a DILocation or DISubprogram. It returns the zero Location for nil.
func LocationOf(dbg metadata.MDNode) Location {
	n := NodeOf(dbg)
	file := n.Child("file")
	if file == nil {
		file = n.Child("scope").Child("file")
	}
	return Location{file.Str("filename"), n.Int("line"), n.Int("column")}
}
