package branch

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var threeWayLoad = &pass.Rule{
	Name:     "three-way-load",
	Identity: "select d, (select c, load a, load b), load e => if d { if c { load a } else { load b } } else { load e }",
	When: "Three or four such selects in a row choose the channels of three different vectors, and c and d compare " +
		"shader inputs with constants. Each load moves under its branch if no write is in the way; IGC moves only the " +
		"last step of each channel.",
	Relaxed: "c and d are not frozen.",
}

var (
	inputTest = match.If(isScalarTest, match.OneOf(
		match.Ordered(op.FCmp, match.Call(known.InputVec), match.Const(match.Any)),
		match.Ordered(op.ICmp, match.Call(known.InputVec), match.Const(match.Any))))
	nestedChoice = match.Select(match.Bind(match.D, inputTest),
		match.Bind(match.I, match.OneUse(match.Select(match.Bind(match.C, inputTest), match.X, match.Y))), match.Z)
)

func isScalarTest(v edit.Value) bool { return irx.IsInt(v.Type(), 1) }

// splitThreeWays looks for a row of selects that ends with last.
func splitThreeWays(c *pass.Context, last *edit.Inst) {
	var outer, inner []*edit.Inst
	var choices []match.Match
	for i := last; i != nil && len(outer) < channels; i = previousSkippingBitCast(i) {
		m, ok := match.Of(i, nestedChoice)
		if !ok || choices != nil && (m[match.C] != choices[0][match.C] || m[match.D] != choices[0][match.D]) {
			break
		}
		outer = slices.Insert(outer, 0, i)
		inner = slices.Insert(inner, 0, m.Inst(match.I))
		choices = append(choices, m)
	}
	if len(outer) < channels-1 || slices.ContainsFunc(choices,
		func(m match.Match) bool { return !choosesLoads(m, outer[0], len(outer)) }) {
		return
	}
	if !c.CanBranchOn(choices[0][match.C]) || !c.CanBranchOn(choices[0][match.D]) {
		c.Missed(threeWayLoad, last, "a condition may be poison, and this target has no freeze")
		return
	}
	if !c.Begin(threeWayLoad, last) {
		return
	}
	either := selectsToBranch(c, outer)
	for _, choice := range inner {
		choice.Sink(either.Then.Terminator())
	}
	sinkInto(either.Then, nil)
	sinkInto(either.Else, nil)
	which := selectsToBranch(c, inner)
	sinkInto(which.Then, nil)
	sinkInto(which.Else, nil)
}

func previousSkippingBitCast(i *edit.Inst) *edit.Inst {
	i = i.Prev()
	if i != nil && i.Op() == op.BitCast {
		return i.Prev()
	}
	return i
}

// choosesLoads reports whether the values of a nested choice come from
// three vectors, and are ready before the row starts.
func choosesLoads(m match.Match, start *edit.Inst, lanes int) bool {
	isReady := func(i *edit.Inst) bool { return i != nil && i.Block() == start.Block() && i.Precedes(start) }
	var vectors []*edit.Inst
	for _, arm := range []match.Var{match.X, match.Y, match.Z} {
		if !isReady(m.Inst(arm)) {
			return false
		}
		vector := vectorBehind(m.Inst(arm), lanes)
		if vector == nil || slices.Contains(vectors, vector) {
			return false
		}
		vectors = append(vectors, vector)
	}
	return isReady(m.Inst(match.I))
}

// vectorBehind returns the nearest vector of the block, with no more uses than lanes, that a value takes a lane of.
func vectorBehind(value *edit.Inst, lanes int) *edit.Inst {
	const maxSearched = 10
	local := func(v edit.Value) *edit.Inst {
		if i, ok := v.(*edit.Inst); ok && i.Block() == value.Block() {
			return i
		}
		return nil
	}
	for queue, n := []*edit.Inst{value}, 0; n < len(queue) && n < maxSearched; n++ {
		if queue[n].Op() != op.ExtractElement {
			for _, operand := range queue[n].Operands() {
				if local(operand) != nil {
					queue = append(queue, local(operand))
				}
			}
			continue
		}
		source := queue[n].Operand(0)
		if cast := edit.As(source, op.BitCast); cast != nil {
			source = cast.Operand(0)
		}
		if vector := local(source); vector != nil && vector.NumUses() <= lanes && queue[n].NumUses() == 1 {
			return vector
		}
	}
	return nil
}

// selectsToBranch replaces selects on one condition by phis, where the first of them stood.
func selectsToBranch(c *pass.Context, selects []*edit.Inst) edit.Conditional {
	first := selects[0]
	arms := first.IfThenElse(c.Frozen(edit.Before(first), first.Operand(0)), "", "", "")
	for _, choice := range selects {
		choice.Replace(arms.Merge(edit.AfterPhis(arms.Join).At(choice).Phi(choice.Type()),
			choice.Operand(1), choice.Operand(2)))
	}
	return arms
}
