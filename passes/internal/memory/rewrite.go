package memory

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// rewrite replaces the variable by its pieces, and promotes those.
func (s *splitter) rewrite() {
	u := &s.uses
	s.makeSlots()
	for _, a := range u.accesses {
		spanned := s.spanned(a)
		switch {
		case a.t == nil:
			s.rewriteTransfer(a, spanned)
		case a.Op() == op.Load:
			a.Replace(loadPieces(a, spanned))
		default:
			storePieces(a, spanned)
		}
	}
	u.erase()
	for _, p := range s.pieces {
		if p.t != nil {
			s.promoter.PromoteAll([]*edit.Inst{p.slot})
		}
	}
}

func (s *splitter) makeSlots() {
	u := &s.uses
	space, _ := irx.Space(u.alloca.Type())
	var declares []*edit.Inst
	for _, p := range u.pointers {
		if p.offset == 0 {
			declares = p.AppendDeclares(declares)
		}
	}
	for n := range s.pieces {
		p := &s.pieces[n]
		t := p.t
		if t == nil {
			t = types.NewArray(uint64(p.size()), types.I8)
		}
		p.slot = edit.Before(u.alloca).Alloca(t, space, target.AlignAt(u.alloca.Align(), p.start))
		for _, declare := range declares {
			edit.Before(declare).DeclarePart(declare, p.slot, p.start, p.size())
		}
	}
}

// read builds the value of a range within a piece.
func (p piece) read(b *edit.Builder, part piece) edit.Value {
	return pun.Extract(b, b.Load(p.t, p.slot, 1), part.start-p.start, part.t)
}

// write builds the store of a value to a range within a piece.
func (p piece) write(b *edit.Builder, part piece, v edit.Value) {
	if part.size() == p.size() {
		b.Store(pun.Convert(b, v, p.t), p.slot, 1)
		return
	}
	on := b.Func().Module.Target
	offset := part.start - p.start
	var whole edit.Value = b.Load(p.t, p.slot, 1)
	if splitsLane(on, p.t, offset, part.size()) && on.AllowsFreeze() { // in memory, poison in either would not spread
		whole = b.Freeze(whole)
		if !bits.IsDefined(v) {
			v = b.Freeze(v)
		}
	}
	b.Store(pun.Insert(b, whole, v, offset), p.slot, 1)
}

func loadPieces(load access, spanned []piece) edit.Value {
	b := edit.Before(load.Inst)
	if len(spanned) == 1 {
		return spanned[0].read(b, overlap(load, spanned[0], 1))
	}
	var whole edit.Value = irx.Zero(load.t)
	for _, p := range spanned {
		part := overlap(load, p, len(spanned))
		whole = pun.Insert(b, whole, p.read(b, part), part.start-load.start)
	}
	return whole
}

func storePieces(store access, spanned []piece) {
	b := edit.Before(store.Inst)
	for _, p := range spanned {
		part := overlap(store, p, len(spanned))
		p.write(b, part, pun.Extract(b, store.Operand(0), part.start-store.start, part.t))
	}
}

func (s *splitter) rewriteTransfer(a access, spanned []piece) {
	b := edit.Before(a.Inst)
	transfer, _ := pun.TransferOf(a.Inst)
	other := 1 - a.operand
	for _, p := range spanned {
		part := overlap(a, p, 0)
		if transfer.IsFill {
			p.fill(b, part, a.Operand(1))
			continue
		}
		outside := pun.Offset(b, a.Operand(other), part.start-a.start)
		align := target.AlignAt(a.ArgAlign(other), part.start-a.start)
		switch {
		case p.t != nil && a.operand == 0:
			p.write(b, part, b.Load(part.t, outside, align))
		case p.t != nil:
			b.Store(p.read(b, part), outside, align)
		case a.operand == 0:
			pun.Copy(b, pun.Offset(b, p.slot, part.start-p.start), outside, part.size(), p.alignAt(part), align)
		default:
			pun.Copy(b, outside, pun.Offset(b, p.slot, part.start-p.start), part.size(), align, p.alignAt(part))
		}
	}
}

func (p piece) alignAt(part piece) int64 { return target.AlignAt(p.slot.Align(), part.start-p.start) }

func (p piece) fill(b *edit.Builder, part piece, filler edit.Value) {
	if p.t != nil {
		p.write(b, part, pun.Repeat(b.Func(), part.t, filler))
		return
	}
	pun.Fill(b, pun.Offset(b, p.slot, part.start-p.start), filler, irx.Int(types.I64, part.size()), p.alignAt(part))
}
