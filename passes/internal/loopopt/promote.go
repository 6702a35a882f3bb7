package loopopt

import (
	"cmp"
	"slices"

	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

func (m *mover) promote() {
	tried := map[edit.Value]bool{}
	for _, store := range m.writers {
		if store.IsErased() || store.Op() != op.Store || !store.IsSimple() ||
			!m.IsInvariant(store.Address()) || tried[store.Address()] ||
			irx.IsAggregate(store.ElemType()) || irx.IsTokenLike(store.ElemType()) {
			continue
		}
		tried[store.Address()] = true
		location := m.analysis().Of(store)
		if group := m.groupOf(store, &location); group != nil {
			m.promoteGroup(group, &location)
		}
	}
}

// groupOf returns the accesses just like a store, which comes first, or nil if anything else may write there.
// Where their tags differ, it takes those off the location.
func (m *mover) groupOf(store *edit.Inst, location *alias.Location) []*edit.Inst {
	const largestGroup = 64
	group := []*edit.Inst{store}
	isTooLarge := m.mayAny(m.touches, func(i *edit.Inst) bool {
		if i != store && m.isAlike(i, store, location) {
			group = append(group, i)
		}
		return len(group) > largestGroup
	})
	for _, name := range [...]string{"tbaa", "alias.scope", "noalias"} {
		if slices.ContainsFunc(group, func(i *edit.Inst) bool { return i.Attachment(name) != store.Attachment(name) }) {
			*location = m.aliases.At(store.Address(), location.Size)
		}
	}
	isWriter := func(i *edit.Inst) bool { return !slices.Contains(group, i) && m.aliases.MayWrite(i, location) }
	if isTooLarge || m.mayAny(m.writers, isWriter) {
		return nil
	}
	return group
}

func (m *mover) isAlike(i, store *edit.Inst, location *alias.Location) bool {
	if !i.IsSimple() || !m.IsInvariant(i.Address()) || !irx.Equal(i.ElemType(), store.ElemType()) {
		return false
	}
	distance, ok := m.aliases.At(i.Address(), location.Size).Distance(location.Address)
	return ok && distance == 0
}

func (m *mover) promoteGroup(group []*edit.Inst, location *alias.Location) {
	model := group[0]
	pointer := model.Address()
	t := model.ElemType()
	align := slices.MinFunc(group, func(a, b *edit.Inst) int { return cmp.Compare(a.Align(), b.Align()) }).Align()
	isLoad := func(i *edit.Inst) bool { return i.Op() == op.Load }
	isSafe := slices.ContainsFunc(group, m.isSure) || address.IsDereferenceable(m.f, pointer, location.Size, align)
	exits, canSink := m.exitsForStores(group, location)
	if !isSafe || !canSink && !slices.ContainsFunc(group, isLoad) || !m.Begin(promoteLocation, model) {
		return
	}
	annotate := func(access *edit.Inst) {
		access.CopyAttachments(model, "tbaa")
		for _, member := range group {
			if member.Attachment("tbaa") != model.Attachment("tbaa") {
				access.SetAttachment("tbaa", nil)
			}
		}
	}
	slot := ssa.NewVariable(m.f, t, 1)
	m.temporaries = append(m.temporaries, slot)
	b := edit.Before(m.preheader()).At(model)
	if slices.ContainsFunc(group, isLoad) || !slices.ContainsFunc(group, m.isSure) { // or else p may be writeonly
		initial := b.Load(t, pointer, align)
		annotate(initial)
		b.Store(initial, slot, 1)
	}
	for _, exit := range exits {
		b := edit.AtStart(m.dedicated(exit)).At(model)
		annotate(b.Store(b.Load(t, slot, 1), pointer, align))
	}
	for _, i := range group {
		if isLoad(i) {
			i.Replace(edit.Before(i).Load(t, slot, 1))
			continue
		}
		edit.Before(i).Store(i.Operand(0), slot, 1)
		if canSink {
			i.Erase()
		}
	}
}

// exitsForStores returns the blocks that the loop leads to, if the stores of a group can wait until then.
func (m *mover) exitsForStores(group []*edit.Inst, location *alias.Location) (exits []*edit.Block, ok bool) {
	isSureStore := func(i *edit.Inst) bool { return i.Op() == op.Store && m.isSure(i) }
	isReader := func(i *edit.Inst) bool { return !slices.Contains(group, i) && m.aliases.MayAccess(i, location) }
	if !location.IsUnshared() && (m.firstLeaver != nil || !slices.ContainsFunc(group, isSureStore)) ||
		m.mayAny(m.touches, isReader) {
		return nil, false
	}
	const mostExits = 8
	for _, b := range m.blocks {
		for _, succ := range b.Succs() {
			if m.Contains(succ) || slices.Contains(exits, succ) {
				continue
			}
			if len(exits) == mostExits || !succ.CanSplitPreds(m.Contains) {
				return nil, false
			}
			exits = append(exits, succ)
		}
	}
	return exits, exits != nil
}

// dedicated returns a block on the way to an exit that only the loop leads to.
func (m *mover) dedicated(exit *edit.Block) *edit.Block {
	if !slices.ContainsFunc(exit.Preds(), m.Excludes) {
		return exit
	}
	after := exit.Preds()[slices.IndexFunc(exit.Preds(), m.Contains)]
	own := exit.SplitPreds(m.Contains, after, edit.Suffixed(exit.Name(), ".exit"), ".exit")
	m.noteAdded(around(m.Loop, exit), own)
	return own
}
