package memory

import (
	"cmp"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var dsePass = &pass.Pass{
	Name:      "dse",
	Doc:       "Erases the stores, copies and fills whose bytes nothing can read.",
	Rules:     []*pass.Rule{deadStore},
	Func:      eraseDeadStores,
	Only:      []op.Code{op.Store, op.Call},
	Converges: true,
}

var deadStore = &pass.Rule{
	Name:     "dead-store",
	Identity: "store x, p; store y, p => store y, p",
	When:     "On every path the bytes are written again, or their stack variable ends, before anything may read them.",
}

// storeSearch follows writes forward. Its buffers last from one function to the next.
type storeSearch struct {
	timeline
	visited []*event // by block ID, the last write whose search came there
	work    []*edit.Block
	budget  int
}

func eraseDeadStores(c *pass.Context, f *edit.Func) {
	s := pass.Scratch[storeSearch](c)
	s.reset(f)
	s.visited = append(s.visited[:0], make([]*event, f.NumBlocks())...)
	writes := map[neighbourhood]int{}
	for n := range s.events {
		if e := &s.events[n]; e.effects.Any(known.Writes) && s.locate(e) != nil {
			writes[neighbourhoodOf(&e.location)]++
		}
	}
	for n := range s.events {
		e := &s.events[n]
		if e.location.Anchor == nil || !e.effects.Any(known.Writes) {
			continue
		}
		near := neighbourhoodOf(&e.location)
		hasRival := writes[near] > 1 || near.line != anyLine && writes[neighbourhood{near.anchor, anyLine}] > 0
		if (hasRival || e.location.IsOnStack()) && s.isDead(e) && c.Begin(deadStore, e.Inst) {
			operands := e.OperandList(0, e.NumOperands())
			e.Erase()
			edit.EraseIfDead(operands...)
		}
	}
}

func (s *storeSearch) isDead(write *event) bool {
	s.budget = mostSteps
	s.work = s.work[:0]
	origin := s.origin(cmp.Or(addressOf(write.Inst), write.Operand(0)), addressDepth)
	b := write.Block()
	events := s.after(write.Inst)
	for {
		isOpen, ok := s.scan(events, &write.location)
		if !ok {
			return false
		}
		if isOpen {
			if len(b.Succs()) == 0 && b.Terminator().Op() != op.Unreachable && !write.location.IsOnStack() {
				return false
			}
			for _, succ := range b.Succs() {
				s.budget--
				isBack := s.order.Position(succ) <= s.order.Position(b)
				// At or above its origin, the values that the address is made of may change.
				isStale := origin != nil && s.order.Position(succ) <= s.order.Position(origin)
				if isStale || s.budget < 0 || isBack && !write.location.IsOnStack() {
					return false
				}
				if s.visited[succ.ID()] != write {
					s.visited[succ.ID()] = write
					s.work = append(s.work, succ)
				}
			}
		}
		if len(s.work) == 0 {
			return true
		}
		b = s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		events = s.within(b)
	}
}

func addressOf(i *edit.Inst) edit.Value {
	if use := i.AddressUse(); use != nil {
		return use.Value()
	}
	return nil
}

// scan goes forward through some events. It fails where the location may be read, and otherwise
// reports whether the bytes are still there at the end.
func (s *storeSearch) scan(events []event, written *alias.Location) (isOpen, ok bool) {
	for n := range events {
		e := &events[n]
		if e.IsErased() {
			continue
		}
		s.budget--
		if s.budget < 0 || e.effects.Any(known.Leaves) && !written.IsOnStack() {
			return false, false
		}
		if row := e.Known(); row.IsLifetime() {
			if row == known.LifetimeEnd && s.ends(e.Inst, written) {
				return false, true
			}
			continue
		}
		l := s.locate(e)
		switch {
		case e.Op() == op.Load && l != nil && s.aliases.Overlap(l, written):
			return false, false
		case !e.IsSimple() && s.aliases.MayRead(e.Inst, written):
			return false, false
		case l != nil && e.Op() != op.Load:
			if _, isCovered := covers(l, written); isCovered {
				return false, true
			}
		}
	}
	return true, true
}

// ends reports whether a lifetime marker is for the whole variable that a location lies in.
func (s *storeSearch) ends(marker *edit.Inst, l *alias.Location) bool {
	base, offset := address.Fixed(s.f, marker.Operand(marker.NumArgs()-1))
	alloca := edit.As(base, op.Alloca)
	if alloca == nil || offset != 0 || rootOf(l.Base) != base || alloca.NumOperands() > 0 {
		return false
	}
	size, isStated := irx.IntOf(marker.Operand(0))
	return !isStated || !size.Below(int(s.f.Module.Target.AllocSize(alloca.ElemType())))
}
