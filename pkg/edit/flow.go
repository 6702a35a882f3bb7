package edit

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// Suffixed derives a name from another. What was unnamed stays so.
func Suffixed(name, suffix string) string {
	if name == "" {
		return ""
	}
	return name + suffix
}

// Phi builds a phi with no entries. The builder must stand among the phis of its block, or at their end.
func (b *Builder) Phi(t types.Type) *Inst { return b.place(b.newInst(op.Phi, t)) }

// Jump ends the block with a plain branch in place of its terminator. Phis are left to the caller.
func (b *Block) Jump(to *Block) *Inst {
	old := b.Terminator()
	defer old.Erase()
	return After(old).Br(to)
}

// Fork ends the block with a conditional branch in place of its terminator. Phis are left to the caller.
func (b *Block) Fork(cond Value, ifTrue, ifFalse *Block) *Inst {
	old := b.Terminator()
	defer old.Erase()
	return After(old).CondBr(cond, ifTrue, ifFalse)
}

// Conditional is an if statement whose arms are single blocks.
type Conditional struct {
	Head, Then *Block
	// Else is Head if there is no such arm: either way, the source of Join's other edge.
	Else, Join *Block
}

// IfThen splits the block before i, and puts in between an empty block that runs if cond holds.
// Allocas of the frame, and calls that LLVM ties to their block, stay in front of the branch.
func (i *Inst) IfThen(cond Value, then, join string) Conditional {
	c := Conditional{Head: i.block, Else: i.block}
	c.Join = i.SplitBefore(join)
	c.Head.reclaimAnchored(c.Join)
	c.Then = c.newArm(then, c.Head, i)
	c.Head.Fork(cond, c.Then, c.Join)
	return c
}

// IfThenElse is IfThen with an empty block for either outcome.
func (i *Inst) IfThenElse(cond Value, then, otherwise, join string) Conditional {
	c := i.IfThen(cond, then, join)
	c.Else = c.newArm(otherwise, c.Then, i)
	c.Head.Terminator().SetTarget(1, c.Else)
	return c
}

func (c Conditional) newArm(name string, after *Block, at *Inst) *Block {
	arm := after.fn.NewBlock(name, after)
	AtEnd(arm).At(at).Br(c.Join)
	return arm
}

// Merge gives a phi of Join its two entries.
func (c Conditional) Merge(phi *Inst, then, otherwise Value) *Inst {
	phi.AddIncoming(then, c.Then)
	phi.AddIncoming(otherwise, c.Else)
	return phi
}

// Escapes reports whether the value is needed outside its block. A phi needs it in the incoming block.
func (i *Inst) Escapes() bool {
	for use := range i.Uses() {
		if use.Block() != i.block {
			return true
		}
	}
	return false
}

// ReplaceEscapes is ReplaceUses for the uses outside the instruction's block.
func (i *Inst) ReplaceEscapes(with Value) {
	for use := range i.Uses() {
		if use.Block() != i.block {
			use.Set(with)
		}
	}
	for _, record := range i.DebugUsers() {
		if record.block != i.block {
			record.ReplaceOperand(i, with)
		}
	}
}

// Sink moves i down in front of another instruction, with the debug records that it would pass in its block.
func (i *Inst) Sink(before *Inst) {
	records := slices.DeleteFunc(i.DebugUsers(), func(record *Inst) bool {
		return record.block != i.block || before.block == i.block && before.Precedes(record)
	})
	i.MoveBefore(before)
	for _, record := range records {
		record.MoveAfter(i)
	}
}

// IsCopyable reports whether the instruction may be put under a new condition, or copied onto several paths.
func (i *Inst) IsCopyable() bool {
	if i.op.IsPad() || irx.IsTokenLike(i.typ) || i.Effects().Any(known.Convergent) && i.op.IsCall() || i.IsMustTail() {
		return false
	}
	return !i.IsNoDuplicate()
}

// CommonIncoming returns the one value that a phi takes from the chosen blocks, or nil.
func (i *Inst) CommonIncoming(chosen func(*Block) bool) (common Value) {
	for n, from := range i.Targets() {
		switch v := i.Operand(n); {
		case !chosen(from):
		case common == nil:
			common = v
		case !irx.Same(common, v):
			return nil
		}
	}
	return common
}

// CanSplitPreds reports whether SplitPreds works on the edges from the chosen blocks.
func (b *Block) CanSplitPreds(chosen func(*Block) bool) bool {
	return !b.IsPad() && !slices.ContainsFunc(b.preds, func(pred *Block) bool {
		return chosen(pred) && (pred.last.op == op.IndirectBr || pred.last.op == op.CallBr)
	})
}

// SplitPreds leads the edges from the chosen predecessors through a new block,
// which is printed after another. It gets a phi, named with a suffix, wherever they bring different values.
func (b *Block) SplitPreds(chosen func(*Block) bool, after *Block, name, phiSuffix string) *Block {
	funnel := b.fn.NewBlock(name, after)
	builder := AtEnd(funnel).At(b.FirstNonPhi())
	for phi := range b.Phis() {
		merged := phi.CommonIncoming(chosen)
		if merged == nil {
			inner := builder.Named(Suffixed(phi.Name(), phiSuffix)).Phi(phi.typ)
			for n, from := range phi.Targets() {
				if chosen(from) {
					inner.AddIncoming(phi.Operand(n), from)
				}
			}
			merged = inner
		}
		phi.RemoveIncomingIf(chosen)
		phi.AddIncoming(merged, funnel)
	}
	var staying []*Block
	for _, pred := range b.preds {
		if !chosen(pred) {
			staying = append(staying, pred)
			continue
		}
		targets := pred.last.Targets()
		targets[slices.Index(targets, b)] = funnel
		funnel.preds = append(funnel.preds, pred)
		pred.last.changed()
	}
	b.preds = staying
	builder.Br(b)
	return funnel
}

// Len counts the instructions of the block, one by one.
func (b *Block) Len() (n int) {
	for range b.Insts() {
		n++
	}
	return n
}

// reachability says, by ID, which blocks the entry leads to.
type reachability []bool

// IsReachable reports whether the entry leads to the block. The first
// question after a change of control flow walks the function.
func (b *Block) IsReachable() bool {
	return (*Memo(b.fn, b.fn.flowEdits, func(f *Func) *reachability {
		reached := make(reachability, f.numBlocks)
		reached[f.first.id] = true
		work := []*Block{f.first}
		for n := 0; n < len(work); n++ {
			for _, succ := range work[n].Succs() {
				if !reached[succ.id] {
					reached[succ.id] = true
					work = append(work, succ)
				}
			}
		}
		return &reached
	}))[b.id]
}
