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

// GlobalOf returns the variable that a pointer is, behind bitcasts, or nil.
func GlobalOf(pointer edit.Value) *ir.Global {
	for range maxChain {
		code, operand := operation(pointer)
		if code != op.BitCast {
			break
		}
		pointer = operand
	}
	global, _ := pointer.(*ir.Global)
	return global
}

// LoadedGlobal returns the variable that v is a load of, or nil.
func LoadedGlobal(v edit.Value) *ir.Global { return accessedGlobal(v, op.Load) }

// StoredGlobal returns the variable that i is a store to, or nil.
func StoredGlobal(i *edit.Inst) *ir.Global { return accessedGlobal(i, op.Store) }

func accessedGlobal(v edit.Value, code op.Code) *ir.Global {
	if access := edit.As(v, code); access != nil {
		return GlobalOf(access.Address())
	}
	return nil
}

// IsReadOfGlobal reports whether v is an rdregion of a load of a variable.
func IsReadOfGlobal(v edit.Value) bool {
	return rowOf(v).IsRegionRead() && LoadedGlobal(v.(*edit.Inst).Operand(0)) != nil
}

// IsWriteToGlobal reports whether v is a wrregion into a load of a variable.
func IsWriteToGlobal(v edit.Value) bool {
	return rowOf(v).IsRegionWrite() && LoadedGlobal(v.(*edit.Inst).Operand(0)) != nil
}

// CanStoreToGlobal reports whether v is a wrregion into a load of the variable
// that pointer is: the one kind of store that GenX can do in place, in registers.
func CanStoreToGlobal(v, pointer edit.Value) bool {
	return IsWriteToGlobal(v) && LoadedGlobal(v.(*edit.Inst).Operand(0)) == GlobalOf(pointer)
}

// IsLegalGlobalStore reports whether i is a store whose operands satisfy CanStoreToGlobal.
func IsLegalGlobalStore(i *edit.Inst) bool {
	return i.Op() == op.Store && CanStoreToGlobal(i.Operand(0), i.Address())
}

func livesInRegisters(global *ir.Global) bool {
	return irx.HasStringAttr(global.FuncAttrs, known.InRegisters)
}

// isWatched reports whether an access of a variable is volatile in earnest.
func isWatched(access *edit.Inst) bool {
	return access.IsVolatile() && !livesInRegisters(GlobalOf(access.Address()))
}

// isUnobserved reports whether an access of a variable may be repeated or left out.
func isUnobserved(access *edit.Inst) bool { return !access.IsAtomic() && !isWatched(access) }

// IsRealGlobal reports whether a variable of m needs memory. It does not if it lives in
// registers, is predefined, or is a format string that only print.format.index is given.
// The last takes a walk over the module.
func IsRealGlobal(m *edit.Module, global *ir.Global) bool {
	if livesInRegisters(global) || irx.HasAttr(global.FuncAttrs, "VCPredefinedVariable") {
		return false
	}
	text, ok := global.ContentType.(*types.ArrayType)
	return !ok || !global.Immutable || !irx.IsInt(text.ElemType, 8) || !isOnlyIndexed(m, global)
}

func isOnlyIndexed(m *edit.Module, global *ir.Global) (indexed bool) {
	mentions := func(v edit.Value) bool {
		c, ok := v.(constant.Constant)
		return ok && irx.Contains(c, func(part constant.Constant) bool { return part == constant.Constant(global) })
	}
	for root := range irx.Roots(m.IR) {
		if mentions(root) {
			return false
		}
	}
	for _, f := range m.Funcs() {
		for i := range f.Insts() {
			for _, operand := range i.Operands() {
				starts := startsAt(operand, global)
				if starts && i.Known() == known.PrintFormatIndex {
					indexed = true
				} else if (starts || mentions(operand)) && !startsAt(i, global) {
					return false
				}
			}
		}
	}
	return indexed
}

// startsAt reports whether v is a variable, or a getelementptr of it with no offset.
func startsAt(v edit.Value, global *ir.Global) bool {
	operands := []edit.Value{v}
	if gep := edit.As(v, op.GEP); gep != nil {
		operands = gep.OperandList(0, gep.NumOperands())
	} else if expr, ok := irx.ExprOf(v); ok && expr.Op == op.GEP {
		operands = nil
		for _, operand := range expr.Operands {
			operands = append(operands, operand)
		}
	}
	return operands[0] == edit.Value(global) && !slices.ContainsFunc(operands[1:], func(index edit.Value) bool {
		return !irx.IsZero(index)
	})
}
