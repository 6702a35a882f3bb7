// Package ssa turns stack variables into SSA values, and values into stack variables.
package ssa

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Promoter turns stack variables into values and phis, one at a time. The work for
// each depends on its accesses and phis alone. Its zero value is ready, and it keeps its buffers.
type Promoter struct {
	alloca *edit.Inst
	// pointers is the alloca and then its casts, each after its operand.
	pointers                    []*edit.Inst
	accesses, markers, declares []*edit.Inst

	tree    *dom.Tree
	spans   []span // by block ID
	defs    []definition
	reach   []reach
	pending []int // the definitions whose phis lack entries
}

// span is the interval of a block's subtree in a walk of the dominator tree.
type span struct{ first, end int32 }

// definition is a block that stores to the variable, or where its values may meet.
type definition struct {
	block      *edit.Block
	store, phi *edit.Inst // the last store, and the phi once something has needed it
	isJoin     bool
}

// reach says that from some position of the walk on, the closest definition above is this one, or -1.
type reach struct {
	from int32
	def  int
}

// Accepts reports whether an alloca is only loaded and stored as a whole, through casts at most.
func (p *Promoter) Accepts(alloca *edit.Inst) bool {
	if alloca.Op() != op.Alloca || alloca.NumOperands() > 0 && !irx.IsOne(alloca.Operand(0)) ||
		irx.IsTokenLike(alloca.ElemType()) {
		return false
	}
	p.alloca = alloca
	p.pointers = append(p.pointers[:0], alloca)
	p.accesses = p.accesses[:0]
	p.markers = p.markers[:0]
	p.declares = p.declares[:0]
	for n := 0; n < len(p.pointers); n++ {
		for use := range p.pointers[n].Uses() {
			switch user := use.User(); {
			case user.IsSimple() && use == user.AddressUse() && irx.Equal(user.ElemType(), alloca.ElemType()):
				p.accesses = append(p.accesses, user)
			case user.Op() == op.BitCast || user.Op() == op.AddrSpaceCast:
				p.pointers = append(p.pointers, user)
			case user.Known().IsLifetime():
				p.markers = append(p.markers, user)
			default:
				return false
			}
		}
		p.declares = p.pointers[n].AppendDeclares(p.declares)
	}
	return true
}

// Promote erases the alloca that Accepts has just accepted.
func (p *Promoter) Promote() {
	p.sortAccesses()
	p.define()
	var last *edit.Inst // store
	for _, access := range p.accesses {
		switch b := access.Block(); {
		case access.Op() == op.Store:
			last = access
		case last != nil && last.Block() == b:
			access.Replace(last.Operand(0))
		default:
			access.Replace(p.atStart(b))
		}
	}
	p.fillPhis()
	for _, store := range p.accesses {
		if !store.IsErased() {
			for _, declare := range p.declares {
				edit.Before(store).Assigned(declare, store.Operand(0))
			}
			store.Erase()
		}
	}
	for _, list := range [...][]*edit.Inst{p.declares, p.markers, p.pointers} {
		for _, i := range slices.Backward(list) {
			i.Erase()
		}
	}
}

// PromoteAll promotes allocas that a pass made for that purpose.
func (p *Promoter) PromoteAll(allocas []*edit.Inst) {
	for _, alloca := range allocas {
		if !p.Accepts(alloca) {
			panic("flow: this cannot become a value: " + alloca.String())
		}
		p.Promote()
	}
}

func (p *Promoter) undef() edit.Value { return irx.Undef(p.alloca.ElemType()) }

// sortAccesses puts them in the order of the walk, and erases those that nothing reaches.
func (p *Promoter) sortAccesses() {
	p.tree = nil
	slices.Reverse(p.accesses)
	entry := p.alloca.Func().Entry()
	if slices.ContainsFunc(p.accesses, func(i *edit.Inst) bool { return i.Block() != entry }) {
		p.tree = dom.Of(entry.Func())
		p.spans = *edit.Memo(entry.Func(), entry.Func().FlowEdits(), findSpans)
		p.accesses = slices.DeleteFunc(p.accesses, p.eraseIfUnreachable)
	}
	slices.SortFunc(p.accesses, func(a, b *edit.Inst) int {
		switch {
		case a.Block() != b.Block():
			return int(p.position(a.Block()) - p.position(b.Block()))
		case a.Precedes(b):
			return -1
		}
		return 1
	})
}

func (p *Promoter) eraseIfUnreachable(access *edit.Inst) bool {
	if p.position(access.Block()) != unreached {
		return false
	}
	access.Replace(p.undef())
	return true
}

const unreached = math.MaxInt32

func findSpans(f *edit.Func) *[]span {
	spans := slices.Repeat([]span{{first: unreached}}, f.NumBlocks())
	var next int32
	dom.Of(f).Walk(func(b *edit.Block) {
		spans[b.ID()].first = next
		next++
	}, func(b *edit.Block) { spans[b.ID()].end = next })
	return &spans
}

func (p *Promoter) position(b *edit.Block) int32 { return p.spans[b.ID()].first }

