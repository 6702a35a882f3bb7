package memopt

import (
	"math/bits"
	"strings"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/uniformity"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

const (
	// vectorBytes is what one lane of a GPU moves with one instruction.
	vectorBytes = 16
	maxBytes    = 64
)

// shape describes a merged access, in bytes.
type shape struct {
	bytes, lane int64
	// gap is how much of it nobody asked for.
	gap int64
	// memberAlign is the highest alignment among the accesses that it replaces.
	align, memberAlign int64
}

func (s shape) lanes() int { return int(s.bytes / s.lane) }

// widths knows which accesses a target does well.
type widths struct {
	*target.Target
	f       *edit.Func
	regkeys target.Regkeys
	// precedesIGC says to allow for the whole of Intel's compiler being still ahead.
	precedesIGC bool
	// privateBytes limits accesses to private memory on AMD.
	privateBytes int64
	uniform      *uniformity.Info // computed when first needed
}

func widthsFor(c *pass.Context, f *edit.Func, cautious bool) widths {
	w := widths{Target: c.Target, f: f, regkeys: c.Regkeys, privateBytes: 4}
	w.precedesIGC = cautious && w.Family == target.SPIR && f.Module.IR.TargetTriple != "" && w.IGC.Functions == nil
	if c.Target.Family == target.AMD && hasFlatScratch(f) {
		w.privateBytes = vectorBytes
	}
	return w
}

// hasFlatScratch reports whether an AMD function has other ways to its stack than buffer accesses of one word.
func hasFlatScratch(f *edit.Func) bool {
	cpu, _ := irx.FindAttr(f.IR.FuncAttrs, "target-cpu")
	features, _ := irx.FindAttr(f.IR.FuncAttrs, "target-features")
	for _, generation := range []string{"gfx94", "gfx95", "gfx11", "gfx12"} {
		if strings.HasPrefix(cpu.Args, generation) {
			return true
		}
	}
	return strings.Contains(features.Args, "+enable-flat-scratch")
}

// merges reports whether accesses through a space are worth merging at all. IGC
// keeps a private array in registers only if no vector access reaches it, and a
// generic pointer may lead to one.
func (w *widths) merges(space types.AddrSpace) bool {
	memory := w.Family.Memory(space)
	return !w.precedesIGC || memory != target.Private && memory != target.Generic
}

// limit returns a size that no access with this leader exceeds.
func (w *widths) limit(leader *reference) int64 {
	switch memory := w.Family.Memory(leader.Space); {
	case w.Family == target.AMD && memory == target.Private:
		return w.privateBytes
	case w.Family == target.AMD && (memory == target.Global || memory == target.Constant):
		return maxBytes
	case w.Platform == "" || w.Family != target.SPIR || leader.access == op.Store:
		return vectorBytes
	case w.regkeys.Int(target.UniformMemOpt4OW) == 1:
		return maxBytes
	}
	return maxBytes / 2
}

// allows reports whether an access within the limit is worth making.
func (w *widths) allows(leader *reference, s shape) bool {
	isPowerOfTwo := bits.OnesCount64(uint64(s.bytes)) == 1
	switch w.Family {
	case target.SPIR:
		return w.intelAllows(leader, s) && w.AllowsType(&types.VectorType{Len: uint64(s.lanes()), ElemType: types.I8})
	case target.AMD:
		if s.bytes > vectorBytes && (s.lane < 4 || s.gap > 0 && !w.isUniform(leader)) {
			return false
		}
		return (s.bytes == 2 || s.bytes%4 == 0) && s.align >= min(s.bytes, 4)
	case target.NVIDIA:
		return isPowerOfTwo && s.align >= s.bytes
	}
	return isPowerOfTwo && s.gap == 0
}

func (w *widths) intelAllows(leader *reference, s shape) bool {
	profitable := s.bytes <= vectorBytes && (s.bytes == 2 || s.bytes%4 == 0)
	// Below four bytes of alignment the hardware gathers bytes, at most eight for each lane.
	aligned := s.align >= 4 || s.bytes <= 8 && s.memberAlign < 4
	if w.precedesIGC && s.align < 4 { // IGC would split it, and merge the pieces worse than the originals
		return false
	}
	if profitable && aligned {
		return true
	}
	threeHalves := s.lane == 2 && s.bytes == 6
	return w.Platform != "" && (profitable || leader.access == op.Load && !threeHalves) && w.isUniform(leader)
}

func (w *widths) isUniform(r *reference) bool {
	if w.regkeys.On(target.DisableUniformAnalysis) {
		return false
	}
	if w.uniform == nil {
		w.uniform = uniformity.Of(w.f)
	}
	return w.uniform.IsUniform(r.inst)
}

// mergesPointers reports whether pointers into a space can be the elements of a merged access.
func (w *widths) mergesPointers(space types.AddrSpace) bool {
	if w.Family != target.SPIR {
		return w.IsIntegral(space)
	}
	// SPIR-V has no vectors of pointers, and IGC keeps some pointers in fewer bits than memory does.
	return w.Platform != "" && w.IsIntegral(space) && registerBits(w.Target, space) == w.PointerBits(space)
}

// registerBits returns the width in which IGC computes with pointers into a space.
func registerBits(t *target.Target, space types.AddrSpace) int {
	const globalOrPrivate = 20
	switch memory := t.Family.Memory(space); {
	case memory == target.Global || memory == target.Constant || memory == target.Generic || space == globalOrPrivate,
		memory == target.Private && !t.IGC.Module.Field("compOpt", "UseScratchSpacePrivateMemory").Bool(true):
		return t.PointerBits(space)
	}
	return 32
}
