package constprop

import (
	"math"
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// maxSteps bounds the way from a pointer back to where it started.
const maxSteps = 16

// place is an address as a constant offset from an origin.
type place struct {
	space types.AddrSpace
	// origin is nil for an address that is just a number.
	origin edit.Value
	offset int64
}

var (
	addsNumber  = match.Add(match.X, match.IntIf(arith.Int.IsInt64, match.C))
	keepsNumber = match.OneOf(match.BitCast(match.X), match.ZExt(match.X), match.Op(op.IntToPtr, match.X))
)

func placeOf(f *edit.Func, pointer edit.Value) (at place) {
	at.space, _ = irx.Space(pointer.Type())
	at.origin, at.offset = address.Fixed(f, pointer)
	if e, ok := irx.ExprOf(at.origin); ok && e.Op == op.IntToPtr {
		at.origin = e.Operands[0]
	}
	hasAdded := false
	for range maxSteps {
		if m, ok := match.Of(at.origin, addsNumber); ok {
			at.origin = m[match.X]
			at.offset += m.Bits(match.C).Int64()
			hasAdded = true
		} else if m, ok := match.Of(at.origin, keepsNumber); ok {
			at.origin = m[match.X]
		} else {
			break
		}
	}
	if hasAdded { // a sum of numbers may wrap in its own type, so it waits to be folded
		return at
	}
	if number, ok := irx.IntOf(at.origin); ok && number.Len() <= 32 {
		if sum := at.offset + int64(number.Uint64()); sum <= math.MaxUint32 { // a pointer of 32 bits would go round
			at.origin = nil
			at.offset = sum
		}
	} else if irx.IsZero(at.origin) {
		at.origin = nil
	}
	return at
}

var (
	runtimeValue = func(register match.Var) match.Pattern {
		return match.Call(known.RuntimeValue, match.Typed(types.I32, match.Int(register)))
	}
	inRegisters = match.OneOf(runtimeValue(match.C),
		match.Call(known.PairToPtr, runtimeValue(match.C), runtimeValue(match.D)),
		match.InsertElement(match.InsertElement(match.Undef, runtimeValue(match.C), match.Zero),
			runtimeValue(match.D), match.One))
)

// isInRegister reports whether the origin is what the driver left in a register, or in that and the next.
func (at place) isInRegister(register int) bool {
	if at.origin == nil || register < 0 {
		return false
	}
	m, ok := match.Of(at.origin, inRegisters)
	return ok && m.Bits(match.C).Is(uint64(register)) && (m[match.D] == nil || m.Bits(match.D).Is(uint64(register)+1))
}

// icb answers questions about the immediate constant buffer from IGC's metadata.
type icb struct{ *target.IGC }

// pushInfo returns a slot or a register, or -1.
func (b icb) pushInfo(name string) int { return b.Module.Field("pushInfo", name).Int(-1) }

// addressRegister is where a shader finds the address of the buffer, or -1 if that is in a slot.
func (b icb) addressRegister() int { return b.pushInfo("inlineConstantBufferOffset") }

// hasSpace reports whether a space is that of the buffer's slot.
func (b icb) hasSpace(space types.AddrSpace) bool {
	return target.ResourceOf(space) == target.Resource{
		Type: target.ConstantBuffer, ID: b.pushInfo("inlineConstantBufferSlot"),
	}
}

func (b icb) isInSlot(at place) bool { return at.origin == nil && b.hasSpace(at.space) }

// isPushed reports whether a place is relative to the buffer's address among the pushed ones.
func (b icb) isPushed(at place) bool {
	register := b.pushInfo("inlineConstantBufferGRFOffset")
	return at.isInRegister(register) && slices.ContainsFunc(b.Module.Field("pushInfo", "pushableAddresses").Elements(),
		func(pushed target.Setting) bool { return pushed.Field("addressOffset").Int(-1) == 4*register })
}

// ofTable looks up the table that starts at an offset, in the map "sizes" or "zeroIdxs".
func (b icb) ofTable(name string, offset int64, otherwise int) int {
	for pairs := b.Module.Field("immConstant", name).Elements(); len(pairs) > 1; pairs = pairs[2:] {
		if int64(pairs[0].Int(-1)) == offset {
			return pairs[1].Int(otherwise)
		}
	}
	return otherwise
}

// read returns the number or vector at an offset, or nil unless all of it is there.
func (b icb) read(f *edit.Func, t types.Type, offset int64) constant.Constant {
	return f.Folder().Gather(t, func(n int64) (byte, bool) {
		if offset < 0 || offset >= int64(len(b.ICB))-n {
			return 0, false
		}
		return b.ICB[offset+n], true
	})
}
