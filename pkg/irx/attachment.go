package irx

import (
	"maps"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/extra"
)

// Attachments returns the real attachments in md, without the one that stands for fields which llir lacks.
func Attachments(md ir.Metadata) ir.Metadata {
	if extra.In(md) != nil {
		return md[1:]
	}
	return md
}

// Attachment returns the node attached under a name such as "tbaa", or nil.
func Attachment(md ir.Metadata, name string) metadata.MDNode {
	for _, attachment := range md {
		if attachment.Name == name {
			return attachment.Node
		}
	}
	return nil
}

// SetAttachment attaches node under name, or removes that name if node is nil.
func SetAttachment(md *ir.Metadata, name string, node metadata.MDNode) {
	at := slices.IndexFunc(*md, func(a *metadata.Attachment) bool { return a.Name == name })
	switch {
	case node == nil && at < 0:
	case node == nil:
		*md = slices.Concat((*md)[:at], (*md)[at+1:])
	case at >= 0:
		*md = slices.Concat((*md)[:at], ir.Metadata{{Name: name, Node: node}}, (*md)[at+1:])
	default:
		*md = append(slices.Clip(*md), &metadata.Attachment{Name: name, Node: node})
	}
}

// NamedMetadata returns the named metadata of m in the order of its source,
// and then by name.
func NamedMetadata(m *ir.Module) []*metadata.NamedDef {
	var defs []*metadata.NamedDef
	listed := map[string]bool{"": true}
	for _, name := range slices.Concat(extra.ModuleOf(m).NamedOrder, slices.Sorted(maps.Keys(m.NamedMetadataDefs))) {
		if def := m.NamedMetadataDefs[name]; def != nil && !listed[name] {
			defs = append(defs, def)
			listed[name] = true
		}
	}
	return defs
}

// ValueType returns the type of what a global, function, alias or ifunc of m names.
func ValueType(m *ir.Module, global constant.Constant) types.Type {
	switch g := global.(type) {
	case *ir.Global:
		return g.ContentType
	case *ir.Func:
		return g.Sig
	}
	if t := extra.ModuleOf(m).ValueTypes[global]; t != nil {
		return t
	}
	return global.Type().(*types.PointerType).ElemType
}
