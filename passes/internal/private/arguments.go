package private

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var argumentsPass = &pass.Pass{
	Name: "pass-private-by-value",
	Doc: "On AMD and NVIDIA, where variables stay on the stack only because their addresses go to one internal " +
		"function, passes that function their values instead and has it return the new ones. IGC has no such pass.",
	Rules:     []*pass.Rule{passByValue},
	Module:    passAllByValue,
	KeepsOpen: true,
}

var passByValue = &pass.Rule{
	Name:     "pass-by-value",
	Identity: "a = alloca; f(a) => a = f(a)",
	When: "The function only accesses the parameter at constant offsets. Each call passes a variable of its own that " +
		"no other argument reaches and no other function gets, or any variable if it is byval. At most 32 words go " +
		"in and 16 come back.",
}

const mostWords = 16

// member is a scalar or vector that a function accesses through a parameter.
type member struct {
	offset, size      int64
	typ               types.Type
	isRead, isWritten bool
	// isSet says that each call writes it before it returns.
	isSet bool
}

// goesIn reports whether the function needs the member's old value.
func (m member) goesIn() bool { return m.isRead || !m.isSet }

func (m member) overlaps(other member) bool {
	return m.offset < other.offset+other.size && other.offset < m.offset+m.size
}

// record is a parameter with its members, in order.
type record struct {
	*edit.Param
	members []member
	align   int64
	// isCopy says that it is passed by value, so that the caller sees no write.
	isCopy bool
}

func (r record) givesBack(m member) bool { return m.isWritten && !r.isCopy }

func (r record) size() int64 {
	last := r.members[len(r.members)-1]
	return last.offset + last.size
}

func passAllByValue(c *pass.Context, m *edit.Module) {
	if !c.Target.HasSlowStack() || !slices.ContainsFunc(m.Definitions(), (*edit.Func).IsInternal) {
		return
	}
	for _, node := range callgraph.Of(m).PostOrder() {
		node.Callers = slices.DeleteFunc(node.Callers, (*edit.Inst).IsErased) // an index may have died with its array
		if !mayChangeType(node) {
			continue
		}
		records := chooseRecords(node)
		if len(records) > 0 && c.BeginIn(passByValue, node.Func) {
			variables := retypeCalls(node, records, retypeBody(node.Func, records))
			writesBack := slices.ContainsFunc(records, func(r record) bool { return !r.isCopy })
			for _, variable := range variables {
				splitIfPossible(c, variable, writesBack)
			}
		}
	}
}

func mayChangeType(node *callgraph.Node) bool {
	isUnusual := func(call *edit.Inst) bool {
		return call.Op() != op.Call || call.HasBundles() || call.CallingConv() != node.IR.CallingConv ||
			call.Func() == node.Func
	}
	mustBeLast := func(p *edit.Param) bool { return irx.HasAttr(p.IR.Attrs, "inalloca") }
	return len(node.Callers) > 0 && !node.HasUnseenCallers(false) && !node.HasFixedParams() &&
		!node.HasAttr("optnone") && !node.HasAttr("naked") &&
		!slices.ContainsFunc(node.Params, mustBeLast) && !slices.ContainsFunc(node.Callers, isUnusual)
}

func chooseRecords(node *callgraph.Node) (records []record) {
	in := int64(0)
	out := words(node.Module.Target.StoreSize(node.IR.Sig.RetType))
	variables := variablesOf{callee: node, verdicts: map[*edit.Inst]bool{}}
	for _, p := range node.Params {
		if !types.IsPointer(p.Type()) {
			continue
		}
		r, ok := recordOf(node.Func, p)
		if !ok || slices.ContainsFunc(node.Callers, func(call *edit.Inst) bool { return !variables.suit(call, r) }) {
			continue
		}
		moreIn, moreOut := in, out
		for _, m := range r.members {
			if m.goesIn() {
				moreIn += words(m.size)
			}
			if r.givesBack(m) {
				moreOut += words(m.size)
			}
		}
		if moreIn <= 2*mostWords && moreOut <= mostWords {
			in = moreIn
			out = moreOut
			records = append(records, r)
		}
	}
	return records
}

