package address

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

const (
	maxDepth = 12
	maxTerms = 8
)

// reading is an integer as some width sees it: its low bits, or sign-extended.
type reading struct {
	inst  *edit.Inst
	width int
}

// resized returns v as a sum of the given width, to which it is truncated, or
// extended by op.SExt or op.ZExt.
func (a *Analysis) resized(v edit.Value, extension op.Code, width, depth int) sum {
	if c, ok := irx.IntOf(v); ok {
		if extension == op.ZExt {
			c = c.ZExt(64)
		}
		return sum{constant: wrap(c.Int64(), width)}
	}
	own := irx.ScalarBits(v.Type())
	if own < width && extension == op.ZExt && !bits.Of(v).IsNonNegative() {
		return a.zeroExtended(v, width, depth)
	}
	i, ok := v.(*edit.Inst)
	if !ok || depth == 0 {
		return a.whole(single(a.atomOf(v)), op.SExt, own, width)
	}
	s, ok := a.sums[reading{i, width}]
	if !ok {
		s, ok = a.opened(i, width, depth-1)
		if !ok || len(s.terms) > maxTerms {
			s = a.closed(i, width, depth-1)
		}
		a.sums[reading{i, width}] = s
		a.noteBound(i, s)
	}
	return s
}

// opened applies the operation of i to the sums of its operands. Where that
// takes the sign extension inside, i must not wrap.
func (a *Analysis) opened(i *edit.Inst, width, depth int) (s sum, ok bool) {
	code := i.Op()
	own := irx.ScalarBits(i.Type())
	operand := func(n int) sum { return a.resized(i.Operand(n), op.SExt, width, depth) }
	switch {
	case code == op.ZExt && !i.Flags().Has(op.NNeg):
		return a.resized(i.Operand(0), op.ZExt, width, depth), true
	case code == op.ZExt || code == op.SExt || code == op.Trunc && (own >= width || i.Flags().Has(op.NSW)):
		return operand(0), true
	case code == op.Call && own == width && i.KnownAndFitting() == known.Mad24:
		return a.result(i, 2, depth).plus(operand(2), 1, width), true
	case code == op.Phi:
		return a.pacedCounter(i, width, depth)
	case code == op.Xor && irx.IsAllOnes(i.Operand(1)):
		return sum{constant: -1}.plus(operand(0), -1, width), true
	case code == op.Or && bits.ActsAsAdd(i):
		return operand(0).plus(operand(1), 1, width), true
	case code != op.Add && code != op.Sub && code != op.Mul && code != op.Shl || own < width && !bits.KeepsSign(i):
		return s, false
	case code == op.Add:
		return operand(0).plus(operand(1), 1, width), true
	case code == op.Sub:
		return operand(0).plus(operand(1), -1, width), true
	case code == op.Shl:
		amount, ok := irx.IndexOf(i.Operand(1), own)
		return s.plus(operand(0), 1<<amount, width), ok
	}
	x, y := operand(0), operand(1)
	if len(x.terms) == 0 {
		x, y = y, x
	}
	if len(y.terms) == 0 {
		return s.plus(x, y.constant, width), true
	}
	// (x + c)(y + d) = xy + dx + cy + cd, so that rows i and i+1 share their product.
	symbolicX, symbolicY := sum{terms: x.terms}, sum{terms: y.terms}
	product := a.operation(op.Mul, a.name(symbolicX), a.name(symbolicY), width)
	return product.plus(x, y.constant, width).plus(symbolicY, x.constant, width), true
}

// closed returns i as one term. Copies of one computation get the same term.
func (a *Analysis) closed(i *edit.Inst, width, depth int) sum {
	own := irx.ScalarBits(i.Type())
	switch {
	case own < width:
		return a.whole(a.resized(i, op.SExt, own, depth), op.SExt, own, width)
	case a.isNumbered:
	case i.Op().IsIntBinary() && own <= 64:
		operand := func(n int) atom { return a.name(a.resized(i.Operand(n), op.SExt, own, depth)) }
		return a.operation(i.Op(), operand(0), operand(1), own)
	case i.Op() == op.Call && i.Direct() != nil && i.Effects()&^known.Traps == known.Pure:
		return a.result(i, i.NumArgs(), depth)
	}
	return single(a.atomOf(i))
}

// result returns the term for what a pure function makes of its first arguments.
func (a *Analysis) result(call *edit.Inst, count, depth int) sum {
	id := a.atomOf(call.Direct())
	for _, arg := range call.OperandList(0, count) {
		argument := a.atomOf(arg)
		if size := irx.ScalarBits(arg.Type()); types.IsInt(arg.Type()) && size <= 64 {
			argument = a.name(a.resized(arg, op.SExt, size, depth))
		}
		id = a.intern(recipe{code: op.Call, x: id, y: argument})
	}
	return single(id)
}

func (a *Analysis) operation(code op.Code, x, y atom, width int) sum {
	if code.IsCommutative() && y < x {
		x, y = y, x
	}
	return single(a.intern(recipe{code: code, x: x, y: y, number: int64(width)}))
}

// whole extends a sum that may wrap. Only the bits of its constant that lie
// below every term come out, since they cannot carry.
func (a *Analysis) whole(s sum, extension op.Code, own, width int) sum {
	if own >= width {
		return s
	}
	low := s.constant & (1<<s.trailingZeros(own-1) - 1)
	s.constant -= low
	return sum{single(a.intern(recipe{code: extension, x: a.name(s), number: int64(own)})).terms, low}
}

// zeroExtended takes out of the extension what was added without wrapping.
func (a *Analysis) zeroExtended(v edit.Value, width, depth int) sum {
	if i := edit.As(v, op.Add); i != nil && depth > 0 && irx.IsConstant(i.Operand(1)) && bits.NeverCarries(i) {
		return a.resized(i.Operand(0), op.ZExt, width, depth-1).plus(a.resized(i.Operand(1), op.ZExt, width, 0), 1, width)
	}
	own := irx.ScalarBits(v.Type())
	added := sum{constant: addedUnsigned(v, 4)}
	return a.whole(a.resized(v, op.SExt, own, depth).plus(added, -1, own), op.ZExt, own, width).plus(added, 1, width)
}

// addedUnsigned returns a constant that v is at least, going by its nuw arithmetic.
func addedUnsigned(v edit.Value, depth int) int64 {
	if c, ok := irx.IntOf(v); ok {
		return int64(c.Uint64())
	}
	i := edit.As(v, op.Add, op.Or, op.Mul, op.Shl)
	if i == nil || depth == 0 || !i.Flags().Has(op.NUW) && (i.Op() != op.Or || !bits.ActsAsAdd(i)) {
		return 0
	}
	x := addedUnsigned(i.Operand(0), depth-1)
	y := addedUnsigned(i.Operand(1), depth-1)
	switch i.Op() {
	case op.Mul:
		return x * y
	case op.Shl:
		return x << uint64(y)
	}
	return x + y
}
