// Package cfg orders the blocks of a function, and finds and erases those that cannot run.
package cfg

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Order is the blocks that the entry leads to, in a reverse postorder that takes the first way out of a block first.
type Order struct {
	Blocks    []*edit.Block
	positions []int32 // by ID, from 1
}

// OrderOf returns the order of f, which is kept until its control flow changes.
func OrderOf(f *edit.Func) *Order { return edit.Memo(f, f.FlowEdits(), findOrder) }

func findOrder(f *edit.Func) *Order {
	type frame struct {
		block *edit.Block
		rest  []*edit.Block
	}
	o := &Order{Blocks: make([]*edit.Block, 0, f.NumBlocks()), positions: make([]int32, f.NumBlocks())}
	var room [16]frame
	stack := append(room[:0], frame{f.Entry(), f.Entry().Succs()})
	o.positions[f.Entry().ID()] = 1
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if len(top.rest) == 0 {
			o.Blocks = append(o.Blocks, top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		succ := top.rest[len(top.rest)-1]
		top.rest = top.rest[:len(top.rest)-1]
		if o.positions[succ.ID()] == 0 {
			o.positions[succ.ID()] = 1
			stack = append(stack, frame{succ, succ.Succs()})
		}
	}
	slices.Reverse(o.Blocks)
	for n, b := range o.Blocks {
		o.positions[b.ID()] = int32(n + 1)
	}
	return o
}

// Position returns where a block stands, from 1, or 0 if it is unreachable or newer than the order.
func (o *Order) Position(b *edit.Block) int {
	if b.ID() >= len(o.positions) {
		return 0
	}
	return int(o.positions[b.ID()])
}

// IsHeader reports whether some edge comes back to a block, which then lies on a cycle.
func (o *Order) IsHeader(b *edit.Block) bool {
	position := o.Position(b)
	return position > 0 && slices.ContainsFunc(b.Preds(), func(pred *edit.Block) bool {
		return o.Position(pred) >= position
	})
}

// IsReducible reports whether every cycle of f is a loop, with one way in.
func IsReducible(f *edit.Func) bool {
	order := OrderOf(f)
	for _, b := range order.Blocks {
		for _, succ := range b.Succs() {
			if order.Position(succ) <= order.Position(b) && !dom.Of(f).Dominates(succ, b) {
				return false
			}
		}
	}
	return true
}

// Tidy puts each block after its dominator, if the target needs that.
func Tidy(f *edit.Func) {
	if !f.Module.Target.FeedsSPIRV() || f.Entry().Next() == nil {
		return
	}
	tree := dom.Of(f)
	printed := make([]bool, f.NumBlocks())
	for b := range f.Blocks() {
		if parent := tree.Parent(b); parent != nil && !printed[parent.ID()] {
			blocks := OrderOf(f).Blocks
			for n := 1; n < len(blocks); n++ {
				blocks[n].MoveAfter(blocks[n-1])
			}
			return
		}
		printed[b.ID()] = true
	}
}

// Unreachable lists the blocks that EraseBlocks should remove or empty.
func Unreachable(f *edit.Func) (dead []*edit.Block) {
	order := OrderOf(f)
	for b := range f.Blocks() {
		if order.Position(b) == 0 && (!b.IsAddressTaken() || b.First().Op() != op.Unreachable) {
			dead = append(dead, b)
		}
	}
	return dead
}

// EraseBlocks erases blocks that only each other lead to. One whose address is taken stays, empty.
func EraseBlocks(dead []*edit.Block) {
	for _, b := range dead {
		if b.IsAddressTaken() {
			b.First().CutBefore()
		} else {
			b.Erase()
		}
	}
}

// Taken returns where a branch or switch goes if its operand has a value, or nil if that is no number.
func Taken(end *edit.Inst, operand edit.Value) *edit.Block {
	value, ok := irx.IntOf(operand)
	switch {
	case !ok:
		return nil
	case end.Op() == op.CondBr && value.IsZero():
		return end.Targets()[1]
	case end.Op() == op.Switch:
		for n := 1; n < end.NumOperands(); n++ {
			if irx.Same(end.Operand(n), operand) {
				return end.Targets()[n]
			}
		}
	}
	return end.Targets()[0]
}

// IsChoice reports whether a terminator is a conditional branch or a switch.
func IsChoice(end *edit.Inst) bool { return end.Op() == op.CondBr || end.Op() == op.Switch }

// Repeated returns the header of the innermost loop that a terminator goes back to, or nil. Its hints
// are about that loop alone. Blocks have positions in reverse postorder from 1, or 0 if they do not count.
func Repeated(end *edit.Inst, position func(*edit.Block) int) (header *edit.Block) {
	latest := 0
	for _, target := range end.Targets() {
		if n := position(target); latest < n && n <= position(end.Block()) {
			header = target
			latest = n
		}
	}
	return header
}
