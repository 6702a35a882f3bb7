package irx

import (
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/pkg/op"
)

// Inst is an ir.Instruction or an ir.Terminator.
type Inst interface {
	ir.LLStringer
	value.User
}

// View shows any instruction in one form, with pointers into its struct. Decode
// reuses the slices, so one View can walk a whole module without allocating.
type View struct {
	Op    op.Code
	Pred  op.Pred
	Flags op.Flags
	// Type is the type of the result, or void.
	Type types.Type
	// Ident is nil for an instruction that can have no result.
	Ident    *ir.LocalIdent
	Metadata *ir.Metadata
	// Operands are in LLVM's order: a store has value then address, and a call
	// has arguments, then bundle inputs, then the callee. A switch has its
	// condition and then the case values.
	Operands []*value.Value
	// Targets are the successors of a terminator or the incoming blocks of a phi.
	Targets []*value.Value

	// Where the struct keeps flags. The others ride in its extra.Fields.
	overflow *[]enum.OverflowFlag
	fastMath *[]enum.FastMathFlag
	single   *bool // exact, or inbounds
}

// HasResult reports whether the instruction defines a value.
func (v *View) HasResult() bool { return !types.IsVoid(v.Type) }

// Operand returns operand i.
func (v *View) Operand(i int) value.Value { return *v.Operands[i] }

// Decode makes v show inst. The type caches of inst must be filled, as they are
// in all that irtext reads, edit builds or Adopt has seen.
func (v *View) Decode(inst Inst) {
	v.Pred = 0
	v.Flags = 0
	v.Operands = v.Operands[:0]
	v.Targets = v.Targets[:0]
	v.overflow = nil
	v.fastMath = nil
	v.single = nil
	switch i := inst.(type) {
	case *ir.InstAdd:
		v.wrapping(op.Add, i)
	case *ir.InstSub:
		v.wrapping(op.Sub, (*ir.InstAdd)(i))
	case *ir.InstMul:
		v.wrapping(op.Mul, (*ir.InstAdd)(i))
	case *ir.InstShl:
		v.wrapping(op.Shl, (*ir.InstAdd)(i))
	case *ir.InstLShr:
		v.exact(op.LShr, (*ir.InstUDiv)(i))
	case *ir.InstAShr:
		v.exact(op.AShr, (*ir.InstUDiv)(i))
	case *ir.InstAnd:
		v.binary(op.And, (*ir.InstURem)(i))
	case *ir.InstOr:
		v.binary(op.Or, (*ir.InstURem)(i))
	case *ir.InstXor:
		v.binary(op.Xor, (*ir.InstURem)(i))
	case *ir.InstFAdd:
		v.float(op.FAdd, i)
	case *ir.InstFSub:
		v.float(op.FSub, (*ir.InstFAdd)(i))
	case *ir.InstFMul:
		v.float(op.FMul, (*ir.InstFAdd)(i))
	case *ir.InstFDiv:
		v.float(op.FDiv, (*ir.InstFAdd)(i))
	case *ir.InstTrunc:
		v.cast(op.Trunc, i)
	case *ir.InstZExt:
		v.cast(op.ZExt, (*ir.InstTrunc)(i))
	case *ir.InstSExt:
		v.cast(op.SExt, (*ir.InstTrunc)(i))
	case *ir.InstFPToSI:
		v.cast(op.FPToSI, (*ir.InstTrunc)(i))
	case *ir.InstUIToFP:
		v.cast(op.UIToFP, (*ir.InstTrunc)(i))
	case *ir.InstSIToFP:
		v.cast(op.SIToFP, (*ir.InstTrunc)(i))
	case *ir.InstBitCast:
		v.cast(op.BitCast, (*ir.InstTrunc)(i))
	case *ir.InstAddrSpaceCast:
		v.cast(op.AddrSpaceCast, (*ir.InstTrunc)(i))
	case *ir.InstFNeg:
		v.value(op.FNeg, &i.LocalIdent, i.Typ, &i.Metadata, &i.X)
		v.fast(&i.FastMathFlags)
	case *ir.InstICmp:
		v.value(op.ICmp, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Y)
		v.Pred = intPreds[i.Pred]
	case *ir.InstFCmp:
		v.value(op.FCmp, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Y)
		v.fast(&i.FastMathFlags)
		v.Pred = floatPreds[i.Pred]
	case *ir.InstSelect:
		v.value(op.Select, &i.LocalIdent, i.Typ, &i.Metadata, &i.Cond, &i.ValueTrue, &i.ValueFalse)
		v.fast(&i.FastMathFlags)
	case *ir.InstPhi:
		v.value(op.Phi, &i.LocalIdent, i.Typ, &i.Metadata)
		v.fast(&i.FastMathFlags)
		for _, incoming := range i.Incs {
			v.Operands = append(v.Operands, &incoming.X)
			v.Targets = append(v.Targets, &incoming.Pred)
		}
	case *ir.InstExtractElement:
		v.value(op.ExtractElement, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Index)
	case *ir.InstInsertElement:
		v.value(op.InsertElement, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Elem, &i.Index)
	case *ir.InstShuffleVector:
		v.value(op.ShuffleVector, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Y, &i.Mask)
	case *ir.InstGetElementPtr:
		v.value(op.GEP, &i.LocalIdent, i.Typ, &i.Metadata, &i.Src)
		v.Operands = appendSlots(v.Operands, i.Indices)
		v.single = &i.InBounds
		v.Flags = flagIf(i.InBounds, op.InBounds)
	case *ir.InstAlloca:
		v.value(op.Alloca, &i.LocalIdent, i.Typ, &i.Metadata)
		v.Operands = appendOptional(v.Operands, &i.NElems)
	case *ir.InstLoad:
		v.value(op.Load, &i.LocalIdent, i.ElemType, &i.Metadata, &i.Src)
	case *ir.InstStore:
		v.effect(op.Store, &i.Metadata, &i.Src, &i.Dst)
	case *ir.InstCall:
		v.value(op.Call, &i.LocalIdent, i.Typ, &i.Metadata)
		v.call(i.Args, i.OperandBundles, &i.Callee)
		v.fast(&i.FastMathFlags)
	case *DebugRecord:
		v.effect(op.Debug, &i.Metadata)
		v.Operands = appendSlots(v.Operands, i.Args)
	case *ir.TermRet:
		v.effect(op.Ret, &i.Metadata)
		v.Operands = appendOptional(v.Operands, &i.X)
	case *ir.TermBr:
		v.effect(op.Br, &i.Metadata)
		v.Targets = append(v.Targets, &i.Target)
	case *ir.TermCondBr:
		v.effect(op.CondBr, &i.Metadata, &i.Cond)
		v.Targets = append(v.Targets, &i.TargetTrue, &i.TargetFalse)
	default:
		v.uncommon(inst)
	}
	if fields := extra.In(*v.Metadata); fields != nil {
		v.Flags |= fields.Flags
	}
}

