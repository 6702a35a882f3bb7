// Package edit is the one door through which passes change IR. It lays a thin
// node over each of llir's instructions, blocks and parameters, which adds what
// llir lacks: uses, predecessors, a place in a list and a dense ID.
//
// The nodes are values. The operands of an Inst are other nodes, or constants
// as llir has them. Changes reach llir's structs at the next Sync.
//
// Debug records and calls of debug intrinsics keep their place and follow the
// values that they describe, but no walk shows them and they count as no use,
// so debug information cannot change what a pass does.
//
// Different functions of one module may be edited at the same time.
package edit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// Module is a module that is open for editing. Its methods other than Func,
// Declare and PointerTo are for module passes, which run alone.
type Module struct {
	IR     *ir.Module
	Target *target.Target

	jobs         int
	bodies       map[*ir.Func]*Func
	callees      map[*ir.Func]*callee
	symbols      map[string]constant.Constant
	placedAfter  map[*ir.Func][]*ir.Func // new functions that IR.Funcs lacks so far
	pointer      *types.PointerType      // any pointer type, to tell the dialect
	nextMetadata int64

	spareInsts spareChunks[Inst]
	spareUses  spareChunks[Use]

	mutex        sync.Mutex
	declared     map[string]*callee // by passes
	addressTaken map[*ir.Block]bool
}

// Open makes the nodes for a valid module, on at most jobs goroutines or one
// per processor if jobs is 0.
func Open(raw *ir.Module, t *target.Target, jobs int) *Module {
	m := &Module{
		IR: raw, Target: t, jobs: jobs, pointer: irx.Ptr(0),
		bodies: map[*ir.Func]*Func{}, callees: make(map[*ir.Func]*callee, len(raw.Funcs)), symbols: map[string]constant.Constant{},
		placedAfter: map[*ir.Func][]*ir.Func{},
		declared:    map[string]*callee{}, addressTaken: map[*ir.Block]bool{},
	}
	for global := range irx.Globals(raw) {
		m.symbols[irx.GlobalIdent(global).GlobalName], m.pointer = global, global.Type().(*types.PointerType)
	}
	for root := range irx.Roots(raw) {
		m.noteBlockAddresses(root)
	}
	for _, def := range raw.MetadataDefs {
		m.nextMetadata = max(m.nextMetadata, def.ID()+1)
	}
	callees := make([]callee, len(raw.Funcs))
	for i, f := range raw.Funcs {
		m.callees[f] = &callees[i]
		if len(f.Blocks) > 0 {
			m.bodies[f] = &Func{IR: f, Module: m}
		}
	}
	parallel.LargestFirst(jobs, len(raw.Funcs), func(i int) int { return irx.CountInsts(raw.Funcs[i]) }, func(_, i int) {
		callees[i] = describe(raw.Funcs[i])
		if f := m.bodies[raw.Funcs[i]]; f != nil {
			f.open()
		}
	})
	return m
}

func (m *Module) noteBlockAddresses(c constant.Constant) {
	irx.Contains(c, func(c constant.Constant) bool {
		if address := irx.BlockAddressOf(c); address != nil {
			m.mutex.Lock()
			defer m.mutex.Unlock()
			m.addressTaken[address.Block.(*ir.Block)] = true
		}
		return false
	})
}

// Jobs returns the limit on goroutines that Open was given.
func (m *Module) Jobs() int { return m.jobs }

// Funcs returns the functions that have a body, in order.
func (m *Module) Funcs() []*Func {
	m.arrange()
	funcs := make([]*Func, 0, len(m.bodies))
	for _, raw := range m.IR.Funcs {
		if f := m.bodies[raw]; f != nil {
			funcs = append(funcs, f)
		}
	}
	return funcs
}

// Func returns the body of a function, or nil for a declaration.
func (m *Module) Func(raw *ir.Func) *Func { return m.bodies[raw] }

