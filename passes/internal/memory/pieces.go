package memory

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// piece is a range of a variable that becomes a variable of its own.
type piece struct {
	start, end int64
	// t is nil for a range that only transfers touch, and that stays in memory.
	t    types.Type
	slot *edit.Inst
}

func (p piece) size() int64 { return p.end - p.start }

// longestScalarized is the most bytes in a row, with no access of their own, that become values.
const longestScalarized = 64

// isDivisible reports whether an access can be done in parts: a transfer, or an integer that only carries bytes.
func (a access) isDivisible() bool {
	return a.t == nil || types.IsInt(a.t) && slices.Contains([]int{16, 32, 64, 128}, irx.ScalarBits(a.t))
}

// choosePieces cuts the variable so that each access is within one piece or spans whole ones.
// It returns false if that cannot be done, or would change nothing.
func (s *splitter) choosePieces() bool {
	u := &s.uses
	slices.SortStableFunc(u.accesses, func(a, b access) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end))
	})
	if !s.cutByAccesses() {
		return false
	}
	s.cutRemainder()
	if len(s.pieces) == 1 && s.pieces[0].t == nil && s.pieces[0].size() == u.size {
		return false
	}
	// Each transfer becomes an access for every piece that it spans.
	budget := 4*len(u.accesses) + 1024
	for _, a := range u.accesses {
		spanned := s.spanned(a)
		budget -= len(spanned)
		if budget < 0 || slices.ContainsFunc(spanned, func(p piece) bool { return !s.canRewrite(a, p, len(spanned)) }) {
			return false
		}
	}
	return true
}

// cutByAccesses makes a piece of each run of overlapping loads and stores. An integer that
// holds several narrower accesses, as when a struct is passed in a register, does not join them.
func (s *splitter) cutByAccesses() bool {
	s.pieces = s.pieces[:0]
	accesses := s.uses.accesses
	for n, a := range accesses {
		if a.t == nil || a.isDivisible() && s.Target.LittleEndian && holdsOthers(a, accesses[n+1:]) {
			continue
		}
		last := len(s.pieces) - 1
		if last < 0 || s.pieces[last].end <= a.start {
			s.pieces = append(s.pieces, piece{start: a.start, end: a.end, t: a.t})
			continue
		}
		p := &s.pieces[last]
		switch {
		case a.end > p.end:
			p.end = a.end
			p.t = pun.Int(p.size())
			if p.size() > widestPiece || !s.Target.AllowsType(p.t) {
				return false
			}
		case a.end-a.start == p.size() && rank(a.t) > rank(p.t):
			p.t = a.t
		}
	}
	return true
}

// widestPiece is the most bytes that accesses which straddle each other may span.
const widestPiece = 16

// holdsOthers reports whether a narrower load or store lies within an access, given those sorted after it.
func holdsOthers(a access, later []access) bool {
	// All accesses of the same range stand together, so the next range is found by halving.
	rest := later[sort.Search(len(later), func(n int) bool { return later[n].start != a.start || later[n].end != a.end }):]
	for _, b := range rest[:min(len(rest), mostScalars)] {
		if b.start >= a.end {
			break
		}
		if b.t != nil && b.end <= a.end {
			return true
		}
	}
	return false
}

// rank orders the types of one size by how much they say. An integer may be a mere copy of any of them.
func rank(t types.Type) int {
	switch {
	case types.IsInt(t):
		return 0
	case types.IsVector(t):
		return 2
	}
	return 1
}

// cutRemainder adds pieces for the bytes that only divisible accesses touch.
func (s *splitter) cutRemainder() {
	var bounds []int64
	var covered []piece
	for _, a := range s.uses.accesses {
		if !a.isDivisible() {
			continue
		}
		bounds = append(bounds, a.start, a.end)
		if last := len(covered) - 1; last >= 0 && a.start <= covered[last].end {
			covered[last].end = max(covered[last].end, a.end)
		} else {
			covered = append(covered, piece{start: a.start, end: a.end})
		}
	}
	slices.Sort(bounds)
	typed := len(s.pieces)
	next := 0
	for _, run := range covered {
		for at := run.start; at < run.end; {
			for next < typed && s.pieces[next].end <= at {
				next++
			}
			if next < typed && s.pieces[next].start <= at {
				at = s.pieces[next].end
				continue
			}
			beyond, _ := slices.BinarySearch(bounds, at+1)
			end := bounds[beyond]
			if next < typed {
				end = min(end, s.pieces[next].start)
			}
			s.cutGap(at, end)
			at = end
		}
	}
	slices.SortFunc(s.pieces, func(a, b piece) int { return cmp.Compare(a.start, b.start) })
}

