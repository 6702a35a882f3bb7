package branch

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var skipIdleWrite = &pass.Rule{
	Name: "skip-idle-write",
	Identity: "w = phi [x, 0, ...]; typedwrite(at, k*w + typedread(at)) => " +
		"typedwrite(at, k*x + typedread(at)) on the edge of x alone",
	When: "The multiply and the add have nnan, ninf and nsz, which IGC does not ask; every way from the phi leads " +
		"to the write, past no other access or side effect; and nothing writes the resource after the read.",
	Needs: pass.Relaxed,
	Relaxed: "Takes writing back what was read to change nothing, and a channel that is " +
		"not read to be missing from the format.",
}

const finiteUnsigned = op.NNaN | op.NInf | op.NSZ

// blend matches "k * phi I + lane C of the call J".
var blend = match.Flagged(finiteUnsigned, match.FAdd(
	match.OneUse(match.Flagged(finiteUnsigned, match.FMul(match.Any,
		match.Bind(match.I, match.If(isMostlyZero, match.Any))))),
	match.OneUse(match.ExtractElement(match.J, match.C))))

func isMostlyZero(v edit.Value) bool {
	phi := edit.As(v, op.Phi)
	return phi != nil && soleNonZeroEdge(phi) != nil
}

// soleNonZeroEdge returns the source of the only entry that is not zero, among several.
func soleNonZeroEdge(phi *edit.Inst) (source *edit.Block) {
	for n, v := range phi.Operands() {
		if number, ok := match.FloatOf(v); !ok || number != 0 {
			if source != nil || phi.NumOperands() == 1 {
				return nil
			}
			source = phi.Targets()[n]
		}
	}
	return source
}

// blendedRead returns the read that a write adds to, and a phi that weights what it adds.
func blendedRead(write *edit.Inst) (read, weight *edit.Inst) {
	values := write.OperandList(placeArgs, placeArgs+channels)
	for n, v := range values {
		if read != nil && n >= read.NumUses() { // a format with fewer channels repeats them
			if !slices.Contains(values[:n], v) {
				return nil, nil
			}
			continue
		}
		m, ok := match.Of(v, blend)
		if !ok || !match.Is(m[match.C], match.IntIs(int64(n))) || m.Inst(match.J) == nil || len(v.(*edit.Inst).Users()) > 1 {
			return nil, nil
		}
		own := m.Inst(match.I)
		if n == 0 {
			read = m.Inst(match.J)
			weight = own
		}
		if m.Inst(match.J) != read || own.Block() != weight.Block() || soleNonZeroEdge(own) != soleNonZeroEdge(weight) {
			return nil, nil
		}
	}
	return read, weight
}

func moveIdleWrite(c *pass.Context, write *edit.Inst) {
	if matchingRead(write) == nil {
		return
	}
	read, weight := blendedRead(write)
	if read == nil || read.KnownAndFitting() != matchingRead(write) || read.NumUses() > channels ||
		!sameArgs(read, write, 0, placeArgs) {
		return
	}
	join := weight.Block()
	source := soleNonZeroEdge(weight)
	stretch := stretchTo(write, join)
	if stretch == nil {
		c.Missed(skipIdleWrite, write, "it does not run just once after %s", pass.Describe(weight))
		return
	}
	needed, obstacle := computation(stretch, read)
	if obstacle != nil {
		c.Missed(skipIdleWrite, write, "it cannot move above %s", pass.Describe(obstacle))
		return
	}
	if !slices.Contains(needed, read) && alias.MayWriteBetween(read, write, write.Operand(0)) {
		c.Missed(skipIdleWrite, write, "the resource may be written after %s", pass.Describe(read))
		return
	}
	edge := slices.Index(source.Succs(), join)
	if !source.Terminator().CanSplitEdge(edge) || !c.Begin(skipIdleWrite, write) {
		return
	}
	if source.Terminator().Op() != op.Br {
		source = flow.SplitEdge(source.Terminator(), edge)
	}
	copies := edit.Copies{}
	b := edit.AtEnd(source)
	for _, i := range slices.Backward(needed) {
		if i.IsPhi() {
			copies[i] = i.Incoming(source)
		} else {
			copies[i] = b.Copy(i, copies.Of)
		}
	}
	write.Erase()
	edit.EraseIfDead(write.Args()...)
}

// computation lists the write that ends a stretch and what it depends on
// there, last first; or else what keeps it in place.
func computation(stretch []*edit.Inst, read *edit.Inst) (needed []*edit.Inst, obstacle *edit.Inst) {
	join := stretch[0].Block()
	write := stretch[len(stretch)-1]
	wanted := map[edit.Value]bool{write: true}
	for _, i := range slices.Backward(stretch) {
		if i != write && i != read && i.Effects().Any(^known.Traps) {
			return nil, i
		}
		if !wanted[i] {
			continue
		}
		// The copy of an alloca or a freeze would give another value than the other users see.
		if !i.IsCopyable() || edit.As(i, op.Alloca, op.Freeze) != nil || i.IsPhi() && i.Block() != join {
			return nil, i
		}
		needed = append(needed, i)
		if i.IsPhi() {
			continue
		}
		for _, operand := range i.Operands() {
			if _, local := operand.(*edit.Inst); local {
				wanted[operand] = true
			}
		}
	}
	return needed, nil
}
