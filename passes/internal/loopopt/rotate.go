package loopopt

import (
	"slices"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var rotatePass = &pass.Pass{
	Name: "loop-rotate",
	Doc: "Moves the test at the top of a loop to its bottom, with a copy in front, " +
		"so that each iteration takes one branch and the body is sure to run once it is entered.",
	Rules:     []*pass.Rule{rotateLoop},
	Func:      rotateLoops,
	Only:      []op.Code{op.CondBr},
	Converges: true,
}

var rotateLoop = &pass.Rule{
	Name:     "rotate-loop",
	Identity: "while c { body } => if c { do { body } while c }",
	When:     "The header is short and can be copied, and the loop does not end in a test already.",
}

const longestHeader = 16

func rotateLoops(c *pass.Context, f *edit.Func) {
	list := innerFirst(f)
	if list == nil {
		return
	}
	forest := loops.Of(f)
	var demoted []*edit.Inst
	for _, l := range list {
		if canRotate(l) && c.Begin(rotateLoop, l.Header.Terminator()) {
			demoted = rotate(c, forest, l, demoted)
		}
	}
	pass.Scratch[ssa.Promoter](c).PromoteAll(demoted)
	cfg.Tidy(f)
}

func canRotate(l *loops.Loop) bool {
	header := l.Header
	if header.Terminator().Op() != op.CondBr || !isExiting(l, header) || header.IsAddressTaken() ||
		!flow.CanHavePreheader(l) || !flow.CanMergeLatches(l) {
		return false
	}
	if latch := latchOf(l); slices.Contains(header.Succs(), header) ||
		latch != nil && isExiting(l, latch) && latch.Terminator().Op() == op.CondBr {
		return false
	}
	cost, count := 0, 0
	for i := range header.Insts() {
		cost += partial.Cost(i)
		count++
		if !i.Op().IsTerminator() && !i.IsCopyable() || i.Op() == op.Alloca || i.Known() == known.NoAliasScope {
			return false
		}
	}
	return cost <= longestHeader && count <= 16*longestHeader
}

// rotate appends to demoted the variables that it puts in memory.
func rotate(c *pass.Context, forest *loops.Forest, l *loops.Loop, demoted []*edit.Inst) []*edit.Inst {
	header := l.Header
	preheader := flow.Preheader(l)
	latch := latchOf(l)
	if latch == nil || latch.Terminator().Op() != op.Br {
		latch = flow.MergeLatches(l)
	}
	test := header.Terminator()
	isolateWays(forest, l, test)
	for i := range header.Insts() {
		if slot := ssa.Demote(i); slot != nil {
			demoted = append(demoted, slot)
		}
	}
	copier := pass.Scratch[partial.Copier](c)
	copier.Reset(header.Func())
	for phi := range header.Phis() {
		copier.Set(phi.ID(), phi.Incoming(preheader))
	}
	copier.Straight(header, edit.AtEnd(preheader))
	for _, succ := range test.Targets() {
		for phi := range succ.Phis() {
			phi.AddIncoming(copier.Of(phi.Incoming(header)), preheader)
		}
	}
	header.RemovePhiEntries(preheader)
	guard := preheader.Fork(copier.Of(test.Operand(0)), test.Targets()[0], test.Targets()[1])
	guard.CopyAttachments(test, "dbg")
	if taken := cfg.Taken(guard, guard.Operand(0)); taken != nil && l.Contains(taken) {
		preheader.KeepEdge(taken)
	}
	test.SetAttachment(flow.LoopHints, latch.Terminator().Attachment(flow.LoopHints))
	header.MergeIntoPred()
	return demoted
}

// isolateWays splits each edge of the test that leads to the header of another loop, which must not gain an edge.
func isolateWays(forest *loops.Forest, l *loops.Loop, test *edit.Inst) {
	for n, target := range test.Targets() {
		other := forest.HeadedBy(target)
		if other == nil && (l.Excludes(target) || target.SolePred() != nil) && !target.First().IsPhi() {
			continue
		}
		middle := test.SplitEdge(n, "")
		around(l, target).Adopt(middle)
		if other != nil && other.Contains(l.Header) {
			middle.Terminator().CopyAttachments(test, flow.LoopHints)
		}
	}
}
