package edit

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// InlinedScope moves the debug information of a copied body into the place of a call.
type InlinedScope struct {
	f    *Func
	call ir.Metadata     // the location of the call, as a list
	at   metadata.MDNode // a distinct copy of it, made on first use
	// copies has the new locations and loop IDs, by the old ones.
	copies map[metadata.Field]metadata.Field
	lists  map[metadata.MDNode]ir.Metadata
}

// ScopeOf returns the scope for the body that will take the place of a call.
func ScopeOf(call *Inst) InlinedScope {
	s := InlinedScope{f: call.Func(), call: call.located()}
	// A function with debug information must locate the calls that it takes in, if only at no line.
	if subprogram, ok := irx.Attachment(s.f.IR.Metadata, "dbg").(metadata.Field); ok && s.call == nil {
		fields := []irx.Field{{Name: "line", Text: "0"}, {Name: "scope", Ref: subprogram}}
		s.call = ir.Metadata{{Name: "dbg", Node: &irx.Node{MetadataID: irx.Inline, Kind: "DILocation", Fields: fields}}}
	}
	return s
}

// Adopt updates an instruction that was copied from the callee, and erases a debug record that can have no place.
// Promises that held for one run of the callee go: its noalias scopes, and its links between stores and variables.
func (s *InlinedScope) Adopt(i *Inst) {
	if i.debug {
		s.adoptRecord(i)
		return
	}
	if len(i.md) == 0 {
		if i.op != op.Alloca {
			i.md = s.call
		}
		return
	}
	if location := i.DebugLoc(); location != nil && len(i.md) == 1 {
		i.md = s.listOf(location)
		return
	}
	for _, attachment := range i.Attachments() {
		switch attachment.Name {
		case "dbg":
			irx.SetAttachment(&i.md, "dbg", irx.Attachment(s.listOf(attachment.Node), "dbg"))
		case "llvm.loop":
			irx.SetAttachment(&i.md, attachment.Name, s.loop(attachment.Node))
		case "alias.scope", "noalias", "DIAssignID", "llvm.access.group":
			irx.SetAttachment(&i.md, attachment.Name, nil)
		}
	}
	if s.call != nil && i.DebugLoc() == nil && i.op != op.Alloca {
		i.md = slices.Concat(i.md, s.call)
	}
}

func (s *InlinedScope) adoptRecord(record *Inst) {
	if kind, _ := record.debugFields(); s.call == nil || kind == "assign" {
		record.Erase()
	} else if record.op == op.Debug {
		record.mapDebugNodes(s.location)
	} else if location := record.DebugLoc(); location != nil {
		record.md = s.listOf(location)
	}
}

// listOf returns the attachments for what had only a location.
func (s *InlinedScope) listOf(location metadata.MDNode) ir.Metadata {
	if s.call == nil {
		return nil
	}
	if s.lists[location] == nil {
		moved := s.location(location.(metadata.Field)).(metadata.MDNode)
		s.lists[location] = ir.Metadata{{Name: "dbg", Node: moved}}
	}
	return s.lists[location]
}

func (s *InlinedScope) remember(old, moved metadata.Field) {
	if s.copies == nil {
		s.copies = map[metadata.Field]metadata.Field{}
		s.lists = map[metadata.MDNode]ir.Metadata{}
	}
	s.copies[old] = moved
}

// location appends the call to the inlinedAt chain of a location. It returns any other node as it is.
func (s *InlinedScope) location(field metadata.Field) metadata.Field {
	if moved, ok := s.copies[field]; ok {
		return moved
	}
	old := irx.NodeOf(field)
	if old == nil || old.Kind != "DILocation" {
		return field
	}
	var outer metadata.Field
	if inner := old.Field("inlinedAt").Ref; inner != nil {
		outer = s.location(inner)
	} else {
		outer = s.site()
	}
	moved := s.newLocation(old, old.Distinct)
	moved.Fields = slices.DeleteFunc(moved.Fields, func(f irx.Field) bool { return f.Name == "inlinedAt" })
	moved.Fields = append(moved.Fields, irx.Field{Name: "inlinedAt", Ref: outer})
	s.remember(field, moved)
	return moved
}

// site tells this call from any other at the same line and column.
func (s *InlinedScope) site() metadata.Field {
	if s.at == nil {
		s.at = s.newLocation(irx.NodeOf(s.call[0].Node), true)
	}
	return s.at.(metadata.Field)
}

func (s *InlinedScope) newLocation(like *irx.Node, isDistinct bool) *irx.Node {
	fields := append(make([]irx.Field, 0, len(like.Fields)+1), like.Fields...)
	node := &irx.Node{MetadataID: irx.Inline, Distinct: isDistinct, Kind: like.Kind, Fields: fields}
	if isDistinct {
		s.f.inlinedNodes = append(s.f.inlinedNodes, node)
	}
	return node
}

// loop returns a new ID for a loop, whose locations lie in the caller.
func (s *InlinedScope) loop(old metadata.MDNode) metadata.MDNode {
	if moved, ok := s.copies[old.(metadata.Field)]; ok {
		return moved.(metadata.MDNode)
	}
	moved := &metadata.Tuple{MetadataID: irx.Inline, Distinct: true}
	moved.Fields = []metadata.Field{moved}
	for _, field := range irx.Items(old) {
		tag, _ := irx.Tagged(field)
		switch {
		case field == old.(metadata.Field) || tag == "llvm.loop.parallel_accesses":
		case irx.NodeOf(field) == nil:
			moved.Fields = append(moved.Fields, field)
		case s.call != nil:
			moved.Fields = append(moved.Fields, s.location(field))
		}
	}
	s.f.inlinedNodes = append(s.f.inlinedNodes, moved)
	s.remember(old.(metadata.Field), moved)
	return moved
}

// InlineDepth returns how many inlined bodies lie inside each other in f, at most.
func (f *Func) InlineDepth() int { return f.inlineDepth }

// NoteInlined records that the body of another function is being copied into f.
func (f *Func) NoteInlined(callee *Func) { f.inlineDepth = max(f.inlineDepth, callee.inlineDepth+1) }
