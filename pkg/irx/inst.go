package irx

import (
	"reflect"
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/op"
)

// InstPtrToAddr is the ptrtoaddr instruction.
type InstPtrToAddr struct {
	ir.InstPtrToInt
}

// DebugRecord is a #dbg_value or its like. It stands in a block where the call
// of the matching intrinsic would, and its arguments have the same form, with
// the location as the last one.
type DebugRecord struct {
	ir.InstFence // makes it an instruction; only Metadata is used
	// Kind is the name after the #, such as "dbg_value".
	Kind string
	Args []value.Value
}

// IsDebug reports whether inst is a debug record or a call of a debug intrinsic.
func IsDebug(inst Inst) bool {
	switch inst := inst.(type) {
	case *DebugRecord:
		return true
	case *ir.InstCall:
		callee, ok := inst.Callee.(*ir.Func)
		return ok && strings.HasPrefix(callee.GlobalName, "llvm.dbg.")
	}
	return false
}

// UnwindingAsm is inline assembly that may throw.
type UnwindingAsm struct {
	ir.InlineAsm
}

// AsmOf returns the inline assembly that a callee is, or nil.
func AsmOf(callee value.Value) *ir.InlineAsm {
	if unwinding, ok := callee.(*UnwindingAsm); ok {
		return &unwinding.InlineAsm
	}
	asm, _ := callee.(*ir.InlineAsm)
	return asm
}

// NewBinary returns the instruction for a binary opcode on operands of type t.
func NewBinary(code op.Code, t types.Type, x, y value.Value) ir.Instruction {
	switch code {
	case op.Add:
		return &ir.InstAdd{X: x, Y: y, Typ: t}
	case op.Sub:
		return &ir.InstSub{X: x, Y: y, Typ: t}
	case op.Mul:
		return &ir.InstMul{X: x, Y: y, Typ: t}
	case op.Shl:
		return &ir.InstShl{X: x, Y: y, Typ: t}
	case op.UDiv:
		return &ir.InstUDiv{X: x, Y: y, Typ: t}
	case op.SDiv:
		return &ir.InstSDiv{X: x, Y: y, Typ: t}
	case op.LShr:
		return &ir.InstLShr{X: x, Y: y, Typ: t}
	case op.AShr:
		return &ir.InstAShr{X: x, Y: y, Typ: t}
	case op.URem:
		return &ir.InstURem{X: x, Y: y, Typ: t}
	case op.SRem:
		return &ir.InstSRem{X: x, Y: y, Typ: t}
	case op.And:
		return &ir.InstAnd{X: x, Y: y, Typ: t}
	case op.Or:
		return &ir.InstOr{X: x, Y: y, Typ: t}
	case op.Xor:
		return &ir.InstXor{X: x, Y: y, Typ: t}
	case op.FAdd:
		return &ir.InstFAdd{X: x, Y: y, Typ: t}
	case op.FSub:
		return &ir.InstFSub{X: x, Y: y, Typ: t}
	case op.FMul:
		return &ir.InstFMul{X: x, Y: y, Typ: t}
	case op.FDiv:
		return &ir.InstFDiv{X: x, Y: y, Typ: t}
	case op.FRem:
		return &ir.InstFRem{X: x, Y: y, Typ: t}
	}
	panic("irx: not a binary opcode: " + code.String())
}

// NewCast returns the instruction for a cast opcode.
func NewCast(code op.Code, x value.Value, to types.Type) ir.Instruction {
	switch code {
	case op.Trunc:
		return &ir.InstTrunc{From: x, To: to}
	case op.ZExt:
		return &ir.InstZExt{From: x, To: to}
	case op.SExt:
		return &ir.InstSExt{From: x, To: to}
	case op.FPTrunc:
		return &ir.InstFPTrunc{From: x, To: to}
	case op.FPExt:
		return &ir.InstFPExt{From: x, To: to}
	case op.FPToUI:
		return &ir.InstFPToUI{From: x, To: to}
	case op.FPToSI:
		return &ir.InstFPToSI{From: x, To: to}
	case op.UIToFP:
		return &ir.InstUIToFP{From: x, To: to}
	case op.SIToFP:
		return &ir.InstSIToFP{From: x, To: to}
	case op.PtrToInt:
		return &ir.InstPtrToInt{From: x, To: to}
	case op.IntToPtr:
		return &ir.InstIntToPtr{From: x, To: to}
	case op.BitCast:
		return &ir.InstBitCast{From: x, To: to}
	case op.AddrSpaceCast:
		return &ir.InstAddrSpaceCast{From: x, To: to}
	case op.PtrToAddr:
		return &InstPtrToAddr{ir.InstPtrToInt{From: x, To: to}}
	}
	panic("irx: not a cast opcode: " + code.String())
}

