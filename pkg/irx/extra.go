package irx

import (
	"maps"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/op"
)

// Extra holds what an instruction or a global variable has no field for. It
// rides as the first metadata attachment, under an empty name, so that it
// travels with the struct.
type Extra struct {
	// Flags are those newer than LLVM 14.
	Flags op.Flags
	// Align is the alignment of an atomicrmw or cmpxchg.
	Align ir.Align
	// Sig is the type of a variadic call.
	Sig *types.FuncType
	// PredOrder, on a terminator, is the order in which the input's comment
	// listed the predecessors of its block. It keeps diffs quiet.
	PredOrder []*ir.Block
	// Properties are those of a global variable, as text: `code_model "large"`.
	Properties []string
}

// Ident implements metadata.MDNode.
func (*Extra) Ident() string { return "!{}" }

// LLString implements metadata.MDNode.
func (*Extra) LLString() string { return "!{}" }

func extraOf(md ir.Metadata) *Extra {
	if len(md) == 0 {
		return nil
	}
	extra, _ := md[0].Node.(*Extra)
	return extra
}

// ExtraOf returns the Extra among some attachments, or the zero Extra.
func ExtraOf(md ir.Metadata) Extra {
	if extra := extraOf(md); extra != nil {
		return *extra
	}
	return Extra{}
}

// SetExtra replaces the Extra among some attachments.
func SetExtra(md *ir.Metadata, extra Extra) {
	*md = Attachments(*md)
	own := onlyFlags[extra.Flags/op.InBounds]
	switch hasMore := extra.Align != 0 || extra.Sig != nil || extra.PredOrder != nil || extra.Properties != nil; {
	case !hasMore && extra.Flags == 0:
		return
	case hasMore || own == nil || extra.Flags&op.Fast != 0:
		own = ir.Metadata{{Node: new(extra)}}
	}
	*md = append(slices.Clip(own), *md...)
}

// onlyFlags lets instructions share the commonest Extras.
var onlyFlags = func() (lists [2 * uint(op.SameSign/op.InBounds)]ir.Metadata) {
	for _, flags := range []op.Flags{
		op.NUSW, op.NUW, op.NSW, op.NoWrap, op.NUSW | op.NUW, op.Disjoint, op.NNeg, op.SameSign,
	} {
		lists[flags/op.InBounds] = ir.Metadata{{Node: &Extra{Flags: flags}}}
	}
	return lists
}()

// Attachments returns the real attachments in md, without the Extra.
func Attachments(md ir.Metadata) ir.Metadata {
	if extraOf(md) != nil {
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

// ModuleExtra holds what an ir.Module has no field for. It rides among the
// named metadata, under an empty name.
type ModuleExtra struct {
	// ID is the name in the input's ModuleID comment.
	ID string
	// NamedOrder is the order of the named metadata.
	NamedOrder []string
	// ValueTypes holds the value types of aliases and ifuncs.
	ValueTypes map[constant.Constant]types.Type
	// IFuncMetadata holds the attachments of ifuncs.
	IFuncMetadata map[*ir.IFunc]ir.Metadata
	// Summary holds the link-time summary entries, as text.
	Summary []string
}

// Ident implements metadata.Node.
func (*ModuleExtra) Ident() string { return "!{}" }

// ModuleExtraOf returns the ModuleExtra of m, or an empty one.
func ModuleExtraOf(m *ir.Module) *ModuleExtra {
	if def := m.NamedMetadataDefs[""]; def != nil {
		return def.Nodes[0].(*ModuleExtra)
	}
	return &ModuleExtra{}
}

// SetModuleExtra gives m its ModuleExtra.
func SetModuleExtra(m *ir.Module, extra *ModuleExtra) {
	m.NamedMetadataDefs[""] = &metadata.NamedDef{Nodes: []metadata.Node{extra}}
}

// NamedMetadata returns the named metadata of m in the order of its source,
// and then by name.
func NamedMetadata(m *ir.Module) []*metadata.NamedDef {
	var defs []*metadata.NamedDef
	listed := map[string]bool{"": true}
	for _, name := range slices.Concat(ModuleExtraOf(m).NamedOrder, slices.Sorted(maps.Keys(m.NamedMetadataDefs))) {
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
	if t := ModuleExtraOf(m).ValueTypes[global]; t != nil {
		return t
	}
	return global.Type().(*types.PointerType).ElemType
}