// uncommon stands apart because Go makes a jump table only of a switch with few enough types.
func (v *View) uncommon(inst Inst) {
	switch i := inst.(type) {
	case *ir.InstUDiv:
		v.exact(op.UDiv, i)
	case *ir.InstSDiv:
		v.exact(op.SDiv, (*ir.InstUDiv)(i))
	case *ir.InstURem:
		v.binary(op.URem, i)
	case *ir.InstSRem:
		v.binary(op.SRem, (*ir.InstURem)(i))
	case *ir.InstFRem:
		v.float(op.FRem, (*ir.InstFAdd)(i))
	case *ir.InstFPTrunc:
		v.cast(op.FPTrunc, (*ir.InstTrunc)(i))
	case *ir.InstFPExt:
		v.cast(op.FPExt, (*ir.InstTrunc)(i))
	case *ir.InstFPToUI:
		v.cast(op.FPToUI, (*ir.InstTrunc)(i))
	case *ir.InstPtrToInt:
		v.cast(op.PtrToInt, (*ir.InstTrunc)(i))
	case *ir.InstIntToPtr:
		v.cast(op.IntToPtr, (*ir.InstTrunc)(i))
	case *InstPtrToAddr:
		v.cast(op.PtrToAddr, (*ir.InstTrunc)(&i.InstPtrToInt))
	case *ir.InstFreeze:
		v.value(op.Freeze, &i.LocalIdent, i.Typ, &i.Metadata, &i.X)
	case *ir.InstExtractValue:
		v.value(op.ExtractValue, &i.LocalIdent, i.Typ, &i.Metadata, &i.X)
	case *ir.InstInsertValue:
		v.value(op.InsertValue, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Elem)
	case *ir.InstFence:
		v.effect(op.Fence, &i.Metadata)
	case *ir.InstCmpXchg:
		v.value(op.CmpXchg, &i.LocalIdent, i.Typ, &i.Metadata, &i.Ptr, &i.Cmp, &i.New)
	case *ir.InstAtomicRMW:
		v.value(op.AtomicRMW, &i.LocalIdent, i.Typ, &i.Metadata, &i.Dst, &i.X)
	case *ir.InstVAArg:
		v.value(op.VAArg, &i.LocalIdent, i.ArgType, &i.Metadata, &i.ArgList)
	case *ir.InstLandingPad:
		v.value(op.LandingPad, &i.LocalIdent, i.ResultType, &i.Metadata)
		for _, clause := range i.Clauses {
			v.Operands = append(v.Operands, &clause.X)
		}
	case *ir.InstCatchPad:
		v.value(op.CatchPad, &i.LocalIdent, types.Token, &i.Metadata, &i.CatchSwitch)
		v.Operands = appendSlots(v.Operands, i.Args)
	case *ir.InstCleanupPad:
		v.value(op.CleanupPad, &i.LocalIdent, types.Token, &i.Metadata, &i.ParentPad)
		v.Operands = appendSlots(v.Operands, i.Args)
	case *ir.TermSwitch:
		v.effect(op.Switch, &i.Metadata, &i.X)
		v.Targets = append(v.Targets, &i.TargetDefault)
		for _, c := range i.Cases {
			v.Operands = append(v.Operands, &c.X)
			v.Targets = append(v.Targets, &c.Target)
		}
	case *ir.TermIndirectBr:
		v.effect(op.IndirectBr, &i.Metadata, &i.Addr)
		v.Targets = appendSlots(v.Targets, i.ValidTargets)
	case *ir.TermInvoke:
		v.value(op.Invoke, &i.LocalIdent, i.Typ, &i.Metadata)
		v.call(i.Args, i.OperandBundles, &i.Invokee)
		v.Targets = append(v.Targets, &i.NormalRetTarget, &i.ExceptionRetTarget)
	case *ir.TermCallBr:
		v.value(op.CallBr, &i.LocalIdent, i.Typ, &i.Metadata)
		v.call(i.Args, i.OperandBundles, &i.Callee)
		v.Targets = appendSlots(append(v.Targets, &i.NormalRetTarget), i.OtherRetTargets)
	case *ir.TermResume:
		v.effect(op.Resume, &i.Metadata, &i.X)
	case *ir.TermCatchSwitch:
		v.value(op.CatchSwitch, &i.LocalIdent, types.Token, &i.Metadata, &i.ParentPad)
		v.Targets = appendOptional(appendSlots(v.Targets, i.Handlers), &i.DefaultUnwindTarget)
	case *ir.TermCatchRet:
		v.effect(op.CatchRet, &i.Metadata, &i.CatchPad)
		v.Targets = append(v.Targets, &i.Target)
	case *ir.TermCleanupRet:
		v.effect(op.CleanupRet, &i.Metadata, &i.CleanupPad)
		v.Targets = appendOptional(v.Targets, &i.UnwindTarget)
	case *ir.TermUnreachable:
		v.effect(op.Unreachable, &i.Metadata)
	default:
		panic(fmt.Sprintf("irx: unknown instruction %T", inst))
	}
}

