package irtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// item is one top-level definition, declaration or directive.
type item struct {
	kind       kind // of its first token
	done       bool
	start, end int
	resume     int // where the next stage starts
	global     constant.Constant
	instStarts []int32
}

// skim finds the items and defines their names. It looks at no more than
// brackets, strings and comments inside them.
func (r *reader) skim() {
	l := &lexer{source: r.input}
	if header, ok := strings.CutPrefix(r.input, "; ModuleID = '"); ok {
		r.extra.ID = strings.TrimSuffix(strings.TrimSpace(firstLine(header)), "'")
	}
	var unnamedFunc *ir.Func
	var marks braceMarks
	l.next()
	for l.kind != tEnd && r.ctx.Err() == nil {
		first := l.token
		switch l.kind {
		case '{':
			r.skipBraces(l, &marks)
		case '(', '[':
			r.skipBrackets(l)
		case '*':
			r.typed = !r.onlyOpaque
		}
		l.next()
		switch {
		case first.kind == tGlobal && unnamedFunc != nil:
			unnamedFunc.GlobalName = first.text
			r.globals.defineInOrder(l, first, '@', unnamedFunc)
			unnamedFunc = nil
		case first.kind == tWord && opensItem(first.text, l):
			it := r.addItem(first)
			if first.text == "define" || first.text == "declare" {
				unnamedFunc = &ir.Func{Parent: r.module}
				it.global = unnamedFunc
				r.module.Funcs = append(r.module.Funcs, unnamedFunc)
			} else if first.text == "attributes" && l.kind == tHash {
				r.declareGroup(l)
			}
		case first.kind.isName() && l.kind == '=':
			l.next()
			r.declare(l, first, r.addItem(first))
		case len(r.items) == 0:
			l.seek(first.start)
			l.expected("a definition or declaration")
		}
	}
}

// isName reports whether a token of this kind can name an item.
func (k kind) isName() bool {
	return k == tLocal || k == tGlobal || k == tComdat || k == tMetadata || k == tSummary
}

func opensItem(word string, after *lexer) bool {
	switch word {
	case "define", "declare", "attributes", "source_filename", "module", "uselistorder", "uselistorder_bb":
		return true
	}
	return word == "target" && after.kind != '('
}

func (r *reader) addItem(first token) *item {
	if n := len(r.items); n > 0 {
		r.items[n-1].end = first.start
	}
	if len(r.items) == cap(r.items) {
		r.items = slices.Grow(r.items, len(r.items)) // append would grow in smaller steps, and leave more garbage
	}
	r.items = append(r.items, item{kind: first.kind, start: first.start, end: len(r.input)})
	return &r.items[len(r.items)-1]
}

var skimStops = func() (table [256]bool) {
	for _, c := range `(){}[]";/*` {
		table[c] = true
	}
	return table
}()

// skipBrackets extends the current token, an opening bracket, past its partner.
func (r *reader) skipBrackets(l *lexer) {
	source, at := l.source, l.end
	for depth := 1; depth > 0 && at < len(source); at++ {
		for at < len(source)-1 && !skimStops[source[at]] {
			at++
		}
		switch source[at] {
		case '(', '{', '[':
			depth++
		case ')', '}', ']':
			depth--
		case '*':
			r.typed = !r.onlyOpaque
		default:
			at = l.textEnd(at)
		}
	}
	l.end = at
}

// braceStops are the bytes that matter between braces.
const braceStops = `{}";/*`

// braceMarks holds the offset at which each of braceStops was last found.
type braceMarks [len(braceStops)]int

// skipBraces is skipBrackets for the bodies of functions, which are most of a
// file. Its stops are so rare there that a vectorized search for each is quicker.
func (r *reader) skipBraces(l *lexer, marks *braceMarks) {
	source, at := l.source, l.end
	for depth := 1; depth > 0 && at < len(source); at++ {
		for n := range marks {
			if marks[n] < at {
				marks[n] = len(source) - 1
				if ahead := strings.IndexByte(source[at:], braceStops[n]); ahead >= 0 {
					marks[n] = at + ahead
				}
			}
		}
		at = slices.Min(marks[:])
		switch source[at] {
		case '{':
			depth++
		case '}':
			depth--
		case '*':
			r.typed = !r.onlyOpaque
			marks[len(marks)-1] = len(source) - 1
		default:
			at = l.textEnd(at)
		}
	}
	l.end = at
}

// textEnd returns the offset of the last byte of the string or comment that opens at an offset, if one does.
func (l *lexer) textEnd(at int) int {
	switch l.source[at] {
	case '"':
		return at + 1 + strings.IndexByte(l.source[at+1:], '"')
	case ';', '/':
		return l.commentEnd(at) - 1
	}
	return at
}

func (r *reader) declareGroup(l *lexer) {
	group := &ir.AttrGroupDef{ID: l.number}
	if r.groups.put(l.name, group) {
		r.module.AttrGroupDefs = append(r.module.AttrGroupDefs, group)
	}
}

// declare makes the shell for "name = ...". The lexer stands after the sign.
func (r *reader) declare(l *lexer, name token, it *item) {
	it.resume = l.start
	switch m := r.module; name.kind {
	case tLocal:
		r.declareStruct(*l, name)
	case tComdat:
		m.ComdatDefs = append(m.ComdatDefs, &ir.ComdatDef{Name: name.text})
		r.comdats.define(l, name, '$', m.ComdatDefs[len(m.ComdatDefs)-1])
	case tGlobal:
		it.global = r.declareGlobal(*l, ir.GlobalIdent{GlobalName: name.text})
		r.globals.defineInOrder(l, name, '@', it.global)
	case tMetadata:
		if name.text != "" {
			return
		}
		var def metadata.Definition
		distinct := l.acceptWord("distinct")
		if id := metadata.MetadataID(name.number); l.kind == '!' {
			def = &metadata.Tuple{MetadataID: id, Distinct: distinct}
		} else {
			def = &irx.Node{MetadataID: id, Distinct: distinct}
		}
		r.metadata.define(l, name, '!', def)
		m.MetadataDefs = append(m.MetadataDefs, def)
	}
}

// declareStruct does nothing for a mere synonym, such as %T = type i32.
func (r *reader) declareStruct(l lexer, name token) {
	if !l.acceptWord("type") || !l.is("opaque") && l.kind != '{' && (l.kind != '<' || l.peek().kind != '{') {
		return
	}
	t := &types.StructType{TypeName: name.text}
	if name.text == "" {
		t.TypeName = strconv.FormatInt(name.number, 10)
	} else if strings.Trim(name.text, "0123456789") == "" {
		t.TypeName = `"` + name.text + `"`
	}
	r.types.define(&l, name, '%', t)
	r.module.TypeDefs = append(r.module.TypeDefs, t)
}

func (r *reader) declareGlobal(l lexer, ident ir.GlobalIdent) constant.Constant {
	m := r.module
	for ; (l.kind == tWord || l.kind == '(' || l.kind == ')') && !l.is("global") && !l.is("constant"); l.next() {
		if l.is("alias") {
			m.Aliases = append(m.Aliases, &ir.Alias{GlobalIdent: ident})
			return m.Aliases[len(m.Aliases)-1]
		}
		if l.is("ifunc") {
			m.IFuncs = append(m.IFuncs, &ir.IFunc{GlobalIdent: ident})
			return m.IFuncs[len(m.IFuncs)-1]
		}
	}
	m.Globals = append(m.Globals, &ir.Global{GlobalIdent: ident})
	return m.Globals[len(m.Globals)-1]
}
