package branch

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var skipIdleWrite = &pass.Rule{
	Name:     "skip-idle-write",
	Identity: "w = phi [x, 0, ...]; typedwrite(at, k*w + typedread(at)) => typedwrite(at, k*x + typedread(at)) on the edge of x alone",
	When: "The multiply and the add have nnan, ninf and nsz, which IGC does not ask; " +
		"and the block has no other access or side effect before the write.",
	Needs:   pass.Relaxed,
	Relaxed: "Takes writing back what was read to change nothing, and a channel that is not read to be missing from the format.",
}

const finiteUnsigned = op.NNaN | op.NInf | op.NSZ

// blend matches "k * phi I + lane C of the call J".
var blend = match.Flagged(finiteUnsigned, match.FAdd(
	match.OneUse(match.Flagged(finiteUnsigned, match.FMul(match.Any, match.Bind(match.I, match.If(isMostlyZero, match.Any))))),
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

// blendedRead returns the read that a write adds to, and the one edge on which it adds anything.
func blendedRead(write *edit.Inst) (read *edit.Inst, source *edit.Block) {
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
		weight := m.Inst(match.I)
		if n == 0 {
			read, source = m.Inst(match.J), soleNonZeroEdge(weight)
		}
		if m.Inst(match.J) != read || soleNonZeroEdge(weight) != source || weight.Block() != write.Block() {
			return nil, nil
		}
	}
	return read, source
}

func moveIdleWrite(c *pass.Context, write *edit.Inst) {
	if matchingRead(write) == nil {
		return
	}
	join := write.Block()
	read, source := blendedRead(write)
	if read == nil || read.KnownAndFitting() != matchingRead(write) || read.Block() != join || read.NumUses() > channels ||
		!sameArgs(read, write, 0, placeArgs) || source == join || write.IsMustTail() {
		return
	}
	edge := slices.Index(source.Succs(), join)
	needed, obstacle := computation(write, read)
	if obstacle != nil {
		c.Missed(skipIdleWrite, write, "it cannot move above %s", pass.Describe(obstacle))
		return
	}
	if !source.Terminator().CanSplitEdge(edge) || !c.Begin(skipIdleWrite, write) {
		return
	}
	if source.Terminator().Op() != op.Br {
		source = source.Terminator().SplitEdge(edge, "")
	}
	copies, b := edit.Copies{}, edit.AtEnd(source)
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

// computation lists the write and what it depends on in its block, last first; or else what keeps it in the block.
func computation(write, read *edit.Inst) (needed []*edit.Inst, obstacle *edit.Inst) {
	wanted := map[edit.Value]bool{write: true}
	for i, n := write, 0; i != nil; i, n = i.Prev(), n+1 {
		if n == reach || i != write && i != read && i.Effects().Any(^known.Traps) || wanted[i] && !i.IsCopyable() || i.Op() == op.Alloca {
			return nil, i
		}
		if !wanted[i] {
			continue
		}
		if needed = append(needed, i); i.IsPhi() {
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
