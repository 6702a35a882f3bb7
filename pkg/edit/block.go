package edit

import (
	"cmp"
	"iter"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Block is a basic block.
type Block struct {
	raw         *ir.Block // empty; it is what a blockaddress names
	name        string
	fn          *Func // nil once erased
	first, last *Inst
	lastPhi     *Inst // nil, or a phi with only phis before it: where to look on for the first other instruction
	prev, next  *Block
	preds       []*Block
	id          int32
}

// NewBlock adds an empty block after another, or last if that is nil.
func (f *Func) NewBlock(name string, after *Block) *Block {
	b := &Block{}
	f.adopt(b, &ir.Block{Parent: f.IR})
	if after == nil {
		after = f.last
	}
	b.linkAfter(after)
	b.SetName(name)
	return b
}

func (f *Func) adopt(b *Block, raw *ir.Block) {
	b.raw = raw
	b.fn = f
	b.id = f.numBlocks
	f.numBlocks++
}

func (b *Block) linkAfter(after *Block) {
	f := b.fn
	b.prev = after
	b.next = f.first
	if after != nil {
		b.next = after.next
		after.next = b
	} else {
		f.first = b
	}
	if b.next != nil {
		b.next.prev = b
	} else {
		f.last = b
	}
	f.touchFlow()
}

func (b *Block) unlink() {
	f := b.fn
	if b.prev != nil {
		b.prev.next = b.next
	} else {
		f.first = b.next
	}
	if b.next != nil {
		b.next.prev = b.prev
	} else {
		f.last = b.prev
	}
	f.touchFlow()
}

// MoveAfter changes where the block is printed. It must not be the entry.
func (b *Block) MoveAfter(other *Block) {
	if b != other && b.prev != other {
		b.unlink()
		b.linkAfter(other)
	}
}

// Type implements value.Value.
func (*Block) Type() types.Type { return types.Label }

// ID returns a small number that no other block of the function has during this pass.
func (b *Block) ID() int { return int(b.id) }

// Name returns the label, or "".
func (b *Block) Name() string { return b.name }

// SetName labels the block, with a number added if the name is taken.
func (b *Block) SetName(name string) { b.fn.rename(&b.name, name) }

// Func returns the function of the block, or nil if it is erased.
func (b *Block) Func() *Func { return b.fn }

// Next returns the block that is printed after this one, or nil.
func (b *Block) Next() *Block { return b.next }

// Prev returns the block that is printed before this one, or nil.
func (b *Block) Prev() *Block { return b.prev }

// First returns the first instruction, or nil.
func (b *Block) First() *Inst { return b.first.orNext() }

// FirstNonPhi returns the first instruction after the phis, or nil.
func (b *Block) FirstNonPhi() *Inst {
	i := cmp.Or(b.lastPhi, b.First())
	for i != nil && i.IsPhi() {
		i = i.Next()
	}
	return i
}

// Terminator returns the instruction that ends the block, or nil while there is none.
func (b *Block) Terminator() *Inst {
	if b.last != nil && b.last.op.IsTerminator() {
		return b.last
	}
	return nil
}

// Insts yields the instructions in order. The caller may erase any of them and
// move the current one. It does not meet those that it adds next to the current one.
func (b *Block) Insts() iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for i, next := b.first, (*Inst)(nil); i != nil; i = next {
			next = i.next
			if !i.debug && i.block != nil && !yield(i) {
				return
			}
		}
	}
}

// InstsAndDebug is Insts with the debug records among them; see Inst.IsDebug.
func (b *Block) InstsAndDebug() iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for i, next := b.first, (*Inst)(nil); i != nil; i = next {
			next = i.next
			if i.block != nil && !yield(i) {
				return
			}
		}
	}
}

// IsDebug reports whether i is a debug record, or a call of a debug intrinsic.
func (i *Inst) IsDebug() bool { return i.debug }

// Phis yields the phis, as Insts does.
func (b *Block) Phis() iter.Seq[*Inst] {
	return func(yield func(*Inst) bool) {
		for i := range b.Insts() {
			if !i.IsPhi() || !yield(i) {
				return
			}
		}
	}
}

// Preds returns the source of each edge into the block. Edits change the slice.
func (b *Block) Preds() []*Block { return b.preds }

