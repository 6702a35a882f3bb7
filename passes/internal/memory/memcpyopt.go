package memory

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var memCpyOptPass = &pass.Pass{
	Name:      "memcpyopt",
	Doc:       "Copies from where the bytes first were, so that the copies in between can go.",
	Rules:     []*pass.Rule{readConstantInPlace, copyFromSource},
	Func:      shortenCopies,
	Only:      []op.Code{op.Call},
	Converges: true,
}

var (
	copyFromSource = &pass.Rule{
		Name:     "copy-from-source",
		Identity: "memcpy(b, a); memcpy(c, b) => memcpy(b, a); memcpy(c, a); and so after a memset",
		When:     "Both are in one block, nothing in between writes a or b, and c is apart from a.",
	}
	readConstantInPlace = &pass.Rule{
		Name:     "read-constant-in-place",
		Identity: "memcpy(variable, constant); load variable => load constant",
		When: "Nothing else writes the stack variable or keeps its address. The constant is in the same space, and " +
			"as large and aligned.",
	}
)

func shortenCopies(c *pass.Context, f *edit.Func) {
	var aliases *alias.Analysis
	for i := range f.Insts() {
		transfer, ok := pun.TransferOf(i)
		if !ok || transfer.IsFill || transfer.Size <= 0 || !i.Block().IsReachable() {
			continue
		}
		if readInPlace(c, transfer) {
			aliases = nil
			continue
		}
		if aliases == nil {
			aliases = alias.NewNumbered(f)
		}
		shorten(c, aliases, transfer)
	}
}

func shorten(c *pass.Context, aliases *alias.Analysis, second pun.Transfer) {
	if second.Known() == known.MemCpyInline { // a plain copy or fill may become a call
		return
	}
	const reach = 32
	read := aliases.At(second.Operand(1), second.Size)
	var writers []*edit.Inst
	i := second.Prev()
	for n := 0; n < reach && i != nil && !aliases.MayWrite(i, &read); n++ {
		if i.Effects().Any(known.Writes | known.Synchronizes) {
			writers = append(writers, i)
		}
		i = i.Prev()
	}
	if i == nil {
		return
	}
	first, ok := pun.TransferOf(i)
	if !ok {
		return
	}
	filled := aliases.At(first.Operand(0), first.Size)
	offset, ok := covers(&filled, &read)
	if !ok {
		return
	}
	b := edit.Before(second.Inst)
	if first.IsFill {
		if c.Begin(copyFromSource, second.Inst) {
			pun.Fill(b, second.Operand(0), first.Operand(1), second.Operand(2), second.ArgAlign(0))
			second.Erase()
		}
		return
	}
	original := aliases.At(first.Operand(1), first.Size)
	written := aliases.At(second.Operand(0), second.Size)
	if aliases.Overlap(&original, &written) || aliases.Overlap(&original, &filled) || c.Target.HasTypedMemory() ||
		slices.ContainsFunc(writers, func(w *edit.Inst) bool { return aliases.MayWrite(w, &original) }) ||
		!c.Begin(copyFromSource, second.Inst) {
		return
	}
	from := pun.Offset(b, first.Operand(1), offset)
	pun.Copy(b, second.Operand(0), from, second.Size, second.ArgAlign(0), target.AlignAt(first.ArgAlign(1), offset))
	second.Erase()
}

func readInPlace(c *pass.Context, transfer pun.Transfer) bool {
	f := transfer.Func()
	to, toOffset := address.Fixed(f, transfer.Operand(0))
	from, fromOffset := address.Fixed(f, transfer.Operand(1))
	alloca := edit.As(to, op.Alloca)
	global, ok := from.(*ir.Global)
	if alloca == nil || !ok || toOffset != 0 || fromOffset != 0 || alloca.NumOperands() > 0 ||
		!simplify.HasFinalValue(f.Module.IR, global) ||
		!irx.CanCast(op.BitCast, global.Type(), alloca.Type()) || global.TLSModel != enum.TLSModelNone ||
		!address.IsDereferenceable(f, global, c.Target.AllocSize(alloca.ElemType()), alloca.Align()) {
		return false
	}
	markers, ok := onlyRead(alloca, transfer.Inst)
	if !ok || !c.Begin(readConstantInPlace, transfer.Inst) {
		return false
	}
	for _, marker := range markers {
		marker.Erase()
	}
	alloca.Replace(edit.Before(alloca).BitCast(global, alloca.Type()))
	transfer.Erase()
	return true
}

// onlyRead reports whether one transfer is all that writes a variable or
// sees its address. It returns its lifetime markers.
func onlyRead(alloca, writer *edit.Inst) (markers []*edit.Inst, ok bool) {
	pointers := []*edit.Inst{alloca}
	for n := 0; n < len(pointers); n++ {
		for use := range pointers[n].Uses() {
			user := use.User()
			transfer, isTransfer := pun.TransferOf(user)
			switch {
			case user.Op() == op.GEP || user.Op() == op.BitCast:
				pointers = append(pointers, user)
			case user.Known().IsLifetime():
				markers = append(markers, user)
			case user == writer, user.Op() == op.Load && user.IsSimple(), isTransfer && !transfer.IsFill && use.Index() == 1:
			default:
				return nil, false
			}
		}
	}
	return markers, true
}
