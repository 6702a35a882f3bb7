package interp

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// promises is what attributes or metadata say of an argument or a result.
type promises struct {
	noUndef, nonNull, noAlias, readOnly bool
	// finite holds nnan and ninf, for nofpclass.
	finite                        op.Flags
	align, dereferenceable, byVal int64
	// ranges holds pairs of bounds, as !range does.
	ranges []arith.Int
}

func addAttrs[A fmt.Stringer](p *promises, attrs []A, t *target.Target) {
	for a := range irx.Attrs(attrs) {
		if a.Quoted {
			continue
		}
		switch a.Name {
		case "noundef":
			p.noUndef = true
		case "nonnull":
			p.nonNull = true
		case "noalias":
			p.noAlias = true
		case "readonly", "readnone":
			p.readOnly = true
		case "align":
			p.align = int64(a.Number())
		case "dereferenceable":
			p.dereferenceable = int64(a.Number())
			p.noUndef = true
		case "byval", "sret", "byref":
			if a.Type != nil && t.IsSized(a.Type) {
				p.dereferenceable = t.AllocSize(a.Type)
				if a.Name == "byval" {
					p.byVal = p.dereferenceable
					p.align = max(p.align, t.Align(a.Type))
				}
			}
		case "nofpclass":
			for class := range strings.FieldsSeq(a.Args) {
				p.finite |= map[string]op.Flags{"nan": op.NNaN, "inf": op.NInf}[class]
			}
		case "range":
			p.ranges = nil
			for word := range strings.FieldsSeq(strings.ReplaceAll(a.Args, ",", " ")) {
				if bound, ok := new(big.Int).SetString(word, 10); ok && a.Type != nil {
					p.ranges = append(p.ranges, arith.FromBig(irx.ScalarBits(a.Type), bound))
				}
			}
		}
	}
}

func (p *promises) addMetadata(md ir.Metadata) {
	numbers := func(name string) (list []arith.Int) {
		for _, field := range irx.Items(irx.Attachment(md, name)) {
			if n, ok := irx.IntOf(irx.ValueIn(field)); ok {
				list = append(list, n)
			}
		}
		return list
	}
	p.noUndef = p.noUndef || irx.Attachment(md, "noundef") != nil
	p.nonNull = p.nonNull || irx.Attachment(md, "nonnull") != nil
	if ranges := numbers("range"); ranges != nil {
		p.ranges = ranges
	}
	for _, n := range numbers("align") {
		p.align = n.Int64()
	}
	for _, n := range numbers("dereferenceable") {
		p.dereferenceable = n.Int64()
	}
}

func (p *promises) isEmpty() bool {
	return !p.noUndef && !p.nonNull && p.finite == 0 && p.align == 0 && p.dereferenceable == 0 && p.ranges == nil
}

func (p *promises) inRange(x arith.Int) bool {
	for n := 0; n+1 < len(p.ranges) && p.ranges[n].Width() == x.Width(); n += 2 {
		if x.Sub(p.ranges[n]).CmpUnsigned(p.ranges[n+1].Sub(p.ranges[n])) < 0 {
			return true
		}
	}
	return len(p.ranges) == 0
}

// nearest returns x if it is in range, and otherwise some number that is.
func (p *promises) nearest(x arith.Int) arith.Int {
	if p.inRange(x) || p.ranges[0].Width() != x.Width() {
		return x
	}
	count := p.ranges[1].Sub(p.ranges[0])
	if count.IsZero() {
		return x
	}
	return p.ranges[0].Add(x.URem(count))
}

// enforce turns what breaks a promise into poison, or into undefined behaviour.
func (t *thread) enforce(p *promises, v Value, s *shape) {
	if p.isEmpty() {
		return
	}
	for n := range v {
		x, l := &v[n], &s.leaves[n]
		broken := !p.inRange(x.Bits) || p.finite != 0 && l.IsFloat() && l.Format.Breaks(p.finite, x.Bits)
		if l.pointer && x.isPlain() {
			isNull := x.Bits.IsZero()
			broken = p.nonNull && isNull || p.align > 1 && !isNull && !t.isAligned(*x, l.space, p.align)
		}
		if broken {
			*x = t.poisonOf(*x)
		}
		if p.noUndef && (x.Poison || x.Undef != 0 && !l.isSettledFloat(*x)) {
			t.lastCause = x.source
			t.stop(Undefined, "a value that must be defined is %s", x.spell(*l))
		}
		if p.noUndef && x.bound == unbounded { // another rounding may make it poison
			t.setExcuse(noBound)
		}
		if l.pointer && p.dereferenceable > 0 && t.isReference {
			t.reach(*x, l.space, p.dereferenceable, 1)
		}
	}
}
