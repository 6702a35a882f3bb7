// Package extra holds what llir's structs have no field for, hidden among their metadata.
package extra

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/op"
)

// Fields holds what an instruction or a global variable has no field for. It
// rides as the first metadata attachment, under an empty name, so that it
// travels with the struct.
type Fields struct {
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
func (*Fields) Ident() string { return "!{}" }

// LLString implements metadata.MDNode.
func (*Fields) LLString() string { return "!{}" }

// In returns the Fields among some attachments, not to be written into, or nil.
func In(md ir.Metadata) *Fields {
	if len(md) == 0 {
		return nil
	}
	fields, _ := md[0].Node.(*Fields)
	return fields
}

// Of returns the Fields among some attachments, or the zero Fields.
func Of(md ir.Metadata) Fields {
	if fields := In(md); fields != nil {
		return *fields
	}
	return Fields{}
}

// Set replaces the Fields among some attachments.
func Set(md *ir.Metadata, fields Fields) {
	if In(*md) != nil {
		*md = (*md)[1:]
	}
	own := onlyFlags[fields.Flags/op.InBounds]
	switch hasMore := fields.Align != 0 || fields.Sig != nil || fields.PredOrder != nil || fields.Properties != nil; {
	case !hasMore && fields.Flags == 0:
		return
	case hasMore || own == nil || fields.Flags&op.Fast != 0:
		own = ir.Metadata{{Node: new(fields)}}
	}
	*md = append(slices.Clip(own), *md...)
}

// onlyFlags lets instructions share the commonest Fields.
var onlyFlags = func() (lists [2 * uint(op.SameSign/op.InBounds)]ir.Metadata) {
	for _, flags := range []op.Flags{
		op.NUSW, op.NUW, op.NSW, op.NoWrap, op.NUSW | op.NUW, op.Disjoint, op.NNeg, op.SameSign,
	} {
		lists[flags/op.InBounds] = ir.Metadata{{Node: &Fields{Flags: flags}}}
	}
	return lists
}()

// Module holds what an ir.Module has no field for. It rides among the
// named metadata, under an empty name.
type Module struct {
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
func (*Module) Ident() string { return "!{}" }

// ModuleOf returns the Module of m, or an empty one.
func ModuleOf(m *ir.Module) *Module {
	if def := m.NamedMetadataDefs[""]; def != nil {
		return def.Nodes[0].(*Module)
	}
	return &Module{}
}

// SetModule gives m its Module.
func SetModule(m *ir.Module, own *Module) {
	m.NamedMetadataDefs[""] = &metadata.NamedDef{Nodes: []metadata.Node{own}}
}
