// Package edit is the one door through which passes change IR.
//
// A function's body has one owner at a time. Opening it moves it out of llir's
// structs into nodes, which add what llir lacks: uses, predecessors, a place in
// a list and a dense ID. Closing it builds llir's structs anew. Types,
// constants, globals and metadata are llir's throughout.
//
// The nodes are values. The operands of an Inst are other nodes, or constants.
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

// Module is a module that is being edited. Its methods other than Func,
// Declare and PointerTo are for module passes, which run alone.
type Module struct {
	IR     *ir.Module
	Target *target.Target

	jobs         int
	bodies       map[*ir.Func]*Func
	callees      map[*ir.Func]*callee
	symbols      map[string]constant.Constant
	placedAfter  map[*ir.Func][]*ir.Func               // new functions that IR.Funcs lacks so far
	groups       map[*ir.AttrGroupDef][2]known.Effects // what siteEffects says of each
	pointer      *types.PointerType                    // any pointer type, to tell the dialect
	nextMetadata int64
	provisional  []metadata.Definition // numbered only for Inspect
	orphans      []metadata.Definition // new nodes of functions that were erased

	spare spareNodes

	mutex        sync.Mutex
	declared     map[string]*callee // by passes
	addressTaken map[*ir.Block]bool
}

// Open starts the editing of a valid module, on at most jobs goroutines or one
// per processor if jobs is 0. Bodies are opened when they are asked for.
func Open(raw *ir.Module, t *target.Target, jobs int) *Module {
	m := &Module{IR: raw, Target: t, jobs: jobs}
	m.index()
	return m
}

// Reload takes note of whatever was done to llir's structs since Sync, and counts each function as changed.
func (m *Module) Reload() {
	m.index()
	for _, f := range m.bodies {
		f.Touch()
	}
}

// Resurvey takes note of whatever was done to the instructions of closed bodies.
func (m *Module) Resurvey() {
	closed := slices.DeleteFunc(m.Definitions(), func(f *Func) bool { return f.isOpen })
	m.Each(closed, func(n int) { closed[n].survey(&closed[n].view) })
}

