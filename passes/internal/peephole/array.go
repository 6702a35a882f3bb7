package peephole

import (
	"math"
	"slices"
	"strconv"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var shrinkArray = explaining(&pass.Rule{
	Name:     "shrink-array",
	Identity: "alloca [N x T] => alloca [last - first + 1 x T]",
	When: "An array of scalars is only stored to at constant indices, and loaded from at indices whose range is " +
		"known. Lifetime markers go. Unlike IGC, llopt counts all the elements that an access covers, and corrects " +
		"its alignment. A volatile or atomic access lies in one element, which is aligned to its size.",
	Relaxed: "In a GPU's private memory, assumes that a load at a variable index reads an element that was stored.",
	On:      on(op.Alloca),
}, func(c *pass.Context, rule *pass.Rule, alloca *edit.Inst) bool {
	array, ok := alloca.ElemType().(*types.ArrayType)
	if !ok || alloca.NumOperands() > 0 && !irx.IsOne(alloca.Operand(0)) || array.Len > math.MaxInt32 ||
		!isScalar(array.ElemType) || !c.Target.IsSized(array) {
		return false
	}
	used := arrayUse{
		Context: c, alloca: alloca, element: array.ElemType, size: c.Target.AllocSize(array.ElemType),
		length: int64(array.Len), first: int64(array.Len), last: -1,
	}
	if obstacle := used.gather(); obstacle != nil {
		if c.WantsMissed() {
			c.Missed(rule, alloca, "%s may reach any part of the array", pass.Describe(obstacle))
		}
		return false
	}
	if !used.isStored || used.count() == used.length {
		return false
	}
	used.shrink()
	return true
})

func isScalar(t types.Type) bool { return types.IsInt(t) || types.IsFloat(t) || types.IsPointer(t) }

// arrayUse gathers what is done with an array on the stack.
type arrayUse struct {
	*pass.Context
	alloca       *edit.Inst
	element      types.Type
	size, length int64 // of an element in bytes, and of the array in elements

	first, last int64 // of the elements that are needed
	isStored    bool
	pointers    []*edit.Inst // each after the one that it is derived from
	markers     []*edit.Inst
}

func (u *arrayUse) count() int64 { return u.last - u.first + 1 }

// gather returns an instruction that keeps the array from shrinking, or nil.
func (u *arrayUse) gather() *edit.Inst {
	u.pointers = []*edit.Inst{u.alloca}
	for n := 0; n < len(u.pointers); n++ {
		for use := range u.pointers[n].Uses() {
			switch user := use.User(); {
			case edit.As(user, op.GEP, op.BitCast) != nil && types.IsPointer(user.Type()):
				u.pointers = append(u.pointers, user)
			case calls(user, known.LifetimeStart, known.LifetimeEnd):
				u.markers = append(u.markers, user)
			case edit.As(user, op.Load, op.Store) == nil || user.AddressUse() != use || !u.addAccess(user):
				return user
			}
		}
	}
	return nil
}

// addAccess takes in a load or store, and reports whether the array can still shrink.
func (u *arrayUse) addAccess(access *edit.Inst) bool {
	covered := (u.Target.StoreSize(access.ElemType()) + u.size - 1) / u.size
	if covered == 0 {
		return false
	}
	if !access.IsSimple() && (covered > 1 || u.alloca.Align() < u.size) { // less alignment might split it
		return false
	}
	at := address.IndexedOf(access.Func(), access.Address())
	if at.Base != edit.Value(u.alloca) || at.Offset%u.size != 0 || at.Index != nil && at.Stride != u.size {
		return false
	}
	first := at.Offset / u.size
	last := first + covered - 1
	isStore := access.Op() == op.Store
	if at.Index != nil {
		index := bits.Of(at.Index.Value())
		if isFixed := index.Min().Eq(index.Max()); !isFixed && (isStore || mayStray(u.Context, u.alloca)) {
			return !isStore
		}
		if !index.IsNonNegative() || !index.Max().Below(math.MaxInt32) {
			return false
		}
		first += index.Min().Int64()
		last += index.Max().Int64()
	}
	u.first = min(u.first, first)
	u.last = max(u.last, last)
	u.isStored = u.isStored || isStore
	return 0 <= first && first <= last && last < u.length
}

func (u *arrayUse) shrink() {
	array := types.NewArray(uint64(u.count()), u.element)
	dropped := u.first * u.size
	space, _ := irx.Space(u.alloca.Type())
	alloca := edit.Before(u.alloca).Alloca(array, space, u.alloca.Align())
	for _, marker := range u.markers {
		marker.Erase()
	}
	u.alloca.Redescribe("declare", alloca, "DW_OP_LLVM_fragment", strconv.FormatInt(8*dropped, 10),
		strconv.FormatInt(8*u.count()*u.size, 10))
	for _, pointer := range slices.Backward(u.pointers) {
		if pointer.NumUses() > 0 {
			for _, access := range pointer.Users() {
				access.SetAlign(min(access.Align(), target.AlignAt(alloca.Align(), dropped)))
			}
			b := behindAllocas(pointer)
			index := u.newIndex(b, address.IndexedOf(pointer.Func(), pointer))
			pointer.ReplaceUses(b.BitCast(b.GEP(array, alloca, irx.Zero(index.Type()), index), pointer.Type()))
		}
		pointer.Erase()
	}
}

// newIndex builds the index that an element has in the shrunken array.
func (u *arrayUse) newIndex(b *edit.Builder, at address.Indexed) edit.Value {
	excess := u.first - at.Offset/u.size
	if at.Index == nil {
		return irx.I32(int(-excess))
	}
	index := at.Index.Value()
	if excess == 0 {
		return index
	}
	if irx.ScalarBits(index.Type()) < 32 { // the new index may not fit the type of the old
		index = b.Cast(op.SExt, index, types.I32)
	}
	return b.Named("reducedIndex").BinaryInt(op.Sub, index, excess)
}