// define lists the definitions, and finds which one reaches each position.
func (p *Promoter) define() {
	p.defs = p.defs[:0]
	p.reach = append(p.reach[:0], reach{0, -1})
	isExposed := false // some load has no store before it in its block
	isSimple := true   // and all of those lie below the only block that stores
	for _, access := range p.accesses {
		b := access.Block()
		last := len(p.defs) - 1
		switch hasStore := last >= 0 && p.defs[last].block == b; {
		case access.Op() == op.Store && hasStore:
			p.defs[last].store = access
		case access.Op() == op.Store:
			p.defs = append(p.defs, definition{block: b, store: access})
		case !hasStore:
			isExposed = true
			isSimple = isSimple && last == 0 && p.tree.Dominates(p.defs[0].block, b)
		}
	}
	if !isExposed || p.tree == nil {
		return
	}
	if !isSimple || len(p.defs) > 1 {
		p.addJoins()
	}
	var room [8]int
	open := append(room[:0], -1)
	closeBefore := func(position int32) {
		for len(open) > 1 && p.spans[p.defs[open[len(open)-1]].block.ID()].end <= position {
			end := p.spans[p.defs[open[len(open)-1]].block.ID()].end
			open = open[:len(open)-1]
			p.reach = append(p.reach, reach{end, open[len(open)-1]})
		}
	}
	for n, def := range p.defs {
		closeBefore(p.position(def.block))
		open = append(open, n)
		p.reach = append(p.reach, reach{p.position(def.block), n})
	}
	closeBefore(unreached)
}

func (p *Promoter) addJoins() {
	storing := make([]*edit.Block, len(p.defs))
	for n, def := range p.defs {
		storing[n] = def.block
	}
	byPosition := func(a, b definition) int { return int(p.position(a.block) - p.position(b.block)) }
	for _, b := range p.tree.Frontier(storing, nil) {
		if n, found := slices.BinarySearchFunc(p.defs[:len(storing)], definition{block: b}, byPosition); found {
			p.defs[n].isJoin = true
		} else {
			p.defs = append(p.defs, definition{block: b, isJoin: true})
		}
	}
	slices.SortFunc(p.defs, byPosition)
}

// closest returns the definition in b or the nearest above it, or -1.
func (p *Promoter) closest(b *edit.Block) int {
	position := p.position(b)
	return p.reach[sort.Search(len(p.reach), func(n int) bool { return p.reach[n].from > position })-1].def
}

func (p *Promoter) atStart(b *edit.Block) edit.Value {
	if p.tree == nil {
		return p.undef()
	}
	if n := p.closest(b); n >= 0 && p.defs[n].block == b && p.defs[n].isJoin {
		return p.phiOf(n)
	}
	return p.atEnd(p.tree.Parent(b))
}

func (p *Promoter) atEnd(b *edit.Block) edit.Value {
	if b == nil {
		return p.undef()
	}
	switch n := p.closest(b); {
	case n < 0:
		return p.undef()
	case p.defs[n].store != nil:
		return p.defs[n].store.Operand(0)
	default:
		return p.phiOf(n)
	}
}

func (p *Promoter) phiOf(n int) *edit.Inst {
	def := &p.defs[n]
	if def.phi == nil {
		def.phi = def.block.NewPhi(p.alloca.ElemType())
		p.pending = append(p.pending, n)
	}
	return def.phi
}

func (p *Promoter) fillPhis() {
	for len(p.pending) > 0 {
		phi := p.defs[p.pending[len(p.pending)-1]].phi
		p.pending = p.pending[:len(p.pending)-1]
		var room [4]*edit.Block
		preds := append(room[:0], phi.Block().Preds()...)
		slices.SortStableFunc(preds, func(a, b *edit.Block) int { return cmp.Compare(p.position(a), p.position(b)) })
		for _, pred := range preds {
			phi.AddIncoming(p.atEnd(pred), pred)
		}
		for _, declare := range p.declares {
			if b := edit.AfterDef(phi.Func(), phi); b != nil {
				b.Assigned(declare, phi)
			}
		}
	}
}

// Demote keeps a value in a new stack variable for its uses outside its block, and
// returns the alloca, or nil if there are none. A copy of the block then stores to
// the same variable, and promoting it again makes the phis that the copies call for.
func Demote(i *edit.Inst) *edit.Inst {
	return DemoteBeyond(i, func(b *edit.Block) bool { return b != i.Block() })
}

// DemoteBeyond is Demote for the uses in the blocks that lie outside some region.
func DemoteBeyond(i *edit.Inst, isOutside func(*edit.Block) bool) (slot *edit.Inst) {
	i.DropDebugUses(isOutside)
	for use := range i.Uses() {
		b := use.Block()
		if !isOutside(b) {
			continue
		}
		if slot == nil {
			slot = NewVariable(i.Func(), i.Type(), 1)
		}
		if use.User().IsPhi() {
			use.Set(edit.AtEnd(b).Load(i.Type(), slot, 1))
		} else {
			use.Set(edit.Before(use.User()).Load(i.Type(), slot, 1))
		}
	}
	if slot != nil {
		edit.AtEnd(i.Block()).Store(i, slot, 1)
	}
	return slot
}

// NewVariable adds an alloca to the frame of f.
func NewVariable(f *edit.Func, t types.Type, align int64) *edit.Inst {
	return edit.AfterPhis(f.Entry()).Alloca(t, f.Module.Target.AllocaSpace, align)
}
