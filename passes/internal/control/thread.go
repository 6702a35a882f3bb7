package control

import (
	"cmp"
	"slices"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var threadEdge = &pass.Rule{
	Name:     "thread-edge",
	Identity: "a => b => c, where coming from a decides b's branch, gives a => copy of b => c",
	When: "b is short and can be copied, and neither b nor c starts a loop. " +
		"On a GPU no value of b is used further on, since tangled control flow is costly there.",
}

const (
	longestThreaded = 8  // instructions, beside phis
	widestThreaded  = 64 // edges
)

func (s *simplifier) thread(b *edit.Block) bool {
	preds := b.Preds()
	if len(preds) < 2 || len(preds) > widestThreaded {
		return false
	}
	end := b.Terminator()
	var next *edit.Block
	var chosen []*edit.Block
	for _, pred := range preds {
		taken := cfg.Taken(end, edge{pred, b}.valueOf(end.Operand(0), edgeDepth))
		if taken != nil && (next == nil || taken == next) && !s.order.IsHeader(taken) && s.order.Position(pred) > 0 {
			next = taken
			chosen = append(chosen, pred)
		}
	}
	isChosen := func(pred *edit.Block) bool { return slices.Contains(chosen, pred) }
	if next == nil || s.order.Position(b) == 0 || s.order.IsHeader(b) || !b.CanSplitPreds(isChosen) || !s.canCopy(b) ||
		!s.Begin(threadEdge, end) {
		return false
	}
	if len(chosen) == len(preds) {
		b.KeepEdge(next)
		return true
	}
	for i := range b.Insts() {
		if slot := ssa.Demote(i); slot != nil {
			s.demoted = append(s.demoted, slot)
		}
	}
	funnel := b.SplitPreds(isChosen, chosen[len(chosen)-1], edit.Suffixed(b.Name(), ".thread"), ".thread")
	copier := pass.Scratch[partial.Copier](s.Context)
	copier.Reset(b.Func())
	for phi := range b.Phis() {
		copier.Set(phi.ID(), phi.Incoming(funnel))
	}
	copier.Straight(b, edit.AtEnd(funnel))
	for phi := range next.Phis() {
		phi.AddIncoming(copier.Of(phi.Incoming(b)), funnel)
	}
	b.RemovePhiEntries(funnel)
	funnel.Jump(next)
	edit.EraseIfDead(copier.Of(end.Operand(0)))
	return true
}

func (s *simplifier) canCopy(b *edit.Block) bool {
	size := 0
	// If b has come to head a loop unseen, an edge into it may carry its own values from the round before.
	mustBeClosed := s.isOrderStale || s.Target.IsGPU()
	for i := range b.Insts() {
		if !i.IsPhi() && !i.Known().IsLifetime() {
			size++
		}
		isPinned := !i.Op().IsTerminator() && !i.IsCopyable() || i.Op() == op.Alloca || i.Known() == known.NoAliasScope
		if size > longestThreaded || isPinned || mustBeClosed && i.Escapes() {
			return false
		}
	}
	return true
}

// edge leads into a block that starts no loop.
type edge struct{ from, to *edit.Block }

// edgeDepth is how many instructions of a block are evaluated for each edge into it.
const edgeDepth = 3

// valueOf returns what is known of a value on coming along the edge. At worst that is the value itself.
func (e edge) valueOf(v edit.Value, depth int) edit.Value {
	i, ok := v.(*edit.Inst)
	switch {
	case !ok || i.Block() != e.to:
		return e.decided(v)
	case i.IsPhi():
		return e.decided(i.Incoming(e.from))
	case depth == 0 || !i.Op().IsPure() || i.NumOperands() > 2:
		return v
	}
	var operands [2]edit.Value
	for n, operand := range i.Operands() {
		operands[n] = e.valueOf(operand, depth-1)
	}
	if i.Op() == op.Freeze && !bits.IsDefined(operands[0]) { // its other uses may see another choice
		return v
	}
	if c := i.FoldedWith(func(n int) edit.Value { return operands[n] }); c != nil {
		return c
	}
	if i.Op() == op.ICmp && !irx.IsUndef(operands[0]) {
		return cmp.Or(e.compare(simplify.Relation{Pred: i.Pred(), X: operands[0], Y: operands[1]}), v)
	}
	return v
}

func (e edge) decided(v edit.Value) edit.Value {
	if irx.IsInt(v.Type(), 1) {
		if holds, ok := impliedByEdge(e.from, e.to, v); ok {
			return irx.Bool(holds)
		}
	}
	return v
}

// compare returns the outcome of a compare after the edge, or nil.
func (e edge) compare(asked simplify.Relation) edit.Value {
	if v := simplify.Compare(e.to.Func(), asked.Pred, asked.X, asked.Y); v != nil && irx.IsConstant(v) {
		return v
	}
	from, to := e.from, e.to
	if above := from.SolePred(); above != nil && from.Terminator().Op() == op.Br {
		from, to = above, from
	}
	end := from.Terminator()
	if end.Op() != op.CondBr || end.Targets()[0] == end.Targets()[1] {
		return nil
	}
	if given := edit.As(end.Operand(0), op.ICmp); given != nil {
		if holds, ok := simplify.RelationOf(given, end.Targets()[0] == to).Implies(asked); ok {
			return irx.Bool(holds)
		}
	}
	return nil
}
