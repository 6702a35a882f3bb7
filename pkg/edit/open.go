package edit

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// survey notes what can be known of a closed body without opening it.
func (f *Func) survey(view *irx.View) {
	f.opcodes = [op.NumCodes]bool{}
	f.size = 0
	f.receivesNoPointer = true
	f.mentions = []constant.Constant{}
	for _, b := range f.IR.Blocks {
		for inst := range irx.Insts(b) {
			if irx.IsDebug(inst) {
				continue
			}
			view.Decode(inst)
			f.size++
			f.opcodes[view.Op] = true
			if !derivesPointers(view.Op) && types.IsPointer(irx.Scalar(view.Type)) {
				f.receivesNoPointer = false
			}
			for _, slot := range view.Operands {
				f.surveyOperand(*slot)
			}
		}
	}
}

func derivesPointers(code op.Code) bool {
	switch code {
	case op.Alloca, op.GEP, op.BitCast, op.AddrSpaceCast, op.Phi, op.Select:
		return true
	}
	return false
}

// MayReceivePointers is false only if each pointer that the instructions give is an alloca, or is derived from
// other pointers by a getelementptr, cast, phi or select. It takes no time.
func (f *Func) MayReceivePointers() bool { return !f.receivesNoPointer }

func (f *Func) surveyOperand(v Value) {
	switch v := v.(type) {
	case *constant.Int:
	case *ir.Func:
		f.mentions = append(f.mentions, v)
	default:
		if irx.LocalIdent(v) == nil && irx.IsConstant(v) {
			f.mentions = irx.AppendGlobals(f.mentions, v.(constant.Constant))
			f.Module.noteBlockAddresses(v.(constant.Constant))
		}
	}
}

// Mentions lists each mention of a global in the instructions, not to be written into.
// A body that has never been open need not be opened for that.
func (f *Func) Mentions() (mentions []constant.Constant) {
	if f.mentions != nil {
		return f.mentions
	}
	f.Open()
	for i := range f.Insts() {
		for _, operand := range i.Operands() {
			switch operand := operand.(type) {
			case *Inst, *Param, *constant.Int:
			case *ir.Func:
				mentions = append(mentions, operand)
			case constant.Constant:
				mentions = irx.AppendGlobals(mentions, operand)
			}
		}
	}
	return mentions
}

// Open moves the body from llir's structs into nodes, unless it is there already.
// Module.Func and Module.Funcs do that by themselves.
func (f *Func) Open() { f.open(false) }

// OpenBriefly is Open for a body that will soon be closed. It sets llir's structs aside as a snapshot,
// so that Close need build none if nothing has changed.
func (f *Func) OpenBriefly() { f.open(true) }

func (f *Func) open(keepsStructs bool) {
	f.owner.Lock()
	defer f.owner.Unlock()
	if f.isOpen {
		return
	}
	edits := f.edits
	f.mentions = nil
	f.receivesNoPointer = false
	if keepsStructs {
		f.latest = f.closedSnapshot()
	}
	f.openParams()
	f.openBlocks(keepsStructs)
	f.Forget()
	f.edits = edits
	f.isOpen = true
	f.IR.Blocks = extra.Lend(f.IR, f.String)
}

// IsOpen reports whether the nodes hold the body.
func (f *Func) IsOpen() bool { return f.isOpen }

// While a body is opened, the LocalID of each of llir's locals is the ID of its node.

func (f *Func) openParams() {
	params := make([]Param, len(f.IR.Params))
	f.Params = make([]*Param, len(params))
	for n, raw := range f.IR.Params {
		params[n] = Param{def: def{id: int32(n)}, IR: raw, fn: f, index: int32(n)}
		f.Params[n] = &params[n]
		raw.LocalID = int64(n)
	}
	f.numValues = int32(len(params))
}

