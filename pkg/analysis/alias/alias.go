// Package alias says which instructions may touch which memory. It reasons from
// offsets, address spaces, distinct objects, noalias, scope and type metadata,
// and the effects of calls. Like package address it compares pointers within
// one pass through the code, not across the back edge of a loop.
package alias

import (
	"cmp"
	"slices"
	"sync"

	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// Location is a range of bytes, with what is known about their access.
type Location struct {
	address.Address
	// Size is the number of bytes, or Anywhere.
	Size int64
	// Space is that of the pointer.
	Space types.AddrSpace

	object *object
	tags   *tags
}

// Anywhere is the Size of a location that may be any part of its object.
const Anywhere = -1

// IsNoAlias reports whether the location is reached through a noalias pointer,
// whose promise covers exactly the bytes that are accessed.
func (l *Location) IsNoAlias() bool { return l.object.kind == promised }

// Analysis answers for one function. It stays right under edits that keep the
// meaning of each value and let no more pointers escape.
type Analysis struct {
	f         *edit.Func
	target    *target.Target
	addresses *address.Analysis
	objects   map[edit.Value]*object
	tagSets   []*tags
	verdicts  map[[2]*tags]bool
	// ignoresScopes may be nil. It is asked only when an access has a scope.
	ignoresScopes func() bool
}

// New returns an analysis of f, which works as questions are asked.
func New(f *edit.Func) *Analysis { return With(f, address.New(f)) }

// NewNumbered is New for a function that suits address.NewNumbered.
func NewNumbered(f *edit.Func) *Analysis { return With(f, address.NewNumbered(f)) }

// NewAcrossIterations is NewNumbered for a pass that follows an access round a loop. A scope holds only
// until it is declared again, so this ignores scopes if f declares any outside its entry block.
func NewAcrossIterations(f *edit.Func) *Analysis {
	a := NewNumbered(f)
	a.ignoresScopes = sync.OnceValue(func() bool {
		return slices.ContainsFunc(f.Find(op.Call), func(call *edit.Inst) bool {
			return call.Known() == known.NoAliasScope && call.Block() != f.Entry()
		})
	})
	return a
}

// With is New on top of an analysis of addresses.
func With(f *edit.Func, addresses *address.Analysis) *Analysis {
	return &Analysis{
		f: f, target: f.Module.Target, addresses: addresses,
		objects: map[edit.Value]*object{}, verdicts: map[[2]*tags]bool{},
	}
}

// At returns the location of some bytes at a scalar pointer.
func (a *Analysis) At(pointer edit.Value, size int64) Location {
	at := a.addresses.Of(pointer)
	space, _ := irx.Space(pointer.Type())
	return Location{Address: at, Size: size, Space: space, object: a.objectOf(at.Base)}
}

// Of returns the location of a load, store or atomic.
func (a *Analysis) Of(access *edit.Inst) Location {
	l := a.At(access.Address(), cmp.Or(a.target.StoreSize(access.ElemType()), Anywhere))
	l.tags = a.tagsOf(access)
	return l
}

// Moved returns the location that the same access would have some bytes from another pointer.
func (a *Analysis) Moved(l Location, pointer edit.Value, offset int64) Location {
	moved := a.At(pointer, l.Size)
	moved.Offset += offset
	moved.tags = l.tags
	return moved
}

// IsOnStack reports whether the location is in the frame of the function, and so ends when that returns.
func (l *Location) IsOnStack() bool { return l.object.kind == stack }

// IsUnshared reports whether only the function's own pointers lead to the location.
func (l *Location) IsUnshared() bool { return l.object.isUnshared() }

// Overlap reports whether two locations may have a byte in common that is
// written through one of them.
func (a *Analysis) Overlap(x, y *Location) bool {
	sized := x.Size != Anywhere && y.Size != Anywhere
	if distance, ok := x.Distance(y.Address); ok && a.target.IsKnown() {
		return !sized || distance < x.Size && -y.Size < distance
	}
	distance, modulus := x.Residue(y.Address)
	if !a.target.IsKnown() { // addresses may wrap sooner
		modulus = min(modulus, 1<<target.MinIndexBits)
		distance &= modulus - 1
	}
	if sized && x.Size <= distance && distance+y.Size <= modulus {
		return false
	}
	if x.Anchor == y.Anchor {
		return true
	}
	if least, greatest, ok := a.addresses.Between(x.Address, y.Address); ok && sized && a.target.IsKnown() &&
		(least >= x.Size || greatest <= -y.Size) {
		return false
	}
	if areApart(x.object, y.object) {
		return false
	}
	if (x.object != y.object || x.Base == nil) && a.target.Family.Disjoint(a.home(x), a.home(y)) {
		return false
	}
	return !a.taggedApart(x.tags, y.tags)
}

// home returns the most telling address space of a location.
func (a *Analysis) home(l *Location) types.AddrSpace {
	if l.object.value == nil || a.target.Family.Memory(l.Space) != target.Generic {
		return l.Space
	}
	space, _ := irx.Space(l.object.value.Type())
	if p, ok := l.object.value.(*edit.Param); ok && a.target.MemoryOfParam(a.f.IR, p.IR) == target.Global {
		space, _ = a.target.Family.Space(target.Global)
	}
	return space
}

// IsReadOnly reports whether nothing can change the location while it is read.
func (l *Location) IsReadOnly() bool { return l.object.readOnly || l.tags != nil && l.tags.invariant }

// MayWrite reports whether i may change the location, or let another thread's change show.
func (a *Analysis) MayWrite(i *edit.Inst, l *Location) bool {
	return !l.IsReadOnly() && a.affects(i, l, known.Writes)
}

// MayRead reports whether i may read the location, or let another thread do so.
func (a *Analysis) MayRead(i *edit.Inst, l *Location) bool { return a.affects(i, l, known.Reads) }

// MayAccess reports whether i may read or change the location, or let another thread do so.
func (a *Analysis) MayAccess(i *edit.Inst, l *Location) bool {
	return a.affects(i, l, known.Reads|known.Writes)
}

func (a *Analysis) affects(i *edit.Inst, l *Location, how known.Effects) bool {
	effects := i.Effects()
	if effects.Any(known.Synchronizes) && !l.object.isUnshared() && (!i.IsRelaxed() || i.IsVolatile()) {
		return true
	}
	effects &= how
	if effects == known.Pure {
		return false
	}
	if i.AddressUse() != nil {
		own := a.Of(i)
		onlyReads := i.Op() == op.Load && own.object.isInRegisters() // where volatile only holds the load in place
		return (!onlyReads || how.Any(known.Reads)) && a.Overlap(&own, l)
	}
	if !i.Op().IsCall() {
		return i.Op() != op.Fence
	}
	if effects.Any(known.ReadsOther|known.WritesOther) && !l.object.isUnshared() {
		return true
	}
	return effects.Any(known.ReadsArgs|known.WritesArgs) && a.passes(i, l, how)
}

// passes reports whether a call gets a pointer through which it may affect a location.
func (a *Analysis) passes(call *edit.Inst, l *Location, how known.Effects) bool {
	size := int64(Anywhere)
	row := call.KnownAndFitting()
	if row.IsTransfer() {
		if n, ok := irx.IndexOf(call.Operand(2), 1<<30); ok {
			size = int64(n)
		}
	}
	for n := range call.NumOperands() - 1 {
		arg := call.Operand(n)
		if !types.IsPointer(arg.Type()) {
			if _, isVector := irx.Space(arg.Type()); isVector {
				return true
			}
			continue
		}
		onlyReads := row.IsTransfer() && n == 1 || call.ArgHasAttr(n, "readonly") || call.ArgHasAttr(n, "byval")
		if onlyReads && !how.Any(known.Reads) {
			continue
		}
		if passed := a.At(arg, size); a.Overlap(&passed, l) {
			return true
		}
	}
	return false
}

// tags is the metadata of an access. Neighbours that agree share one, and so the verdicts on it.
type tags struct {
	tbaa, scopes, noalias metadata.MDNode
	invariant             bool
}

func (a *Analysis) tagsOf(access *edit.Inst) *tags {
	var t tags
	for _, attachment := range access.Attachments() {
		switch attachment.Name {
		case "tbaa":
			t.tbaa = attachment.Node
		case "alias.scope":
			t.scopes = attachment.Node
		case "noalias":
			t.noalias = attachment.Node
		case "invariant.load":
			t.invariant = access.Op() == op.Load
		}
	}
	if t.scopes != nil && a.ignoresScopes != nil && a.ignoresScopes() {
		t.scopes = nil
	}
	if t == (tags{}) {
		return nil
	}
	const mostRecent = 32
	for _, earlier := range slices.Backward(a.tagSets[max(len(a.tagSets)-mostRecent, 0):]) {
		if *earlier == t {
			return earlier
		}
	}
	a.tagSets = append(a.tagSets, &tags{t.tbaa, t.scopes, t.noalias, t.invariant})
	return a.tagSets[len(a.tagSets)-1]
}

func (a *Analysis) taggedApart(x, y *tags) bool {
	if x == nil || y == nil || x == y {
		return false
	}
	apart, ok := a.verdicts[[2]*tags{x, y}]
	if !ok {
		apart = typesApart(x.tbaa, y.tbaa) || scopesApart(x.scopes, y.noalias) || scopesApart(y.scopes, x.noalias)
		a.verdicts[[2]*tags{x, y}] = apart
	}
	return apart
}
