package control

import (
	"cmp"
	"slices"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var sccpPass = &pass.Pass{
	Name: "sccp",
	Doc: "Finds the values that are constant on every path that can run, round loops too, " +
		"and the branches that always go one way.",
	Rules:     []*pass.Rule{constantValue, constantChoice, eraseUnreachable},
	Func:      propagate,
	Converges: true,
}

var (
	constantValue  = &pass.Rule{Name: "constant-value", Identity: "x => C", When: "x is C on every path that can run."}
	constantChoice = &pass.Rule{Name: "constant-choice", Identity: "br C, a, b => br a"}
)

// solver is Wegman and Zadeck's. A value is nil until it is reached, then a constant, and then itself if it varies.
type solver struct {
	values  []edit.Value // by ID
	ways    []way
	reached []bool
	work    []*edit.Inst
}

// way is the one successor that a block has taken so far, unless it may take any.
type way struct {
	to    *edit.Block
	isAny bool
}

func propagate(c *pass.Context, f *edit.Func) {
	s := pass.Scratch[solver](c)
	s.solve(f)
	for _, b := range cfg.OrderOf(f).Blocks {
		if !s.reached[b.ID()] {
			continue
		}
		for i := range b.Insts() {
			if v := s.values[i.ID()]; v != nil && v != edit.Value(i) && i.IsRemovable() && c.Begin(constantValue, i) {
				i.Replace(v)
			}
		}
	}
	for b := range f.Blocks() {
		end := b.Terminator()
		if !cfg.IsChoice(end) {
			continue
		}
		if taken := cfg.Taken(end, end.Operand(0)); taken != nil && c.Begin(constantChoice, end) {
			b.KeepEdge(taken)
		}
	}
	eraseUnreachableBlocks(c, f)
	cfg.Tidy(f)
}

func (s *solver) solve(f *edit.Func) {
	s.values = append(s.values[:0], make([]edit.Value, f.NumValues())...)
	s.ways = append(s.ways[:0], make([]way, f.NumBlocks())...)
	s.reached = append(s.reached[:0], make([]bool, f.NumBlocks())...)
	s.enter(f.Entry())
	for len(s.work) > 0 {
		i := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		s.visit(i)
	}
}

// enter follows a new edge into a block.
func (s *solver) enter(b *edit.Block) {
	if s.reached[b.ID()] {
		s.work = slices.AppendSeq(s.work, b.Phis())
		return
	}
	s.reached[b.ID()] = true
	for i := b.Terminator(); i != nil; i = i.Prev() {
		s.work = append(s.work, i)
	}
}

func (s *solver) valueOf(v edit.Value) edit.Value {
	if i, ok := v.(*edit.Inst); ok {
		return s.values[i.ID()]
	}
	return v
}

func (s *solver) visit(i *edit.Inst) {
	if i.Op().IsTerminator() {
		s.leave(i)
	}
	old := s.values[i.ID()]
	if old == edit.Value(i) {
		return
	}
	v := s.evaluate(i)
	if v == nil || old != nil && irx.Same(old, v) {
		return
	}
	if old != nil {
		v = i
	}
	s.values[i.ID()] = v
	for use := range i.Uses() {
		if user := use.User(); s.reached[user.Block().ID()] {
			s.work = append(s.work, user)
		}
	}
}

func (s *solver) leave(end *edit.Inst) {
	own := &s.ways[end.Block().ID()]
	var taken *edit.Block
	if cfg.IsChoice(end) {
		cond := s.valueOf(end.Operand(0))
		if cond == nil {
			return
		}
		taken = cfg.Taken(end, cond)
	}
	switch {
	case own.isAny || taken != nil && own.to == taken:
	case taken != nil:
		own.to = taken
		s.enter(taken)
	default:
		own.isAny = true
		for _, succ := range end.Targets() {
			s.enter(succ)
		}
	}
}

func (s *solver) evaluate(i *edit.Inst) edit.Value {
	switch {
	case i.IsPhi():
		return s.meet(i)
	case !i.Op().IsPure() && i.Op() != op.Load && i.Op() != op.Call:
		return i
	case i.Op() == op.Select:
		if decided, ok := irx.IntOf(s.valueOf(i.Operand(0))); ok {
			return constantOr(s.valueOf(i.Operand(2-int(decided.Uint64()))), i)
		}
	}
	for _, operand := range i.Operands() {
		if v := s.valueOf(operand); v == nil || !irx.IsConstant(v) {
			return constantOr(v, i)
		}
	}
	if i.Op() == op.Load {
		return cmp.Or[edit.Value](simplify.Load(i, s.valueOf(i.Address())), i)
	}
	if c := i.FoldedWith(func(n int) edit.Value { return s.valueOf(i.Operand(n)) }); c != nil {
		return c
	}
	return i
}

// constantOr returns v if it is nil or a constant, and otherwise i.
func constantOr(v edit.Value, i *edit.Inst) edit.Value {
	if v == nil || irx.IsConstant(v) {
		return v
	}
	return i
}

func (s *solver) meet(phi *edit.Inst) (common edit.Value) {
	if phi.NumOperands() > widestThreaded {
		return phi
	}
	for n, pred := range phi.Targets() {
		v := s.valueOf(phi.Operand(n))
		switch from := s.ways[pred.ID()]; {
		case v == nil || !from.isAny && from.to != phi.Block():
		case !irx.IsConstant(v) || common != nil && !irx.Same(common, v):
			return phi
		default:
			common = v
		}
	}
	return common
}