// recordOf fails unless all accesses through a parameter are simple, at constant offsets, and agree on their members.
func recordOf(f *edit.Func, p *edit.Param) (r record, ok bool) {
	r = record{Param: p, align: 1, isCopy: irx.HasAttr(p.IR.Attrs, "byval")}
	returns := f.Find(op.Ret)
	work := []edit.Def{p}
	for n := 0; n < len(work); n++ {
		for use := range work[n].Uses() {
			user := use.User()
			if address.Source(user) != nil && types.IsPointer(user.Type()) && len(work) < maxPointers/2 {
				work = append(work, user)
				continue
			}
			base, offset := baseOf(f, work[n])
			if base != edit.Value(p) || offset < 0 || offset > span/4 || !user.Block().IsReachable() {
				return r, false
			}
			isSkipped := func(ret *edit.Inst) bool { return !dom.Of(f).Dominates(user.Block(), ret.Block()) }
			m := member{offset: offset, isRead: !writes(use), isWritten: writes(use)}
			m.isSet = m.isWritten && len(returns) <= mostWords && !slices.ContainsFunc(returns, isSkipped)
			if !r.note(f.Module.Target, use, m) {
				return r, false
			}
			r.align = max(r.align, alignOf(use))
		}
	}
	slices.SortFunc(r.members, func(a, b member) int { return cmp.Compare(a.offset, b.offset) })
	return r, len(r.members) > 0
}

// note adds the members of one access. A transfer counts as words.
func (r *record) note(t *target.Target, access *edit.Use, like member) bool {
	user := access.User()
	size := lengthOf(user)
	switch {
	case size > 0 && size%4 == 0:
		like.typ = types.I32
	case user.IsSimple() && access == user.AddressUse() && !irx.IsAggregate(user.ElemType()):
		like.typ = irx.Scalar(user.ElemType())
		size = t.StoreSize(user.ElemType())
	default:
		return false
	}
	like.size = t.StoreSize(like.typ)
	if size == 0 || like.size > 8 || t.Bits(like.typ) != 8*like.size || like.offset%alignOf(access) != 0 {
		return false
	}
	for end := like.offset + size; like.offset < end; like.offset += like.size {
		n := slices.IndexFunc(r.members, like.overlaps)
		if n < 0 && len(r.members) < 2*mostWords {
			r.members = append(r.members, like)
			continue
		}
		if n < 0 {
			return false
		}
		m := &r.members[n]
		if m.offset != like.offset || m.size != like.size || !canShare(m.typ, like.typ) {
			return false
		}
		m.isRead = m.isRead || like.isRead
		m.isWritten = m.isWritten || like.isWritten
		m.isSet = m.isSet || like.isSet
	}
	return true
}

// variablesOf judges the allocas that go to one function.
type variablesOf struct {
	callee   *callgraph.Node
	verdicts map[*edit.Inst]bool
}

// suit reports whether a call passes, for a record, a variable that would then be free of the stack.
func (v variablesOf) suit(call *edit.Inst, r record) bool {
	f := call.Func()
	base, offset := baseOf(f, call.Operand(r.Index()))
	alloca := edit.As(base, op.Alloca)
	if alloca == nil || !alloca.IsFixedAlloca() {
		return false
	}
	if offset < 0 || offset > f.Module.Target.AllocSize(alloca.ElemType())-r.size() {
		return false
	}
	if r.isCopy {
		return true
	}
	for n, arg := range call.Args() {
		if n == r.Index() || !types.IsPointer(irx.Scalar(arg.Type())) {
			continue
		}
		if other, _ := baseOf(f, arg); other == base {
			return false
		}
	}
	if _, ok := v.verdicts[alloca]; !ok {
		// Without a variable index or a choice, baseOf finds the alloca from every pointer into it.
		w := webOf(alloca, map[*edit.Inst]bool{})
		isForeign := func(obstacle *edit.Inst) bool { return obstacle.Direct() != v.callee.IR }
		isLost := func(pointer *edit.Inst) bool {
			base, _ := baseOf(f, pointer)
			return base != edit.Value(alloca)
		}
		v.verdicts[alloca] = !slices.ContainsFunc(w.obstacles, isForeign) && !slices.ContainsFunc(w.pointers, isLost) &&
			w.whyTooLarge(f.Module.Target) == "" && !alias.Escapes(alloca)
	}
	return v.verdicts[alloca]
}

// resultAttrs are those that a result may have, and a struct may not.
var resultAttrs = []string{
	"noundef", "zeroext", "signext", "noext", "inreg", "range", "nofpclass",
	"nonnull", "noalias", "align", "dereferenceable", "dereferenceable_or_null",
}

