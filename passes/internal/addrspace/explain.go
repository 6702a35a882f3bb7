package addrspace

import (
	"cmp"
	"fmt"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

// explain says for each generic access in f why it is.
func explain(c *pass.Context, f *edit.Func) {
	s := spacesOf(f).infer(f)
	culprits := s.culprits(f)
	for i := range f.Insts() {
		for _, use := range addressesOf(i) {
			pointer := use.Value()
			if s.MemoryOf(pointer.Type()) == target.Generic && !isOwnedByBackEnd(f, pointer) {
				c.Missed(narrowAccess, i, "%s stays generic: %s", pass.Describe(i), s.reason(i, pointer, culprits))
			}
		}
	}
}

// isOwnedByBackEnd reports whether a pointer is generic only in the IR: NVIDIA's allocas, variables,
// by-value arguments and kernel arguments are.
func isOwnedByBackEnd(f *edit.Func, pointer edit.Value) bool {
	s := spacesOf(f)
	base := alias.Underlying(pointer)
	if !s.FollowsArguments() || !s.isGeneric(base.Type()) {
		return false
	}
	switch base := base.(type) {
	case *edit.Param:
		return f.Module.Target.MemoryOfParam(f.IR, base.IR) != target.Generic
	case *ir.Global:
		return true
	}
	return edit.As(base, op.Alloca) != nil
}

// explainUnknownTarget tells of the first cast in f, if it is for want of a target that none is followed.
func explainUnknownTarget(c *pass.Context, f *edit.Func) {
	if c.Target.Family != target.UnknownFamily || !c.WantsMissed() {
		return
	}
	if casts := f.Find(op.AddrSpaceCast); len(casts) > 0 {
		c.Missed(narrowPointers, casts[0], "no space counts as generic, since %s", target.NoFamily)
	}
}

// culprits maps each pointer that may point anywhere to a value that makes it so.
func (s *inference) culprits(f *edit.Func) map[edit.Value]edit.Value {
	culprits := map[edit.Value]edit.Value{}
	var work []edit.Def
	blame := func(v edit.Def, culprit edit.Value) {
		if culprits[v] == nil && s.originOf(v)&anywhere != 0 {
			culprits[v] = culprit
			work = append(work, v)
		}
	}
	for _, p := range f.Params {
		blame(p, p)
	}
	for i := range f.Insts() {
		if !s.derives(i) {
			blame(i, i)
		}
	}
	for n := 0; n < len(work); n++ {
		for use := range work[n].Uses() {
			if s.derives(use.User()) {
				blame(use.User(), culprits[work[n]])
			}
		}
	}
	return culprits
}

func (s *inference) reason(access *edit.Inst, pointer edit.Value, culprits map[edit.Value]edit.Value) string {
	if !s.isGeneric(pointer.Type()) {
		return "its lanes are not known to lie in one space"
	}
	o := s.originOf(pointer) &^ outOfBounds
	if s.isNamed(o) && access.IsVolatile() {
		return "a volatile access must keep its space; name that in the pointer's type, or use a relaxed atomic"
	}
	if s.isNamed(o) {
		return fmt.Sprintf("%s memory has no access of this kind", o&^null)
	}
	if o&anywhere == 0 && o&^undefined != 0 {
		return fmt.Sprintf("the pointer may be %s; choose between the accesses instead of the pointers", o)
	}
	switch culprit := culprits[pointer].(type) {
	case *edit.Param:
		why := whyUnknown(access.Func(), culprit)
		return fmt.Sprintf("the pointer comes from parameter %d, %s", culprit.Index()+1, why)
	case *edit.Inst:
		what := pass.Describe(culprit)
		if culprit.Op() == op.Load {
			return "the pointer was read from memory by " + what + "; declare it with its address space"
		}
		return "the pointer comes from " + what
	}
	return "the pointer comes from a constant that names no space"
}

func whyUnknown(f *edit.Func, p *edit.Param) string {
	switch {
	case irx.HasAttr(p.IR.Attrs, "byval"):
		return "which is passed by value"
	case f.Module.Target.IsKernel(f.IR):
		return "which the host supplies"
	case !f.IsInternal():
		return "and other modules may call this function; make it static, or pass -whole-program"
	}
	return "and not every caller is known to pass the same space; see the remarks at its calls"
}

// whyEscaped says why the foreign pointers of a launch need not be global, or returns "".
func (t *tracer) whyEscaped() string {
	switch {
	case t.culprit == nil && t.callsUnknown:
		return "other modules may call this function; make it static, or pass -whole-program"
	case t.culprit == nil:
		return ""
	case t.culprit.Op().IsCall() && t.mayMakePointers(t.culprit) && t.graph.Callee(t.culprit) == nil:
		return fmt.Sprintf("%s in @%s runs unknown code; link that in first",
			pass.Describe(t.culprit), t.culprit.Func().Name())
	}
	return fmt.Sprintf("%s in @%s lets a private or local address escape; keep an index there instead",
		pass.Describe(t.culprit), t.culprit.Func().Name())
}

// explainHidden says why the tracer found no one space for a pointer from memory or from an integer.
func (s spaces) explainHidden(c *pass.Context, pointer edit.Def, found *findings) {
	i, isInst := pointer.(*edit.Inst)
	o := found.origins[pointer.ID()] &^ (null | undefined | outOfBounds)
	if !isInst || o == 0 || s.isNamed(o) {
		return
	}
	what := "any memory"
	if o&anywhere == 0 {
		what = o.String() + " memory"
	}
	why := cmp.Or(found.whyEscaped, "the field that it comes from holds several kinds; give each its own")
	c.Missed(tracedPointer, i, "%s may point to %s: %s", pass.Describe(i), what, why)
}
