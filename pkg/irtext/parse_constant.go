package irtext

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

func (p *parser) typedConstant() constant.Constant {
	p.nest()
	c := p.constant(p.valueType())
	p.unnest()
	return c
}

// constant reads a constant of type t.
func (p *parser) constant(t types.Type) constant.Constant {
	start := p.start
	var c constant.Constant
	switch p.kind {
	case tInt, tFloat:
		return p.literal(t)
	case tGlobal:
		c = p.global(t)
	case '[', '<', '{':
		return p.aggregate(t)
	case tWord:
		c = p.wordConstant(t)
	default:
		p.expected("a value of type " + irx.TypeString(t))
	}
	p.checkType(start, c.Type(), t)
	return c
}

func (p *parser) checkType(offset int, have, want types.Type) {
	if have != want && !irx.Equal(have, want) {
		p.failAt(offset, "this value has type %s, not %s", irx.TypeString(have), irx.TypeString(want))
	}
}

// global reads the name of a global. One that is not defined, or whose own
// head is faulty or yet to be read, is taken to have type t.
func (p *parser) global(t types.Type) constant.Constant {
	name := p.take(tGlobal, "a global")
	pointer, _ := t.(*types.PointerType)
	switch g := p.globals.get(name.name).(type) {
	case *ir.Func:
		if g.Typ != nil {
			return g
		}
	case *ir.Global:
		if g.Typ != nil {
			return g
		}
	case *ir.Alias:
		if p.settle(&g.Typ, pointer) {
			return g
		}
	case *ir.IFunc:
		if p.settle(&g.Typ, pointer) {
			return g
		}
	}
	p.missing(name, '@')
	return irx.Poison(t)
}

// settle gives an alias the type of its first use, if that precedes its definition.
func (p *parser) settle(slot **types.PointerType, t *types.PointerType) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if *slot == nil {
		*slot = t
	}
	return *slot != nil
}

type literalKey struct {
	t    types.Type
	text string
}

type recentLiteral struct {
	literalKey
	constant constant.Constant
}

// literal reads a number, true or false.
func (p *parser) literal(t types.Type) constant.Constant {
	key := literalKey{t, p.text}
	recent := &p.recentLiterals[quickHash(p.text)]
	if recent.text == key.text && recent.t == t {
		p.next()
		return recent.constant
	}
	c := p.literals[key]
	if c == nil {
		_, isInt := t.(*types.IntType)
		switch float, isFloat := t.(*types.FloatType); {
		case isInt && p.kind != tFloat:
			c = irx.FromBits(t, p.intBits(irx.ScalarBits(t)))
		case isFloat && p.kind == tFloat:
			c = irx.FromBits(t, p.floatBits(float))
		default:
			p.expected("a value of type " + irx.TypeString(t))
		}
		p.literals[key] = c
	}
	*recent = recentLiteral{key, c}
	p.next()
	return c
}

func isHexInt(word string) bool {
	return strings.HasPrefix(word, "u0x") || strings.HasPrefix(word, "s0x")
}

func (p *parser) intBits(width int) arith.Int {
	if small, err := strconv.ParseInt(p.text, 10, 64); err == nil {
		return arith.Sint(width, small)
	}
	if width == 1 && (p.text == "true" || p.text == "false") {
		return arith.Bool(p.text == "true")
	}
	digits, base := p.text, 10
	if isHexInt(digits) {
		digits = digits[3:]
		base = 16
	}
	v, ok := new(big.Int).SetString(digits, base)
	if !ok {
		p.expected("a value of type i" + strconv.Itoa(width))
	}
	if p.text[0] == 's' && v.Sign() > 0 { // its highest set bit is the sign
		return arith.FromBig(v.BitLen(), v).SExt(width)
	}
	return arith.FromBig(width, v)
}

var hexFloatLetters = map[types.FloatKind]byte{
	types.FloatKindHalf: 'H', irx.FloatKindBFloat: 'R',
	types.FloatKindX86_FP80: 'K', types.FloatKindFP128: 'L', types.FloatKindPPC_FP128: 'M',
}

func (p *parser) floatBits(t *types.FloatType) arith.Int {
	digits, isHex := strings.CutPrefix(p.text, "0x")
	var double arith.Int
	switch {
	case !isHex:
		v, _ := strconv.ParseFloat(digits, 64) // out of range is an infinity, as in LLVM
		double = arith.Double.Bits(v)
	case digits != "" && digits[0] == hexFloatLetters[t.Kind]:
		return p.rawFloatBits(t, digits[1:])
	default:
		double = arith.Uint(64, p.hexWord(digits))
	}
	kind, ok := irx.KindOf(t)
	if !ok {
		p.fail("a constant of type %s is written 0x%c...", irx.TypeString(t), hexFloatLetters[t.Kind])
	}
	bits := arith.Double.Respell(double, kind.Format)
	if !kind.Format.Respell(bits, arith.Double).Eq(double) {
		p.fail("%s is not exactly a %s", p.text, irx.TypeString(t))
	}
	return bits
}

