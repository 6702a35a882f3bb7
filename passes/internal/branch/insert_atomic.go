package branch

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

const plainRead = "Reads plainly what other threads change atomically, and branches on x without freezing it."

const readableWord = "x is no constant. A read of anything but an i32 needs a raw buffer, and 8 in the mask."

var skipZeroAtomic = &pass.Rule{
	Name:     "skip-zero-atomic",
	Identity: "atomic add(p, x) => if x != 0 { atomic add(p, x) } else { read(p) }",
	When:     "Also for sub and umax. " + readableWord,
	Needs:    pass.Platform | pass.Relaxed,
	Relaxed:  plainRead,
}

var readBeforeAtomic = &pass.Rule{
	Name:     "read-before-atomic",
	Identity: "atomic umax(p, x) => old = read(p); if x > old { atomic umax(p, x) } else { old }",
	When:     "Also for umin. " + readableWord,
	Needs:    pass.Platform | pass.Relaxed,
	Relaxed:  plainRead,
}

// atomicMode is the value of the regkey EnableAtomicBranch.
type atomicMode int

const (
	skipZero atomicMode = 1 << iota
	readBeforeUMax
	readBeforeUMin
	readRaw
)

// GenISA's numbers for atomic operations.
const (
	atomicAdd  = 0
	atomicSub  = 1
	atomicUMax = 13
	atomicUMin = 14
)

func (mode atomicMode) split(c *pass.Context, atomic *edit.Inst) {
	if row := atomic.KnownAndFitting(); row != known.IntAtomicRaw && row != known.IntAtomicTyped {
		return
	}
	x := atomic.Operand(atomic.NumArgs() - 2)
	operation, ok := irx.IndexOf(atomic.Operand(atomic.NumArgs()-1), atomicUMin+1)
	if !ok || irx.IsConstant(x) || !types.IsInt(x.Type()) || atomic.IsMustTail() {
		return
	}
	switch {
	case operation == atomicUMax && mode&readBeforeUMax != 0:
		mode.readFirst(c, atomic, op.UGT, x)
	case operation == atomicUMin && mode&readBeforeUMin != 0:
		mode.readFirst(c, atomic, op.ULT, x)
	case mode&skipZero != 0 && (operation == atomicAdd || operation == atomicSub || operation == atomicUMax):
		mode.readIfZero(c, atomic, x)
	}
}

func (mode atomicMode) readFirst(c *pass.Context, atomic *edit.Inst, improves op.Pred, x edit.Value) {
	if mode.canRead(c, readBeforeAtomic, atomic) && c.Begin(readBeforeAtomic, atomic) {
		b := edit.Before(atomic)
		old := mode.read(b, atomic)
		guard(atomic, atomic.IfThen(b.Compare(improves, x, old), "atomic.if.true", "atomic.if.end"), old)
	}
}

func (mode atomicMode) readIfZero(c *pass.Context, atomic *edit.Inst, x edit.Value) {
	if atomic.NumUses() > 0 && !mode.canRead(c, skipZeroAtomic, atomic) || !c.Begin(skipZeroAtomic, atomic) {
		return
	}
	matters := edit.Before(atomic).Compare(op.NE, x, irx.Zero(x.Type()))
	if atomic.NumUses() == 0 {
		guard(atomic, atomic.IfThen(matters, "atomic.if.true", "atomic.if.end"), irx.Poison(x.Type()))
		return
	}
	arms := atomic.IfThenElse(matters, "atomic.if.true", "atomic.if.false", "atomic.if.end")
	guard(atomic, arms, mode.read(edit.AtEnd(arms.Else), atomic))
}

// guard moves an atomic into the first arm, and gives its users old where that does not run.
func guard(atomic *edit.Inst, arms edit.Conditional, old edit.Value) {
	phi := arms.Merge(edit.Before(atomic).Phi(atomic.Type()), atomic, old)
	atomic.MoveBefore(arms.Then.Terminator())
	atomic.ReplaceEscapes(phi)
	edit.EraseIfDead(phi)
}

func (mode atomicMode) canRead(c *pass.Context, rule *pass.Rule, atomic *edit.Inst) bool {
	if irx.IsInt(atomic.Type(), 32) || mode&readRaw != 0 && atomic.Known() == known.IntAtomicRaw {
		return true
	}
	c.Missed(rule, atomic, "a channel of a texel holds 32 bits")
	return false
}

// read builds a plain read of the word that an atomic works on.
func (mode atomicMode) read(b *edit.Builder, atomic *edit.Inst) edit.Value {
	texel := irx.VectorType(channels, types.Float)
	zero := irx.I32(0)
	resource, offset := atomic.Operand(0), atomic.Operand(1)
	var read *edit.Inst
	switch t := resource.Type(); {
	case atomic.Known() == known.IntAtomicTyped:
		read = b.Intrinsic(known.TypedRead, texel, []types.Type{t}, append(atomic.OperandList(0, placeArgs-1), zero)...)
	case !irx.IsInt(atomic.Type(), 32):
		word := atomic.Type()
		alignment := irx.I32(max(irx.ScalarBits(word)/8, 1))
		volatile := irx.Bool(true)
		return b.Intrinsic(known.LdRawIndexed, word, []types.Type{word, t}, resource, offset, alignment, volatile)
	case mode&readRaw != 0:
		alignment := irx.I32(4)
		volatile := irx.Bool(true)
		read = b.Intrinsic(known.LdRawVectorIndexed, texel, []types.Type{texel, t}, resource, offset, alignment, volatile)
	default:
		read = b.Intrinsic(known.LdPtr, texel, []types.Type{texel, t, t}, offset, zero, zero,
			zero, irx.Undef(t), resource, zero, zero, zero)
	}
	return b.BitCast(b.ExtractElement(read, irx.Int(types.I64, 0)), atomic.Type())
}
