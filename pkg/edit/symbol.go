package edit

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/irx"
)

// Lookup returns the function, variable, alias or ifunc of this name, or nil.
func (m *Module) Lookup(name string) constant.Constant {
	m.mutex.Lock() // passes on other functions may be declaring
	defer m.mutex.Unlock()
	if c := m.declared[name]; c != nil {
		return c.raw
	}
	if name == "" {
		return nil
	}
	return m.symbols[name]
}

// claimName gives a global a name, with a number added if that is taken.
func (m *Module) claimName(global constant.Constant, name string) {
	unique := name
	for n := 1; m.Lookup(unique) != nil; n++ {
		unique = name + "." + strconv.Itoa(n)
	}
	irx.GlobalIdent(global).GlobalName = unique
	m.symbols[unique] = global
}

// AddFunc adds a function after another, or last if that is nil, with a number added
// to its name if that is taken. It returns its body, which is empty if raw has no blocks yet.
func (m *Module) AddFunc(raw, after *ir.Func) *Func {
	m.claimName(raw, raw.GlobalName)
	raw.Parent = m.IR
	raw.Typ = m.PointerTo(raw.Sig, raw.AddrSpace)
	f := &Func{IR: raw, Module: m}
	m.bodies[raw] = f
	m.placedAfter[after] = append(m.placedAfter[after], raw)
	f.Open()
	m.callees[raw] = new(describe(raw))
	f.Touch()
	return f
}

// AddGlobal adds a variable, with a number added to its name if that is taken.
func (m *Module) AddGlobal(global *ir.Global) {
	m.claimName(global, global.GlobalName)
	global.Typ = m.PointerTo(global.ContentType, global.AddrSpace)
	m.IR.Globals = append(m.IR.Globals, global)
}

// Rename gives a global another name, with a number added if that is taken.
func (m *Module) Rename(global constant.Constant, name string) {
	m.forget(global)
	m.claimName(global, name)
	if raw, ok := global.(*ir.Func); ok {
		*m.callees[raw] = describe(raw)
	}
	for _, f := range m.bodies {
		f.Touch() // any of them may print differently
	}
}

// forget frees the name of a global, which stays in its list.
func (m *Module) forget(global constant.Constant) {
	name := irx.GlobalIdent(global).GlobalName
	if c := m.declared[name]; c != nil {
		m.arrange()
		m.callees[c.raw] = c
		delete(m.declared, name)
	}
	delete(m.symbols, name)
}

// SetLinkage changes the linkage of a function or variable, and drops what does not go with the new one.
func (m *Module) SetLinkage(global constant.Constant, linkage enum.Linkage) {
	isLocal := linkage == enum.LinkageInternal || linkage == enum.LinkagePrivate
	set := func(own *enum.Linkage, visibility *enum.Visibility, storage *enum.DLLStorageClass) {
		*own = linkage
		if isLocal {
			*visibility = enum.VisibilityNone
			*storage = enum.DLLStorageClassNone
		}
	}
	switch g := global.(type) {
	case *ir.Global:
		set(&g.Linkage, &g.Visibility, &g.DLLStorageClass)
	case *ir.Func:
		set(&g.Linkage, &g.Visibility, &g.DLLStorageClass)
		if f := m.bodies[g]; f != nil {
			f.Touch()
		}
	}
}

// DropBody turns a definition into a declaration.
func (m *Module) DropBody(raw *ir.Func) {
	m.discard(raw)
	raw.Blocks = nil
	raw.Linkage = enum.LinkageNone
	raw.Comdat = nil
	raw.Personality = nil
	raw.Prefix = nil
	raw.Prologue = nil
	raw.Metadata = nil
	*m.callees[raw] = describe(raw)
}

func (m *Module) discard(raw *ir.Func) {
	if f := m.bodies[raw]; f != nil {
		m.orphans = append(m.orphans, f.newMetadata...)
		f.releaseNodes()
		delete(m.bodies, raw)
	}
}

