package peephole

import (
	"math"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var widenPrefetch = &pass.Rule{
	Name:     "widen-prefetch",
	Identity: "LSC2DBlockPrefetch(width W, N blocks) => LSC2DBlockPrefetch(width W * N, 1 block)",
	When:     "W and N are constant.",
	Needs:    pass.Platform,
	On:       on(op.Call),
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		const widthArg, blocksArg, limit = 7, 9, 1 << 15
		if !calls(i, known.LSC2DBlockPrefetch) {
			return false
		}
		width, hasWidth := irx.IndexOf(i.Operand(widthArg), limit)
		blocks, hasBlocks := irx.IndexOf(i.Operand(blocksArg), limit)
		if !hasWidth || !hasBlocks || blocks < 2 {
			return false
		}
		i.SetOperand(widthArg, irx.I32(width*blocks))
		i.SetOperand(blocksArg, irx.I32(1))
		return true
	},
}

var texel = irx.VectorType(4, types.Float)

var typedRead = &pass.Rule{
	Name:     "typed-read",
	Identity: "ldptr(x, y, 0, 0, undef, image, dx, dy, dz) => typedread(image, x + dx, y + dy, dz, 0)",
	When: "The regkey UseHDCTypedReadForAllTextures is on, or UseHDCTypedReadForAllTypedBuffers is and y is 0. " +
		"The coordinates are i32, and the result has four lanes of 32 bits.",
	Needs: pass.Platform,
	On:    on(op.Call),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		const x, y, z, level, paired, image, dx, dy, dz = 0, 1, 2, 3, 4, 5, 6, 7, 8
		if !calls(i, known.LdPtr) {
			return nil
		}
		args := i.Args()
		wanted := c.Regkeys.On(target.UseHDCTypedReadForAllTextures) ||
			c.Regkeys.On(target.UseHDCTypedReadForAllTypedBuffers) && irx.IsZero(args[y])
		if !wanted || !irx.IsZero(args[z]) || !irx.IsZero(args[level]) || !irx.IsUndef(args[paired]) ||
			!irx.IsInt(args[x].Type(), 32) || irx.Lanes(i.Type()) != 4 || irx.ScalarBits(i.Type()) != 32 {
			return nil
		}
		b := edit.Before(i)
		read := b.Intrinsic(known.TypedRead, texel, overloadedOn(args[image]),
			args[image], plus(b, args[x], args[dx]), plus(b, args[y], args[dy]), args[dz], args[level])
		return b.BitCast(read, i.Type())
	},
}

var narrowRawLoad = &pass.Rule{
	Name:     "narrow-raw-load",
	Identity: "ldrawvector(buffer, offset)[n] => ldraw(buffer, offset + n * size)",
	When: "The one use reads a constant lane, or shuffles lane 0 into a vector of one. Unlike IGC, llopt leaves a " +
		"volatile load whole, and lowers the alignment to what holds at the new offset.",
	Needs: pass.Platform,
	On:    on(op.Call),
	Apply: func(c *pass.Context, load *edit.Inst) bool {
		read := load.SoleUser()
		if read == nil || !calls(load, known.LdRawVectorIndexed) || read.Operand(0) != edit.Value(load) {
			return false
		}
		buffer := load.Operand(0)
		offset := load.Operand(1)
		volatile := load.Operand(3)
		align := load.Operand(2)
		lane, ok := soleLane(read)
		if !ok || !irx.IsZero(volatile) {
			return false
		}
		element := irx.Scalar(load.Type())
		size := c.Target.AllocSize(element)
		if c.Target.Bits(element) != 8*size {
			return false
		}
		b := edit.Before(load)
		skipped := int64(lane) * size
		if stated, ok := irx.IndexOf(align, math.MaxInt32); ok {
			align = irx.Int(types.I32, target.AlignAt(int64(stated), skipped))
		} else if skipped != 0 {
			return false
		}
		read.Replace(b.Intrinsic(known.LdRawIndexed, read.Type(), overloadedOn(read, buffer),
			buffer, plus(b, offset, irx.Int(types.I32, skipped)), align, volatile))
		load.Erase()
		return true
	},
}

// soleLane returns the one lane of its first operand that an instruction reads.
func soleLane(read *edit.Inst) (int, bool) {
	switch read.Op() {
	case op.ExtractElement:
		return irx.IndexOf(read.Operand(1), irx.Lanes(read.Operand(0).Type()))
	case op.ShuffleVector:
		mask, _ := read.Mask()
		return 0, slices.Equal(mask, []int{0})
	}
	return 0, false
}

var dropSampleBias = &pass.Rule{
	Name:     "drop-sample-bias",
	Identity: "sampleBptr(0.0, ...) => sampleptr(...)",
	Needs:    pass.Platform,
	On:       on(op.Call),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		const paired, texture, sampler = 5, 6, 7
		if !calls(i, known.SampleBPtr) || !match.Is(i.Operand(0), anyZero) {
			return nil
		}
		args := i.Args()[1:]
		overloads := overloadedOn(i, args[0], args[paired], args[texture], args[sampler])
		return edit.Before(i).With(i.Flags()).Intrinsic(known.SamplePtr, i.Type(), overloads, args...)
	},
}

var idleFence = &pass.Rule{
	Name:     "idle-fence",
	Identity: "typedwrite(...); LSCFence(TGM, ...) => typedwrite(...)",
	When: "Nothing in the function can observe typed memory, and IGC's metadata does not call it an ordinary " +
		"function. IGC looks only for typed reads; llopt also keeps the fences for sampler reads, typed atomics, " +
		"barriers and unknown callees.",
	Needs:   pass.Relaxed,
	Relaxed: "Assumes that no caller and no other thread relies on the order of the writes.",
}

func removeIdleFences(c *pass.Context, f *edit.Func) {
	const typedUnit = 2
	if info, listed := c.Target.IGC.Functions[f.IR]; !c.Allows(idleFence) || listed && info.Type != target.KernelFunction {
		return
	}
	var fences []*edit.Inst
	written := false
	for _, call := range f.Find(op.Call, op.Invoke, op.CallBr) {
		switch callee := call.Known(); {
		case callee == known.TypedWrite || callee == known.TypedWriteMS:
			written = true
		case calls(call, known.LSCFence):
			if unit, ok := irx.IntOf(call.Operand(0)); written && ok && unit.Is(typedUnit) {
				fences = append(fences, call)
				written = false
			}
		case observesTypedMemory(call):
			return
		}
	}
	for _, fence := range fences {
		if c.Begin(idleFence, fence) {
			fence.Erase()
		}
	}
}

func observesTypedMemory(call *edit.Inst) bool {
	switch call.Known() {
	case known.TypedRead, known.TypedReadMS, known.LdPtr, known.SamplePtr, known.SampleBPtr:
		return true
	case nil:
		return call.Effects().Any(known.Reads)
	}
	return call.Effects().Any(known.Synchronizes)
}
