package edit

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// open makes the nodes of a function whose locals are numbered.
func (f *Func) open() {
	raw := f.IR
	count := irx.CountInsts(f.IR)
	// places has, by LocalID, a value's ID or a block's.
	places := make([]int32, len(raw.Params)+len(raw.Blocks)+count)
	for i, p := range raw.Params {
		f.Params = append(f.Params, &Param{def: def{id: int32(i)}, IR: p})
		places[p.LocalID] = int32(i)
	}
	f.numValues = int32(len(raw.Params))
	f.insts.spare, f.uses.spare = &f.Module.spareInsts, &f.Module.spareUses
	blocks := make([]Block, len(raw.Blocks))
	insts := f.insts.take(count, 0)
	for i, b := range raw.Blocks {
		f.adopt(&blocks[i], b)
		blocks[i].linkAfter(f.last)
		places[b.LocalID] = int32(i)
	}

	n := 0
	for b := range blocks {
		for inst := range irx.Insts(raw.Blocks[b]) {
			i := &insts[n]
			f.wrap(i, inst, count-n)
			for _, slot := range f.view.Targets {
				i.targets.list = append(i.targets.list, &blocks[places[(*slot).(*ir.Block).LocalID]])
			}
			if f.view.HasResult() {
				places[f.view.Ident.LocalID] = i.id
			}
			blocks[b].link(i, blocks[b].last)
			n++
		}
	}
	for n := range insts {
		for k := range insts[n].operands {
			u := &insts[n].operands[k]
			switch v := u.value.(type) {
			case *constant.Int, *ir.Func:
			case *ir.Param:
				u.attach(f.Params[places[v.LocalID]])
			case *ir.Block:
				u.attach(&blocks[places[v.LocalID]])
			default:
				if ident := irx.LocalIdent(v); ident != nil {
					u.attach(&insts[int(places[ident.LocalID])-len(f.Params)])
				} else if c, ok := v.(constant.Constant); ok {
					f.Module.noteBlockAddresses(c)
				}
			}
		}
	}
	f.synced = f.edits
}

// wrap makes i the node of raw, and leaves raw in f.view. The operands are not
// attached yet, and the targets are left to the caller, who expects so many more instructions.
func (f *Func) wrap(i *Inst, raw irx.Inst, expected int) {
	view := &f.view
	view.Decode(raw)
	*i = Inst{def: def{id: f.numValues}, raw: raw, typ: view.Type, op: view.Op, pred: view.Pred, flags: view.Flags, md: view.Metadata}
	f.numValues++
	if view.Op == op.Phi || view.Op.IsTerminator() {
		i.targets = &targets{list: make([]*Block, 0, len(view.Targets))}
	}
	i.debug = irx.IsDebug(raw)
	if i.debug {
		for _, slot := range view.Operands {
			irx.MapWrapped(*slot, func(v Value) Value {
				i.operands = append(i.operands, Use{value: v, user: i})
				return v
			})
		}
		return
	}
	f.opcodes[i.op] = true
	i.operands = f.uses.take(len(view.Operands), 2*expected)
	for k, slot := range view.Operands {
		i.operands[k].value = *slot
		i.operands[k].user = i
	}
}

// sync writes the function back to llir's structs.
func (f *Func) sync() {
	var written []ir.Instruction // so that a block grows at most once
	f.IR.Blocks = f.IR.Blocks[:0]
	for b := range f.Blocks() {
		f.IR.Blocks = append(f.IR.Blocks, b.raw)
		if !b.dirty {
			continue
		}
		insts := written[:0]
		b.raw.Term = nil
		b.dirty = false
		for i := b.first; i != nil; i = i.next {
			if i.dirty {
				i.writeTo(i.raw, &f.view, rawValue)
				i.dirty = false
			}
			if !i.op.IsTerminator() {
				insts = append(insts, i.raw.(ir.Instruction))
			} else {
				b.raw.Term = i.raw.(ir.Terminator)
				if i != b.last {
					panic("edit: block " + b.Ident() + " goes on after its terminator")
				}
			}
		}
		b.raw.Insts = append(b.raw.Insts[:0], insts...)
		written = insts
	}
	irx.Number(f.IR)
}

func rawValue(v Value) Value {
	switch v := v.(type) {
	case *Inst:
		return v.raw.(Value)
	case *Param:
		return v.IR
	case *Block:
		return v.raw
	}
	return v
}

// writeTo stores the operands and targets of i, as translated, in a struct of its kind.
func (i *Inst) writeTo(raw irx.Inst, view *irx.View, translate func(Value) Value) {
	if phi, ok := raw.(*ir.InstPhi); ok {
		phi.Incs = phi.Incs[:min(len(phi.Incs), len(i.operands))]
		for len(phi.Incs) < len(i.operands) {
			phi.Incs = append(phi.Incs, &ir.Incoming{})
		}
	}
	view.Decode(raw)
	rest := i.operands
	next := func(Value) (v Value) {
		v = translate(rest[0].value)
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
	irx.ForgetSuccessors(raw)
}
