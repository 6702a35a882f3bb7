package loopopt

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// counter is an integer phi of a loop's header to which each iteration adds the same step.
type counter struct {
	phi, next   *edit.Inst
	start, step edit.Value
}

func counterOf(l *loops.Loop, v edit.Value) (counter, bool) {
	phi := edit.As(v, op.Phi)
	if phi == nil || phi.Block() != l.Header || !types.IsInt(phi.Type()) {
		return counter{}, false
	}
	next := edit.As(l.Next(phi), op.Add)
	start := l.Start(phi)
	for n := 0; n < 2 && next != nil && start != nil; n++ {
		if next.Operand(n) == v && l.IsInvariant(next.Operand(1-n)) {
			return counter{phi, next, start, next.Operand(1 - n)}, true
		}
	}
	return counter{}, false
}

// limit is the test at the end of a loop that goes round again while "counter pred bound" holds.
type limit struct {
	counter
	pred  op.Pred
	bound edit.Value
	// testsNext says that it looks at the counter after the step.
	testsNext bool
}

func limitOf(l *loops.Loop) (limit, bool) {
	latch := latchOf(l)
	if latch == nil || latch.Terminator().Op() != op.CondBr || !isExiting(l, latch) {
		return limit{}, false
	}
	compare := edit.As(latch.Terminator().Operand(0), op.ICmp)
	if compare == nil {
		return limit{}, false
	}
	test := simplify.RelationOf(compare, latch.Succs()[0] == l.Header)
	if l.IsInvariant(test.X) {
		test = test.Swapped()
	}
	tested := test.X
	if sum := edit.As(tested, op.Add); sum != nil {
		tested = sum.Operand(0)
	}
	c, ok := counterOf(l, tested)
	testsNext := test.X == edit.Value(c.next)
	return limit{c, test.Pred, test.Y, testsNext}, ok && l.IsInvariant(test.Y) && (testsNext || test.X == tested)
}

// isUnit reports whether the counter moves by one towards the bound, so that it must get there.
func (t limit) isUnit() bool {
	isUp := irx.IsOne(t.step)
	isDown := irx.IsAllOnes(t.step)
	return t.pred == op.NE && (isUp || isDown) || t.pred.Unsigned() == op.ULT && isUp ||
		t.pred.Unsigned() == op.UGT && isDown
}

// repeats builds how often the back edge is taken, if isUnit holds and the test is the only way out.
func (t limit) repeats(b *edit.Builder) edit.Value {
	first := t.start
	if t.testsNext {
		first = b.Binary(op.Add, first, t.step)
	}
	last := t.bound
	if t.pred != op.NE {
		last = b.Select(b.Compare(t.pred, first, t.bound), t.bound, first)
	}
	if irx.IsOne(t.step) {
		return b.Binary(op.Sub, last, first)
	}
	return b.Binary(op.Sub, first, last)
}
