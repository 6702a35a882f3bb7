package ipo

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var functionAttrsPass = &pass.Pass{
	Name: "function-attrs",
	Doc: "Finds, callees first, what a function cannot do, and says so in attributes that every LLVM reads. " +
		"It leaves alone a function of which the linker may choose another copy.",
	Rules:    []*pass.Rule{inferEffects, inferParameter},
	Func:     inferAttrs,
	BottomUp: true,
}

var (
	inferEffects = &pass.Rule{
		Name:     "infer-effects",
		Identity: "f => f nounwind, willreturn, nosync, readonly, readnone or argmemonly",
		When: "None of its instructions does otherwise. Its own stack does not count. " +
			"A loop or recursion may not return.",
	}
	inferParameter = &pass.Rule{
		Name:     "infer-parameter",
		Identity: "f(ptr p) => f(ptr nocapture readonly p)",
		When: "Neither p nor a pointer derived from it is kept; nocapture rules out a compare too, and readonly a " +
			"write. For a kernel's noalias argument, readonly lets the back end use its read-only cache.",
	}
)

func inferAttrs(c *pass.Context, f *edit.Func) {
	if !f.IsExact() || f.HasAttr("naked") || f.HasAttr("presplitcoroutine") {
		return
	}
	if !c.Target.IsKernel(f.IR) { // which has no caller to tell
		if attrs := newAttrs(f, effectsOf(f)); attrs != nil && c.BeginIn(inferEffects, f) {
			f.AddAttrs(attrs...)
		}
	}
	for _, p := range f.Params {
		if !types.IsPointer(p.Type()) {
			continue
		}
		if attrs := newParamAttrs(p); attrs != nil && c.BeginIn(inferParameter, f) {
			for _, attr := range attrs {
				p.AddAttr(attr)
			}
		}
	}
}

func effectsOf(f *edit.Func) (effects known.Effects) {
	if slices.ContainsFunc(f.Params, isReleased) {
		effects = onArgs
	}
	order := cfg.OrderOf(f)
	for _, b := range order.Blocks {
		if order.IsHeader(b) {
			effects |= known.Stalls
		}
		for i := range b.Insts() {
			if !i.Op().IsPure() {
				effects |= outwardEffects(i)
			}
		}
	}
	return effects
}

// isReleased reports whether the call itself gives back the stack that a parameter points to.
func isReleased(p *edit.Param) bool {
	return irx.HasAttr(p.IR.Attrs, "inalloca") || irx.HasAttr(p.IR.Attrs, "preallocated")
}

const onArgs = known.ReadsArgs | known.WritesArgs

// outwardEffects returns the effects of an instruction as the callers of its function see them.
func outwardEffects(i *edit.Inst) known.Effects {
	if i.Op() == op.LandingPad {
		return known.Pure
	}
	if i.Op() == op.Resume {
		return known.Unwinds
	}
	own := i.Effects()
	if i.Op().IsCall() && i.Direct() == i.Func().IR && !i.HasBundles() {
		own = onArgs | known.Stalls // and otherwise what the rest of the body does
	}
	if i.IsVolatile() || own.Any(known.Convergent) {
		own |= known.Synchronizes
	}
	effects := own &^ onArgs
	for n, operand := range i.Operands() {
		if _, isPointer := irx.Space(operand.Type()); !isPointer || !own.Any(onArgs) || !isAccessed(i, n) {
			continue
		}
		switch root := alias.Underlying(operand).(type) {
		case *edit.Param:
			effects |= own & onArgs
		default:
			if edit.As(root, op.Alloca) == nil {
				effects |= elsewhere(own)
			}
		}
	}
	return effects
}

func isAccessed(i *edit.Inst, operand int) bool {
	if use := i.AddressUse(); use != nil {
		return use == i.Use(operand)
	}
	return !i.Op().IsCall() || operand < i.NumArgs()
}

// elsewhere turns effects on the memory of arguments into effects on any memory that the module can reach.
func elsewhere(e known.Effects) (moved known.Effects) {
	if e.Any(known.ReadsArgs) {
		moved |= known.ReadsArgs | known.ReadsOther
	}
	if e.Any(known.WritesArgs) {
		moved |= known.WritesArgs | known.WritesOther
	}
	return moved
}

// memoryAttrs say what memory a function touches. Two of them can
// contradict each other, so one that has any gets no more.
var memoryAttrs = []string{
	"memory", "readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly",
}

func newAttrs(f *edit.Func, effects known.Effects) (attrs []irx.Attr) {
	add := func(holds bool, name string) {
		if holds && !f.HasAttr(name) {
			attrs = append(attrs, irx.Attr{Name: name})
		}
	}
	add(!effects.Any(known.Unwinds), "nounwind")
	add(!effects.Any(known.Stalls) && !f.HasAttr("noreturn"), "willreturn")
	add(!effects.Any(known.Synchronizes), "nosync")
	hasWritable := slices.ContainsFunc(f.Params, func(p *edit.Param) bool { return irx.HasAttr(p.IR.Attrs, "writable") })
	if effects.Any(known.Synchronizes) || hasWritable && !effects.Any(known.WritesArgs) ||
		slices.ContainsFunc(memoryAttrs, f.HasAttr) {
		return attrs
	}
	touched := effects & (known.Reads | known.Writes)
	add(touched == 0, "readnone")
	add(touched != 0 && !touched.Any(known.Writes), "readonly")
	add(touched != 0 && touched&^onArgs == 0, "argmemonly")
	return attrs
}

func newParamAttrs(p *edit.Param) (attrs []irx.Attr) {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return irx.HasAttr(p.IR.Attrs, name) })
	}
	if has("returned", "inalloca", "preallocated", "swifterror") || has(capturing...) && has(accessing...) {
		return nil
	}
	uses, ok := usesOf(p)
	if !ok {
		return nil
	}
	if !uses.isCompared && !has(capturing...) {
		attrs = append(attrs, irx.Attr{Name: "nocapture"})
	}
	if !uses.isWritten && !has(accessing...) {
		attrs = append(attrs, irx.Attr{Name: "readonly"})
	}
	return attrs
}

// A parameter gets no second attribute of either kind.
var (
	capturing = []string{"nocapture", "captures"}
	accessing = []string{"readonly", "readnone", "writeonly", "writable"}
)

type pointerUses struct{ isCompared, isWritten bool }

// usesOf returns what is done with a pointer. It fails if a copy of it may be kept.
func usesOf(p *edit.Param) (uses pointerUses, ok bool) {
	const mostChoices = 64
	var room [8]edit.Def
	var choices []*edit.Inst
	for work := append(room[:0], p); len(work) > 0; work = work[1:] {
		for use := range work[0].Uses() {
			switch user := use.User(); {
			case user.Op() == op.GEP || user.Op() == op.BitCast || user.Op() == op.AddrSpaceCast:
				work = append(work, user)
			case user.IsPhi() || user.Op() == op.Select:
				if len(choices) > mostChoices {
					return uses, false
				}
				if !slices.Contains(choices, user) {
					choices = append(choices, user)
					work = append(work, user)
				}
			case user.Op() == op.ICmp:
				uses.isCompared = true
			case use == user.AddressUse() && !user.IsVolatile():
				uses.isWritten = uses.isWritten || user.Op() != op.Load
			case user.Op().IsCall() && use.Index() < user.NumArgs() && !alias.Captures(user, use.Index()):
				mayWrite := user.Effects().Any(known.WritesArgs) && !user.ArgHasAttr(use.Index(), "readonly")
				uses.isWritten = uses.isWritten || mayWrite
			default:
				return uses, false
			}
		}
	}
	return uses, true
}
