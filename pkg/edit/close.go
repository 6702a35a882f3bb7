package edit

import (
	"slices"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/pkg/irx"
)

// Close moves the body back into llir's structs. Its nodes are used again for
// other functions, so they must not be touched afterwards.
func (f *Func) Close() {
	f.owner.Lock()
	defer f.owner.Unlock()
	if !f.isOpen {
		return
	}
	snapshot := f.Snapshot()
	snapshot.install(f.IR)
	f.size = snapshot.size
	f.releaseNodes()
}

// Snapshot is a body as it once was, in llir's structs. See Module.Inspect.
type Snapshot struct {
	blocks []blockSnapshot
	size   int
	edits  int
}

// blockSnapshot keeps the contents apart from the block, which all snapshots
// share because constants may name it.
type blockSnapshot struct {
	block *ir.Block
	name  string
	insts []ir.Instruction
	term  ir.Terminator
}

// Snapshot returns the open body as it is now.
func (f *Func) Snapshot() *Snapshot {
	if f.latest == nil || f.latest.edits != f.edits {
		w := bodyWriter{view: &f.view, results: make([]Value, f.numValues)}
		f.latest = w.write(f)
	}
	return f.latest
}

// closedSnapshot returns the closed body as it is now.
func (f *Func) closedSnapshot() *Snapshot {
	s := &Snapshot{edits: f.edits, size: f.size, blocks: make([]blockSnapshot, len(f.IR.Blocks))}
	for n, b := range f.IR.Blocks {
		s.blocks[n] = blockSnapshot{block: b, name: b.LocalName, insts: b.Insts, term: b.Term}
	}
	return s
}

// install makes the snapshot the body of raw.
func (s *Snapshot) install(raw *ir.Func) {
	blocks := make([]*ir.Block, len(s.blocks))
	for n, b := range s.blocks {
		b.block.LocalName = b.name
		b.block.Insts = b.insts
		b.block.Term = b.term
		blocks[n] = b.block
	}
	raw.Blocks = blocks
	irx.Number(raw)
}

// bodyWriter turns nodes into llir's structs.
type bodyWriter struct {
	view    *irx.View
	results []Value // by ID
	forward []forwardUse
}

// forwardUse is a slot whose value is defined further down.
type forwardUse struct {
	slot *Value
	def  *Inst
}

func (w *bodyWriter) write(f *Func) *Snapshot {
	s := &Snapshot{edits: f.edits}
	numBlocks := 0
	for b := f.first; b != nil; b = b.next {
		numBlocks++
		for i := b.first; i != nil; i = i.next {
			s.size++
		}
	}
	s.blocks = make([]blockSnapshot, 0, numBlocks)
	insts := make([]ir.Instruction, 0, s.size)
	var records []pendingShell
	for b := f.first; b != nil; b = b.next {
		start := len(insts)
		written := blockSnapshot{block: b.raw, name: b.name}
		for i := b.first; i != nil; i = i.next {
			raw := i.blank()
			if i.debug {
				records = append(records, pendingShell{i, raw})
			} else {
				w.fill(raw, i)
			}
			switch {
			case !i.op.IsTerminator():
				insts = append(insts, raw.(ir.Instruction))
			case i == b.last:
				written.term = raw.(ir.Terminator)
			default:
				panic("edit: block " + b.Ident() + " goes on after its terminator")
			}
		}
		written.insts = slices.Clip(insts[start:])
		s.blocks = append(s.blocks, written)
	}
	for _, use := range w.forward {
		*use.slot = w.translate(use.def)
	}
	for _, record := range records {
		record.node.writeTo(record.raw, w.view, w.translate)
	}
	return s
}

func (w *bodyWriter) fill(raw irx.Inst, i *Inst) {
	i.writeHeader(raw, w.view)
	if w.view.HasResult() {
		w.results[i.id] = raw.(Value)
	}
	for k, slot := range w.view.Operands {
		v := i.operands[k].value
		if def, ok := v.(*Inst); ok && def.block != nil && def.block.fn == i.block.fn && w.results[def.id] == nil {
			w.forward = append(w.forward, forwardUse{slot, def})
		} else {
			*slot = w.translate(v)
		}
	}
	for k, slot := range w.view.Targets {
		*slot = i.targets.list[k].raw
	}
}

func (w *bodyWriter) translate(v Value) Value {
	switch v := v.(type) {
	case *Inst:
		if v.block == nil || &v.block.fn.view != w.view {
			return standIn(v) // for the verifier to refuse
		}
		return w.results[v.id]
	case *Param:
		return v.IR
	case *Block:
		return v.raw
	}
	return v
}

// writeHeader gives a blank struct the name, flags and metadata of i, and leaves it in view.
func (i *Inst) writeHeader(raw irx.Inst, view *irx.View) {
	view.Decode(raw)
	if view.Ident != nil {
		view.Ident.LocalName = i.name
	}
	if len(i.md) > 0 {
		*view.Metadata = i.md
		view.Flags |= extra.Of(i.md).Flags
	}
	view.SetFlags(i.flags)
}

// writeTo fills a blank struct from i, with each operand and target as translated.
func (i *Inst) writeTo(raw irx.Inst, view *irx.View, translate func(Value) Value) {
	i.writeHeader(raw, view)
	rest := i.operands
	next := func(Value) Value {
		v := translate(rest[0].value)
		rest = rest[1:]
		return v
	}
	for _, slot := range view.Operands {
		if i.debug {
			*slot = irx.MapWrapped(*slot, next)
		} else {
			*slot = next(nil)
		}
	}
	for k, slot := range view.Targets {
		*slot = translate(i.targets.list[k])
	}
}
