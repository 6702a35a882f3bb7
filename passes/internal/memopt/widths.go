package memopt

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/uniformity"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

const (
	maxBytes   = 64
	eightWords = 32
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
	// cautious says to merge only what pays once the back end has done its part.
	cautious bool
	// forbidsVectors says that the function is noimplicitfloat.
	forbidsVectors bool
	// allowsEight is IGC's AllowVector8LoadStore.
	allowsEight bool
	// precedesIGC says to allow for the whole of Intel's compiler being still ahead.
	precedesIGC bool
	bySpace     []spaceMerges    // filled as spaces are met
	uniform     *uniformity.Info // computed when first needed
}

type spaceMerges struct {
	space types.AddrSpace
	target.Merges
}

func widthsFor(c *pass.Context, f *edit.Func, cautious bool) widths {
	w := widths{Target: c.Target, f: f, regkeys: c.Regkeys, cautious: cautious, allowsEight: c.AllowVector8LoadStore}
	w.forbidsVectors = f.HasAttr("noimplicitfloat")
	w.precedesIGC = cautious && w.in(0).ByIGC && f.Module.IR.TargetTriple != "" && w.IGC.Functions == nil
	return w
}

func (w *widths) in(space types.AddrSpace) target.Merges {
	for _, known := range w.bySpace {
		if known.space == space {
			return known.Merges
		}
	}
	merges := w.MergesIn(w.f.IR, space)
	const maxKept = 8 // IGC's resources may have any number of spaces
	if len(w.bySpace) < maxKept {
		w.bySpace = append(w.bySpace, spaceMerges{space, merges})
	}
	return merges
}

// merges reports whether accesses through a space are worth merging at all. IGC
// keeps a private array in registers only if no vector access reaches it, and a
// generic pointer may lead to one.
func (w *widths) merges(space types.AddrSpace) bool {
	merges := w.in(space)
	memory := w.Family.Memory(space)
	if merges.MaxBytes == 0 || w.cautious && !merges.Pays || w.forbidsVectors {
		return false
	}
	return !w.precedesIGC || memory != target.Private && memory != target.Generic
}

// limit returns a size that no access with this leader exceeds.
func (w *widths) limit(leader *reference) int64 {
	switch merges := w.in(leader.Space); {
	case !merges.ByIGC && w.cautious: // the back end knows whether it has the registers for more
		return merges.LaneBytes
	case !merges.ByIGC:
		return merges.MaxBytes
	case w.allowsEight && (w.Platform == "" || leader.access == op.Store):
		return eightWords
	case w.Platform == "" || leader.access == op.Store:
		return merges.LaneBytes
	case w.regkeys.Int(target.UniformMemOpt4OW) == 1:
		return 2 * merges.MaxBytes
	default:
		return merges.MaxBytes
	}
}

// allows reports whether an access within the limit is worth making.
func (w *widths) allows(leader *reference, s shape) bool {
	merges := w.in(leader.Space)
	switch {
	case !w.AllowsType(&types.VectorType{Len: uint64(s.lanes()), ElemType: types.I8}):
		return false
	case merges.ByIGC:
		return w.intelAllows(merges, leader, s)
	case !merges.HasSize(s.bytes) || !merges.HasAlign(s.bytes, s.align) || s.gap > 0 && (w.cautious || !merges.Gaps):
		return false
	case s.bytes <= merges.LaneBytes:
		return true
	}
	// The registers of a wide load stay taken, used or not, for as long as any of them is needed.
	return s.lane >= 4 && (s.gap == 0 || 4*s.gap <= s.bytes && w.isUniform(leader))
}

func (w *widths) intelAllows(merges target.Merges, leader *reference, s shape) bool {
	profitable := s.bytes <= merges.LaneBytes && merges.HasSize(s.bytes) ||
		w.allowsEight && s.bytes == eightWords && s.lane >= 4
	// Below a word of alignment the hardware gathers bytes, at most eight for each lane.
	aligned := s.align >= merges.EnoughAlign || s.bytes <= 8 && s.memberAlign < merges.EnoughAlign
	if w.precedesIGC && s.align < merges.EnoughAlign { // IGC would split it, and merge the pieces worse than the originals
		return false
	}
	isLocalLoad := leader.access == op.Load && w.Family.Memory(leader.Space) == target.Local
	if w.precedesIGC && isLocalLoad && w.isUniform(leader) { // IGC makes wider loads of the originals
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
	if !w.in(space).ByIGC {
		// A back end may know where a generic pointer points that it loads alone, but not one in a lane.
		return w.IsIntegral(space) && !w.FeedsSPIRV() && (!w.cautious || w.Family.Memory(space) != target.Generic)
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
