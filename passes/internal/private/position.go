package private

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// position is an offset as scale*index + constant, with an i32 index or none.
type position struct {
	index           edit.Value
	scale, constant int64
}

// locator turns the pointers of a web into offsets. The web must have passed whyIrregular.
type locator struct {
	positions map[*edit.Inst]position
	wraps     bool
	// built has the arithmetic of positions, some of which may turn out unused.
	built []edit.Value
}

// newLocator lays the allocas of a web out at some offsets.
func newLocator(w *web, start func(n int) int64) *locator {
	l := &locator{positions: map[*edit.Inst]position{}, wraps: w.mayWrap()}
	for n, alloca := range w.allocas {
		l.positions[alloca] = position{constant: start(n)}
	}
	return l
}

// redirect makes a load read at the same offset from another pointer, which has some alignment.
func (l *locator) redirect(load *edit.Inst, base edit.Value, align int64) {
	b := edit.Before(load)
	at := l.positionOf(load.Address())
	if l.wraps { // only the whole offset is sure to be small
		at = position{index: l.whole(b, at), scale: 1}
	}
	address := b.BitCast(base, irx.PointerTo(types.I8, base.Type()))
	if at.index != nil {
		offset := l.varying(b, at)
		if at.constant == 0 { // it is the whole offset, so not negative, and AMD adds such a one for free
			space, _ := irx.Space(base.Type())
			offset = b.Resize(op.ZExt, offset, irx.IntType(load.Func().Module.Target.IndexBits(space)))
		}
		address = b.GEP(types.I8, address, offset)
	}
	if at.constant != 0 {
		address = b.GEP(types.I8, address, irx.Int(types.I32, at.constant))
	}
	load.AddressUse().Set(b.BitCast(address, irx.PointerTo(load.Type(), base.Type())))
	load.SetAlign(min(load.Align(), align))
	load.KeepAttachments("range", "nonnull", "noundef") // the rest speaks of the old place
}

// varying builds a position without its constant.
func (l *locator) varying(b *edit.Builder, at position) edit.Value {
	switch {
	case at.index == nil:
		return irx.I32(0)
	case at.scale == 1:
		return at.index
	}
	return l.note(b.BinaryInt(op.Mul, at.index, at.scale))
}

func (l *locator) whole(b *edit.Builder, at position) edit.Value {
	if at.constant == 0 {
		return l.varying(b, at)
	}
	return l.note(b.BinaryInt(op.Add, l.varying(b, at), at.constant))
}

func (l *locator) note(v edit.Value) edit.Value {
	l.built = append(l.built, v)
	return v
}

// positionOf builds, beside a pointer, its offset. The size of a web bounds the recursion.
func (l *locator) positionOf(v edit.Value) (at position) {
	pointer, ok := v.(*edit.Inst)
	if !ok { // it is undefined
		return at
	}
	if at, ok := l.positions[pointer]; ok {
		return at
	}
	b := edit.Before(pointer)
	switch pointer.Op() {
	case op.Phi:
		phi := b.Phi(types.I32)
		at = position{index: phi, scale: 1}
		l.positions[pointer] = at
		for n, from := range pointer.Targets() {
			incoming := phi.Incoming(from)
			if incoming == nil {
				incoming = l.whole(edit.AtEnd(from), l.positionOf(pointer.Operand(n)))
			}
			phi.AddIncoming(incoming, from)
		}
	case op.Select:
		x, y := l.positionOf(pointer.Operand(1)), l.positionOf(pointer.Operand(2))
		at = position{index: l.note(b.Select(pointer.Operand(0), l.whole(b, x), l.whole(b, y))), scale: 1}
	case op.GEP:
		at = l.positionOf(pointer.Operand(0))
		constant, terms := termsOf(pointer.Func().Module.Target, pointer)
		at.constant += constant
		for _, t := range terms {
			next := position{l.note(narrowed(b, t.index)), t.scale, at.constant}
			if at.index != nil {
				next.index = l.note(b.Binary(op.Add, l.varying(b, at), l.varying(b, next)))
				next.scale = 1
			}
			at = next
		}
		if l.wraps && at.index != nil { // several indices may then give one offset
			at = position{l.varying(b, at), 1, at.constant}
		}
	default:
		at = l.positionOf(pointer.Operand(0))
	}
	l.positions[pointer] = at
	return at
}

// narrowed returns an index as an i32.
func narrowed(b *edit.Builder, index edit.Value) edit.Value {
	if wide := edit.As(index, op.SExt, op.ZExt); wide != nil && irx.IsInt(wide.Operand(0).Type(), 32) {
		return wide.Operand(0)
	}
	return b.Resize(op.SExt, index, types.I32)
}
