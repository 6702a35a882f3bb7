// Package address writes pointers as a base, symbolic terms and a constant
// offset, so that the distance between two of them is a subtraction.
//
// The arithmetic is modulo the index width of the address space. An extension
// is opened only where what it extends cannot wrap. The answers hold for
// pointers that are not poison, and that were computed from the same executions
// of the instructions that they share: not across the back edge of a loop.
package address

import (
	"math/bits"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
)

// Address is a pointer as an anchor and a number of bytes from there.
type Address struct {
	*Anchor
	Offset int64
}

// Anchor is a base pointer plus symbolic terms. One Analysis makes each only
// once, so anchors can be compared with == and used as keys.
type Anchor struct {
	// Base is the pointer that the terms are added to. For an inttoptr or null it is nil,
	// and the terms are the integer.
	Base edit.Value

	origin atom // of Base
	terms  []term
	width  int
	align  int64
}

// Distance returns how many bytes lie from a to other, if that is a constant.
func (a Address) Distance(other Address) (int64, bool) {
	return wrap(other.Offset-a.Offset, a.width), a.Anchor == other.Anchor
}

// Residue returns the distance from a to other modulo the largest power of two
// that makes it a constant, as 4 modulo 8 from &p[2*i] to &p[2*j+1]. The modulus
// is 1 for addresses with different bases.
func (a Address) Residue(other Address) (distance, modulus int64) {
	if a.origin != other.origin || a.width != other.width {
		return 0, 1
	}
	modulus = 1 << sum{terms: other.terms}.plus(sum{terms: a.terms}, -1, a.width).trailingZeros(min(a.width, 62))
	return (other.Offset - a.Offset) & (modulus - 1), modulus
}

// Align returns the alignment that the base and the arithmetic guarantee.
func (a Address) Align() int64 { return target.AlignAt(a.align, a.Offset) }

func alignOf(base edit.Value, terms []term) int64 {
	align := int64(1)
	switch base := base.(type) {
	case *ir.Global:
		align = max(int64(base.Align), 1)
	case *edit.Param:
		if attr, ok := irx.FindAttr(base.IR.Attrs, "align"); ok {
			align = int64(attr.Number())
		}
	case *edit.Inst:
		if base.Op() == op.Alloca {
			align = base.Align()
		} else if base.Op().IsCall() {
			if attr, ok := base.ResultAttr("align"); ok {
				align = int64(attr.Number())
			}
		}
	}
	return 1 << sum{terms: terms}.trailingZeros(bits.TrailingZeros64(uint64(max(align, 1))))
}

// Analysis remembers the addresses of one function. It stays right under edits
// that keep the meaning of each value.
type Analysis struct {
	module  *ir.Module
	target  *target.Target
	byID    []int32 // where in found, from 1
	found   []Address
	anchors map[atom]*Anchor
	// The atoms of instructions and parameters follow from their IDs. These have the others.
	values     map[edit.Value]atom
	operations map[recipe]atom
	sums       map[reading]sum
	twins      map[arms]Address

	bounds map[atom]int64 // of those that are not negative and have one

	isNumbered bool
	// widthOf gives the bits in which the addresses of a space are computed.
	widthOf func(types.AddrSpace) int
	nesting int // of pointer phis whose start is being read

	chain   []step // scratch, as is indices
	indices []edit.Value
}

// New returns an analysis of f, which works as questions are asked.
func New(f *edit.Func) *Analysis {
	return &Analysis{
		module: f.Module.IR, target: f.Module.Target, widthOf: f.Module.Target.IndexBits,
		byID: make([]int32, f.NumValues()), anchors: map[atom]*Anchor{},
		values: map[edit.Value]atom{}, operations: map[recipe]atom{}, sums: map[reading]sum{},
	}
}

// NewNumbered is New for a function in which equal computations are one instruction
// already, as after early-cse. It does not look for more, and so is much quicker.
func NewNumbered(f *edit.Func) *Analysis {
	a := New(f)
	a.isNumbered = true
	return a
}

// NewNarrow is New for hardware that computes the addresses of some spaces in fewer bits than the layout says.
func NewNarrow(f *edit.Func, widthOf func(types.AddrSpace) int) *Analysis {
	a := New(f)
	a.widthOf = func(space types.AddrSpace) int { return min(widthOf(space), a.target.IndexBits(space)) }
	return a
}

// step is one instruction or constant expression that derives a pointer.
type step struct {
	value edit.Value
	code  op.Code // op.Invalid if value is just another name for from
	from  edit.Value
	// hasRange says that inrange limits what may be accessed through the result.
	hasRange bool
}

func stepOf(v edit.Value) step {
	s := step{value: v}
	if i, ok := v.(*edit.Inst); ok {
		if i.Op() == op.GEP || i.Op().IsCast() {
			s.code = i.Op()
			s.from = i.Operand(0)
		}
	} else if e, ok := irx.ExprOf(v); ok {
		s.code = e.Op
		s.from = e.Operands[0]
		s.hasRange = e.InRange != "" || e.InRangeOperand != 0
	}
	return s
}

// Source returns the pointer that a getelementptr, bitcast or addrspacecast
// derives v from, be it an instruction or a constant. Otherwise it returns nil.
func Source(v edit.Value) edit.Value {
	if s := stepOf(v); (s.code == op.GEP || s.code == op.BitCast || s.code == op.AddrSpaceCast) &&
		types.IsPointer(s.from.Type()) {
		return s.from
	}
	return nil
}

