package edit

import (
	"slices"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// SameOperation reports whether two instructions do the same thing to their
// operands, apart from flags, alignment and metadata. It is false for the rarer kinds of instruction.
func (i *Inst) SameOperation(j *Inst) bool {
	if i.op != j.op || i.pred != j.pred || len(i.operands) != len(j.operands) || !irx.Equal(i.typ, j.typ) {
		return false
	}
	for n := range i.operands {
		if x, y := i.Operand(n), j.Operand(n); x != y && !irx.Equal(x.Type(), y.Type()) {
			return false
		}
	}
	switch i.op {
	case op.GEP:
		return irx.Equal(i.ElemType(), j.ElemType())
	case op.ExtractValue, op.InsertValue:
		return slices.Equal(i.Indices(), j.Indices())
	case op.Load, op.Store:
		return i.IsSimple() && j.IsSimple()
	case op.Call:
		return i.Direct() != nil && i.Direct() == j.Direct() && sameCall(i, j)
	}
	return i.op.IsPure()
}

func sameCall(i, j *Inst) bool {
	if i.HasBundles() || j.HasBundles() || i.IsMustTail() || j.IsMustTail() {
		return false
	}
	a := i.shell().(*ir.InstCall)
	b := j.shell().(*ir.InstCall)
	if a == b {
		return true
	}
	for n := range a.Args {
		_, ours := i.site().Arg(n)
		_, theirs := j.site().Arg(n)
		if !slices.Equal(ours, theirs) {
			return false
		}
	}
	return a.Tail == b.Tail && a.CallingConv == b.CallingConv &&
		slices.Equal(a.ReturnAttrs, b.ReturnAttrs) && slices.Equal(a.FuncAttrs, b.FuncAttrs)
}

// Identical is SameOperation for instructions that have the same operands too.
func (i *Inst) Identical(j *Inst) bool {
	if i.op != j.op || len(i.operands) != len(j.operands) {
		return false
	}
	for n := range i.operands {
		if !irx.Same(i.Operand(n), j.Operand(n)) {
			return false
		}
	}
	return i.SameOperation(j) && slices.Equal(i.Targets(), j.Targets())
}

// Intersect leaves i only the flags, alignment and metadata that hold for
// another instruction too, so that it can do the work of both.
func (i *Inst) Intersect(other *Inst) {
	i.SetFlags(i.flags & other.flags)
	if i.AddressUse() != nil && other.Align() < i.Align() {
		i.SetAlign(other.Align())
	}
	for _, attachment := range i.Attachments() {
		if attachment.Name != "dbg" && other.Attachment(attachment.Name) != attachment.Node {
			i.SetAttachment(attachment.Name, nil)
		}
	}
}

// PoisoningMetadata lists the kinds that make a load poison if its value is not as they say.
var PoisoningMetadata = []string{"range", "nonnull", "align", "nofpclass"}

// CopyAttachments gives i the named kinds of metadata that another instruction has.
func (i *Inst) CopyAttachments(from *Inst, names ...string) {
	for _, attachment := range from.Attachments() {
		if slices.Contains(names, attachment.Name) {
			i.SetAttachment(attachment.Name, attachment.Node)
		}
	}
}

// SwapOperands exchanges the two operands of a commutative operation or a compare, which keeps its meaning.
func (i *Inst) SwapOperands() {
	x, y := i.Operand(0), i.Operand(1)
	i.SetOperand(0, y)
	i.SetOperand(1, x)
	i.pred = i.pred.Swapped()
}
