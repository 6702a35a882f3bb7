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
	// hasUnbounded says that there is work for markOutOfBounds.
	hasUnbounded bool
}

// infer solves f on its own: parameters and the results of calls may point anywhere.
func (s spaces) infer(f *edit.Func) *inference {
	found := s.seed(f, func(*edit.Param) origin { return anywhere }, func(*edit.Inst) bool { return false })
	found.propagate(func(*edit.Inst) {})
	moves := func(choice *edit.Inst) bool { return movesAll(f) && s.isNamed(found.origins[choice.ID()]) }
	found.markOutOfBounds(f, moves)
	found.propagate(func(*edit.Inst) {})
	return found
}

// seed starts an inference. It is left to the caller to raise the origins of deferred calls, and to mark what is out
// of bounds.
func (s spaces) seed(f *edit.Func, ofParam func(*edit.Param) origin, deferred func(*edit.Inst) bool) *inference {
	found := &inference{spaces: s, origins: make([]origin, f.NumValues())}
	for _, p := range f.Params {
		if s.isGeneric(p.Type()) {
			found.raise(p, ofParam(p))
		}
	}
	for i := range f.Insts() {
		switch {
		case !s.isGeneric(i.Type()):
		case s.derives(i):
			found.hasUnbounded = found.hasUnbounded || s.bounded != 0 && isUnbounded(i)
			for _, operand := range i.Operands() {
				if _, isDef := operand.(edit.Def); !isDef && s.isGeneric(operand.Type()) {
					found.raise(i, s.evident(operand))
				}
			}
		case i.Op() != op.Call || !deferred(i):
			found.raise(i, s.evident(i))
		}
	}
	return found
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
