package address

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// whole extends a sum that may wrap. Only the bits of its constant that lie
// below every term come out, since they cannot carry.
func (a *Analysis) whole(s sum, extension op.Code, own, width int) sum {
	if own >= width {
		return s
	}
	low := s.constant & (1<<s.trailingZeros(own-1) - 1)
	s.constant -= low
	extended := a.intern(recipe{code: extension, x: a.name(s), number: int64(own)})
	if extension == op.ZExt && own < boundBits {
		a.setBound(extended, 1<<own-1)
	}
	return sum{single(extended).terms, low}
}

// field reads a mask of low bits, or a shift to the right that cuts into no term, as the extension of a narrower sum.
// That is how a cast from size_t to int and back looks after instcombine.
func (a *Analysis) field(i *edit.Inst, extension op.Code, width, depth int) (sum, bool) {
	own := irx.ScalarBits(i.Type())
	first, size := fieldOf(i)
	if a.isNumbered || own > 64 || size <= 0 || size >= own || i.Op() == op.AShr && extension == op.ZExt {
		return sum{}, false
	}
	all := a.resized(i.Operand(0), op.SExt, own, depth)
	if len(all.terms) == 0 || all.trailingZeros(first) < first {
		return sum{}, false
	}
	shifted := sum{make([]term, len(all.terms)), all.constant >> first}
	for n, t := range all.terms {
		shifted.terms[n] = term{t.atom, t.scale >> first}
	}
	if i.Op() != op.AShr {
		extension = op.ZExt
	}
	return a.whole(sum{}.plus(shifted, 1, min(size, width)), extension, size, width), true
}

// fieldOf returns which bits of its first operand an and, urem or shift to the right gives, if they are a fixed run.
func fieldOf(i *edit.Inst) (first, size int) {
	c, ok := irx.IntOf(i.Operand(1))
	if !ok || c.Width() > 64 {
		return 0, 0
	}
	switch n := c.Uint64(); {
	case i.Op() == op.And && n&(n+1) == 0:
		return 0, c.Len()
	case i.Op() == op.URem && n&(n-1) == 0:
		return 0, c.Len() - 1
	case i.Op().IsShift() && c.Below(c.Width()):
		return int(n), c.Width() - int(n)
	}
	return 0, 0
}
