package private

import (
	"fmt"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var splitPass = &pass.Pass{
	Name: "split-private-arrays",
	Doc: "On AMD and NVIDIA, splits small arrays and records, even those that have a variable index or that a select " +
		"or phi chooses between, into one value for each element. An access becomes a chain of selects over the " +
		"places that its address may have. A remark says why each other access to the stack is left. IGC has no such " +
		"pass.",
	Rules: []*pass.Rule{splitArray},
	Func:  splitArrays,
	Only:  []op.Code{op.Alloca},
}

var splitArray = &pass.Rule{
	Name:     "split-array",
	Identity: "load a[i] => select (i == 0), a0, a1; store x, a[i] => a0 = select (i == 0), x, a0; a1 = ...",
	When: "The object has at most 512 bytes, and is only loaded, stored, copied and filled. The selects, weighted by " +
		"the depth of their loops, cost less than the accesses, and the function has the registers.",
}

func splitArrays(c *pass.Context, f *edit.Func) {
	if !c.Target.HasSlowStack() {
		return
	}
	room := c.Target.StackOf(f.IR)
	for _, w := range webs(f) {
		if w.allocas[0].IsErased() || len(w.obstacles) > 0 && !c.WantsMissed() {
			continue
		}
		w = w.refreshed()
		p, why := planFor(c.Target, w)
		// What only constants index needs no selects, and seldom has all its elements alive at once.
		isIndexed := why == "" && p.isIndexed()
		switch {
		case why != "" || !isIndexed && p.registers() <= 2*room.Registers:
		case p.registers() > room.Registers:
			why = fmt.Sprintf("it would take %d more registers; shrink it", p.registers())
		default:
			why = p.whyUnprofitable(room)
		}
		if why != "" {
			w.explain(c, why)
		} else if c.Begin(splitArray, w.allocas[0]) {
			if isIndexed {
				room.Registers -= p.registers()
			}
			p.carryOut(c)
		}
	}
}

// refreshed returns the web as it is now: splitting another may have turned a copy between them into loads and stores.
func (w *web) refreshed() *web { return webOf(w.allocas[0], map[*edit.Inst]bool{}) }

// mayBeIndexed is the quick test that spares most allocas a plan.
func (w *web) mayBeIndexed() bool {
	return slices.ContainsFunc(w.pointers, func(pointer *edit.Inst) bool {
		if pointer.Op() != op.GEP {
			return pointer.Op() == op.Phi || pointer.Op() == op.Select
		}
		return slices.ContainsFunc(pointer.OperandList(1, pointer.NumOperands()), func(index edit.Value) bool {
			return !irx.IsConstant(index)
		})
	})
}

func (w *web) explain(c *pass.Context, why string) {
	for _, access := range w.accesses {
		c.Missed(splitArray, access.User(), "%s goes to the stack, where %s stays: %s",
			pass.Describe(access.User()), pass.Describe(w.allocas[0]), why)
	}
}

// splitter carries out a plan.
type splitter struct {
	*plan
	*locator
}

func (p *plan) carryOut(c *pass.Context) {
	s := &splitter{p, newLocator(p.web, func(n int) int64 { return span * int64(n) })}
	var variables []*edit.Inst
	for _, part := range p.cells {
		alloca := p.allocas[part.offset/span]
		part.variable = edit.Before(alloca).Alloca(part.typ, spaceOf(alloca), p.target.Align(part.typ))
		variables = append(variables, part.variable)
	}
	// A copy within the web reads first.
	copied := map[*edit.Inst][]edit.Value{}
	for _, site := range p.sites {
		if !writes(site.Use) {
			copied[site.User()] = s.read(site)
		}
	}
	for _, site := range p.sites {
		if user := site.User(); writes(site.Use) {
			s.write(site, s.lanesFor(site, copied[user]))
		}
	}
	for _, site := range p.sites {
		s.finish(site, copied[site.User()])
	}
	s.forget()
	p.erase()
	pass.Scratch[ssa.Promoter](c).PromoteAll(variables)
	edit.EraseIfDead(s.built...)
}

// forget ends the lives of the values where an alloca's lifetime starts, so that no loop carries them.
func (s *splitter) forget() {
	for _, marker := range s.markers {
		starts := s.of[marker.Operand(marker.NumArgs()-1).(*edit.Inst)].list()
		if marker.Known() != known.LifetimeStart || len(starts) != 1 || starts[0]%span != 0 {
			continue
		}
		for _, c := range s.cells {
			if c.offset&-span == starts[0] {
				edit.Before(marker).Store(irx.Undef(c.typ), c.variable, c.variable.Align())
			}
		}
	}
}

// lanesFor returns the scalars that a site writes. Those of a copy within the web have been read.
func (s *splitter) lanesFor(site site, copied []edit.Value) []edit.Value {
	if copied != nil {
		return copied
	}
	user := site.User()
	b := edit.Before(user)
	lanes := make([]edit.Value, site.size/site.laneSize)
	for n := range lanes {
		switch {
		case isFill(user) && n > 0:
			lanes[n] = lanes[0]
		case isFill(user):
			const eachByte = 0x01010101
			fill := b.Resize(op.ZExt, user.Operand(1), site.lane)
			lanes[n] = b.BinaryInt(op.Mul, fill, eachByte>>(32-8*site.laneSize))
		case user.Op() == op.Call:
			at, align := laneOf(b, user.Use(1), int64(n)*site.laneSize)
			lanes[n] = b.Load(site.lane, at, align)
		case types.IsVector(user.ElemType()):
			lanes[n] = b.ExtractElement(user.Operand(0), irx.I32(n))
		default:
			lanes[n] = user.Operand(0)
		}
	}
	return lanes
}

// laneOf returns the address, and its alignment, at an offset from one side of a copy.
func laneOf(b *edit.Builder, side *edit.Use, offset int64) (_ edit.Value, align int64) {
	return byteOffset(b, side.Value(), irx.Int(types.I32, offset)), target.AlignAt(alignOf(side), offset)
}

// byteOffset builds an address that is in bounds.
func byteOffset(b *edit.Builder, base, offset edit.Value) edit.Value {
	if irx.IsZero(offset) {
		return base
	}
	bytes := b.BitCast(base, irx.PointerTo(types.I8, base.Type()))
	return b.With(op.InBounds).GEP(types.I8, bytes, offset)
}

// finish hands on what a site has read, and erases it.
func (s *splitter) finish(site site, lanes []edit.Value) {
	user := site.User()
	if user.IsErased() {
		return
	}
	b := edit.Before(user)
	switch {
	case user.Op() == op.Load && types.IsVector(user.Type()):
		vector := edit.Value(irx.Undef(user.Type()))
		for n, lane := range lanes {
			vector = b.InsertElement(vector, lane, irx.I32(n))
		}
		user.ReplaceUses(vector)
	case user.Op() == op.Load:
		user.ReplaceUses(lanes[0])
	case user.Op() == op.Call && !s.has[user.Operand(0)]:
		for n, lane := range lanes {
			at, align := laneOf(b, user.Use(0), int64(n)*site.laneSize)
			b.Store(lane, at, align)
		}
	}
	user.Erase()
}

func (s *splitter) read(site site) []edit.Value {
	b := edit.Before(site.User())
	lanes := make([]edit.Value, site.size/site.laneSize)
	for k, start := range site.choices {
		var isChosen edit.Value
		if k > 0 {
			isChosen = s.startsAt(b, site, start)
		}
		for n := range lanes {
			lane := s.join(b, s.cellsOf(start+int64(n)*site.laneSize, site.laneSize), site)
			if k > 0 {
				lane = b.Select(isChosen, lane, lanes[n])
			}
			lanes[n] = lane
		}
	}
	return lanes
}

// join reads some cells as one lane of a site.
func (s *splitter) join(b *edit.Builder, cells []*cell, site site) edit.Value {
	if len(cells) == 1 {
		return b.BitCast(cells[0].load(b), site.lane)
	}
	widened := func(c *cell) edit.Value {
		part := c.load(b)
		if site.User().Op() == op.Call { // one poison byte makes a whole load poison, but a copy keeps the others
			part = b.Freeze(part)
		}
		return b.Resize(op.ZExt, b.BitCast(part, c.bits()), irx.IntType(irx.ScalarBits(site.lane)))
	}
	joined := widened(cells[0])
	for _, c := range cells[1:] {
		joined = b.Binary(op.Or, joined, b.BinaryInt(op.Shl, widened(c), 8*(c.offset-cells[0].offset)))
	}
	return b.BitCast(joined, site.lane)
}

func (c *cell) load(b *edit.Builder) edit.Value { return b.Load(c.typ, c.variable, c.variable.Align()) }
func (c *cell) bits() types.Type                { return irx.IntType(8 * int(c.size)) }

func (s *splitter) write(site site, lanes []edit.Value) {
	b := edit.Before(site.User())
	for _, start := range site.choices {
		var isChosen edit.Value
		if len(site.choices) > 1 {
			isChosen = s.startsAt(b, site, start)
		}
		for n, lane := range lanes {
			offset := start + int64(n)*site.laneSize
			for _, c := range s.cellsOf(offset, site.laneSize) {
				part := lane
				if c.size < site.laneSize {
					part = b.BitCast(lane, irx.IntType(8*int(site.laneSize)))
					if c.offset > offset {
						part = b.BinaryInt(op.LShr, part, 8*(c.offset-offset))
					}
					part = b.Cast(op.Trunc, part, c.bits())
				}
				part = b.BitCast(part, c.typ)
				if isChosen != nil {
					part = b.Select(isChosen, part, c.load(b))
				}
				b.Store(part, c.variable, c.variable.Align())
			}
		}
	}
}

// startsAt builds the test whether a site has one of its offsets.
func (s *splitter) startsAt(b *edit.Builder, site site, offset int64) edit.Value {
	at := s.positionOf(site.Value())
	if at.index != nil && (offset-at.constant)%at.scale == 0 {
		return b.Compare(op.EQ, at.index, irx.Int(types.I32, (offset-at.constant)/at.scale))
	}
	return b.Compare(op.EQ, s.varying(b, at), irx.Int(types.I32, offset-at.constant))
}
