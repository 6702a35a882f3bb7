package interp

import (
	"math"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

func genISABuiltin(row *known.Func) builtin {
	switch row {
	case known.RuntimeValue:
		return (*frame).runtimeValue
	case known.PairToPtr:
		return (*frame).pairToPointer
	case known.LdRawIndexed, known.LdRawVectorIndexed:
		return (*frame).loadRaw
	case known.LdPtr:
		return (*frame).loadThroughSampler
	case known.TypedRead, known.TypedReadMS:
		return func(f *frame, i *inst) { f.readAt(i, i.args[0], f.texel(i.args[1:5], nil)) }
	case known.TypedWrite, known.TypedWriteMS:
		return (*frame).writeTexel
	case known.IntAtomicRaw:
		return func(f *frame, i *inst) { f.atomicAt(i, f.decide(f.get(i.args[1])[0]).Int64()) }
	case known.IntAtomicTyped:
		return func(f *frame, i *inst) { f.atomicAt(i, f.texel(i.args[1:4], nil)) }
	case known.SamplePtr, known.SampleBPtr:
		return (*frame).sample
	case known.LSCFence:
		return (*frame).fence
	case known.LSC2DBlockPrefetch: // only a hint
		return func(*frame, *inst) {}
	}
	return nil
}

func (f *frame) runtimeValue(i *inst) {
	out, l := f.get(i.out), i.out.scalar()
	holdsBuffer := func(setting string) bool {
		return f.decide(f.get(i.args[0])[0]).Is(uint64(f.target.IGC.Module.Field("pushInfo", setting).Int(-1)))
	}
	hasBuffer := len(out) == 1 && len(f.target.IGC.ICB) > 0
	if !hasBuffer || !holdsBuffer("inlineConstantBufferOffset") && !holdsBuffer("inlineConstantBufferGRFOffset") {
		f.external(i.call, f.typed(i.args), Typed{out, i.out.shape})
		return
	}
	space := l.space
	if !l.pointer {
		space = constantSpace
	}
	if l.Width < f.target.PointerBits(space) {
		f.stop(Unsupported, "the address of the immediate constants does not fit in %d bits", l.Width)
	}
	out[0] = f.toInteger(f.pointer(f.immediateBuffer("the immediate constants"), space, 0), l.Width)
}

// constantSpace is SPIR's, which is where GenISA is used.
const constantSpace = 2

func (f *frame) pairToPointer(i *inst) {
	out := f.get(i.out)
	repack(out, Value{f.get(i.args[0])[0], f.get(i.args[1])[0]}, 64, false)
	out[0] = f.toPointer(out[0], i.out.scalar().Width)
}

// texelSize is the room for four channels of any type.
const texelSize = 32

// texel returns where the texel at some coordinates, plus offsets, lies in its surface.
func (f *frame) texel(coordinates, offsets []operand) int64 {
	var row uint64
	var column int64
	for n, o := range coordinates {
		coordinate := f.decide(f.get(o)[0])
		if n < len(offsets) {
			coordinate = coordinate.Add(f.decide(f.get(offsets[n])[0]).SExt(coordinate.Width()))
		}
		x := coordinate.Int64()
		if n == 0 {
			column = x
		} else if x != 0 {
			row += mix(uint64(n), uint64(x))
		}
	}
	return (int64(row>>48)<<32 + column) * texelSize
}

// surface returns bytes of the resource that an operand stands for. A resource has no bounds.
func (f *frame) surface(resource operand, offset, size int64) span {
	p := f.get(resource)[0]
	f.decide(p)
	o, start := f.locate(p, resource.scalar().space)
	if o.size != unsized {
		return f.reach(f.pointer(o.region, resource.scalar().space, start+offset), resource.scalar().space, size, 1)
	}
	return span{o, start + offset, size}
}

func (f *frame) readAt(i *inst, resource operand, offset int64) {
	f.decode(f.get(i.out), i.out.shape, f.read(f.surface(resource, offset, i.out.size), i.out.shape, nil))
}

func (f *frame) writeAt(resource operand, offset int64, v Typed) {
	cells := make([]cell, v.shape.size)
	f.encode(cells, v)
	f.write(f.surface(resource, offset, v.shape.size), cells, nil, 0)
}

func isReadOnlyBuffer(space types.AddrSpace) bool { return target.ResourceOf(space).Type.IsReadOnly() }

// loadThroughSampler takes a resource that can be written for a raw buffer, whose first coordinate counts bytes.
func (f *frame) loadThroughSampler(i *inst) {
	offset := f.texel(i.args[:4], i.args[6:])
	if space := i.args[5].scalar().space; target.IsResource(space) && !isReadOnlyBuffer(space) {
		offset /= texelSize
	}
	f.readAt(i, i.args[5], offset)
}

func (f *frame) loadRaw(i *inst) {
	if !f.get(i.args[3])[0].Bits.IsZero() && !f.Relaxed {
		f.emit("the volatile "+i.call.name, f.typed(i.args[:2]), nil, known.Pure)
	}
	// The offset of each lane is computed in 32 bits, and so may wrap.
	offset := f.decide(f.get(i.args[1])[0]).Int64()
	stride := i.out.scalar().bytes()
	head := (math.MaxInt32-offset)/stride*stride + stride
	if head >= i.out.size {
		f.readAt(i, i.args[0], offset)
		return
	}
	cells := slices.Clone(f.read(f.surface(i.args[0], offset, head), nil, nil))
	cells = append(cells, f.read(f.surface(i.args[0], offset+head-(1<<32), i.out.size-head), nil, nil)...)
	f.decode(f.get(i.out), i.out.shape, cells)
}

func (f *frame) writeTexel(i *inst) {
	offset := f.texel(i.args[1:5], nil)
	for n, channel := range f.typed(i.args[5:]) {
		at := offset + int64(n)*channel.shape.size
		// The read lets a write that changes nothing go.
		f.read(f.surface(i.args[0], at, channel.shape.size), channel.shape, nil)
		f.writeAt(i.args[0], at, channel)
	}
}

// atomicNames maps IGC's codes to the operations of atomicrmw.
var atomicNames = map[uint64]string{0: "add", 1: "sub", 13: "umax", 14: "umin"}

func (f *frame) atomicAt(i *inst, offset int64) {
	code := f.decide(f.get(i.args[len(i.args)-1])[0])
	operation := atomicNames[code.Uint64()]
	out := f.get(i.out)
	if operation == "" {
		f.external(i.call, f.typed(i.args), Typed{out, i.out.shape})
		return
	}
	if !f.Relaxed {
		f.emit(i.call.event(), f.typed(i.args), nil, known.Pure)
	}
	f.readAt(i, i.args[0], offset)
	combined := f.combine(operation, out, f.get(i.args[len(i.args)-2]), i.out.scalar().Kind)
	f.writeAt(i.args[0], offset, Typed{combined, i.out.shape})
}

// sample treats a sample with a bias of zero as one with none.
func (f *frame) sample(i *inst) {
	k := *i.call
	args := f.typed(i.args)
	bias := args[0].Value[0].Bits
	if k.row == known.SampleBPtr && bias.And(arith.MaxSigned(bias.Width())).IsZero() {
		k.name = known.SamplePtr.Name
		args = args[1:]
	}
	f.external(&k, args, Typed{f.get(i.out), i.out.shape})
}

// fence does nothing under -relaxed, which may remove those that look idle.
func (f *frame) fence(i *inst) {
	if !f.Relaxed {
		f.external(i.call, f.typed(i.args), Typed{shape: i.out.shape})
	}
}
