package irtext

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// metadataField reads a node, a string, a typed value or null.
func (p *parser) metadataField() metadata.Field {
	switch {
	case p.kind == tMetaString:
		return &metadata.String{Value: p.take(tMetaString, "").text}
	case p.kind == tMetadata && p.text == "DIArgList":
		return p.argList()
	case p.kind == tMetadata || p.kind == '!':
		return p.node()
	case p.acceptWord("null"):
		return metadata.Null
	}
	start := p.start
	t := p.valueType()
	if types.IsMetadata(t) {
		p.failAt(start, "metadata cannot hold a value of type metadata")
	}
	if p.depth > 0 { // inside a node, where nothing local may be
		return p.constant(t)
	}
	return p.value(t)
}

func (p *parser) argList() *metadata.DIArgList {
	list := &metadata.DIArgList{}
	p.next()
	p.expect('(')
	for p.more(')', list.Fields == nil) {
		start := p.start
		t := p.valueType()
		if types.IsMetadata(t) {
			p.failAt(start, "a DIArgList cannot hold metadata")
		}
		list.Fields = append(list.Fields, p.value(t))
	}
	return list
}

// node reads a reference to a numbered node, or a node written in place.
func (p *parser) node() metadata.Definition {
	switch {
	case p.accept('!'):
		return irx.Tuple(p.tupleFields()...)
	case p.kind != tMetadata:
		p.expected("a metadata node")
	case p.text == "DIExpression":
		return p.diExpression()
	case p.text != "":
		n := &irx.Node{MetadataID: irx.Inline}
		p.specialized(n)
		return n
	}
	def := p.metadata.get(p.name)
	if def == nil {
		p.missing(p.token, '!')
		def = irx.Tuple()
	}
	p.next()
	return def
}

// diExpression shares the few expressions that stand on most debug records.
func (p *parser) diExpression() *irx.Node {
	start := p.start
	spelling := p.source[start : start+1+strings.IndexByte(p.source[start:], ')')]
	n := p.expressions[spelling]
	if n != nil {
		p.seek(start + len(spelling))
		return n
	}
	n = &irx.Node{MetadataID: irx.Inline}
	p.specialized(n)
	p.expressions[p.source[start:p.previousEnd]] = n
	return n
}

func (p *parser) tupleFields() (fields []metadata.Field) {
	p.nest()
	p.expect('{')
	for p.more('}', fields == nil) {
		fields = append(fields, p.metadataField())
	}
	p.unnest()
	return fields
}

// specialized reads !Kind(fields) into n.
func (p *parser) specialized(n *irx.Node) {
	if p.kind != tMetadata || p.text == "" {
		p.expected("a metadata node")
	}
	p.nest()
	n.Kind = p.take(tMetadata, "").text
	base := len(p.fieldStack)
	p.expect('(')
	for p.more(')', len(p.fieldStack) == base) {
		field := p.nodeField()
		p.fieldStack = append(p.fieldStack, field)
	}
	n.Fields = p.fields.copyOf(p.fieldStack[base:]...)
	p.fieldStack = p.fieldStack[:base]
	p.unnest()
}

func (p *parser) nodeField() (field irx.Field) {
	if p.kind == tLabel {
		field.Name = p.text
		p.next()
	}
	switch {
	case field.Name == "operands":
		field.Ref = irx.Tuple(p.tupleFields()...)
	case p.kind == tInt || p.kind == tString || p.kind == tWord && !p.atType():
		field.Text = p.raw()
		p.next()
		for ; p.accept('|'); p.next() {
			if p.kind != tWord && p.kind != tInt {
				p.expected("a flag")
			}
			field.Text += " | " + p.text
		}
	default:
		field.Ref = p.metadataField()
	}
	return field
}

// metadataDefinition reads "!N = ...".
func (p *parser) metadataDefinition() {
	def := p.metadata.get(p.take(tMetadata, "").name)
	p.expect('=')
	p.acceptWord("distinct")
	if tuple, ok := def.(*metadata.Tuple); ok {
		p.expect('!')
		tuple.Fields = p.tupleFields()
	} else if n, ok := def.(*irx.Node); ok {
		p.specialized(n)
	}
}

// namedMetadata reads "!name = !{...}". A second definition adds to the first.
func (p *parser) namedMetadata() {
	name := p.take(tMetadata, "").text
	def := p.module.NamedMetadataDefs[name]
	if def == nil {
		def = &metadata.NamedDef{Name: name}
		p.module.NamedMetadataDefs[name] = def
		p.extra.NamedOrder = append(p.extra.NamedOrder, name)
	}
	p.expect('=')
	p.expect('!')
	p.expect('{')
	for first := true; p.more('}', first); first = false {
		def.Nodes = append(def.Nodes, p.node())
	}
}

func (p *parser) attachment() *metadata.Attachment {
	if p.kind != tMetadata || p.text == "" {
		p.expected("a metadata attachment such as '!dbg !0'")
	}
	attachment := metadata.Attachment{Name: p.text}
	p.next()
	recent := &p.recentAttachments[uint64(p.number)%uint64(len(p.recentAttachments))]
	attachment.Node = p.node()
	if *recent == nil || **recent != attachment {
		*recent = p.attachments.hold(attachment)
	}
	return *recent
}

// trailingAttachments reads the ", !name !N" that end an instruction, and adds them to md.
func (p *parser) trailingAttachments(md *ir.Metadata) {
	if p.kind != ',' {
		return
	}
	p.attachmentStack = append(p.attachmentStack[:0], *md...)
	for p.accept(',') {
		p.attachmentStack = append(p.attachmentStack, p.attachment())
	}
	*md = p.attachmentLists.copyOf(p.attachmentStack...)
}

// funcAttachments reads those of a function, which have no commas.
func (p *parser) funcAttachments(f *ir.Func) {
	for p.kind == tMetadata && p.text != "" {
		f.Metadata = append(f.Metadata, p.attachment())
	}
}
