package irtext

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// instruction reads from the opcode up to the attachments.
func (p *parser) instruction() (irx.Inst, op.Flags) {
	if p.kind == tHash && p.text != "" {
		return p.debugRecord(), 0
	}
	start := p.start
	var tail enum.Tail
	code := op.Invalid
	if p.kind == tWord {
		code = p.meaning().code
	}
	if code != op.Invalid {
		p.next()
	} else {
		tail = tails.required(&p.lexer, "an instruction")
		code = op.Call
		p.expectWord("call")
	}
	flags := p.flags(code)
	switch {
	case code.IsBinary():
		t, x, y := p.operandPair()
		return irx.NewBinary(code, t, x, y), flags
	case code.IsCast():
		x := p.typedValue()
		p.expectWord("to")
		return irx.NewCast(code, x, p.valueType()), flags
	case code.IsCompare():
		pred := p.predicate(code)
		t, x, y := p.operandPair()
		return irx.NewCompare(pred, t, x, y), flags
	case code == op.Call:
		call := &ir.InstCall{Tail: tail}
		p.callSite(call)
		return call, flags
	case code.IsPure():
		return p.computation(code, start), flags
	case code.IsTerminator() || code.IsPad():
		return p.control(code), 0
	}
	return p.memoryAccess(code), 0
}

func (p *parser) flags(code op.Code) (flags op.Flags) {
	for allowed := code.Flags(); allowed != 0 && p.kind == tWord && keywordType(p.text) == nil; p.next() {
		flag := op.FlagNamed(p.text)
		if flag == 0 || !allowed.Has(flag) {
			break
		}
		flags |= flag
	}
	if flags.Has(op.InBounds) {
		flags &^= op.NUSW // implied
	}
	return flags
}

func (p *parser) predicate(code op.Code) op.Pred {
	pred, ok := op.PredNamed(code, p.text)
	if !ok || !p.accept(tWord) {
		p.expected("a predicate of " + code.String())
	}
	return pred
}

func (p *parser) operandPair() (t types.Type, x, y value.Value) {
	t = p.valueType()
	x = p.value(t)
	p.expect(',')
	return t, x, p.value(t)
}

// nextValue reads a comma and a typed value.
func (p *parser) nextValue() value.Value {
	p.expect(',')
	return p.typedValue()
}

// continues consumes a comma unless the attachments follow it.
func (p *parser) continues() bool {
	if p.kind != ',' {
		return false
	}
	if p.byteAt(p.end) == ' ' && classes[p.byteAt(p.end+1)] == letter || p.peek().kind != tMetadata {
		return p.accept(',')
	}
	return false
}

func (p *parser) computation(code op.Code, start int) irx.Inst {
	switch code {
	case op.GEP:
		return p.gep(start)
	case op.Phi:
		return p.phi()
	}
	x := p.typedValue()
	switch t := x.Type(); code {
	case op.FNeg:
		return &ir.InstFNeg{X: x, Typ: t}
	case op.Freeze:
		return &ir.InstFreeze{X: x, Typ: t}
	case op.Select:
		whenTrue := p.nextValue()
		return &ir.InstSelect{Cond: x, ValueTrue: whenTrue, ValueFalse: p.nextValue(), Typ: whenTrue.Type()}
	case op.ExtractElement:
		return &ir.InstExtractElement{X: x, Index: p.nextValue(), Typ: p.asVector(start, t).ElemType}
	case op.InsertElement:
		return &ir.InstInsertElement{X: x, Elem: p.nextValue(), Index: p.nextValue(), Typ: p.asVector(start, t)}
	case op.ShuffleVector:
		y := p.nextValue()
		mask := p.nextValue()
		return &ir.InstShuffleVector{X: x, Y: y, Mask: mask, Typ: p.shuffleType(start, t, mask.Type())}
	case op.ExtractValue:
		indices := p.memberIndices()
		return &ir.InstExtractValue{X: x, Indices: indices, Typ: p.memberAt(start, t, indices)}
	default:
		return &ir.InstInsertValue{X: x, Elem: p.nextValue(), Indices: p.memberIndices(), Typ: t}
	}
}

func (p *parser) gep(start int) irx.Inst {
	gep := &ir.InstGetElementPtr{ElemType: p.anyType(), Src: p.nextValue()}
	p.valueStack = p.valueStack[:0]
	for p.continues() {
		p.valueStack = append(p.valueStack, p.typedValue())
	}
	gep.Indices = p.values.copyOf(p.valueStack...)
	gep.Typ = gepType(p, start, gep.ElemType, gep.Src, gep.Indices)
	return gep
}

