// Package simplify finds an existing value or a constant that an instruction can be replaced by.
// It builds nothing, and looks only at operands and theirs, so every pass can afford to ask.
package simplify

import (
	"bytes"
	"cmp"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// Inst returns a value that refines i, or nil. i must be reachable.
func Inst(i *edit.Inst) edit.Value {
	if v := simplified(i); v != edit.Value(i) {
		return v
	}
	return nil
}

func simplified(i *edit.Inst) edit.Value {
	code := i.Op()
	switch {
	case code == op.Phi:
		return phi(i)
	case code == op.Load:
		return Load(i, i.Address())
	case code == op.GEP:
		return gep(i)
	case !code.IsPure() && code != op.Call:
		return nil
	}
	if c := i.Folded(); c != nil {
		return c
	}
	switch {
	case code.IsIntBinary():
		return IntBinary(code, i.Operand(0), i.Operand(1))
	case code.IsFloatBinary():
		return floatBinary(i)
	case code.IsCast():
		return cast(i)
	}
	switch code {
	case op.ICmp:
		return Compare(i.Func(), i.Pred(), i.Operand(0), i.Operand(1))
	case op.FNeg:
		return operandOf(i.Operand(0), op.FNeg)
	case op.Select:
		return choice(i)
	case op.Freeze:
		return when(bits.IsDefined(i.Operand(0)), i.Operand(0))
	case op.ExtractValue:
		return Member(i.Func(), i.Operand(0), i.Indices())
	case op.InsertValue:
		return insertValue(i)
	case op.ExtractElement:
		return extractElement(i)
	case op.InsertElement:
		return insertElement(i)
	case op.ShuffleVector:
		return shuffle(i)
	case op.Call:
		return call(i)
	}
	return nil
}

func when(holds bool, v edit.Value) edit.Value {
	if holds {
		return v
	}
	return nil
}

// operandOf returns the first operand of v if it has this opcode, and otherwise nil.
func operandOf(v edit.Value, code op.Code) edit.Value {
	if i := edit.As(v, code); i != nil {
		return i.Operand(0)
	}
	return nil
}

// phi returns the one value that a phi can have, apart from itself and undef.
func phi(i *edit.Inst) edit.Value {
	var common, undefined edit.Value
	for _, v := range i.Operands() {
		switch {
		case v == edit.Value(i) || v == common:
		case irx.IsUndef(v):
			if undefined == nil || irx.IsPoison(undefined) {
				undefined = v
			}
		case common == nil:
			common = v
		case !irx.Same(common, v):
			return nil
		}
	}
	def, isInst := common.(*edit.Inst)
	switch {
	case common == nil:
		return undefined
	case isInst && (def.Block() == i.Block() || def.Op().IsTerminator() && undefined != nil):
		return nil
	case undefined == nil:
		return common
	case isInst && def.Block() != i.Func().Entry(): // it may not be there on the undefined ways
		return nil
	}
	return when(irx.IsPoison(undefined) || bits.IsDefined(common), common)
}

func gep(i *edit.Inst) edit.Value {
	base := i.Operand(0)
	isZero := true
	for n := 1; n < i.NumOperands(); n++ {
		if _, isNumber := i.Operand(n).(*constant.Int); !isNumber {
			return nil
		}
		isZero = isZero && irx.IsZero(i.Operand(n))
	}
	switch {
	case isZero && irx.Equal(base.Type(), i.Type()) && !i.Func().Module.Target.HasTypedMemory():
		return base
	case irx.IsPoison(base):
		return irx.Poison(i.Type())
	case !irx.IsConstant(base) || !isSmallConstant(i, base):
		return nil
	}
	e := irx.Expr{Op: op.GEP, Flags: i.Flags(), Typ: i.Type(), ElemType: i.ElemType()}
	for _, operand := range i.Operands() {
		e.Operands = append(e.Operands, operand.(constant.Constant))
	}
	return e.Constant()
}

// isSmallConstant reports whether the constant operand of i may become part of an expression:
// a global under a few steps. SPIR-V's tools take expressions apart again, so there it may not.
func isSmallConstant(i *edit.Inst, pointer edit.Value) bool {
	const mostSteps = 3
	for range mostSteps {
		if irx.GlobalIdent(pointer) != nil {
			return !i.Func().Module.Target.FeedsSPIRV()
		}
		pointer = address.Source(pointer)
	}
	return false
}

func cast(i *edit.Inst) edit.Value {
	x := i.Operand(0)
	if irx.Equal(x.Type(), i.Type()) {
		return x
	}
	code := i.Op()
	inner, from := castOf(x)
	if from == nil || !irx.Equal(from.Type(), i.Type()) {
		if c, ok := x.(constant.Constant); ok && code == op.BitCast && types.IsPointer(i.Type()) && isSmallConstant(i, c) {
			return irx.Expr{Op: code, Typ: i.Type(), Operands: []constant.Constant{c}}.Constant()
		}
		return nil
	}
	on := i.Func().Module.Target
	switch {
	case code == op.Trunc:
		return when(inner == op.ZExt || inner == op.SExt, from)
	case code == op.BitCast:
		return when(inner == op.BitCast, from)
	case code == op.FPTrunc:
		return when(inner == op.FPExt && !i.Func().Folder().FlushesSubnormals, from)
	case code == op.AddrSpaceCast:
		return when(inner == op.AddrSpaceCast && on.Family.MemoryOf(x.Type()) == target.Generic, from)
	case code == op.PtrToInt && inner == op.IntToPtr:
		return when(holdsPointer(on, i.Type(), x.Type()), from)
	case code == op.IntToPtr && inner == op.PtrToInt:
		return when(holdsPointer(on, x.Type(), i.Type()), from)
	}
	return nil
}

// castOf returns the opcode and operand of a cast, be it an instruction or a constant.
func castOf(v edit.Value) (op.Code, edit.Value) {
	if i, ok := v.(*edit.Inst); ok {
		if i.Op().IsCast() {
			return i.Op(), i.Operand(0)
		}
	} else if e, ok := irx.ExprOf(v); ok && e.Op.IsCast() {
		return e.Op, e.Operands[0]
	}
	return op.Invalid, nil
}

// holdsPointer reports whether an integer type is exactly the bits of a pointer type.
func holdsPointer(on *target.Target, integer, pointer types.Type) bool {
	space, _ := irx.Space(pointer)
	return on.IsIntegral(space) && on.PointerBits(space) == irx.ScalarBits(integer)
}

func choice(i *edit.Inst) edit.Value {
	cond, x, y := i.Operand(0), i.Operand(1), i.Operand(2)
	if decided, ok := irx.UniformInt(cond); ok {
		return cmp.Or(when(decided.IsZero(), y), x)
	}
	switch {
	case irx.Same(x, y) || irx.IsPoison(y) || irx.IsUndef(cond) || irx.IsUndef(y) && bits.IsDefined(x):
		return x
	case irx.IsPoison(x) || irx.IsUndef(x) && bits.IsDefined(y):
		return y
	case irx.Equal(cond.Type(), i.Type()):
		if (irx.IsOne(x) || x == cond) && (irx.IsZero(y) || y == cond) {
			return cond
		}
	}
	// Where two integers are equal, either will do, unless one may turn back into the pointer that it came from.
	compare := edit.As(cond, op.ICmp)
	if compare == nil || !compare.Pred().IsEquality() || !types.IsInt(i.Type()) || isAddress(x) || isAddress(y) {
		return nil
	}
	a, b := compare.Operand(0), compare.Operand(1)
	if irx.Same(a, x) && irx.Same(b, y) || irx.Same(a, y) && irx.Same(b, x) {
		return cmp.Or(when(compare.Pred() == op.EQ, y), x)
	}
	return nil
}

func isAddress(v edit.Value) bool {
	code, _ := castOf(v)
	return code == op.PtrToInt
}

// Load returns what a load would read at a pointer into a variable that never changes, or nil.
func Load(load *edit.Inst, pointer edit.Value) edit.Value { return LoadAt(load, pointer, 0) }

// LoadAt is Load some bytes further on.
func LoadAt(load *edit.Inst, pointer edit.Value, offset int64) edit.Value {
	f := load.Func()
	global, start, isFixed := constantAt(f, pointer)
	switch {
	case global == nil || !load.IsSimple() || irx.IsTokenLike(load.Type()):
		return nil
	case !isFixed:
		if _, isZero := global.Init.(*constant.ZeroInitializer); isZero {
			return irx.Zero(load.Type())
		}
		return nil
	case irx.IsUndef(global.Init):
		return irx.Undef(load.Type())
	case start+offset == 0 && irx.Equal(global.ContentType, load.Type()):
		return global.Init
	}
	if c := f.Folder().Load(load.Type(), global.Init, start+offset); c != nil {
		return c
	}
	return nil
}

// constantAt returns the unchanging variable that a pointer leads into, or nil, and the offset if that is fixed.
func constantAt(f *edit.Func, pointer edit.Value) (global *ir.Global, offset int64, isFixed bool) {
	const mostSteps = 8
	root := pointer
	for range mostSteps {
		source := cmp.Or(address.Source(root), aliaseeOf(f, root))
		if source == nil {
			break
		}
		root = source
	}
	global, ok := root.(*ir.Global)
	if !ok || !HasFinalValue(f.Module.IR, global) {
		return nil, 0, false
	}
	for {
		base, step := address.Fixed(f, pointer)
		offset += step
		pointer = aliaseeOf(f, base)
		if code, from := castOf(base); code == op.AddrSpaceCast {
			pointer = from
		}
		if pointer == nil {
			return global, offset, base == root
		}
	}
}

// aliaseeOf returns what v stands for if it is an alias that the linker cannot replace, and otherwise nil.
func aliaseeOf(f *edit.Func, v edit.Value) edit.Value {
	alias, ok := v.(*ir.Alias)
	if !ok || irx.IsInterposable(f.Module.IR, alias) {
		return nil
	}
	return alias.Aliasee
}

// HasFinalValue reports whether a variable holds its initializer for as long as the program runs.
func HasFinalValue(m *ir.Module, global *ir.Global) bool {
	return global.Immutable && global.Init != nil && !global.ExternallyInitialized &&
		global.Linkage != enum.LinkageAppending && !irx.IsInterposable(m, global)
}

func call(i *edit.Inst) edit.Value {
	switch i.KnownAndPlain() {
	case known.SMax, known.SMin, known.UMax, known.UMin:
		return when(irx.Same(i.Operand(0), i.Operand(1)), i.Operand(0))
	case known.FAbs:
		inner := edit.As(i.Operand(0), op.Call)
		return when(inner != nil && inner.Known() == known.FAbs, i.Operand(0))
	}
	return nil
}

// String returns the text at a pointer into a constant array, up to the zero that ends it.
func String(f *edit.Func, pointer edit.Value) (string, bool) {
	global, offset, ok := constantAt(f, pointer)
	if global == nil || !ok {
		return "", false
	}
	chars, ok := global.Init.(*constant.CharArray)
	if !ok || offset < 0 || offset >= int64(len(chars.X)) {
		return "", false
	}
	text, _, isEnded := bytes.Cut(chars.X[offset:], []byte{0})
	return string(text), isEnded
}
