package interp

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// Symbol is a snapshot of a variable, a function, an alias or an ifunc.
type Symbol struct {
	// Name is as the IR spells it, with its sigil.
	Name       string
	Linkage    enum.Linkage
	Visibility enum.Visibility
	Convention enum.CallingConv
	// Type is that of the contents. TypePrint sums up its structure, and the address space.
	Type      types.Type
	TypePrint uint64
	// Defined is false for a declaration.
	Defined, IsVariable, IsAlias, Constant, Kernel bool
	// Unnamed marks one that has only a number, which no other module can use.
	Unnamed bool
	// Contents sums up an initializer or an aliasee, and Mentions lists the symbols in it.
	Contents uint64
	Mentions []string

	init        constant.Constant
	declaration *ir.Func
	space       types.AddrSpace
	align       int64
	// overwritten says that the host or the linker may replace the initializer.
	overwritten bool
	// mergeable says that the address means nothing, so that another constant with the same contents will do.
	mergeable bool
}

// IsInternal reports whether other modules cannot see s.
func (s *Symbol) IsInternal() bool { return isInternal(s.Linkage) }

// IsFixed reports whether s is a constant whose contents are known. s may be nil.
func (s *Symbol) IsFixed() bool { return s != nil && s.Constant && s.Defined && !s.overwritten }

// IsLike reports whether two versions define a variable or an alias in the same way.
func (s *Symbol) IsLike(other *Symbol) bool {
	return s.TypePrint == other.TypePrint && s.Contents == other.Contents && s.Constant == other.Constant &&
		s.overwritten == other.overwritten
}

// SpellType returns the type, and the address space if it is not 0.
func (s *Symbol) SpellType() string {
	return string(syntax.AppendSpace(irx.AppendType(nil, s.Type), s.space))
}

func isInternal(linkage enum.Linkage) bool {
	return linkage == enum.LinkageInternal || linkage == enum.LinkagePrivate
}

// snapshotSymbols reads the symbols of m. It keeps the sums that previous has of initializers that are still there.
func (p *Program) snapshotSymbols(m *ir.Module, previous *Program) {
	prints := printer{}
	for global := range irx.Globals(m) {
		s := &Symbol{Name: global.Ident(), Type: irx.ValueType(m, global), Defined: true}
		s.Unnamed = irx.GlobalIdent(global).IsUnnamed()
		s.space, _ = irx.Space(global.Type())
		s.TypePrint = mix(prints.ofType(s.Type), uint64(s.space))
		switch g := global.(type) {
		case *ir.Func:
			s.Linkage = g.Linkage
			s.Visibility = g.Visibility
			s.Convention = conventionOf(g.CallingConv)
			s.Kernel = p.target.IsKernel(g)
			if len(g.Blocks) == 0 {
				s.Defined = false
				s.declaration = g
			}
		case *ir.Global:
			s.Linkage = g.Linkage
			s.Visibility = g.Visibility
			s.IsVariable = true
			s.Defined = g.Init != nil
			s.Constant = g.Immutable
			s.init = g.Init
			s.align = int64(g.Align)
			s.overwritten = g.ExternallyInitialized
			s.mergeable = s.IsInternal() && g.Immutable && g.UnnamedAddr == enum.UnnamedAddrUnnamedAddr
		case *ir.Alias:
			s.Linkage = g.Linkage
			s.Visibility = g.Visibility
			s.IsAlias = true
			s.init = g.Aliasee
		case *ir.IFunc:
			s.Linkage = g.Linkage
			s.Visibility = g.Visibility
			s.IsAlias = true
			s.init = g.Resolver
		}
		if old := previous.symbols[s.Name]; old != nil && old.init == s.init {
			s.Contents = old.Contents
			s.Mentions = old.Mentions
		} else if s.init != nil {
			s.Contents = prints.ofValue(s.init, &s.Mentions)
		}
		p.Symbols = append(p.Symbols, s)
		p.symbols[s.Name] = s
	}
}

func conventionOf(stated enum.CallingConv) enum.CallingConv {
	if stated == enum.CallingConvNone {
		return enum.CallingConvC
	}
	return stated
}

