package memory

import (
	"slices"

	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var sroaPass = &pass.Pass{
	Name: "sroa",
	Doc: "Cuts stack variables into the pieces that are accessed, and turns those into values. It follows constant " +
		"offsets, casts, memcpy and memset, partial and punned accesses, and loads through phis and selects.",
	Rules: []*pass.Rule{
		promoteWhole, eraseUnread, splitAggregateAccess, splitCopyWithin, loadBeforeChoice, splitVariable,
	},
	Func:      replaceAggregates,
	Only:      []op.Code{op.Alloca},
	Converges: true,
}

var (
	promoteWhole = &pass.Rule{
		Name:     "promote-whole",
		Identity: "p = alloca T; store x, p; load p => x",
		When: "The alloca is in the entry block, and is only loaded and stored as " +
			"a whole T, neither volatile nor atomic.",
	}
	eraseUnread = &pass.Rule{
		Name:     "erase-unread",
		Identity: "a variable that is only written => nothing",
	}
	splitVariable = &pass.Rule{
		Name:     "split-variable",
		Identity: "alloca {A, B} => alloca A; alloca B",
		When:     "Every access is simple and at a constant offset, and the address goes nowhere else.",
	}
)

// splitter works on the variables of one function. It keeps its buffers.
type splitter struct {
	*pass.Context
	promoter *ssa.Promoter
	work     []*edit.Inst
	uses     variableUses
	pieces   []piece
}

func replaceAggregates(c *pass.Context, f *edit.Func) {
	// Once a variable that held the address of another is gone, that one may follow.
	const mostRounds = 8
	s := pass.Scratch[splitter](c)
	s.Context = c
	s.promoter = pass.Scratch[ssa.Promoter](c)
	s.work = s.work[:0]
	for i := range f.Entry().Insts() {
		if i.IsFixedAlloca() {
			s.work = append(s.work, i)
		}
	}
	for range mostRounds {
		edits := f.Edits()
		s.work = slices.DeleteFunc(s.work, s.promote)
		for _, alloca := range s.work {
			s.split(alloca)
		}
		s.work = slices.DeleteFunc(s.work, (*edit.Inst).IsErased)
		if f.Edits() == edits || len(s.work) == 0 {
			break
		}
	}
	if c.WantsMissed() {
		for _, alloca := range s.work {
			s.explain(alloca)
		}
	}
}

// promote turns a variable into values, unless it is an aggregate, whose members are better off apart.
func (s *splitter) promote(alloca *edit.Inst) bool {
	if irx.IsAggregate(alloca.ElemType()) && s.Target.IsKnown() && isSmall(alloca.ElemType()) {
		return false
	}
	return s.promoteAsItIs(alloca)
}

func (s *splitter) promoteAsItIs(alloca *edit.Inst) bool {
	if !s.promoter.Accepts(alloca) || !s.Begin(promoteWhole, alloca) {
		return false
	}
	s.promoter.Promote()
	return true
}

func (s *splitter) split(alloca *edit.Inst) {
	u := &s.uses
	if alloca.IsErased() || !u.gather(alloca) {
		return
	}
	if !u.isRead {
		if s.Begin(eraseUnread, alloca) {
			u.erase()
		}
		return
	}
	if u.obstacle != nil {
		return
	}
	if len(u.choices) > 0 && (!s.loadBeforeChoices() || !u.gather(alloca)) {
		return
	}
	if s.splitAccesses() && !u.gather(alloca) {
		return
	}
	if u.obstacle == nil && len(u.choices) == 0 && u.copiesWithin() == nil && s.choosePieces() &&
		s.Begin(splitVariable, alloca) {
		s.rewrite()
	} else {
		s.promoteAsItIs(alloca)
	}
}

func (s *splitter) explain(alloca *edit.Inst) {
	u := &s.uses
	u.gather(alloca)
	switch {
	case !s.Target.IsKnown():
		s.Missed(splitVariable, alloca, "%s", target.NoLayout)
	case u.obstacle == nil && len(u.choices) > 0:
		s.Missed(splitVariable, u.choices[0], "%s stays in memory: %s chooses between it and another address",
			pass.Describe(alloca), pass.Describe(u.choices[0]))
	case u.obstacle == nil:
		s.Missed(splitVariable, alloca, "%s stays in memory: it is too large, or its accesses overlap", pass.Describe(alloca))
	case u.obstacle.Op() == op.GEP:
		s.Missed(splitVariable, u.obstacle, "%s stays in memory: an index is not a constant", pass.Describe(alloca))
	default:
		s.Missed(splitVariable, u.obstacle, "%s stays in memory: %s needs its address",
			pass.Describe(alloca), pass.Describe(u.obstacle))
	}
}
