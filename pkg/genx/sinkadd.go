package genx

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// SinkAdd rebuilds an index that adds constants and then multiplies, shifts or
// truncates, so that it adds one constant last: a region can take that as its offset.
// It builds in front of the index and leaves that in place. It returns nil if there is nothing to sink.
func SinkAdd(index edit.Value) edit.Value {
	top, ok := index.(*edit.Inst)
	if !ok || !top.Op().IsIntBinary() && top.Op() != op.Trunc {
		return nil
	}
	width := irx.ScalarBits(top.Type())
	chain := linear{root: top, scale: arith.Uint(width, 1), offset: arith.Uint(width, 0)}
	steps := 0
	for steps < maxChain && chain.descend() {
		steps++
	}
	buried := steps - len(chain.scalings)
	if steps > 0 && !slices.Contains(chain.scalings, top) {
		buried-- // that add comes last already
	}
	if buried == 0 {
		return nil
	}
	return chain.build(edit.Before(top))
}

// linear says that an index is root*scale + offset, wrapping at its own width.
type linear struct {
	root          edit.Value
	scale, offset arith.Int
	scalings      []*edit.Inst // outermost first
}

// descend takes the root's operand for the root, if it can.
func (l *linear) descend() bool {
	i, ok := l.root.(*edit.Inst)
	if !ok || i.Op() != op.Trunc && (!i.Op().IsIntBinary() || !l.absorb(i)) {
		return false
	}
	if code := i.Op(); code == op.Trunc || code == op.Mul || code == op.Shl {
		l.scalings = append(l.scalings, i)
	}
	l.root = i.Operand(0)
	return true
}

func (l *linear) absorb(i *edit.Inst) bool {
	c, ok := irx.IntOf(irx.Uniform(i.Operand(1)))
	if !ok {
		return false
	}
	switch narrow := c.ZExt(l.scale.Width()); {
	case i.Op() == op.Mul:
		l.scale = l.scale.Mul(narrow)
	case i.Op() == op.Shl && c.Below(c.Width()):
		l.scale = l.scale.Shl(int(c.Uint64()))
	case i.Op() == op.Sub:
		l.offset = l.offset.Sub(narrow.Mul(l.scale))
	case bits.ActsAsAdd(i):
		l.offset = l.offset.Add(narrow.Mul(l.scale))
	default:
		return false
	}
	return true
}

// build makes the scalings anew, without the flags that held for their old operands.
func (l *linear) build(b *edit.Builder) edit.Value {
	v := l.root
	for _, old := range slices.Backward(l.scalings) {
		if old.Op() == op.Trunc {
			v = b.Cast(op.Trunc, v, old.Type())
		} else {
			v = b.Binary(old.Op(), v, old.Operand(1))
		}
	}
	if l.offset.IsZero() {
		return v
	}
	return b.Named("addr_add").Binary(op.Add, v, irx.FromBits(v.Type(), l.offset))
}
