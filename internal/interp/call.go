package interp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target"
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
	// convention is that of the call, which must be the callee's.
	convention enum.CallingConv
	insight    insight
	// tail says that the callee keeps out of the local variables of the caller.
	tail bool
	// forked is the body of the parallel region that the call starts, if it is a fork.
	forked string
}

func (k *call) event() string { return "the call of " + k.name }

// hasEffects reports whether a compiler must keep a call whose result is not used. It may drop a marker.
func (k *call) hasEffects() bool {
	isMarker := k.row.IsLifetime() || k.row == known.Assume || k.row == known.NoAliasScope
	return k.noReturn || k.effects.Any(known.Observable) && !isMarker
}

// builtin carries out a call that has semantics of its own.
type builtin func(f *frame, i *inst)

func (c *compiler) call(site irx.Site) *call {
	k := &call{name: "a function pointer", effects: known.EffectsOf(*site.FuncAttrs)}
	k.params = make([]promises, len(*site.Args))
	k.convention = conventionOf(*site.CallingConv)
	k.noReturn = irx.HasAttr(*site.FuncAttrs, "noreturn")
	addAttrs(&k.result, *site.ReturnAttrs, c.target)
	k.result.addMetadata(*site.Metadata)
	for n := range k.params {
		_, attrs := site.Arg(n)
		addAttrs(&k.params[n], attrs, c.target)
	}
	if asm := irx.AsmOf(*site.Callee); asm != nil {
		k.symbol = "asm"
		k.name = "asm " + strconv.Quote(asm.Asm)
	} else if callee := site.Direct(); callee != nil {
		k.symbol = callee.Ident()
		k.name = plainName(callee)
		c.f.Callees = append(c.f.Callees, k.symbol)
		if len(callee.Blocks) == 0 {
			k.describeDeclaration(callee, c.target)
			c.f.crossesLanes = c.f.crossesLanes || laneSources[k.row] != nil || k.row == known.WaveBallot
		}
		if body := forkedBy(site, callee); body != nil {
			k.forked = body.Ident()
			k.builtin = (*frame).fork
			c.f.Callees = append(c.f.Callees, k.forked)
		}
	}
	for n := range k.params { // such as the rounding mode of a constrained operation
		arg, _ := site.Arg(n)
		if md, ok := arg.(*metadata.Value); ok && k.insight == knowsIntrinsic {
			if text, ok := md.Value.(*metadata.String); ok {
				k.name += " " + text.Value
			}
		}
	}
	return k
}

// forkedBy returns the body of the parallel region that a direct call starts, or nil.
func forkedBy(site irx.Site, callee *ir.Func) *ir.Func {
	if !known.IsFork(callee.GlobalName) || len(callee.Blocks) > 0 || len(*site.Args) <= known.ForkCaptures {
		return nil
	}
	arg, _ := site.Arg(known.ForkBody)
	captures, _ := site.Arg(known.ForkCaptures)
	if body, ok := arg.(*ir.Func); ok && len(body.Blocks) > 0 && types.IsPointer(captures.Type()) {
		return body
	}
	return nil
}

