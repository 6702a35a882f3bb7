package memory

import (
	"cmp"
	"math"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// variableUses is all that is done with the address of a stack variable.
type variableUses struct {
	alloca *edit.Inst
	size   int64
	// pointers is the alloca and what is derived from it, each after its operand.
	pointers []pointer
	accesses []access
	markers  []*edit.Inst
	// choices are the phis and selects that it flows into.
	choices []*edit.Inst
	// obstacle is the first use that keeps the variable in one piece, or nil.
	obstacle *edit.Inst
	isRead   bool
}

type pointer struct {
	*edit.Inst
	offset int64
}

// access is a load, a store, or one end of a memcpy or memset.
type access struct {
	*edit.Inst
	start, end int64
	// t is nil for a transfer, whose operand is then given.
	t       types.Type
	operand int
}

// gather lists the uses of a variable. It returns false once it is clear that nothing can be done.
func (u *variableUses) gather(alloca *edit.Inst) bool {
	on := alloca.Func().Module.Target
	*u = variableUses{
		alloca: alloca, size: on.AllocSize(alloca.ElemType()),
		pointers: append(u.pointers[:0], pointer{Inst: alloca}), accesses: u.accesses[:0],
		markers: u.markers[:0], choices: u.choices[:0],
	}
	if alloca.NumOperands() > 0 {
		count, _ := irx.IndexOf(alloca.Operand(0), math.MaxInt16)
		u.size *= int64(count)
	}
	if u.size <= 0 || u.size > math.MaxInt32 {
		u.block(alloca)
	}
	for n := 0; n < len(u.pointers); n++ {
		for use := range u.pointers[n].Uses() {
			u.add(use, u.pointers[n].offset)
			if u.obstacle != nil && u.isRead {
				return false
			}
		}
	}
	return true
}

func (u *variableUses) block(user *edit.Inst) { u.obstacle = cmp.Or(u.obstacle, user) }

func (u *variableUses) add(use *edit.Use, offset int64) {
	user := use.User()
	switch user.Op() {
	case op.Load, op.Store:
		if user.IsSimple() && use == user.AddressUse() {
			size := user.Func().Module.Target.StoreSize(user.ElemType())
			u.addAccess(access{Inst: user, start: offset, end: offset + size, t: user.ElemType()}, user.Op() == op.Load)
			return
		}
	case op.BitCast, op.AddrSpaceCast:
		u.pointers = append(u.pointers, pointer{user, offset})
		return
	case op.GEP:
		step, ok := address.Step(user)
		if !ok {
			u.block(user)
		}
		u.pointers = append(u.pointers, pointer{user, offset + step})
		return
	case op.Phi, op.Select:
		u.isRead = true
		if !slices.Contains(u.choices, user) {
			u.choices = append(u.choices, user)
		}
		if len(u.choices) <= mostChoices {
			return
		}
	case op.Call:
		if user.Known().IsLifetime() {
			u.markers = append(u.markers, user)
			return
		}
		if transfer, ok := pun.TransferOf(user); ok {
			u.addAccess(access{Inst: user, start: offset, end: offset + transfer.Size, operand: use.Index()}, use.Index() == 1)
			return
		}
	}
	u.block(user)
	u.isRead = true
}

func (u *variableUses) addAccess(a access, reads bool) {
	u.isRead = u.isRead || reads
	u.accesses = append(u.accesses, a)
	if a.start < 0 || a.end <= a.start || a.end > u.size {
		u.block(a.Inst)
	}
}

// erase removes the variable with all that is left of its uses.
func (u *variableUses) erase() {
	for _, a := range u.accesses {
		if !a.IsErased() {
			a.Erase()
		}
	}
	for _, marker := range u.markers {
		marker.Erase()
	}
	for _, p := range slices.Backward(u.pointers) {
		for _, declare := range p.AppendDeclares(nil) {
			declare.Erase()
		}
		p.Erase()
	}
}

// copiesWithin lists the reading end of each transfer from the variable to itself.
func (u *variableUses) copiesWithin() (copies []access) {
	var written map[*edit.Inst]bool
	for _, a := range u.accesses {
		if a.t == nil && a.operand == 0 {
			if written == nil {
				written = map[*edit.Inst]bool{}
			}
			written[a.Inst] = true
		}
	}
	for _, a := range u.accesses {
		if a.t == nil && a.operand == 1 && written[a.Inst] {
			copies = append(copies, a)
		}
	}
	return copies
}
