package irtext

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/pkg/irx"
)

// body is the state of the function that a parser is reading.
type body struct {
	function   *ir.Func
	locals     table[value.Value]
	view       irx.View
	insts      []ir.Instruction
	instStarts []int32

	forwards     []*forward
	forwardStore slab[forward]
	unresolved   []irx.Inst // the users of forwards
	predComments []predComment
}

// forward stands in for a local that is used ahead of its definition.
type forward struct {
	name     token
	typ      types.Type
	resolved value.Value
}

func (f *forward) Type() types.Type { return f.typ }
func (f *forward) Ident() string    { return f.name.spelled('%') }
func (f *forward) String() string   { return f.Ident() }

// predComment is the list after "; preds = " on the line of a label.
type predComment struct {
	block *ir.Block
	list  string
}

func (p *parser) typedValue() value.Value { return p.value(p.valueType()) }

// value reads an operand of type t.
func (p *parser) value(t types.Type) value.Value {
	if types.IsMetadata(t) {
		return &metadata.Value{Value: p.metadataField()}
	}
	if p.kind == tLocal && p.function != nil {
		v := p.locals.get(p.name)
		if v == nil {
			p.forwards = append(p.forwards, p.forwardStore.hold(forward{name: p.token, typ: t}))
			v = p.forwards[len(p.forwards)-1]
		} else {
			p.checkLocal(p.token, v, t)
		}
		p.next()
		return v
	}
	return p.constant(t)
}

func (p *parser) checkLocal(name token, v value.Value, want types.Type) {
	if have := v.Type(); have != want && !irx.Equal(have, want) {
		p.failAt(name.start, "%s has type %s, not %s", name.spelled('%'), irx.TypeString(have), irx.TypeString(want))
	}
}

// label reads "label %name".
func (p *parser) label() value.Value {
	p.expectWord("label")
	return p.value(types.Label)
}

// functionBody reads the blocks of f, and returns where each instruction starts.
func (p *parser) functionBody(f *ir.Func, start int) []int32 {
	p.function = f
	p.instStarts = p.instStarts[:0]
	p.forwards = p.forwards[:0]
	p.unresolved = p.unresolved[:0]
	p.predComments = p.predComments[:0]
	p.locals.reset()
	for _, param := range f.Params {
		name := lexer{source: p.source, token: token{name: name{number: nextNumber}, start: start}}
		if param.LocalID != noName {
			name.seek(int(param.LocalID))
		}
		param.LocalName = name.text
		p.locals.defineInOrder(&p.lexer, name.token, '%', param)
	}
	p.expect('{')
	for len(f.Blocks) == 0 || p.kind != '}' && !p.is("uselistorder") {
		f.Blocks = append(f.Blocks, p.block())
	}
	for p.is("uselistorder") {
		p.useListOrder()
	}
	p.expect('}')
	p.resolveForwards()
	p.keepPredOrders()
	if p.keepLabels {
		p.mutex.Lock()
		p.labels[f] = p.locals.clone()
		p.mutex.Unlock()
	}
	irx.Number(f)
	p.function = nil
	return slices.Clone(p.instStarts)
}

// unnamed is the name of a value that has none written, at the current token.
func (p *parser) unnamed() token { return token{name: name{number: nextNumber}, start: p.start} }

func (p *parser) block() *ir.Block {
	block := &ir.Block{Parent: p.function}
	label := p.unnamed()
	if p.kind == tLabel {
		label = p.take(tLabel, "")
		_, list, _ := strings.Cut(p.source[p.previousEnd:p.start], "; preds = ")
		if strings.Contains(list, ",") {
			p.predComments = append(p.predComments, predComment{block, firstLine(list)})
		}
	}
	block.LocalName = label.text
	p.locals.defineInOrder(&p.lexer, label, '%', block)
	p.insts = p.insts[:0]
	for block.Term == nil {
		if p.ctx.Err() != nil {
			p.fail("cancelled")
		}
		inst := p.statement()
		if p.view.Op.IsTerminator() {
			block.Term = inst.(ir.Terminator)
		} else {
			p.insts = append(p.insts, inst.(ir.Instruction))
		}
	}
	block.Insts = slices.Clone(p.insts)
	return block
}

// statement reads an instruction with its name and attachments, and leaves it in p.view.
func (p *parser) statement() irx.Inst {
	result := p.unnamed()
	named := p.kind == tLocal
	forwards := len(p.forwards)
	p.instStarts = append(p.instStarts, int32(p.start))
	if named {
		result = p.token
		p.next()
		p.expect('=')
	}
	inst, flags := p.instruction()
	view := &p.view
	view.Decode(inst)
	view.SetFlags(flags)
	p.trailingAttachments(view.Metadata)
	if len(p.forwards) > forwards {
		p.unresolved = append(p.unresolved, inst)
	}
	if view.HasResult() {
		view.Ident.LocalName = result.text
		p.locals.defineInOrder(&p.lexer, result, '%', inst.(value.Value))
	} else if named {
		p.failAt(result.start, "this %s has no result to name", view.Op)
	}
	return inst
}

func (p *parser) resolveForwards() {
	for _, f := range p.forwards {
		f.resolved = p.locals.get(f.name.name)
		if f.resolved == nil {
			p.failAt(f.name.start, "%s is not defined", f.Ident())
		}
		p.checkLocal(f.name, f.resolved, f.typ)
	}
	resolve := func(v value.Value) value.Value {
		if f, ok := v.(*forward); ok {
			return f.resolved
		}
		return v
	}
	for _, inst := range p.unresolved {
		p.view.Decode(inst)
		for _, slot := range p.view.Operands {
			*slot = irx.MapWrapped(resolve(*slot), resolve)
		}
		for _, slot := range p.view.Targets {
			*slot = resolve(*slot)
		}
	}
}

// keepPredOrders remembers the order of each "; preds =" comment for the writer.
func (p *parser) keepPredOrders() {
	for _, comment := range p.predComments {
		order := make([]*ir.Block, 0, 1+strings.Count(comment.list, ","))
		_ = attempt(func() { // a comment may hold anything
			names := lexer{source: comment.list}
			names.next()
			for ; names.kind == tLocal; names.accept(',') {
				if pred, ok := p.locals.get(names.take(tLocal, "").name).(*ir.Block); ok {
					order = append(order, pred)
				}
			}
		})
		p.view.Decode(comment.block.Term)
		fields := extra.Of(*p.view.Metadata)
		fields.PredOrder = order
		extra.Set(p.view.Metadata, fields)
	}
}
