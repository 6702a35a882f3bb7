package pass

import (
	"fmt"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// visitor holds the rules of a pass that can fire in this run, by opcode.
type visitor struct {
	rules [op.NumCodes][]*Rule
	codes []op.Code
}

func newVisitor(p *Pass, modes Mode) (v visitor) {
	for _, rule := range p.Rules {
		if rule.Needs&^modes != 0 {
			continue
		}
		for _, code := range rule.On {
			if v.rules[code] == nil {
				v.codes = append(v.codes, code)
			}
			v.rules[code] = append(v.rules[code], rule)
		}
	}
	return v
}

// Visit offers the instructions of f to the rules of the running pass. A pass
// with a Func of its own may call it.
func (c *Context) Visit(f *edit.Func) {
	rules := &c.step.rules
	c.worklist = f.AppendFound(c.worklist[:0], c.step.codes...)
	if !c.step.Revisit {
		for _, i := range c.worklist {
			c.Offer(i)
		}
		return
	}

	waiting := make([]bool, f.NumValues())
	for _, i := range c.worklist {
		waiting[i.ID()] = true
	}
	f.Watch(func(i *edit.Inst) {
		for len(waiting) <= i.ID() {
			waiting = append(waiting, false)
		}
		if rules[i.Op()] != nil && !waiting[i.ID()] {
			waiting[i.ID()] = true
			c.worklist = append(c.worklist, i)
		}
	})
	defer f.Watch(nil)
	const patience = 1 << 10 // rewrites for each instruction, before rules are taken to undo each other
	budget := patience * (1 + f.NumValues())
	for n := 0; n < len(c.worklist); n++ {
		i := c.worklist[n]
		waiting[i.ID()] = false
		if rule := c.Offer(i); rule != nil {
			budget--
			if budget < 0 {
				panic(fmt.Sprintf("rule %s fires without end", rule.Name))
			}
		}
	}
}

// Offer hands an instruction to the rules of the running pass, and returns the one that fired, or nil.
func (c *Context) Offer(i *edit.Inst) *Rule {
	if i.IsErased() || c.exhausted() {
		return nil
	}
	f := i.Func()
	edits := f.Edits()
	for _, rule := range c.step.rules[i.Op()] {
		if fire(c, rule, i) {
			c.record(rule, f, i.DebugLoc())
			return rule
		}
		if f.Edits() != edits {
			panic(fmt.Sprintf("rule %s changed the function and said that it did not", rule.Name))
		}
	}
	return nil
}

func fire(c *Context, rule *Rule, i *edit.Inst) bool {
	if rule.Apply != nil {
		return rule.Apply(c, i)
	}
	f := i.Func()
	edits := f.Edits()
	switch replacement := rule.Rewrite(c, i); {
	case replacement == nil:
		return false
	case replacement == edit.Value(i) && (f.Edits() != edits || i.Block().IsReachable()):
		return f.Edits() != edits
	case !i.IsErased():
		i.Replace(replacement)
	}
	return true
}
