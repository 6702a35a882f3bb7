package addrspace

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var assumePass = &pass.Pass{
	Name: "assume-address-spaces",
	Doc: "Writes down, as a pair of casts, what AMD's and NVIDIA's back ends take for granted within one function, " +
		"so that the passes after it can carry that into the functions it calls. IGC has no such pass.",
	Rules: []*pass.Rule{kernelArgument, stackPointer},
	Func:  assume,
	Concerns: func(f *edit.Func) bool {
		t := f.Module.Target
		return t.Family.ArgumentsAreGlobal() && (t.HasKernelConvention(f.IR) || f.MayHave(op.Alloca))
	},
}

var (
	kernelArgument = &pass.Rule{
		Name:     "kernel-argument",
		Identity: "generic argument p of a kernel => generic (global p)",
		When: "The target is AMD or NVIDIA, and the pointer is accessed or passed on. On NVIDIA plain accesses are " +
			"no reason: the back end finds those itself, and an earlier rewrite only upsets its use of registers.",
	}
	stackPointer = &pass.Rule{
		Name:     "stack-pointer",
		Identity: "generic p = alloca => generic (private p)",
		When:     "The stack is generic, as on NVIDIA, and the pointer goes to a function of the module.",
	}
)

func assume(c *pass.Context, f *edit.Func) {
	s := spacesOf(f)
	if c.Target.HasKernelConvention(f.IR) {
		for _, p := range slices.Backward(f.Params) { // each pair of casts goes first in the body
			if s.takesAnySpace(f, p) && s.isWorthPinning(f, p) && c.BeginIn(kernelArgument, f) {
				s.pin(f, p, target.Global)
			}
		}
	}
	if s.Memory(c.Target.AllocaSpace) != target.Generic || !f.MayHave(op.Call) {
		return
	}
	for _, alloca := range f.Find(op.Alloca) {
		if s.isGeneric(alloca.Type()) && s.reaches(alloca, isPassedOn) && c.Begin(stackPointer, alloca) {
			s.pin(f, alloca, target.Private)
		}
	}
}

// reaches reports whether some use of a generic pointer, or of one that derives from it, passes a test.
func (s spaces) reaches(pointer edit.Def, test func(*edit.Use) bool) bool {
	seen := map[*edit.Inst]bool{}
	for work := []edit.Def{pointer}; len(work) > 0; work = work[1:] {
		for use := range work[0].Uses() {
			if test(use) {
				return true
			}
			if user := use.User(); s.derives(user) && !seen[user] {
				seen[user] = true
				work = append(work, user)
			}
		}
	}
	return false
}

// isWorthPinning reports whether writing down the space of a pointer may gain more than the back end would alone.
func (s spaces) isWorthPinning(f *edit.Func, pointer edit.Def) bool {
	if _, isParam := pointer.(*edit.Param); !isParam || !s.FollowsArguments() || !isOwnedByBackEnd(f, pointer) {
		return s.reaches(pointer, isHelpedBySpace)
	}
	return s.reaches(pointer, func(use *edit.Use) bool {
		user := use.User()
		if s.derives(user) {
			return alias.Underlying(user) != pointer // it meets another pointer
		}
		return use != user.AddressUse() && isHelpedBySpace(use)
	})
}

// isHelpedBySpace reports whether a use of a pointer may get cheaper, here or elsewhere, once its space is known.
func isHelpedBySpace(use *edit.Use) bool {
	user := use.User()
	return use == user.AddressUse() || user.Op() == op.Ret || user.Known() != nil || isPassedOn(use)
}

// isPassedOn reports whether a pointer goes, as a pointer, to a function with a body.
func isPassedOn(use *edit.Use) bool {
	call := use.User()
	has := func(name string) bool { return call.ArgHasAttr(use.Index(), name) }
	return call.Direct() != nil && call.Func().Module.Defines(call.Direct()) && !slices.ContainsFunc(stackBound, has)
}

// pin leads the uses of a generic pointer through a cast to the memory that it is known to lie in, and a cast back.
func (s spaces) pin(f *edit.Func, pointer edit.Def, memory target.Memory) {
	uses := slices.Collect(pointer.Uses())
	space, _ := s.Space(memory)
	b := afterDef(f, pointer)
	generic := s.toGeneric(b, castTo(b, pointer, space))
	allowCast(f, space)
	for _, use := range uses {
		if !use.User().Known().IsLifetime() { // which must name the alloca itself
			use.Set(generic)
		}
	}
}

func castTo(b *edit.Builder, pointer edit.Value, space types.AddrSpace) edit.Value {
	return b.Cast(op.AddrSpaceCast, pointer, irx.WithSpace(pointer.Type(), space))
}