func (p *parser) phi() irx.Inst {
	phi := &ir.InstPhi{Typ: p.valueType(), Incs: make([]*ir.Incoming, 0, 2)}
	for more := p.kind == '['; more; more = p.continues() {
		p.expect('[')
		x := p.value(phi.Typ)
		p.expect(',')
		phi.Incs = append(phi.Incs, &ir.Incoming{X: x, Pred: p.value(types.Label)})
		p.expect(']')
	}
	return phi
}

func (p *parser) memoryAccess(code op.Code) irx.Inst {
	switch code {
	case op.Alloca:
		return p.alloca()
	case op.Load:
		load := &ir.InstLoad{
			Atomic:   p.acceptWord("atomic"),
			Volatile: p.acceptWord("volatile"),
			ElemType: p.valueType(),
			Src:      p.nextValue(),
		}
		if load.Atomic {
			load.SyncScope = p.syncScope()
			load.Ordering = p.ordering()
		}
		load.Align = p.optionalAlign()
		return load
	case op.Store:
		store := &ir.InstStore{
			Atomic:   p.acceptWord("atomic"),
			Volatile: p.acceptWord("volatile"),
			Src:      p.typedValue(),
			Dst:      p.nextValue(),
		}
		if store.Atomic {
			store.SyncScope = p.syncScope()
			store.Ordering = p.ordering()
		}
		store.Align = p.optionalAlign()
		return store
	case op.Fence:
		return &ir.InstFence{SyncScope: p.syncScope(), Ordering: p.ordering()}
	case op.CmpXchg:
		swap := &ir.InstCmpXchg{
			Weak: p.acceptWord("weak"), Volatile: p.acceptWord("volatile"),
			Ptr: p.typedValue(), Cmp: p.nextValue(), New: p.nextValue(),
			SyncScope: p.syncScope(), SuccessOrdering: p.ordering(), FailureOrdering: p.ordering(),
		}
		swap.Typ = types.NewStruct(swap.New.Type(), types.I1)
		extra.Set(&swap.Metadata, extra.Fields{Align: p.optionalAlign()})
		return swap
	case op.AtomicRMW:
		update := &ir.InstAtomicRMW{
			Volatile: p.acceptWord("volatile"), Op: atomicOps.required(&p.lexer, "an atomic operation"),
			Dst: p.typedValue(), X: p.nextValue(), SyncScope: p.syncScope(), Ordering: p.ordering(),
		}
		update.Typ = update.X.Type()
		extra.Set(&update.Metadata, extra.Fields{Align: p.optionalAlign()})
		return update
	}
	list := p.typedValue()
	p.expect(',')
	return &ir.InstVAArg{ArgList: list, ArgType: p.valueType()}
}

func (p *parser) alloca() irx.Inst {
	alloca := &ir.InstAlloca{
		InAlloca:   p.acceptWord("inalloca"),
		SwiftError: p.acceptWord("swifterror"),
		ElemType:   p.memberType(),
	}
	more := p.continues()
	if more && p.atType() {
		alloca.NElems = p.typedValue()
		more = p.continues()
	}
	if more && p.acceptWord("align") {
		alloca.Align = p.alignment()
		more = p.continues()
	}
	if more && !p.is("addrspace") {
		p.expected("'align' or 'addrspace'")
	} else if more {
		alloca.AddrSpace = p.space(0)
	}
	alloca.Typ = p.pointerTo(alloca.ElemType, alloca.AddrSpace)
	return alloca
}

func (p *parser) optionalAlign() ir.Align {
	if !p.continues() {
		return 0
	}
	p.expectWord("align")
	return p.alignment()
}

func (p *parser) syncScope() (scope string) {
	if p.acceptWord("syncscope") {
		p.expect('(')
		scope = p.stringLiteral()
		p.expect(')')
	}
	return scope
}

func (p *parser) ordering() enum.AtomicOrdering {
	return orderings.required(&p.lexer, "an atomic ordering")
}

func (p *parser) debugRecord() irx.Inst {
	record := &irx.DebugRecord{Kind: p.take(tHash, "").text}
	p.valueStack = p.valueStack[:0]
	p.expect('(')
	for p.more(')', len(p.valueStack) == 0) {
		p.valueStack = append(p.valueStack, &metadata.Value{Value: p.metadataField()})
	}
	record.Args = p.values.copyOf(p.valueStack...)
	return record
}