// Erase removes globals that only each other, debug records and metadata refer to.
// Where metadata named one, it has null.
func (m *Module) Erase(globals ...constant.Constant) {
	m.arrange()
	gone := make(map[constant.Constant]bool, len(globals))
	for _, global := range globals {
		gone[global] = true
		delete(m.declared, irx.GlobalIdent(global).GlobalName)
		m.forget(global)
		if raw, ok := global.(*ir.Func); ok {
			m.discard(raw)
			delete(m.callees, raw)
		}
	}
	m.IR.Funcs = without(m.IR.Funcs, gone)
	m.IR.Globals = without(m.IR.Globals, gone)
	m.IR.Aliases = without(m.IR.Aliases, gone)
	m.IR.IFuncs = without(m.IR.IFuncs, gone)
	mentionsGone := func(c constant.Constant) bool {
		return irx.Contains(c, func(part constant.Constant) bool { return irx.GlobalIdent(part) != nil && gone[part] })
	}
	m.mapMetadata(func(c constant.Constant) metadata.Field {
		if mentionsGone(c) {
			return metadata.Null
		}
		return c
	})
	described := slices.DeleteFunc(m.Definitions(), func(f *Func) bool { return !f.describesConstants() })
	m.mapOperands(described, func(user *Inst, c constant.Constant) constant.Constant {
		if user.debug && mentionsGone(c) {
			return irx.Undef(c.Type())
		}
		return c
	})
}

// describesConstants reports whether the body may have debug records.
func (f *Func) describesConstants() bool { return irx.Attachment(f.IR.Metadata, "dbg") != nil }

func without[Global constant.Constant](list []Global, gone map[constant.Constant]bool) []Global {
	return slices.DeleteFunc(list, func(global Global) bool { return gone[global] })
}

// ReplaceGlobals makes whatever refers to one of some globals, be it from inside
// a constant or from metadata, refer to its replacement, which has the same type.
func (m *Module) ReplaceGlobals(replacements map[constant.Constant]constant.Constant) {
	replace := func(c constant.Constant) constant.Constant {
		return irx.MapGlobals(c, func(global constant.Constant) constant.Constant {
			return cmp.Or(replacements[global], global)
		})
	}
	m.mapOperands(m.Definitions(), func(_ *Inst, c constant.Constant) constant.Constant { return replace(c) })
	m.mapMetadata(func(c constant.Constant) metadata.Field { return replace(c) })
	for global := range irx.Globals(m.IR) {
		for _, slot := range irx.RootSlots(global) {
			if slot != nil && *slot != nil {
				*slot = replace(*slot)
			}
		}
	}
}

func (m *Module) mapOperands(funcs []*Func, replace func(user *Inst, c constant.Constant) constant.Constant) {
	m.Each(funcs, func(n int) {
		funcs[n].Open()
		for b := range funcs[n].Blocks() {
			for i := range b.InstsAndDebug() {
				for k, operand := range i.Operands() {
					c, ok := operand.(constant.Constant)
					if !ok {
						continue
					}
					if replacement := replace(i, c); replacement != c {
						i.SetOperand(k, replacement)
					}
				}
			}
		}
	})
}

// mapMetadata replaces the constants in the module's nodes, and in the nodes written inside them.
func (m *Module) mapMetadata(replace func(constant.Constant) metadata.Field) {
	var visit func(field metadata.Field) metadata.Field
	visit = func(field metadata.Field) metadata.Field {
		if node, ok := field.(metadata.Definition); ok {
			if node.ID() == int64(irx.Inline) && !slices.Contains(irx.Items(node), field) {
				irx.ReplaceRefs(node, visit)
			}
		} else if c, ok := irx.ValueIn(field).(constant.Constant); ok {
			if replacement := replace(c); replacement != metadata.Field(c) {
				return replacement
			}
		}
		return field
	}
	for _, node := range m.IR.MetadataDefs {
		irx.ReplaceRefs(node, visit)
	}
}
