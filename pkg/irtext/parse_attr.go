package irtext

import (
	"math"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/pkg/irx"
)

// atAttr reports whether an attribute starts at the current token.
func (p *parser) atAttr() bool {
	if p.kind != tWord {
		return p.kind == tString
	}
	return p.meaning().isAttr
}

func (p *parser) attr() irx.Attr {
	a := irx.Attr{Name: p.text, Quoted: p.kind == tString}
	p.next()
	switch {
	case a.Quoted:
		if p.accept('=') {
			a.Args = p.stringLiteral()
		}
	case a.Name == "align" || a.Name == "alignstack":
		parenthesized := p.accept('(')
		p.accept('=') // as in a group
		a.Args = strconv.FormatUint(uint64(p.alignment()), 10)
		if parenthesized {
			p.expect(')')
		}
	case p.kind != '(':
	case typeAttrs[a.Name]:
		p.next()
		a.Type = p.anyType()
		p.expect(')')
	case a.Name == "range":
		p.next()
		a.Type = p.valueType()
		a.Args = p.take(tInt, "a lower bound").text
		p.expect(',')
		a.Args += ", " + p.take(tInt, "an upper bound").text
		p.expect(')')
	case a.Name == "allocsize" || a.Name == "vscale_range":
		a.Args = p.parenthesized(",")
	default:
		a.Args = p.parenthesized(", ")
	}
	return a
}

// parenthesized returns the text between two parentheses, spaced as LLVM does.
func (p *parser) parenthesized(comma string) string {
	p.expect('(')
	start := p.start
	text := p.spelling[:0]
	for depth, previous := 0, kind('('); depth > 0 || p.kind != ')'; p.next() {
		if previous == tInt && p.kind != ',' && p.kind != ')' {
			p.expected("',' or ')'")
		}
		if previous != '(' && previous != ',' && p.kind != ',' && p.kind != ')' && p.kind != ':' {
			text = append(text, ' ')
		}
		previous = p.kind
		switch p.kind {
		case ',':
			text = append(text, comma...)
			continue
		case '(':
			depth++
		case ')':
			depth--
		case tWord, tLabel, tInt, tString, tSummary, ':', '|':
		default:
			p.expected("')'")
		}
		text = append(text, p.raw()...)
	}
	written := p.source[start:p.start]
	p.next()
	if written == string(text) {
		p.spelling = text
		return written
	}
	return string(text)
}

func (p *parser) alignment() ir.Align {
	start := p.start
	n := p.natural(1 << 32)
	if n == 0 || n&(n-1) != 0 {
		p.failAt(start, "an alignment is a power of two")
	}
	return ir.Align(n)
}

// attrList reads the attributes of a parameter or result. Lists that are
// spelled alike share one slice.
func attrList[A any](p *parser, seen map[string][]A, wrap func(irx.Attr) A) []A {
	if !p.atAttr() {
		return nil
	}
	start := p.start
	// A list that was seen before, and that a local follows, need not be read again.
	const longest = 100
	ahead := p.source[start:min(start+longest, len(p.source))]
	if end := strings.IndexByte(ahead, '%'); end > 0 && ahead[end-1] == ' ' {
		if list := seen[ahead[:end-1]]; list != nil {
			p.seek(start + end - 1)
			return list
		}
	}
	p.attrStack = p.attrStack[:0]
	for len(p.attrStack) == 0 || p.atAttr() {
		p.attrStack = append(p.attrStack, p.attr())
	}
	spelling := p.source[start:p.previousEnd]
	list := seen[spelling]
	if list == nil {
		list = make([]A, len(p.attrStack))
		for i, a := range p.attrStack {
			list[i] = wrap(a)
		}
		seen[spelling] = list
	}
	return list
}

func (p *parser) paramAttrList() []ir.ParamAttribute {
	return attrList(p, p.paramAttrs, func(a irx.Attr) ir.ParamAttribute { return a })
}

func (p *parser) returnAttrList() []ir.ReturnAttribute {
	return attrList(p, p.returnAttrs, func(a irx.Attr) ir.ReturnAttribute { return a })
}

// funcAttrList reads the attributes of a function, call or variable. In a body,
// a word on the next line starts a misspelt instruction and is left alone.
func (p *parser) funcAttrList() (list []ir.FuncAttribute) {
	for {
		switch {
		case p.kind == tHash && p.text == "":
			spelling := p.raw()
			group := p.groups.get(p.name)
			p.next()
			if group == nil {
				continue // LLVM, too, takes it to be empty
			}
			if list != nil {
				list = append(list, group)
			} else {
				list = p.funcAttrs[spelling]
				if list == nil {
					list = []ir.FuncAttribute{group}
					p.funcAttrs[spelling] = list
				}
			}
		case p.atAttr() && !p.is("align") && (p.function == nil || p.onSameLine()):
			list = append(list, p.attr())
		default:
			return list
		}
	}
}

// attrGroup reads what follows "attributes".
func (p *parser) attrGroup() {
	group := p.groups.get(p.take(tHash, "the number of an attribute group").name)
	p.expect('=')
	p.expect('{')
	group.FuncAttrs = nil // as in LLVM, the last definition counts
	for p.atAttr() {
		group.FuncAttrs = append(group.FuncAttrs, p.attr())
	}
	p.expect('}')
}

func (p *parser) callingConv() enum.CallingConv {
	number, numbered := strings.CutPrefix(p.text, "cc")
	switch {
	case p.kind != tWord:
		return 0
	case p.acceptWord("cc"):
		return enum.CallingConv(p.natural(math.MaxUint16))
	case numbered && number != "" && isDigit(number[0]):
		p.kind = tInt
		p.text = number
		return enum.CallingConv(p.natural(math.MaxUint16))
	case p.acceptWord("riscv_vls_cc"):
		length := "128"
		if p.kind == '(' {
			length = p.parenthesized(",")
		}
		return callingConvs["riscv_vls_cc("+length+")"]
	case p.acceptWord("ccc"):
		return 0
	}
	return callingConvs.optional(&p.lexer)
}
