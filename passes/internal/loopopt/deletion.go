package loopopt

import (
	"slices"
	"sync"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var deletionPass = &pass.Pass{
	Name:      "loop-deletion",
	Doc:       "Erases the loops that are sure to end and leave nothing behind.",
	Rules:     []*pass.Rule{deadLoop},
	Func:      deleteLoops,
	Converges: true,
}

var deadLoop = &pass.Rule{
	Name:     "dead-loop",
	Identity: "loop { } => nothing",
	When:     "It has no effect, no value that is used outside, and one exit. It counts to a bound, or is mustprogress.",
}

func deleteLoops(c *pass.Context, f *edit.Func) {
	list := innerFirst(f)
	if list == nil {
		return
	}
	// A loop stays if one inside it does, and a cycle that is no loop may never end.
	stays := map[*loops.Loop]bool{}
	added := map[*loops.Loop][]*edit.Block{} // preheaders, which the list of blocks may lack
	isReducible := sync.OnceValue(func() bool { return cfg.IsReducible(f) })
	for _, l := range list {
		var exit *edit.Block
		if !stays[l] && !hasEffects(l) && isFinite(l) && flow.CanHavePreheader(l) {
			exit = soleExit(l, slices.Concat(l.Blocks(), added[l]))
		}
		if exit == nil || !isReducible() || !c.Begin(deadLoop, l.Header.Terminator()) {
			stays[l.Parent] = true
			continue
		}
		preheader := flow.Preheader(l)
		for phi := range exit.Phis() {
			phi.AddIncoming(phi.CommonIncoming(l.Contains), preheader)
		}
		l.Header.RemovePhiEntries(preheader)
		preheader.Jump(exit)
		cfg.EraseBlocks(remaining(l))
		if l.Parent != nil {
			added[l.Parent] = append(added[l.Parent], preheader)
		}
	}
	cfg.EraseBlocks(cfg.Unreachable(f))
	cfg.Tidy(f)
}

// remaining returns the blocks of a loop that have not been erased.
func remaining(l *loops.Loop) []*edit.Block {
	return slices.DeleteFunc(slices.Clone(l.Blocks()), func(b *edit.Block) bool { return b.Func() == nil })
}

func hasEffects(l *loops.Loop) bool {
	for _, b := range l.Blocks() {
		for i := range b.Insts() {
			if !i.IsRemovable() && i.Op() != op.Br && !cfg.IsChoice(i) {
				return true
			}
		}
	}
	return false
}

func isFinite(l *loops.Loop) bool {
	test, ok := limitOf(l)
	return ok && test.isUnit() || mustProgress(l)
}

// soleExit returns the one block that a loop leads to, if it brings
// nothing there but invariants. Otherwise it returns nil.
func soleExit(l *loops.Loop, blocks []*edit.Block) (exit *edit.Block) {
	for _, b := range blocks {
		for i := range b.Insts() {
			if isUsedOutside(l, i) {
				return nil
			}
		}
		for _, succ := range b.Succs() {
			if l.Excludes(succ) {
				if exit != nil && succ != exit {
					return nil
				}
				exit = succ
			}
		}
	}
	if exit == nil {
		return nil
	}
	for phi := range exit.Phis() {
		if phi.CommonIncoming(l.Contains) == nil {
			return nil
		}
	}
	return exit
}
