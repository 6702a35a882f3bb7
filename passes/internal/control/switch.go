package control

import (
	"slices"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var (
	pruneSwitch = &pass.Rule{
		Name:     "prune-switch",
		Identity: "switch => the same without the cases that go to its default",
	}
	switchToBranch = &pass.Rule{
		Name:     "switch-to-branch",
		Identity: "switch with two ways => br",
		When: "It has one case, or two and a default that is only an unreachable, " +
			"or its value is a select between constants.",
	}
)

func (s *simplifier) prune(end *edit.Inst) bool {
	targets := end.Targets()
	if !slices.Contains(targets[1:], targets[0]) || !s.Begin(pruneSwitch, end) {
		return false
	}
	end.RemoveCases(func(n int) bool { return targets[n] == targets[0] })
	return true
}

// toBranch takes a switch that is pruned. Clang leaves a scope with destructors or lifetimes through such switches.
func (s *simplifier) toBranch(end *edit.Inst) bool {
	if choice := edit.As(end.Operand(0), op.Select); choice != nil {
		first := cfg.Taken(end, choice.Operand(1))
		second := cfg.Taken(end, choice.Operand(2))
		if first != nil && second != nil && s.Begin(switchToBranch, end) {
			s.fork(end, choice.Operand(0), first, second)
			edit.EraseIfDead(choice)
			return true
		}
	}
	targets := end.Targets()
	otherwise := targets[0]
	ways := len(targets)
	if ways == 3 && isDeadEnd(otherwise) {
		otherwise = targets[2]
		ways--
	}
	if ways != 2 || !s.Begin(switchToBranch, end) {
		return false
	}
	isFirst := edit.Before(end).Compare(op.EQ, end.Operand(0), end.Operand(1))
	s.fork(end, isFirst, targets[1], otherwise)
	return true
}

// fork replaces a switch by a branch to two of its targets, and takes the other edges out of phis.
func (s *simplifier) fork(end *edit.Inst, cond edit.Value, ifTrue, ifFalse *edit.Block) {
	b := end.Block()
	kept := []*edit.Block{ifTrue}
	if ifFalse != ifTrue {
		kept = append(kept, ifFalse)
	}
	hints := s.hintsKept(end, kept...)
	gone := slices.Clone(end.Targets())
	for _, target := range kept {
		n := slices.Index(gone, target)
		gone = slices.Delete(gone, n, n+1)
	}
	b.RemoveFromPhis(gone)
	if ifTrue == ifFalse {
		b.Jump(ifTrue).SetAttachment(flow.LoopHints, hints)
	} else {
		b.Fork(cond, ifTrue, ifFalse).SetAttachment(flow.LoopHints, hints)
	}
}
