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

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target"
)

// Program is a snapshot of a module, which later edits do not affect.
type Program struct {
	// Funcs are those with a body, in order.
	Funcs []*Func

	target  *target.Target
	funcs   map[string]*Func
	globals map[string]*ir.Global
	// crossesLanes says that some call needs a whole subgroup to run.
	crossesLanes bool
	// hasInvariants says that some load promises that its memory never changes.
	hasInvariants bool
}

// Func is a snapshot of a function with a body.
type Func struct {
	// Name is as the IR spells it, with its sigil.
	Name string
	Sig  *types.FuncType
	// Kernel marks an entry point, and Internal a function that other modules cannot call.
	Kernel, Internal bool
	// Callees names the functions that it calls directly, and Mentions the other symbols that it uses.
	Callees, Mentions []string
	// Literals are the numbers in its instructions.
	Literals []arith.Int
	// Prints has a fingerprint of each instruction, by block. It ignores names.
	Prints [][]uint64

	raw          *ir.Func
	params       []param
	result       promises
	returns      *shape
	prologue     []inst // computes the constants that depend on addresses
	blocks       []block
	registers    int
	lax          bool // its attributes allow any fast-math rewrite
	subgroupSize int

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
	next := &Program{target: p.target, funcs: map[string]*Func{}, globals: map[string]*ir.Global{}}
	for _, g := range m.Globals {
		next.globals[g.Ident()] = g
	}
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

// Mentioned reports whether anything but a direct call refers to f.
func (p *Program) Mentioned(f *Func) bool {
	for _, g := range p.globals {
		if g.Init != nil && irx.Contains(g.Init, func(c constant.Constant) bool { return c == f.raw }) {
			return true
		}
	}
	return slices.ContainsFunc(p.Funcs, func(user *Func) bool { return slices.Contains(user.Mentions, f.Name) })
}

func isInternal(linkage enum.Linkage) bool {
	return linkage == enum.LinkageInternal || linkage == enum.LinkagePrivate
}