// preferredAlign returns what LLVM gives a variable that states no alignment, under the usual data layouts.
func preferredAlign(t types.Type, size int64) int64 {
	switch {
	case size > 16:
		return 16
	case size >= 8 || irx.IsAggregate(t):
		return 8
	}
	return 1
}

// symbol returns the object of a variable or function.
func (t *thread) symbol(name string, space types.AddrSpace) *object {
	s := t.program.symbols[name]
	key := mixText(1, name)
	if s != nil && s.mergeable {
		key = mix(s.Contents, s.TypePrint)
	}
	r := t.region(key, name, t.concrete(space))
	r.named = true
	if s == nil || !s.IsVariable {
		return t.object(r.id)
	}
	r.readOnly = s.Constant
	r.align = max(r.align, s.align)
	r.hidden = t.Hidden[name]
	r.internal = s.IsInternal()
	r.unwritten = r.internal && !s.overwritten && !t.reference.Escapes(name) && r.memory != target.Local
	o := t.object(r.id)
	if !t.target.IsSized(s.Type) {
		return o
	}
	size := t.target.AllocSize(s.Type)
	if !s.Defined {
		if s.Linkage != enum.LinkageExternWeak {
			r.extend(0, size)
		}
		return o
	}
	r.size = size
	r.align = max(r.align, t.target.Align(s.Type))
	if s.align == 0 {
		r.align = max(r.align, preferredAlign(s.Type, size))
	}
	if o.epoch == 0 && !s.overwritten && (s.Constant || r.hidden || r.unwritten || t.Fresh && !irx.IsUndef(s.init)) {
		o.initializer = s.init
	}
	return o
}

// findEscaping returns the symbols that something uses other than by loading from them.
func (p *Program) findEscaping() map[string]bool {
	escaping := map[string]bool{}
	for _, s := range p.Symbols {
		for _, name := range s.Mentions {
			escaping[name] = true
		}
	}
	for _, f := range p.Funcs {
		for _, name := range f.escaping() {
			escaping[name] = true
		}
	}
	return escaping
}

// findEscaping returns the symbols that f uses other than by loading from them or calling them.
func (f *Func) findEscaping() (names []string) {
	// A site leaks if its value reaches anything but a load, directly or through more arithmetic on addresses.
	leaks := make([]bool, len(f.Sites))
	var work []int32
	for n := range f.Sites {
		if code := f.Sites[n].Op; !isAddressing(code) && code != op.Load {
			leaks[n] = true
			work = append(work, int32(n))
		}
	}
	for ; len(work) > 0; work = work[1:] {
		site := &f.Sites[work[0]]
		names = append(names, site.Symbols...)
		for _, operand := range site.Operands {
			if operand != Constant && !leaks[operand] && isAddressing(f.Sites[operand].Op) {
				leaks[operand] = true
				work = append(work, operand)
			}
		}
	}
	return names
}

// CompareInitializers reports whether the initializer of a variable of p allows that of its namesake in next.
func (p *Program) CompareInitializers(next *Program, name string) (fit Fit, offset int64) {
	const maxSteps = 1 << 20
	w := NewWorld(p, &Func{}, &Func{}, Scenario{}, NewCoverage())
	old := w.newThread(p, true, 0, maxSteps)
	fresh := w.newThread(next, false, 0, maxSteps)
	was, is := p.symbols[name], next.symbols[name]
	fit = Undecided
	old.guard(func() {
		fresh.scratch = old.scratch
		for size := p.target.AllocSize(was.Type); offset < size; offset += pageSize {
			x, y := old.initialPage(was.init, offset), fresh.initialPage(is.init, offset)
			for n := range x {
				if x[n].origin != y[n].origin && len(was.Mentions) > 0 { // it may point to a renamed copy
					return
				}
				if x[n].scalar().Admits(y[n].scalar()) != Allowed {
					fit = Forbidden
					offset += int64(n)
					return
				}
			}
		}
		fit = Allowed
	})
	return fit, offset
}

func isAddressing(code op.Code) bool {
	return code == op.GEP || code == op.BitCast || code == op.AddrSpaceCast
}
