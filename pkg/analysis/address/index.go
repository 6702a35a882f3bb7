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

// reading is an integer as some width sees it: its low bits, or extended.
type reading struct {
	inst *edit.Inst
	// width is negative for a zero extension. A third field would make the key slower to hash.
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
	if extension == op.ZExt && (own >= width || bits.Of(v).IsNonNegative()) {
		extension = op.SExt
	}
	i, ok := v.(*edit.Inst)
	if !ok || depth == 0 {
		return a.whole(single(a.atomOf(v)), extension, own, width)
	}
	key := reading{i, width}
	if extension == op.ZExt {
		key.width = -width
	}
	s, ok := a.sums[key]
	if !ok {
		s, ok = a.opened(i, extension, width, depth-1)
		if !ok || len(s.terms) > maxTerms {
			s = a.closed(i, extension, width, depth-1)
			a.noteBound(i, s)
		}
		a.sums[key] = s
	}
	return s
}

// opened applies the operation of i to the sums of its operands. Where that
// takes the extension inside, i must not wrap.
func (a *Analysis) opened(i *edit.Inst, extension op.Code, width, depth int) (s sum, ok bool) {
	operand := func(n int) sum { return a.resized(i.Operand(n), extension, width, depth) }
	switch code := i.Op(); code {
	case op.ZExt:
		if i.Flags().Has(op.NNeg) {
			return a.resized(i.Operand(0), op.SExt, width, depth), true
		}
		return a.resized(i.Operand(0), op.ZExt, width, depth), true
	case op.SExt:
		if extension == op.SExt {
			return operand(0), true
		}
	case op.Trunc:
		if i.Flags().Has(noWrap(i, extension, width)) {
			return operand(0), true
		}
	case op.Call:
		if irx.ScalarBits(i.Type()) == width && i.KnownAndFitting() == known.Mad24 {
			return a.result(i, 2, depth).plus(operand(2), 1, width), true
		}
	case op.Phi, op.Select:
		if same := a.sameAs(i); same != nil {
			return a.resized(same, extension, width, depth), true
		}
		if code == op.Phi {
			return a.pacedCounter(i, extension, width, depth)
		}
	case op.Xor:
		if irx.IsAllOnes(i.Operand(1)) {
			return operand(1).plus(operand(0), -1, width), true
		}
	case op.And, op.URem, op.LShr, op.AShr:
		return a.field(i, extension, width, depth)
	case op.Add, op.Or, op.Sub, op.Mul, op.Shl:
		if distributes(i, extension, width) {
			return a.arithmetic(i, operand(0), operand(1), width)
		}
	}
	return s, false
}

// noWrap returns the flag that takes an extension inside i. Where nothing is extended, none is needed.
func noWrap(i *edit.Inst, extension op.Code, width int) op.Flags {
	switch {
	case irx.ScalarBits(i.Type()) >= width:
		return 0
	case extension == op.ZExt:
		return op.NUW
	}
	return op.NSW
}

// distributes reports whether an extension is to be taken inside an add, or, sub, mul or shl. A zero extension stays
// outside a product and a sum of two variables: often just one of two neighbours has nuw there, and closed pairs them.
func distributes(i *edit.Inst, extension op.Code, width int) bool {
	switch {
	case extension == op.ZExt && i.Op() != op.Sub &&
		(i.Op() == op.Mul || i.Op() == op.Shl || !irx.IsConstant(i.Operand(1))):
		return false
	case i.Op() == op.Or:
		return bits.ActsAsAdd(i)
	case i.Flags().Has(noWrap(i, extension, width)):
		return true
	case extension == op.ZExt:
		return i.Op() == op.Add && bits.NeverCarries(i)
	}
	return bits.KeepsSign(i)
}

// arithmetic does an add, a disjoint or, sub, mul or shl on sums.
func (a *Analysis) arithmetic(i *edit.Inst, x, y sum, width int) (s sum, ok bool) {
	switch {
	case i.Op() == op.Add || i.Op() == op.Or:
		return x.plus(y, 1, width), true
	case i.Op() == op.Sub:
		return x.plus(y, -1, width), true
	case i.Op() == op.Shl:
		amount, ok := irx.IndexOf(i.Operand(1), irx.ScalarBits(i.Type()))
		if !ok {
			return s, false
		}
		return s.plus(x, 1<<amount, width), true
	}
	return a.times(x, y, width), true
}

// times multiplies two sums.
func (a *Analysis) times(x, y sum, width int) (s sum) {
	switch {
	case len(x.terms) == 0:
		return s.plus(y, x.constant, width)
	case len(y.terms) == 0:
		return s.plus(x, y.constant, width)
	}
	// (x + c)(y + d) = xy + dx + cy + cd, so that rows i and i+1 share their product.
	first, second := a.factor(x.terms), a.factor(y.terms)
	product := s.plus(a.operation(op.Mul, first.atom, second.atom, width), first.scale*second.scale, width)
	return product.plus(x, y.constant, width).plus(sum{terms: y.terms}, x.constant, width)
}

// factor returns some terms as one.
func (a *Analysis) factor(terms []term) term {
	if len(terms) == 1 {
		return terms[0]
	}
	return term{a.name(sum{terms: terms}), 1}
}

// closed returns i as one term. Copies of one computation get the same term.
func (a *Analysis) closed(i *edit.Inst, extension op.Code, width, depth int) sum {
	own := irx.ScalarBits(i.Type())
	switch {
	case own < width && extension == op.ZExt:
		added := sum{constant: addedUnsigned(i, 4)}
		return a.whole(a.resized(i, op.SExt, own, depth).plus(added, -1, own), op.ZExt, own, width).plus(added, 1, width)
	case own < width:
		return a.whole(a.resized(i, op.SExt, own, depth), op.SExt, own, width)
	case a.isNumbered:
	case i.Op().IsIntBinary() && own <= 64:
		operand := func(n int) atom { return a.name(a.resized(i.Operand(n), op.SExt, own, depth)) }
		return a.operation(i.Op(), operand(0), operand(1), own)
	case i.Op() == op.Select && own <= 64:
		return a.chosen(i, width)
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
