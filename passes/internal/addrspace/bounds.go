package addrspace

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// markOutOfBounds marks those getelementptrs without inbounds whose high bits matter.
// In another space they could wrap, or add to another null. An access cannot tell, since it must be back
// within its object. All else can, even a phi or select, unless it is sure to move with its operands.
func (s *inference) markOutOfBounds(f *edit.Func, moves func(choice *edit.Inst) bool) {
	if !s.hasUnbounded {
		return
	}
	observed := make([]bool, f.NumValues())
	marked := make([]bool, f.NumValues())
	var observers, strays []*edit.Inst
	for i := range f.Insts() {
		if !s.derives(i) || isChoice(i) && !moves(i) {
			observers = append(observers, i)
		}
	}
	mark := func(i *edit.Inst) {
		if !marked[i.ID()] {
			marked[i.ID()] = true
			strays = append(strays, i)
		}
	}
	for ; len(observers) > 0; observers = observers[1:] {
		user := observers[0]
		for n, operand := range user.Operands() {
			def, ok := operand.(*edit.Inst)
			if !ok || observed[def.ID()] || !s.derives(def) || isAccessed(user.Use(n)) {
				continue
			}
			observed[def.ID()] = true
			observers = append(observers, def)
			if isUnbounded(def) {
				s.raise(def, outOfBounds)
				mark(def)
			}
		}
		// A choice that such a pointer reaches stays generic too, and so sees all bits of its other operands.
		for ; len(strays) > 0; strays = strays[1:] {
			if isChoice(strays[0]) {
				observers = append(observers, strays[0])
			}
			for use := range strays[0].Uses() {
				if s.derives(use.User()) {
					mark(use.User())
				}
			}
		}
	}
}

func isChoice(i *edit.Inst) bool { return i.Op() == op.Phi || i.Op() == op.Select }

func isUnbounded(i *edit.Inst) bool { return i.Op() == op.GEP && !i.Flags().Has(op.InBounds) }

// isAccessed reports whether a use of a pointer only reads or writes there.
func isAccessed(use *edit.Use) bool {
	first, end := use.User().KnownAndFitting().Addresses()
	return use == use.User().AddressUse() || first <= use.Index() && use.Index() < end
}

func isUnboundedConstant(v edit.Value) bool {
	e, ok := irx.ExprOf(v)
	return ok && e.Op == op.GEP && !e.Flags.Has(op.InBounds)
}
