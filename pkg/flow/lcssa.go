package flow

import (
	"slices"
	"sort"
	"strings"

	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// CloseLoops puts f in loop-closed SSA form (LCSSA), in which a value leaves a
// loop only through a phi. It asks begin before it changes the uses of a value.
// Many values and many exits would need their product in phis, so it stops once
// the phis have four times as many operands as f had values, and 4,096 more.
func CloseLoops(f *edit.Func, begin func(*edit.Inst) bool) {
	forest := loops.Of(f)
	if len(forest.All) == 0 {
		return
	}
	c := closer{tree: dom.Of(f), forest: forest}
	var work []*edit.Inst
	for b := range f.Blocks() {
		if forest.Innermost(b) != nil {
			work = slices.AppendSeq(work, b.Insts())
		}
	}
	budget := 4*f.NumValues() + 4096
	for n := 0; n < len(work) && budget > 0; n++ {
		def := work[n]
		l := forest.Innermost(work[n].Block())
		// Lifetime markers and swifterror accesses must name an alloca itself.
		if l == nil || irx.IsTokenLike(def.Type()) || def.Op() == op.Alloca {
			continue
		}
		uses := c.usesOutside(def, l)
		if uses == nil || !begin(def) {
			continue
		}
		for _, phi := range c.close(def, l, uses) {
			work = append(work, phi) // it may stand in another loop
			budget -= phi.NumOperands()
		}
	}
}

type closer struct {
	tree     *dom.Tree
	forest   *loops.Forest
	landings map[*loops.Loop][]*edit.Block // the blocks outside each loop whose immediate dominator is inside, in preorder
}

func (c *closer) usesOutside(def *edit.Inst, l *loops.Loop) (uses []*edit.Use) {
	for use := range def.Uses() {
		if b := use.Block(); l.Excludes(b) && c.tree.Reaches(b) {
			uses = append(uses, use)
		}
	}
	return uses
}

// close redirects the uses, and returns the phis that it made. Since all of them
// equal def, any that dominates a use will serve.
func (c *closer) close(def *edit.Inst, l *loops.Loop, uses []*edit.Use) (phis []*edit.Inst) {
	name, _, _ := strings.Cut(def.Name(), ".lcssa") // or names would grow with the depth of the nest
	placed := map[*edit.Block]*edit.Inst{}
	valueIn := func(b *edit.Block) edit.Value {
		if !c.tree.Reaches(b) {
			return irx.Poison(def.Type())
		}
		if l.Contains(b) {
			return def
		}
		landing := c.landing(l, b)
		if placed[landing] == nil {
			placed[landing] = edit.AfterPhis(landing).Named(edit.Suffixed(name, ".lcssa")).Phi(def.Type())
			phis = append(phis, placed[landing])
		}
		return placed[landing]
	}
	for _, use := range slices.Backward(uses) {
		use.Set(valueIn(use.Block()))
	}
	for n := 0; n < len(phis); n++ {
		for _, pred := range phis[n].Block().Preds() {
			phis[n].AddIncoming(valueIn(pred), pred)
		}
	}
	return phis
}

// landing returns the first block outside l on the dominator tree's path from l to b.
func (c *closer) landing(l *loops.Loop, b *edit.Block) *edit.Block {
	if c.landings == nil {
		c.findLandings()
	}
	landings := c.landings[l]
	beyond := sort.Search(len(landings), func(n int) bool { return c.tree.Preorder(landings[n]) > c.tree.Preorder(b) })
	return landings[beyond-1]
}

func (c *closer) findLandings() {
	c.landings = map[*loops.Loop][]*edit.Block{}
	for _, b := range c.tree.Order() {
		if parent := c.tree.Parent(b); parent != nil {
			for l := c.forest.Innermost(parent); l != nil && l.Excludes(b); l = l.Parent {
				c.landings[l] = append(c.landings[l], b)
			}
		}
	}
	for _, landings := range c.landings {
		slices.SortFunc(landings, func(a, b *edit.Block) int { return c.tree.Preorder(a) - c.tree.Preorder(b) })
	}
}
