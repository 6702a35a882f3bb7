package control

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var simplifyPass = &pass.Pass{
	Name: "simplifycfg",
	Doc: "Removes blocks and branches that are not needed, turns short conditionals into selects, " +
		"and leads an edge past a branch whose outcome it decides.",
	Rules: []*pass.Rule{
		eraseUnreachable, cutAfterNoReturn, trivialPhi, mergeBlock, foldChoice, pruneSwitch, switchToBranch,
		invokeToCall, hoistCommon, sinkCommon, speculateArms, mergeConditions, threadEdge, bypassBlock,
	},
	Func:      simplifyFlow,
	Converges: true,
}

var (
	eraseUnreachable = &pass.Rule{Name: "erase-unreachable", Identity: "blocks that nothing leads to => nothing"}
	cutAfterNoReturn = &pass.Rule{Name: "cut-after-noreturn", Identity: "noreturn call; rest => " +
		"noreturn call; unreachable"}
	trivialPhi = &pass.Rule{Name: "trivial-phi", Identity: "phi(x, x) => x"}
	mergeBlock = &pass.Rule{
		Name:     "merge-block",
		Identity: "a: br b; b: rest => a: rest",
		When:     "Nothing else leads to b, its address is not taken, and it makes no convergence token for a loop.",
	}
	foldChoice = &pass.Rule{
		Name:     "fold-choice",
		Identity: "br c, a, b => br a",
		When:     "c is a constant or follows from the branch before, or b is a, or b is only an unreachable.",
	}
	bypassBlock = &pass.Rule{
		Name:     "bypass-block",
		Identity: "a => empty => b gives a => b",
		When:     "The phis of b can still tell the ways apart, and no loop gains an entry or a back edge.",
	}
)

// simplifier sweeps over the blocks of a function, in reverse postorder.
type simplifier struct {
	*pass.Context
	// order is that at the start of the sweep. It still tells which edges go back.
	order *cfg.Order
	// isOrderStale says that it no longer does: a cycle has lost the way in by which the order met it.
	isOrderStale bool
	work         []*edit.Block
	// demoted has the variables that threading has put in memory until the sweep ends.
	demoted []*edit.Inst
}

func simplifyFlow(c *pass.Context, f *edit.Func) {
	const mostSweeps = 8
	s := pass.Scratch[simplifier](c)
	s.Context = c
	for range mostSweeps {
		eraseUnreachableBlocks(c, f)
		edits := f.FlowEdits()
		s.order = cfg.OrderOf(f)
		s.isOrderStale = false
		for _, b := range s.order.Blocks {
			s.settle(b)
		}
		pass.Scratch[ssa.Promoter](c).PromoteAll(s.demoted)
		s.demoted = s.demoted[:0]
		if f.FlowEdits() == edits || f.Entry().Next() == nil {
			break
		}
	}
	eraseUnreachableBlocks(c, f)
	cfg.Tidy(f)
}

func eraseUnreachableBlocks(c *pass.Context, f *edit.Func) {
	if f.Entry().Next() == nil {
		return
	}
	if dead := cfg.Unreachable(f); dead != nil && c.Begin(eraseUnreachable, dead[0].Terminator()) {
		cfg.EraseBlocks(dead)
	}
}

// settle simplifies a block, and then looks again at the one above it, whose arm it may be.
func (s *simplifier) settle(b *edit.Block) {
	if b.Func() == nil {
		return
	}
	if len(b.Preds()) == 0 && b != b.Func().Entry() {
		if !b.IsAddressTaken() && s.Begin(eraseUnreachable, b.Terminator()) {
			b.Erase()
		}
		return
	}
	s.cleanInside(b)
	s.work = append(s.work[:0], b)
	for len(s.work) > 0 {
		b := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		if b.Func() == nil {
			continue
		}
		s.isOrderStale = s.isOrderStale || s.isEnteredFromBehind(b)
		pred := b.SolePred()
		if !s.rewrite(b) {
			continue
		}
		if pred != nil && pred.Func() != nil {
			if above := pred.SolePred(); above != nil && b.Func() == nil {
				s.work = append(s.work, above)
			}
			s.work = append(s.work, pred)
		}
		s.work = append(s.work, b)
	}
}

// isEnteredFromBehind reports whether all the edges into a block seem to go back, and it has some.
func (s *simplifier) isEnteredFromBehind(b *edit.Block) bool {
	position := s.order.Position(b)
	isEarlier := func(pred *edit.Block) bool { return s.order.Position(pred) < position }
	return position > 1 && len(b.Preds()) > 0 && !slices.ContainsFunc(b.Preds(), isEarlier)
}

func (s *simplifier) cleanInside(b *edit.Block) {
	for i := range b.Insts() {
		if i.IsPhi() {
			if v := simplify.Inst(i); v != nil && s.Begin(trivialPhi, i) {
				i.Replace(v)
			}
		} else if i.IsNoReturn() && i.Next().Op() != op.Unreachable && !i.IsMustTail() && s.Begin(cutAfterNoReturn, i) {
			i.Next().CutBefore()
			return
		}
	}
}