func (v *View) value(code op.Code, ident *ir.LocalIdent, t types.Type, md *ir.Metadata, operands ...*value.Value) {
	v.Op = code
	v.Ident = ident
	v.Type = t
	v.Metadata = md
	for _, slot := range operands { //nolint:staticcheck // for so few, quicker than a call of memmove
		v.Operands = append(v.Operands, slot)
	}
}

func (v *View) effect(code op.Code, md *ir.Metadata, operands ...*value.Value) {
	v.value(code, nil, types.Void, md, operands...)
}

// The structs of one family have the same fields, so each converts to the first.

func (v *View) wrapping(code op.Code, i *ir.InstAdd) {
	v.value(code, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Y)
	v.overflow = &i.OverflowFlags
	v.Flags = fromOverflow(i.OverflowFlags)
}

func (v *View) exact(code op.Code, i *ir.InstUDiv) {
	v.value(code, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Y)
	v.single = &i.Exact
	v.Flags = flagIf(i.Exact, op.Exact)
}

func (v *View) binary(code op.Code, i *ir.InstURem) {
	v.value(code, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Y)
}

func (v *View) float(code op.Code, i *ir.InstFAdd) {
	v.value(code, &i.LocalIdent, i.Typ, &i.Metadata, &i.X, &i.Y)
	v.fast(&i.FastMathFlags)
}

func (v *View) cast(code op.Code, i *ir.InstTrunc) {
	v.value(code, &i.LocalIdent, i.To, &i.Metadata, &i.From)
}

func (v *View) fast(flags *[]enum.FastMathFlag) {
	v.fastMath = flags
	for _, flag := range *flags {
		v.Flags |= fastMathFlags[flag]
	}
}

func (v *View) call(args []value.Value, bundles []*ir.OperandBundle, callee *value.Value) {
	for i := range args {
		slot := &args[i]
		if arg, ok := args[i].(*ir.Arg); ok {
			slot = &arg.Value
		}
		v.Operands = append(v.Operands, slot)
	}
	for _, bundle := range bundles {
		v.Operands = appendSlots(v.Operands, bundle.Inputs)
	}
	v.Operands = append(v.Operands, callee)
}

func appendSlots(slots []*value.Value, values []value.Value) []*value.Value {
	for i := range values {
		slots = append(slots, &values[i])
	}
	return slots
}

func appendOptional(slots []*value.Value, slot *value.Value) []*value.Value {
	if *slot == nil {
		return slots
	}
	return append(slots, slot)
}

// SetFlags replaces the flags of the instruction that v shows.
func (v *View) SetFlags(flags op.Flags) {
	if flags == v.Flags {
		return
	}
	v.Flags = flags
	switch {
	case v.overflow != nil:
		*v.overflow = overflowLists[flags&op.NoWrap/op.NUW]
		flags = 0
	case v.fastMath != nil:
		*v.fastMath = fastMathLists[flags&op.Fast]
		flags = 0
	case v.single != nil:
		*v.single = flags&(op.Exact|op.InBounds) != 0
		flags &^= op.Exact | op.InBounds
	}
	if fields := extra.Of(*v.Metadata); fields.Flags != flags {
		fields.Flags = flags
		extra.Set(v.Metadata, fields)
	}
}
