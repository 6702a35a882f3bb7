package irx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/op"
)

// Expr is any constant expression. It is the uniform view of llir's thirty-odd
// expression structs, and a constant itself for what they cannot hold.
type Expr struct {
	Op       op.Code
	Flags    op.Flags
	Pred     op.Pred
	Typ      types.Type
	Operands []constant.Constant
	// ElemType is the source element type of a getelementptr.
	ElemType types.Type
	// Indices belong to an extractvalue or insertvalue.
	Indices []uint64
	// InRange is a getelementptr's "inrange(a, b)". Before LLVM 19 the keyword
	// marked one operand instead; InRangeOperand is that one, or 0.
	InRange        string
	InRangeOperand int
}

// Type implements value.Value.
func (e *Expr) Type() types.Type { return e.Typ }

// Ident implements value.Value.
func (e *Expr) Ident() string {
	return string(e.Append(nil, func(buf []byte, c constant.Constant) []byte { return append(buf, typed(c)...) }))
}
func (e *Expr) String() string { return typed(e) }

// IsConstant implements constant.Constant.
func (*Expr) IsConstant() {}

// Append appends the expression, using operand for each operand and its type.
func (e *Expr) Append(buf []byte, operand func([]byte, constant.Constant) []byte) []byte {
	buf = e.Flags.Append(append(buf, e.Op.String()...))
	if e.Op.IsCompare() {
		buf = append(append(buf, ' '), e.Pred.String()...)
	}
	if e.InRange != "" {
		buf = append(append(buf, ' '), e.InRange...)
	}
	buf = append(buf, " ("...)
	if e.Op == op.GEP {
		buf = append(AppendType(buf, e.ElemType), ", "...)
	}
	for i, c := range e.Operands {
		if i > 0 {
			buf = append(buf, ", "...)
			if i == e.InRangeOperand {
				buf = append(buf, "inrange "...)
			}
		}
		buf = operand(buf, c)
	}
	for _, index := range e.Indices {
		buf = fmt.Appendf(buf, ", %d", index)
	}
	if e.Op.IsCast() {
		buf = AppendType(append(buf, " to "...), e.Typ)
	}
	return append(buf, ')')
}

func (e *Expr) sameOperation(f *Expr) bool {
	return e.Op == f.Op && e.Flags == f.Flags && e.Pred == f.Pred && slices.Equal(e.Indices, f.Indices) &&
		e.InRange == f.InRange && e.InRangeOperand == f.InRangeOperand && (e.Op != op.GEP || Equal(e.ElemType, f.ElemType))
}

// Constant returns the expression as llir's own struct if it is one that clang
// emits and llir can hold, and otherwise as an *Expr.
func (e Expr) Constant() constant.Constant {
	x := e.Operands[0]
	switch e.Op {
	case op.BitCast:
		return &constant.ExprBitCast{From: x, To: e.Typ}
	case op.AddrSpaceCast:
		return &constant.ExprAddrSpaceCast{From: x, To: e.Typ}
	case op.PtrToInt:
		return &constant.ExprPtrToInt{From: x, To: e.Typ}
	case op.IntToPtr:
		return &constant.ExprIntToPtr{From: x, To: e.Typ}
	case op.GEP:
		if e.Flags&^op.InBounds == 0 && e.InRange == "" && e.InRangeOperand == 0 {
			return &constant.ExprGetElementPtr{
				ElemType: e.ElemType, Src: x, Indices: e.Operands[1:], Typ: e.Typ, InBounds: e.Flags != 0,
			}
		}
	}
	extended := e
	return &extended
}

// ExprOf returns the uniform view of a constant expression.
func ExprOf(v value.Value) (Expr, bool) {
	switch c := v.(type) {
	case *Expr:
		return *c, true
	case *constant.ExprGetElementPtr:
		return gepExpr(c), true
	case constant.Expression:
		e := llirExpr(c)
		e.Typ = c.Type()
		return e, true
	}
	return Expr{}, false
}

func gepExpr(c *constant.ExprGetElementPtr) Expr {
	e := Expr{Op: op.GEP, Flags: flagIf(c.InBounds, op.InBounds), Typ: c.Type(), ElemType: c.ElemType}
	e.Operands = append(make([]constant.Constant, 0, 1+len(c.Indices)), c.Src)
	for _, index := range c.Indices {
		if wrapper, ok := index.(*constant.Index); ok {
			index = wrapper.Constant
			if wrapper.InRange {
				e.InRangeOperand = len(e.Operands)
			}
		}
		e.Operands = append(e.Operands, index)
	}
	return e
}

