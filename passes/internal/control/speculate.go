package control

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var (
	speculateArms = &pass.Rule{
		Name:     "speculate-arms",
		Identity: "if c { x = ... } else { y = ... }; phi(x, y) => c ? x : y",
		When:     "The arms are short and safe to run, and no weights say that the branch is predictable.",
	}
	mergeConditions = &pass.Rule{
		Name:     "merge-conditions",
		Identity: "if c goto a; if d goto a => if c || d goto a",
		When:     "d is cheap and safe to compute, and the phis of a are the same on both edges.",
	}
	hoistCommon = &pass.Rule{
		Name:     "hoist-common",
		Identity: "if c { x; ... } else { x; ... } => x; if c { ... } else { ... }",
		When:     "x is the same at the start of both arms, and is not convergent, nomerge or a guaranteed tail call.",
	}
	sinkCommon = &pass.Rule{
		Name:     "sink-common",
		Identity: "if c { store x, p } else { store y, p } => store phi(x, y), p",
		When:     "Both stores are simple and end their arms, which are all that leads to the join.",
	}
)

// speculationCost returns what it costs to run the body of a block where it would not have been, or more than a limit.
func speculationCost(b *edit.Block, limit int) (cost int) {
	count := 0
	for i := b.First(); !i.Op().IsTerminator() && cost <= limit; i = i.Next() {
		isSlow := i.Op().IsDivision() || i.Op() == op.FDiv || i.Op() == op.FRem || i.Op() == op.Call && !isCheapCall(i)
		count++
		if isSlow || count > 4*limit || !i.IsSpeculatable() && !address.IsSafeToSpeculate(i) {
			return limit + 1
		}
		cost += partial.Cost(i)
	}
	return cost
}

func isCheapCall(i *edit.Inst) bool {
	switch i.Known() {
	case known.FAbs, known.Abs, known.SMax, known.SMin, known.UMax, known.UMin, known.FMulAdd, known.FMA:
		return true
	}
	return false
}

// moveBody moves all but the terminator of a block in front of an instruction. Its debug records stay behind.
func moveBody(b *edit.Block, before *edit.Inst) {
	for i := range b.Insts() {
		if !i.Op().IsTerminator() {
			i.DropAssumptions()
			i.MoveBefore(before)
		}
	}
}

// armOf returns the block on an edge of a branch that only leads on to a join, or else the
// branch's own block. It returns the join too.
func armOf(branch *edit.Inst, n int) (arm, join *edit.Block) {
	target := branch.Targets()[n]
	end := target.Terminator()
	if target.SolePred() == nil || end.Op() != op.Br || target.IsAddressTaken() || end.Attachment(flow.LoopHints) != nil {
		return branch.Block(), target
	}
	return target, end.Targets()[0]
}

// armsOf returns the blocks from which the two ways of a branch come to their join, or nil for the join.
func armsOf(branch *edit.Inst) (arms [2]*edit.Block, join *edit.Block) {
	first, firstJoin := armOf(branch, 0)
	second, secondJoin := armOf(branch, 1)
	switch head := branch.Block(); {
	case firstJoin == secondJoin:
		return [2]*edit.Block{first, second}, firstJoin
	case firstJoin == branch.Targets()[1]:
		return [2]*edit.Block{first, head}, firstJoin
	case secondJoin == branch.Targets()[0]:
		return [2]*edit.Block{head, second}, secondJoin
	}
	return arms, nil
}

func (s *simplifier) speculate(branch *edit.Inst) bool {
	arms, join := armsOf(branch)
	head := branch.Block()
	if join == nil || join == head || arms[0] == arms[1] || len(join.Preds()) > widestJoin ||
		!s.paysToSpeculate(branch, arms, join) ||
		!s.Begin(speculateArms, branch) {
		return false
	}
	for _, arm := range arms {
		if arm != head {
			moveBody(arm, branch)
		}
	}
	for phi := range join.Phis() {
		v, other := phi.Incoming(arms[0]), phi.Incoming(arms[1])
		if !irx.Same(v, other) {
			v = edit.Before(branch).With(phi.Flags()).Select(branch.Operand(0), v, other)
		}
		phi.RemoveIncomingIf(func(pred *edit.Block) bool { return pred == head })
		phi.AddIncoming(v, head)
	}
	head.Jump(join).CopyAttachments(branch, flow.LoopHints)
	edit.EraseIfDead(branch.Operand(0))
	for _, arm := range arms {
		if arm != head {
			arm.Erase()
		}
	}
	return true
}

