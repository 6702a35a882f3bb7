package loops

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// Loop is a header with the blocks that it dominates and that lead back to it.
type Loop struct {
	Header *edit.Block
	// Parent is the closest loop around this one, or nil.
	Parent *Loop

	forest      *Forest
	blocks      []*edit.Block
	start, size int // of blocks, in the forest's storage
	shortcut    *Loop
}

// Blocks returns the blocks that the loop had when it was found. Each comes
// after its dominators, and those of an inner loop stand together. The caller must not change the slice.
func (l *Loop) Blocks() []*edit.Block { return l.blocks }

// Contains reports, in constant time, whether b is in the loop or one inside it.
func (l *Loop) Contains(b *edit.Block) bool {
	inner := l.forest.Innermost(b)
	return inner != nil && l.start <= inner.start && inner.start < l.start+l.size
}

// Excludes is the opposite of Contains.
func (l *Loop) Excludes(b *edit.Block) bool { return !l.Contains(b) }

// Adopt tells Contains of new blocks in the loop, so that a pass can go on
// using the forest while it splits blocks. l may be nil, for blocks in no loop.
func (l *Loop) Adopt(blocks ...*edit.Block) {
	if l == nil {
		return
	}
	for _, b := range blocks {
		for len(l.forest.innermost) <= b.ID() {
			l.forest.innermost = append(l.forest.innermost, nil)
		}
		l.forest.innermost[b.ID()] = l
	}
}

// IsInvariant reports whether v is defined outside the loop.
func (l *Loop) IsInvariant(v edit.Value) bool {
	i, ok := v.(*edit.Inst)
	return !ok || l.Excludes(i.Block())
}

// Latches returns the source of each back edge.
func (l *Loop) Latches() []*edit.Block {
	return slices.DeleteFunc(slices.Clone(l.Header.Preds()), l.Excludes)
}

// Preheader returns the block that every entry passes and that leads nowhere else, or nil.
func (l *Loop) Preheader() *edit.Block {
	entering := slices.DeleteFunc(slices.Clone(l.Header.Preds()), l.Contains)
	if len(entering) != 1 || entering[0].Terminator().Op() != op.Br {
		return nil
	}
	return entering[0]
}

// Start returns the value with which a phi of the header begins, or nil if that depends on the edge.
func (l *Loop) Start(phi *edit.Inst) edit.Value { return phi.CommonIncoming(l.Excludes) }

// Next returns the value that a phi of the header takes from the last iteration, or nil if that depends on the edge.
func (l *Loop) Next(phi *edit.Inst) edit.Value { return phi.CommonIncoming(l.Contains) }

// OwnsHints reports whether the !llvm.loop of a latch is about this loop, and
// not about an inner one that the same branch repeats.
func (l *Loop) OwnsHints(latch *edit.Block) bool {
	return !slices.ContainsFunc(latch.Succs(), func(succ *edit.Block) bool {
		inner := l.forest.HeadedBy(succ)
		return inner != nil && inner != l && inner.Contains(latch) && l.Contains(succ)
	})
}
