package private

import (
	"fmt"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

// plan cuts the allocas of a web into cells, so that every access covers whole cells wherever it may go.
type plan struct {
	*places
	sites []site
	// cellAt has the cell that starts at each offset.
	cellAt map[int64]*cell
	cells  []*cell
}

// site is an access, as a run of scalars of one type.
type site struct {
	*edit.Use
	lane           types.Type
	laneSize, size int64
	// choices are the offsets that it may start at.
	choices []int64
}

type cell struct {
	offset, size int64
	typ          types.Type
	isRead       bool
	variable     *edit.Inst
}

// planFor returns how to split a web, or why it cannot be.
func planFor(t *target.Target, w *web) (_ *plan, why string) {
	if len(w.obstacles) > 0 {
		return nil, w.whyBlocked()
	}
	if why := w.whyTooLarge(t); why != "" {
		return nil, why
	}
	p := &plan{places: placesIn(t, w), cellAt: map[int64]*cell{}}
	if p.places == nil {
		return nil, "its pointers may have too many offsets"
	}
	for _, access := range w.accesses {
		s, ok := p.siteOf(access)
		if !ok {
			return nil, pass.Describe(access.User()) + " is out of bounds, or of a type that cannot be split"
		}
		p.sites = append(p.sites, s)
	}
	if !p.cut() {
		return nil, "a pointer in it is also accessed as something else"
	}
	return p, ""
}

func (w *web) whyTooLarge(t *target.Target) string {
	for _, alloca := range w.allocas {
		if size := t.AllocSize(alloca.ElemType()); size > min(t.StackOf(alloca.Func().IR).LargestInRegisters, span/2) {
			return fmt.Sprintf("it takes %d bytes; shrink it, or index it by constants", size)
		}
	}
	return w.whyIrregular(t)
}

func (p *plan) siteOf(access *edit.Use) (s site, ok bool) {
	s.Use = access
	if user := access.User(); user.Op() == op.Call {
		s.size = lengthOf(user)
		s.laneSize = min(s.size&-s.size, 4)
		s.lane = irx.IntType(8 * int(s.laneSize))
	} else {
		s.lane = irx.Scalar(user.ElemType())
		s.size = p.target.StoreSize(user.ElemType())
		s.laneSize = p.target.StoreSize(s.lane)
	}
	isScalar := types.IsPointer(s.lane) || irx.ScalarBits(s.lane) > 0
	if !isScalar || s.size == 0 || s.laneSize > 8 || p.target.Bits(s.lane) != 8*s.laneSize {
		return s, false
	}
	for _, offset := range p.of[access.Value().(*edit.Inst)].list() {
		alloca := p.allocas[offset/span]
		fits := offset%span+s.size <= p.target.AllocSize(alloca.ElemType())
		if fits && offset%min(alignOf(access), alloca.Align(), span) == 0 {
			s.choices = append(s.choices, offset)
		}
	}
	return s, len(s.choices) > 0
}

// eachLane calls visit with every offset at which a lane of an access may start.
func (p *plan) eachLane(visit func(s *site, offset int64)) {
	for n := range p.sites {
		s := &p.sites[n]
		for _, start := range s.choices {
			for offset := start; offset < start+s.size; offset += s.laneSize {
				visit(s, offset)
			}
		}
	}
}

// cut makes the cells. It fails if a pointer would have to be taken apart.
func (p *plan) cut() bool {
	var borders, used offsets
	p.eachLane(func(s *site, offset int64) {
		borders.add(offset)
		borders.add(offset + s.laneSize)
		for n := range s.laneSize {
			used.add(offset + n)
		}
	})
	bytes, cuts := used.list(), borders.list()
	for n, offset := range cuts {
		if _, isUsed := slices.BinarySearch(bytes, offset); isUsed {
			c := &cell{offset: offset, size: cuts[n+1] - offset}
			p.cellAt[offset] = c
			p.cells = append(p.cells, c)
		}
	}
	ok := true
	p.eachLane(func(s *site, offset int64) {
		for _, c := range p.cellsOf(offset, s.laneSize) {
			if c.typ == nil && c.size == s.laneSize {
				c.typ = s.lane
			} else if c.typ == nil {
				c.typ = irx.IntType(8 * int(c.size))
			}
			c.isRead = c.isRead || !writes(s.Use)
			ok = ok && canShare(c.typ, s.lane)
		}
	})
	return ok
}

// canShare reports whether the same bytes can be held as either type without turning a pointer into anything else.
func canShare(a, b types.Type) bool {
	return irx.Equal(a, b) || !types.IsPointer(a) && !types.IsPointer(b)
}

func (p *plan) cellsOf(offset, size int64) (cells []*cell) {
	for end := offset + size; offset < end; offset += p.cellAt[offset].size {
		cells = append(cells, p.cellAt[offset])
	}
	return cells
}

// isIndexed reports whether the place of some access is chosen at run time.
func (p *plan) isIndexed() bool {
	return slices.ContainsFunc(p.accesses, func(access *edit.Use) bool {
		return len(p.of[access.Value().(*edit.Inst)].list()) > 1
	})
}

func words(bytes int64) int64 { return (bytes + 3) / 4 }

// registers counts those that the cells may take.
func (p *plan) registers() (n int64) {
	for _, c := range p.cells {
		if c.isRead {
			n += words(c.size)
		}
	}
	return n
}

// whyUnprofitable weighs the selects and shifts against the accesses that they replace, or returns "".
func (p *plan) whyUnprofitable(room target.Stack) string {
	const (
		// An access to the stack is worth this many other instructions at run time,
		accessCost = 12
		// and the code may grow by this many for each.
		accessGrowth = 6
	)
	forest := loops.Of(p.allocas[0].Func())
	var added, removed, addedWork, removedWork int64
	for _, s := range p.sites {
		cost := int64(len(s.choices) - 1)
		for n, start := range s.choices {
			if writes(s.Use) && len(s.choices) > 1 || n > 0 {
				cost += s.size / s.laneSize * words(s.laneSize)
			}
			cost += 2 * (int64(len(p.cellsOf(start, s.size))) - s.size/s.laneSize)
		}
		accesses := (s.size + room.AccessBytes - 1) / room.AccessBytes
		weight := int64(1)
		for l := forest.Innermost(s.User().Block()); l != nil && weight < 1<<12; l = l.Parent {
			weight *= 8
		}
		added += cost
		removed += accesses
		addedWork += weight * cost
		removedWork += weight * accesses
	}
	if added > accessGrowth*removed || addedWork > accessCost*removedWork {
		return fmt.Sprintf("choosing among its elements would take %d instructions, in place of %d accesses; "+
			"unroll the loops that index it", added, removed)
	}
	return ""
}
