package addrspace

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var narrowToUnlisted = &pass.Rule{
	Name:     "narrow-to-unlisted",
	Identity: "load (gep (generic p), i) => load (gep p, i), and so for the other narrow- rules and round-trip",
	When: "p is in a space that llopt has no facts about, such as SYCL's 5 and 6. As in IGC, that space shares the " +
		"generic null, and has volatile and atomic loads and stores.",
	Needs: pass.Platform,
}

// mostUnlisted bounds the inferences that one function gets.
const mostUnlisted = 8

// narrowUnlisted narrows the pointers of each unlisted space in turn.
func narrowUnlisted(f *edit.Func, begin func(*pass.Rule, *edit.Inst) bool) {
	if f.Module.Target.Platform == "" || !f.MayHave(op.AddrSpaceCast) {
		return
	}
	var views []spaces
	for _, cast := range f.Find(op.AddrSpaceCast) {
		if view := viewFor(f, cast); view.unlisted != 0 && !slices.Contains(views, view) && len(views) < mostUnlisted {
			views = append(views, view)
		}
	}
	for _, view := range views {
		view.narrow(f, begin)
	}
}

// viewFor returns the spaces of f, or, for the first of some generic pointers that is cast from an unlisted space, a
// view in which that is the only named one.
func viewFor(f *edit.Func, pointers ...edit.Value) spaces {
	s := spacesOf(f)
	t := f.Module.Target
	for _, pointer := range pointers {
		cast := edit.As(pointer, op.AddrSpaceCast)
		if t.Platform == "" || cast == nil || !s.isGeneric(cast.Type()) {
			continue
		}
		if space, _ := irx.Space(cast.Operand(0).Type()); s.Memory(space) == target.Unknown {
			view := spaces{Family: s.Family, unlisted: space}
			if t.IndexBits(space) != t.IndexBits(s.generic()) {
				view.bounded = in(target.Global)
			}
			return view
		}
	}
	return s
}

// Memory and the methods below are those of the family, as the view has it: there an unlisted space stands in for
// global memory, so that an origin needs no bit for it.
func (s spaces) Memory(space types.AddrSpace) target.Memory {
	memory := s.Family.Memory(space)
	switch {
	case s.unlisted == 0 || memory == target.Generic:
		return memory
	case space == s.unlisted:
		return target.Global
	}
	return target.Unknown
}

func (s spaces) MemoryOf(t types.Type) target.Memory {
	if space, ok := irx.Space(t); ok {
		return s.Memory(space)
	}
	return target.Unknown
}

func (s spaces) Space(memory target.Memory) (types.AddrSpace, bool) {
	if s.unlisted != 0 && memory == target.Global {
		return s.unlisted, true
	}
	return s.Family.Space(memory)
}

func (s spaces) KeepsNull(space types.AddrSpace) bool {
	if s.unlisted != 0 {
		return space == s.unlisted
	}
	return s.Family.KeepsNull(space)
}

func (s spaces) Takes(space types.AddrSpace, access target.Access) bool {
	if s.unlisted != 0 {
		return access&(target.Atomic|target.AtomicVector|target.Masked) == 0
	}
	return s.Family.Takes(space, access)
}
