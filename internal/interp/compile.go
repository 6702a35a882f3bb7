package interp

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// Opcodes of the interpreter's own.
const (
	opAddress     = op.NumCodes + iota // of the symbol in text
	opConcat                           // of the operands
	opUnsupported                      // for the reason in text
)

// operand is a run of registers, or a literal.
type operand struct {
	*shape
	literal Value
	at      int
}

type block struct{ phis, insts []inst }

type inst struct {
	op      op.Code
	pred    op.Pred
	flags   op.Flags
	out     operand
	args    []operand
	targets []int
	// member is the first leaf that an extractvalue or insertvalue selects.
	member int
	steps  []gepStep
	access *access
	call   *call
	// text names the result or the symbol, or says what is unsupported.
	text string
}

// compiler turns one function into a form that is quick to run and shares nothing mutable with it.
type compiler struct {
	shapes
	target *target.Target
	f      *Func
	locals map[value.Value]operand
	blocks map[value.Value]int
	origin map[value.Value]op.Code
	view   irx.View
}

func newCompiler(f *Func, t *target.Target) *compiler {
	return &compiler{
		shapes: newShapes(t.Layout), target: t, f: f,
		locals: map[value.Value]operand{}, blocks: map[value.Value]int{}, origin: map[value.Value]op.Code{},
	}
}

func compile(raw *ir.Func, t *target.Target) *Func {
	f := &Func{
		Name: raw.Ident(), Sig: new(*raw.Sig), Kernel: t.IsKernel(raw), Internal: isInternal(raw.Linkage),
		raw: raw, lax: isLax(raw, t), subgroupSize: t.IGC.Functions[raw].SubGroupSize,
	}
	f.Sig.Params = slices.Clone(f.Sig.Params)
	c := newCompiler(f, t)
	f.returns = c.of(raw.Sig.RetType)
	addAttrs(&f.result, raw.ReturnAttrs, t)
	for _, p := range raw.Params {
		f.params = append(f.params, param{operand: c.operand(p), name: p.Ident()})
		addAttrs(&f.params[len(f.params)-1].promises, p.Attrs, t)
	}
	for n, b := range raw.Blocks {
		c.blocks[b] = n
	}
	f.blocks = make([]block, len(raw.Blocks))
	f.Prints = make([][]uint64, len(raw.Blocks))
	for n, b := range raw.Blocks {
		insts := make([]inst, 0, len(b.Insts)+1)
		phis := 0
		for source := range irx.Insts(b) {
			if !irx.IsDebug(source) {
				insts = append(insts, c.inst(source))
				f.Prints[n] = append(f.Prints[n], c.fingerprint())
				if insts[phis].op == op.Phi {
					phis++
				}
			}
		}
		f.blocks[n] = block{insts[:phis], insts[phis:]}
	}
	return f
}

// isLax reports whether attributes or IGC's options let a pass treat all of a function as fast-math.
func isLax(raw *ir.Func, t *target.Target) bool {
	for _, name := range []string{"unsafe-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math"} {
		if a, ok := irx.FindAttr(raw.FuncAttrs, name); ok && a.Args == "true" {
			return true
		}
	}
	return slices.ContainsFunc([]string{"FastRelaxedMath", "UnsafeMathOptimizations", "FiniteMathOnly", "NoSignedZeros", "NoNaNs"},
		func(name string) bool { return t.IGC.Module.Field("compOpt", name).Int(0) != 0 })
}

func (c *compiler) inst(raw irx.Inst) inst {
	v := &c.view
	v.Decode(raw)
	i := inst{op: v.Op, pred: v.Pred, flags: v.Flags, out: operand{shape: c.of(v.Type)}}
	if result := irx.ResultOf(raw); result != nil {
		i.out, i.text, c.origin[result] = c.operand(result), result.Ident(), v.Op
	}
	operands := v.Operands
	if site, ok := irx.SiteOf(raw); ok {
		operands = operands[:len(*site.Args)]
		i.call = c.call(site)
		if i.call.symbol == "" {
			operands = append(slices.Clip(operands), site.Callee)
		}
	}
	for _, slot := range operands {
		i.args = append(i.args, c.operand(*slot))
	}
	for _, slot := range v.Targets {
		i.targets = append(i.targets, c.blocks[*slot])
	}
	switch raw := raw.(type) {
	case *ir.InstGetElementPtr:
		i.steps = c.gepSteps(raw.ElemType, i.args[1:])
	case *ir.InstShuffleVector:
		i.args[2].literal = maskOf(raw.Mask)
	case *ir.InstExtractValue:
		i.member = c.leafIndex(raw.X.Type(), raw.Indices)
	case *ir.InstInsertValue:
		i.member = c.leafIndex(raw.X.Type(), raw.Indices)
	default:
		i.access = c.access(raw, &i)
	}
	i.screen()
	return i
}

// screen marks an instruction on types that the interpreter cannot compute with.
func (i *inst) screen() {
	computes := i.op.IsFloatBinary() || i.op == op.FCmp || i.op == op.FNeg || op.FPTrunc <= i.op && i.op <= op.SIToFP ||
		i.op == op.AtomicRMW || i.call != nil && i.call.row != nil
	for _, o := range append(i.args[:len(i.args):len(i.args)], i.out) {
		if o.unsupported || computes && types.IsFloat(irx.Scalar(o.typ)) && !o.scalar().IsFloat() {
			i.op, i.text = opUnsupported, "the type "+irx.TypeString(o.typ)
		}
	}
	if i.op == op.GEP && len(i.steps) != len(i.args)-1 {
		i.op, i.text = opUnsupported, "a getelementptr over an unsized type"
	}
}

// fingerprint sums up the instruction in c.view, and the kinds of its operands.
func (c *compiler) fingerprint() uint64 {
	v := &c.view
	sum := mix(uint64(v.Op)<<32|uint64(v.Pred)<<16|uint64(v.Flags), c.of(v.Type).fingerprint())
	for _, slot := range v.Operands {
		sum = mix(mix(sum, uint64(c.origin[*slot])), c.of((*slot).Type()).fingerprint())
		if bits, ok := irx.BitsOf(*slot); ok {
			sum = mix(sum, bits.Uint64())
			c.f.Literals = append(c.f.Literals, bits)
		}
	}
	return sum
}

func (s *shape) fingerprint() uint64 {
	if len(s.leaves) == 0 {
		return 0
	}
	return mix(uint64(len(s.leaves))<<32|uint64(s.scalar().Width), uint64(s.scalar().space))
}

func (c *compiler) operand(v value.Value) operand {
	o, ok := c.locals[v]
	if !ok {
		o.shape = c.of(v.Type())
		if constant, ok := v.(constant.Constant); ok && len(o.leaves) > 0 && !o.unsupported {
			o = c.constant(constant, o.shape)
		} else {
			o = c.register(o.shape)
		}
		c.locals[v] = o
	}
	return o
}

func (c *compiler) register(s *shape) operand {
	c.f.registers += len(s.leaves)
	return operand{shape: s, at: c.f.registers - len(s.leaves)}
}
