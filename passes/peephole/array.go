package peephole

import (
	"math"
	"slices"
	"strconv"

	"github.com/llir/llvm/ir/types"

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
	When: "An array of scalars is only loaded and stored by whole elements, stored at constant indices, and loaded at indices " +
		"whose range is known. Lifetime markers go. Unlike IGC, llopt checks the type of each access and corrects its alignment.",
	Relaxed: "Assumes that a load at a variable index reads an element that was stored.",
	On:      on(op.Alloca),
}, func(c *pass.Context, rule *pass.Rule, alloca *edit.Inst) bool {
	array, ok := alloca.ElemType().(*types.ArrayType)
	if !ok || alloca.NumOperands() > 0 || array.Len > math.MaxInt32 || irx.IsAggregate(array.ElemType) || types.IsVector(array.ElemType) {
		return false
	}
	used := arrayUse{array: array, relaxed: c.Relaxed, first: int(array.Len), last: -1}
	for use := range alloca.Uses() {
		if !used.add(use.User()) {
			if c.WantsMissed() {
				c.Missed(rule, alloca, "%s may reach any part of the array", pass.Describe(use.User()))
			}
			return false
		}
	}
	if count := used.last - used.first + 1; !used.isStored || count == int(array.Len) {
		return false
	}
	used.shrink(c, alloca)
	return true
})

// arrayUse gathers what is done with an array on the stack.
type arrayUse struct {
	array   *types.ArrayType
	relaxed bool

	first, last int // of the elements that are needed
	isStored    bool
	elements    []*edit.Inst
	markers     []*edit.Inst // each before the cast that it uses
}

// add takes in a user of the alloca, and reports whether the array can still shrink.
func (u *arrayUse) add(user *edit.Inst) bool {
	switch user.Op() {
	case op.GEP:
		return u.addElement(user)
	case op.BitCast:
		markers := user.Users()
		u.markers = append(append(u.markers, markers...), user)
		return !slices.ContainsFunc(markers, func(i *edit.Inst) bool { return !isLifetimeMarker(i) })
	}
	u.markers = append(u.markers, user)
	return isLifetimeMarker(user)
}

func isLifetimeMarker(i *edit.Inst) bool { return calls(i, known.LifetimeStart, known.LifetimeEnd) }

func (u *arrayUse) addElement(gep *edit.Inst) bool {
	if gep.NumOperands() != 3 || !irx.IsZero(gep.Operand(1)) || !irx.Equal(gep.ElemType(), u.array) || !types.IsPointer(gep.Type()) {
		return false
	}
	index := bits.Of(gep.Operand(2))
	isFixed := index.Min().Eq(index.Max())
	for use := range gep.Uses() {
		access := use.User()
		isStore := access.Op() == op.Store
		if !access.IsSimple() || access.AddressUse() != use || !irx.Equal(access.ElemType(), u.array.ElemType) || isStore && !isFixed {
			return false
		}
		u.isStored = u.isStored || isStore
	}
	if u.elements = append(u.elements, gep); u.relaxed && !isFixed {
		return true
	}
	u.first, u.last = min(u.first, int(index.Min().Uint64())), max(u.last, int(index.Max().Uint64()))
	return index.IsNonNegative() && index.Max().Below(int(u.array.Len))
}

func (u *arrayUse) shrink(c *pass.Context, old *edit.Inst) {
	size := c.Target.AllocSize(u.array.ElemType)
	array, dropped := types.NewArray(uint64(u.last-u.first+1), u.array.ElemType), int64(u.first)*size
	space, _ := irx.Space(old.Type())
	alloca := edit.Before(old).Alloca(array, space, old.Align())
	for _, gep := range u.elements {
		for _, access := range gep.Users() {
			access.SetAlign(min(access.Align(), target.AlignAt(alloca.Align(), dropped)))
		}
		b, index := edit.Before(gep), gep.Operand(2)
		if u.first > 0 {
			index = b.Named("reducedIndex").BinaryInt(op.Sub, index, int64(u.first))
		}
		gep.Replace(b.GEP(array, alloca, gep.Operand(1), index))
	}
	for _, marker := range u.markers {
		marker.Erase()
	}
	old.Redescribe("declare", alloca, "DW_OP_LLVM_fragment", strconv.FormatInt(8*dropped, 10), strconv.FormatInt(8*c.Target.AllocSize(array), 10))
	old.Erase()
}
