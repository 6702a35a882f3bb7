package target

import (
	"math/bits"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
)

// Merges says which accesses in one space can take the place of several narrower
// ones. The zero value allows none. Sizes are in bytes.
type Merges struct {
	// LaneBytes is what one instruction moves for each lane. MaxBytes is what it
	// moves if all lanes share the address; other accesses that wide get split.
	LaneBytes, MaxBytes int64
	// Words allows every multiple of four bytes, besides the powers of two.
	Words bool
	// EnoughAlign is the alignment that suits any size. A smaller access needs only its size.
	EnoughAlign int64
	// Gaps says that a load may span bytes that nobody asked for.
	Gaps bool
	// Pays says that the machine code gains. If not, the back end can select the access and no more.
	Pays bool
	// ByIGC says that IGC's own conditions apply as well.
	ByIGC bool
}

// MergesIn returns the merges that suit a space in a function.
func (t *Target) MergesIn(f *ir.Func, space types.AddrSpace) Merges {
	merges := rows[t.Family].merges
	if merges == nil {
		return Merges{}
	}
	return merges(t.processorOf(f), t.Family.space(space))
}

// HasSize reports whether there is an access of this size, within the limits.
func (m Merges) HasSize(size int64) bool {
	return bits.OnesCount64(uint64(size)) == 1 || m.Words && size%4 == 0
}

// HasAlign reports whether an access of this size works well at an alignment.
func (m Merges) HasAlign(size, align int64) bool { return align >= min(size, m.EnoughAlign) }

// intelMerges has the widths of IGC's MemOpt.
func intelMerges(processor, space) Merges {
	return Merges{LaneBytes: 16, MaxBytes: 32, Words: true, EnoughAlign: 4, Gaps: true, Pays: true, ByIGC: true}
}

// amdMerges has the loads that llc-22 selects as one instruction.
func amdMerges(p processor, s space) Merges {
	m := Merges{LaneBytes: 16, MaxBytes: 16, Words: true, EnoughAlign: 4, Gaps: true, Pays: true}
	switch {
	case s.memory == Private:
		m.LaneBytes = p.privateBytes
		m.MaxBytes = p.privateBytes
	case s.memory == Global || s.memory == Constant:
		m.MaxBytes = 64
		if p.unaligned {
			m.EnoughAlign = 1
		}
	case s.checksBounds && !p.relaxedBounds:
		m.Words = false
		m.EnoughAlign = 16
		m.Gaps = false
	}
	return m
}

// amdSPIRVMerges leaves the choice to LLVM, which will know the processor.
func amdSPIRVMerges(processor, space) Merges {
	return Merges{LaneBytes: 16, MaxBytes: 16, EnoughAlign: 4}
}

// nvidiaMerges has PTX's ld.v2 and ld.v4, which must be aligned to their whole size.
func nvidiaMerges(processor, space) Merges {
	return Merges{LaneBytes: 16, MaxBytes: 16, EnoughAlign: 16, Gaps: true, Pays: true}
}

// cpuMerges do not pay: moving scalars into or out of a vector register costs
// more than the accesses that it saves, and llc merges those that need no move.
func cpuMerges(processor, space) Merges {
	return Merges{LaneBytes: 16, MaxBytes: 16, EnoughAlign: 1}
}
