package interp

import (
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target/known"
)

// quantity is a number of a launch, and the input that it comes from.
type quantity struct {
	value  uint64
	source source
}

// geometry places a work-item in one dimension of a launch.
type geometry struct{ localID, localSize, groupID, groups quantity }

func (t *thread) geometry(dimension uint64) geometry {
	if dimension >= uint64(len(t.launch)) {
		return geometry{localSize: quantity{value: 1}, groups: quantity{value: 1}}
	}
	g := &t.launch[dimension]
	if g.groups.value == 0 {
		*g = t.makeUpGeometry(dimension)
	}
	if dimension > 0 || t.meet == nil {
		return *g
	}
	inLane := *g
	inLane.localID.value += uint64(t.laneNumber)
	inLane.localSize.value += uint64(t.subgroupSize)
	return inLane
}

// makeUpGeometry keeps to CUDA's limits, which LLVM relies on and which suit the other targets too.
func (w *World) makeUpGeometry(dimension uint64) geometry {
	draw := func(what, limit uint64) quantity {
		key := mixAll(w.Seed, what, dimension)
		kind := arith.Kind{Width: 32}
		value := w.Numbers.WorkItem(key)
		if input, ok := w.Pinned[key]; ok {
			value = input.Bits.Uint64()
		}
		value %= limit
		return quantity{value, w.record(Input{Key: key, Kind: kind, Bits: arith.Uint(kind.Width, value)})}
	}
	above := func(id quantity, what, limit uint64) quantity {
		count := draw(what, limit-id.value)
		count.value += id.value + 1
		return count
	}
	const maxGroups = 65535
	maxSize := [...]uint64{1024, 1024, 64}[dimension]
	required := w.entry.groupSize[dimension]
	if required != 0 {
		maxSize = required
	}
	g := geometry{localID: draw(0, maxSize), groupID: draw(1, maxGroups)}
	g.localSize = quantity{value: required}
	if required == 0 {
		g.localSize = above(g.localID, 2, maxSize)
	}
	g.groups = above(g.groupID, 3, maxGroups)
	return g
}

func (w *World) globalSize(g geometry) quantity {
	return quantity{g.groups.value * g.localSize.value, w.either(g.groups.source, g.localSize.source)}
}

// laneID is the lane's own number in a subgroup that runs, and otherwise any.
func (t *thread) laneID() int {
	if t.meet != nil {
		return t.laneNumber
	}
	return int(t.Numbers.WorkItem(t.Seed)) % t.subgroupSize
}

// answer returns what a work-item function gives.
func (t *thread) answer(row *known.Func, dimension uint64) quantity {
	const warpSize = 32
	switch row {
	case known.GlobalOffset:
		return quantity{}
	case known.WorkDim:
		return quantity{value: 3}
	case known.SubGroupLocalID, known.SIMDLaneID:
		return quantity{value: uint64(t.laneID())}
	case known.SubGroupSize, known.SIMDSize:
		return quantity{value: uint64(t.subgroupSize)}
	case known.NVWarpSize:
		return quantity{value: warpSize}
	}
	g := t.geometry(dimension)
	switch row {
	case known.NVLaneID:
		return quantity{g.localID.value % warpSize, g.localID.source}
	case known.GlobalID:
		id := g.groupID.value*g.localSize.value + g.localID.value
		return quantity{id, t.either(g.localID.source, g.groupID.source)}
	case known.LocalID:
		return g.localID
	case known.GroupID:
		return g.groupID
	case known.GlobalSize:
		return t.globalSize(g)
	case known.NumGroups:
		return g.groups
	}
	return g.localSize
}

func workItemBuiltin(row *known.Func) builtin {
	query, axis := row.Axis()
	switch row {
	case known.AMDDispatchPtr, known.AMDImplicitArgPtr:
		return (*frame).launchRecord
	case known.GlobalID, known.LocalID, known.GroupID, known.GlobalSize, known.LocalSize, known.EnqueuedLocalSize,
		known.NumGroups, known.GlobalOffset, known.WorkDim, known.SubGroupLocalID, known.SIMDLaneID,
		known.SubGroupSize, known.SIMDSize, known.NVWarpSize, known.NVLaneID:
		query = row
	}
	if query == nil {
		return nil
	}
	return func(f *frame, i *inst) {
		dimension := uint64(axis)
		if len(i.args) > 0 {
			dimension = f.decide(f.get(i.args[0])[0]).Uint64()
		}
		q := f.answer(query, dimension)
		f.get(i.out)[0] = Scalar{Bits: arith.Uint(i.out.scalar().Width, q.value), source: q.source}
	}
}
