package peephole

import (
	"math"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var chosenIndex = func() match.Pattern {
	choice := match.Select(match.X, match.Int(match.C), match.Int(match.D))
	return match.OneOf(choice, match.Bind(match.I, match.Ext(choice)))
}()

var loadBothElements = explaining(&pass.Rule{
	Name:     "load-both-elements",
	Identity: "load a[c ? C : D] => c ? load a[C] : load a[D]",
	When: "The load is simple, the index may be extended, and the other indices are constant. Both elements lie " +
		"inside an alloca, or in private memory that is dereferenceable. With constant indices only, the array can " +
		"then live in registers.",
	Relaxed: "Takes any private pointer, and so may load outside its object.",
	On:      on(op.Load),
}, func(c *pass.Context, rule *pass.Rule, load *edit.Inst) bool {
	if !load.Func().MayHave(op.Select) || !load.IsSimple() || !mayChooseElement(load.Address()) {
		return false
	}
	at := address.IndexedOf(load.Func(), load.Address())
	if at.Index == nil {
		return false
	}
	m, ok := match.Of(at.Index.Value(), chosenIndex)
	if !ok {
		return false
	}
	indices := [2]edit.Value{m[match.C], m[match.D]}
	var offsets [2]int64
	for n := range indices {
		if extension := m.Inst(match.I); extension != nil {
			indices[n] = load.Func().Folder().Cast(extension.Op(), 0, indices[n], extension.Type())
		}
		index, _ := irx.IntOf(indices[n])
		offsets[n] = at.Offset + at.Stride*index.SExt(64).Int64()
		if !fitsPrivate(load.Func(), at.Base, offsets[n], load.Type()) && !mayStray(c, at.Base) {
			c.Missed(rule, load, "the element at index %s is not known to lie in a private object", indices[n].Ident())
			return false
		}
	}
	var loads [2]*edit.Inst
	b := edit.Before(load)
	pointer := load.Address().(*edit.Inst)
	for n, index := range indices {
		element := withIndex(pointer, at.Index, index)
		loads[n] = b.Copy(load, func(edit.Value) edit.Value { return element })
		loads[n].DropAssumptions()
		// Only the element that is chosen is sure to have the stated alignment.
		if align := target.AlignAt(load.Align(), offsets[1]-offsets[0]); align < load.Align() {
			loads[n].SetAlign(align)
		}
	}
	load.Replace(b.Named(load.Name()).Select(m[match.X], loads[0], loads[1]))
	edit.EraseIfDead(pointer)
	return true
})

// mayStray reports whether the user allows a load outside the object of
// a pointer. A GPU's private memory does not fault.
func mayStray(c *pass.Context, pointer edit.Value) bool {
	return c.Relaxed && c.Target.Family.MemoryOf(pointer.Type()) == target.Private
}

// mayChooseElement spares most loads the arithmetic on their addresses.
func mayChooseElement(pointer edit.Value) bool {
	const longest = 4
	for range longest {
		step := edit.As(pointer, op.GEP, op.BitCast)
		if step == nil {
			break
		}
		for _, index := range step.Operands() {
			if extension := edit.As(index, op.ZExt, op.SExt); extension != nil {
				index = extension.Operand(0)
			}
			if edit.As(index, op.Select) != nil {
				return true
			}
		}
		pointer = step.Operand(0)
	}
	return false
}

// withIndex copies the few steps from an index to a pointer, with another value for the index.
func withIndex(pointer *edit.Inst, index *edit.Use, value edit.Value) *edit.Inst {
	position := index.Index()
	if pointer != index.User() {
		position = 0
		value = withIndex(pointer.Operand(0).(*edit.Inst), index, value)
	}
	copied := edit.Before(pointer).Named(pointer.Name()).Copy(pointer, nil)
	copied.SetOperand(position, value)
	copied.SetFlags(0)
	return copied
}

// fitsPrivate reports whether base is an alloca or other private memory, with room for a t at an offset.
func fitsPrivate(f *edit.Func, base edit.Value, offset int64, t types.Type) bool {
	on := f.Module.Target
	size := on.StoreSize(t)
	isPrivate := edit.As(base, op.Alloca) != nil || on.Family.MemoryOf(base.Type()) == target.Private
	return isPrivate && size > 0 && 0 <= offset && offset <= math.MaxInt32 &&
		address.IsDereferenceable(f, base, offset+size, 1)
}

var loadedPair = func() match.Pattern {
	half := func(n int64) match.Pattern {
		return match.OneUse(match.ExtractElement(match.Typed(wordPair, match.I), match.IntIs(n)))
	}
	return match.OneUse(callOf(known.PairToPtr, half(0), half(1)))
}()

var loadPointer = &pass.Rule{
	Name:     "load-pointer",
	Identity: "load pair.to.ptr(v[0], v[1]) with v = load <2 x i32> p => load (load ptr p)",
	When:     "The pointer is an integer of 32 or 64 bits, v is a simple load, and nothing on the way has another use.",
	On:       on(op.Load),
	Apply: func(c *pass.Context, load *edit.Inst) bool {
		pointer := load.Address()
		m, ok := match.Of(beforeBitcasts(pointer), loadedPair)
		if !ok {
			return false
		}
		for cast := edit.As(pointer, op.BitCast); cast != nil; cast = edit.As(cast.Operand(0), op.BitCast) {
			if cast.NumUses() != 1 {
				return false
			}
		}
		pair := edit.As(m[match.I], op.Load)
		if pair == nil || !pair.IsSimple() || pair.NumUses() != 2 {
			return false
		}
		space, _ := irx.Space(pointer.Type())
		width := c.Target.PointerBits(space)
		if width != 32 && width != 64 || !c.Target.IsIntegral(space) || !c.Target.LittleEndian {
			return false
		}
		load.AddressUse().Set(edit.Before(pair).Load(pointer.Type(), pair.Address(), pair.Align()))
		edit.EraseIfDead(pointer)
		return true
	},
}
