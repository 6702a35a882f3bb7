package irtext

import (
	"math"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

const (
	maxIntWidth = 1 << 23
	maxSpace    = 1<<24 - 1
)

// derivedKey identifies an integer, pointer, vector or array type.
type derivedKey struct {
	form byte // 'i', '*', '<', 'v' for a scalable vector, or '['
	n    uint64
	elem types.Type
}

// derive returns the module's one copy of a type.
func (p *parser) derive(form byte, n uint64, elem types.Type) types.Type {
	key := derivedKey{form, n, elem}
	t := p.derivedSeen[key]
	if t != nil {
		return t
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	t = p.derived[key]
	if t == nil {
		switch form {
		case 'i':
			t = irx.IntType(int(n))
		case '*':
			t = &types.PointerType{ElemType: elem, AddrSpace: types.AddrSpace(n)}
		case '[':
			t = types.NewArray(n, elem)
		default:
			t = &types.VectorType{Scalable: form == 'v', Len: n, ElemType: elem}
		}
	}
	p.derived[key] = t
	p.derivedSeen[key] = t
	return t
}

// pointerTo returns a pointer type in the dialect of the file.
func (p *parser) pointerTo(elem types.Type, space types.AddrSpace) *types.PointerType {
	if !p.typed {
		return irx.Ptr(space)
	}
	return p.derive('*', uint64(space), elem).(*types.PointerType)
}

// valueType reads a type that a value can have.
func (p *parser) valueType() types.Type {
	start := p.start
	t := p.anyType()
	switch t.(type) {
	case *types.VoidType, *types.FuncType:
		p.failAt(start, "no value has the type %s", irx.TypeString(t))
	}
	return t
}

func (p *parser) anyType() types.Type {
	depth := p.depth
	t := p.baseType()
	for p.kind == '*' || p.kind == '(' || p.is("addrspace") {
		p.nest()
		if p.kind == '(' {
			t = p.funcType(t)
			continue
		}
		if !isMember(t) && !types.IsFunc(t) {
			p.fail("there are no pointers to %s", irx.TypeString(t))
		}
		t = p.pointerTo(t, p.space(0))
		p.expect('*')
	}
	p.depth = depth
	return t
}

// isMember reports whether t can be stored inside an array or struct.
func isMember(t types.Type) bool {
	switch t.(type) {
	case *types.VoidType, *types.FuncType, *types.LabelType, *types.MetadataType, *types.TokenType:
		return false
	}
	return true
}

func (p *parser) memberType() types.Type {
	p.nest()
	start := p.start
	t := p.anyType()
	if !isMember(t) {
		p.failAt(start, "%s cannot be part of another type", irx.TypeString(t))
	}
	p.unnest()
	return t
}

func keywordType(word string) types.Type {
	switch word {
	case "i1":
		return types.I1
	case "i8":
		return types.I8
	case "i16":
		return types.I16
	case "i32":
		return types.I32
	case "i64":
		return types.I64
	case "void":
		return types.Void
	case "half":
		return types.Half
	case "bfloat":
		return irx.BFloat
	case "float":
		return types.Float
	case "double":
		return types.Double
	case "x86_fp80":
		return types.X86_FP80
	case "fp128":
		return types.FP128
	case "ppc_fp128":
		return types.PPC_FP128
	case "x86_mmx":
		return types.MMX
	case "x86_amx":
		return irx.AMX
	case "label":
		return types.Label
	case "metadata":
		return types.Metadata
	case "token":
		return types.Token
	}
	return nil
}

func isIntType(word string) bool {
	return len(word) > 1 && word[0] == 'i' && isDigit(word[1]) && strings.Trim(word[1:], "0123456789") == ""
}

// atType reports whether a type starts at the current token.
func (p *parser) atType() bool {
	switch p.kind {
	case tLocal, '[', '<', '{':
		return true
	}
	return p.kind == tWord && (keywordType(p.text) != nil || isIntType(p.text) || p.text == "ptr" || p.text == "target")
}

func (p *parser) baseType() types.Type {
	switch p.kind {
	case tWord:
		return p.wordType()
	case tLocal:
		name := p.take(tLocal, "")
		if t := p.types.get(name.name); t != nil {
			return t
		}
		p.missing(name, '%')
		return &types.StructType{TypeName: name.spelled('%')[1:], Opaque: true}
	case '[':
		p.next()
		n := p.natural(math.MaxUint64)
		p.expectWord("x")
		elem := p.memberType()
		p.expect(']')
		return p.derive('[', n, elem)
	case '<':
		p.next()
		if p.kind != '{' {
			return p.vectorType()
		}
		t := &types.StructType{Packed: true, Fields: p.structFields()}
		p.expect('>')
		return t
	case '{':
		return &types.StructType{Fields: p.structFields()}
	}
	p.expected("a type")
	return nil
}

func (p *parser) wordType() types.Type {
	t := keywordType(p.text)
	switch {
	case t != nil:
	case p.text == "ptr":
		if p.typed {
			p.metOpaque.Store(true)
			p.fail("an opaque pointer among typed ones")
		}
		p.next()
		return irx.Ptr(p.space(0))
	case p.text == "target":
		return p.targetType()
	case isIntType(p.text):
		width, _ := strconv.ParseUint(p.text[1:], 10, 64)
		if width == 0 || width > maxIntWidth {
			p.fail("an integer has from 1 to %d bits", maxIntWidth)
		}
		t = p.derive('i', width, nil)
	default:
		p.expected("a type")
	}
	p.next()
	return t
}

func (p *parser) vectorType() types.Type {
	form := byte('<')
	if p.acceptWord("vscale") {
		form = 'v'
		p.expectWord("x")
	}
	start := p.start
	n := p.natural(math.MaxUint32)
	p.expectWord("x")
	elem := p.memberType()
	switch elem.(type) {
	case *types.IntType, *types.FloatType, *types.PointerType, *irx.TargetType:
	default:
		p.failAt(start, "a vector cannot hold %s", irx.TypeString(elem))
	}
	if n == 0 {
		p.failAt(start, "a vector has at least one element")
	}
	p.expect('>')
	return p.derive(form, n, elem)
}

func (p *parser) structFields() (fields []types.Type) {
	p.expect('{')
	for p.more('}', fields == nil) {
		fields = append(fields, p.memberType())
	}
	return fields
}

func (p *parser) checkResult(offset int, t types.Type) {
	if !isMember(t) && !types.IsVoid(t) && !types.IsToken(t) {
		p.failAt(offset, "a function cannot return %s", irx.TypeString(t))
	}
}

func (p *parser) funcType(result types.Type) *types.FuncType {
	p.checkResult(p.start, result)
	sig := &types.FuncType{RetType: result}
	p.expect('(')
	for p.more(')', sig.Params == nil) {
		sig.Variadic = p.accept(tEllipsis)
		if sig.Variadic {
			p.expect(')')
			break
		}
		sig.Params = append(sig.Params, p.valueType())
	}
	return sig
}

func (p *parser) targetType() types.Type {
	p.nest()
	p.next()
	p.expect('(')
	t := &irx.TargetType{TypeName: p.stringLiteral()}
	for p.more(')', false) {
		if p.kind == tInt || t.Ints != nil {
			t.Ints = append(t.Ints, p.natural(math.MaxUint32))
		} else {
			t.Types = append(t.Types, p.anyType())
		}
	}
	p.unnest()
	return t
}

// space reads an optional addrspace(N).
func (p *parser) space(otherwise types.AddrSpace) (space types.AddrSpace) {
	if !p.acceptWord("addrspace") {
		return otherwise
	}
	p.expect('(')
	if p.kind == tString {
		space = p.namedSpace()
	} else {
		space = types.AddrSpace(p.natural(maxSpace))
	}
	p.expect(')')
	return space
}

// namedSpace reads the name that the data layout gives to a space, as in p1(global):64:64.
func (p *parser) namedSpace() types.AddrSpace {
	start := p.start
	name := p.stringLiteral()
	if name == "A" || name == "G" || name == "P" {
		return layoutSpace(p.module.DataLayout, name)
	}
	before, _, found := strings.Cut(p.module.DataLayout, "("+name+")")
	if !found {
		p.failAt(start, "the data layout names no address space %q", name)
	}
	digits := before[len(strings.TrimRight(before, "0123456789")):]
	space, _ := strconv.ParseUint(digits, 10, 24)
	return types.AddrSpace(space)
}

// layoutSpace returns the address space that a data layout gives to allocas
// (A), globals (G) or the program (P).
func layoutSpace(layout, letter string) types.AddrSpace {
	_, rest, _ := strings.Cut("-"+layout, "-"+letter)
	digits, _, _ := strings.Cut(rest, "-")
	space, _ := strconv.ParseUint(digits, 10, 24)
	return types.AddrSpace(space)
}

// typeDefinition reads what follows "%name =".
func (p *parser) typeDefinition(name token) {
	p.expectWord("type")
	shell, _ := p.types.get(name.name).(*types.StructType)
	if shell != nil && p.acceptWord("opaque") {
		shell.Opaque = true
		return
	}
	t := p.anyType()
	if literal, ok := t.(*types.StructType); ok && shell != nil && literal.TypeName == "" {
		shell.Packed = literal.Packed
		shell.Fields = literal.Fields
	} else {
		p.types.define(&p.lexer, name, '%', t)
	}
}

// checkStructs applies the limit on nesting to structs that hold each other by
// name, which also rules out a struct that holds itself.
func (r *reader) checkStructs() {
	heights := map[*types.StructType]int{}
	var height func(t types.Type, depth int) int
	height = func(t types.Type, depth int) int {
		if depth > MaxNesting {
			return depth
		}
		switch t := t.(type) {
		case *types.ArrayType:
			return 1 + height(t.ElemType, depth+1)
		case *types.StructType:
			if heights[t] == 0 {
				heights[t] = MaxNesting + 1 // what it is if its fields lead back to it
				tallest := 0
				for _, field := range t.Fields {
					tallest = max(tallest, height(field, depth+1))
				}
				heights[t] = 1 + tallest
			}
			return heights[t]
		}
		return 0
	}
	l := &lexer{source: r.input}
	for _, it := range r.items {
		if it.kind != tLocal {
			continue
		}
		l.seek(it.start)
		if height(r.types.get(l.name), 0) > MaxNesting {
			l.fail("%s holds itself, or nests deeper than %d levels", l.spelled('%'), MaxNesting)
		}
	}
}