// rewrite makes the first change that applies to a block.
func (s *simplifier) rewrite(b *edit.Block) bool {
	if s.merge(b) {
		return true
	}
	switch end := b.Terminator(); end.Op() {
	case op.Br:
		return s.sink(b) || s.bypass(b)
	case op.CondBr:
		return s.fold(end) || s.hoist(end) || s.speculate(end) || s.mergeConditions(b) || s.thread(b)
	case op.Switch:
		return s.fold(end) || s.prune(end) || s.toBranch(end) || s.thread(b)
	case op.Invoke:
		return s.toCall(end)
	}
	return false
}

func (s *simplifier) merge(b *edit.Block) bool {
	pred := b.SolePred()
	if pred == nil || pred == b || pred.Terminator().Op() != op.Br || b.IsAddressTaken() || hasHeart(b) ||
		!s.Begin(mergeBlock, b.First()) {
		return false
	}
	b.MergeIntoPred()
	return true
}

// hasHeart reports whether a block makes the token of a loop, which no convergent call in its block may precede.
func hasHeart(b *edit.Block) bool {
	for i := range b.Insts() {
		if i.Op() == op.Call && irx.IsTokenLike(i.Type()) && i.Direct() != nil &&
			i.Direct().GlobalName == "llvm.experimental.convergence.loop" {
			return true
		}
	}
	return false
}

func (s *simplifier) fold(end *edit.Inst) bool {
	taken := decidedTarget(end)
	if taken == nil || !s.Begin(foldChoice, end) {
		return false
	}
	hints := s.hintsKept(end, taken)
	b := end.Block()
	b.KeepEdge(taken)
	b.Terminator().SetAttachment(flow.LoopHints, hints)
	return true
}

// hintsKept returns the loop hints of a terminator if the loop that they are about is among the targets that stay.
func (s *simplifier) hintsKept(end *edit.Inst, kept ...*edit.Block) metadata.MDNode {
	hints := end.Attachment(flow.LoopHints)
	if hints == nil || !slices.Contains(kept, cfg.Repeated(end, s.order.Position)) {
		return nil
	}
	return hints
}

// decidedTarget returns the only way that a branch or switch can take without undefined behaviour, or nil.
func decidedTarget(end *edit.Inst) *edit.Block {
	cond := end.Operand(0)
	// The other uses of a freeze would not see the choice that is made here.
	if i, ok := cond.(*edit.Inst); ok && !i.IsPhi() && i.Op() != op.Freeze {
		cond = cmp.Or(simplify.Inst(i), cond)
	}
	if taken := cfg.Taken(end, cond); taken != nil {
		return taken
	}
	if pred := end.Block().SolePred(); pred != nil && end.Op() == op.CondBr {
		if holds, ok := impliedByEdge(pred, end.Block(), cond); ok {
			return cfg.Taken(end, irx.Bool(holds))
		}
	}
	var only *edit.Block
	for _, target := range end.Targets() {
		if isDeadEnd(target) {
			continue
		}
		if only != nil && target != only && !irx.IsUndef(cond) {
			return nil
		}
		only = target
	}
	return cmp.Or(only, end.Targets()[0])
}

// isDeadEnd reports whether it is undefined to enter a block.
func isDeadEnd(b *edit.Block) bool { return b.FirstNonPhi().Op() == op.Unreachable }

// impliedByEdge reports whether a condition holds, if taking an edge decides that.
func impliedByEdge(from, to *edit.Block, cond edit.Value) (holds, ok bool) {
	end := from.Terminator()
	if end.Op() != op.CondBr || end.Targets()[0] == end.Targets()[1] || from == to {
		return false, false
	}
	return simplify.Implied(end.Operand(0), end.Targets()[0] == to, cond)
}

// widestJoin bounds the edges into a block whose phis a rule searches.
const widestJoin = 256

func (s *simplifier) bypass(b *edit.Block) bool {
	succ := b.SoleSucc()
	branch := b.FirstNonPhi()
	if branch.Op() != op.Br || len(succ.Preds()) > widestJoin && succ.First().IsPhi() ||
		len(b.Preds()) > 1 && (s.order.IsHeader(b) || s.order.IsHeader(succ)) {
		return false
	}
	// The hints of a loop can move up to a block that repeats no other.
	hints := branch.Attachment(flow.LoopHints)
	pred := b.SolePred()
	if hints != nil && (pred == nil || pred.Terminator().Attachment(flow.LoopHints) != nil ||
		cmp.Or(cfg.Repeated(pred.Terminator(), s.order.Position), succ) != succ) {
		return false
	}
	if !flow.CanBypass(b) || !s.Begin(bypassBlock, branch) {
		return false
	}
	if hints != nil {
		pred.Terminator().SetAttachment(flow.LoopHints, hints)
		branch.SetAttachment(flow.LoopHints, nil)
	}
	return flow.Bypass(b)
}
