package memory

import (
	"math"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// timeline lists, block by block, the instructions that touch memory or may not return,
// so that a search from one access need not step over all the others.
type timeline struct {
	f       *edit.Func
	order   *cfg.Order
	aliases *alias.Analysis // made on first use
	events  []event
	ranges  [][2]int32 // of events, by block ID
	places  []int32    // in events, by ID
}

type event struct {
	*edit.Inst
	effects known.Effects
	// location is that of a simple access, or the destination of a transfer, once it was needed.
	location alias.Location
}

func (t *timeline) reset(f *edit.Func) {
	t.f = f
	t.order = cfg.OrderOf(f)
	t.aliases = nil
	t.events = t.events[:0]
	t.ranges = append(t.ranges[:0], make([][2]int32, f.NumBlocks())...)
	t.places = append(t.places[:0], make([]int32, f.NumValues())...)
	for _, b := range t.order.Blocks {
		t.ranges[b.ID()][0] = int32(len(t.events))
		for i := range b.Insts() {
			if i.Op().IsPure() {
				continue
			}
			if effects := i.Effects(); effects.Any(known.Reads | known.Observable | known.Synchronizes) {
				t.places[i.ID()] = int32(len(t.events))
				t.events = append(t.events, event{Inst: i, effects: effects})
			}
		}
		t.ranges[b.ID()][1] = int32(len(t.events))
	}
}

func (t *timeline) analysis() *alias.Analysis {
	if t.aliases == nil {
		t.aliases = alias.NewAcrossIterations(t.f)
	}
	return t.aliases
}

// eventOf returns the event of an instruction, or nil if it is newer than the timeline.
func (t *timeline) eventOf(i *edit.Inst) *event {
	if i.ID() >= len(t.places) || len(t.events) == 0 || t.events[t.places[i.ID()]].Inst != i {
		return nil
	}
	return &t.events[t.places[i.ID()]]
}

func (t *timeline) within(b *edit.Block) []event {
	return t.events[t.ranges[b.ID()][0]:t.ranges[b.ID()][1]]
}

func (t *timeline) before(i *edit.Inst) []event {
	return t.events[t.ranges[i.Block().ID()][0]:t.places[i.ID()]]
}

func (t *timeline) after(i *edit.Inst) []event {
	return t.events[t.places[i.ID()]+1 : t.ranges[i.Block().ID()][1]]
}

// locate returns what an event accesses or fills, or nil if it is no simple access and no transfer of a fixed size.
func (t *timeline) locate(e *event) *alias.Location {
	if e.location.Anchor != nil {
		return &e.location
	}
	if e.IsSimple() {
		e.location = t.analysis().Of(e.Inst)
	} else if transfer, ok := pun.TransferOf(e.Inst); ok && transfer.Size > 0 {
		e.location = t.analysis().At(e.Operand(0), transfer.Size)
	} else {
		return nil
	}
	return &e.location
}

// covers reports whether one location holds all of another, and from which of its bytes on.
func covers(outer, inner *alias.Location) (offset int64, ok bool) {
	offset, ok = outer.Distance(inner.Address)
	return offset, ok && inner.Size > 0 && offset >= 0 && offset <= outer.Size-inner.Size
}

// origin returns the last block that defines a value from which a pointer is computed, or nil.
// Beyond it the same instructions give another address.
func (t *timeline) origin(v edit.Value, depth int) (last *edit.Block) {
	i, ok := v.(*edit.Inst)
	if !ok {
		return nil
	}
	if depth == 0 || !isAddressStep(i) {
		return i.Block()
	}
	for _, operand := range i.Operands() {
		if b := t.origin(operand, depth-1); b != nil && (last == nil || t.order.Position(b) > t.order.Position(last)) {
			last = b
		}
	}
	return last
}

const addressDepth = 4

func isAddressStep(i *edit.Inst) bool {
	return i.Op() == op.GEP || i.Op().IsCast() || i.Op() == op.Add && irx.IsConstant(i.Operand(1))
}

// neighbourhood stands for the accesses that are near enough to each other to be worth comparing.
type neighbourhood struct {
	anchor *address.Anchor
	line   int64
}

const (
	lineBytes = 16
	anyLine   = math.MinInt64
)

// neighbourhoodOf returns the line in which a location starts, or anyLine if it goes on past that.
func neighbourhoodOf(l *alias.Location) neighbourhood {
	line := l.Offset &^ (lineBytes - 1)
	if l.Offset+l.Size > line+lineBytes {
		line = anyLine
	}
	return neighbourhood{l.Anchor, line}
}
