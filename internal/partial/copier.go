package partial

import (
	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Copier copies blocks and simplifies as it goes, so that code which the known
// values make dead is never built. It only reads what it copies. Its buffers last from one use to the next.
type Copier struct {
	// Adopt, if not nil, sees each instruction that is kept. It may erase one that has no result.
	Adopt func(*edit.Inst)
	// Leave gives the target for an edge from a block, now copied, to one that is not being copied or to the first.
	Leave func(from, copied, to *edit.Block) *edit.Block
	// KeepsBranches has every block copied. A region with a cycle that is no loop needs that.
	KeepsBranches bool

	values  []edit.Value // by ID, as is blocks
	blocks  []blockCopy
	touched []int
	phis    []*edit.Inst
	remap   func(edit.Value) edit.Value
}

type blockCopy struct {
	position int // in the region, from 1
	// start is where edges into the block go, and end is where its terminator stands.
	start, end *edit.Block
	// taken is the only successor that the copy has, if its choice was folded.
	taken *edit.Block
}

// Reset forgets all copies, to copy from a function.
func (c *Copier) Reset(source *edit.Func) {
	for _, id := range c.touched {
		c.values[id] = nil
	}
	c.touched = c.touched[:0]
	c.values = append(c.values, make([]edit.Value, max(source.NumValues()-len(c.values), 0))...)
	c.blocks = append(c.blocks, make([]blockCopy, max(source.NumBlocks()-len(c.blocks), 0))...)
	if c.remap == nil {
		c.remap = c.Of
	}
}

// Set says what stands for an instruction or parameter in the copy.
func (c *Copier) Set(id int, v edit.Value) {
	if c.values[id] == nil {
		c.touched = append(c.touched, id)
	}
	c.values[id] = v
}

// Of returns what stands for a value in the copy, which is the value itself if nothing else does.
func (c *Copier) Of(v edit.Value) edit.Value {
	id := -1
	switch v := v.(type) {
	case *edit.Inst:
		id = v.ID()
	case *edit.Param:
		id = v.ID()
	}
	if id < 0 || id >= len(c.values) || c.values[id] == nil {
		return v
	}
	return c.values[id]
}

// Straight copies the instructions of a block other than its phis and terminator.
func (c *Copier) Straight(block *edit.Block, b *edit.Builder) {
	for i := range block.InstsAndDebug() {
		switch {
		case i.IsPhi() || i.Op().IsTerminator():
		case i.IsDebug():
			c.keep(i, b.Copy(i, func(v edit.Value) edit.Value { return c.described(v, b.Func()) }))
		default:
			copied := b.Copy(i, c.remap)
			if v := simplify.Inst(copied); v != nil && copied.IsRemovable() {
				copied.Erase()
				c.Set(i.ID(), v)
			} else {
				c.keep(i, copied)
			}
		}
	}
}

// described is Of for a debug record, whose value need not have been defined by then.
func (c *Copier) described(v edit.Value, home *edit.Func) edit.Value {
	copied := c.Of(v)
	if i, ok := copied.(*edit.Inst); ok && (i.IsErased() || i.Func() != home) {
		return irx.Undef(v.Type())
	}
	return copied
}

func (c *Copier) keep(i, copied *edit.Inst) {
	c.Set(i.ID(), copied)
	if i.Name() != "" {
		copied.SetName(i.Name())
	}
	if c.Adopt != nil {
		c.Adopt(copied)
	}
}

// Blocks copies a region, given in reverse postorder, and returns the new blocks that follow
// into in the function. The first block goes to the end of into, and its phis must have been Set.
func (c *Copier) Blocks(region []*edit.Block, into *edit.Block) (added []*edit.Block) {
	for n, block := range region {
		c.blocks[block.ID()] = blockCopy{position: n + 1}
	}
	c.blocks[region[0].ID()].start = into
	last := into
	for n, block := range region {
		own := &c.blocks[block.ID()]
		if own.start == nil {
			continue
		}
		if n > 0 && !c.continues(block) {
			own.start.MoveAfter(last)
			last = own.start
			added = append(added, last)
		}
		if n > 0 {
			c.copyPhis(block)
		}
		own.end = own.start
		c.Straight(block, edit.AtEnd(own.end))
		c.copyTerminator(block)
	}
	for _, phi := range c.phis {
		c.fill(phi)
	}
	c.phis = c.phis[:0]
	for _, block := range region {
		c.blocks[block.ID()] = blockCopy{}
	}
	return added
}

// continues reports whether the copy of a block goes on in that of its only predecessor.
func (c *Copier) continues(block *edit.Block) bool {
	pred := block.SolePred()
	return pred != nil && c.blocks[pred.ID()].end == c.blocks[block.ID()].start
}

// isLive reports whether the copy has an edge that the original has.
func (c *Copier) isLive(from, to *edit.Block) bool {
	own := &c.blocks[from.ID()]
	return own.end != nil && (own.taken == nil || own.taken == to)
}

func (c *Copier) copyPhis(block *edit.Block) {
	own := &c.blocks[block.ID()]
	for phi := range block.Phis() {
		var common edit.Value
		isNeeded := false
		for n, pred := range phi.Targets() {
			switch {
			case c.blocks[pred.ID()].position >= own.position:
				isNeeded = true
			case !c.isLive(pred, block):
			case common == nil:
				common = c.Of(phi.Operand(n))
			default:
				isNeeded = isNeeded || !irx.Same(common, c.Of(phi.Operand(n)))
			}
		}
		if !isNeeded {
			c.Set(phi.ID(), common)
			continue
		}
		c.keep(phi, edit.AtEnd(own.start).At(phi).With(phi.Flags()).Phi(phi.Type()))
		c.phis = append(c.phis, phi)
	}
}

func (c *Copier) fill(phi *edit.Inst) {
	copied := c.Of(phi).(*edit.Inst)
	for n, pred := range phi.Targets() {
		from := &c.blocks[pred.ID()]
		if c.isLive(pred, phi.Block()) && (from.taken == nil || copied.Incoming(from.end) == nil) {
			copied.AddIncoming(c.Of(phi.Operand(n)), from.end)
		}
	}
}

func (c *Copier) copyTerminator(block *edit.Block) {
	own := &c.blocks[block.ID()]
	end := block.Terminator()
	b := edit.AtEnd(own.end)
	if end.Op() == op.Br {
		own.taken = end.Targets()[0]
	} else if cfg.IsChoice(end) && !c.KeepsBranches {
		own.taken = cfg.Taken(end, c.Of(end.Operand(0)))
	}
	if own.taken == nil {
		c.keep(end, b.Copy(end, func(v edit.Value) edit.Value {
			if to, ok := v.(*edit.Block); ok {
				return c.target(block, to)
			}
			return c.Of(v)
		}))
		return
	}
	if next := &c.blocks[own.taken.ID()]; next.position > own.position && own.taken.SolePred() == block {
		next.start = own.end
		return
	}
	branch := b.At(end).Br(c.target(block, own.taken))
	if end.Attachment(flow.LoopHints) != nil && cfg.Repeated(end, c.position) == own.taken {
		branch.CopyAttachments(end, flow.LoopHints)
	}
	c.keep(end, branch)
}

func (c *Copier) position(b *edit.Block) int { return c.blocks[b.ID()].position }

func (c *Copier) target(from, to *edit.Block) *edit.Block {
	copied := c.blocks[from.ID()].end
	own := &c.blocks[to.ID()]
	if own.position <= 1 {
		return c.Leave(from, copied, to)
	}
	if own.start == nil {
		own.start = copied.Func().NewBlock(to.Name(), copied)
	}
	return own.start
}
