package memory

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var earlyCSEPass = &pass.Pass{
	Name: "early-cse",
	Doc: "In one walk of the dominator tree, simplifies each instruction, reuses an equal one from above, " +
		"and applies what the branches above it have shown. It reuses a load only if nothing was written since.",
	Rules:     numberingRules,
	Func:      func(c *pass.Context, f *edit.Func) { number(c, f, false) },
	Converges: true,
}

var gvnPass = &pass.Pass{
	Name: "gvn",
	Doc: "Does what early-cse does, and follows each load back, past the writes that cannot touch it, " +
		"to the values that it will find.",
	Rules:     slices.Concat(numberingRules, []*pass.Rule{forwardToLoad, completeLoad}),
	Func:      func(c *pass.Context, f *edit.Func) { number(c, f, true) },
	Converges: true,
}

var numberingRules = []*pass.Rule{eraseUnused, simplifyValue, applyCondition, divideUnsigned, reuseValue, reuseAccess}

var (
	eraseUnused = &pass.Rule{
		Name: "erase-unused", Identity: "unused x => nothing", When: "x writes no memory and always returns.",
	}
	simplifyValue  = &pass.Rule{Name: "simplify", Identity: "x + 0 => x, and its like"}
	applyCondition = &pass.Rule{
		Name:     "apply-condition",
		Identity: "if x < 4 { x < 9 } => true; if x == C { x } => C",
		When:     "Only that way of the branch leads there.",
	}
	divideUnsigned = &pass.Rule{
		Name:     "divide-unsigned",
		Identity: "if x >= 0 { x sdiv C } => x udiv C; and so for srem",
		When:     "C is positive, and a branch above shows that x is not negative. x may be a sum with a constant that has nsw.",
	}
	reuseValue = &pass.Rule{
		Name:     "reuse-value",
		Identity: "a = x + y; b = x + y => b is a",
		When:     "a is on every path to b. A call touches no memory, and if it is convergent both are in one block.",
	}
	reuseAccess = &pass.Rule{
		Name:     "reuse-access",
		Identity: "store x, p; load p => x; x = load p; store x, p => no store",
		When:     "Both are simple, and nothing writes in between. A store that goes has the !tbaa and !captures of the other.",
	}
)

// numberer walks a function. Its buffers last from one to the next.
type numberer struct {
	*pass.Context
	tree       *dom.Tree
	table      table
	conditions conditions
	// generation changes whenever memory may have. ends has that at the end of each block, by ID.
	generation, latest int32
	ends               []int32
	loads              *loadSearch // nil unless loads are followed
	hasPostponed       bool
}

func number(c *pass.Context, f *edit.Func, followsLoads bool) {
	n := pass.Scratch[numberer](c)
	n.Context = c
	n.tree = nil
	blocks := cfg.OrderOf(f).Blocks
	if len(blocks) > 1 {
		n.tree = dom.Of(f)
		blocks = n.tree.Arrange(blocks)
	}
	size := 0
	for _, b := range blocks {
		size += b.Len()
	}
	n.table.reset(size)
	n.conditions.reset(f, n.tree)
	n.ends = append(n.ends[:0], make([]int32, f.NumBlocks())...)
	n.latest = 0
	n.loads = nil
	n.hasPostponed = false
	if followsLoads && f.MayHave(op.Load) {
		n.loads = pass.Scratch[loadSearch](c)
		n.loads.reset(c, f)
	}
	for _, b := range blocks {
		n.walk(b)
	}
	cfg.Tidy(f)
	if n.hasPostponed {
		number(c, f, false)
	}
}

// postpones reports whether reusing an instruction must wait until loads have been followed. It would lose a promise
// such as nsw, from which the search may have worked out addresses that are wrong for the new users.
func (n *numberer) postpones(earlier, i *edit.Inst) bool {
	if n.loads == nil || n.loads.aliases == nil || !promisesMore(earlier, i) {
		return false
	}
	n.hasPostponed = true
	return true
}

func (n *numberer) clobber() {
	n.latest++
	n.generation = n.latest
}

func (n *numberer) walk(b *edit.Block) {
	if pred := b.SolePred(); pred != nil {
		n.generation = n.ends[pred.ID()]
		n.conditions.enter(pred, b)
	} else {
		n.clobber()
	}
	for i := range b.Insts() {
		n.visit(i)
	}
	n.ends[b.ID()] = n.generation
}

func (n *numberer) visit(i *edit.Inst) {
	if i.IsDead() && n.Begin(eraseUnused, i) {
		i.Erase()
		return
	}
	if n.applyConditions(i) {
		return
	}
	if v := simplify.Inst(i); v != nil && i.IsRemovable() && n.Begin(simplifyValue, i) {
		i.Replace(v)
		return
	}
	switch effects := i.Effects(); {
	case i.IsSimple():
		n.visitAccess(i)
	case i.Op().IsPure() || i.Op() == op.Call && effects&^(known.Traps|known.Convergent) == known.Pure:
		n.visitValue(i, effects.Any(known.Convergent))
	case effects.Any(known.WritesArgs | known.WritesOther | known.Synchronizes):
		n.clobber()
		n.loads.passWriter(i)
	}
}

