package edit

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// Clone adds an internal copy of f behind it, with a DISubprogram of its own and
// an entry in IGC's list of functions. No block of f may have its address taken.
func (f *Func) Clone(name string) (*Func, Copies) {
	raw := &ir.Func{
		GlobalIdent: ir.GlobalIdent{GlobalName: name}, Sig: f.IR.Sig, Linkage: enum.LinkageInternal,
		CallingConv: f.IR.CallingConv, ReturnAttrs: f.IR.ReturnAttrs, UnnamedAddr: f.IR.UnnamedAddr,
		AddrSpace: f.IR.AddrSpace,
		FuncAttrs: f.IR.FuncAttrs, Section: f.IR.Section, Align: f.IR.Align, GC: f.IR.GC,
		Prefix: f.IR.Prefix, Prologue: f.IR.Prologue, Personality: f.IR.Personality, Metadata: f.IR.Metadata,
	}
	for _, p := range f.Params {
		raw.Params = append(raw.Params, &ir.Param{LocalIdent: p.IR.LocalIdent, Typ: p.IR.Typ, Attrs: p.IR.Attrs})
	}
	raw.Sig = &types.FuncType{RetType: raw.Sig.RetType, Params: slices.Clone(raw.Sig.Params), Variadic: raw.Sig.Variadic}
	clone := f.Module.AddFunc(raw, f.IR)
	copies := make(Copies, f.NumValues())
	for n, p := range f.Params {
		copies[p] = clone.Params[n]
	}
	clone.CopyBlocks(slices.Collect(f.Blocks()), nil, "", copies)
	clone.ownDebugInfo()
	if entry := f.Module.Target.IGC.ListCopy(f.Module.IR, f.IR, raw); entry != nil {
		clone.AddMetadata(entry)
	}
	return clone, copies
}

// scopeCopier copies a subprogram and the metadata that lies within it.
type scopeCopier struct {
	f          *Func
	subprogram metadata.Field
	copies     map[metadata.Field]metadata.Field
}

// ownDebugInfo replaces the subprogram that f shares with its original.
func (f *Func) ownDebugInfo() {
	subprogram, ok := irx.Attachment(f.IR.Metadata, "dbg").(metadata.Definition)
	if !ok {
		return
	}
	c := scopeCopier{f, subprogram, map[metadata.Field]metadata.Field{}}
	own := c.copyOf(subprogram)
	if node, ok := own.(*irx.Node); ok {
		node.Fields = slices.DeleteFunc(node.Fields, func(field irx.Field) bool { return field.Name == "linkageName" })
	}
	irx.SetAttachment(&f.IR.Metadata, "dbg", own.(metadata.MDNode))
	for b := range f.Blocks() {
		for i := range b.InstsAndDebug() {
			c.update(i)
		}
	}
}

func (c *scopeCopier) update(i *Inst) {
	for _, attachment := range i.Attachments() {
		if node, ok := attachment.Node.(metadata.Definition); ok {
			i.SetAttachment(attachment.Name, c.copyOf(node).(metadata.MDNode))
		}
	}
	if !i.debug {
		return
	}
	i.mapDebugNodes(c.copyOf)
}

// wrappedNode returns the node in an argument of type metadata, or nil.
func wrappedNode(arg Value) metadata.Definition {
	if wrapper, ok := arg.(*metadata.Value); ok {
		node, _ := wrapper.Value.(metadata.Definition)
		return node
	}
	return nil
}

// copyOf returns the field itself unless it leads to the subprogram. Types
// declared in the function stay with the original, and leave the copy's lists.
func (c *scopeCopier) copyOf(field metadata.Field) metadata.Field {
	if known, ok := c.copies[field]; ok {
		return known
	}
	node, ok := field.(metadata.Definition)
	if !ok {
		return field
	}
	kind := "tuple"
	if specialized := irx.NodeOf(node); specialized != nil {
		kind = specialized.Kind
	}
	switch kind {
	case "tuple", "DILocation", "DILexicalBlock", "DILexicalBlockFile", "DILocalVariable",
		"DILabel", "DIImportedEntity", "DIAssignID":
	default:
		if field != c.subprogram {
			return field
		}
	}
	// Meanwhile a cycle sees the copy only if it is certain to be kept.
	clone := irx.CopyNode(node)
	differs := field == c.subprogram || kind == "DIAssignID"
	c.copies[field] = field
	if differs {
		c.copies[field] = clone
	}
	irx.ReplaceRefs(clone, func(ref metadata.Field) metadata.Field {
		if ref == field { // a loop names itself
			return clone
		}
		mapped := c.copyOf(ref)
		differs = differs || mapped != ref
		return mapped
	})
	if list, ok := clone.(*metadata.Tuple); ok && slices.ContainsFunc(list.Fields, c.isLocalType) {
		list.Fields = slices.DeleteFunc(list.Fields, c.isLocalType)
		differs = true
	}
	if differs {
		c.copies[field] = clone
		c.f.AddMetadata(clone)
	}
	return c.copies[field]
}

func (c *scopeCopier) isLocalType(field metadata.Field) bool {
	node := irx.NodeOf(field)
	if node == nil || node.Kind != "DICompositeType" && node.Kind != "DIDerivedType" {
		return false
	}
	scope := node.Field("scope").Ref
	return scope != nil && c.copyOf(scope) != scope
}
