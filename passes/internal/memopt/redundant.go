package memopt

import (
	"cmp"
	"iter"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var (
	repeatedLoad = &pass.Rule{
		Name:     "repeated-load",
		Identity: "x = load p; load p => x, or the lanes of x that are asked for",
		When: "Nothing between them may write there, and every way to the second leads through the first. Half of " +
			"MemOptWindowSize limits the accesses, calls and blocks between them.",
	}
	forwardedStore = &pass.Rule{
		Name:     "forwarded-store",
		Identity: "store x, p; load p => x, or the lanes of x that are asked for",
		When:     "As for repeated-load.",
	}
	overwrittenStore = &pass.Rule{
		Name:     "overwritten-store",
		Identity: "store x, p; store y, p => store y, p",
		When:     "Both are in one block, and nothing between them may read there or fail to return.",
	}
)

// removeRedundant looks back from the last of the references that a block has so far.
func (o *optimizer) removeRedundant(b *edit.Block, references []reference) {
	last := &references[len(references)-1]
	earlier := references[:len(references)-1]
	switch last.access {
	case op.Load:
		o.forward(last, b, earlier)
	case op.Store:
		o.overwrite(last, earlier)
	}
}

// history yields the references ahead of the end of a block, latest first, and whether each is certain
// to have run. It goes back through traces and sole predecessors. Its reach is counted in references
// and blocks, since many of the instructions between them are address arithmetic that is about to go.
func (o *optimizer) history(b *edit.Block, earlier []reference) iter.Seq2[*reference, bool] {
	return func(yield func(*reference, bool) bool) {
		reach := o.window / 2
		walk := func(references []reference, certain bool) bool {
			for n := len(references) - 1; n >= 0; n-- {
				reach--
				if reach < 0 || !yield(&references[n], certain) {
					return false
				}
			}
			reach--
			return reach > 0
		}
		enter := func(b *edit.Block, certain bool) bool {
			l := &o.blocks[b.ID()]
			return l.length > 0 && walk(l.references, certain)
		}
		for more := walk(earlier, true); more; more = b != nil && enter(b, true) {
			l := &o.blocks[b.ID()]
			for n := len(l.detour) - 1; n >= 0; n-- {
				if !enter(l.detour[n], false) {
					return
				}
			}
			b = cmp.Or(l.previous, b.SolePred())
		}
	}
}

func (o *optimizer) forward(load *reference, b *edit.Block, earlier []reference) {
	var source *reference
	for r, certain := range o.history(b, earlier) {
		if r.covers(load) && r.access != op.Invalid && certain {
			source = r
			break
		}
	}
	if source == nil || !o.supplies(source, load) {
		return
	}
	for r := range o.history(b, earlier) {
		if r == source {
			break
		} else if o.clobbers(r, load) {
			return
		}
	}
	rule := repeatedLoad
	v := edit.Value(source.inst)
	if source.access == op.Store {
		rule = forwardedStore
		v = source.inst.Operand(0)
	}
	if !o.c.Begin(rule, load.inst) {
		return
	}
	if source.access == op.Load && source.inst.Attachment("noundef") == nil {
		alike := irx.Equal(irx.Scalar(source.inst.Type()), irx.Scalar(load.inst.Type()))
		for _, poisoning := range edit.PoisoningMetadata {
			if !alike || source.inst.Attachment(poisoning) != load.inst.Attachment(poisoning) {
				source.inst.SetAttachment(poisoning, nil)
			}
		}
	}
	builder := edit.Before(load.inst)
	if lane := int64(source.lane); source.Size > load.Size {
		v = takeLanes(builder, v, int((load.Offset-source.Offset)/lane), int(load.Size/lane))
	}
	o.erase(load, builder.BitCast(v, load.inst.Type()))
}

// supplies reports whether the value of a load is whole lanes of an access that covers it.
func (o *optimizer) supplies(source, load *reference) bool {
	from := source.inst.ElemType()
	to := load.inst.Type()
	if irx.Equal(from, to) {
		return true
	}
	if source.lane == 0 || load.lane == 0 || (types.IsPointer(irx.Scalar(from)) || types.IsPointer(irx.Scalar(to))) &&
		!irx.Equal(irx.Scalar(from), to) {
		return false
	}
	lane := int64(source.lane)
	if lanes := int(load.Size / lane); lanes > 1 && !o.c.Target.AllowsType(irx.VectorType(lanes, types.I8)) {
		return false
	}
	// One poison byte spoils a whole lane, so narrow lanes cannot come from a load of wide ones.
	return (source.access == op.Store || source.lane <= load.lane) &&
		(load.Offset-source.Offset)%lane == 0 && load.Size%lane == 0
}

func (o *optimizer) overwrite(store *reference, earlier []reference) {
	for n := len(earlier) - 1; n >= 0 && int(store.position-earlier[n].position) <= o.window; n-- {
		old := &earlier[n]
		if !store.covers(old) || old.access != op.Store {
			continue
		}
		if slices.ContainsFunc(earlier[n+1:],
			func(r reference) bool { return r.access != op.Store && o.obstructs(&r, old) }) {
			return
		}
		if !irx.IsAggregate(store.inst.ElemType()) && o.c.Begin(overwrittenStore, old.inst) {
			o.erase(old, nil)
		}
	}
}