// NewCompare returns an icmp or fcmp on operands of type t.
func NewCompare(pred op.Pred, t types.Type, x, y value.Value) ir.Instruction {
	result := WithScalar(t, types.I1)
	if pred.Code() == op.ICmp {
		return &ir.InstICmp{Pred: llirIntPred(pred), X: x, Y: y, Typ: result}
	}
	return &ir.InstFCmp{Pred: llirFloatPred(pred), X: x, Y: y, Typ: result}
}

// SetPred replaces the predicate of an icmp or fcmp.
func SetPred(compare Inst, pred op.Pred) {
	if icmp, ok := compare.(*ir.InstICmp); ok {
		icmp.Pred = llirIntPred(pred)
	} else {
		compare.(*ir.InstFCmp).Pred = llirFloatPred(pred)
	}
}

// SetType replaces the type of the result of inst.
func SetType(inst Inst, t types.Type) {
	record := reflect.ValueOf(inst).Elem()
	for _, name := range []string{"Typ", "To", "ElemType"} {
		if field := record.FieldByName(name); field.IsValid() {
			field.Set(reflect.ValueOf(t))
			return
		}
	}
	panic("irx: this instruction has no type to set")
}

// Clone returns a copy of inst that shares no operand slot with it.
func Clone(inst Inst) Inst {
	var clone Inst
	if call, ok := inst.(*ir.InstCall); ok { // by far the commonest, so it skips reflection
		clone = new(*call)
	} else {
		clone = shallowCopy(inst)
	}
	unshare(clone)
	return clone
}

// unshare gives inst operand slots of its own.
func unshare(inst Inst) {
	switch i := inst.(type) {
	case *ir.InstGetElementPtr:
		i.Indices = slices.Clone(i.Indices)
	case *ir.InstPhi:
		i.Incs = copyEach(i.Incs)
	case *ir.TermSwitch:
		i.Cases = copyEach(i.Cases)
	case *ir.InstLandingPad:
		i.Clauses = copyEach(i.Clauses)
	case *ir.InstCatchPad:
		i.Args = slices.Clone(i.Args)
	case *ir.InstCleanupPad:
		i.Args = slices.Clone(i.Args)
	case *DebugRecord:
		i.Args = slices.Clone(i.Args)
	case *ir.TermIndirectBr:
		i.ValidTargets = slices.Clone(i.ValidTargets)
	case *ir.TermCatchSwitch:
		i.Handlers = slices.Clone(i.Handlers)
	case *ir.TermCallBr:
		i.OtherRetTargets = slices.Clone(i.OtherRetTargets)
	}
	if site, ok := SiteOf(inst); ok {
		*site.Args = slices.Clone(*site.Args)
		*site.Bundles = copyEach(*site.Bundles)
		for i, arg := range *site.Args {
			if wrapper, ok := arg.(*ir.Arg); ok {
				(*site.Args)[i] = &ir.Arg{Value: wrapper.Value, Attrs: wrapper.Attrs}
			}
		}
		for _, bundle := range *site.Bundles {
			bundle.Inputs = slices.Clone(bundle.Inputs)
		}
	}
}

// shallowCopy copies the struct that an interface value points to.
func shallowCopy[T any](pointer T) T {
	original := reflect.ValueOf(pointer).Elem()
	clone := reflect.New(original.Type())
	clone.Elem().Set(original)
	return clone.Interface().(T)
}

func copyEach[T any](list []*T) []*T {
	list = slices.Clone(list)
	for i, item := range list {
		list[i] = new(*item)
	}
	return list
}

// ForgetSuccessors clears llir's cache of a terminator's successors.
func ForgetSuccessors(term Inst) {
	switch t := term.(type) {
	case *ir.TermBr:
		t.Successors = nil
	case *ir.TermCondBr:
		t.Successors = nil
	case *ir.TermSwitch:
		t.Successors = nil
	case *ir.TermIndirectBr:
		t.Successors = nil
	case *ir.TermInvoke:
		t.Successors = nil
	case *ir.TermCallBr:
		t.Successors = nil
	case *ir.TermCatchSwitch:
		t.Successors = nil
	case *ir.TermCatchRet:
		t.Successors = nil
	case *ir.TermCleanupRet:
		t.Successors = nil
	}
}