func (m *Module) index() {
	raw := m.IR
	previous := m.bodies
	m.pointer = irx.Ptr(0)
	m.bodies = map[*ir.Func]*Func{}
	m.callees = make(map[*ir.Func]*callee, len(raw.Funcs))
	m.symbols = make(map[string]constant.Constant, len(raw.Funcs)+len(raw.Globals))
	m.placedAfter = map[*ir.Func][]*ir.Func{}
	m.declared = map[string]*callee{}
	m.addressTaken = map[*ir.Block]bool{}
	for global := range irx.Globals(raw) {
		m.symbols[irx.GlobalIdent(global).GlobalName] = global
		m.pointer = global.Type().(*types.PointerType)
	}
	for root := range irx.Roots(raw) {
		m.noteBlockAddresses(root)
	}
	for _, def := range raw.MetadataDefs {
		m.nextMetadata = max(m.nextMetadata, def.ID()+1)
	}
	m.groups = map[*ir.AttrGroupDef][2]known.Effects{}
	for _, group := range raw.AttrGroupDefs {
		allowed, forced := m.siteEffects([]ir.FuncAttribute{group})
		m.groups[group] = [2]known.Effects{allowed, forced}
	}
	callees := make([]callee, len(raw.Funcs))
	for n, f := range raw.Funcs {
		m.callees[f] = &callees[n]
		if len(f.Blocks) > 0 {
			m.bodies[f] = cmp.Or(previous[f], &Func{IR: f, Module: m})
		}
	}
	views := make([]irx.View, parallel.Workers(m.jobs, len(raw.Funcs)))
	parallel.For(m.jobs, len(raw.Funcs), func(worker, n int) {
		callees[n] = describe(raw.Funcs[n])
		if f := m.bodies[raw.Funcs[n]]; f != nil {
			f.survey(&views[worker])
		}
	})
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

// Defines reports whether a function has a body, and opens none.
func (m *Module) Defines(raw *ir.Func) bool { return m.bodies[raw] != nil }

// Definitions returns the functions that have a body, in order, and opens none.
func (m *Module) Definitions() []*Func {
	m.arrange()
	funcs := make([]*Func, 0, len(m.bodies))
	for _, raw := range m.IR.Funcs {
		if f := m.bodies[raw]; f != nil {
			funcs = append(funcs, f)
		}
	}
	return funcs
}

// Funcs returns the functions that have a body, in order, and opens them all.
func (m *Module) Funcs() []*Func {
	funcs := m.Definitions()
	m.Each(funcs, func(n int) { funcs[n].Open() })
	return funcs
}

// Each calls work with the position of each function, in parallel.
func (m *Module) Each(funcs []*Func, work func(n int)) {
	size := func(n int) int { return funcs[n].Size() }
	parallel.LargestFirst(m.jobs, len(funcs), size, func(_, n int) { work(n) })
}

// Definition is Func without opening the body.
func (m *Module) Definition(raw *ir.Func) *Func { return m.bodies[raw] }

// Func opens the body of a function and returns it, or nil for a declaration.
func (m *Module) Func(raw *ir.Func) *Func {
	f := m.bodies[raw]
	if f != nil {
		f.Open()
	}
	return f
}

// PointerTo returns a pointer type in the dialect of the module.
func (m *Module) PointerTo(elem types.Type, space types.AddrSpace) *types.PointerType {
	if irx.IsOpaque(m.pointer) {
		return irx.Ptr(space)
	}
	return &types.PointerType{ElemType: elem, AddrSpace: space}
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
	funcs = append(funcs, m.placedAfter[nil]...)
	for _, name := range slices.Sorted(maps.Keys(m.declared)) {
		funcs = append(funcs, m.declared[name].raw)
	}
	m.IR.Funcs = funcs
	clear(m.placedAfter)
}

// Sync closes every body, so that llir's structs hold the whole module again.
// It returns the functions that changed since the last Sync or Inspect.
func (m *Module) Sync() []*Func {
	funcs := m.Definitions()
	m.Each(funcs, func(n int) { funcs[n].Close() })
	m.numberNewNodes(funcs, true)
	return slices.DeleteFunc(funcs, func(f *Func) bool { return !f.report(f.edits) })
}

// Inspect lets look read the whole module in llir's structs, while open bodies
// stay open. A function that past has a snapshot for appears as it was then.
// look is told of the functions that changed since the last Sync or Inspect.
func (m *Module) Inspect(past map[*Func]*Snapshot, look func(changed []*Func) error) error {
	funcs := m.Definitions()
	open := slices.DeleteFunc(slices.Clone(funcs), func(f *Func) bool { return !f.isOpen })
	lent := make([][]*ir.Block, len(open))
	m.Each(open, func(n int) {
		f := open[n]
		lent[n] = f.IR.Blocks
		shown := past[f]
		if shown == nil {
			shown = f.Snapshot()
		}
		shown.install(f.IR)
	})
	defer func() {
		for n, f := range open {
			f.IR.Blocks = lent[n]
		}
	}()
	m.numberNewNodes(funcs, false)
	return look(slices.DeleteFunc(funcs, func(f *Func) bool {
		if shown := past[f]; shown != nil {
			return !f.report(shown.edits)
		}
		return !f.report(f.edits)
	}))
}

// report notes that f is seen after so many edits, and says whether that is news.
func (f *Func) report(edits int) bool {
	isNews := f.reported != edits
	f.reported = edits
	return isNews
}

// numberNewNodes lists the metadata that passes made. Numbers that are not final are
// taken back by the next that are, so that the output does not show who has looked.
func (m *Module) numberNewNodes(funcs []*Func, isFinal bool) {
	if isFinal && len(m.provisional) > 0 {
		for _, node := range m.provisional {
			node.SetID(int64(irx.Inline))
		}
		m.IR.MetadataDefs = slices.DeleteFunc(m.IR.MetadataDefs, isUnlisted)
		m.nextMetadata -= int64(len(m.provisional))
		m.provisional = nil
	}
	list := func(nodes *[]metadata.Definition) {
		for _, node := range *nodes {
			if isUnlisted(node) {
				node.SetID(m.nextMetadata)
				m.nextMetadata++
				m.IR.MetadataDefs = append(m.IR.MetadataDefs, node)
				if !isFinal {
					m.provisional = append(m.provisional, node)
				}
			}
		}
		if isFinal {
			*nodes = nil
		}
	}
	list(&m.orphans)
	for _, f := range funcs {
		list(&f.newMetadata)
		list(&f.inlinedNodes)
	}
	irx.NumberGlobals(m.IR)
}

func isUnlisted(node metadata.Definition) bool { return node.ID() == int64(irx.Inline) }

// AddMetadata has a new node numbered and listed in the module. A distinct
// node needs that; any other can as well be written where it is used.
func (f *Func) AddMetadata(node metadata.Definition) {
	node.SetID(int64(irx.Inline))
	f.newMetadata = append(f.newMetadata, node)
	f.Touch()
}
