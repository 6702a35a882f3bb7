package genx

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// Region is a strided window on a vector: rows of Width lanes that lie Stride
// lanes apart, with VStride lanes from the start of one row to that of the next.
type Region struct {
	LaneType  types.Type
	LaneBytes int
	// Lanes counts all the lanes of the window.
	Lanes, Width    int
	VStride, Stride int
	// Offset is where the first lane starts, in bytes.
	Offset int
	// Index, if not nil, makes the region indirect. It is added to Offset at run time: an i16, or one for each row.
	Index edit.Value
	// ParentWidth, if not 0, promises that no row of an indirect region crosses a multiple of so many lanes.
	ParentWidth int
	// Mask, if not nil, chooses the lanes that a write changes.
	Mask edit.Value
}

// Whole returns the region that covers a vector or scalar of type t.
func Whole(t types.Type, layout *target.Layout) Region {
	lane := irx.Scalar(t)
	lanes := laneCount(t)
	return Region{LaneType: lane, LaneBytes: int(layout.StoreSize(lane)), Lanes: lanes, Width: lanes, Stride: 1}
}

// laneCount takes a scalar for a vector of one lane.
func laneCount(t types.Type) int { return max(irx.Lanes(t), 1) }

func layoutOf(f *edit.Func) *target.Layout { return f.Module.Target.Layout }

// Row returns a region of one row with the lane type of r. It starts at a lane of the vector.
func (r Region) Row(first, lanes, stride int) Region {
	return Region{
		LaneType: r.LaneType, LaneBytes: r.LaneBytes, Lanes: lanes, Width: lanes, Stride: stride, Offset: first * r.LaneBytes,
	}
}

// lane returns the lane of the vector at position n of a direct region.
func (r Region) lane(n int) int {
	return r.Offset/r.LaneBytes + n/r.Width*r.VStride + n%r.Width*r.Stride
}

// Is2D reports whether the region has several rows, and is no broadcast.
func (r Region) Is2D() bool { return r.Width != r.Lanes && (r.Stride != 0 || r.VStride != 0) }

// IsRaw reports whether the region can be a raw operand: one gapless row that starts at a register.
func (r Region) IsRaw(s Subtarget) bool {
	return r.Index == nil && r.Offset%s.RegisterBytes == 0 && r.Width == r.Lanes && r.Stride == 1
}

// Normalized returns the same lanes in one row if they fit one. A broadcast has rows of one lane.
func (r Region) Normalized() Region {
	sharedStart := r.Index == nil || !types.IsVector(r.Index.Type())
	switch {
	case r.Lanes == 1:
		r.Stride = 1
	case r.Lanes <= r.Width || sharedStart && r.VStride == r.Width*r.Stride:
	case sharedStart && r.Width == 1:
		r.Stride = r.VStride
	default:
		return r
	}
	r.Width = r.Lanes
	r.VStride = 0
	if r.Stride == 0 && sharedStart {
		r.Width = 1
	}
	return r
}

// Equal reports whether two regions name the same bytes in the same order, under the same mask.
func (r Region) Equal(other Region) bool {
	r = r.Normalized()
	other = other.Normalized()
	if r.LaneBytes != other.LaneBytes {
		if r.Stride != 1 || other.Stride != 1 || r.Mask != nil {
			return false
		}
		r = r.inBytes()
		other = other.inBytes()
	}
	same := func(a, b edit.Value) bool { return a == b || a != nil && b != nil && irx.Same(a, b) }
	return r.Lanes == other.Lanes && r.Width == other.Width && r.VStride == other.VStride && r.Stride == other.Stride &&
		r.Offset == other.Offset && same(r.Index, other.Index) && same(r.Mask, other.Mask)
}

// inBytes counts a region with no gaps in its rows in lanes of one byte.
func (r Region) inBytes() Region {
	r.Lanes *= r.LaneBytes
	r.Width *= r.LaneBytes
	r.VStride *= r.LaneBytes
	r.LaneType = types.I8
	r.LaneBytes = 1
	return r
}

