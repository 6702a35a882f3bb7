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
	Doc: "On a GPU, reads from the original where a function copies a table or a record to the stack and then only reads the " +
		"copy. IGC has no such pass.",
	Rules: []*pass.Rule{forwardCopy},
	Func:  forwardCopies,
	Only:  []op.Code{op.Alloca},
}

var forwardCopy = &pass.Rule{
	Name:     "forward-copy",
	Identity: "a = alloca; memcpy(a, p, sizeof a); load a[i] => load p[i]",
	When: "Some index varies, the copy comes before every read, and the original is constant, is an argument passed by value that " +
		"nothing writes, or is not written in between.",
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
		if !fill.Block().IsReachable() || !w.canRebase(c.Target, original) || slices.ContainsFunc(reads, isEarly) {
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
	if w.obstacle != nil || len(w.allocas) > 1 || alloca.NumOperands() > 0 {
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

// canRebase reports whether each pointer of the web has a counterpart in the original.
func (w *web) canRebase(t *target.Target, original edit.Value) bool {
	space, _ := irx.Space(original.Type())
	memory := t.Family.Memory(space)
	if memory == target.Unknown || memory == target.Generic && !willBeNamed(w.allocas[0].Func(), original) {
		return false
	}
	return !slices.ContainsFunc(w.pointers, func(pointer *edit.Inst) bool {
		own, _ := irx.Space(pointer.Type())
		wraps := pointer.Op() == op.GEP && !pointer.Flags().Has(op.InBounds) && t.IndexBits(own) != t.IndexBits(space)
		return wraps || pointer.Op() == op.Phi || pointer.Op() == op.Select || !pointer.Block().IsReachable()
	})
}

// willBeNamed reports whether the back end can tell the space of a generic pointer.
func willBeNamed(f *edit.Func, pointer edit.Value) bool {
	t := f.Module.Target
	base := address.New(f).Of(pointer).Base
	if p, ok := base.(*edit.Param); ok && t.Family.ArgumentsAreGlobal() {
		return t.HasKernelConvention(f.IR) || irx.HasAttr(p.IR.Attrs, "byval")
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

// rebase builds the address of each read anew, from the original, and removes the copy.
func (w *web) rebase(fill *edit.Inst, reads []*edit.Use) {
	original := fill.Operand(1)
	space, _ := irx.Space(original.Type())
	align := min(alignOf(fill.Use(1)), w.allocas[0].Align())
	// A pointer is rebuilt at the later of its own place and the copy, both of which come before its reads.
	tree := dom.Of(fill.Func())
	rebuilt := map[edit.Value]edit.Value{}
	for _, pointer := range w.pointers {
		b := edit.Before(pointer)
		if tree.CommonInst(fill, pointer) != fill {
			b = edit.Before(fill)
		}
		source := rebuilt[address.Source(pointer)]
		switch {
		case pointer.Op() == op.Alloca:
			rebuilt[pointer] = b.BitCast(original, irx.WithSpace(pointer.Type(), space))
		case source == nil || tree.CommonInst(fill, pointer) != fill && tree.CommonInst(fill, pointer) != pointer:
			// It leads to no read.
		case pointer.Op() == op.GEP:
			indices := pointer.OperandList(1, pointer.NumOperands())
			rebuilt[pointer] = b.With(pointer.Flags()&(op.InBounds|op.NUSW)).GEP(pointer.ElemType(), source, indices...)
		default:
			rebuilt[pointer] = b.BitCast(source, irx.WithSpace(pointer.Type(), space))
		}
	}
	for _, read := range reads {
		load := read.User()
		read.Set(rebuilt[read.Value()])
		load.SetAlign(min(load.Align(), align))
		load.KeepAttachments("range", "nonnull", "noundef") // the rest speaks of the copy
	}
	fill.Erase()
	w.erase()
	for _, pointer := range slices.Backward(w.pointers) {
		if unused := rebuilt[pointer]; unused != nil {
			edit.EraseIfDead(unused)
		}
	}
}
