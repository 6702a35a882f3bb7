package interp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target/known"
)

// call describes a call site.
type call struct {
	// symbol is empty if the callee is the last operand.
	symbol string
	// name is the symbol without the types in it, which a pass may change.
	name     string
	row      *known.Func
	builtin  builtin
	effects  known.Effects
	params   []promises
	result   promises
	noReturn bool
}

// builtin carries out a call that has semantics of its own.
type builtin func(f *frame, i *inst)

func (c *compiler) call(site irx.Site) *call {
	k := &call{name: "a function pointer", effects: known.EffectsOf(*site.FuncAttrs), params: make([]promises, len(*site.Args))}
	k.noReturn = irx.HasAttr(*site.FuncAttrs, "noreturn")
	addAttrs(&k.result, *site.ReturnAttrs, c.target)
	k.result.addMetadata(*site.Metadata)
	for n := range k.params {
		_, attrs := site.Arg(n)
		addAttrs(&k.params[n], attrs, c.target)
	}
	if asm := irx.AsmOf(*site.Callee); asm != nil {
		k.symbol, k.name = "asm", "asm "+strconv.Quote(asm.Asm)
	} else if callee := site.Direct(); callee != nil {
		k.symbol, k.name = callee.Ident(), plainName(callee)
		c.f.Callees = append(c.f.Callees, k.symbol)
		if len(callee.Blocks) == 0 {
			c.describeDeclaration(k, callee)
		}
	}
	return k
}

func (c *compiler) describeDeclaration(k *call, callee *ir.Func) {
	k.effects &= known.EffectsOf(callee.FuncAttrs)
	k.noReturn = k.noReturn || irx.HasAttr(callee.FuncAttrs, "noreturn")
	addAttrs(&k.result, callee.ReturnAttrs, c.target)
	for n, p := range callee.Params {
		addAttrs(&k.params[n], p.Attrs, c.target)
	}
	if row := known.Of(callee); row != nil {
		k.effects, k.name = row.Effects, row.Name
		if row.Fits(callee.Sig) {
			k.row, k.builtin = row, builtinFor(row)
			c.f.crossesLanes = c.f.crossesLanes || laneSources[row] != nil || row == known.WaveBallot
		}
	}
	if k.builtin == nil {
		k.builtin = builtinNamed(callee)
	}
}

// plainName returns the name of a function without the mangled types of its parameters.
func plainName(f *ir.Func) string {
	mangled, ok := strings.CutPrefix(f.GlobalName, "_Z")
	rest := strings.TrimLeft(mangled, "0123456789")
	if length, err := strconv.Atoi(mangled[:len(mangled)-len(rest)]); ok && err == nil && length <= len(rest) {
		return rest[:length]
	}
	return f.Ident()
}

func (f *frame) callSite(i *inst) {
	k := i.call
	out := f.get(i.out)
	if k.builtin != nil {
		k.builtin(f, i)
		f.enforce(&k.result, out, i.out.shape)
		return
	}
	args := f.typed(i.args)
	for n := range k.params {
		f.enforce(&k.params[n], args[n].Value, args[n].shape)
	}
	callee := f.program.funcs[k.symbol]
	if k.symbol == "" {
		callee = f.pointedTo(args[len(args)-1].Value[0], i)
	}
	if callee != nil {
		f.invoke(callee, args, out)
		f.current, f.inside = i, f.fn
	} else {
		f.external(k, args, Typed{out, i.out.shape})
	}
	f.enforce(&k.result, out, i.out.shape)
}

// pointedTo returns the function with a body that an indirect call goes to, or nil.
func (f *frame) pointedTo(p Scalar, i *inst) *Func {
	if f.decide(p).IsZero() || p.Origin.onStack() {
		f.stop(Undefined, "it calls what is not a function")
	}
	if p.Origin == 0 {
		return nil
	}
	callee := f.program.funcs[f.regions[p.Origin].name]
	same := func(p param, arg operand) bool { return p.fingerprint() == arg.fingerprint() }
	if callee != nil && (callee.returns.fingerprint() != i.out.fingerprint() || len(callee.params) >= len(i.args) ||
		!slices.EqualFunc(callee.params, i.args[:len(callee.params)], same)) {
		f.stop(Undefined, "it calls %s with the wrong type", callee.Name)
	}
	return callee
}

// external stands in for a function without a body. One with no effects gives
// a value that depends on its arguments; any other is an event.
func (t *thread) external(k *call, args []Typed, result Typed) {
	key := mixText(t.Seed, k.name)
	taint := Scalar{}
	if k.noReturn || k.effects.Any(known.Writes) {
		t.emit("the call of "+k.name, args, k.params, k.effects)
		key = mix(key, uint64(len(t.Events)))
		if k.noReturn {
			t.stop(Stalled, "")
		}
	} else {
		key, taint = t.digest(key, args, k.effects.Any(known.ReadsArgs))
		if k.row != nil && k.row.Uniformity == known.Varying {
			key = mix(key, uint64(t.laneNumber))
		}
	}
	for n, l := range result.shape.leaves {
		x := &result.Value[n]
		*x = t.makeUp(l, mix(key, uint64(n)))
		if !k.result.inRange(x.Bits) {
			x.Bits = k.result.ranges[0]
		}
		x.Poison, x.Rough = taint.Poison, taint.Rough
	}
}

// digest mixes arguments into a key, with the first bytes that they point to if
// those are read. The scalar tells whether any is poison or not quite settled.
func (t *thread) digest(key uint64, args []Typed, reads bool) (_ uint64, taint Scalar) {
	const sampled = 8
	add := func(x Scalar, l leaf) {
		if l.IsFloat() && l.Format.IsNaN(x.Bits) && x.Undef&^payload(l.Format) == 0 {
			x.Bits = l.Format.NaN()
			x.Undef = 0
		}
		if !x.Origin.onStack() {
			key = mix(key, x.Bits.Uint64())
		}
		taint.Poison = taint.Poison || x.Poison
		taint.Rough = taint.Rough || x.Rough || x.Undef != 0
	}
	for _, arg := range args {
		for n, x := range arg.Value {
			l := arg.shape.leaves[n]
			if !l.pointer || x.Origin == 0 || !x.isPlain() {
				add(x, l)
				continue
			}
			o, offset := t.locate(x, l.space)
			key = mix(key, uint64(offset))
			if !o.id.onStack() {
				key = mix(key, o.key)
			}
			if reads && !o.dead && (o.size == unbounded || 0 <= offset && offset <= o.size-sampled) {
				for _, c := range t.read(span{o, offset, sampled}, nil, nil) {
					add(c.scalar(), leaf{Kind: arith.Kind{Width: 8}})
				}
			}
		}
	}
	return key, taint
}
