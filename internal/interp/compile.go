package interp

import (
	"slices"
	"sync"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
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

type block struct {
	phis, insts []inst
	probe       Probe
	// cost is what one execution is charged, apart from its accesses and calls.
	cost int64
}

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
	eval   known.Evaluator
	probe  Probe
	// text names the result or the symbol, or says what is unsupported.
	text string
}

// compiler turns one function into a form that is quick to run and shares nothing mutable with it.
type compiler struct {
	*shapes
	target *target.Target
	f      *Func
	locals map[value.Value]operand
	blocks map[value.Value]int
	sites  map[value.Value]int32
	prints printer
	view   irx.View
}

func newCompiler(f *Func, t *target.Target) *compiler {
	return &compiler{
		shapes: newShapes(t.Layout), target: t, f: f,
		locals: map[value.Value]operand{}, blocks: map[value.Value]int{},
		sites: map[value.Value]int32{}, prints: printer{},
	}
}

func compile(raw *ir.Func, t *target.Target) *Func {
	f := &Func{
		Name: raw.Ident(), Kernel: t.IsKernel(raw), Internal: isInternal(raw.Linkage),
		raw: raw, convention: conventionOf(raw.CallingConv), effects: known.EffectsOf(raw.FuncAttrs),
		lax: isLax(raw, t), flushes: flushes(raw),
		subgroupSize: t.IGC.Functions[raw].SubGroupSize, groupSize: requiredGroupSize(raw),
	}
	f.escaping = sync.OnceValue(f.findEscaping)
	c := newCompiler(f, t)
	c.numberSites(raw)
	f.returns = c.of(raw.Sig.RetType)
	addAttrs(&f.result, raw.ReturnAttrs, t)
	entry := int32(len(raw.Params))
	for _, raw := range raw.Params {
		p := param{operand: c.operand(raw), name: raw.Ident()}
		addAttrs(&p.promises, raw.Attrs, t)
		f.params = append(f.params, p)
		f.Sites = append(f.Sites, Site{Name: p.name, Print: mix(c.prints.ofType(p.typ), p.print()), Block: entry})
	}
	for n, b := range raw.Blocks {
		c.blocks[b] = n
	}
	for _, b := range raw.Blocks {
		f.blocks = append(f.blocks, c.block(b))
	}
	f.markCopies()
	f.Sites[entry].Print = mixAll(f.result.print(), uint64(f.effects), flagBits(f.lax, f.flushes))
	return f
}

func (c *compiler) block(raw *ir.Block) block {
	b := block{probe: c.newProbes(1)}
	label := c.sites[raw]
	c.f.Sites = append(c.f.Sites, Site{Name: raw.Ident(), Block: label, Probe: b.probe})
	insts := make([]inst, 0, len(raw.Insts)+1)
	phis := 0
	for source := range irx.Insts(raw) {
		if irx.IsDebug(source) {
			continue
		}
		i := c.inst(source)
		i.probe = c.newProbes(probesOf(&i))
		c.outline(&i, source, label)
		i.screen()
		b.cost += i.cost()
		if i.op == op.Phi && phis == len(insts) {
			phis++
		}
		insts = append(insts, i)
	}
	b.phis = insts[:phis]
	b.insts = insts[phis:]
	return b
}

func (c *compiler) newProbes(n Probe) Probe {
	c.f.probes += n
	return c.f.probes - n
}

// cost grows with the size of the values, and is 1 for scalars and short vectors.
func (i *inst) cost() int64 {
	weight := i.out.weight
	for _, arg := range i.args {
		weight = max(weight, arg.weight)
	}
	return 1 + weight/8 + int64(len(i.args))/16
}

func flushes(raw *ir.Func) bool {
	return slices.ContainsFunc([]string{"denormal-fp-math", "denormal-fp-math-f32"}, func(name string) bool {
		a, ok := irx.FindAttr(raw.FuncAttrs, name)
		return ok && a.Args != "ieee" && a.Args != "ieee,ieee"
	})
}

// requiredGroupSize has 0 for each dimension if the function demands no size.
func requiredGroupSize(raw *ir.Func) (size [3]uint64) {
	for n, field := range irx.Items(irx.Attachment(raw.Metadata, "reqd_work_group_size")) {
		if x, ok := irx.IntOf(irx.ValueIn(field)); ok && n < len(size) {
			size[n] = x.Uint64()
		}
	}
	return size
}

// isLax reports whether attributes or IGC's options let a pass treat all of a function as fast-math.
func isLax(raw *ir.Func, t *target.Target) bool {
	for _, name := range []string{"unsafe-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math"} {
		if a, ok := irx.FindAttr(raw.FuncAttrs, name); ok && a.Args == "true" {
			return true
		}
	}
	options := []string{"FastRelaxedMath", "UnsafeMathOptimizations", "FiniteMathOnly", "NoSignedZeros", "NoNaNs"}
	isSet := func(name string) bool { return t.IGC.Module.Field("compOpt", name).Int(0) != 0 }
	return slices.ContainsFunc(options, isSet)
}

func (c *compiler) inst(raw irx.Inst) inst {
	v := &c.view
	v.Decode(raw)
	i := inst{op: v.Op, pred: v.Pred, flags: v.Flags, out: operand{shape: c.of(v.Type)}}
	if result := irx.ResultOf(raw); result != nil {
		i.out = c.operand(result)
		i.text = result.Ident()
	}
	operands := v.Operands
	if site, ok := irx.SiteOf(raw); ok {
		operands = operands[:len(*site.Args)]
		i.call = c.call(site)
		if call, ok := raw.(*ir.InstCall); ok && !i.call.row.IsLifetime() {
			i.call.tail = call.Tail == enum.TailTail || call.Tail == enum.TailMustTail
		}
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
		if !i.out.unsupported {
			i.args[2].literal = maskOf(raw.Mask)
		}
	case *ir.InstExtractValue:
		i.member = c.leafIndex(raw.X.Type(), raw.Indices)
	case *ir.InstInsertValue:
		i.member = c.leafIndex(raw.X.Type(), raw.Indices)
	default:
		i.access = c.access(raw, &i)
	}
	i.eval = evaluatorOf(i.op, i.pred, i.flags)
	return i
}

// screen marks an instruction on types that the interpreter cannot compute with.
func (i *inst) screen() {
	computes := i.op.IsFloatBinary() || i.op == op.FCmp || i.op == op.FNeg || op.FPTrunc <= i.op && i.op <= op.SIToFP ||
		i.op == op.AtomicRMW || i.call != nil && i.call.row != nil
	for _, o := range append(i.args[:len(i.args):len(i.args)], i.out) {
		if o.unsupported || computes && types.IsFloat(irx.Scalar(o.typ)) && !o.scalar().IsFloat() {
			i.op = opUnsupported
			i.text = "the type " + irx.TypeString(o.typ)
		}
	}
	if i.op == op.GEP && len(i.steps) != len(i.args)-1 {
		i.op = opUnsupported
		i.text = "a getelementptr over an unsized type"
	}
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
