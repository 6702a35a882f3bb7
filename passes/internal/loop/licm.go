package loop

import (
	"slices"

	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var disableLICMPass = &pass.Pass{
	Name: "igc-special-cases-disable-licm",
	Doc: "Marks outermost loops that LLVM's loop-invariant code motion should leave alone. " +
		"IGC replaces the hints that such a loop has; llopt adds to them.",
	Rules: []*pass.Rule{markLoop},
	Func:  disableLICM,
}

const (
	noLICM     = "llvm.licm.disable"
	manyBlocks = 2500
	manyLoops  = 450
)

var markLoop = &pass.Rule{
	Name:     "mark-loop",
	Identity: "loop => loop with " + noLICM,
	When: "The header compares with simdLaneId and the loop loads local memory, which another lane may have just " +
		"written; or the function has more than 2500 blocks and more than " +
		"450 outermost loops, which can overflow LICM's stack.",
}

func disableLICM(c *pass.Context, f *edit.Func) {
	outermost := slices.DeleteFunc(slices.Clone(loops.Of(f).All), func(l *loops.Loop) bool { return l.Parent != nil })
	huge := len(outermost) > manyLoops && len(slices.Collect(f.Blocks())) > manyBlocks
	for _, l := range outermost {
		if huge || firstFrom(l.Header.First(), comparesLane) != nil && loadsLocal(c, l) {
			forbidLICM(c, l)
		}
	}
}

var laneID = match.OneOf(match.Call(known.SIMDLaneID), match.ZExt(match.Call(known.SIMDLaneID)))

func comparesLane(i *edit.Inst) bool {
	return i.Op() == op.ICmp && (match.Is(i.Operand(0), laneID) || match.Is(i.Operand(1), laneID))
}

func loadsLocal(c *pass.Context, l *loops.Loop) bool {
	return slices.ContainsFunc(l.Blocks(), func(b *edit.Block) bool {
		return firstFrom(b.First(), func(i *edit.Inst) bool {
			return i.Op() == op.Load && c.Target.Family.MemoryOf(i.Address().Type()) == target.Local
		}) != nil
	})
}

func forbidLICM(c *pass.Context, l *loops.Loop) {
	latches := l.Latches()
	latch := latches[0]
	hasOwnLatch := len(latches) == 1 && l.OwnsHints(latch)
	if hasOwnLatch && slices.ContainsFunc(hintsOf(latch), isNoLICM) {
		return
	}
	if !hasOwnLatch && !flow.CanMergeLatches(l) {
		c.Missed(markLoop, latch.Terminator(), "the loop has no latch of its own, and a back edge cannot be split")
		return
	}
	if !c.Begin(markLoop, latch.Terminator()) {
		return
	}
	if !hasOwnLatch {
		latch = flow.MergeLatches(l)
	}
	hints := &metadata.Tuple{MetadataID: irx.Inline, Distinct: true}
	hints.Fields = slices.Concat([]metadata.Field{hints}, slices.DeleteFunc(slices.Clone(hintsOf(latch)), isNoLICM),
		[]metadata.Field{irx.Tuple(&metadata.String{Value: noLICM})})
	latch.Func().AddMetadata(hints)
	latch.Terminator().SetAttachment(flow.LoopHints, hints)
}

// hintsOf returns what a latch says of its loop, without the node's reference to itself.
func hintsOf(latch *edit.Block) []metadata.Field {
	fields := irx.Items(latch.Terminator().Attachment(flow.LoopHints))
	return fields[min(1, len(fields)):]
}

func isNoLICM(hint metadata.Field) bool {
	tag, _ := irx.Tagged(hint)
	return tag == noLICM
}
