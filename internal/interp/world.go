package interp

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/target"
)

// Numbers makes up numbers. The same key gives the same answer.
type Numbers interface {
	Number(kind arith.Kind, key uint64) arith.Int
	// WorkItem gives a work-item's or a lane's number.
	WorkItem(key uint64) uint64
}

// Scenario says what kind of world to make up.
type Scenario struct {
	Numbers Numbers
	// Pinned has inputs, by key, that take the place of made-up ones.
	Pinned map[uint64]Input
	// Seed decides the keys of inputs. Salt varies what does not bear on them.
	Seed, Salt uint64
	// Summary, if not nil, returns the name under which a call of a function is an event, or "" to run it.
	Summary func(*Func) string
	// Hidden names the internal variables that the two versions do not define alike.
	Hidden map[string]bool
	// Overlap has the pointer arguments that are not noalias share memory.
	Overlap bool
	// Poison has some arguments be poison or null, where that is allowed.
	Poison bool
	// Fresh has variables hold their initializers, as at the start of a program.
	Fresh bool
	// Clobber has unknown calls and barriers overwrite the memory that they may.
	Clobber bool
	// Stall is the number of the event, from 1, that never returns if it may not.
	Stall int
	// Relaxed allows the liberties of the flag -relaxed.
	Relaxed bool
}

// World is the inputs and the memory that the two runs of one trial start from.
type World struct {
	Scenario
	target    *target.Target
	reference *Program
	coverage  *Coverage
	shapes    *shapes
	regions   []*region // by ObjectID
	byKey     map[uint64]*region
	args      [][]Typed // by lane
	entry     *Func
	// narrowed are the parameters of the candidate.
	narrowed []param
	launch   [3]geometry

	inputs       []Input
	comparisons  []comparison
	compareCount int
	// subgroupSize is as the work-item functions report it, however many lanes run.
	subgroupSize int
}

// NewWorld returns a world for the parameters of f, which belongs to p. Where
// the candidate takes a pointer into one space, the argument points there.
func NewWorld(p *Program, f, candidate *Func, s Scenario, c *Coverage) *World {
	c.begin()
	w := &World{
		Scenario: s, target: p.target, reference: p, coverage: c, shapes: newShapes(p.target.Layout),
		entry: f, narrowed: candidate.params,
		regions: []*region{nil}, byKey: map[uint64]*region{}, subgroupSize: f.subgroupSize,
	}
	if w.subgroupSize == 0 {
		w.subgroupSize = []int{8, 8, 16, 32}[s.Seed%4]
	}
	w.Clobber = s.Clobber && !p.hasInvariants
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
			v[k] = w.draw(l.Kind, key, &p.promises)
			if w.Poison && !w.Relaxed && !p.noUndef && !f.Kernel {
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
	if w.Poison && key%8 == 0 && !p.nonNull && p.dereferenceable == 0 {
		return number(arith.Uint(l.Width, 0))
	}
	if !w.Overlap || p.noAlias || p.byVal > 0 || isReadOnlyBuffer(space) {
		r := w.region(key, p.name, memory)
		r.readOnly = r.readOnly || isReadOnlyBuffer(space)
		r.noAlias = p.noAlias
		return w.drawPointer(l, key, r, 0)
	}
	r := w.region(mix(0, uint64(memory)), "overlapping "+memory.String()+" memory", memory)
	r.overlapped = true
	return w.drawPointer(l, key, r, int64(key>>8%4)*max(p.align, 4<<(w.Seed>>8%3)))
}

// concrete returns the memory that a made-up pointer leads to.
func (w *World) concrete(space types.AddrSpace) target.Memory {
	if memory := w.target.Family.Memory(space); memory != target.Generic {
		return memory
	}
	return target.Global
}

// makeUp returns the scalar for a key, which for a pointer is the start of a new object. promised may be nil.
func (w *World) makeUp(l leaf, key uint64, promised *promises) Scalar {
	if !l.pointer {
		return w.draw(l.Kind, key, promised)
	}
	r := w.region(key, "object"+strconv.Itoa(len(w.regions)), w.concrete(l.space))
	return w.drawPointer(l, key, r, 0)
}

// shownInputs is how many of the values in an object a counterexample lists.
const shownInputs = 12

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
		lines = append(lines, w.entry.params[n].name+" = "+w.Spell(arg))
	}
	for dimension, g := range w.launch {
		if g.groups.value != 0 {
			lines = append(lines, fmt.Sprintf("in dimension %d, work-item %d of %d in group %d of %d",
				dimension, g.localID.value, g.localSize.value, g.groupID.value, g.groups.value))
		}
	}
	for _, r := range w.regions[1:] {
		var parts []string
		for _, m := range r.madeUp[:min(len(r.madeUp), shownInputs)] {
			value := Typed{Value{m.value}, &shape{leaves: []leaf{m.leaf}}}
			parts = append(parts, fmt.Sprintf("[%d] = %s", m.offset, w.Spell(value)))
		}
		if len(r.madeUp) > shownInputs {
			parts = append(parts, "...")
		}
		if parts != nil {
			lines = append(lines, "memory of "+r.name+", by byte offset: "+strings.Join(parts, ", "))
		}
	}
	return lines
}
