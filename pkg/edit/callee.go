package edit

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target/known"
)

// Declare returns the function of this name and type, and declares it if need
// be. If the name has another type already, the type is added to it.
func (m *Module) Declare(name string, sig *types.FuncType, attrs ...ir.FuncAttribute) *ir.Func {
	if existing := m.symbols[name]; existing != nil {
		if f, ok := existing.(*ir.Func); ok && irx.Equal(f.Sig, sig) {
			return f
		}
		return m.Declare(name+"."+strings.Join(strings.FieldsFunc(irx.TypeString(sig), isNotInName), "_"), sig, attrs...)
	}
	m.mutex.Lock()
	c := m.declared[name]
	if c == nil {
		raw := &ir.Func{
			GlobalIdent: ir.GlobalIdent{GlobalName: name}, Sig: sig, Typ: m.PointerTo(sig, 0), FuncAttrs: attrs, Parent: m.IR,
		}
		for _, t := range sig.Params {
			raw.Params = append(raw.Params, ir.NewParam("", t))
		}
		irx.Number(raw)
		c = new(describe(raw))
		m.declared[name] = c
	}
	m.mutex.Unlock()
	if !irx.Equal(c.raw.Sig, sig) {
		panic("edit: " + name + " is declared with two types; it needs a suffix for each overloaded one")
	}
	return c.raw
}

func isNotInName(r rune) bool { return r > 0x7f || !syntax.IsNameByte(byte(r)) }

// callee is what is known of a function without looking at its body.
type callee struct {
	raw          *ir.Func
	known        *known.Func
	neverReturns bool
	library      *known.Func // what the name would mean in the C library
	fits         bool        // its type is one that the row allows
	effects      known.Effects
}

func describe(raw *ir.Func) callee {
	c := callee{raw: raw, known: known.Of(raw), effects: known.EffectsOf(raw.FuncAttrs)}
	c.neverReturns = irx.HasAttr(raw.FuncAttrs, "noreturn")
	c.library = known.InLibrary(raw)
	if c.known != nil {
		c.effects = c.known.Effects
		c.fits = c.known.Fits(raw.Sig)
	} else if !mayBeConvergent(raw) {
		c.effects &^= known.Convergent
	}
	return c
}

func mayBeConvergent(raw *ir.Func) bool {
	// LLVM gives an intrinsic its attributes, so a front end need not write them.
	isBareIntrinsic := len(raw.FuncAttrs) == 0 && strings.HasPrefix(raw.GlobalName, "llvm.")
	return isBareIntrinsic || irx.HasAttr(raw.FuncAttrs, "convergent") || known.IsGenX(raw.GlobalName)
}

func (m *Module) callee(raw *ir.Func) *callee {
	if c := m.callees[raw]; c != nil {
		return c
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.declared[raw.GlobalName]
}

// siteEffects returns the effects that the attributes of a call allow, and those that they force. m may be nil.
func (m *Module) siteEffects(attrs []ir.FuncAttribute) (allowed, forced known.Effects) {
	if group, ok := attrs[0].(*ir.AttrGroupDef); ok && len(attrs) == 1 && m != nil {
		if effects, ok := m.groups[group]; ok {
			return effects[0], effects[1]
		}
	}
	if irx.HasAttr(attrs, "convergent") {
		forced = known.Convergent
	}
	if irx.HasAttr(attrs, "strictfp") { // the rounding mode and the exception flags
		forced |= known.ReadsHidden | known.WritesHidden
	}
	return known.EffectsOf(attrs), forced
}
