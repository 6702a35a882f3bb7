package addrspace

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// markOutOfBounds marks those getelementptrs without inbounds whose high bits matter.
// In another space they could wrap, or add to another null. An access cannot tell, since it must be back
// within its object. All else can, even a phi, which may have to stay generic.
func (s *inference) markOutOfBounds(f *edit.Func, unbounded []*edit.Inst) {
	if len(unbounded) == 0 {
		return
	}
	observed := make([]bool, f.NumValues())
	var work []*edit.Inst
	observe := func(user *edit.Inst) {
		for n, operand := range user.Operands() {
			if def, ok := operand.(*edit.Inst); ok && !observed[def.ID()] && s.derives(def) && !isAccessed(user.Use(n)) {
				observed[def.ID()] = true
				work = append(work, def)
			}
		}
	}
	for i := range f.Insts() {
		if !s.derives(i) || (i.Op() == op.Phi || i.Op() == op.Select) && !movesWhole(i) {
			observe(i)
		}
	}
	for n := 0; n < len(work); n++ {
		observe(work[n])
	}
	for _, gep := range unbounded {
		if observed[gep.ID()] {
			s.raise(gep, outOfBounds)
		}
	}
}

// isAccessed reports whether a use of a pointer only reads or writes there.
func isAccessed(use *edit.Use) bool {
	first, end := use.User().KnownAndFitting().Addresses()
	return use == use.User().AddressUse() || first <= use.Index() && use.Index() < end
}

func isUnboundedConstant(v edit.Value) bool {
	e, ok := irx.ExprOf(v)
	return ok && e.Op == op.GEP && !e.Flags.Has(op.InBounds)
}

// movesWhole reports whether a phi or select is sure to move with its operands. With a platform every
// pointer moves that can, so it is enough that all which flows into it is cast from one space.
func movesWhole(choice *edit.Inst) bool {
	const largestWeb = 16
	if choice.Func().Module.Target.Platform == "" {
		return false
	}
	var sources []types.AddrSpace
	web := []*edit.Inst{choice}
	for n := 0; n < len(web); n++ {
		for _, operand := range web[n].Operands() {
			switch def := edit.As(operand, op.GEP, op.BitCast, op.Phi, op.Select, op.AddrSpaceCast); {
			case !types.IsPointer(operand.Type()) || slices.Contains(web, def):
			case def == nil || len(web) == largestWeb:
				return false
			case def.Op() == op.AddrSpaceCast:
				space, _ := irx.Space(def.Operand(0).Type())
				sources = append(sources, space)
			default:
				web = append(web, def)
			}
		}
	}
	return len(slices.Compact(sources)) == 1
}
