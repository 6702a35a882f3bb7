package addrspace

import (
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
		if !s.derives(i) || i.Op() == op.Phi || i.Op() == op.Select {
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