func (f *Func) openBlocks(keepsStructs bool) {
	raw := f.IR.Blocks
	f.numBlocks = 0
	blocks := make([]Block, len(raw))
	for n, b := range raw {
		f.adopt(&blocks[n], b)
		blocks[n].name = b.LocalName
		blocks[n].linkAfter(f.last)
		b.LocalID = int64(n)
	}
	insts := make([]*Inst, irx.CountInsts(f.IR))
	blockOf := func(target Value) *Block { return &blocks[target.(*ir.Block).LocalID] }
	var detailed []pendingShell
	n := 0
	for b := range blocks {
		for inst := range irx.Insts(raw[b]) {
			i := f.absorb(inst, len(insts)-n, blockOf)
			insts[n] = i
			if needsDetail(i.op, inst) {
				detailed = append(detailed, pendingShell{i, inst})
			}
			blocks[b].link(i, blocks[b].last)
			n++
		}
		raw[b].Insts = nil
		raw[b].Term = nil
	}
	for n := range insts {
		for k := range insts[n].operands {
			f.resolve(&insts[n].operands[k], insts, blocks)
		}
	}
	for _, pending := range detailed {
		if keepsStructs {
			pending.node.setShell(pending.raw, f.Module)
			pending.node.detail.isWhole = true
			continue
		}
		f.view.Decode(pending.raw)
		f.keepShell(pending.node, pending.raw)
	}
}

// pendingShell is a struct that can be emptied once nothing needs its LocalID.
type pendingShell struct {
	node *Inst
	raw  irx.Inst
}

// resolve makes an operand that is one of llir's locals its node.
func (f *Func) resolve(u *Use, insts []*Inst, blocks []Block) {
	switch v := u.value.(type) {
	case *constant.Int, *ir.Func:
	case *ir.Param:
		u.attach(f.Params[v.LocalID])
	case *ir.Block:
		u.attach(&blocks[v.LocalID])
	default:
		if ident := irx.LocalIdent(v); ident != nil {
			u.attach(insts[int(ident.LocalID)-len(f.Params)])
		}
	}
}

// absorb returns a node for raw, and leaves raw in f.view. The operands
// are not attached yet. About so many more instructions are expected to follow.
func (f *Func) absorb(raw irx.Inst, expected int, blockOf func(Value) *Block) *Inst {
	view := &f.view
	view.Decode(raw)
	i := f.takeNode(len(view.Operands), expected)
	i.op = view.Op
	i.pred = view.Pred
	i.flags = view.Flags
	i.typ = view.Type
	i.md = *view.Metadata
	if view.HasResult() {
		i.name = view.Ident.LocalName
		view.Ident.LocalID = int64(i.id)
	}
	if i.op == op.Phi || i.op.IsTerminator() {
		i.targets = newTargets(len(view.Targets))
		for _, slot := range view.Targets {
			i.targets.list = append(i.targets.list, blockOf(*slot))
		}
	}
	switch raw := raw.(type) {
	case *ir.InstGetElementPtr:
		i.elem = raw.ElemType
	case *ir.InstAlloca:
		i.elem = raw.ElemType
		i.align = alignmentOf(raw.Align)
	case *ir.InstLoad:
		i.align = alignmentOf(raw.Align)
	case *ir.InstStore:
		i.align = alignmentOf(raw.Align)
	case *ir.InstCall, *irx.DebugRecord:
		i.debug = irx.IsDebug(raw)
	}
	if i.debug {
		i.absorbDescribed(view)
		return i
	}
	f.opcodes[i.op] = true
	for k, slot := range view.Operands {
		i.operands[k].value = *slot
	}
	return i
}

// absorbDescribed makes operands of the values that a debug record describes.
func (i *Inst) absorbDescribed(view *irx.View) {
	i.operands = i.operands[:0]
	for _, slot := range view.Operands {
		irx.MapWrapped(*slot, func(v Value) Value {
			i.operands = append(i.operands, Use{value: v, user: i})
			return v
		})
	}
}

// keepShell empties raw, which f.view shows, and keeps it as the detail of i.
func (f *Func) keepShell(i *Inst, raw irx.Inst) {
	hollow(&f.view, i.debug)
	irx.ForgetSuccessors(raw)
	i.setShell(raw, f.Module)
}
