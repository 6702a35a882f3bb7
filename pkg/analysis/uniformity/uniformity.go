// Package uniformity finds the values that are the same in all lanes of a subgroup.
package uniformity

import (
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// Info describes a function as it was when Of was called. Later values count as varying.
type Info struct{ varying []bool }

// IsUniform reports whether all lanes that compute v together get the same
// result. For a store or a branch it says so of the operands.
func (u *Info) IsUniform(v edit.Value) bool {
	def, ok := v.(edit.Def)
	return !ok || def.ID() < len(u.varying) && !u.varying[def.ID()]
}

type solver struct {
	*Info
	f    *edit.Func
	work []edit.Def
	flow *flow
}

// Of analyzes f. Everything starts out uniform, and variation spreads from its sources.
func Of(f *edit.Func) *Info {
	s := solver{Info: &Info{make([]bool, f.NumValues())}, f: f}
	for _, p := range f.Params {
		if !isUniformParam(f, p) {
			s.mark(p)
		}
	}
	for i := range f.Insts() {
		if isSource(i) {
			s.mark(i)
		}
	}
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		for use := range v.Uses() {
			if s.follows(use.User()) {
				s.mark(use.User())
			}
		}
		if i, ok := v.(*edit.Inst); ok && i.Op() == op.Store {
			s.markVariable(i)
		} else if ok && len(i.Targets()) > 1 && !i.IsPhi() {
			s.diverge(i.Block())
		}
	}
	return s.Info
}

func (s *solver) mark(v edit.Def) {
	if !s.varying[v.ID()] {
		s.varying[v.ID()] = true
		s.work = append(s.work, v)
	}
}

// markVariable marks the alloca that a store writes to, and so all that is read from it.
func (s *solver) markVariable(store *edit.Inst) {
	if store.Op() != op.Store {
		return
	}
	pointer := store.Address()
	for depth := 0; depth < maxDerivations && address.Source(pointer) != nil; depth++ {
		pointer = address.Source(pointer)
	}
	if alloca := edit.As(pointer, op.Alloca); alloca != nil {
		s.mark(alloca)
	}
}

func isUniformParam(f *edit.Func, p *edit.Param) bool {
	// These kinds of hidden parameter are the local IDs. In 2022 they started at 7.
	const firstLocalID, lastLocalID = 7, 10
	t := f.Module.Target
	hidden := t.IGC.Functions[f.IR].ImplicitArgs
	if n := p.Index() - (len(f.Params) - len(hidden)); n >= 0 {
		return hidden[n] < firstLocalID || hidden[n] > lastLocalID || !irx.IsInt(p.Type(), 16)
	}
	return t.IsKernel(f.IR)
}

// isSource reports whether i may vary although its operands do not.
func isSource(i *edit.Inst) bool {
	switch code := i.Op(); {
	case code == op.Alloca:
		return !isPlainVariable(i, maxDerivations)
	case code == op.Load:
		return i.IsAtomic() || i.IsVolatile()
	case code.IsCall():
		row := i.KnownAndFitting()
		return row == nil || row.Uniformity == known.Varying
	default:
		return !code.IsPure() && code != op.Store && !code.IsTerminator()
	}
}

// follows reports whether i varies, now that one of its operands does.
func (s *solver) follows(i *edit.Inst) bool {
	row := i.KnownAndFitting()
	if row != nil && row.Uniformity == known.FollowsValueOrLane {
		return !s.IsUniform(i.Operand(0)) && !s.IsUniform(i.Operand(1))
	}
	if i.Op() == op.Select && irx.IsInt(i.Operand(0).Type(), 1) {
		if condition, ok := irx.IndexOf(i.Operand(0), 2); ok {
			return !s.IsUniform(i.Operand(2 - condition))
		}
	}
	return row == nil || row.Uniformity != known.AlwaysUniform
}

const maxDerivations = 6

// isPlainVariable reports whether a pointer is only loaded from and stored to,
// at most depth derivations away.
func isPlainVariable(pointer *edit.Inst, depth int) bool {
	for use := range pointer.Uses() {
		user := use.User()
		derives := depth > 0 && address.Source(user) == edit.Value(pointer) && isPlainVariable(user, depth-1)
		if !derives && !user.Known().IsLifetime() && (use != user.AddressUse() || !user.IsSimple()) {
			return false
		}
	}
	return true
}
