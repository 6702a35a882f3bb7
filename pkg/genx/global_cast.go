package genx

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// NormalizeLoad gives each type that a load of a variable is bitcast to a load of its own,
// for FoldBitCast. It returns false unless there are two such types and the load may be repeated.
func NormalizeLoad(load *edit.Inst) bool {
	if LoadedGlobal(load) == nil || !isUnobserved(load) {
		return false
	}
	casts := bitCastsOf(load)
	if !slices.ContainsFunc(casts, func(cast *edit.Inst) bool { return !irx.Equal(cast.Type(), casts[0].Type()) }) {
		return false
	}
	b := edit.After(load)
	byType := map[string]edit.Value{irx.TypeString(load.Type()): load}
	for _, cast := range casts {
		t := irx.TypeString(cast.Type())
		if byType[t] == nil {
			byType[t] = b.BitCast(b.Copy(load, nil), cast.Type())
		}
		cast.Replace(byType[t])
	}
	for _, cast := range casts { // one that only led to other casts needs no load
		if direct := edit.As(byType[irx.TypeString(cast.Type())], op.BitCast); direct != nil &&
			!direct.IsErased() && direct.NumUses() == 0 {
			direct.Erase()
			direct.Operand(0).(*edit.Inst).Erase()
		}
	}
	if load.NumUses() == 0 {
		load.Erase()
	}
	return true
}

// bitCastsOf lists the bitcasts of a load, then theirs, and so on.
func bitCastsOf(load *edit.Inst) []*edit.Inst {
	found := []*edit.Inst{load}
	for n := 0; n < len(found); n++ {
		for _, user := range slices.Backward(found[n].Users()) {
			if user.Op() == op.BitCast {
				found = append(found, user)
			}
		}
	}
	return found[1:]
}

// FoldBitCast makes a load or store of a variable access the type on the other side of
// the bitcast that is its one user or its value. Alignment and ordering stay. It returns
// the new access, or nil; a volatile one changes only if the variable lives in registers.
func FoldBitCast(access *edit.Inst) *edit.Inst {
	if LoadedGlobal(access) != nil {
		cast := edit.As(access.SoleUser(), op.BitCast)
		if cast == nil || !canAccessAs(access, cast.Type()) {
			return nil
		}
		load := accessAs(access, cast.Type())
		load.SetType(cast.Type())
		load.TakeName(access)
		cast.Replace(load)
		access.Erase()
		return load
	}
	if StoredGlobal(access) == nil {
		return nil
	}
	cast := edit.As(access.Operand(0), op.BitCast)
	if cast == nil || !canAccessAs(access, cast.Operand(0).Type()) {
		return nil
	}
	store := accessAs(access, cast.Operand(0).Type())
	store.SetOperand(0, cast.Operand(0))
	access.Erase()
	edit.EraseIfDead(cast)
	return store
}

func canAccessAs(access *edit.Inst, t types.Type) bool {
	layout := layoutOf(access.Func())
	fillsBytes := func(t types.Type) bool {
		_, isPointer := irx.Space(t)
		return layout.IsSized(t) && (isPointer || irx.ScalarBits(t) > 0 && layout.Bits(t)%8 == 0)
	}
	// LLVM turns the cast of a pointer to a one-lane vector into a getelementptr, which GenX cannot keep in registers.
	oneLane := irx.Lanes(GlobalOf(access.Address()).ContentType) == 1
	return fillsBytes(t) && fillsBytes(access.ElemType()) && !oneLane && !isWatched(access) &&
		(!access.IsAtomic() || !types.IsVector(t))
}

// accessAs copies an access, with the address for another type and without what described the old one.
func accessAs(access *edit.Inst, t types.Type) *edit.Inst {
	b := edit.Before(access)
	address := access.Address()
	copied := b.Copy(access, nil)
	copied.AddressUse().Set(b.BitCast(GlobalOf(address), irx.PointerTo(t, address.Type())))
	copied.SetAlign(access.Align())
	copied.KeepAttachments("tbaa", "alias.scope", "noalias", "nontemporal", "invariant.load")
	return copied
}
