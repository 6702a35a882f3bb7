package constprop

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// rulesByOpcode is filled once and only read afterwards.
var rulesByOpcode = func() (table [op.NumCodes][]*pass.Rule) {
	for _, rule := range foldingRules {
		for _, code := range rule.On {
			table[code] = append(table[code], rule)
		}
	}
	return table
}()

// propagate starts from the last instruction, as IGC does, which decides what is
// left dead and not folded. Some rules look several operands deep, past what the
// worklist notices, so sweeps from the first instruction follow until nothing changes.
func propagate(c *pass.Context, f *edit.Func) {
	p := propagation{Context: c}
	for backward := true; ; backward = false {
		edits := f.Edits()
		for i := range f.Insts() {
			if p.mayChange(i) {
				p.stack = append(p.stack, i)
			}
		}
		if !backward {
			slices.Reverse(p.stack)
		}
		p.drain()
		if f.Edits() == edits {
			return
		}
	}
}

type propagation struct {
	*pass.Context
	stack []*edit.Inst
	sums  sums
}

// mayChange rules out most instructions at a glance.
func (p *propagation) mayChange(i *edit.Inst) bool {
	switch code := i.Op(); code {
	case op.GEP:
		return p.SimplifyGEP || irx.IsConstant(i.Operand(0))
	case op.PtrToInt:
		return true
	case op.Load:
		return len(p.Target.IGC.ICB) > 0 || startsAtGlobal(i.Address())
	case op.ExtractElement:
		return edit.As(i.Operand(0), op.InsertElement, op.Select) != nil || !isComputed(i.Operand(0))
	case op.ICmp, op.FCmp:
		return edit.As(i.Operand(0), op.ExtractElement, op.IntToPtr) != nil || !isComputed(i.Operand(0))
	case op.Sub, op.And:
		return edit.As(i.Operand(0), op.PtrToInt) != nil || !isComputed(i.Operand(0))
	default:
		return rulesByOpcode[code] != nil && i.NumOperands() > 0 &&
			(!isComputed(i.Operand(0)) || i.Operand(0) == edit.Value(i))
	}
}

func isComputed(v edit.Value) bool {
	_, ok := v.(*edit.Inst)
	return ok
}

func (p *propagation) drain() {
	for len(p.stack) > 0 {
		i := p.stack[len(p.stack)-1]
		p.stack = p.stack[:len(p.stack)-1]
		if i.IsErased() || i.NumUses() == 0 {
			continue
		}
		p.fold(i)
		if p.SimplifyGEP && i.Op() == op.GEP && !i.IsErased() {
			p.sums.gatherIndices(p.Context, i)
		}
	}
}

func (p *propagation) fold(i *edit.Inst) {
	for _, rule := range rulesByOpcode[i.Op()] {
		if !p.Allows(rule) {
			continue
		}
		if folded := rule.Rewrite(p.Context, i); folded != nil && !i.IsMustTail() && p.Begin(rule, i) {
			p.stack = append(p.stack, i.Users()...)
			i.Replace(folded)
			return
		}
	}
}
