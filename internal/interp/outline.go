package interp

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Site outlines an instruction, a parameter or a label, for finding what a rewrite changed and what a
// run showed of it. Sites refer to each other by their places in Func.Sites. The first label follows
// the parameters, and also stands for the function's own attributes.
type Site struct {
	// Op is op.Invalid for a parameter or a label.
	Op op.Code
	// Name is that of the result or the label, with its sigil, if there is one.
	Name string
	// Print sums up all that bears on behaviour but the Operands and Targets. Like sites have equal prints.
	Print uint64
	// Arithmetic is the Print of a site that computes a number, and 0 for any other.
	Arithmetic uint64
	// Block is the label of the site's block.
	Block int32
	// Operands has Constant for each operand that is one.
	Operands []int32
	// Targets are the successors of a terminator, or the incoming blocks of a phi.
	Targets []int32
	// Symbols are the variables and functions that its constants mention, but for those that it calls.
	Symbols []string
	// Probe is the first of those of a label, a compare, a select, a store or a terminator.
	Probe Probe
	// HasEffects marks what matters even if no site uses its result.
	HasEffects bool
}

// Constant stands for an operand that is no site.
const Constant = -1

// probesOf returns how many probes an instruction has.
func probesOf(i *inst) Probe {
	switch {
	case i.op.IsCompare():
		return 3
	case i.op == op.Select:
		return 2
	case i.op == op.Store:
		return 1
	case i.op == op.Phi:
		return 0
	}
	return Probe(len(i.targets))
}

// numberSites gives a place to each value of a function, so that uses can come before definitions.
func (c *compiler) numberSites(raw *ir.Func) {
	var count int32
	for _, p := range raw.Params {
		c.sites[p] = count
		count++
	}
	for _, b := range raw.Blocks {
		c.sites[b] = count
		count++
		for source := range irx.Insts(b) {
			if irx.IsDebug(source) {
				continue
			}
			if result := irx.ResultOf(source); result != nil {
				c.sites[result] = count
			}
			count++
		}
	}
	c.f.Sites = make([]Site, 0, count)
}

// outline adds the site of the instruction in c.view, which compiled to i.
func (c *compiler) outline(i *inst, raw irx.Inst, label int32) {
	v := &c.view
	site := Site{Op: v.Op, Block: label, Probe: i.probe, HasEffects: i.hasEffects(v.Op)}
	if v.HasResult() {
		site.Name = v.Ident.Ident()
	}
	sum := mix(uint64(v.Op)<<32|uint64(v.Pred)<<16|uint64(v.Flags), c.prints.ofType(v.Type))
	site.Operands = make([]int32, len(v.Operands))
	for n, slot := range v.Operands {
		operand := *slot
		if arg, ok := operand.(*ir.Arg); ok {
			operand = arg.Value
		}
		place, isSite := c.sites[operand]
		if !isSite {
			place = Constant
			sum = mix(sum+uint64(n), c.prints.ofValue(operand, &site.Symbols))
		}
		site.Operands[n] = place
		if bits, ok := irx.BitsOf(operand); ok {
			c.f.Literals = append(c.f.Literals, bits)
		}
	}
	if k := i.call; k != nil {
		site.Symbols = removeOne(removeOne(site.Symbols, k.symbol), k.forked)
	}
	for _, slot := range v.Targets {
		site.Targets = append(site.Targets, c.sites[*slot])
	}
	site.Print = mix(mix(sum, i.print()), mixText(0, scopeOf(raw)))
	if i.computes() {
		site.Arithmetic = site.Print
	}
	c.f.Sites = append(c.f.Sites, site)
}

func removeOne(names []string, name string) []string {
	if n := slices.Index(names, name); n >= 0 {
		return slices.Delete(names, n, n+1)
	}
	return names
}

func (i *inst) computes() bool {
	isNumber := len(i.out.leaves) > 0 && !i.out.scalar().pointer
	return isNumber && (i.op.IsPure() && i.op != op.Phi || i.call != nil && i.call.builtin != nil)
}