func (k *call) describeDeclaration(callee *ir.Func, t *target.Target) {
	k.effects &= known.EffectsOf(callee.FuncAttrs)
	k.noReturn = k.noReturn || irx.HasAttr(callee.FuncAttrs, "noreturn")
	addAttrs(&k.result, callee.ReturnAttrs, t)
	for n, p := range callee.Params {
		addAttrs(&k.params[n], p.Attrs, t)
	}
	row := known.Of(callee)
	if row != nil {
		k.effects = row.Effects
		k.name = row.Name
	} else if library := cmp.Or(known.InLibrary(callee), known.InOpenCL(callee)); library != nil {
		row = library
		k.effects &= row.Effects
		k.insight = knowsLibrary
		if row.IsOutput() {
			k.effects = known.ReadsArgs | known.WritesHidden | known.Stalls
		}
	}
	if row != nil && row.Fits(callee.Sig) {
		k.row = row
		k.builtin = builtinFor(row)
	}
	if k.builtin == nil {
		k.builtin = builtinNamed(callee)
	}
	switch name := callee.GlobalName; {
	case row == known.IsConstant || row == known.ObjectSize,
		row == nil && strings.HasPrefix(name, "llvm.") && !known.IsGenX(name):
		k.insight = knowsIntrinsic
	case row == nil && t.Family == target.AMD && strings.HasPrefix(name, "_Z") && !k.effects.Any(known.Writes):
		k.insight = knowsIntrinsic // that back end simplifies OpenCL's math functions
	case strings.HasPrefix(name, "__kmpc_") || strings.HasPrefix(name, "omp_") || name == "__nvvm_reflect":
		k.insight = knowsIntrinsic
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

// tailCall runs a call with the local variables of the caller out of reach.
func (f *frame) tailCall(i *inst) {
	var hidden []*object
	if !slices.ContainsFunc(i.call.params, func(p promises) bool { return p.byVal > 0 }) {
		hidden = slices.DeleteFunc(slices.Clone(f.live[f.firstLive:]), func(o *object) bool { return o.dead })
		f.charge(int64(len(hidden) / bytesPerStep))
	}
	for _, o := range hidden {
		o.dead = true
	}
	f.callSite(i)
	for _, o := range hidden {
		o.dead = false
	}
}

func (f *frame) callSite(i *inst) {
	k := i.call
	out := f.get(i.out)
	if k.builtin != nil {
		k.builtin(f, i)
		f.enforce(&k.result, out, i.out.shape)
		return
	}
	callee := f.body(k.symbol)
	if k.symbol == "" {
		s := f.pointedTo(i)
		if s != nil && !s.Defined {
			f.callSite(f.madeDirect(i, s.declaration))
			return
		}
		if s != nil {
			callee = f.program.funcs[s.Name]
		}
	}
	switch {
	case callee == nil:
		f.external(k, f.passed(i), Typed{out, i.out.shape})
	case callee.convention != k.convention:
		f.stop(Undefined, "it calls %s with the wrong calling convention", callee.Name)
	case f.Summary != nil && f.Summary(callee) != "":
		f.summarize(i, f.Summary(callee))
	default:
		f.call(i, callee)
	}
	f.enforce(&k.result, out, i.out.shape)
}

// passed returns copies of the arguments of a call, as its attributes leave them.
func (f *frame) passed(i *inst) []Typed {
	args := f.typed(i.args)
	for n := range i.call.params {
		f.enforce(&i.call.params[n], args[n].Value, args[n].shape)
	}
	return args
}

// body returns the function with this name, or nil. A candidate may have dropped a copy of another module's.
func (t *thread) body(name string) *Func {
	if f := t.program.funcs[name]; f != nil || t.isReference {
		return f
	}
	if s := t.reference.symbols[name]; s != nil && s.Linkage == enum.LinkageAvailableExternally {
		return t.reference.funcs[name]
	}
	return nil
}

// pointedTo returns the function that an indirect call goes to, or nil if the pointer is made up.
func (f *frame) pointedTo(i *inst) *Symbol {
	p := f.get(i.args[len(i.args)-1])[0]
	if f.decide(p).IsZero() || p.Origin.onStack() {
		f.stop(Undefined, "it calls what is not a function")
	}
	if p.Origin == 0 || !f.regions[p.Origin].named {
		return nil
	}
	s := f.program.symbols[f.regions[p.Origin].name]
	if s == nil || s.IsVariable || s.IsAlias {
		f.stop(Unsupported, "a call of %s", f.regions[p.Origin].name)
	}
	sig := s.Type.(*types.FuncType)
	fits := func(t types.Type, o operand) bool { return f.shapes.of(t).layout() == o.layout() }
	args := i.args[:len(i.args)-1]
	if sig.Variadic {
		args = args[:min(len(args), len(sig.Params))]
	}
	if !fits(sig.RetType, i.out) || !slices.EqualFunc(sig.Params, args, fits) {
		f.stop(Undefined, "it calls %s with the wrong type", s.Name)
	}
	return s
}

// madeDirect returns the call that an indirect one amounts to when it goes to a declaration.
func (t *thread) madeDirect(i *inst, callee *ir.Func) *inst {
	direct := *i
	direct.args = i.args[:len(i.args)-1]
	direct.call = new(*i.call)
	direct.call.params = slices.Clone(i.call.params)
	direct.call.symbol = callee.Ident()
	direct.call.name = plainName(callee)
	direct.call.describeDeclaration(callee, t.target)
	return &direct
}