// Of returns the address that a scalar pointer holds.
func (a *Analysis) Of(pointer edit.Value) Address {
	chain := a.chain[:0]
	var at Address
	aliases := 0
	for at.Anchor == nil {
		if id := idOf(pointer); id < len(a.byID) && a.byID[id] > 0 {
			at = a.found[a.byID[id]-1]
			break
		}
		s := stepOf(pointer)
		if _, isAlias := pointer.(*ir.Alias); isAlias {
			aliases++
		}
		if s.from == nil && aliases <= maxDepth { // constants are not remembered, so each use would walk them all
			s.from = a.sameAs(pointer)
		}
		if a.opens(s) && len(chain) <= len(a.byID)+maxDepth { // unreachable code may be a cycle
			chain = append(chain, s)
			pointer = s.from
		} else {
			at = a.remember(pointer, a.root(s))
		}
	}
	for _, s := range slices.Backward(chain) {
		if s.code == op.GEP {
			at = a.advance(at, s.value)
		}
		a.remember(s.value, at)
	}
	a.chain = chain
	return at
}

func (a *Analysis) remember(v edit.Value, at Address) Address {
	if id := idOf(v); id < len(a.byID) { // not a constant, nor newer than the analysis
		a.found = append(a.found, at)
		a.byID[id] = int32(len(a.found))
	}
	return at
}

// opens reports whether a step keeps the distances between pointers.
func (a *Analysis) opens(s step) bool {
	if s.code == op.Invalid {
		return s.from != nil
	}
	if s.code != op.GEP && s.code != op.BitCast && s.code != op.AddrSpaceCast || !types.IsPointer(s.from.Type()) {
		return false
	}
	if s.hasRange {
		return false
	}
	from, to := spaceOf(s.from), spaceOf(s.value)
	family := a.target.Family
	return from == to || family.Memory(from) != target.Unknown && family.Memory(to) != target.Unknown &&
		a.target.IsKnown() && a.widthOf(from) == a.widthOf(to)
}

func spaceOf(pointer edit.Value) types.AddrSpace {
	space, _ := irx.Space(pointer.Type())
	return space
}

// start returns the address of a pointer that is derived from no other.
func (a *Analysis) start(s step) Address {
	space := spaceOf(s.value)
	width := min(a.widthOf(space), 64)
	_, isNull := s.value.(*constant.Null)
	if (s.code == op.IntToPtr || isNull) && a.target.IsIntegral(space) &&
		a.target.PointerBits(space) == min(a.target.IndexBits(space), 64) {
		origin := a.intern(recipe{code: op.IntToPtr, number: int64(space)})
		if isNull {
			return a.place(Anchor{origin: origin, width: width}, sum{})
		}
		return a.place(Anchor{origin: origin, width: width}, a.resized(s.from, op.ZExt, width, maxDepth))
	}
	return a.place(Anchor{Base: s.value, origin: a.atomOf(s.value), width: width}, sum{})
}

// place returns the address at a distance from the base of an anchor.
func (a *Analysis) place(like Anchor, distance sum) Address {
	key := a.extend(like.origin, distance.terms)
	anchor := a.anchors[key]
	if anchor == nil {
		anchor = &Anchor{
			Base: like.Base, origin: like.origin, terms: distance.terms, width: like.width,
			align: alignOf(like.Base, distance.terms),
		}
		a.anchors[key] = anchor
	}
	return Address{anchor, distance.constant}
}

// advance applies the indices of a getelementptr.
func (a *Analysis) advance(at Address, gep edit.Value) Address {
	elem, indices := a.indicesOf(gep)
	moved := sum{at.terms, at.Offset}
	symbolic := false
	for n, index := range indices {
		if n == 0 && irx.IsZero(index) { // whatever the size
			continue
		}
		if fields, ok := elem.(*types.StructType); ok && n > 0 {
			if !a.target.IsSized(fields) {
				return a.start(step{value: gep})
			}
			field, _ := irx.IndexOf(index, len(fields.Fields))
			moved.constant = wrap(moved.constant+a.target.FieldOffset(fields, field), at.width)
			elem = fields.Fields[field]
			continue
		}
		if n > 0 {
			_, inVector := elem.(*types.VectorType)
			elem, _ = irx.Member(elem, 0)
			if inVector && a.target.Bits(elem) != 8*a.target.AllocSize(elem) {
				return a.start(step{value: gep})
			}
		}
		if !a.target.IsSized(elem) || a.target.IndexBits(spaceOf(gep)) > 64 {
			return a.start(step{value: gep})
		}
		scaled := a.resized(index, op.SExt, at.width, maxDepth)
		moved = moved.plus(scaled, a.target.AllocSize(elem), at.width)
		symbolic = symbolic || len(scaled.terms) > 0
	}
	switch {
	case !symbolic:
		return Address{at.Anchor, moved.constant}
	case len(moved.terms) > maxTerms: // start afresh, and keep what this step adds
		if len(at.terms) > 0 {
			return a.advance(a.start(step{value: Source(gep)}), gep)
		}
		return a.start(step{value: gep})
	}
	return a.place(*at.Anchor, moved)
}

// indicesOf returns a list that lasts until the next call.
func (a *Analysis) indicesOf(gep edit.Value) (types.Type, []edit.Value) {
	a.indices = a.indices[:0]
	if i, ok := gep.(*edit.Inst); ok {
		for n := 1; n < i.NumOperands(); n++ {
			a.indices = append(a.indices, i.Operand(n))
		}
		return i.ElemType(), a.indices
	}
	e, _ := irx.ExprOf(gep)
	for _, index := range e.Operands[1:] {
		a.indices = append(a.indices, index)
	}
	return e.ElemType, a.indices
}