func (p *parser) rawFloatBits(t *types.FloatType, digits string) arith.Int {
	width := irx.ScalarBits(t)
	switch {
	case width == 16 && len(digits) <= 4:
		return arith.Uint(width, p.hexWord(digits))
	case len(digits) != width/4:
		p.fail("a constant of type %s has %d hexadecimal digits", irx.TypeString(t), width/4)
	case width == 80:
		return irx.FromWords(width, p.hexWord(digits[:4]), p.hexWord(digits[4:]))
	}
	return irx.FromWords(width, p.hexWord(digits[16:]), p.hexWord(digits[:16]))
}

func (p *parser) hexWord(digits string) uint64 {
	word, err := strconv.ParseUint(digits, 16, 64)
	if err != nil {
		p.expected("a floating-point constant of the stated type")
	}
	return word
}

func (p *parser) aggregate(t types.Type) constant.Constant {
	start := p.start
	closer := p.kind + 2 // in ASCII, for each of < [ {
	p.next()
	packed := closer == '>' && types.IsStruct(t) && p.accept('{')
	if packed {
		closer = '}'
	}
	var length uint64
	fits := false
	switch t := t.(type) {
	case *types.ArrayType:
		length = t.Len
		fits = closer == ']'
	case *types.VectorType:
		length = t.Len
		fits = closer == '>' && !t.Scalable
	case *types.StructType:
		length = uint64(len(t.Fields))
		fits = closer == '}' && t.Packed == packed
	}
	if !fits {
		p.failAt(start, "this is not how a constant of type %s is written", irx.TypeString(t))
	}
	elems := make([]constant.Constant, 0, min(length, 1<<10))
	for p.more(closer, len(elems) == 0) {
		at := p.start
		elem := p.typedConstant()
		if want, ok := irx.Member(t, uint64(len(elems))); ok {
			p.checkType(at, elem.Type(), want)
		}
		elems = append(elems, elem)
	}
	if uint64(len(elems)) != length {
		p.failAt(start, "%s has %d elements, not %d", irx.TypeString(t), length, len(elems))
	}
	if packed {
		p.expect('>')
	}
	return irx.Aggregate(t, elems)
}

func (p *parser) wordConstant(t types.Type) constant.Constant {
	word := p.token
	if p.text == "true" || p.text == "false" || isHexInt(p.text) {
		return p.literal(t)
	}
	if _, isExpr := opcodes[p.text]; isExpr {
		return p.expression()
	}
	p.next()
	switch word.text {
	case "undef", "poison", "zeroinitializer":
		switch {
		case types.IsLabel(t) || types.IsMetadata(t):
		case word.text == "undef":
			return irx.Undef(t)
		case word.text == "poison":
			return irx.Poison(t)
		default:
			return irx.Zero(t)
		}
	case "null":
		if types.IsPointer(t) {
			return irx.Zero(t)
		}
	case "none":
		return constant.None
	case "c":
		text := p.stringLiteral()
		return &constant.CharArray{Typ: p.derive('[', uint64(len(text)), types.I8).(*types.ArrayType), X: []byte(text)}
	case "splat":
		if vector, ok := t.(*types.VectorType); ok {
			elem := p.operandList(1, 1)[0]
			p.checkType(word.start, elem.Type(), vector.ElemType)
			return &irx.Splat{Typ: vector, Elem: elem}
		}
	case "ptrauth":
		return &irx.PtrAuth{Operands: p.operandList(2, 5)}
	case "dso_local_equivalent":
		return &constant.DSOLocalEquivalent{Func: p.global(t)}
	case "no_cfi":
		return &constant.NoCFI{Func: p.global(t)}
	case "blockaddress":
		return p.blockAddress(t)
	}
	p.seek(word.start)
	p.expected("a value of type " + irx.TypeString(t))
	return nil
}

// operandList reads from least to most constants in parentheses.
func (p *parser) operandList(least, most int) (operands []constant.Constant) {
	p.expect('(')
	for len(operands) < least || len(operands) < most && p.kind == ',' {
		if operands != nil {
			p.expect(',')
		}
		operands = append(operands, p.typedConstant())
	}
	p.expect(')')
	return operands
}

