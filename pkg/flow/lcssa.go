package flow

import (
	"cmp"
	"slices"
	"sort"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
)

// CloseLoops puts f in loop-closed SSA form (LCSSA), in which a value leaves a
// loop only through a phi. It asks begin before it changes the uses of a value.
func CloseLoops(f *edit.Func, begin func(*edit.Inst) bool) {
	forest := loops.Of(f)
	if len(forest.All) == 0 {
		return
	}
	c := closer{tree: dom.Of(f), landings: map[*loops.Loop][]*edit.Block{}, builders: map[*edit.Block]*edit.Builder{}}
	var work []*edit.Inst
	for b := range f.Blocks() {
		if forest.Innermost(b) != nil {
			work = slices.AppendSeq(work, b.Insts())
		}
	}
	for n := 0; n < len(work); n++ {
		def, l := work[n], forest.Innermost(work[n].Block())
		if l == nil || types.IsToken(def.Type()) {
			continue
		}
		if uses := c.usesOutside(def, l); uses != nil && begin(def) {
			work = append(work, c.close(def, l, uses)...) // the phis may stand in other loops
		}
	}
}

type closer struct {
	tree     *dom.Tree
	landings map[*loops.Loop][]*edit.Block
	builders map[*edit.Block]*edit.Builder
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
			if c.builders[landing] == nil {
				c.builders[landing] = edit.AfterPhis(landing)
			}
			placed[landing] = c.builders[landing].Named(edit.Suffixed(def.Name(), ".lcssa")).Phi(def.Type())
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
	landings := c.landings[l]
	if landings == nil {
		for _, inside := range l.Blocks() {
			for child := range c.tree.Children(inside) {
				if l.Excludes(child) {
					landings = append(landings, child)
				}
			}
		}
		slices.SortFunc(landings, func(x, y *edit.Block) int { return cmp.Compare(c.tree.Preorder(x), c.tree.Preorder(y)) })
		c.landings[l] = landings
	}
	beyond := sort.Search(len(landings), func(n int) bool { return c.tree.Preorder(landings[n]) > c.tree.Preorder(b) })
	return landings[beyond-1]
}
