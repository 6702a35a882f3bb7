// Package genx is a toolkit for the IR of Intel's vector compiler, in which one
// thread computes on whole vectors and names their parts by regions. It follows
// the GenXUtil library of Intel's Graphics Compiler (IGC).
//
// Functions that build IR take an edit.Builder, or build beside the instruction
// that they are given. Those that can decline change nothing when they do.
package genx

import (
	"math/bits"

	"github.com/llopt/llopt/pkg/target"
)

// Subtarget is what the toolkit needs to know of a GPU.
type Subtarget struct {
	// RegisterBytes is the size of a general register, a power of two.
	RegisterBytes int
	// IndirectCrosses says that an indirect region may span two registers, and
	// BytesCross that this holds for lanes of one byte too.
	IndirectCrosses, BytesCross bool
}

// SubtargetOf describes a platform. No platform counts as skl.
func SubtargetOf(platform target.Platform) Subtarget {
	size := platform.RegisterBytes()
	return Subtarget{RegisterBytes: size, IndirectCrosses: true, BytesCross: size == 32}
}

// IndirectRegisters returns how many registers one address of an indirect region may span.
// allow2D says that the instruction lets a two-dimensional region cross.
func (s Subtarget) IndirectRegisters(r Region, allow2D bool) int {
	if s.IndirectCrosses && (s.BytesCross || r.LaneBytes > 1) && (allow2D || !r.Is2D()) {
		return 2
	}
	return 1
}

// Alignment is an alignment of a variable in vISA, the assembly language below GenX.
type Alignment uint8

// The alignments, by vISA's numbers.
const (
	AlignByte Alignment = iota
	AlignWord
	AlignDWord
	AlignQWord
	AlignOWord
	AlignRegister
	AlignTwoRegisters
	AlignHWord
	Align32Words
	Align64Words
)

// Log returns the binary logarithm of an alignment in bytes.
func (s Subtarget) Log(a Alignment) int {
	switch a {
	case AlignRegister, AlignTwoRegisters:
		return bits.TrailingZeros(uint(s.RegisterBytes)) + int(a-AlignRegister)
	case AlignHWord, Align32Words, Align64Words:
		return int(AlignOWord) + 1 + int(a-AlignHWord)
	}
	return int(a)
}

// Alignment is the inverse of Log, and prefers to count in registers. It fails if vISA has no such alignment.
func (s Subtarget) Alignment(log int) (Alignment, bool) {
	for a := AlignByte; a <= Align64Words; a++ {
		if s.Log(a) == log {
			return a, true
		}
	}
	return 0, false
}

// CeilLog rounds the logarithm of an alignment up to one that registers can be
// allocated with. It fails above two registers.
func (s Subtarget) CeilLog(log int) (int, bool) {
	for a := AlignByte; a <= AlignTwoRegisters; a++ {
		if s.Log(a) >= log {
			return s.Log(a), true
		}
	}
	return 0, false
}