// Read builds the rdregion of a vector. Even one lane comes back as a vector.
func (r Region) Read(b *edit.Builder, vector edit.Value) *edit.Inst {
	t := irx.VectorType(r.Lanes, r.LaneType)
	start := r.start(b)
	args := append([]edit.Value{vector}, r.shape(start)...)
	return b.Intrinsic(r.pick(known.RdRegionI, known.RdRegionF), t, []types.Type{t, vector.Type(), start.Type()}, args...)
}

// Write builds the wrregion that gives a vector with part in place of the region.
func (r Region) Write(b *edit.Builder, vector, part edit.Value) *edit.Inst {
	start := r.start(b)
	mask := r.Mask
	if mask == nil {
		mask = irx.Bool(true)
	}
	args := append(append([]edit.Value{vector, part}, r.shape(start)...), mask)
	overloads := []types.Type{vector.Type(), part.Type(), start.Type(), mask.Type()}
	return b.Intrinsic(r.pick(known.WrRegionI, known.WrRegionF), vector.Type(), overloads, args...)
}

func (r Region) pick(forIntegers, forFloats *known.Func) *known.Func {
	if types.IsFloat(r.LaneType) {
		return forFloats
	}
	return forIntegers
}

func (r Region) start(b *edit.Builder) edit.Value {
	switch {
	case r.Index == nil:
		return irx.Int(types.I16, int64(r.Offset))
	case r.Offset == 0:
		return r.Index
	}
	return b.BinaryInt(op.Add, r.Index, int64(r.Offset))
}

// shape returns the arguments that reads and writes have in common.
func (r Region) shape(start edit.Value) []edit.Value {
	parentWidth := irx.Undef(types.I32)
	if r.Index != nil {
		parentWidth = irx.I32(r.ParentWidth)
	}
	return []edit.Value{irx.I32(r.VStride), irx.I32(r.Width), irx.I32(r.Stride), start, parentWidth}
}

// rowOf returns the row of the known function that v calls with a fitting type, or nil.
func rowOf(v edit.Value) *known.Func {
	if call := edit.As(v, op.Call); call != nil {
		return call.KnownAndFitting()
	}
	return nil
}

// RegionOf returns the normalized region of an rdregion or wrregion. It fails for
// other values, and if the width and strides are not constants that make rows.
func RegionOf(v edit.Value) (r Region, ok bool) {
	row := rowOf(v)
	if !row.IsRegionRead() && !row.IsRegionWrite() {
		return r, false
	}
	call := v.(*edit.Inst)
	part := v
	args := call.Args()[1:]
	if row.IsRegionWrite() {
		part = args[0]
		args = args[1:]
	}
	r = Whole(part.Type(), layoutOf(call.Func()))
	read := func(field *int, arg edit.Value) bool {
		number, ok := irx.IntOf(arg)
		if ok {
			*field = int(number.Int64())
		}
		return ok
	}
	if !read(&r.VStride, args[0]) || !read(&r.Width, args[1]) || !read(&r.Stride, args[2]) ||
		r.Width < 1 || r.LaneBytes < 1 {
		return Region{}, false
	}
	if !read(&r.Offset, args[3]) {
		r.Index = args[3]
	}
	read(&r.ParentWidth, args[4])
	if row.IsRegionWrite() && !match.Is(args[5], match.AllOnes) {
		r.Mask = args[5]
	}
	return r.Normalized(), true
}

// IsRawRead reports whether v is an rdregion that can be a raw operand.
// A predefined register need not be aligned, so no part of one can.
func IsRawRead(v edit.Value, s Subtarget) bool {
	r, ok := RegionOf(v)
	return ok && rowOf(v).IsRegionRead() && r.IsRaw(s) && rowOf(v.(*edit.Inst).Operand(0)) != known.ReadPredefReg
}

// IsRawWrite reports whether v is a wrregion that a raw result can go straight into.
func IsRawWrite(v edit.Value, s Subtarget) bool {
	r, ok := RegionOf(v)
	return ok && (rowOf(v) == known.WrRegionI || rowOf(v) == known.WrRegionF) && r.IsRaw(s)
}
