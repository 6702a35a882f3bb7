package memory

import (
	"slices"

	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// conditions holds what the branches above the block in hand have shown. Blocks come in
// the preorder of the dominator tree, so the facts about each value form a stack.
type conditions struct {
	tree  *dom.Tree
	tops  []int32 // by ID, the latest fact, from 1
	facts []fact
}

type fact struct {
	simplify.Relation
	from  *edit.Block // it holds in all that this dominates
	below int32
}

func (c *conditions) reset(f *edit.Func, tree *dom.Tree) {
	c.tree = tree
	c.tops = append(c.tops[:0], make([]int32, f.NumValues())...)
	c.facts = c.facts[:0]
}

func (c *conditions) isEmpty() bool { return len(c.facts) == 0 }

// enter learns from the only edge into a block.
func (c *conditions) enter(pred, b *edit.Block) {
	switch end := pred.Terminator(); end.Op() {
	case op.CondBr:
		const depth = 4
		c.assume(end.Operand(0), end.Targets()[0] == b, b, depth)
	case op.Switch:
		const mostCases = 256
		if n := slices.Index(end.Targets()[:min(len(end.Targets()), mostCases)], b); n > 0 {
			c.add(simplify.Relation{Pred: op.EQ, X: end.Operand(0), Y: end.Operand(n)}, b)
		}
	}
}

func (c *conditions) assume(cond edit.Value, outcome bool, b *edit.Block, depth int) {
	i, isInst := cond.(*edit.Inst)
	if !isInst || i.NumUses() > 1 {
		c.add(simplify.Relation{Pred: op.EQ, X: cond, Y: irx.Bool(outcome)}, b)
	}
	if !isInst || depth == 0 {
		return
	}
	switch code, x, y := simplify.Logic(i); {
	case i.Op() == op.ICmp:
		relation := simplify.RelationOf(i, outcome)
		c.add(relation, b)
		c.add(relation.Swapped(), b)
	case i.Op() == op.FCmp:
		c.add(simplify.Relation{Pred: op.EQ, X: cond, Y: irx.Bool(outcome)}, b)
	case code == op.And && outcome || code == op.Or && !outcome:
		c.assume(x, outcome, b, depth-1)
		c.assume(y, outcome, b, depth-1)
	}
}

// topOf returns where the latest fact about a value is noted, or nil if it can have none.
func (c *conditions) topOf(v edit.Value) *int32 {
	id := len(c.tops)
	switch v := v.(type) {
	case *edit.Inst:
		id = v.ID()
	case *edit.Param:
		id = v.ID()
	}
	if id >= len(c.tops) {
		return nil
	}
	return &c.tops[id]
}

func (c *conditions) add(relation simplify.Relation, b *edit.Block) {
	if top := c.topOf(relation.X); top != nil {
		c.facts = append(c.facts, fact{relation, b, c.latest(relation.X, b)})
		*top = int32(len(c.facts))
	}
}

// latest returns the last fact about a value that holds in a block, or 0, and forgets later ones.
func (c *conditions) latest(v edit.Value, b *edit.Block) int32 {
	top := c.topOf(v)
	if top == nil {
		return 0
	}
	for *top != 0 && !c.tree.Dominates(c.facts[*top-1].from, b) {
		*top = c.facts[*top-1].below
	}
	return *top
}

// constantOf returns the number that an integer is known to be, or nil.
func (c *conditions) constantOf(v edit.Value, b *edit.Block) edit.Value {
	n := c.latest(v, b)
	if n == 0 || c.facts[n-1].Pred != op.EQ {
		return nil
	}
	if number, ok := c.facts[n-1].Y.(*constant.Int); ok {
		return number
	}
	return nil
}

// isNonNegative reports whether the branches above a block have shown that of an integer.
func (c *conditions) isNonNegative(v edit.Value, b *edit.Block) bool {
	if holds, ok := c.decide(simplify.Relation{Pred: op.SGE, X: v, Y: irx.Zero(v.Type())}, b); ok {
		return holds
	}
	sum := edit.As(v, op.Add)
	if sum == nil || !sum.Flags().Has(op.NSW) {
		return false
	}
	addend, ok := irx.IntOf(sum.Operand(1))
	if !ok || addend.IsMinSigned() {
		return false
	}
	least := irx.FromBits(v.Type(), addend.Neg())
	holds, ok := c.decide(simplify.Relation{Pred: op.SGE, X: sum.Operand(0), Y: least}, b)
	return holds && ok
}

// decide reports whether a relation holds in a block, if that is known.
func (c *conditions) decide(asked simplify.Relation, b *edit.Block) (holds, ok bool) {
	const mostFacts = 8
	n := c.latest(asked.X, b)
	for k := 0; k < mostFacts && n != 0 && !ok; k++ {
		holds, ok = c.facts[n-1].Implies(asked)
		n = c.facts[n-1].below
	}
	return holds, ok
}
