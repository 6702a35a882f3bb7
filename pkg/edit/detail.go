package edit

import (
	"math/bits"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// detail holds the fields that few instructions have: the attributes of a call,
// the ordering of an atomic, the indices of an extractvalue. Copies of an
// instruction share it, so it is replaced and never changed.
type detail struct {
	// shell is llir's struct without name, operands, targets and metadata.
	shell irx.Inst
	// call is nil for other instructions, and for a shell that Mutable gave out.
	call *callSummary
	// isWhole says that the shell has not been emptied, because a snapshot holds it too.
	isWhole bool
}

// callSummary has what is asked of a call too often to read from its attributes each time.
type callSummary struct {
	callee          *callee         // of the time when the summary was made
	fitted          *types.FuncType // the type of that callee, if the call has it too and it cannot change in place
	numArgs         int32
	allowed, forced known.Effects
	hasBundles      bool
}

// vacant stands in a shell for an operand or target that the node holds.
var vacant = irx.Undef(types.I1)

// needsDetail reports whether raw has fields for which a node has no room.
func needsDetail(code op.Code, raw irx.Inst) bool {
	switch raw := raw.(type) {
	case *ir.InstLoad:
		return raw.Volatile || raw.Atomic
	case *ir.InstStore:
		return raw.Volatile || raw.Atomic
	case *ir.InstAlloca:
		return raw.InAlloca || raw.SwiftError
	}
	return code == op.ExtractValue || code == op.InsertValue ||
		op.Fence <= code && code <= op.Debug || op.IndirectBr <= code && code <= op.CleanupRet
}

// hollow empties the struct that view shows, so that it holds nothing that its node has.
func hollow(view *irx.View, isDebug bool) {
	for _, slot := range view.Operands {
		if isDebug { // the callee stays, and so do the nodes
			*slot = irx.MapWrapped(*slot, func(Value) Value { return vacant })
		} else {
			*slot = vacant
		}
	}
	for _, slot := range view.Targets {
		*slot = vacant
	}
	if view.Ident != nil {
		*view.Ident = ir.LocalIdent{}
	}
	*view.Metadata = nil
}

// shell returns the struct that holds the details of i, or nil.
func (i *Inst) shell() irx.Inst {
	if i.detail == nil {
		return nil
	}
	return i.detail.shell
}

// cloneShell returns an empty copy of the shell.
func (i *Inst) cloneShell() irx.Inst {
	clone := irx.Clone(i.detail.shell)
	if i.detail.isWhole {
		var view irx.View
		view.Decode(clone)
		hollow(&view, i.debug)
		irx.ForgetSuccessors(clone)
	}
	return clone
}

// site returns the attributes of a call, to read. Its operands are not filled in.
func (i *Inst) site() irx.Site {
	site, _ := irx.SiteOf(i.shell())
	return site
}

// setShell makes an emptied struct hold the details of i.
func (i *Inst) setShell(shell irx.Inst, m *Module) {
	if !i.op.IsCall() || i.debug {
		i.detail = &detail{shell: shell}
		return
	}
	both := &struct {
		detail
		summary callSummary
	}{}
	both.shell = shell
	i.detail = &both.detail
	both.summary = i.summarize(m)
	both.call = &both.summary
}

// editSite lets edit change the attributes of a call.
func (i *Inst) editSite(edit func(irx.Site)) {
	shell := i.Mutable()
	edit(i.site())
	i.setShell(shell, i.Func().Module)
}

// Mutable returns llir's struct for changing a field that Inst has no method for,
// such as the ordering of an atomic. The name, operands, flags and metadata are not in it.
func (i *Inst) Mutable() irx.Inst {
	shell := i.blank()
	if i.detail != nil || op.GEP <= i.op && i.op <= op.Store {
		i.detail = &detail{shell: shell}
	}
	i.changed()
	return shell
}

// blank returns a new struct of llir's for i, with room for its operands and targets.
func (i *Inst) blank() irx.Inst {
	if i.detail != nil {
		return i.cloneShell()
	}
	switch code := i.op; {
	case code.IsBinary():
		return irx.NewBinary(code, i.typ, nil, nil)
	case code.IsCast():
		return irx.NewCast(code, nil, i.typ)
	case code.IsCompare():
		return irx.NewCompare(i.pred, i.typ, nil, nil)
	case code.IsTerminator():
		return i.blankTerminator()
	}
	switch i.op {
	case op.GEP:
		return &ir.InstGetElementPtr{ElemType: i.elem, Indices: make([]Value, len(i.operands)-1), Typ: i.typ}
	case op.Load:
		return &ir.InstLoad{ElemType: i.typ, Align: i.align.value()}
	case op.Store:
		return &ir.InstStore{Align: i.align.value()}
	case op.Alloca:
		t := i.typ.(*types.PointerType)
		return &ir.InstAlloca{
			ElemType: i.elem, NElems: i.optionalOperand(), Align: i.align.value(), AddrSpace: t.AddrSpace, Typ: t,
		}
	case op.Phi:
		return &ir.InstPhi{Incs: newEach[ir.Incoming](len(i.operands)), Typ: i.typ}
	case op.Select:
		return &ir.InstSelect{Typ: i.typ}
	case op.FNeg:
		return &ir.InstFNeg{Typ: i.typ}
	case op.Freeze:
		return &ir.InstFreeze{Typ: i.typ}
	case op.ExtractElement:
		return &ir.InstExtractElement{Typ: i.typ}
	case op.InsertElement:
		return &ir.InstInsertElement{Typ: i.typ.(*types.VectorType)}
	}
	return &ir.InstShuffleVector{Typ: i.typ.(*types.VectorType)}
}

func (i *Inst) blankTerminator() irx.Inst {
	switch i.op {
	case op.Ret:
		return &ir.TermRet{X: i.optionalOperand()}
	case op.Br:
		return &ir.TermBr{}
	case op.CondBr:
		return &ir.TermCondBr{}
	case op.Switch:
		return &ir.TermSwitch{Cases: newEach[ir.Case](len(i.operands) - 1)}
	}
	return &ir.TermUnreachable{}
}

// optionalOperand fills a slot that llir leaves nil to say that there is no operand.
func (i *Inst) optionalOperand() Value {
	if len(i.operands) == 0 {
		return nil
	}
	return vacant
}

func newEach[T any](n int) []*T {
	items := make([]T, n)
	pointers := make([]*T, n)
	for k := range items {
		pointers[k] = &items[k]
	}
	return pointers
}

// alignment is a power of two in one byte: its length in bits, or 0 if none is stated.
type alignment uint8

func alignmentOf[Bytes int64 | ir.Align](n Bytes) alignment { return alignment(bits.Len64(uint64(n))) }

func (a alignment) value() ir.Align { return ir.Align(uint64(1) << a >> 1) }
