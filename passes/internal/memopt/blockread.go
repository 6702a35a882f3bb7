package memopt

import (
	"math/bits"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var redundantBlockRead = &pass.Rule{
	Name:     "redundant-block-read",
	Identity: "x = simdBlockRead p; a simdBlockRead of no more bytes at p => shuffles of x",
	When: "-remove-red-blockreads is given, and nothing between them may write there, not even a GenISA call as in IGC. " +
		"Vectors with elements of different sizes need the function's sub_group_size.",
	Needs: pass.Platform,
}

func (o *optimizer) isBlockRead(r *reference) bool {
	return r.effects != known.Pure && r.inst.KnownAndPlain() == known.SIMDBlockRead &&
		irx.ScalarBits(r.inst.Type()) > 0 && o.laneSize(r.inst.Type()) > 0
}

// removeBlockReads serves each run of block reads of one address from the largest of them.
func (o *optimizer) removeBlockReads(references []reference) {
	for n := range references {
		leader := &references[n]
		if !o.isBlockRead(leader) {
			continue
		}
		at := o.aliases.At(leader.inst.Operand(0), alias.Anywhere)
		reads := []*reference{leader}
		largest := leader
		for m := n + 1; m < len(references) && int(references[m].position-leader.position) <= o.window; m++ {
			if r := &references[m]; o.isBlockRead(r) {
				if other := o.aliases.At(r.inst.Operand(0), alias.Anywhere); other.Address == at.Address {
					reads = append(reads, r)
					if o.c.Target.Bits(r.inst.Type()) > o.c.Target.Bits(largest.inst.Type()) {
						largest = r
					}
				}
			} else if r.effects.Any(known.Leaves) || r.effects != known.Pure && o.aliases.MayWrite(r.inst, &at) {
				break
			}
		}
		o.serve(reads, largest)
	}
}

func (o *optimizer) serve(reads []*reference, largest *reference) {
	leader := reads[0]
	wide := largest.inst
	s := shuffler{size: o.c.Target.IGC.Functions[o.f.IR].SubGroupSize, source: wide}
	for _, r := range reads {
		narrow := r.inst
		if narrow == wide || !s.canServe(narrow.Type()) || !o.c.Begin(redundantBlockRead, narrow) {
			continue
		}
		if s.Builder == nil {
			if wide != leader.inst {
				cast := op.BitCast
				if !irx.CanCast(cast, leader.inst.Operand(0).Type(), wide.Operand(0).Type()) {
					cast = op.AddrSpaceCast
				}
				address := edit.Before(leader.inst).Cast(cast, leader.inst.Operand(0), wide.Operand(0).Type())
				wide.MoveBefore(leader.inst)
				wide.SetOperand(0, address)
			}
			// What made only this read poison would now spread to the others.
			wide.SetAttachment("range", nil)
			wide.DropResultAttrs("range", "nofpclass")
			s.Builder = edit.After(wide)
		}
		narrow.Replace(s.read(narrow.Type()))
		r.effects = known.Pure
	}
	if s.Builder != nil && largest != leader {
		// A leader that could not be served reads no more than its successor here does.
		leader.inst = wide
		leader.effects = largest.effects
		largest.effects = known.Pure
	}
}

// shuffler rebuilds one block read from another. In a subgroup of some size,
// element k of lane l is element k*size+l of memory.
type shuffler struct {
	*edit.Builder
	source *edit.Inst
	size   int
	laneID edit.Value
}

func (s *shuffler) canServe(t types.Type) bool {
	from := s.source.Type()
	return irx.ScalarBits(t) == irx.ScalarBits(from) || !types.IsVector(t) && irx.ScalarBits(t) < irx.ScalarBits(from) ||
		s.size >= 8 && bits.OnesCount(uint(s.size)) == 1
}

func (s *shuffler) read(t types.Type) edit.Value {
	own, other := irx.ScalarBits(t), irx.ScalarBits(s.source.Type())
	result := edit.Value(irx.Undef(t))
	for k := range max(irx.Lanes(t), 1) {
		var element edit.Value
		switch {
		case own == other:
			element = s.element(k)
		case own < other:
			element = s.part(k, own, other/own)
		default:
			element = s.joined(k, other, own/other)
		}
		element = s.BitCast(element, irx.Scalar(t))
		if !types.IsVector(t) {
			return element
		}
		result = s.InsertElement(result, element, irx.I32(k))
	}
	return result
}

// element returns element k of the source as an integer.
func (s *shuffler) element(k int) edit.Value {
	v := edit.Value(s.source)
	if types.IsVector(v.Type()) {
		v = s.ExtractElement(v, irx.I32(k))
	}
	return s.BitCast(v, irx.IntType(irx.ScalarBits(v.Type())))
}

func (s *shuffler) lane() edit.Value {
	if s.laneID == nil {
		s.laneID = s.Cast(op.ZExt, s.Intrinsic(known.SIMDLaneID, types.I16, nil), types.I32)
	}
	return s.laneID
}

// part returns element k of a read whose elements are a fraction of the source's.
func (s *shuffler) part(k, width, ratio int) edit.Value {
	holder := s.BinaryInt(op.LShr, s.lane(), int64(bits.TrailingZeros(uint(ratio))))
	if k%ratio != 0 {
		holder = s.BinaryInt(op.Add, holder, int64(k%ratio*s.size/ratio))
	}
	whole := s.fromLane(s.element(k/ratio), holder)
	shift := s.BinaryInt(op.Mul, s.BinaryInt(op.And, s.lane(), int64(ratio-1)), int64(width))
	return s.Cast(op.Trunc, s.Binary(op.LShr, whole, s.Resize(op.ZExt, shift, whole.Type())), irx.IntType(width))
}

// joined returns element k of a read whose elements are several of the source's.
// Which of its elements a lane must give depends on who asks, so it gives each in turn.
func (s *shuffler) joined(k, width, ratio int) edit.Value {
	start := s.BinaryInt(op.Mul, s.lane(), int64(ratio))
	row := s.BinaryInt(op.LShr, start, int64(bits.TrailingZeros(uint(s.size))))
	first := s.BinaryInt(op.And, start, int64(s.size-1))
	pieces := edit.Value(irx.Undef(irx.VectorType(ratio, irx.IntType(width))))
	for j := range ratio {
		holder := s.BinaryInt(op.Or, first, int64(j))
		piece := s.fromLane(s.element(k*ratio), holder)
		for n := 1; n < ratio; n++ {
			piece = s.Select(s.Compare(op.EQ, row, irx.I32(n)), s.fromLane(s.element(k*ratio+n), holder), piece)
		}
		pieces = s.InsertElement(pieces, piece, irx.I32(j))
	}
	return pieces
}

// fromLane returns the value that an integer has in another lane. The hardware moves 32 bits at a time.
func (s *shuffler) fromLane(v, lane edit.Value) edit.Value {
	t := v.Type()
	if irx.ScalarBits(t) < 64 {
		return s.Intrinsic(known.WaveShuffleIndex, t, []types.Type{t}, v, lane, irx.I32(0))
	}
	halves := s.BitCast(v, irx.VectorType(2, types.I32))
	moved := edit.Value(irx.Undef(halves.Type()))
	for n := range 2 {
		moved = s.InsertElement(moved, s.fromLane(s.ExtractElement(halves, irx.I32(n)), lane), irx.I32(n))
	}
	return s.BitCast(moved, t)
}
