package irtext

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// continuation indents the later lines of an invoke or landingpad.
const continuation = "\n          "

func (w *writer) instruction(inst irx.Inst) *writer {
	v := &w.view
	v.Decode(inst)
	if v.Op == op.Debug {
		return w.debugRecord(inst.(*irx.DebugRecord))
	}
	if v.HasResult() {
		if v.Ident.IsUnnamed() {
			w.text("%").number(v.Ident.LocalID).text(" = ")
		} else {
			w.name('%', v.Ident.LocalName).text(" = ")
		}
	}
	call, _ := inst.(*ir.InstCall)
	if call != nil {
		keyword(w, call.Tail)
	}
	w.buf = v.Flags.Append(w.text(v.Op.String()).buf)
	switch {
	case v.Op.IsBinary():
		w.text(" ").typed(v.Operand(0)).text(", ").value(v.Operand(1))
	case v.Op.IsCompare():
		w.text(" ").text(v.Pred.String()).text(" ").typed(v.Operand(0)).text(", ").value(v.Operand(1))
	case v.Op.IsCast():
		w.operands().text(" to ").typ(v.Type)
	case call != nil:
		w.callSite(call, call.Tail == enum.TailMustTail && w.variadic)
	case v.Op.IsTerminator() || v.Op.IsPad():
		w.control(inst)
	default:
		w.operation(inst)
	}
	return w.attachments(", ", *v.Metadata)
}

// operands writes a space and then all operands of the current instruction, with their types.
func (w *writer) operands() *writer {
	w.text(" ")
	for i, slot := range w.view.Operands {
		w.comma(i).typed(*slot)
	}
	return w
}

func (w *writer) operation(inst irx.Inst) {
	switch i := inst.(type) {
	case *ir.InstGetElementPtr:
		w.text(" ").typ(i.ElemType).text(",").operands()
	case *ir.InstLoad:
		w.textIf(i.Atomic, " atomic").textIf(i.Volatile, " volatile").text(" ").typ(i.ElemType).text(",").operands()
		w.ordering(i.SyncScope, i.Ordering).align(", ", i.Align)
	case *ir.InstStore:
		w.textIf(i.Atomic, " atomic").textIf(i.Volatile, " volatile").operands().ordering(i.SyncScope, i.Ordering).
			align(", ", i.Align)
	case *ir.InstPhi:
		w.text(" ").typ(i.Typ).text(" ")
		for n, incoming := range i.Incs {
			w.comma(n).text("[ ").value(incoming.X).text(", ").value(incoming.Pred).text(" ]")
		}
	case *ir.InstAlloca:
		w.textIf(i.InAlloca, " inalloca").textIf(i.SwiftError, " swifterror").text(" ").typ(i.ElemType)
		if i.NElems != nil {
			w.text(",").operands()
		}
		w.buf = syntax.AppendSpace(w.align(", ", i.Align).textIf(i.AddrSpace != 0, ",").buf, i.AddrSpace)
	case *ir.InstFence:
		w.ordering(i.SyncScope, i.Ordering)
	case *ir.InstCmpXchg:
		w.textIf(i.Weak, " weak").textIf(i.Volatile, " volatile").operands()
		w.ordering(i.SyncScope, i.SuccessOrdering).ordering("", i.FailureOrdering).
			align(", ", extra.Of(i.Metadata).Align)
	case *ir.InstAtomicRMW:
		w.textIf(i.Volatile, " volatile").text(" ").text(syntax.AtomicOpName(i.Op)).operands()
		w.ordering(i.SyncScope, i.Ordering).align(", ", extra.Of(i.Metadata).Align)
	case *ir.InstExtractValue:
		w.operands().indices(i.Indices)
	case *ir.InstInsertValue:
		w.operands().indices(i.Indices)
	case *ir.InstVAArg:
		w.operands().text(", ").typ(i.ArgType)
	default:
		w.operands()
	}
}

func (w *writer) ordering(scope string, ordering enum.AtomicOrdering) *writer {
	w.setting(" syncscope(", scope).textIf(scope != "", ")")
	if ordering != enum.AtomicOrderingNone {
		w.text(" ").text(ordering.String())
	}
	return w
}

