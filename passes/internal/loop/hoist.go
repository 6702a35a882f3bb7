package loop

import (
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var hoistConstantPass = &pass.Pass{
	Name: "igc-loop-hoist-constant",
	Doc: "Separates the last iteration of a geometric loop from the others, where the header clamps the counter to " +
		"its limit. Without the clamp, a ratio of two counter values is a constant " +
		"for later passes to hoist. Run dce afterwards.",
	Rules: []*pass.Rule{splitAtClamp},
	Func:  eachLoop(hoistConstant, op.FMul, op.FCmp, op.Call, op.Phi),
}

var splitAtClamp = &pass.Rule{
	Name:     "split-at-clamp",
	Identity: "t *= k; f(minnum(t, limit)) => t *= k; if t < limit { f(t) } else { f(minnum(t, limit)) }",
	When:     "A latch tests t < limit, and the rest of the header has no convergent call.",
	Relaxed: "The second arm uses the limit itself, as if there were no NaNs or " +
		"negative zeros, and the test is not frozen.",
}

// below matches "x < y" on floats, however it treats NaNs.
func below(x, y match.Pattern) match.Pattern {
	return match.OneOf(match.Compare(op.FOLT, x, y), match.Compare(op.FULT, x, y))
}

func exactly(v edit.Value) match.Pattern {
	return match.If(func(other edit.Value) bool { return irx.Same(v, other) }, match.Any)
}

var productBelowLimit = below(match.Bind(match.I, match.FMul(match.Any, match.Any)), match.Y)

// clampedCounter is "counter = t * k; clamp = minnum(counter, limit)" in a header, with "counter < limit" in a latch.
type clampedCounter struct {
	counter, clamp, test *edit.Inst
	limit                edit.Value
}

func findClamp(l *loops.Loop, latch *edit.Block) (found clampedCounter, ok bool) {
	branch := latch.Terminator()
	if branch.Op() != op.CondBr {
		return found, false
	}
	m, ok := match.Of(branch.Operand(0), productBelowLimit)
	if !ok {
		return found, false
	}
	found = clampedCounter{counter: m.Inst(match.I), limit: m[match.Y], test: branch.Operand(0).(*edit.Inst)}
	feedsBack := func(factor edit.Value) bool {
		phi := headerPhi(l, factor)
		return phi != nil && l.Next(phi) == edit.Value(found.counter)
	}
	if found.counter.Block() != l.Header || !feedsBack(found.counter.Operand(0)) && !feedsBack(found.counter.Operand(1)) {
		return found, false
	}
	clamp := match.Call(known.MinNum, exactly(found.counter), exactly(found.limit))
	found.clamp = firstFrom(found.counter, func(i *edit.Inst) bool { return i.NumUses() > 0 && match.Is(i, clamp) })
	return found, found.clamp != nil
}

func hoistConstant(c *pass.Context, l *loops.Loop) {
	for _, latch := range l.Latches() {
		found, ok := findClamp(l, latch)
		if !ok {
			continue
		}
		// If the latch is sure to branch on the same comparison, an earlier branch adds no undefined behaviour.
		certain := latch == l.Header && firstFrom(found.clamp, mayNotReturn) == nil
		switch pinned := firstFrom(found.clamp, isPinned); {
		case pinned != nil:
			c.Missed(splitAtClamp, found.clamp, "%s cannot be copied", pass.Describe(pinned))
		case !certain && !c.CanBranchOn(found.test):
			c.Missed(splitAtClamp, found.clamp, "the new test may be poison, and this target has no freeze")
		case c.Begin(splitAtClamp, found.clamp):
			found.split(c, l, certain)
		}
		return
	}
}

func (found clampedCounter) split(c *pass.Context, l *loops.Loop, certain bool) {
	pred := op.FOLT // sends NaNs to the arm that keeps the clamp
	if c.Relaxed {
		pred |= found.test.Pred() & op.Unordered
	}
	builder := edit.Before(found.clamp)
	early := builder.Compare(pred, found.counter, found.limit)
	early.(*edit.Inst).SetAttachment("dbg", nil) // no line of the source makes this test
	if !certain {
		early = c.Frozen(builder, early)
	}

	name := l.Header.Name()
	copies := edit.Copies{}
	arms := edit.Conditional{Head: l.Header, Else: found.clamp.SplitBefore(edit.Suffixed(name, ".else.hoist"))}
	arms.Join = arms.Else.Terminator().SplitBefore(edit.Suffixed(name, ".end.hoist"))
	l.Header.Func().CopyBlocks([]*edit.Block{arms.Else}, l.Header, ".hoist", copies)
	arms.Then = copies.Block(arms.Else)
	arms.Then.SetName(edit.Suffixed(name, ".if.hoist"))
	l.Header.Fork(early, arms.Then, arms.Else)
	l.Adopt(arms.Then, arms.Else, arms.Join)

	phis := edit.AfterPhis(arms.Join)
	for i := range arms.Else.Insts() {
		if i.Escapes() {
			i.ReplaceEscapes(arms.Merge(phis.Phi(i.Type()), copies[i], i))
		}
	}
	copies[found.clamp].(*edit.Inst).ReplaceUses(found.counter)
	if c.Relaxed || found.clamp.Flags().Has(op.NNaN|op.NSZ) {
		found.clamp.ReplaceUses(found.limit)
	}
}