// PointerTo returns a pointer type in the dialect of the module.
func (m *Module) PointerTo(elem types.Type, space types.AddrSpace) *types.PointerType {
	if irx.IsOpaque(m.pointer) {
		return irx.Ptr(space)
	}
	return &types.PointerType{ElemType: elem, AddrSpace: space}
}

// AddFunc adds a function after another, with a number added to its name if
// that is taken. It returns its body, which is empty if raw has no blocks yet.
func (m *Module) AddFunc(raw, after *ir.Func) *Func {
	for base, n := raw.GlobalName, 1; base != "" && (m.symbols[raw.GlobalName] != nil || m.declared[raw.GlobalName] != nil); n++ {
		raw.GlobalName = base + "." + strconv.Itoa(n)
	}
	raw.Parent, raw.Typ = m.IR, m.PointerTo(raw.Sig, raw.AddrSpace)
	f := &Func{IR: raw, Module: m}
	m.symbols[raw.GlobalName], m.bodies[raw], m.callees[raw] = raw, f, new(describe(raw))
	m.callees[raw].known = nil
	m.placedAfter[after] = append(m.placedAfter[after], raw)
	irx.Number(raw)
	f.open()
	f.Touch()
	return f
}

// arrange brings IR.Funcs up to date. New declarations go last, by name, so
// that their order does not depend on which goroutine asked first.
func (m *Module) arrange() {
	funcs := make([]*ir.Func, 0, len(m.IR.Funcs))
	var place func(raw *ir.Func)
	place = func(raw *ir.Func) {
		if m.declared[raw.GlobalName] == nil {
			funcs = append(funcs, raw)
		}
		for _, follower := range m.placedAfter[raw] {
			place(follower)
		}
	}
	for _, raw := range m.IR.Funcs {
		place(raw)
	}
	for _, c := range slices.SortedFunc(maps.Values(m.declared), func(a, b *callee) int { return cmp.Compare(a.raw.GlobalName, b.raw.GlobalName) }) {
		funcs = append(funcs, c.raw)
	}
	m.IR.Funcs = funcs
	clear(m.placedAfter)
}

// Sync writes all changes to llir's structs, and returns the functions that
// changed since it last did.
func (m *Module) Sync() []*Func {
	changed := slices.DeleteFunc(m.Funcs(), func(f *Func) bool { return f.synced == f.edits })
	parallel.For(m.jobs, len(changed), func(_, i int) {
		if !changed[i].closed {
			changed[i].sync()
		}
	})
	for _, f := range changed {
		f.synced = f.edits
		for _, node := range f.newMetadata {
			node.SetID(m.nextMetadata)
			m.nextMetadata++
		}
		m.IR.MetadataDefs = append(m.IR.MetadataDefs, f.newMetadata...)
		f.newMetadata = nil
	}
	irx.NumberGlobals(m.IR)
	return changed
}

// AddMetadata has a new node numbered and listed in the module. A distinct
// node needs that; any other can as well be written where it is used.
func (f *Func) AddMetadata(node metadata.Definition) {
	f.newMetadata = append(f.newMetadata, node)
	f.Touch()
}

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
		raw := &ir.Func{GlobalIdent: ir.GlobalIdent{GlobalName: name}, Sig: sig, Typ: m.PointerTo(sig, 0), FuncAttrs: attrs, Parent: m.IR}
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

func isNotInName(r rune) bool { return r > 0x7f || !irx.IsNameByte(byte(r)) }

// callee is what is known of a function without looking at its body.
type callee struct {
	raw     *ir.Func
	known   *known.Func
	effects known.Effects
}

func describe(raw *ir.Func) callee {
	c := callee{raw: raw, known: known.Of(raw), effects: known.EffectsOf(raw.FuncAttrs)}
	if c.known != nil {
		c.effects = c.known.Effects
	} else if !irx.HasAttr(raw.FuncAttrs, "convergent") && !known.IsGenX(raw.GlobalName) {
		c.effects &^= known.Convergent
	}
	return c
}

func (m *Module) callee(raw *ir.Func) *callee {
	if c := m.callees[raw]; c != nil {
		return c
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.declared[raw.GlobalName]
}
