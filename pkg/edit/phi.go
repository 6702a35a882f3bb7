package edit

import (
	"slices"

	"github.com/llir/llvm/ir/types"
)

// NewPhi adds a phi with no entries after the block's other phis. It has the
// debug location of the instruction that follows them.
func (b *Block) NewPhi(t types.Type) *Inst { return AfterPhis(b).Phi(t) }

// Incoming returns the value that a phi takes from a block, or nil.
func (i *Inst) Incoming(from *Block) Value {
	if n := slices.Index(i.targets.list, from); n >= 0 {
		return i.Operand(n)
	}
	return nil
}

// AddIncoming adds an entry to a phi.
func (i *Inst) AddIncoming(v Value, from *Block) {
	i.targets.list = append(i.targets.list, from)
	i.addOperand(v)
}

// RemoveIncomingIf removes the entries of a phi that come from the chosen blocks, in one sweep.
func (i *Inst) RemoveIncomingIf(chosen func(*Block) bool) {
	i.removeOperandsIf(func(n int) bool { return chosen(i.targets.list[n]) })
	i.targets.list = slices.DeleteFunc(i.targets.list, chosen)
}

// RemoveIncoming removes entry n of a phi. The others keep their order.
func (i *Inst) RemoveIncoming(n int) {
	last := len(i.operands) - 1
	for k := n; k < last; k++ {
		i.operands[k].detach()
		i.operands[k].attach(i.Operand(k + 1))
	}
	i.operands[last].detach()
	i.operands = i.operands[:last]
	i.targets.list = slices.Delete(i.targets.list, n, n+1)
	i.changed()
}

// RemoveFromPhis takes some edges out of the phis that they lead to. It lists a successor once for each edge.
func (b *Block) RemoveFromPhis(edges []*Block) {
	const fewEdges = 2
	if len(edges) <= fewEdges {
		for _, succ := range edges {
			succ.RemovePhiEntries(b)
		}
		return
	}
	counts := map[*Block]int{}
	for _, succ := range edges {
		counts[succ]++
	}
	for _, succ := range edges {
		if count := counts[succ]; count > 0 {
			delete(counts, succ)
			for phi := range succ.Phis() {
				phi.removeFirstIncoming(b, count)
			}
		}
	}
}

// removeFirstIncoming removes some entries for one block, in one sweep.
func (i *Inst) removeFirstIncoming(pred *Block, count int) {
	for n, from := range i.targets.list {
		if from == pred && count > 0 {
			i.targets.list[n] = nil
			count--
		}
	}
	i.RemoveIncomingIf(func(from *Block) bool { return from == nil })
}

// RemovePhiEntries removes from each phi the entry for one edge from pred.
func (b *Block) RemovePhiEntries(pred *Block) {
	const mostShifted = 256 // past that the last entry fills the gap, since moving each one is slow
	for phi := range b.Phis() {
		n := slices.Index(phi.Targets(), pred)
		if n < 0 {
			continue
		}
		if last := len(phi.operands) - 1; last-n > mostShifted {
			phi.SetOperand(n, phi.Operand(last))
			phi.SetTarget(n, phi.Targets()[last])
			n = last
		}
		phi.RemoveIncoming(n)
	}
}
