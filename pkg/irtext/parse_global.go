package irtext

import (
	"math"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
)

// preamble reads the items that no global is needed for, in order.
func (p *parser) preamble(it *item) {
	if it.global != nil || it.kind == tMetadata {
		return
	}
	p.seek(it.start)
	first := p.token
	m := p.module
	p.next()
	switch {
	case first.kind == tLocal:
		p.expect('=')
		p.typeDefinition(first)
	case first.kind == tComdat:
		p.expect('=')
		p.expectWord("comdat")
		p.comdats.get(first.name).Kind = selections.required(&p.lexer, "a kind of comdat")
	case first.kind == tSummary:
		p.summaryEntry(first)
	case first.text == "attributes":
		p.attrGroup()
	case first.text == "source_filename":
		m.SourceFilename = p.setting()
	case first.text == "module":
		p.expectWord("asm")
		m.ModuleAsms = append(m.ModuleAsms, p.stringLiteral())
	case first.text != "target":
		return
	case p.acceptWord("triple"):
		m.TargetTriple = p.setting()
	default:
		p.expectWord("datalayout")
		m.DataLayout = p.setting()
		p.programSpace = layoutSpace(m.DataLayout, "P")
	}
	p.finish(it)
}

func (p *parser) setting() string {
	p.expect('=')
	return p.stringLiteral()
}

func (p *parser) summaryEntry(name token) {
	p.expect('=')
	entry := name.spelled('^') + " = " + p.raw() + " "
	p.take(tLabel, "a kind of summary entry")
	if p.kind == tInt {
		entry += p.take(tInt, "").text
	} else {
		entry += "(" + p.parenthesized(", ") + ")"
	}
	p.extra.Summary = append(p.extra.Summary, entry)
}

// head reads a variable or function as far as its type.
func (p *parser) head(it *item) {
	switch g := it.global.(type) {
	case *ir.Global:
		p.seek(it.resume)
		p.variableHead(g)
	case *ir.Func:
		p.seek(it.start)
		p.functionHead(g)
	default:
		return
	}
	it.resume = p.start
}

// tail reads all that the earlier stages left.
func (p *parser) tail(it *item) {
	switch g := it.global.(type) {
	case *ir.Global:
		p.seek(it.resume)
		p.variableTail(g)
	case *ir.Func:
		p.seek(it.resume)
		p.functionTail(g)
		if strings.HasPrefix(p.source[it.start:], "define") {
			p.funcAttachments(g)
			it.instStarts = p.functionBody(g, it.start)
		}
	default:
		p.seek(it.start)
		if it.kind == tMetadata {
			p.metadataDefinition()
		} else {
			p.useListOrder()
		}
	}
	p.finish(it)
}

// symbol holds the words that every kind of global can start with.
type symbol struct {
	linkage     enum.Linkage
	preemption  enum.Preemption
	visibility  enum.Visibility
	dllStorage  enum.DLLStorageClass
	tlsModel    enum.TLSModel
	unnamedAddr enum.UnnamedAddr
}

func (p *parser) symbol() (s symbol) {
	l := &p.lexer
	s.linkage = linkages.optional(l)
	s.preemption = preemptions.optional(l)
	s.visibility = visibilities.optional(l)
	s.dllStorage = dllStorages.optional(l)
	if p.acceptWord("thread_local") {
		s.tlsModel = enum.TLSModelGeneric
		if p.accept('(') {
			s.tlsModel = tlsModels.required(l, "a thread-local model")
			p.expect(')')
		}
	}
	s.unnamedAddr = unnamedAddrs.optional(l)
	return s
}

func (p *parser) variableHead(g *ir.Global) {
	s := p.symbol()
	g.Linkage = s.linkage
	g.Preemption = s.preemption
	g.Visibility = s.visibility
	g.DLLStorageClass = s.dllStorage
	g.TLSModel = s.tlsModel
	g.UnnamedAddr = s.unnamedAddr
	g.AddrSpace = p.space(0)
	g.ExternallyInitialized = p.acceptWord("externally_initialized")
	g.Immutable = p.acceptWord("constant")
	if !g.Immutable && !p.acceptWord("global") {
		p.expected("'global' or 'constant'")
	}
	g.ContentType = p.memberType()
	g.Typ = p.pointerTo(g.ContentType, g.AddrSpace)
}

func (p *parser) variableTail(g *ir.Global) {
	if g.Linkage != enum.LinkageExternal && g.Linkage != enum.LinkageExternWeak {
		g.Init = p.constant(g.ContentType)
	}
	var properties []string
	for p.accept(',') {
		switch {
		case p.acceptWord("section"):
			g.Section = p.stringLiteral()
		case p.acceptWord("partition"):
			g.Partition = p.stringLiteral()
		case p.acceptWord("align"):
			g.Align = p.alignment()
		case p.is("comdat"):
			g.Comdat = p.comdat(g.GlobalName)
		case p.acceptWord("code_model"):
			properties = append(properties, string(syntax.AppendQuoted([]byte("code_model "), p.stringLiteral())))
		case p.kind == tWord && strings.Contains(p.text, "sanitize_"):
			properties = append(properties, p.take(tWord, "").text)
		default:
			g.Metadata = append(g.Metadata, p.attachment())
		}
	}
	extra.Set(&g.Metadata, extra.Fields{Properties: properties})
	g.FuncAttrs = p.funcAttrList()
}

