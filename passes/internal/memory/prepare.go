package memory

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var (
	splitAggregateAccess = &pass.Rule{
		Name:     "split-aggregate-access",
		Identity: "load {A, B} => load A; load B; and so for a store",
		When:     "It is to a stack variable, and has at most 64 scalars.",
	}
	splitCopyWithin = &pass.Rule{
		Name:     "split-copy-within",
		Identity: "memcpy(&v.a, &v.b) => loads of v.b; stores to v.a",
		When:     "Both ends are in one stack variable, and it moves at most 64 bytes.",
	}
	loadBeforeChoice = &pass.Rule{
		Name:     "load-before-choice",
		Identity: "load (c ? p : q) => c ? load p : load q; and so for a phi",
		When:     "One address is in a stack variable. The choice is only loaded from, and each load is safe where it goes.",
	}
)

const (
	mostScalars       = 64 // of an aggregate that is taken apart
	mostChoices       = 64
	longestDerivation = 4
)

// isSmall reports whether a type has few enough members to be taken apart.
func isSmall(t types.Type) bool { return countMembers(t, 2*mostScalars) >= 0 }

// countMembers takes the members of t, at every depth, from a budget, and stops when that is overdrawn.
func countMembers(t types.Type, budget int) int {
	budget--
	switch t := t.(type) {
	case *types.StructType:
		for n := 0; n < len(t.Fields) && budget >= 0; n++ {
			budget = countMembers(t.Fields[n], budget)
		}
	case *types.ArrayType:
		for n := uint64(0); n < t.Len && budget >= 0; n++ {
			budget = countMembers(t.ElemType, budget)
		}
	}
	return budget
}

// scalar is a member of an aggregate that is no aggregate itself.
type scalar struct {
	indices []uint64
	offset  int64
	t       types.Type
}

// appendScalars lists those of a small type that lies at some indices and an offset.
func appendScalars(scalars []scalar, on *target.Target, at scalar) []scalar {
	member := func(n uint64, offset int64, t types.Type) {
		scalars = appendScalars(scalars, on, scalar{append(slices.Clip(at.indices), n), at.offset + offset, t})
	}
	switch t := at.t.(type) {
	case *types.StructType:
		for n, field := range t.Fields {
			member(uint64(n), on.FieldOffset(t, n), field)
		}
	case *types.ArrayType:
		for n := range t.Len {
			member(n, int64(n)*on.AllocSize(t.ElemType), t.ElemType)
		}
	default:
		return append(scalars, at)
	}
	return scalars
}

// splitAccesses turns aggregate accesses, and copies within the variable, into those of scalars.
// It reports whether it changed anything.
func (s *splitter) splitAccesses() (isChanged bool) {
	for _, a := range s.uses.copiesWithin() {
		if a.end-a.start <= longestScalarized && !s.Target.HasTypedMemory() && s.Begin(splitCopyWithin, a.Inst) {
			s.splitCopy(a)
			isChanged = true
		}
	}
	for _, a := range s.uses.accesses {
		if a.t == nil || !irx.IsAggregate(a.t) || !isSmall(a.t) || !s.Begin(splitAggregateAccess, a.Inst) {
			continue
		}
		isChanged = true
		b := edit.Before(a.Inst)
		var whole edit.Value = irx.Undef(a.t)
		for _, part := range appendScalars(nil, s.Target, scalar{t: a.t}) {
			at := pun.Offset(b, a.Address(), part.offset)
			align := target.AlignAt(a.Align(), part.offset)
			if a.Op() == op.Load {
				whole = b.InsertValue(whole, b.Load(part.t, at, align), part.indices...)
			} else if member := simplify.Member(a.Func(), a.Operand(0), part.indices); member != nil {
				b.Store(member, at, align)
			} else {
				b.Store(b.ExtractValue(a.Operand(0), part.indices...), at, align)
			}
		}
		a.Replace(whole)
	}
	return isChanged
}

// splitCopy does all loads before any store, as a memmove must.
func (s *splitter) splitCopy(source access) {
	s.pieces = s.pieces[:0]
	s.cutGap(source.start, source.end)
	b := edit.Before(source.Inst)
	values := make([]edit.Value, len(s.pieces))
	for n, p := range s.pieces {
		values[n] = b.Load(p.t, pun.Offset(b, source.Operand(1), p.start-source.start), 1)
	}
	for n, p := range s.pieces {
		b.Store(values[n], pun.Offset(b, source.Operand(0), p.start-source.start), 1)
	}
	source.Erase()
}

