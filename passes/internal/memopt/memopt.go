// Package memopt replaces accesses to neighbouring bytes by fewer, wider ones.
package memopt

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

// Passes lists the passes of the family.
func Passes() []*pass.Pass { return []*pass.Pass{memOptPass} }

var memOptPass = &pass.Pass{
	Name: "igc-memopt",
	Doc: "Merges the loads, and the stores, of neighbouring bytes into vector accesses, looking MemOptWindowSize " +
		"instructions ahead. The widths are IGC's for SPIR, and those that LLVM uses for AMD and NVIDIA. Beyond IGC " +
		"it merges across an if or a switch, finds the partition with the fewest accesses, mixes 32-bit and 64-bit " +
		"elements, and removes repeated loads and overwritten stores. Unlike IGC it never assumes that an index does " +
		"not wrap, moves nothing over a call that may not return, and compares 64-bit addresses without rewriting " +
		"them first. The pipelines run it as igc-memopt<cautious>, which merges nothing on a CPU or an unknown " +
		"target, and no generic pointers. For AMD and NVIDIA it then spans no gap and stops at 16 bytes, and it " +
		"leaves the records that an NVIDIA kernel takes by value. In a module with a SPIR triple and no " +
		"!igc.functions it leaves private and generic accesses, uniform loads of local memory, and all aligned " +
		"below four bytes: Intel's compiler, which is still to come, does better with those.",
	Rules:    rules,
	Func:     optimize(false),
	Variants: []*pass.Pass{{Name: "igc-memopt", Parameter: "cautious", Rules: rules, Func: optimize(true)}},
}

var rules = []*pass.Rule{
	repeatedLoad, forwardedStore, overwrittenStore, mergeLoads, mergeStores, redundantBlockRead, narrowIndex,
}

// optimizer is the state for one function.
type optimizer struct {
	c       *pass.Context
	f       *edit.Func
	aliases *alias.Analysis
	window  int
	widths  widths
	// blocks has the references of each block that has been listed, by ID.
	blocks []listing
	// orphans are operands of erased accesses, which may now be dead.
	orphans []edit.Value

	*buffers
}

// buffers are reused from one function to the next.
type buffers struct {
	listed, joined  []reference
	group           []*reference
	plan            []piece
	detour, waiting []*edit.Block
}

func optimize(cautious bool) func(*pass.Context, *edit.Func) {
	return func(c *pass.Context, f *edit.Func) { optimizeFunc(c, f, cautious) }
}

func optimizeFunc(c *pass.Context, f *edit.Func, cautious bool) {
	if c.Target.IGC.Skips(f.IR) || !f.MayHave(op.Load) && !f.MayHave(op.Store) && !c.RemoveRedundantBlockReads {
		return
	}
	if cautious && c.Target.IsKnown() && !c.Target.IsGPU() &&
		!c.Target.MergesIn(f.IR, 0).Pays { // and all spaces are alike
		c.Visit(f)
		return
	}
	o := &optimizer{
		c: c, f: f, aliases: aliasesFor(c, f), window: c.Regkeys.Int(target.MemOptWindowSize),
		widths: widthsFor(c, f, cautious), blocks: make([]listing, f.NumBlocks()), buffers: pass.Scratch[buffers](c),
	}
	if c.WantsMissed() && !c.Target.IsKnown() {
		explainUnknownLayout(c, f)
	}
	// Every address is read before any load that it depends on is replaced.
	o.list()
	if c.RemoveRedundantBlockReads && c.Allows(redundantBlockRead) {
		for b := range f.Blocks() {
			o.removeBlockReads(o.blocks[b.ID()].references)
		}
	}
	for b := range f.Blocks() {
		if o.blocks[b.ID()].previous != nil {
			continue
		}
		references := o.trace(b)
		if !slices.ContainsFunc(references, func(r reference) bool { return r.lane != 0 && o.widths.merges(r.Space) }) {
			continue
		}
		// Loads rise to the first of their group. Seen backwards, stores do the same.
		o.merge(references, op.Load)
		slices.Reverse(references)
		o.merge(references, op.Store)
	}
	edit.EraseIfDead(o.orphans...)
	c.Visit(f)
}

func (o *optimizer) erase(r *reference, replacement edit.Value) {
	for _, operand := range r.inst.Operands() {
		if def, ok := operand.(*edit.Inst); ok && def.NumUses() == 1 {
			o.orphans = append(o.orphans, def)
		}
	}
	if replacement != nil {
		r.inst.Replace(replacement)
	} else {
		r.inst.Erase()
	}
	r.access = op.Invalid
	r.effects = 0
}

// explainUnknownLayout tells of the first access in f whose size or offset depends on the layout.
func explainUnknownLayout(c *pass.Context, f *edit.Func) {
	for _, access := range f.Find(op.Load, op.Store) {
		gep := edit.As(access.Address(), op.GEP)
		if !c.Target.IsSized(access.ElemType()) || gep != nil && !c.Target.IsSized(gep.ElemType()) {
			rule := mergeLoads
			if access.Op() == op.Store {
				rule = mergeStores
			}
			c.Missed(rule, access, "which bytes %s reaches is open, since %s", pass.Describe(access), target.NoLayout)
			return
		}
	}
}

// aliasesFor takes the liberty of computing addresses in the registers that IGC will, if it may.
func aliasesFor(c *pass.Context, f *edit.Func) *alias.Analysis {
	if !c.Relaxed || c.Platform == "" {
		return alias.New(f)
	}
	return alias.With(f, address.NewNarrow(f, func(space types.AddrSpace) int { return registerBits(c.Target, space) }))
}
