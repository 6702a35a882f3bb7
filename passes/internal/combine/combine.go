// Package combine holds instcombine: the small rewrites that bring values into a
// simple and canonical form. It leaves to the back end what that does anyway.
//
// A rule adds no flag that is newer than LLVM 14 and no intrinsic, so the output
// can be read by whatever could read the input.
package combine

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// Passes lists the passes of the family.
func Passes() []*pass.Pass { return []*pass.Pass{combinePass, lowerQueriesPass} }

var combinePass = &pass.Pass{
	Name: "instcombine",
	Doc: "Simplifies integers, floats, compares, casts, selects, addresses, vectors, aggregates and calls, " +
		"until no rule applies. It changes no edge between blocks.",
	Rules: slices.Concat([]*pass.Rule{eraseUnused, simplifyValue},
		integerRules, bitRules, compareRules, castRules, choiceRules, floatRules, memoryRules, partRules, callRules,
		exchangeRules, gpuRules),
	Func:      combine,
	Converges: true,
}

var eraseUnused = &pass.Rule{
	Name:     "erase-unused",
	Identity: "unused x => nothing",
	When:     "x writes no memory and always returns.",
}

var simplifyValue = &pass.Rule{
	Name:     "simplify",
	Identity: "x + 0 => x; (x ^ y) ^ y => x; load of a constant => its value; and their like",
	When:     "The result is a constant, or a value that exists already.",
	On:       op.Where(func(code op.Code) bool { return code.IsPure() || code == op.Load || code == op.Call }),
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if v := simplify.Inst(i); v != nil && i.IsRemovable() {
			return v
		}
		return nil
	},
}

// worklist takes the instructions in reverse postorder, and whatever a rewrite touches before it goes on.
type worklist struct {
	stack    []*edit.Inst
	waiting  []bool // by ID
	operands []edit.Value
	order    *cfg.Order
}

func (w *worklist) push(i *edit.Inst) {
	for len(w.waiting) <= i.ID() {
		w.waiting = append(w.waiting, false)
	}
	if !w.waiting[i.ID()] {
		w.waiting[i.ID()] = true
		w.stack = append(w.stack, i)
	}
}

func (w *worklist) start(f *edit.Func) {
	w.order = cfg.OrderOf(f)
	w.stack = w.stack[:0]
	w.waiting = append(w.waiting[:0], make([]bool, f.NumValues())...)
	for _, b := range slices.Backward(w.order.Blocks) {
		for i := b.Terminator(); i != nil; i = i.Prev() {
			w.push(i)
		}
	}
}

func combine(c *pass.Context, f *edit.Func) {
	w := pass.Scratch[worklist](c)
	w.start(f)
	f.Watch(w.push)
	defer f.Watch(nil)
	const rewritesEach = 32 // at most; code that is the same after so many has rules undoing each other
	budget := rewritesEach * len(w.stack)
	for len(w.stack) > 0 && budget > 0 {
		i := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		w.waiting[i.ID()] = false
		if !i.IsErased() && w.order.Position(i.Block()) > 0 && w.visit(c, i) {
			budget--
		}
	}
}

func (w *worklist) visit(c *pass.Context, i *edit.Inst) bool {
	w.operands = w.operands[:0]
	for _, operand := range i.Operands() {
		w.operands = append(w.operands, operand)
	}
	if i.IsDead() && c.Begin(eraseUnused, i) {
		i.Erase()
	} else if c.Offer(i) == nil {
		return false
	}
	if !i.IsErased() {
		for use := range i.Uses() {
			w.push(use.User())
		}
	}
	for _, operand := range w.operands {
		switch def, ok := operand.(*edit.Inst); {
		case !ok || def.IsErased():
		case def.NumUses() == 0:
			w.push(def)
		case def.NumUses() == 1: // a rule may have been waiting for that
			w.push(def.SoleUser())
		}
	}
	return true
}

// sole returns v if it is an instruction with one of the opcodes and a single use, and otherwise nil.
func sole(v edit.Value, codes ...op.Code) *edit.Inst {
	if i := edit.As(v, codes...); i != nil && i.NumUses() == 1 {
		return i
	}
	return nil
}

// withNumber returns v and its second operand, if it has one of the opcodes and that is a number.
func withNumber(v edit.Value, codes ...op.Code) (*edit.Inst, arith.Int) {
	if i := edit.As(v, codes...); i != nil {
		if c, ok := irx.UniformInt(i.Operand(1)); ok {
			return i, c
		}
	}
	return nil, arith.Int{}
}

// like returns a number as a constant of the type of v.
func like(v edit.Value, number arith.Int) edit.Value { return irx.FromBits(v.Type(), number) }

// negated returns x if v is 0 - x, and otherwise nil.
func negated(v edit.Value) edit.Value {
	if i := edit.As(v, op.Sub); i != nil && irx.IsZero(i.Operand(0)) {
		return i.Operand(1)
	}
	return nil
}

// inverted returns x if v is ~x, and otherwise nil.
func inverted(v edit.Value) edit.Value {
	if i := edit.As(v, op.Xor); i != nil && irx.IsAllOnes(i.Operand(1)) {
		return i.Operand(0)
	}
	return nil
}

func isBool(t types.Type) bool { return irx.IsInt(irx.Scalar(t), 1) }

// eitherWay tries a rewrite with the operands of i as written, and then exchanged if that means the same.
func eitherWay(i *edit.Inst, rewrite func(x, y edit.Value) edit.Value) edit.Value {
	if v := rewrite(i.Operand(0), i.Operand(1)); v != nil || !i.Op().IsCommutative() {
		return v
	}
	return rewrite(i.Operand(1), i.Operand(0))
}
