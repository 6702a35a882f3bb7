package edit

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// Site returns the fields of a call, invoke or callbr, to read; see Raw.
func (i *Inst) Site() irx.Site {
	site, _ := irx.SiteOf(i.Raw())
	return site
}

// CallingConv returns the convention that a call states.
func (i *Inst) CallingConv() enum.CallingConv { return *i.site().CallingConv }

// HasBundles reports whether a call has operand bundles.
func (i *Inst) HasBundles() bool { return i.summary().hasBundles }

func (i *Inst) summary() *callSummary {
	if i.detail.call != nil {
		return i.detail.call
	}
	return new(i.summarize(nil))
}

// summarize reads the attributes of a call. m may be nil.
func (i *Inst) summarize(m *Module) callSummary {
	site := i.site()
	s := callSummary{numArgs: int32(len(*site.Args)), allowed: known.Anything, hasBundles: len(*site.Bundles) > 0}
	if raw, ok := i.Callee().(*ir.Func); ok && m != nil {
		s.callee = m.callee(raw)
		if body := m.bodies[raw]; (body == nil || body.ownSig == nil) && i.fits(raw, int(s.numArgs)) {
			s.fitted = raw.Sig
		}
	}
	if len(*site.FuncAttrs) > 0 {
		s.allowed, s.forced = m.siteEffects(*site.FuncAttrs)
	}
	if s.hasBundles {
		s.forced |= known.Reads | known.Writes
	}
	for n := range *site.Args {
		if _, attrs := site.Arg(n); irx.HasAttr(attrs, "byval") { // copied, whatever the callee does
			s.forced |= known.ReadsArgs
		}
	}
	return s
}

// described returns what is known of the function that a call names, or nil.
func (i *Inst) described() *callee {
	raw, ok := i.Callee().(*ir.Func)
	if !ok {
		return nil
	}
	if s := i.detail.call; s != nil && s.callee != nil && s.callee.raw == raw {
		return s.callee
	}
	return i.Func().Module.callee(raw)
}

// NumArgs counts the arguments of a call. They are its first operands.
func (i *Inst) NumArgs() int { return int(i.summary().numArgs) }

// Args returns a copy of the arguments of a call.
func (i *Inst) Args() []Value { return i.OperandList(0, i.NumArgs()) }

// Callee returns the last operand of a call.
func (i *Inst) Callee() Value { return i.operands[len(i.operands)-1].value }

// Direct returns the function that i calls by name and with that function's
// own type. For any other instruction it returns nil.
func (i *Inst) Direct() *ir.Func {
	if !i.op.IsCall() || i.debug {
		return nil
	}
	callee, ok := i.Callee().(*ir.Func)
	if !ok {
		return nil
	}
	if s := i.summary(); s.fitted == callee.Sig || i.fits(callee, int(s.numArgs)) {
		return callee
	}
	return nil
}

func (i *Inst) fits(callee *ir.Func, numArgs int) bool {
	sig := callee.Sig
	if !irx.Equal(i.typ, sig.RetType) || numArgs < len(sig.Params) {
		return false
	}
	if stated := extra.Of(i.md).Sig; sig.Variadic || stated != nil {
		if irx.IsOpaque(callee.Typ) && (stated == nil || !irx.Equal(stated, sig)) {
			return false
		}
	} else if numArgs != len(sig.Params) {
		return false
	}
	for n, t := range sig.Params {
		if !irx.Equal(i.Operand(n).Type(), t) {
			return false
		}
	}
	return true
}

// Known returns the row of the function that a plain call calls, or nil. A
// GenISA declaration may have any type; KnownAndFitting rules that out.
func (i *Inst) Known() *known.Func {
	if i.op != op.Call || i.block == nil {
		return nil
	}
	if c := i.described(); c != nil && c.known != nil && i.Direct() != nil && i.callsBuiltin(c.known) {
		return c.known
	}
	return nil
}

// callsBuiltin reports whether a call of a known name means the known function.
func (i *Inst) callsBuiltin(row *known.Func) bool {
	return row.IsIntrinsic() || !irx.HasAttr(i.CallAttrs(), "nobuiltin")
}

// KnownAndFitting is Known for a call that has the documented signature.
func (i *Inst) KnownAndFitting() *known.Func {
	if row := i.Known(); row != nil && i.described().fits {
		return row
	}
	return nil
}

// KnownAndPlain is KnownAndFitting for a call that does just what its row says:
// no operand bundle adds to it, and no strictfp ties it to the rounding mode of the moment.
func (i *Inst) KnownAndPlain() *known.Func {
	row := i.KnownAndFitting()
	if row == nil || i.HasBundles() || irx.HasAttr(i.CallAttrs(), "strictfp") {
		return nil
	}
	return row
}

// Library returns the row of the function of the C library that a call calls, or nil.
// A GPU has no such library, and nobuiltin says that the name means something else.
func (i *Inst) Library() *known.Func {
	if i.Direct() == nil {
		return nil
	}
	row := i.described().library
	f := i.Func()
	if row == nil || f.Module.Target.IsGPU() || i.HasBundles() ||
		i.CallHasAttr("nobuiltin") && !i.CallHasAttr("builtin") ||
		f.HasAttr("no-builtins") || f.HasAttr("no-builtin-"+i.Direct().GlobalName) {
		return nil
	}
	return row
}