// hasEffects takes the opcode, which i has lost if it is unsupported.
func (i *inst) hasEffects(code op.Code) bool {
	switch code {
	case op.Phi, op.Alloca:
		return false
	case op.Load:
		return i.access.isOrdered()
	case op.Call:
		return i.call.hasEffects()
	}
	return !code.IsPure()
}

// print sums up what the view of an instruction does not show.
func (i *inst) print() uint64 {
	sum := uint64(i.member)
	for _, step := range i.steps {
		sum = mix(sum, uint64(step.size))
	}
	if a := i.access; a != nil {
		sum = mixAll(sum, a.print(), uint64(a.align), uint64(a.size), uint64(a.ordering))
		sum = mixText(mix(sum, flagBits(a.volatile, a.invariant, a.scoped)), a.operation)
	}
	if k := i.call; k != nil {
		sum = mixText(sum, k.name)
		sum = mixAll(sum, k.result.print(), uint64(k.effects), uint64(k.convention), flagBits(k.noReturn, k.tail))
		for n := range k.params {
			sum = mix(sum, k.params[n].print())
		}
	}
	return sum
}

func (p *promises) print() uint64 {
	sum := mixAll(flagBits(p.noUndef, p.nonNull, p.noAlias, p.readOnly), uint64(p.finite))
	sum = mixAll(sum, uint64(p.align), uint64(p.dereferenceable), uint64(p.byVal))
	for _, limit := range p.ranges {
		sum = mix(sum, printBits(limit))
	}
	return sum
}

func flagBits(flags ...bool) (bits uint64) {
	for n, set := range flags {
		if set {
			bits |= 1 << n
		}
	}
	return bits
}

func printBits(x arith.Int) uint64 {
	if x.IsUint64() {
		return x.Uint64()
	}
	return mixText(0, string(x.Unsigned().Bytes()))
}

// printer sums up types and constants by their structure, since the names of types differ between modules.
type printer map[types.Type]uint64

func (p printer) ofType(t types.Type) uint64 {
	sum, ok := p[t]
	if ok {
		return sum
	}
	switch t := t.(type) {
	case *types.PointerType:
		sum = mix(1, uint64(t.AddrSpace))
	case *types.ArrayType:
		sum = mixAll(2, t.Len, p.ofType(t.ElemType))
	case *types.StructType:
		sum = mix(3, flagBits(t.Packed))
		for _, field := range t.Fields {
			sum = mix(sum, p.ofType(field))
		}
	case *types.FuncType:
		sum = mixAll(4, flagBits(t.Variadic), p.ofType(t.RetType))
		for _, param := range t.Params {
			sum = mix(sum, p.ofType(param))
		}
	default:
		sum = mixText(0, irx.TypeString(t))
	}
	p[t] = sum
	return sum
}

// ofValue also adds the symbols that v mentions to a list.
func (p printer) ofValue(v value.Value, symbols *[]string) uint64 {
	sum := p.ofType(v.Type())
	if bits, ok := irx.BitsOf(v); ok {
		return mix(sum, printBits(bits))
	}
	if asm := irx.AsmOf(v); asm != nil {
		return mixText(mixText(flagBits(asm.SideEffect), asm.Asm), asm.Constraint)
	}
	c, ok := v.(constant.Constant)
	if !ok { // metadata, whose numbers mean nothing
		return sum
	}
	if irx.GlobalIdent(c) != nil {
		*symbols = append(*symbols, c.Ident())
		return mixText(sum, c.Ident())
	}
	if text, ok := c.(*constant.CharArray); ok {
		return mixText(sum, string(text.X))
	}
	if e, ok := irx.ExprOf(c); ok {
		sum = mixAll(mixAll(sum, uint64(e.Op), uint64(e.Flags), uint64(e.Pred)), e.Indices...)
		if e.ElemType != nil {
			sum = mix(sum, p.ofType(e.ElemType))
		}
	}
	if address := irx.BlockAddressOf(c); address != nil {
		sum = mixText(sum, address.Block.Ident())
	}
	parts := irx.Parts(c)
	if len(parts) == 0 {
		return mix(sum, flagBits(irx.IsUndef(c), irx.IsPoison(c)))
	}
	for _, part := range parts {
		sum = mix(sum, p.ofValue(part, symbols))
	}
	return sum
}
