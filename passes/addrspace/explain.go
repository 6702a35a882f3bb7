package addrspace

import (
	"fmt"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

// explain says for each generic access in f why it is.
func explain(c *pass.Context, f *edit.Func) {
	s := infer(f)
	culprits := s.culprits(f)
	for i := range f.Insts() {
		var pointers []edit.Value
		if i.AddressUse() != nil {
			pointers = append(pointers, i.Address())
		} else if row := i.KnownAndFitting(); row.IsTransfer() || row.IsIBCopy() {
			pointers = i.OperandList(0, 2)
		}
		for _, pointer := range pointers {
			if s.isGeneric(pointer.Type()) {
				c.Missed(narrowAccess, i, "%s stays generic: %s", pass.Describe(i), s.reason(f, pointer, culprits))
			}
		}
	}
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

func (s *inference) reason(f *edit.Func, pointer edit.Value, culprits map[edit.Value]edit.Value) string {
	o := s.originOf(pointer) &^ outOfBounds
	if s.isNamed(o) {
		return fmt.Sprintf("%s memory has no access of this kind", o&^null)
	}
	if o&anywhere == 0 && o&^undefined != 0 {
		return fmt.Sprintf("the pointer may be %s", o)
	}
	switch culprit := culprits[pointer].(type) {
	case *edit.Param:
		return fmt.Sprintf("the pointer comes from parameter %d, %s", culprit.Index()+1, whyUnknown(f, culprit))
	case *edit.Inst:
		what := pass.Describe(culprit)
		switch culprit.Op() {
		case op.Load:
			return "the pointer was read from memory by " + what
		case op.Alloca:
			return "on this target the stack is generic, as in " + what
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
		return "and other modules may call this function"
	}
	return "and not every caller is known to pass the same space"
}
