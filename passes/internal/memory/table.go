package memory

import (
	"math/bits"

	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// table finds an earlier instruction by what it computes. It is open-addressed, and never fills.
type table []slot

type slot struct {
	inst       *edit.Inst
	hash       uint32
	generation int32 // of memory, for an access
}

func (t *table) reset(size int) { *t = append((*t)[:0], make(table, 2<<bits.Len(uint(size)))...) }

// slotOf returns the slot of the instruction that matches, or else an empty one.
func (t table) slotOf(hash uint64, matches func(*edit.Inst) bool) *slot {
	const mostProbes = 32 // after which an entry is given up, so that no input makes the search long
	short := uint32(mix(hash, 0) >> 32)
	var s *slot
	for n := range uint32(mostProbes) {
		s = &t[int(short+n)&(len(t)-1)]
		if s.inst == nil {
			break
		}
		if s.hash == short && !s.inst.IsErased() && matches(s.inst) {
			return s
		}
	}
	*s = slot{hash: short}
	return s
}

func mix(hash, x uint64) uint64 { return (bits.RotateLeft64(hash, 23) ^ x) * 0x9e3779b97f4a7c15 }

func hashValue(i *edit.Inst) uint64 {
	hash := uint64(i.Op())
	if i.Op().IsCommutative() || i.Op().IsCompare() {
		pred := min(i.Pred(), i.Pred().Swapped())
		return mix(mix(hash, uint64(pred)), hashOperand(i.Operand(0))+hashOperand(i.Operand(1)))
	}
	for _, operand := range i.Operands() {
		hash = mix(hash, hashOperand(operand))
	}
	switch i.Op() {
	case op.Phi:
		return mix(hash, uint64(i.Block().ID()))
	case op.ExtractValue, op.InsertValue:
		return mix(hash, i.Indices()[0])
	}
	return hash
}

// hashOperand gives the same number for values that are the same. It does not vary between runs.
func hashOperand(v edit.Value) uint64 {
	switch v := v.(type) {
	case *edit.Inst:
		return mix(1, uint64(v.ID()))
	case *edit.Param:
		return mix(1, uint64(v.ID()))
	case *constant.Int:
		number, _ := irx.IntOf(v)
		return mix(2, number.Uint64())
	}
	var hash uint64
	if number, ok := irx.BitsOf(irx.Uniform(v)); ok {
		return mix(2, number.Uint64())
	} else if name := irx.GlobalIdent(v); name != nil {
		const tail = 16 // mangled names differ at the end
		for _, c := range []byte(name.GlobalName[max(len(name.GlobalName)-tail, 0):]) {
			hash = mix(hash, uint64(c))
		}
	} else if c, ok := v.(constant.Constant); ok {
		const mostParts = 4
		parts := irx.Parts(c)
		for _, part := range parts[:min(len(parts), mostParts)] {
			hash = mix(hash, hashOperand(part))
		}
	}
	return hash
}

// isEqual reports whether two instructions compute the same, though their operands may be exchanged.
func isEqual(a, b *edit.Inst) bool {
	if a.Identical(b) {
		return true
	}
	return a.Op() == b.Op() && (a.Op().IsCommutative() || a.Op().IsCompare()) && a.Pred() == b.Pred().Swapped() &&
		irx.Same(a.Operand(0), b.Operand(1)) && irx.Same(a.Operand(1), b.Operand(0))
}