// applyConditions reports whether i is gone.
func (n *numberer) applyConditions(i *edit.Inst) bool {
	if n.conditions.isEmpty() || i.IsPhi() {
		return false
	}
	for k, operand := range i.Operands() {
		if c := n.conditions.constantOf(operand, i.Block()); c != nil && n.Begin(applyCondition, i) {
			i.SetOperand(k, c)
		}
	}
	switch i.Op() {
	case op.ICmp:
		return n.decideCompare(i)
	case op.SDiv:
		return n.dropSign(i, op.UDiv)
	case op.SRem:
		return n.dropSign(i, op.URem)
	}
	return false
}

func (n *numberer) decideCompare(compare *edit.Inst) bool {
	holds, ok := n.conditions.decide(simplify.RelationOf(compare, true), compare.Block())
	if !ok || !n.Begin(applyCondition, compare) {
		return false
	}
	compare.Replace(irx.Bool(holds))
	return true
}

func (n *numberer) dropSign(division *edit.Inst, unsigned op.Code) bool {
	dividend := division.Operand(0)
	divisor, ok := irx.IntOf(division.Operand(1))
	if !ok || divisor.IsNegative() || !n.conditions.isNonNegative(dividend, division.Block()) {
		return false
	}
	if !n.Begin(divideUnsigned, division) {
		return false
	}
	result := edit.Before(division).With(division.Flags()).Binary(unsigned, dividend, division.Operand(1))
	division.Replace(result)
	if i, ok := result.(*edit.Inst); ok { // the walk is past it
		n.visit(i)
	}
	return true
}

func (n *numberer) dominates(earlier, i *edit.Inst) bool {
	return !earlier.IsErased() && (earlier.Block() == i.Block() || n.tree.Dominates(earlier.Block(), i.Block()))
}

func (n *numberer) visitValue(i *edit.Inst, isConvergent bool) {
	if irx.IsTokenLike(i.Type()) {
		return
	}
	slot := n.table.slotOf(hashValue(i), func(other *edit.Inst) bool { return isEqual(other, i) })
	earlier := slot.inst
	if earlier == nil || !n.dominates(earlier, i) || earlier.Block() != i.Block() && (isConvergent || i.IsPhi()) ||
		n.postpones(earlier, i) || !n.Begin(reuseValue, i) {
		slot.inst = i // what does not dominate this block dominates no later one
		return
	}
	earlier.Intersect(i)
	i.Replace(earlier)
}

func (n *numberer) visitAccess(i *edit.Inst) {
	slot := n.table.slotOf(hashOperand(i.Address()), func(other *edit.Inst) bool {
		return other.IsSimple() && irx.Same(other.Address(), i.Address()) && irx.Equal(other.ElemType(), i.ElemType())
	})
	var held edit.Value
	if earlier := slot.inst; earlier != nil && slot.generation == n.generation && n.dominates(earlier, i) {
		held = valueOf(earlier)
	}
	switch {
	case i.Op() == op.Load && held != nil && !n.postpones(slot.inst, i) && n.Begin(reuseAccess, i):
		weaken(slot.inst, i)
		i.Replace(held)
		return
	case i.Op() == op.Store && held != nil && irx.Same(held, i.Operand(0)) &&
		sameAttachments(slot.inst, i, "tbaa", "captures") && n.Begin(reuseAccess, i):
		i.Erase()
		return
	case i.Op() == op.Store:
		n.clobber()
		n.loads.passWriter(i)
	case n.loads.replace(i):
		return
	}
	slot.inst = i
	slot.generation = n.generation
}

// valueOf returns what memory holds after a load or store.
func valueOf(access *edit.Inst) edit.Value {
	if access.Op() == op.Store {
		return access.Operand(0)
	}
	return access
}

// weaken takes from an access the promises that would make it poison where a load that it stands for was not.
func weaken(access, load *edit.Inst) {
	if access.Op() != op.Load {
		return
	}
	if access.Attachment("tbaa") != load.Attachment("tbaa") { // licm may have moved it to where its type is wrong
		access.SetAttachment("tbaa", nil)
	}
	for _, name := range edit.PoisoningMetadata {
		if onlyPromises(access, load, name) {
			access.SetAttachment(name, nil)
		}
	}
}

func sameAttachments(i, other *edit.Inst, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return i.Attachment(name) != other.Attachment(name) })
}

// onlyPromises reports whether a kind of metadata may make an instruction poison where another is not.
func onlyPromises(i, other *edit.Inst, name string) bool {
	node := i.Attachment(name)
	return node != nil && (node != other.Attachment(name) || !irx.Equal(i.Type(), other.Type())) &&
		(i.Op() != op.Load || i.Attachment("noundef") == nil)
}

// promisesMore reports whether an instruction has a flag or metadata to lose before it can stand for another.
func promisesMore(i, other *edit.Inst) bool {
	return i.Flags()&^other.Flags() != 0 && !types.IsFloat(irx.Scalar(i.Type())) ||
		slices.ContainsFunc(edit.PoisoningMetadata, func(name string) bool { return onlyPromises(i, other, name) })
}