// retypeBody gives the function a variable of its own for each record, and returns those.
func retypeBody(f *edit.Func, records []record) (variables []*edit.Inst) {
	t := f.Module.Target
	var fields []types.Type
	if !types.IsVoid(f.IR.Sig.RetType) {
		fields = append(fields, f.IR.Sig.RetType)
	}
	own := len(fields)
	entry := edit.AtStart(f.Entry())
	for _, r := range records {
		variables = append(variables, entry.Alloca(types.NewArray(uint64(r.size()), types.I8), t.AllocaSpace, r.align))
	}
	for n, r := range records {
		pointer := entry.BitCast(variables[n], irx.WithSpace(r.Type(), t.AllocaSpace))
		r.ReplaceUses(entry.Cast(op.AddrSpaceCast, pointer, r.Type()))
		for _, m := range r.members {
			if m.goesIn() {
				m.store(entry, f.AddParam("", m.typ), variables[n])
			}
			if r.givesBack(m) {
				fields = append(fields, m.typ)
			}
		}
	}
	if len(fields) == own {
		return variables
	}
	f.SetResultType(types.NewStruct(fields...), resultAttrs...)
	for _, p := range f.Params {
		f.SetParamType(p, p.Type(), "returned", "sret")
	}
	for _, ret := range f.Find(op.Ret) {
		b := edit.Before(ret)
		values := ret.OperandList(0, own)
		for n, r := range records {
			for _, m := range r.members {
				if r.givesBack(m) {
					values = append(values, m.load(b, variables[n]))
				}
			}
		}
		result := edit.Value(irx.Undef(f.IR.Sig.RetType))
		for n, v := range values {
			result = b.InsertValue(result, v, uint64(n))
		}
		b.Ret(result)
		ret.Erase()
	}
	return variables
}

// retypeCalls makes the calls fit the new body, and adds their variables to a list.
func retypeCalls(node *callgraph.Node, records []record, variables []*edit.Inst) []*edit.Inst {
	isRecord := make([]bool, len(node.Params))
	for _, r := range records {
		isRecord[r.Index()] = true
	}
	for _, call := range node.Callers {
		pointers := make([]edit.Value, len(records))
		for n, r := range records {
			pointers[n] = call.Operand(r.Index())
			base, offset := baseOf(call.Func(), pointers[n])
			variables = append(variables, base.(*edit.Inst))
			for _, m := range r.members {
				if m.goesIn() {
					value := m.load(edit.Before(call), pointers[n])
					value.SetAlign(target.AlignAt(base.(*edit.Inst).Align(), offset+m.offset))
					call.AddArg(value)
				}
			}
		}
		if !irx.Equal(call.Type(), node.IR.Sig.RetType) {
			receive(call, node.Func, records, pointers)
		}
		call.RemoveArgs(func(n int) bool { return isRecord[n] })
	}
	node.RemoveParams(func(n int) bool { return isRecord[n] })
	return variables
}

// receive stores what a call now returns.
func receive(call *edit.Inst, callee *edit.Func, records []record, pointers []edit.Value) {
	hadResult := !types.IsVoid(call.Type())
	call.SetFlags(0)
	call.KeepAttachments()
	call.DropResultAttrs(resultAttrs...)
	for n := range call.NumArgs() {
		call.DropArgAttrs(n, "returned", "sret")
	}
	call.SetCallee(callee.IR)
	b := edit.After(call)
	field := uint64(0)
	if hadResult {
		call.ReplaceUses(b.ExtractValue(call, 0))
		field++
	}
	for n, r := range records {
		for _, m := range r.members {
			if r.givesBack(m) {
				m.store(b, b.ExtractValue(call, field), pointers[n])
				field++
			}
		}
	}
}

// load and store claim no alignment, which does not matter once the variable is split.
func (m member) load(b *edit.Builder, base edit.Value) *edit.Inst {
	return b.Load(m.typ, byteOffset(b, base, irx.Int(types.I32, m.offset)), 1)
}

func (m member) store(b *edit.Builder, v, base edit.Value) {
	b.Store(v, byteOffset(b, base, irx.Int(types.I32, m.offset)), 1)
}

// splitIfPossible splits a variable that has new accesses, or else makes them lawful.
func splitIfPossible(c *pass.Context, alloca *edit.Inst, isWritten bool) {
	if alloca.IsErased() {
		return
	}
	w := webOf(alloca, map[*edit.Inst]bool{})
	if p, why := planFor(c.Target, w); why == "" && !p.isIndexed() {
		p.carryOut(c)
		return
	}
	for _, access := range w.accesses {
		dropTail(access.User())
	}
	if isWritten { // even by a call that used to leave it alone, outside its lifetime
		for _, marker := range w.markers {
			marker.Erase()
		}
	}
}