// cutGap follows the type of the variable where it can, so that pointers stay pointers.
func (s *splitter) cutGap(start, end int64) {
	longest := int64(longestScalarized)
	if s.Target.IsGPU() { // where the stack is slow, and a copy is done through registers anyway
		longest *= 4
	}
	if end-start > longest || s.Target.HasTypedMemory() {
		s.pieces = append(s.pieces, piece{start: start, end: end})
		return
	}
	for start < end {
		t := s.carrierAt(start, end)
		size := s.Target.StoreSize(t)
		s.pieces = append(s.pieces, piece{start: start, end: start + size, t: t})
		start += size
	}
}

// carrierAt returns the type that the first bytes of a gap are moved as.
func (s *splitter) carrierAt(start, end int64) types.Type {
	variable := s.uses.alloca.ElemType()
	if s.uses.alloca.NumOperands() > 0 {
		variable = types.NewArray(uint64(s.uses.size/s.Target.AllocSize(variable)), variable)
	}
	if t := scalarAt(s.Target, variable, start); t != nil {
		size := s.Target.StoreSize(t)
		isAllowed := types.IsInt(t) || types.IsPointer(t) || !s.uses.alloca.Func().HasAttr("noimplicitfloat")
		if start+size <= end && (size >= 4 && pun.IsPlain(s.Target, t) && isAllowed || s.isNonIntegral(t)) {
			return t
		}
	}
	size := min(target.AlignAt(8, start), 1<<(bits.Len64(uint64(end-start))-1))
	for half := size / 2; half >= 2; half /= 2 {
		if t := scalarAt(s.Target, variable, start+half); t != nil && s.isNonIntegral(t) {
			size = half
		}
	}
	return pun.Int(size)
}

// isNonIntegral reports whether t holds pointers that a collector may move, or that have more to them than their bits.
func (s *splitter) isNonIntegral(t types.Type) bool {
	space, isPointer := irx.Space(t)
	return isPointer && s.Target.StoreSize(t) > 0 && !s.Target.IsIntegral(space)
}

// scalarAt returns the type of the scalar or vector that starts at an offset of t, or nil.
func scalarAt(on *target.Target, t types.Type, offset int64) types.Type {
	for {
		switch aggregate := t.(type) {
		case *types.StructType:
			n := sort.Search(len(aggregate.Fields), func(n int) bool { return on.FieldOffset(aggregate, n) > offset }) - 1
			if n < 0 {
				return nil
			}
			offset -= on.FieldOffset(aggregate, n)
			t = aggregate.Fields[n]
		case *types.ArrayType:
			t = aggregate.ElemType
			offset %= max(on.AllocSize(t), 1)
		default:
			if offset != 0 {
				return nil
			}
			return t
		}
	}
}

// spanned returns the pieces that an access touches.
func (s *splitter) spanned(a access) []piece {
	first := sort.Search(len(s.pieces), func(n int) bool { return s.pieces[n].end > a.start })
	end := sort.Search(len(s.pieces), func(n int) bool { return s.pieces[n].start >= a.end })
	return s.pieces[first:end]
}

// overlap returns the range that an access and a piece share, and the type that it is moved as.
func overlap(a access, p piece, numSpanned int) piece {
	shared := piece{start: max(a.start, p.start), end: min(a.end, p.end)}
	switch {
	case a.t != nil && numSpanned == 1:
		shared.t = a.t
	case shared.size() == p.size():
		shared.t = p.t
	case p.t != nil:
		shared.t = pun.Int(shared.size())
		lane := irx.Scalar(p.t)
		if lane != p.t && !types.IsPointer(lane) && 8*shared.size()%int64(irx.ScalarBits(lane)) == 0 {
			shared.t = lanesOf(lane, int(8*shared.size())/irx.ScalarBits(lane))
		}
	}
	return shared
}

func lanesOf(lane types.Type, n int) types.Type {
	if n == 1 {
		return lane
	}
	return irx.VectorType(n, lane)
}

func (s *splitter) canRewrite(a access, p piece, numSpanned int) bool {
	on := s.Target
	shared := overlap(a, p, numSpanned)
	if p.t == nil {
		// What is left of the transfer is a plain one, which may become a call.
		return a.t == nil && !on.HasTypedMemory() && a.Known() != known.MemCpyInline && a.Known() != known.MemSetInline
	}
	if !pun.CanTakeApart(on, p.t, shared.t, shared.start-p.start) || a.t == nil && !on.AllowsType(shared.t) {
		return false
	}
	if a.t != nil {
		return numSpanned == 1 || pun.CanTakeApart(on, a.t, shared.t, shared.start-a.start)
	}
	// Memory keeps the bits that a type such as i1 has no room for.
	if !pun.IsPlain(on, shared.t) && !types.IsPointer(shared.t) || on.HasTypedMemory() {
		return false
	}
	if transfer, _ := pun.TransferOf(a.Inst); transfer.IsFill {
		return pun.Repeat(a.Func(), shared.t, a.Operand(1)) != nil
	}
	return true
}