// chosenLoad is a load at a constant offset from a phi or select.
type chosenLoad struct {
	*edit.Inst
	offset int64
}

// loadBeforeChoices rids the variable of its phis and selects, if it can do so for all of them.
func (s *splitter) loadBeforeChoices() bool {
	choices := slices.Clone(s.uses.choices)
	loads := make([][]chosenLoad, len(choices))
	for n, choice := range choices {
		var ok bool
		loads[n], ok = appendLoads(nil, choice, 0, longestDerivation)
		if !ok || slices.ContainsFunc(loads[n], func(load chosenLoad) bool { return !canLoadBefore(choice, load) }) {
			return false
		}
	}
	for n, choice := range choices {
		if choice.IsErased() || !s.Begin(loadBeforeChoice, choice) {
			continue
		}
		for _, load := range loads[n] {
			load.Replace(loadEach(choice, load))
		}
		eraseDerived(choice)
	}
	return true
}

// appendLoads lists the loads through a pointer. It fails if anything else is done with it.
func appendLoads(loads []chosenLoad, from *edit.Inst, offset int64, depth int) ([]chosenLoad, bool) {
	for use := range from.Uses() {
		user := use.User()
		step := int64(0)
		ok := user.Op() == op.BitCast
		switch {
		case len(loads) > mostChoices:
			return nil, false
		case user.Op() == op.Load && user.IsSimple():
			loads = append(loads, chosenLoad{user, offset})
			continue
		case user.Op() == op.GEP:
			step, ok = address.Step(user)
			ok = ok && (step == 0 || user.Flags().Has(op.InBounds)) // as the new offsets will be
		}
		if !ok || step < 0 || depth == 0 {
			return nil, false
		}
		loads, ok = appendLoads(loads, user, offset+step, depth-1)
		if !ok {
			return nil, false
		}
	}
	return loads, true
}

func eraseDerived(from *edit.Inst) {
	for _, user := range from.Users() {
		eraseDerived(user)
	}
	from.Erase()
}

func canLoadBefore(choice *edit.Inst, load chosenLoad) bool {
	f := choice.Func()
	size := f.Module.Target.StoreSize(load.Type()) // 0 if it is not known
	isSafe := func(pointer edit.Value) bool {
		return size > 0 && address.IsDereferenceable(f, pointer, load.offset+size, target.AlignAt(load.Align(), load.offset))
	}
	if !choice.IsPhi() {
		return isSafe(choice.Operand(1)) && isSafe(choice.Operand(2))
	}
	if load.Block() != choice.Block() || !isQuietBefore(load.Inst) {
		return false
	}
	for n, pred := range choice.Targets() {
		if end := pred.Terminator(); end.Op() != op.Br && (!cfg.IsChoice(end) || !isSafe(choice.Operand(n))) {
			return false
		}
	}
	return true
}

// isQuietBefore reports whether the start of its block is sure to lead to i, and memory is then the same.
func isQuietBefore(i *edit.Inst) bool {
	const reach = 32
	for range reach {
		i = i.Prev()
		if i == nil || i.IsPhi() {
			return true
		}
		if i.Effects().Any(known.Observable) {
			return false
		}
	}
	return false
}

func loadEach(choice *edit.Inst, load chosenLoad) edit.Value {
	through := func(b *edit.Builder, pointer edit.Value) edit.Value {
		return b.Load(load.Type(), pun.Offset(b, pointer, load.offset), target.AlignAt(load.Align(), load.offset))
	}
	if !choice.IsPhi() {
		b := edit.Before(load.Inst)
		return b.Select(choice.Operand(0), through(b, choice.Operand(1)), through(b, choice.Operand(2)))
	}
	phi := edit.Before(choice).Phi(load.Type())
	for n, pred := range choice.Targets() {
		v := phi.Incoming(pred)
		if v == nil {
			v = through(edit.AtEnd(pred).At(load.Inst), choice.Operand(n))
		}
		phi.AddIncoming(v, pred)
	}
	return phi
}
