package control

import (
	"slices"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var adcePass = &pass.Pass{
	Name: "adce",
	Doc: "Erases what nothing observable depends on, as dce does, and also the branches that decide nothing else. " +
		"Loops stay, since one that never ends is observable.",
	Rules:     []*pass.Rule{deadCode},
	Func:      eraseDead,
	Converges: true,
}

var deadCode = &pass.Rule{
	Name:     "dead-code",
	Identity: "values and branches that nothing needs => nothing",
	When:     "They write no memory, always return, and decide no block that has something live in it.",
}

// liveness marks what must stay.
type liveness struct {
	insts  []bool // by ID, as is blocks
	blocks []bool
	work   []*edit.Inst
	fresh  []*edit.Block // live, with the branches that decide them yet to be marked
}

func (l *liveness) keep(i *edit.Inst) {
	if l.insts[i.ID()] {
		return
	}
	l.insts[i.ID()] = true
	l.work = append(l.work, i)
	if b := i.Block(); !l.blocks[b.ID()] {
		l.blocks[b.ID()] = true
		l.fresh = append(l.fresh, b)
	}
}

func (l *liveness) spread() {
	for len(l.work) > 0 {
		i := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		for _, operand := range i.Operands() {
			if def, ok := operand.(*edit.Inst); ok {
				l.keep(def)
			}
		}
		if i.IsPhi() {
			for _, pred := range i.Targets() {
				l.keep(pred.Terminator())
			}
		}
	}
}

func findLiveness(f *edit.Func) *liveness {
	l := &liveness{insts: make([]bool, f.NumValues()), blocks: make([]bool, f.NumBlocks())}
	order := cfg.OrderOf(f)
	for i := range f.Insts() {
		b := i.Block()
		isNeeded := !i.IsRemovable()
		if i.Op() == op.Br || cfg.IsChoice(i) {
			isNeeded = slices.ContainsFunc(b.Succs(), func(succ *edit.Block) bool {
				return order.Position(succ) <= order.Position(b)
			})
		}
		if isNeeded {
			l.keep(i)
		}
	}
	isUnmarked := func(b *edit.Block) bool { return !l.insts[b.Terminator().ID()] }
	for len(l.work) > 0 {
		l.spread()
		deciding := dom.PostOf(f).Frontier(l.fresh, isUnmarked)
		l.fresh = l.fresh[:0]
		for _, b := range deciding {
			l.keep(b.Terminator())
		}
	}
	return l
}

func eraseDead(c *pass.Context, f *edit.Func) {
	live := findLiveness(f)
	var dead []*edit.Inst
	for i := range f.Insts() {
		if !live.insts[i.ID()] && i.Op() != op.Br {
			dead = append(dead, i)
		}
	}
	if dead == nil || !c.Begin(deadCode, dead[0]) {
		return
	}
	for _, i := range slices.Backward(dead) {
		switch {
		case i.IsErased():
		case cfg.IsChoice(i): // every way leads, past nothing live, to the same place
			i.Block().KeepEdge(i.Targets()[0])
		default:
			i.Replace(irx.Undef(i.Type()))
		}
	}
	cfg.EraseBlocks(cfg.Unreachable(f))
	cfg.Tidy(f)
}