// WasIndirect reports whether a call names a function that it did not name when it was read or built.
func (i *Inst) WasIndirect() bool { return i.summary().callee == nil && i.Direct() != nil }

// IsNoReturn reports whether i is a plain call of a function that never returns.
func (i *Inst) IsNoReturn() bool {
	return i.op == op.Call && i.described() != nil && i.described().neverReturns
}

// IsMustTail reports whether i is a call that must stay right before its return, with its caller's type.
func (i *Inst) IsMustTail() bool {
	call, ok := i.shell().(*ir.InstCall)
	return ok && call.Tail == enum.TailMustTail
}

// Effects returns what the instruction may do besides giving its result. The
// address of a load or store counts as an argument.
func (i *Inst) Effects() known.Effects {
	const ordered = known.Reads | known.Writes | known.Synchronizes | known.Traps
	switch {
	case i.op.IsDivision() && !i.hasSafeDivisor():
		return known.Traps
	case i.op.IsPure() || i.op == op.Alloca:
		return known.Pure
	case i.op.IsCall():
		return i.callEffects()
	case i.IsAtomic() && i.IsVolatile():
		return ordered | known.Stalls
	case i.IsAtomic():
		return ordered
	case i.IsVolatile():
		return known.ReadsArgs | known.WritesArgs | known.ReadsHidden | known.WritesHidden | known.Stalls | known.Traps
	case i.op == op.Load:
		return known.ReadsArgs | known.Traps
	case i.op == op.Store:
		return known.WritesArgs | known.Traps
	case op.Ret <= i.op && i.op <= op.IndirectBr || i.op == op.Unreachable:
		return known.Traps
	}
	return known.Anything
}

func (i *Inst) hasSafeDivisor() bool {
	divisor, ok := irx.IntOf(irx.Uniform(i.Operand(1)))
	return ok && !divisor.IsZero() && (i.op == op.UDiv || i.op == op.URem || !divisor.IsAllOnes())
}

func (i *Inst) callEffects() known.Effects {
	site := i.summary()
	effects := known.Anything
	if i.Direct() != nil {
		callee := i.described()
		effects = callee.effects
		switch {
		case callee.known != nil && !i.callsBuiltin(callee.known):
			effects = known.EffectsOf(callee.raw.FuncAttrs)
		case callee.known != nil && !site.hasBundles:
			if i.IsVolatile() {
				effects |= known.ReadsHidden | known.WritesHidden | known.Stalls
			}
			return effects
		case callee.library != nil && i.Library() != nil:
			effects &= callee.library.Effects
		}
	}
	effects = effects&site.allowed | site.forced
	if asm := irx.AsmOf(i.Callee()); asm != nil && asm.SideEffect {
		effects |= known.ReadsHidden | known.WritesHidden
	}
	if !effects.Any(known.Reads|known.Writes) && i.block != nil && i.Func().mayChangeThread() {
		effects |= known.ReadsHidden // which thread it is, as for the address of errno
	}
	return effects
}

// mayChangeThread reports whether f is a coroutine that is still in one piece, which any thread may resume.
func (f *Func) mayChangeThread() bool {
	return f.HasAttr("presplitcoroutine") || f.HasAttr("coroutine.presplit")
}

// IsRemovable reports whether nothing but its result makes the instruction necessary.
func (i *Inst) IsRemovable() bool {
	return i.op.IsPure() || !i.op.IsTerminator() && !i.Effects().Any(known.Observable) && !i.IsMustTail()
}

// IsDead reports whether the instruction is removable and unused.
func (i *Inst) IsDead() bool { return i.numUses == 0 && i.IsRemovable() }

// IsSpeculatable reports whether the instruction may be run where it was not
// run before, once DropAssumptions has been called.
func (i *Inst) IsSpeculatable() bool {
	return i.op != op.Phi && i.op != op.Alloca && !i.op.IsTerminator() && i.Effects() == known.Pure &&
		!irx.IsTokenLike(i.typ) && !i.IsMustTail()
}

// DropAssumptions removes the metadata and attributes that make a bad value
// undefined behaviour, or that hold only where the instruction stood.
func (i *Inst) DropAssumptions() { i.DropAssumptionsBut() }

// DropAssumptionsBut is DropAssumptions that keeps some kinds of metadata.
func (i *Inst) DropAssumptionsBut(kept ...string) {
	if len(i.md) > 0 {
		i.KeepAttachments(append([]string{"fpmath", "annotation"}, kept...)...)
	}
	if !i.op.IsCall() {
		return
	}
	undefining := []string{"noundef", "dereferenceable", "dereferenceable_or_null"}
	i.editSite(func(site irx.Site) {
		*site.ReturnAttrs = irx.WithoutAttrs(*site.ReturnAttrs, undefining...)
		for _, arg := range *site.Args {
			if wrapper, ok := arg.(*ir.Arg); ok {
				wrapper.Attrs = irx.WithoutAttrs(wrapper.Attrs, undefining...)
			}
		}
	})
}
