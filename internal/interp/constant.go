package interp

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// constant returns a literal, or else a register that the prologue fills.
func (c *compiler) constant(v constant.Constant, s *shape) operand {
	if bits, ok := irx.BitsOf(v); ok {
		return operand{shape: s, literal: Value{number(bits)}}
	}
	if !c.spend(len(s.leaves)) {
		return operand{shape: &shape{typ: s.typ, unsupported: true}}
	}
	if irx.IsZero(v) || irx.IsPoison(v) {
		literal := make(Value, len(s.leaves))
		for n, l := range s.leaves {
			literal[n] = Scalar{Bits: arith.Uint(l.Width, 0), Poison: irx.IsPoison(v)}
		}
		return operand{shape: s, literal: literal}
	}
	i := inst{op: opUnsupported, text: "a constant of type " + irx.TypeString(s.typ)}
	alias, isAlias := v.(*ir.Alias)
	switch expr, isExpr := irx.ExprOf(v); {
	case irx.IsUndef(v):
		i = inst{op: opConcat} // of nothing, so that the run chooses the bits
	case isAlias:
		return c.operand(alias.Aliasee)
	case irx.GlobalIdent(v) != nil:
		i = inst{op: opAddress, text: v.Ident()}
	case isExpr:
		i = c.expression(expr)
	case irx.IsAggregate(s.typ) || types.IsVector(s.typ):
		i = inst{op: opConcat}
		var literal Value
		for n := range members(s.typ) {
			element, _ := irx.Element(v, n)
			i.args = append(i.args, c.operand(element))
			literal = append(literal, i.args[n].literal...)
		}
		if len(literal) == len(s.leaves) {
			return operand{shape: s, literal: literal}
		}
	}
	i.out = c.register(s)
	i.screen()
	c.f.prologue = append(c.f.prologue, i)
	return i.out
}

func (c *compiler) expression(e irx.Expr) inst {
	i := inst{op: e.Op, pred: e.Pred, flags: e.Flags, eval: evaluatorOf(e.Op, e.Pred, e.Flags)}
	i.probe = c.newProbes(probesOf(&i))
	for _, part := range e.Operands {
		i.args = append(i.args, c.operand(part))
	}
	switch e.Op {
	case op.GEP:
		i.steps = c.gepSteps(e.ElemType, i.args[1:])
	case op.ShuffleVector:
		i.args[2].literal = maskOf(e.Operands[2])
	}
	i.member = c.leafIndex(e.Operands[0].Type(), e.Indices)
	return i
}

// maskOf returns the mask of a shufflevector, in which undef means poison.
func maskOf(mask value.Value) (literal Value) {
	lanes, _ := irx.Mask(mask)
	for _, lane := range lanes {
		literal = append(literal, Scalar{Bits: arith.Sint(32, int64(lane)), Poison: lane < 0})
	}
	return literal
}

func members(t types.Type) int {
	switch t := t.(type) {
	case *types.StructType:
		return len(t.Fields)
	case *types.ArrayType:
		return int(t.Len)
	}
	return irx.Lanes(t)
}

// evaluate computes a constant outside any function.
func (t *thread) evaluate(v constant.Constant) Typed {
	if bits, ok := irx.BitsOf(v); ok {
		return Typed{Value{number(bits)}, t.shapes.of(v.Type())}
	}
	c := newCompiler(&Func{}, t.target)
	result := c.operand(v)
	if result.unsupported {
		t.stop(Unsupported, "the type %s", irx.TypeString(v.Type()))
	}
	t.charge(int64(c.f.registers))
	f := frame{thread: t, fn: c.f, base: t.coverage.base(c.f), values: make(Value, c.f.registers)}
	current, inside := t.current, t.inside
	for n := range c.f.prologue {
		f.step(&c.f.prologue[n])
	}
	t.current = current
	t.inside = inside
	return Typed{f.get(result), result.shape}
}

// initialPage returns the bytes of an initializer from an offset on.
func (t *thread) initialPage(v constant.Constant, offset int64) *page {
	p := new(page)
	for n := range p {
		p[n].flags = present
	}
	t.initialize(p, v, -offset)
	t.charge(pageSize / bytesPerStep)
	return p
}

// initialize writes the part of a constant that falls on a page, when the constant starts at byte at of the page.
func (t *thread) initialize(p *page, v constant.Constant, at int64) {
	size := t.target.AllocSize(v.Type())
	if at >= pageSize || at+size <= 0 || size == 0 || irx.IsZero(v) {
		return
	}
	element := func(n int, offset int64) {
		member, _ := irx.Element(v, n)
		t.initialize(p, member, at+offset)
	}
	switch typ := v.Type().(type) {
	case *types.ArrayType:
		stride := t.target.AllocSize(typ.ElemType)
		for n := max(-at/stride, 0); n < int64(typ.Len) && at+n*stride < pageSize; n++ {
			element(int(n), n*stride)
		}
	case *types.StructType:
		t.charge(int64(len(typ.Fields) / bytesPerStep))
		for n := range typ.Fields {
			element(n, t.target.FieldOffset(typ, n))
		}
	default:
		value := t.evaluate(v)
		cells := make([]cell, value.shape.size)
		t.encode(cells, value)
		copy(p[max(at, 0):], cells[min(max(-at, 0), int64(len(cells))):])
	}
}
