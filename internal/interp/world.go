package interp

import (
	"fmt"
	"strings"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target"
)

// Inputs makes up numbers. The same key gives the same answer.
type Inputs interface {
	Number(kind arith.Kind, key uint64) arith.Int
	// WorkItem gives a work-item's or a lane's number.
	WorkItem(key uint64) uint64
}

// Scenario says what kind of world to make up.
type Scenario struct {
	Inputs Inputs
	Seed   uint64
	// Overlap has the pointer arguments that are not noalias share memory.
	Overlap bool
	// Unsettled has some arguments be undef or poison, where that is allowed.
	Unsettled bool
	// Fresh has variables hold their initializers, as at the start of a program.
	Fresh bool
	// Meddlesome has unknown calls and barriers overwrite the memory that they may.
	Meddlesome bool
	// Stall is the number of the event, from 1, that never returns if it may not.
	Stall int
	// Relaxed allows the liberties of the flag -relaxed.
	Relaxed bool
}

// World is the inputs and the memory that the two runs of one trial start from.
type World struct {
	Scenario
	target  *target.Target
	shapes  shapes
	regions []*region // by ObjectID
	byKey   map[uint64]*region
	args    [][]Typed // by lane
	// params are the reference's, and narrowed the candidate's.
	params, narrowed []param
	// subgroupSize is as the work-item functions report it, however many lanes run.
	subgroupSize int
}

// NewWorld returns a world for the parameters of f, which belongs to p. Where
// the candidate takes a pointer into one space, the argument points there.
func NewWorld(p *Program, f, candidate *Func, s Scenario) *World {
	w := &World{
		Scenario: s, target: p.target, shapes: newShapes(p.target.Layout), params: f.params, narrowed: candidate.params,
		regions: []*region{nil}, byKey: map[uint64]*region{}, subgroupSize: f.subgroupSize,
	}
	if w.subgroupSize == 0 {
		w.subgroupSize = []int{8, 8, 16, 32}[s.Seed%4]
	}
	w.Meddlesome = s.Meddlesome && !p.hasInvariants
	w.args = make([][]Typed, w.subgroupSize)
	return w
}

// arguments returns those of a lane. A kernel's are the same in all.
func (w *World) arguments(f *Func, lane int) []Typed {
	if f.Kernel {
		lane = 0
	}
	for n := len(w.args[lane]); n < len(f.params); n++ {
		p := &f.params[n]
		v := make(Value, len(p.leaves))
		for k, l := range p.leaves {
			key := mix(mix(w.Seed, uint64(n)), uint64(k))
			if l.pointer {
				v[k] = w.pointerArgument(f, p, l, w.narrowed[n].leaves[k].space, key)
				continue
			}
			key = mix(key, uint64(lane))
			v[k] = number(w.Inputs.Number(l.Kind, key))
			if !p.inRange(v[k].Bits) {
				v[k].Bits = p.ranges[0]
			}
			if w.Unsettled && !w.Relaxed && !p.noUndef && !f.Kernel {
				v[k].Poison = key%4 == 0
			}
		}
		w.args[lane] = append(w.args[lane], Typed{v, p.shape})
	}
	return w.args[lane]
}

func (w *World) pointerArgument(f *Func, p *param, l leaf, space types.AddrSpace, key uint64) Scalar {
	memory := w.concrete(space)
	if w.target.Family.Memory(space) == target.Generic && !f.Kernel {
		memory = []target.Memory{target.Global, target.Local, target.Private}[key%3]
	}
	if w.Unsettled && key%8 == 0 && !p.nonNull && p.dereferenceable == 0 {
		return number(arith.Uint(l.Width, 0))
	}
	if !w.Overlap || p.noAlias || p.byVal > 0 || isReadOnlyBuffer(space) {
		r := w.region(key, p.name, memory)
		r.readOnly = r.readOnly || isReadOnlyBuffer(space)
		r.noAlias = p.noAlias
		return w.pointer(r, l.space, 0)
	}
	r := w.region(uint64(memory), "overlapping "+memory.String()+" memory", memory)
	r.overlapped = true
	return w.pointer(r, l.space, int64(key>>8%4)*max(p.align, 4<<(w.Seed>>8%3)))
}

// concrete returns the memory that a made-up pointer leads to.
func (w *World) concrete(space types.AddrSpace) target.Memory {
	if memory := w.target.Family.Memory(space); memory != target.Generic {
		return memory
	}
	return target.Global
}

// makeUp returns the scalar for a key, which for a pointer is the start of a new object.
func (w *World) makeUp(l leaf, key uint64) Scalar {
	if l.pointer {
		return w.pointer(w.region(key, fmt.Sprintf("object%d", len(w.regions)), w.concrete(l.space)), l.space, 0)
	}
	return number(w.Inputs.Number(l.Kind, key))
}

// SpellInputs lists the arguments of a lane, and the start of the memory that was made up.
func (w *World) SpellInputs(lane int) (lines []string) {
	args := w.args[lane]
	if args == nil {
		args = w.args[0]
	}
	if lane > 0 {
		lines = append(lines, fmt.Sprintf("lane %d of %d", lane, w.subgroupSize))
	}
	for n, arg := range args {
		lines = append(lines, w.params[n].name+" = "+w.Spell(arg))
	}
	const shown = 12
	for _, r := range w.regions[1:] {
		var parts []string
		for _, m := range r.madeUp[:min(len(r.madeUp), shown)] {
			parts = append(parts, fmt.Sprintf("[%d] = %s", m.offset, w.Spell(Typed{Value{m.value}, &shape{leaves: []leaf{m.leaf}}})))
		}
		if len(r.madeUp) > shown {
			parts = append(parts, "...")
		}
		if parts != nil {
			lines = append(lines, "memory of "+r.name+", by byte offset: "+strings.Join(parts, ", "))
		}
	}
	return lines
}
