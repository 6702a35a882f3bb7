// Package interp runs LLVM IR, and sees what a processor cannot: poison, undef,
// undefined behaviour, bounds, alignment and address spaces.
//
// It exists to compare two versions of a function in one World, which makes up
// their inputs. The first is the reference: its run keeps open every choice that
// the Language Reference leaves open. The second is a candidate: its run makes
// one such choice, and may rely only on what the reference showed to be safe.
package interp

import (
	"maps"
	"slices"
	"sync"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// Program is a snapshot of a module, which later edits do not affect.
type Program struct {
	// Funcs are those with a body, in order.
	Funcs []*Func
	// Symbols has the variables, aliases and functions, declarations included.
	Symbols []*Symbol

	target  *target.Target
	funcs   map[string]*Func
	symbols map[string]*Symbol
	// escaping has the symbols that anything but a load or a direct call uses.
	escaping func() map[string]bool
	// crossesLanes says that some call needs a whole subgroup to run.
	crossesLanes bool
	// hasInvariants says that some load promises that its memory never changes.
	hasInvariants bool
}

// Func is a snapshot of a function with a body.
type Func struct {
	// Name is as the IR spells it, with its sigil.
	Name string
	// Kernel marks an entry point, and Internal a function that other modules cannot call.
	Kernel, Internal bool
	// Callees names the functions that it calls directly.
	Callees []string
	// Literals are the numbers in its instructions.
	Literals []arith.Int
	Sites    []Site

	raw          *ir.Func
	params       []param
	result       promises
	returns      *shape
	prologue     []inst // computes the constants that depend on addresses
	blocks       []block
	registers    int
	lax          bool // its attributes allow any fast-math rewrite
	flushes      bool // it may take subnormal numbers for zero
	subgroupSize int
	groupSize    [3]uint64
	probes       Probe
	convention   enum.CallingConv
	effects      known.Effects
	escaping     func() []string

	crossesLanes, hasInvariants bool
}

type param struct {
	operand
	promises
	name string
}

// Snapshot compiles a valid module.
func Snapshot(m *ir.Module, t *target.Target, jobs int) *Program {
	return (&Program{target: t}).Update(m, nil, jobs)
}

// Update returns a snapshot of m, which differs from p only in the given
// functions and in those that were added or removed.
func (p *Program) Update(m *ir.Module, changed []*ir.Func, jobs int) *Program {
	next := &Program{target: p.target, funcs: map[string]*Func{}, symbols: map[string]*Symbol{}}
	next.escaping = sync.OnceValue(next.findEscaping)
	next.snapshotSymbols(m, p)
	reusable := maps.Clone(p.funcs)
	for _, raw := range changed {
		delete(reusable, raw.Ident())
	}
	if slices.ContainsFunc(m.Funcs, (*ir.Func).IsUnnamed) { // calls go by name, and numbers shift
		clear(reusable)
	}
	bodies := slices.DeleteFunc(slices.Clone(m.Funcs), func(f *ir.Func) bool { return len(f.Blocks) == 0 })
	next.Funcs = make([]*Func, len(bodies))
	parallel.For(jobs, len(bodies), func(_, i int) {
		next.Funcs[i] = reusable[bodies[i].Ident()]
		if next.Funcs[i] == nil || next.Funcs[i].raw != bodies[i] {
			next.Funcs[i] = compile(bodies[i], p.target)
		}
	})
	for _, f := range next.Funcs {
		next.funcs[f.Name] = f
		next.crossesLanes = next.crossesLanes || f.crossesLanes
		next.hasInvariants = next.hasInvariants || f.hasInvariants
	}
	return next
}

// Func returns the function with a body that has this name, or nil.
func (p *Program) Func(name string) *Func { return p.funcs[name] }

// Symbol returns the symbol that has this name, or nil.
func (p *Program) Symbol(name string) *Symbol { return p.symbols[name] }

// Escapes reports whether anything but a load or a direct call refers to a symbol.
func (p *Program) Escapes(name string) bool { return p.escaping()[name] }

// ReachableSize counts the sites of f and of what it calls, until there are enough.
func (p *Program) ReachableSize(f *Func, enough int) (size int) {
	queued := map[*Func]bool{f: true}
	for work := []*Func{f}; len(work) > 0 && size < enough; work = work[1:] {
		size += len(work[0].Sites)
		for _, name := range work[0].Callees {
			if callee := p.funcs[name]; callee != nil && !queued[callee] {
				queued[callee] = true
				work = append(work, callee)
			}
		}
	}
	return size
}

// TakesLike reports whether two functions have the same signature but for the address spaces of its pointers.
func (f *Func) TakesLike(other *Func) bool {
	same := func(a, b *shape) bool {
		return a.layout() == b.layout() || types.IsPointer(a.typ) && types.IsPointer(b.typ)
	}
	return same(f.returns, other.returns) &&
		slices.EqualFunc(f.params, other.params, func(a, b param) bool { return same(a.shape, b.shape) })
}
