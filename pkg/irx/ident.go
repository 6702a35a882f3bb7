package irx

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
)

// LocalIdent returns the name and number of a parameter, a block or an
// instruction that has a result. For other values and instructions it returns nil.
//
// The common types are spelled out because asserting an interface is slow until
// the runtime's caches are warm, and most runs are over by then.
func LocalIdent[ValueOrInst any](v ValueOrInst) *ir.LocalIdent {
	switch v := any(v).(type) {
	case *constant.Int, *constant.Float, *constant.Poison, *constant.Undef, *constant.Vector, *ir.Func, *ir.Global,
		*ir.InstStore, *ir.TermBr, *ir.TermCondBr, *ir.TermRet:
	case *ir.Param:
		return &v.LocalIdent
	case *ir.Block:
		return &v.LocalIdent
	case *ir.InstAdd:
		return &v.LocalIdent
	case *ir.InstSub:
		return &v.LocalIdent
	case *ir.InstMul:
		return &v.LocalIdent
	case *ir.InstShl:
		return &v.LocalIdent
	case *ir.InstLShr:
		return &v.LocalIdent
	case *ir.InstAShr:
		return &v.LocalIdent
	case *ir.InstAnd:
		return &v.LocalIdent
	case *ir.InstOr:
		return &v.LocalIdent
	case *ir.InstXor:
		return &v.LocalIdent
	case *ir.InstFAdd:
		return &v.LocalIdent
	case *ir.InstFSub:
		return &v.LocalIdent
	case *ir.InstFMul:
		return &v.LocalIdent
	case *ir.InstFDiv:
		return &v.LocalIdent
	case *ir.InstTrunc:
		return &v.LocalIdent
	case *ir.InstZExt:
		return &v.LocalIdent
	case *ir.InstSExt:
		return &v.LocalIdent
	case *ir.InstBitCast:
		return &v.LocalIdent
	case *ir.InstSIToFP:
		return &v.LocalIdent
	case *ir.InstUIToFP:
		return &v.LocalIdent
	case *ir.InstFPToSI:
		return &v.LocalIdent
	case *ir.InstAddrSpaceCast:
		return &v.LocalIdent
	case *ir.InstFNeg:
		return &v.LocalIdent
	case *ir.InstAlloca:
		return &v.LocalIdent
	case *ir.InstICmp:
		return &v.LocalIdent
	case *ir.InstFCmp:
		return &v.LocalIdent
	case *ir.InstSelect:
		return &v.LocalIdent
	case *ir.InstPhi:
		return &v.LocalIdent
	case *ir.InstExtractElement:
		return &v.LocalIdent
	case *ir.InstInsertElement:
		return &v.LocalIdent
	case *ir.InstShuffleVector:
		return &v.LocalIdent
	case *ir.InstGetElementPtr:
		return &v.LocalIdent
	case *ir.InstLoad:
		return &v.LocalIdent
	case *ir.InstCall:
		if !types.IsVoid(v.Type()) {
			return &v.LocalIdent
		}
	default:
		return uncommonIdent(v)
	}
	return nil
}

// uncommonIdent stands apart because Go makes a jump table only of a switch with few enough types.
func uncommonIdent[ValueOrInst any](v ValueOrInst) *ir.LocalIdent {
	switch v := any(v).(type) {
	case *constant.Null, *constant.ZeroInitializer, *Expr, *metadata.Value, *DebugRecord, *ir.TermUnreachable:
	case *ir.InstExtractValue:
		return &v.LocalIdent
	case *ir.InstInsertValue:
		return &v.LocalIdent
	case *ir.InstPtrToInt:
		return &v.LocalIdent
	case *ir.InstLandingPad:
		return &v.LocalIdent
	case *ir.TermInvoke:
		if !types.IsVoid(v.Type()) {
			return &v.LocalIdent
		}
	case Inst:
		return decodedIdent(v)
	}
	return nil
}

func decodedIdent(inst Inst) *ir.LocalIdent {
	if ResultOf(inst) == nil {
		return nil
	}
	var view View
	view.Decode(inst)
	return view.Ident
}