func (p *parser) comdat(owner string) *ir.ComdatDef {
	ref := p.take(tWord, "")
	ref.text = owner
	if p.accept('(') {
		ref = p.take(tComdat, "the name of a comdat")
		p.expect(')')
	}
	def := p.comdats.get(ref.name)
	if def == nil {
		p.missing(ref, '$')
	}
	return def
}

// indirectSymbol reads an alias or ifunc, whose type is known only once its
// target has been read, and named metadata, whose order matters.
func (p *parser) indirectSymbol(it *item) {
	switch g := it.global.(type) {
	case *ir.Alias:
		s := p.indirect(it, &g.Aliasee, &g.Typ, &g.Partition)
		g.Linkage = s.linkage
		g.Preemption = s.preemption
		g.Visibility = s.visibility
		g.DLLStorageClass = s.dllStorage
		g.TLSModel = s.tlsModel
		g.UnnamedAddr = s.unnamedAddr
	case *ir.IFunc:
		s := p.indirect(it, &g.Resolver, &g.Typ, &g.Partition)
		var attachments ir.Metadata
		p.trailingAttachments(&attachments)
		p.extra.IFuncMetadata[g] = attachments
		g.Linkage = s.linkage
		g.Preemption = s.preemption
		g.Visibility = s.visibility
	case nil:
		if it.kind != tMetadata || isDigit(p.source[it.start+1]) {
			return
		}
		p.seek(it.start)
		p.namedMetadata()
	default:
		return
	}
	p.finish(it)
}

func (p *parser) indirect(it *item, target *constant.Constant, own **types.PointerType, partition *string) symbol {
	p.seek(it.resume)
	s := p.symbol()
	if !p.acceptWord("ifunc") {
		p.expectWord("alias")
	}
	named := p.anyType()
	p.expect(',')
	start := p.start
	if p.atType() {
		*target = p.typedConstant()
	} else {
		*target = p.expression()
	}
	pointer, ok := (*target).Type().(*types.PointerType)
	if !ok {
		p.failAt(start, "the target must be a pointer")
	}
	t := p.pointerTo(named, pointer.AddrSpace)
	p.settle(own, t)
	p.checkType(it.start, t, *own)
	p.extra.ValueTypes[it.global] = named
	if p.kind == ',' && p.peek().kind != tMetadata {
		p.next()
		p.expectWord("partition")
		*partition = p.stringLiteral()
	}
	return s
}

func (p *parser) functionHead(f *ir.Func) {
	defining := p.take(tWord, "").text == "define"
	if !defining {
		p.funcAttachments(f)
	}
	s := p.symbol()
	f.Linkage = s.linkage
	f.Preemption = s.preemption
	f.Visibility = s.visibility
	f.DLLStorageClass = s.dllStorage
	f.CallingConv = p.callingConv()
	f.ReturnAttrs = p.returnAttrList()
	start := p.start
	sig := &types.FuncType{RetType: p.anyType()}
	p.checkResult(start, sig.RetType)
	p.take(tGlobal, "the name of a function")
	p.expect('(')
	for p.more(')', sig.Params == nil) {
		sig.Variadic = p.accept(tEllipsis)
		if sig.Variadic {
			p.expect(')')
			break
		}
		// The body's parser enters the names, and finds them by this offset.
		param := &ir.Param{Typ: p.valueType(), Attrs: p.paramAttrList(), LocalIdent: ir.LocalIdent{LocalID: noName}}
		if p.kind == tLocal {
			if defining {
				param.LocalID = int64(p.start)
			}
			p.next()
		}
		f.Params = append(f.Params, param)
		sig.Params = append(sig.Params, param.Typ)
	}
	f.UnnamedAddr = unnamedAddrs.optional(&p.lexer)
	f.AddrSpace = p.space(p.programSpace)
	f.Sig = sig
	f.Typ = p.pointerTo(sig, f.AddrSpace)
	if !defining {
		irx.Number(f)
	}
}

// noName is the offset of the name of a parameter that has none.
const noName = -1

func (p *parser) functionTail(f *ir.Func) {
	for {
		f.FuncAttrs = append(f.FuncAttrs, p.funcAttrList()...)
		switch {
		case p.acceptWord("section"):
			f.Section = p.stringLiteral()
		case p.acceptWord("partition"):
			f.Partition = p.stringLiteral()
		case p.is("comdat"):
			f.Comdat = p.comdat(f.GlobalName)
		case p.acceptWord("align"):
			f.Align = p.alignment()
		case p.acceptWord("gc"):
			f.GC = p.stringLiteral()
		case p.acceptWord("prefix"):
			f.Prefix = p.typedConstant()
		case p.acceptWord("prologue"):
			f.Prologue = p.typedConstant()
		case p.acceptWord("personality"):
			f.Personality = p.typedConstant()
		default:
			return
		}
	}
}

// useListOrder reads a uselistorder directive and drops it: llir has no use
// lists, and their order has no bearing on what a module means.
func (p *parser) useListOrder() {
	if p.acceptWord("uselistorder_bb") {
		p.take(tGlobal, "a function")
		p.expect(',')
		p.take(tLocal, "a label")
	} else {
		p.expectWord("uselistorder")
		p.typedValue()
	}
	p.expect(',')
	p.expect('{')
	for first := true; p.more('}', first); first = false {
		p.natural(math.MaxUint32)
	}
}
