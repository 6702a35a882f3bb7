package address

import (
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// chosen takes out of a select what both its arms add.
func (a *Analysis) chosen(choice *edit.Inst, width int) sum {
	first, offset := a.lessConstant(choice.Operand(1), op.SExt, width)
	second, other := a.lessConstant(choice.Operand(2), op.SExt, width)
	head := a.intern(recipe{code: op.Select, x: a.atomOf(choice.Operand(0)), y: a.atomOf(first)})
	s := single(a.intern(recipe{code: op.Select, x: head, y: a.atomOf(second), number: wrap(other-offset, width)}))
	s.constant = offset
	return s
}

// lessConstant returns what v adds a constant to, and that constant. Failing that it returns v and 0.
func (a *Analysis) lessConstant(v edit.Value, extension op.Code, width int) (edit.Value, int64) {
	i := edit.As(v, op.Add, op.Sub, op.Or)
	if i == nil {
		return v, 0
	}
	rest, added := i.Operand(0), i.Operand(1)
	if i.Op() != op.Sub && irx.IsConstant(rest) {
		rest, added = added, rest
	}
	if _, isNumber := irx.IntOf(added); !isNumber {
		return v, 0
	}
	n := a.resized(added, extension, width, 0).constant
	switch {
	case i.Op() == op.Or && !bits.ActsAsAdd(i), i.Op() != op.Or && !i.Flags().Has(noWrap(i, extension, width)):
		return v, 0
	case i.Op() == op.Sub:
		return rest, wrap(-n, width)
	}
	return rest, n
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
