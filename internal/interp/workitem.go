package interp

import (
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target/known"
)

// geometry places a work-item in one dimension of a launch.
type geometry struct{ localID, localSize, groupID, groups uint64 }

func (t *thread) geometry(dimension uint64) geometry {
	if dimension > 2 {
		return geometry{localSize: 1, groups: 1}
	}
	draw := func(what uint64) uint64 { return t.Inputs.WorkItem(mix(mix(t.Seed, what), dimension)) }
	g := geometry{localID: draw(0), groupID: draw(1)}
	g.localSize, g.groups = g.localID+1+draw(2), g.groupID+1+draw(3)
	if dimension == 0 && t.meet != nil {
		g.localID, g.localSize = g.localID+uint64(t.laneNumber), g.localSize+uint64(t.subgroupSize)
	}
	return g
}

// laneID is the lane's own number in a subgroup that runs, and otherwise any.
func (t *thread) laneID() int {
	if t.meet != nil {
		return t.laneNumber
	}
	return int(t.Inputs.WorkItem(t.Seed)) % t.subgroupSize
}

var workItemFunctions = map[*known.Func]func(t *thread, g geometry) uint64{
	known.GlobalID:          func(_ *thread, g geometry) uint64 { return g.groupID*g.localSize + g.localID },
	known.LocalID:           func(_ *thread, g geometry) uint64 { return g.localID },
	known.GroupID:           func(_ *thread, g geometry) uint64 { return g.groupID },
	known.GlobalSize:        func(_ *thread, g geometry) uint64 { return g.groups * g.localSize },
	known.LocalSize:         func(_ *thread, g geometry) uint64 { return g.localSize },
	known.EnqueuedLocalSize: func(_ *thread, g geometry) uint64 { return g.localSize },
	known.NumGroups:         func(_ *thread, g geometry) uint64 { return g.groups },
	known.GlobalOffset:      func(*thread, geometry) uint64 { return 0 },
	known.WorkDim:           func(*thread, geometry) uint64 { return 3 },
	known.SubGroupLocalID:   func(t *thread, _ geometry) uint64 { return uint64(t.laneID()) },
	known.SIMDLaneID:        func(t *thread, _ geometry) uint64 { return uint64(t.laneID()) },
	known.SubGroupSize:      func(t *thread, _ geometry) uint64 { return uint64(t.subgroupSize) },
	known.SIMDSize:          func(t *thread, _ geometry) uint64 { return uint64(t.subgroupSize) },
}

func workItemBuiltin(row *known.Func) builtin {
	answer := workItemFunctions[row]
	if answer == nil {
		return nil
	}
	return func(f *frame, i *inst) {
		var dimension uint64
		if len(i.args) > 0 {
			dimension = f.decide(f.get(i.args[0])[0]).Uint64()
		}
		f.get(i.out)[0] = number(arith.Uint(i.out.scalar().Width, answer(f.thread, f.geometry(dimension))))
	}
}