// expression reads a constant expression, which has a type of its own.
func (p *parser) expression() constant.Constant {
	start := p.start
	e := irx.Expr{Op: opcodes.required(&p.lexer, "a constant expression")}
	e.Flags = p.flags(e.Op)
	if e.Op.IsCompare() {
		e.Pred = p.predicate(e.Op)
	}
	switch {
	case e.Op.IsCast():
		p.expect('(')
		e.Operands = append(e.Operands, p.typedConstant())
		p.expectWord("to")
		e.Typ = p.valueType()
		p.expect(')')
		return e.Constant()
	case e.Op == op.GEP:
		p.gepOperands(&e)
		e.Typ = gepType(p, start, e.ElemType, e.Operands[0], e.Operands[1:])
		return e.Constant()
	case e.Op == op.ExtractValue || e.Op == op.InsertValue:
		p.expect('(')
		e.Operands = append(e.Operands, p.typedConstant())
		if e.Op == op.InsertValue {
			p.expect(',')
			e.Operands = append(e.Operands, p.typedConstant())
		}
		e.Indices = p.memberIndices()
		p.expect(')')
	case e.Op == op.FNeg:
		e.Operands = p.operandList(1, 1)
	case e.Op.IsBinary() || e.Op.IsCompare() || e.Op == op.ExtractElement:
		e.Operands = p.operandList(2, 2)
	case e.Op == op.Select || e.Op == op.InsertElement || e.Op == op.ShuffleVector:
		e.Operands = p.operandList(3, 3)
	default:
		p.failAt(start, "%s cannot be part of a constant", e.Op)
	}
	e.Typ = p.expressionType(start, &e)
	return e.Constant()
}

func (p *parser) expressionType(start int, e *irx.Expr) types.Type {
	first := e.Operands[0].Type()
	switch e.Op {
	case op.ICmp, op.FCmp:
		return irx.WithScalar(first, types.I1)
	case op.Select:
		return e.Operands[1].Type()
	case op.ExtractElement:
		return p.asVector(start, first).ElemType
	case op.ShuffleVector:
		return p.shuffleType(start, first, e.Operands[2].Type())
	case op.ExtractValue:
		return p.memberAt(start, first, e.Indices)
	}
	return first
}

func (p *parser) gepOperands(e *irx.Expr) {
	if p.acceptWord("inrange") {
		e.InRange = "inrange(" + p.parenthesized(", ") + ")"
	}
	p.expect('(')
	e.ElemType = p.anyType()
	p.expect(',')
	for p.more(')', e.Operands == nil) {
		if p.acceptWord("inrange") {
			e.InRangeOperand = len(e.Operands)
		}
		e.Operands = append(e.Operands, p.typedConstant())
	}
	if e.Operands == nil {
		p.failAt(p.previousEnd-1, "getelementptr needs a pointer")
	}
}

func gepType[V value.Value](p *parser, start int, elem types.Type, base V, indices []V) types.Type {
	t, ok := irx.GEPType(elem, base.Type(), indices)
	if !ok {
		p.failAt(start, "getelementptr needs a pointer, and integer indices that fit %s", irx.TypeString(elem))
	}
	if pointer, ok := t.(*types.PointerType); ok {
		return p.pointerTo(pointer.ElemType, pointer.AddrSpace)
	}
	return t
}

func (p *parser) asVector(start int, t types.Type) *types.VectorType {
	vector, ok := t.(*types.VectorType)
	if !ok {
		p.failAt(start, "expected a vector, found %s", irx.TypeString(t))
	}
	return vector
}

func (p *parser) shuffleType(start int, source, mask types.Type) *types.VectorType {
	shape := p.asVector(start, mask)
	form := byte('<')
	if shape.Scalable {
		form = 'v'
	}
	return p.derive(form, shape.Len, p.asVector(start, source).ElemType).(*types.VectorType)
}

func (p *parser) memberIndices() (indices []uint64) {
	for indices == nil || p.kind == ',' && p.peek().kind == tInt {
		p.expect(',')
		indices = append(indices, p.natural(math.MaxUint32))
	}
	return indices
}

func (p *parser) memberAt(start int, t types.Type, indices []uint64) types.Type {
	member, ok := irx.MemberAt(t, indices)
	if !ok {
		p.failAt(start, "%s has no member at these indices", irx.TypeString(t))
	}
	return member
}

// blockName is a blockaddress that waits for the body of its function.
type blockName struct {
	address *irx.BlockAddress
	label   token
}

func (p *parser) blockAddress(t types.Type) constant.Constant {
	p.expect('(')
	address := &irx.BlockAddress{BlockAddress: constant.BlockAddress{Func: p.global(t)}, Typ: t}
	p.expect(',')
	label := p.take(tLocal, "a label")
	p.expect(')')
	if !types.IsPointer(t) {
		p.failAt(label.start, "a blockaddress is a pointer, not %s", irx.TypeString(t))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.blockNames = append(p.blockNames, blockName{address, label})
	return address
}

func (r *reader) resolveBlockNames() (first *fault) {
	for _, pending := range r.blockNames {
		f, _ := pending.address.Func.(*ir.Func)
		var block *ir.Block
		if labels := r.labels[f]; labels != nil {
			block, _ = labels.get(pending.label.name).(*ir.Block)
		}
		pending.address.Block = block
		if block == nil {
			first = earlier(first,
				&fault{pending.label.start, "that function has no block " + pending.label.spelled('%')})
		}
	}
	return first
}
