package genx

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// TwoAddressOperand returns which argument of a call must share a register with its result, if any must.
func TwoAddressOperand(call *edit.Inst) (n int, ok bool) {
	row := rowOf(call)
	if row.IsRegionWrite() || row == known.WrPredRegion || row == known.WrPredPredRegion {
		return 0, true
	}
	keeps, resultIsOptional := row.KeepsLastArgument()
	if !keeps || types.IsVoid(call.Type()) || call.NumArgs() == 0 || resultIsOptional && call.NumUses() == 0 {
		return 0, false
	}
	last := call.NumArgs() - 1
	return last, !irx.IsUndef(call.Operand(last))
}

// IsNoopCast reports whether i is a cast that keeps every bit, so that its result can share its operand's register.
// GenX takes that of an addrspacecast too, and keeps a typed pointer to a function in 32 bits.
func IsNoopCast(i *edit.Inst) bool {
	laneBits := func(t types.Type) int64 {
		if pointer, ok := irx.Scalar(t).(*types.PointerType); ok && types.IsFunc(pointer.ElemType) {
			return 32
		}
		return layoutOf(i.Func()).Bits(irx.Scalar(t))
	}
	switch i.Op() {
	case op.PtrToInt, op.IntToPtr, op.AddrSpaceCast:
		return laneBits(i.Type()) == laneBits(i.Operand(0).Type())
	}
	return i.Op() == op.BitCast
}

// operation returns the opcode and first operand of an instruction or constant expression.
func operation(v edit.Value) (op.Code, edit.Value) {
	if i, ok := v.(*edit.Inst); ok && i.NumOperands() > 0 {
		return i.Op(), i.Operand(0)
	}
	if expr, ok := irx.ExprOf(v); ok {
		return expr.Op, expr.Operands[0]
	}
	return op.Invalid, nil
}

// maxChain bounds walks from a value to its operands, which in unreachable code can go round for ever.
const maxChain = 64

// FunctionOf returns the function that v points to, behind casts and splats, or nil.
func FunctionOf(v edit.Value) *ir.Func {
	for range maxChain {
		if f, ok := v.(*ir.Func); ok {
			return f
		}
		if code, operand := operation(v); code.IsCast() || code == op.ExtractElement && irx.IsConstant(v) {
			v = operand
		} else {
			v = irx.Uniform(v)
		}
	}
	return nil
}

// IsFunctionVector reports whether v is a constant vector of functions, perhaps behind bitcasts.
func IsFunctionVector(v edit.Value) bool {
	for expr, ok := irx.ExprOf(v); ok && expr.Op == op.BitCast && types.IsVector(v.Type()); expr, ok = irx.ExprOf(v) {
		v = expr.Operands[0]
	}
	lanes, ok := constantLanes(v)
	return ok && types.IsVector(v.Type()) && !slices.ContainsFunc(lanes, func(lane constant.Constant) bool {
		return FunctionOf(lane) == nil
	})
}

// HasLargeBlock reports whether any of the functions has a block of 5000
// instructions or more, for which GenX skips its slower optimizations.
func HasLargeBlock(funcs ...*edit.Func) bool {
	const large = 5000
	for _, f := range funcs {
		for b := range f.Blocks() {
			if b.Len() >= large {
				return true
			}
		}
	}
	return false
}
