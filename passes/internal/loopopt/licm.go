package loopopt

import (
	"cmp"
	"slices"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var licmPass = &pass.Pass{
	Name: "licm",
	Doc: "Moves out of a loop what every iteration computes or loads alike, and keeps in a register what it " +
		"stores to one place.",
	Rules:     []*pass.Rule{hoistInvariant, promoteLocation},
	Func:      moveInvariants,
	Converges: true,
}

var (
	hoistInvariant = &pass.Rule{
		Name:     "hoist-invariant",
		Identity: "loop { x } => x; loop { }",
		When: "Its operands are invariant, nothing in the loop may write what it reads, and " +
			"it is safe to run or sure to run.",
	}
	promoteLocation = &pass.Rule{
		Name:     "promote-location",
		Identity: "loop { load p; store p } => load p; loop { }; store p",
		When: "p is invariant, and nothing else in the loop may write it. " +
			"The stores stay unless one is sure to run and nothing else may read p or leave the loop unseen.",
	}
)

// mover works on the loops of one function. The dominator tree and the order are from before it added any block.
type mover struct {
	*pass.Context
	f       *edit.Func
	tree    *dom.Tree
	order   *cfg.Order
	forest  *loops.Forest
	aliases *alias.Analysis
	// added has the new blocks in each loop, and headers the header that each new preheader stands for.
	added       map[*loops.Loop][]*edit.Block
	headers     map[*edit.Block]*edit.Block
	temporaries []*edit.Inst
	firstNew    int // value ID

	survey
}

// survey is what the loop in hand does.
type survey struct {
	*loops.Loop
	blocks           []*edit.Block
	touches, writers []*edit.Inst
	// lastSure is the last block that each iteration is sure to reach, and
	// firstLeaver the first instruction that may not return.
	lastSure    *edit.Block
	firstLeaver *edit.Inst
	budget      int // for questions about aliasing
}

func moveInvariants(c *pass.Context, f *edit.Func) {
	list := innerFirst(f)
	if list == nil {
		return
	}
	m := mover{
		Context: c, f: f, tree: dom.Of(f), order: cfg.OrderOf(f), forest: loops.Of(f), firstNew: f.NumValues(),
		added: map[*loops.Loop][]*edit.Block{}, headers: map[*edit.Block]*edit.Block{},
	}
	for _, l := range list {
		if flow.CanHavePreheader(l) && !hasHint(l, "llvm.licm.disable") {
			m.look(l)
			m.hoist()
			m.promote()
		}
	}
	pass.Scratch[ssa.Promoter](c).PromoteAll(m.temporaries)
	cfg.Tidy(f)
}

func (m *mover) look(l *loops.Loop) {
	m.survey = survey{
		Loop: l, blocks: slices.Concat(l.Blocks(), m.added[l]), touches: m.touches[:0], writers: m.writers[:0],
	}
	for _, b := range m.blocks {
		mayWait := false
		for i := range b.Insts() {
			mayWait = m.note(i).Any(known.Synchronizes) || mayWait
		}
		if !m.tree.Reaches(b) {
			continue
		}
		if m.mayStall(b, mayWait) || isExiting(l, b) || slices.Contains(b.Succs(), l.Header) {
			m.lastSure = m.tree.Common(cmp.Or(m.lastSure, b), b)
		}
	}
	m.lastSure = cmp.Or(m.lastSure, l.Header)
	m.budget = 1024 + 32*len(m.touches)
}

// mayStall reports whether a block lies on a cycle inside the loop that may go on for ever.
// One that must make progress can still wait for another thread.
func (m *mover) mayStall(b *edit.Block, mayWait bool) bool {
	inner := m.forest.Innermost(b)
	if m.forest.HeadedBy(b) == nil && m.order.IsHeader(b) { // the cycle has several ways in
		return true
	}
	return inner != m.Loop && (mayWait || b == inner.Header && !mustProgress(inner))
}

// note returns the effects of i.
func (m *mover) note(i *edit.Inst) known.Effects {
	if i.Op().IsPure() || m.isTemporary(i) {
		return known.Pure
	}
	effects := i.Effects()
	if effects.Any(known.Reads | known.Writes | known.Synchronizes) {
		m.touches = append(m.touches, i)
	}
	if effects.Any(known.Writes | known.Synchronizes) {
		m.writers = append(m.writers, i)
	}
	if effects.Any(known.Leaves) && m.firstLeaver == nil {
		m.firstLeaver = i
	}
	return effects
}

// isTemporary reports whether i accesses a variable that stands for a register.
func (m *mover) isTemporary(i *edit.Inst) bool {
	if !i.IsSimple() {
		return false
	}
	slot := edit.As(i.Address(), op.Alloca)
	return slot != nil && slot.ID() >= m.firstNew
}

// isSure reports whether i runs whenever the loop is entered.
func (m *mover) isSure(i *edit.Inst) bool {
	b := cmp.Or(m.headers[i.Block()], i.Block())
	if leaver := m.firstLeaver; leaver != nil {
		return i.Block() == m.Header && (leaver.Block() != m.Header || i.Precedes(leaver))
	}
	return m.tree.Reaches(b) && m.tree.Dominates(b, m.lastSure)
}

// preheader returns the end of the block in front of the loop.
func (m *mover) preheader() *edit.Inst {
	b := m.Preheader()
	if b == nil {
		b = flow.Preheader(m.Loop)
		m.headers[b] = m.Header
		m.noteAdded(m.Parent, b)
	}
	return b.Terminator()
}

func (m *mover) noteAdded(l *loops.Loop, b *edit.Block) {
	l.Adopt(b)
	for range tallestNest {
		if l != nil {
			m.added[l] = append(m.added[l], b)
			l = l.Parent
		}
	}
}

func (m *mover) hoist() {
	var place *edit.Inst
	for _, b := range m.blocks {
		if m.forest.Innermost(b) != m.Loop {
			continue
		}
		for i := range b.Insts() {
			if !m.canHoist(i) || !m.Begin(hoistInvariant, i) {
				continue
			}
			if !m.isSure(i) {
				i.DropAssumptionsBut("tbaa")
			}
			if place == nil {
				place = m.preheader()
			}
			i.MoveBefore(place)
		}
	}
}

func (m *mover) canHoist(i *edit.Inst) bool {
	if i.IsPhi() || !i.Op().IsPure() && i.Op() != op.Load && i.Op() != op.Call {
		return false
	}
	for _, operand := range i.Operands() {
		if !m.IsInvariant(operand) {
			return false
		}
	}
	if i.Op() != op.Load {
		return i.IsSpeculatable() || i.Effects() == known.Traps && i.IsCopyable() && m.isSure(i)
	}
	if !i.IsSimple() || m.isTemporary(i) || !m.isSure(i) && !address.IsSafeToSpeculate(i) {
		return false
	}
	location := m.analysis().Of(i)
	return !m.mayAny(m.writers, func(writer *edit.Inst) bool { return m.aliases.MayWrite(writer, &location) })
}

func (m *mover) analysis() *alias.Analysis {
	if m.aliases == nil {
		m.aliases = alias.NewAcrossIterations(m.f)
	}
	return m.aliases
}

// mayAny reports whether something holds of any instruction that is still
// in the loop. It says so too once the budget is spent.
func (m *mover) mayAny(list []*edit.Inst, holds func(*edit.Inst) bool) bool {
	return slices.ContainsFunc(list, func(i *edit.Inst) bool {
		m.budget--
		return m.budget < 0 || !i.IsErased() && m.Contains(i.Block()) && holds(i)
	})
}
