package private

import (
	"strconv"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var chunkPass = &pass.Pass{
	Name: "chunk-transfers",
	Doc: "Cuts a long memset or memcpy into pieces that the back end does with whole words. LLVM 22 makes a loop " +
		"over single bytes of either from 128 bytes on NVIDIA, and of a memset above 1,024 bytes on AMD. IGC has no such " +
		"pass.",
	Rules: []*pass.Rule{chunkTransfer},
	Only:  []op.Code{op.Call},
	Func:  chunkTransfers,
}

var chunkTransfer = &pass.Rule{
	Name: "chunk-transfer",
	Identity: "memset(p, x, 128) => memset(p, x, 64); memset(p + 64, x, 64), or a loop of such pieces, and so for " +
		"memcpy",
	When: "The length is fixed, and the pointers are aligned to at least two bytes.",
}

const (
	chunkBytes = 64
	// maxUnrolled is the number of pieces above which a loop makes them.
	maxUnrolled = 8
)

func chunkTransfers(c *pass.Context, f *edit.Func) {
	if !c.Target.HasSlowStack() {
		return
	}
	room := c.Target.StackOf(f.IR)
	for _, call := range f.Find(op.Call) {
		var limit int64
		switch call.Known() {
		case known.MemSet:
			limit = room.BytewiseFill
		case known.MemCpy:
			limit = room.BytewiseCopy
		}
		if limit == 0 || lengthOf(call) < limit {
			continue
		}
		isAligned := alignOf(call.Use(0)) > 1 && (isFill(call) || alignOf(call.Use(1)) > 1)
		if isAligned && c.Begin(chunkTransfer, call) {
			chunk(call)
		}
	}
}

func chunk(call *edit.Inst) {
	length := lengthOf(call)
	done := int64(0)
	if length > maxUnrolled*chunkBytes {
		done = length &^ (chunkBytes - 1)
		chunkInLoop(call, done)
	}
	for ; done < length; done += chunkBytes {
		piece(edit.Before(call), call, irx.Int(types.I32, done), min(chunkBytes, length-done))
	}
	call.Erase()
}

// chunkInLoop puts a loop over the first bytes of a transfer in front of it.
func chunkInLoop(call *edit.Inst, bytes int64) {
	arm := call.IfThen(irx.Bool(true), "chunk", "chunk.end") // which leaves allocas in the entry block
	before, body, after := arm.Head, arm.Then, arm.Join
	before.Jump(body)
	offset := body.NewPhi(types.I32)
	b := edit.AtEnd(body).At(call)
	piece(b, call, offset, chunkBytes)
	next := b.With(op.NoWrap).BinaryInt(op.Add, offset, chunkBytes)
	body.Fork(b.Compare(op.ULT, next, irx.Int(types.I32, bytes)), body, after)
	offset.AddIncoming(irx.I32(0), before)
	offset.AddIncoming(next, body)
}

// piece builds part of a transfer, at a multiple of chunkBytes.
func piece(b *edit.Builder, call *edit.Inst, offset edit.Value, length int64) {
	args := call.Args()
	args[2] = irx.Int(args[2].Type(), length)
	_, sides := call.Known().Addresses()
	for n := range sides {
		args[n] = byteOffset(b, args[n], offset)
	}
	part := b.Call(call.Direct())
	for n, arg := range args {
		if n >= sides {
			part.AddArg(arg)
			continue
		}
		align := target.AlignAt(alignOf(call.Use(n)), chunkBytes)
		part.AddArg(arg, irx.Attr{Name: "align", Args: strconv.FormatInt(align, 10)})
	}
}