// Succs returns the target of each edge out of the block. Edits change the slice.
func (b *Block) Succs() []*Block {
	if term := b.Terminator(); term != nil {
		return term.Targets()
	}
	return nil
}

// SolePred returns the source of the only edge into the block, or nil.
func (b *Block) SolePred() *Block { return sole(b.preds) }

// SoleSucc returns the target of the only edge out of the block, or nil.
func (b *Block) SoleSucc() *Block { return sole(b.Succs()) }

func sole(blocks []*Block) *Block {
	if len(blocks) != 1 {
		return nil
	}
	return blocks[0]
}

func (b *Block) dropPred(pred *Block) {
	for n, p := range slices.Backward(b.preds) {
		if p == pred {
			b.preds = slices.Delete(b.preds, n, n+1)
			return
		}
	}
}

// IsPad reports whether exceptions land in the block.
func (b *Block) IsPad() bool {
	first := b.FirstNonPhi()
	return first != nil && first.op.IsPad()
}

// IsAddressTaken reports whether a blockaddress names the block, which must then stay.
func (b *Block) IsAddressTaken() bool {
	taken := b.fn.Module.addressTaken
	return len(taken) > 0 && taken[b.raw]
}

// Targets returns the successors of a terminator or the incoming blocks of a
// phi. Edits change the slice.
func (i *Inst) Targets() []*Block {
	if i.targets == nil {
		return nil
	}
	return i.targets.list
}

// SetTarget replaces one of Targets. For a terminator, phis are left to the caller.
func (i *Inst) SetTarget(n int, b *Block) {
	if !i.IsPhi() {
		i.targets.list[n].dropPred(i.block)
		b.preds = append(b.preds, i.block)
		b.fn.touchFlow()
	}
	i.targets.list[n] = b
	i.changed()
}

// ReplaceTarget replaces every one of Targets that is old.
func (i *Inst) ReplaceTarget(old, with *Block) {
	for n, target := range i.Targets() {
		if target == old {
			i.SetTarget(n, with)
		}
	}
}

// SplitBefore moves i and all that follows it to a new block, which the old one then branches to.
func (i *Inst) SplitBefore(name string) *Block {
	head := i.block
	tail := head.fn.NewBlock(name, head)
	tail.takeFrom(i)
	AtEnd(head).At(i).Br(tail)
	return tail
}

// SplitAfter is SplitBefore for what follows i, debug records included.
func (i *Inst) SplitAfter(name string) *Block { return i.next.SplitBefore(name) }

// takeFrom moves first and the rest of its block to the end of b.
func (b *Block) takeFrom(first *Inst) {
	from := first.block
	for i, next := first, (*Inst)(nil); i != nil; i = next {
		next = i.next
		i.unlink()
		b.link(i, b.last)
	}
	for _, succ := range b.Succs() {
		for phi := range succ.Phis() {
			phi.ReplaceTarget(from, b)
		}
	}
}

// MergeIntoPred appends the block to its sole predecessor, which must end in a plain branch.
func (b *Block) MergeIntoPred() {
	pred := b.SolePred()
	for phi := range b.Phis() {
		phi.replace(phi.Operand(0))
	}
	pred.Terminator().Erase()
	pred.takeFrom(b.first)
	b.Erase()
}

// CanSplitEdge reports whether SplitEdge works on edge n of a terminator.
func (i *Inst) CanSplitEdge(n int) bool {
	return i.op != op.IndirectBr && i.op != op.CallBr && !i.Targets()[n].IsPad()
}

// SplitEdge puts a new block on edge n of a terminator.
func (i *Inst) SplitEdge(n int, name string) *Block {
	from := i.block
	to := i.Targets()[n]
	middle := from.fn.NewBlock(name, from)
	i.SetTarget(n, middle)
	AtEnd(middle).At(i).Br(to)
	for phi := range to.Phis() {
		phi.SetTarget(slices.Index(phi.Targets(), from), middle)
	}
	return middle
}

// Erase removes a block that is never reached, with its entries in the phis of
// its successors. What still uses its values gets poison. Branches to it are
// left to the caller.
func (b *Block) Erase() {
	b.RemoveFromPhis(b.Succs())
	for b.last != nil {
		if i := b.last; i.numUses > 0 {
			i.replace(irx.Poison(i.typ))
		} else {
			i.Erase()
		}
	}
	delete(b.fn.names, b.Name())
	b.unlink()
	b.fn = nil
}
