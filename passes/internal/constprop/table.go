package constprop

import (
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

const wordBytes = 4

func isWord(t types.Type) bool { return irx.IsInt(t, 32) || irx.Equal(t, types.Float) }

// tableOf returns v and the type of the array if v is the address of an element in an array of words.
func tableOf(v edit.Value) (*edit.Inst, *types.ArrayType) {
	gep := edit.As(v, op.GEP)
	if gep == nil || gep.NumOperands() != 3 || !irx.IsZero(gep.Operand(1)) || !types.IsPointer(gep.Type()) {
		return nil, nil
	}
	if table, ok := gep.ElemType().(*types.ArrayType); ok && isWord(table.ElemType) {
		return gep, table
	}
	return nil, nil
}

var clampIndex = &pass.Rule{
	Name:     "clamp-index",
	Identity: "load table[i] => load table[i >= N ? Z : i]",
	When: "The table is an array of N i32 or float, at a constant offset from the address that IGC's metadata gives " +
		"the buffer. Z is the index of a zero in it, from the same metadata. The first index must be 0. Users of the " +
		"address other than loads keep the old one. The table is the whole buffer, so " +
		"that no read outside it had a meaning.",
	Relaxed: "Also takes a table that is part of the buffer, so that a read which strays into its neighbour gives zero.",
	On:      []op.Code{op.GEP},
	Apply: func(c *pass.Context, i *edit.Inst) bool {
		buffer := icb{c.Target.IGC}
		gep, table := tableOf(i)
		if gep == nil || buffer.addressRegister() < 0 {
			return false
		}
		at := placeOf(gep.Func(), gep.Operand(0))
		index := gep.Operand(2)
		loads := slices.DeleteFunc(gep.Users(), func(user *edit.Inst) bool { return user.Op() != op.Load })
		if len(loads) == 0 || !at.isInRegister(buffer.addressRegister()) {
			return false
		}
		isWhole := at.offset == 0 && len(buffer.ICB) > 0 && c.Target.AllocSize(table) == int64(len(buffer.ICB))
		if !isWhole && !c.Relaxed {
			return false
		}
		width := irx.ScalarBits(index.Type())
		length := arith.Uint(width, table.Len)
		zero := arith.Sint(width, int64(buffer.ofTable("zeroIdxs", at.offset, 0)))
		if !length.Is(table.Len) || length.IsNegative() || bits.Of(index).Max().CmpUnsigned(length) < 0 {
			return false
		}
		b := edit.Before(gep)
		if !c.Relaxed && !gep.Flags().Has(op.InBounds) {
			space, _ := irx.Space(gep.Type())
			index = wrapped(b, index, c.Target.IndexBits(space))
		}
		isOutside := b.Compare(op.UGE, index, irx.FromBits(index.Type(), length))
		index = b.Select(isOutside, irx.FromBits(index.Type(), zero), index)
		clamped := b.Copy(gep, nil)
		clamped.SetOperand(2, index)
		for _, load := range loads {
			load.SetOperand(0, clamped)
		}
		edit.EraseIfDead(gep)
		return true
	},
}

var inlineTable = &pass.Rule{
	Name:     "inline-table",
	Identity: "load table[i] => i < N ? <the N words of the buffer>[i] : 0",
	When: "The buffer is no larger than the regkey MaxImmConstantSizePushed. The load is a simple one of i32 or " +
		"float, by an aligned byte offset into the buffer's slot or by an index " +
		"into an array of words whose own offset is constant.",
	Relaxed: "Takes only the words of the one table and leaves out the compare, so " +
		"that a read outside the table gives poison.",
	On: []op.Code{op.Load},
	Rewrite: func(c *pass.Context, load *edit.Inst) edit.Value {
		buffer := icb{c.Target.IGC}
		t := load.Type()
		if n := len(buffer.ICB); n == 0 || n > c.Regkeys.Int(target.MaxImmConstantSizePushed) ||
			!load.IsSimple() || !isWord(t) {
			return nil
		}
		access, ok := buffer.accessOf(load)
		if !ok || access.table%wordBytes != 0 || access.table < 0 || access.table >= int64(len(buffer.ICB)) {
			return nil
		}
		first := int64(0)
		size := len(buffer.ICB)
		if c.Relaxed {
			first = access.table
			size = buffer.ofTable("sizes", access.table, size-int(access.table))
		}
		words := buffer.words(load.Func(), t, first, size/wordBytes)
		if words == nil || !c.Target.AllowsType(words.Type()) {
			return nil
		}
		b := edit.Before(load)
		index := access.word(c, b, (access.table-first)/wordBytes)
		word := b.ExtractElement(words, index)
		if c.Relaxed {
			return word
		}
		return b.Select(b.Compare(op.ULT, index, irx.Int(index.Type(), int64(irx.Lanes(words.Type())))), word, irx.Zero(t))
	},
}

// tableAccess is a read at a variable index from the table that starts at an offset in the buffer.
type tableAccess struct {
	table            int64
	index            edit.Value
	width            int // of the arithmetic on the address
	inBytes, mayWrap bool
}

// word builds the number of the word that is read, given how many words precede the table.
func (a tableAccess) word(c *pass.Context, b *edit.Builder, skipped int64) edit.Value {
	index, extension := a.index, op.SExt
	if a.inBytes {
		extension = op.ZExt
	}
	index = b.Resize(extension, index, irx.IntType(min(max(irx.ScalarBits(index.Type()), 32), a.width)))
	if a.inBytes {
		return b.BinaryInt(op.LShr, index, 2)
	}
	if skipped != 0 {
		index = b.BinaryInt(op.Add, index, skipped)
	}
	if a.mayWrap && !c.Relaxed {
		return wrapped(b, index, a.width)
	}
	return index
}

// wrapped clears the bits of an index that are lost when it is scaled to bytes in so many bits.
func wrapped(b *edit.Builder, index edit.Value, addressBits int) edit.Value {
	width := irx.ScalarBits(index.Type())
	kept := addressBits - 2
	if width <= kept {
		return index
	}
	return b.Binary(op.And, index, irx.FromBits(index.Type(), arith.LowMask(width, kept)))
}

func (b icb) accessOf(load *edit.Inst) (tableAccess, bool) {
	register := b.addressRegister()
	layout := load.Func().Module.Target
	space, _ := irx.Space(load.Address().Type())
	if layout.IndexBits(space) < 16 { // too few to count the lanes
		return tableAccess{}, false
	}
	if cast := edit.As(load.Address(), op.IntToPtr); cast != nil {
		offset := cast.Operand(0)
		isAligned := load.Align() >= wordBytes || bits.Of(offset).TrailingZeros() >= 2
		return tableAccess{index: offset, width: layout.PointerBits(space), inBytes: true},
			register < 0 && b.hasSpace(space) && isAligned
	}
	gep, _ := tableOf(load.Address())
	if gep == nil {
		return tableAccess{}, false
	}
	at := placeOf(gep.Func(), gep.Operand(0))
	return tableAccess{
			table: at.offset, index: gep.Operand(2), width: layout.IndexBits(space), mayWrap: !gep.Flags().Has(op.InBounds),
		},
		register < 0 && b.isInSlot(at) || at.isInRegister(register) && layout.Family.Memory(space) == target.Constant
}

// words returns some words from an offset on as a vector, or nil.
func (b icb) words(f *edit.Func, word types.Type, offset int64, count int) constant.Constant {
	if count <= 0 || count > maxLanes {
		return nil
	}
	words := make([]constant.Constant, count)
	for n := range words {
		words[n] = b.read(f, word, offset+int64(n)*wordBytes)
		if words[n] == nil {
			return nil
		}
	}
	return irx.Aggregate(irx.VectorType(count, word), words)
}
