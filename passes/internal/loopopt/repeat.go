package loopopt

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// repeat puts some copies of the body on the edge from a block to the header. If the last of them
// is sure to leave the loop, the original is left with no way in. It returns the last block with
// an edge to the header, or nil.
func (u *unroller) repeat(l *loops.Loop, from *edit.Block, times int) *edit.Block {
	f := l.Header.Func()
	u.demoteResults(l)
	latch := latchOf(l)
	phis := slices.Collect(l.Header.Phis())
	values := make([]edit.Value, len(phis))
	nexts := make([]edit.Value, len(phis))
	for n, phi := range phis {
		values[n] = phi.Incoming(from)
		nexts[n] = phi.Incoming(latch)
	}
	branch := from.Terminator()
	l.Header.RemovePhiEntries(from)
	branch.Erase()
	for ; times > 0 && from != nil; times-- {
		u.copier.Reset(f)
		for n, phi := range phis {
			u.copier.Set(phi.ID(), values[n])
		}
		from = u.copyBody(l, from)
		for n, next := range nexts {
			values[n] = u.copier.Of(next)
		}
	}
	if from != nil {
		edit.AtEnd(from).At(branch).Br(l.Header)
		for n, phi := range phis {
			phi.AddIncoming(values[n], from)
		}
	}
	return from
}

// demoteResults keeps in memory the values that are used after the loop, other than by the phis of its exits.
func (u *unroller) demoteResults(l *loops.Loop) {
	for _, b := range l.Blocks() {
		for i := range b.Insts() {
			if slot := ssa.DemoteBeyond(i, l.Excludes); slot != nil {
				u.demoted = append(u.demoted, slot)
			}
		}
	}
}

// copyBody adds one iteration to a block that has no terminator. It
// returns such a block for the next, or nil if there is none.
func (u *unroller) copyBody(l *loops.Loop, into *edit.Block) (next *edit.Block) {
	var again *edit.Block
	u.copier.Leave = func(from, copied, to *edit.Block) *edit.Block {
		if l.Contains(to) { // the header, or a new latch in front of it
			again = copied
			next = to.Func().NewBlock("", copied)
			return next
		}
		for phi := range to.Phis() {
			phi.AddIncoming(u.copier.Of(phi.Incoming(from)), copied)
		}
		return to
	}
	added := u.copier.Blocks(l.Blocks(), into)
	if again == nil {
		return nil
	}
	end := again.Terminator()
	end.SetAttachment(flow.LoopHints, nil)
	if last := len(added) - 1; end.Op() != op.Br {
		if last >= 0 {
			next.MoveAfter(added[last])
		}
		return next
	}
	end.Erase()
	next.Erase()
	return again
}

// repeatWithin makes one iteration do the work of several, and marks the loop so that it is not unrolled again.
func (u *unroller) repeatWithin(l *loops.Loop, count int) {
	end := latchOf(l).Terminator()
	old := end.Attachment(flow.LoopHints)
	last := u.repeat(l, flow.MergeLatches(l), count-1)
	if last == nil {
		return
	}
	hints := &metadata.Tuple{MetadataID: irx.Inline, Distinct: true}
	hints.Fields = []metadata.Field{hints, irx.Tuple(&metadata.String{Value: "llvm.loop.unroll.disable"})}
	for _, item := range irx.Items(old)[1:] {
		if tag, _ := irx.Tagged(item); tag != "" && !strings.HasPrefix(tag, "llvm.loop.unroll.") {
			hints.Fields = append(hints.Fields, item)
		}
	}
	last.Func().AddMetadata(hints)
	last.Terminator().SetAttachment(flow.LoopHints, hints)
}
