package peephole

import (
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

var chosenIndex = match.Select(match.X, match.Int(match.C), match.Int(match.D))

var loadBothElements = explaining(&pass.Rule{
	Name:     "load-both-elements",
	Identity: "load a[c ? C : D] => c ? load a[C] : load a[D]",
	When: "The load is simple and its other indices are constant. Both elements lie inside an alloca. " +
		"With constant indices only, the array can then live in registers.",
	Relaxed: "Takes any private pointer, and so may load outside its object.",
	On:      on(op.Load),
}, func(c *pass.Context, rule *pass.Rule, load *edit.Inst) bool {
	gep := edit.As(load.Address(), op.GEP)
	if gep == nil || !load.IsSimple() {
		return false
	}
	position := soleVariableIndex(gep)
	if position == 0 {
		return false
	}
	m, ok := match.Of(gep.Operand(position), chosenIndex)
	if !ok {
		return false
	}
	var arms [2][]edit.Value
	var offsets [2]int64
	for n, index := range []edit.Value{m[match.C], m[match.D]} {
		arms[n] = gep.OperandList(1, gep.NumOperands())
		arms[n][position-1] = index
		if offsets[n], ok = address.OffsetOf(gep, arms[n]); !ok {
			return false
		}
		if !fitsAlloca(c, gep.Operand(0), offsets[n], load.Type()) && (!c.Relaxed || c.Target.Family.MemoryOf(gep.Type()) != target.Private) {
			c.Missed(rule, load, "the element at index %s is not known to lie inside an alloca", index.Ident())
			return false
		}
	}
	var loads [2]*edit.Inst
	b := edit.Before(load)
	for n, indices := range arms {
		element := edit.Before(gep).Named(gep.Name()).GEP(gep.ElemType(), gep.Operand(0), indices...)
		loads[n] = b.Copy(load, func(edit.Value) edit.Value { return element })
		loads[n].DropAssumptions()
		// Only the element that is chosen is sure to have the stated alignment.
		if align := target.AlignAt(load.Align(), offsets[1]-offsets[0]); align < load.Align() {
			loads[n].SetAlign(align)
		}
	}
	load.Replace(b.Named(load.Name()).Select(m[match.X], loads[0], loads[1]))
	edit.EraseIfDead(gep)
	return true
})

// soleVariableIndex returns which operand of a getelementptr is the only index that is not a number, or 0.
func soleVariableIndex(gep *edit.Inst) (position int) {
	for n := 1; n < gep.NumOperands(); n++ {
		if _, isNumber := irx.IntOf(gep.Operand(n)); isNumber {
			continue
		}
		if position != 0 {
			return 0
		}
		position = n
	}
	return position
}

// fitsAlloca reports whether base is an alloca that has room for a value of type t at an offset.
func fitsAlloca(c *pass.Context, base edit.Value, offset int64, t types.Type) bool {
	alloca, size := edit.As(beforeBitcasts(base), op.Alloca), c.Target.StoreSize(t)
	return alloca != nil && alloca.NumOperands() == 0 && size > 0 && 0 <= offset && offset <= c.Target.AllocSize(alloca.ElemType())-size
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
	When:     "The pointer has 64 bits, v is a simple load, and nothing on the way has another use.",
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
		if pair == nil || !pair.IsSimple() || pair.NumUses() != 2 || c.Target.Bits(pointer.Type()) != 64 || c.Target.BigEndian {
			return false
		}
		load.AddressUse().Set(edit.Before(pair).Load(pointer.Type(), pair.Address(), pair.Align()))
		edit.EraseIfDead(pointer)
		return true
	},
}