func (s *simplifier) paysToSpeculate(branch *edit.Inst, arms [2]*edit.Block, join *edit.Block) bool {
	budget := 4
	if s.Target.IsGPU() { // where a branch takes several instructions, and lanes that part run both arms anyway
		budget = 8
	}
	cost := 0
	for _, arm := range arms {
		if arm != branch.Block() {
			own := speculationCost(arm, budget/2)
			if own > budget/2 {
				return false
			}
			cost += own
		}
	}
	for phi := range join.Phis() {
		if irx.Same(phi.Incoming(arms[0]), phi.Incoming(arms[1])) {
			continue
		}
		cost++
		if cost > budget || !s.canSelect(phi.Type()) {
			return false
		}
	}
	return cost == 0 || branch.Attachment("prof") == nil
}

// canSelect reports whether back ends select between values of a type. For a tile or an image they cannot.
func (s *simplifier) canSelect(t types.Type) bool {
	switch t.(type) {
	case *types.IntType, *types.FloatType, *types.VectorType:
		return true
	case *types.PointerType:
		return !s.Target.HasTypedMemory()
	}
	return false
}

func (s *simplifier) mergeConditions(b *edit.Block) bool {
	pred := b.SolePred()
	if pred == nil || pred == b || pred.Terminator().Op() != op.CondBr || b.IsAddressTaken() {
		return false
	}
	first, second := pred.Terminator(), b.Terminator()
	skip := 1 - slices.Index(first.Targets(), b)
	common := first.Targets()[skip]
	shared := slices.Index(second.Targets(), common)
	const budget = 2
	if shared < 0 || len(common.Preds()) > widestJoin || speculationCost(b, budget) > budget ||
		first.Attachment("prof") != nil || second.Attachment("prof") != nil || first.Attachment(flow.LoopHints) != nil {
		return false
	}
	for phi := range common.Phis() {
		if !irx.Same(phi.Incoming(pred), phi.Incoming(b)) {
			return false
		}
	}
	if s.order.IsHeader(pred) || s.order.IsHeader(second.Targets()[1-shared]) || !s.Begin(mergeConditions, second) {
		return false // the test that ends a loop stays by itself, to give its trip count
	}
	moveBody(b, first)
	builder := edit.Before(first)
	c, d := first.Operand(0), second.Operand(0)
	if skip != shared {
		c = builder.Not(c)
	}
	if shared == 0 {
		second.SetOperand(0, builder.Select(c, irx.Bool(true), d))
	} else {
		second.SetOperand(0, builder.Select(c, d, irx.Bool(false)))
	}
	for record := range b.InstsAndDebug() {
		if record.IsDebug() && !record.IsDeclare() {
			record.Erase()
		}
	}
	pred.KeepEdge(b)
	b.MergeIntoPred()
	return true
}

func (s *simplifier) hoist(branch *edit.Inst) bool {
	left, right := branch.Targets()[0], branch.Targets()[1]
	if left.SolePred() == nil || right.SolePred() == nil || left == branch.Block() || right == branch.Block() {
		return false
	}
	x, y := left.First(), right.First()
	if x.IsPhi() || !x.Identical(y) || !x.IsCopyable() || x.Op() == op.Call && mustStayApart(x) ||
		!s.Begin(hoistCommon, x) {
		return false
	}
	x.Intersect(y)
	x.MoveBefore(branch)
	y.Replace(x)
	return true
}

// mustStayApart reports whether two equal calls may not become one.
func mustStayApart(call *edit.Inst) bool { return call.CallHasAttr("nomerge") || isSureTail(call) }

// sink merges the last store of a block with that of the other way into its successor.
func (s *simplifier) sink(b *edit.Block) bool {
	join := b.SoleSucc()
	x := b.Terminator().Prev()
	if len(join.Preds()) != 2 || x == nil || x.Op() != op.Store || s.order.IsHeader(join) {
		return false
	}
	other := join.Preds()[1-slices.Index(join.Preds(), b)]
	y := other.Terminator().Prev()
	if other.Terminator().Op() != op.Br || y == nil || !x.SameOperation(y) || irx.IsTokenLike(x.ElemType()) {
		return false
	}
	// Each arm may have worked the address out for itself.
	own, theirs := edit.As(x.Address(), op.GEP, op.BitCast), edit.As(y.Address(), op.GEP, op.BitCast)
	isRecomputed := own != nil && theirs != nil && own != theirs && own.Identical(theirs)
	if !isRecomputed && !irx.Same(x.Address(), y.Address()) || !s.Begin(sinkCommon, x) {
		return false
	}
	value := join.NewPhi(x.ElemType())
	value.AddIncoming(x.Operand(0), b)
	value.AddIncoming(y.Operand(0), other)
	x.SetOperand(0, value)
	x.MoveBefore(join.FirstNonPhi())
	x.Intersect(y)
	y.Erase()
	if isRecomputed {
		pointer := edit.Before(x).Copy(own, nil)
		pointer.Intersect(theirs)
		x.AddressUse().Set(pointer)
		edit.EraseIfDead(own, theirs)
	}
	s.work = append(s.work, other)
	return true
}
