package loop

import (
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// segments strings copies of a loop's body together, each starting where the last one stopped.
type segments struct {
	intervalWalk
	c     *pass.Context
	phis  []*edit.Inst
	entry *edit.Block // the original's preheader
	last  *edit.Block // where the next segment starts; it has no terminator yet
	state edit.Copies // the value of each phi there
}

// test builds a comparison that is branched on sooner than the loop would have.
func (s *segments) test(b *edit.Builder, pred op.Pred, x, y edit.Value) edit.Value {
	holds := b.Compare(pred, x, y)
	return s.c.Tame(b, holds, !s.mayStop || bits.IsDefined(holds))
}

// copyBody adds a copy that is entered from s.last, and returns it with the values for its next iteration.
func (s *segments) copyBody(suffix string) (copies, next edit.Copies) {
	copies = edit.Copies{s.entry: s.last}
	next = edit.Copies{}
	s.last.Func().CopyBlocks([]*edit.Block{s.Header}, s.last, suffix, copies)
	for _, phi := range s.phis {
		copied := copies[phi].(*edit.Inst)
		for n, from := range copied.Targets() {
			if from == s.last {
				copied.SetOperand(n, s.state[phi])
			} else {
				next[phi] = copied.Operand(n)
			}
		}
	}
	return copies, next
}

// while adds a segment that runs, perhaps not at all, as long as one of the phis is below a limit.
func (s *segments) while(suffix string, counter *edit.Inst, below op.Pred, limit edit.Value) edit.Copies {
	copies, next := s.copyBody(suffix)
	body := copies.Block(s.Header)
	after := body.Func().NewBlock(edit.Suffixed(body.Name(), ".end"), body)
	latch := body.Terminator()
	before := edit.AtEnd(s.last).At(latch)
	before.CondBr(s.test(before, below, s.state[counter], limit), body, after)

	if s.exitEdge == 0 {
		latch.SwapArms()
	}
	oldTest := latch.Operand(0)
	latch.SetOperand(0, s.test(edit.Before(latch), below, next[counter], limit))
	latch.SetTarget(1, after)

	arms := edit.Conditional{Then: body, Else: s.last}
	merging := edit.AtEnd(after)
	for _, phi := range s.phis {
		s.state[phi] = arms.Merge(merging.Phi(phi.Type()), next[phi], s.state[phi])
	}
	edit.EraseIfDead(oldTest)
	s.last = after
	return copies
}

// once adds the last iteration, and goes on to the loop's exit.
func (s *segments) once(suffix string, exit *edit.Block) {
	copies, _ := s.copyBody(suffix)
	body := copies.Block(s.Header)
	edit.AtEnd(s.last).At(body.Terminator()).Br(body)
	for phi := range exit.Phis() {
		phi.AddIncoming(copies.Of(phi.Operand(0)), body)
	}
	oldTest := body.Terminator().Operand(0)
	body.Jump(exit)
	body.RemovePhiEntries(body)
	s.unclip(copies, s.from, s.y)
	body.MergeIntoPred()
	edit.EraseIfDead(oldTest)
}
