package cleanup

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var mem2RegPass = &pass.Pass{
	Name: "mem2reg",
	Doc: "Turns the stack variables of unoptimized code into values and phis, so that other passes can follow them. " +
		"Unlike LLVM's pass of this name it also sees through the casts to generic that clang gives each variable on amdgcn.",
	Rules: []*pass.Rule{promoteVariable},
	Func:  promoteVariables,
	Only:  []op.Code{op.Alloca},
}

var promoteVariable = &pass.Rule{
	Name:     "promote-variable",
	Identity: "p = alloca T; store x, p; load p => x",
	When:     "The alloca is in the entry block, and is only loaded and stored as a whole T, neither volatile nor atomic.",
}

// variable is an alloca that can become values.
type variable struct {
	alloca *edit.Inst
	// pointers is the alloca and then its casts, each after its operand.
	pointers          []*edit.Inst
	accesses, markers []*edit.Inst
	declares          []*edit.Inst
	current           edit.Value
}

func promoteVariables(c *pass.Context, f *edit.Func) {
	// Once a variable that held the address of another is gone, that one may follow.
	const maxRounds = 8
	for round := 0; round < maxRounds && f.MayHave(op.Alloca); round++ {
		var variables []*variable
		for i := range f.Entry().Insts() {
			if v := asVariable(i); v != nil && c.Begin(promoteVariable, i) {
				variables = append(variables, v)
			}
		}
		if len(variables) == 0 {
			return
		}
		promote(f, variables)
	}
}

func asVariable(alloca *edit.Inst) *variable {
	if alloca.Op() != op.Alloca || irx.IsTokenLike(alloca.ElemType()) {
		return nil
	}
	if alloca.NumOperands() > 0 && !irx.Same(alloca.Operand(0), irx.Int(alloca.Operand(0).Type(), 1)) {
		return nil
	}
	v := &variable{alloca: alloca, pointers: []*edit.Inst{alloca}}
	for n := 0; n < len(v.pointers); n++ {
		for use := range v.pointers[n].Uses() {
			switch user := use.User(); {
			case user.IsSimple() && use == user.AddressUse() && irx.Equal(user.ElemType(), alloca.ElemType()):
				v.accesses = append(v.accesses, user)
			case user.Op() == op.BitCast || user.Op() == op.AddrSpaceCast:
				v.pointers = append(v.pointers, user)
			case user.Known().IsLifetime():
				v.markers = append(v.markers, user)
			default:
				return nil
			}
		}
		v.declares = append(v.declares, slices.DeleteFunc(v.pointers[n].DebugUsers(), func(i *edit.Inst) bool { return !i.IsDeclare() })...)
	}
	return v
}

// promoter rewrites all variables in one walk of the dominator tree.
type promoter struct {
	tree *dom.Tree
	// owners has the variable of each load and store, by ID.
	owners []*variable
	phis   map[*edit.Block][]assignment
	// undo holds the values that the blocks being walked have replaced.
	undo []assignment
	// stores and live hold, by block ID, the last variable that was stored in the block or live at its start.
	stores, live []*variable
	first        []*edit.Inst
}

type assignment struct {
	variable *variable
	value    edit.Value
}

func promote(f *edit.Func, variables []*variable) {
	p := promoter{
		tree: dom.Of(f), owners: make([]*variable, f.NumValues()), phis: map[*edit.Block][]assignment{},
		stores: make([]*variable, f.NumBlocks()), live: make([]*variable, f.NumBlocks()), first: make([]*edit.Inst, f.NumBlocks()),
	}
	for _, v := range variables {
		v.current = irx.Undef(v.alloca.ElemType())
		p.placePhis(v)
	}
	var marks []int
	enter := func(b *edit.Block) {
		marks = append(marks, len(p.undo))
		p.rename(b)
	}
	leave := func(*edit.Block) {
		for ; len(p.undo) > marks[len(marks)-1]; p.undo = p.undo[:len(p.undo)-1] {
			last := p.undo[len(p.undo)-1]
			last.variable.current = last.value
		}
		marks = marks[:len(marks)-1]
	}
	p.tree.Walk(enter, leave)
	for b := range f.Blocks() {
		if !p.tree.Reaches(b) {
			enter(b)
			leave(b)
		}
	}
	for _, v := range variables {
		for _, i := range slices.Backward(slices.Concat(v.pointers, v.markers, v.declares)) {
			i.Erase()
		}
	}
}

// placePhis adds a phi wherever different stores meet and the variable is still to be read.
func (p *promoter) placePhis(v *variable) {
	var storing, reading []*edit.Block
	for _, access := range v.accesses {
		b := access.Block()
		p.owners[access.ID()] = v
		if access.Op() == op.Store && p.stores[b.ID()] != v {
			p.stores[b.ID()] = v
			storing = append(storing, b)
		}
		if first := p.first[b.ID()]; first == nil || p.owners[first.ID()] != v || access.Precedes(first) {
			p.first[b.ID()] = access
		}
	}
	if len(storing) == 1 && storing[0] == v.alloca.Block() {
		return
	}
	for _, access := range v.accesses {
		if b := access.Block(); access.Op() == op.Load && p.first[b.ID()] == access {
			p.live[b.ID()] = v
			reading = append(reading, b)
		}
	}
	for n := 0; n < len(reading); n++ {
		for _, pred := range reading[n].Preds() {
			if p.live[pred.ID()] != v && p.stores[pred.ID()] != v {
				p.live[pred.ID()] = v
				reading = append(reading, pred)
			}
		}
	}
	if len(reading) == 0 {
		return
	}
	for _, b := range p.tree.Frontier(storing, func(b *edit.Block) bool { return p.live[b.ID()] == v }) {
		p.phis[b] = append(p.phis[b], assignment{v, b.NewPhi(v.alloca.ElemType())})
	}
}

func (p *promoter) rename(b *edit.Block) {
	assign := func(v *variable, value edit.Value, place func() *edit.Builder) {
		p.undo = append(p.undo, assignment{v, v.current})
		v.current = value
		for _, declare := range v.declares {
			if builder := place(); builder != nil {
				builder.Assigned(declare, value)
			}
		}
	}
	for _, phi := range p.phis[b] {
		assign(phi.variable, phi.value, func() *edit.Builder { return edit.AfterDef(b.Func(), phi.value) })
	}
	for i := range b.Insts() {
		if i.ID() >= len(p.owners) || p.owners[i.ID()] == nil {
			continue
		}
		switch v := p.owners[i.ID()]; {
		case i.Op() == op.Load:
			i.Replace(v.current)
		case p.tree.Reaches(b): // elsewhere the value may be a load that is yet to go
			assign(v, i.Operand(0), func() *edit.Builder { return edit.Before(i) })
			fallthrough
		default:
			i.Erase()
		}
	}
	for _, succ := range b.Succs() {
		for _, phi := range p.phis[succ] {
			phi.value.(*edit.Inst).AddIncoming(phi.variable.current, b)
		}
	}
}
