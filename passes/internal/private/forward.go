package private

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var forwardPass = &pass.Pass{
	Name: "forward-private-copies",
	Doc: "On a GPU, reads from the original where a function copies a table or a record to the stack and then only " +
		"reads the copy. IGC has no such pass.",
	Rules: []*pass.Rule{forwardCopy},
	Func:  forwardCopies,
	Only:  []op.Code{op.Alloca},
}

var forwardCopy = &pass.Rule{
	Name:     "forward-copy",
	Identity: "a = alloca; memcpy(a, p, sizeof a); load a[i] => load p[i]",
	When: "Some index varies, the copy comes before every read, and the original is constant, is an argument passed " +
		"by value that nothing writes, or is not written in between.",
}

func forwardCopies(c *pass.Context, f *edit.Func) {
	if !c.Target.IsGPU() || c.Target.HasTypedMemory() || !c.Target.IsKnown() || !f.MayHave(op.Call) {
		return
	}
	// Each walk between a copy and a read may cross the whole function.
	walks := 32
	for _, w := range webs(f) {
		if w.allocas[0].IsErased() || !w.mayBeIndexed() {
			continue
		}
		w = w.refreshed()
		fill := w.soleCopy(c.Target)
		if fill == nil {
			continue
		}
		reads := slices.DeleteFunc(slices.Clone(w.accesses), writes)
		original := fill.Operand(1)
		isCopied := func(read *edit.Use) bool {
			return read.User().Block().IsReachable() && dom.Of(f).CommonInst(fill, read.User()) == fill
		}
		isEarly := func(read *edit.Use) bool { return !isCopied(read) }
		if !fill.Block().IsReachable() || !willBeNamed(f, original) || slices.ContainsFunc(reads, isEarly) {
			continue
		}
		if !neverChanges(f, original) {
			walks -= len(reads)
			isStale := func(read *edit.Use) bool { return alias.MayWriteBetween(fill, read.User(), original) }
			if walks < 0 || slices.ContainsFunc(reads, isStale) {
				continue
			}
		}
		if c.Begin(forwardCopy, fill) {
			w.rebase(fill, reads)
		}
	}
}

// soleCopy returns the memcpy that fills a lone alloca which is otherwise only loaded from, or nil.
func (w *web) soleCopy(t *target.Target) (fill *edit.Inst) {
	alloca := w.allocas[0]
	if len(w.obstacles) > 0 || len(w.allocas) > 1 || w.whyIrregular(t) != "" {
		return nil
	}
	for _, access := range w.accesses {
		user := access.User()
		if user.Op() == op.Load {
			continue
		}
		if fill != nil || user.Op() != op.Call || isFill(user) || !writes(access) {
			return nil
		}
		fill = user
	}
	if fill == nil || lengthOf(fill) != t.AllocSize(alloca.ElemType()) {
		return nil
	}
	return fill // at any other offset than 0 it would be out of bounds
}

// willBeNamed reports whether the back end can tell the space of a pointer.
func willBeNamed(f *edit.Func, pointer edit.Value) bool {
	t := f.Module.Target
	if memory := t.Family.MemoryOf(pointer.Type()); memory != target.Generic {
		return memory != target.Unknown
	}
	base := address.New(f).Of(pointer).Base
	if p, ok := base.(*edit.Param); ok {
		return t.MemoryOfParam(f.IR, p.IR) != target.Generic
	}
	return base != nil && (irx.IsConstant(base) || t.Family.MemoryOf(base.Type()) != target.Generic)
}

// neverChanges reports whether a pointer leads to a constant, or to an argument passed by value that is only read.
func neverChanges(f *edit.Func, pointer edit.Value) bool {
	location := alias.New(f).At(pointer, alias.Anywhere)
	if location.IsReadOnly() || f.Module.Target.Family.Memory(location.Space) == target.Constant {
		return true
	}
	p, ok := location.Base.(*edit.Param)
	if !ok || !irx.HasAttr(p.IR.Attrs, "byval") {
		return false
	}
	for work := []edit.Def{p}; len(work) > 0; work = work[1:] {
		for use := range work[0].Uses() {
			switch user := use.User(); {
			case address.Source(user) != nil:
				work = append(work, user)
			case user.Op() != op.Load && (lengthOf(user) == 0 || writes(use)):
				return false
			}
		}
	}
	return true
}

// rebase makes the reads of a web read the original, and removes the copy.
func (w *web) rebase(fill *edit.Inst, reads []*edit.Use) {
	l := newLocator(w, func(int) int64 { return 0 })
	for _, read := range reads {
		l.redirect(read.User(), fill.Operand(1), min(alignOf(fill.Use(1)), w.allocas[0].Align()))
	}
	fill.Erase()
	w.erase()
	edit.EraseIfDead(l.built...)
}