func llirExpr(c constant.Expression) Expr {
	plain := func(code op.Code, operands ...constant.Constant) Expr { return Expr{Op: code, Operands: operands} }
	wrapping := func(code op.Code, flags []enum.OverflowFlag, operands ...constant.Constant) Expr {
		return Expr{Op: code, Flags: fromOverflow(flags), Operands: operands}
	}
	exact := func(code op.Code, exact bool, operands ...constant.Constant) Expr {
		return Expr{Op: code, Flags: flagIf(exact, op.Exact), Operands: operands}
	}
	switch c := c.(type) {
	case *constant.ExprAdd:
		return wrapping(op.Add, c.OverflowFlags, c.X, c.Y)
	case *constant.ExprSub:
		return wrapping(op.Sub, c.OverflowFlags, c.X, c.Y)
	case *constant.ExprMul:
		return wrapping(op.Mul, c.OverflowFlags, c.X, c.Y)
	case *constant.ExprShl:
		return wrapping(op.Shl, c.OverflowFlags, c.X, c.Y)
	case *constant.ExprUDiv:
		return exact(op.UDiv, c.Exact, c.X, c.Y)
	case *constant.ExprSDiv:
		return exact(op.SDiv, c.Exact, c.X, c.Y)
	case *constant.ExprLShr:
		return exact(op.LShr, c.Exact, c.X, c.Y)
	case *constant.ExprAShr:
		return exact(op.AShr, c.Exact, c.X, c.Y)
	case *constant.ExprURem:
		return plain(op.URem, c.X, c.Y)
	case *constant.ExprSRem:
		return plain(op.SRem, c.X, c.Y)
	case *constant.ExprAnd:
		return plain(op.And, c.X, c.Y)
	case *constant.ExprOr:
		return plain(op.Or, c.X, c.Y)
	case *constant.ExprXor:
		return plain(op.Xor, c.X, c.Y)
	case *constant.ExprFAdd:
		return plain(op.FAdd, c.X, c.Y)
	case *constant.ExprFSub:
		return plain(op.FSub, c.X, c.Y)
	case *constant.ExprFMul:
		return plain(op.FMul, c.X, c.Y)
	case *constant.ExprFDiv:
		return plain(op.FDiv, c.X, c.Y)
	case *constant.ExprFRem:
		return plain(op.FRem, c.X, c.Y)
	case *constant.ExprTrunc:
		return plain(op.Trunc, c.From)
	case *constant.ExprZExt:
		return plain(op.ZExt, c.From)
	case *constant.ExprSExt:
		return plain(op.SExt, c.From)
	case *constant.ExprFPTrunc:
		return plain(op.FPTrunc, c.From)
	case *constant.ExprFPExt:
		return plain(op.FPExt, c.From)
	case *constant.ExprFPToUI:
		return plain(op.FPToUI, c.From)
	case *constant.ExprFPToSI:
		return plain(op.FPToSI, c.From)
	case *constant.ExprUIToFP:
		return plain(op.UIToFP, c.From)
	case *constant.ExprSIToFP:
		return plain(op.SIToFP, c.From)
	case *constant.ExprPtrToInt:
		return plain(op.PtrToInt, c.From)
	case *constant.ExprIntToPtr:
		return plain(op.IntToPtr, c.From)
	case *constant.ExprBitCast:
		return plain(op.BitCast, c.From)
	case *constant.ExprAddrSpaceCast:
		return plain(op.AddrSpaceCast, c.From)
	case *constant.ExprFNeg:
		return plain(op.FNeg, c.X)
	case *constant.ExprSelect:
		return plain(op.Select, c.Cond, c.X, c.Y)
	case *constant.ExprExtractElement:
		return plain(op.ExtractElement, c.X, c.Index)
	case *constant.ExprInsertElement:
		return plain(op.InsertElement, c.X, c.Elem, c.Index)
	case *constant.ExprShuffleVector:
		return plain(op.ShuffleVector, c.X, c.Y, c.Mask)
	case *constant.ExprICmp:
		return Expr{Op: op.ICmp, Pred: intPreds[c.Pred], Operands: []constant.Constant{c.X, c.Y}}
	case *constant.ExprFCmp:
		return Expr{Op: op.FCmp, Pred: floatPreds[c.Pred], Operands: []constant.Constant{c.X, c.Y}}
	case *constant.ExprExtractValue:
		return Expr{Op: op.ExtractValue, Indices: c.Indices, Operands: []constant.Constant{c.X}}
	case *constant.ExprInsertValue:
		return Expr{Op: op.InsertValue, Indices: c.Indices, Operands: []constant.Constant{c.X, c.Elem}}
	}
	panic(fmt.Sprintf("irx: unknown constant expression %T", c))
}

// PtrAuth is the signed pointer constant `ptrauth (ptr p, i32 key, ...)`.
type PtrAuth struct {
	Operands []constant.Constant
}

// Type implements value.Value.
func (c *PtrAuth) Type() types.Type { return c.Operands[0].Type() }

// Ident implements value.Value.
func (c *PtrAuth) Ident() string {
	operands := make([]string, len(c.Operands))
	for i, operand := range c.Operands {
		operands[i] = typed(operand)
	}
	return "ptrauth (" + strings.Join(operands, ", ") + ")"
}
func (c *PtrAuth) String() string { return typed(c) }

// IsConstant implements constant.Constant.
func (*PtrAuth) IsConstant() {}

// GEPType returns the type of a getelementptr. It fails if base is not a
// pointer or the indices do not fit elem.
func GEPType[V value.Value](elem, base types.Type, indices []V) (types.Type, bool) {
	if _, ok := Space(base); !ok {
		return nil, false
	}
	shape := base
	for i, index := range indices {
		t := index.Type()
		if types.IsVector(t) {
			if types.IsVector(shape) && !SameShape(shape, t) {
				return nil, false
			}
			shape = t
		}
		ok := types.IsInt(Scalar(t))
		if ok && i > 0 {
			var field int
			if s, isStruct := elem.(*types.StructType); isStruct {
				field, ok = IndexOf(Uniform(index), len(s.Fields))
				if !ok || ScalarBits(t) != 32 {
					return nil, false
				}
			}
			elem, ok = Member(elem, uint64(field))
		}
		if !ok {
			return nil, false
		}
	}
	return WithScalar(shape, PointerTo(elem, base)), true
}
