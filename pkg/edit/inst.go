package edit

import (
	"iter"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Inst is an instruction. Its operands are in the order of irx.View.
type Inst struct {
	op     op.Code
	pred   op.Pred
	flags  op.Flags
	align  alignment
	debug  bool
	marked bool // scratch for usersIn

	next, prev *Inst
	block      *Block // nil once erased
	operands   []Use
	def
	typ     types.Type
	elem    types.Type // of a getelementptr or alloca
	name    string
	md      ir.Metadata // shared with others, so replaced and never written into
	targets *targets
	detail  *detail
	order   uint64
	room    [2]Use // the operands of most instructions
}

// targets is apart from Inst because few instructions have any.
type targets struct {
	list []*Block
	room [2]*Block
}

func newTargets(capacity int) *targets {
	t := &targets{}
	t.list = slices.Grow(t.room[:0], capacity)
	return t
}

// As returns v if it is an instruction with one of the opcodes, and otherwise nil.
func As(v Value, codes ...op.Code) *Inst {
	if i, ok := v.(*Inst); ok && i != nil {
		for _, code := range codes {
			if i.op == code {
				return i
			}
		}
	}
	return nil
}

// Op returns the opcode.
func (i *Inst) Op() op.Code { return i.op }

// IsPhi reports whether i is a phi.
func (i *Inst) IsPhi() bool { return i.op == op.Phi }

// Type implements value.Value. It is void for an instruction with no result.
func (i *Inst) Type() types.Type { return i.typ }

func (i *Inst) changed() {
	if i.block == nil {
		return
	}
	f := i.block.fn
	f.edits++
	if f.watcher != nil && !i.debug {
		f.watcher(i)
	}
}

// Block returns the block of the instruction, or nil if it is erased.
func (i *Inst) Block() *Block { return i.block }

// Func returns the function of the instruction.
func (i *Inst) Func() *Func { return i.block.fn }

// IsErased reports whether the instruction has been erased. It then still has
// its opcode, operands and metadata, to be read.
func (i *Inst) IsErased() bool { return i.block == nil }

// Next returns the following instruction of the block, or nil.
func (i *Inst) Next() *Inst { return i.next.orNext() }

func (i *Inst) orNext() *Inst {
	for i != nil && i.debug {
		i = i.next
	}
	return i
}

// Prev returns the preceding instruction of the block, or nil.
func (i *Inst) Prev() *Inst { return i.prev.orPrev() }

func (i *Inst) orPrev() *Inst {
	for i != nil && i.debug {
		i = i.prev
	}
	return i
}

// Precedes reports, in constant time, whether i stands before another instruction of its block.
func (i *Inst) Precedes(other *Inst) bool { return i.order < other.order }

// Name returns the name of the result, or "".
func (i *Inst) Name() string { return i.name }

// SetName names the result, with a number added if the name is taken.
func (i *Inst) SetName(name string) {
	if !types.IsVoid(i.typ) {
		i.Func().rename(&i.name, name)
	}
}

// TakeName moves the name of another instruction to this one.
func (i *Inst) TakeName(from *Inst) {
	name := from.Name()
	if !from.IsErased() {
		from.SetName("")
	}
	i.SetName(name)
}

// Flags returns the flags.
func (i *Inst) Flags() op.Flags { return i.flags }

// SetFlags replaces the flags by those of the given ones that i can carry.
func (i *Inst) SetFlags(flags op.Flags) {
	flags &= i.op.Flags()
	if i.op != op.FCmp && !irx.TakesFastMath(i.typ) {
		flags &^= op.Fast
	}
	if flags != i.flags {
		i.flags = flags
		i.changed()
	}
}

// Pred returns the predicate of a compare.
func (i *Inst) Pred() op.Pred { return i.pred }

// SetPred replaces the predicate of a compare.
func (i *Inst) SetPred(pred op.Pred) {
	i.pred = pred
	i.changed()
}

// SetType changes the type of the result. The caller sees to operands and users.
func (i *Inst) SetType(t types.Type) {
	i.typ = t
	if i.detail != nil {
		shell := i.Mutable()
		irx.SetType(shell, t)
		i.setShell(shell, i.Func().Module)
	}
	i.changed()
}

// NumOperands counts the operands.
func (i *Inst) NumOperands() int { return len(i.operands) }

// Operand returns operand n.
func (i *Inst) Operand(n int) Value { return i.operands[n].value }

// Use returns operand n as a use.
func (i *Inst) Use(n int) *Use { return &i.operands[n] }

// Operands yields the operands and their positions.
func (i *Inst) Operands() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for n := range i.operands {
			if !yield(n, i.operands[n].value) {
				return
			}
		}
	}
}

// OperandList returns a copy of the operands from position first up to end.
func (i *Inst) OperandList(first, end int) []Value {
	list := make([]Value, 0, end-first)
	for n := first; n < end; n++ {
		list = append(list, i.operands[n].value)
	}
	return list
}

// SetOperand replaces operand n.
func (i *Inst) SetOperand(n int, v Value) { i.operands[n].Set(v) }

// ReplaceOperand replaces every operand that is old.
func (i *Inst) ReplaceOperand(old, with Value) {
	for n := range i.operands {
		if i.operands[n].value == old {
			i.SetOperand(n, with)
		}
	}
}

// Attachments returns the metadata of the instruction, not to be written into.
func (i *Inst) Attachments() ir.Metadata { return irx.Attachments(i.md) }

// Attachment returns the node attached under a name such as "tbaa", or nil.
func (i *Inst) Attachment(name string) metadata.MDNode { return irx.Attachment(i.md, name) }

// SetAttachment attaches a node under a name, or removes that name if node is nil.
func (i *Inst) SetAttachment(name string, node metadata.MDNode) {
	if i.Attachment(name) != node {
		irx.SetAttachment(&i.md, name, node)
		i.changed()
	}
}

// KeepAttachments removes all metadata but the debug location and the named kinds.
func (i *Inst) KeepAttachments(names ...string) {
	for _, attachment := range i.Attachments() {
		if attachment.Name != "dbg" && !slices.Contains(names, attachment.Name) {
			i.SetAttachment(attachment.Name, nil)
		}
	}
}

// DebugLoc returns the debug location, or nil.
func (i *Inst) DebugLoc() metadata.MDNode { return i.Attachment("dbg") }

// located returns a list that holds only the debug location, if there is one.
func (i *Inst) located() ir.Metadata {
	for n, attachment := range i.md {
		if attachment.Name == "dbg" {
			return i.md[n : n+1 : n+1]
		}
	}
	return nil
}

// addOperand appends an operand.
func (i *Inst) addOperand(v Value) {
	if n := len(i.operands); n == cap(i.operands) { // uses are linked by address, so move them with care
		old := i.operands
		i.operands = make([]Use, n, 2*n+2)
		for k := range old {
			old[k].detach()
			i.operands[k].user = i
			i.operands[k].attach(old[k].value)
		}
	}
	i.operands = append(i.operands, Use{user: i})
	i.SetOperand(len(i.operands)-1, v)
}

// removeOperandsIf removes the chosen operands in one sweep. The others keep their order.
func (i *Inst) removeOperandsIf(chosen func(n int) bool) {
	kept := 0
	for n := range i.operands {
		v := i.Operand(n)
		i.operands[n].detach()
		if !chosen(n) {
			i.operands[kept].attach(v)
			kept++
		}
	}
	i.operands = i.operands[:kept]
	i.changed()
}
