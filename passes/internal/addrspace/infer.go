package addrspace

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// inference finds the origins of the generic pointers in one function. Origins
// start empty and only grow, so a pointer that a loop advances keeps its own.
type inference struct {
	spaces
	origins []origin // by ID
	work    []edit.Def
}

// infer solves f on its own: parameters and the results of calls may point anywhere.
func infer(f *edit.Func) *inference {
	s := seed(f, func(*edit.Param) origin { return anywhere }, func(*edit.Inst) bool { return false })
	s.propagate(func(*edit.Inst) {})
	return s
}

// seed starts an inference. The origins of deferred calls are left to the caller, who raises them.
func seed(f *edit.Func, ofParam func(*edit.Param) origin, deferred func(call *edit.Inst) bool) *inference {
	s := &inference{spaces: spacesOf(f), origins: make([]origin, f.NumValues())}
	for _, p := range f.Params {
		if s.isGeneric(p.Type()) {
			s.raise(p, ofParam(p))
		}
	}
	var unbounded []*edit.Inst
	for i := range f.Insts() {
		switch {
		case !s.isGeneric(i.Type()):
		case s.derives(i):
			if s.bounded != 0 && i.Op() == op.GEP && !i.Flags().Has(op.InBounds) {
				unbounded = append(unbounded, i)
			}
			for _, operand := range i.Operands() {
				if _, isDef := operand.(edit.Def); !isDef && s.isGeneric(operand.Type()) {
					s.raise(i, s.evident(operand))
				}
			}
		case i.Op() != op.Call || !deferred(i):
			s.raise(i, s.evident(i))
		}
	}
	s.markOutOfBounds(f, unbounded)
	return s
}

// derives reports whether i is a generic pointer that points where its pointer
// operands do, and could have any other space just as well.
func (s spaces) derives(i *edit.Inst) bool {
	switch i.Op() {
	case op.GEP, op.BitCast:
		return s.isGeneric(i.Type()) && types.IsPointer(i.Operand(0).Type()) && !irx.IsZero(i.Operand(0))
	case op.Select:
		return s.isGeneric(i.Type())
	case op.Phi:
		return s.isGeneric(i.Type()) && (!i.Func().MayHave(op.CatchSwitch) || edit.AfterDef(i.Func(), i) != nil)
	}
	return false
}

func (s *inference) raise(v edit.Def, by origin) {
	if o := &s.origins[v.ID()]; by&^*o != 0 {
		*o |= by
		s.work = append(s.work, v)
	}
}

// propagate passes origins on until none grows, and tells of each other user whose operand's did.
func (s *inference) propagate(reached func(user *edit.Inst)) {
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		for use := range v.Uses() {
			if user := use.User(); s.derives(user) {
				s.raise(user, s.origins[v.ID()])
			} else {
				reached(user)
			}
		}
	}
}

// originOf returns the origin of a value as it was when the inference ran. What
// was no generic pointer has none.
func (s *inference) originOf(v edit.Value) origin {
	switch v := v.(type) {
	case *edit.Inst:
		if v.ID() < len(s.origins) {
			return s.origins[v.ID()]
		}
	case *edit.Param:
		return s.origins[v.ID()]
	}
	if !s.isGeneric(v.Type()) {
		return 0
	}
	return s.evident(v)
}