func (w *writer) indices(indices []uint64) {
	for _, index := range indices {
		w.text(", ").number(int64(index))
	}
}

func (w *writer) debugRecord(record *irx.DebugRecord) *writer {
	w.text("  #").text(record.Kind).text("(")
	for i, arg := range record.Args {
		w.comma(i).metadata(arg.(*metadata.Value).Value)
	}
	return w.text(")")
}

func (w *writer) callSite(inst irx.Inst, passesOnVarargs bool) *writer {
	site, _ := irx.SiteOf(inst)
	attrs(w.convention(*site.CallingConv), *site.ReturnAttrs)
	space, _ := irx.Space((*site.Callee).Type())
	w.codeSpace(space).text(" ")
	if site.VariadicSig() != nil {
		w.typ(site.VariadicSig())
	} else {
		w.typ(*site.Result)
	}
	w.text(" ").value(*site.Callee).text("(")
	for i := range *site.Args {
		arg, attributes := site.Arg(i)
		attrs(w.comma(i).typ(arg.Type()), attributes).text(" ").value(arg)
	}
	if passesOnVarargs {
		w.comma(len(*site.Args)).text("...")
	}
	attrs(w.text(")"), *site.FuncAttrs).textIf(len(*site.Bundles) > 0, " [ ")
	for i, bundle := range *site.Bundles {
		typedList(w.comma(i).quoted(bundle.Tag).text("("), bundle.Inputs).text(")")
	}
	return w.textIf(len(*site.Bundles) > 0, " ]")
}

func (w *writer) control(inst irx.Inst) {
	switch i := inst.(type) {
	case *ir.TermRet:
		w.operands().textIf(i.X == nil, "void")
	case *ir.TermBr:
		w.text(" ").typed(i.Target)
	case *ir.TermCondBr:
		w.operands().text(", ").typed(i.TargetTrue).text(", ").typed(i.TargetFalse)
	case *ir.TermSwitch:
		w.text(" ").typed(i.X).text(", ").typed(i.TargetDefault).text(" [")
		for _, c := range i.Cases {
			w.text("\n    ").typed(c.X).text(", ").typed(c.Target)
		}
		w.text("\n  ]")
	case *ir.TermIndirectBr:
		w.operands().text(",").bracketed(i.ValidTargets)
	case *ir.TermInvoke:
		w.callSite(i, false).text(continuation + "to ").typed(i.NormalRetTarget).text(" unwind ").
			typed(i.ExceptionRetTarget)
	case *ir.TermCallBr:
		w.callSite(i, false).text(continuation + "to ").typed(i.NormalRetTarget).bracketed(i.OtherRetTargets)
	case *ir.TermResume:
		w.operands()
	case *ir.InstLandingPad:
		w.text(" ").typ(i.ResultType).textIf(i.Cleanup, continuation+"cleanup")
		for _, clause := range i.Clauses {
			w.text(continuation).text(clause.Type.String()).text(" ").typed(clause.X)
		}
	case *ir.InstCatchPad:
		w.text(" within ").value(i.CatchSwitch).bracketed(i.Args)
	case *ir.InstCleanupPad:
		w.text(" within ").value(i.ParentPad).bracketed(i.Args)
	case *ir.TermCatchSwitch:
		w.text(" within ").value(i.ParentPad).bracketed(i.Handlers).unwind(i.DefaultUnwindTarget)
	case *ir.TermCatchRet:
		w.text(" from ").value(i.CatchPad).text(" to ").typed(i.Target)
	case *ir.TermCleanupRet:
		w.text(" from ").value(i.CleanupPad).unwind(i.UnwindTarget)
	}
}

func (w *writer) bracketed(list []value.Value) *writer {
	return typedList(w.text(" ["), list).text("]")
}

func (w *writer) unwind(target value.Value) {
	w.text(" unwind ")
	if target == nil {
		w.text("to caller")
	} else {
		w.typed(target)
	}
}
