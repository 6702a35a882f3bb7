package addrspace

import (
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// narrower moves the pointers of one function to the spaces that were inferred for them.
type narrower struct {
	*inference
	f *edit.Func
	// moves has, by ID, the instructions that change their type.
	moves []bool
}

// narrow decides everything first, while the function is still well typed, and
// then retypes the pointers in place. Users that cannot follow get one cast back.
func (s spaces) narrow(f *edit.Func, begin func(*pass.Rule, *edit.Inst) bool) {
	if !mayHaveCast(f) {
		return
	}
	n := narrower{s.infer(f), f, make([]bool, f.NumValues())}
	var pointers, casts, users []*edit.Inst
	for i := range f.Insts() {
		answer, isAnswered := n.answerTo(i)
		switch {
		case isAnswered && begin(spaceTest, i):
			i.Replace(irx.Bool(answer))
		case i.Op() == op.AddrSpaceCast && n.isGeneric(i.Type()):
			casts = append(casts, i)
		case n.isNamed(n.origins[i.ID()]):
			pointers = append(pointers, i)
		case n.ruleFor(i) != nil:
			users = append(users, i)
		}
	}
	pointers = n.chooseMoves(pointers, users)
	if len(pointers) > 0 && !begin(narrowPointers, pointers[0]) {
		return
	}
	var rewrites []func()
	follows := make([]bool, f.NumValues())
	for _, user := range users {
		if rule := n.ruleFor(user); begin(rule, user) {
			follows[user.ID()] = true
			rewrites = append(rewrites, n.rewriteOf(rule, user))
		}
	}
	var left []*edit.Use
	for _, pointer := range pointers {
		for use := range pointer.Uses() {
			if user := use.User(); !n.moves[user.ID()] && (!follows[user.ID()] || !n.follows(use)) {
				left = append(left, use)
			}
		}
	}

	n.retype(pointers)
	n.castBack(left)
	for _, rewrite := range rewrites {
		rewrite()
	}
	for _, cast := range slices.Backward(casts) {
		if cast.NumUses() == 0 && begin(unusedCast, cast) {
			n.eraseCast(cast)
		}
	}
}

// movesAll reports whether every pointer moves that can, as in IGC.
func movesAll(f *edit.Func) bool { return f.Module.Target.Platform != "" }

// chooseMoves marks and returns those of the pointers that lead to one of the users, to a call or to a return.
// Any other would only be cast back.
func (n *narrower) chooseMoves(pointers, users []*edit.Inst) []*edit.Inst {
	if movesAll(n.f) {
		for _, i := range pointers {
			n.moves[i.ID()] = true
		}
		return pointers
	}
	work := n.f.AppendFound(slices.Clone(users), op.Call, op.Ret)
	for len(work) > 0 {
		user := work[len(work)-1]
		work = work[:len(work)-1]
		for _, operand := range user.Operands() {
			def, ok := operand.(*edit.Inst)
			if ok && !n.moves[def.ID()] && n.isNamed(n.origins[def.ID()]) && n.derives(def) {
				n.moves[def.ID()] = true
				work = append(work, def)
			}
		}
	}
	if n.hasUnbounded {
		n.moveBackInBounds(pointers)
	}
	return slices.DeleteFunc(pointers, func(i *edit.Inst) bool { return !n.moves[i.ID()] })
}

// moveBackInBounds marks all that derives from a moved pointer which may have wrapped. Such a pointer can be cast back
// only where it is accessed.
func (n *narrower) moveBackInBounds(pointers []*edit.Inst) {
	var work []*edit.Inst
	for _, i := range pointers {
		if n.moves[i.ID()] && isUnbounded(i) && n.origins[i.ID()]&n.bounded != 0 {
			work = append(work, i)
		}
	}
	seen := map[*edit.Inst]bool{}
	for ; len(work) > 0; work = work[1:] {
		for use := range work[0].Uses() {
			if user := use.User(); n.derives(user) && n.isNamed(n.origins[user.ID()]) && !seen[user] {
				seen[user] = true
				n.moves[user.ID()] = true
				work = append(work, user)
			}
		}
	}
}

// mayHaveCast is the quick test that spares most functions an inference.
func mayHaveCast(f *edit.Func) bool {
	if f.MayHave(op.AddrSpaceCast) {
		return true
	}
	for i := range f.Insts() {
		for _, operand := range i.Operands() {
			switch operand.(type) {
			case *edit.Inst, *edit.Param, *constant.Int:
			default:
				if isExpr(operand) {
					return true
				}
			}
		}
	}
	return false
}

func (n *narrower) retype(pointers []*edit.Inst) {
	for _, i := range pointers {
		space, _ := n.named(n.origins[i.ID()])
		if isUnbounded(i) && !n.KeepsBits(space) {
			i.SetFlags(0) // they were promises about other addresses
		}
		n.redescribe(i, i, space)
		i.SetType(irx.WithSpace(i.Type(), space))
	}
	for _, i := range pointers {
		space, _ := irx.Space(i.Type())
		for k, operand := range i.Operands() {
			if types.IsPointer(operand.Type()) {
				n.move(i.Use(k), space)
			}
		}
	}
}

// castBack gives uses, grouped by value, the generic pointer that they had.
func (n *narrower) castBack(uses []*edit.Use) {
	var pointer, generic edit.Value
	for _, use := range uses {
		if use.Value() != pointer {
			pointer = use.Value()
			generic = n.toGeneric(edit.After(pointer.(*edit.Inst)), pointer)
		}
		use.Set(generic)
	}
}

// move replaces a pointer operand by the same pointer in a space that it is known to lie in.
func (n *narrower) move(use *edit.Use, space types.AddrSpace) {
	v := use.Value()
	if own, _ := irx.Space(v.Type()); own == space {
		return
	}
	if user := use.User(); user.IsPhi() && !irx.IsConstant(v) && edit.As(v, op.AddrSpaceCast) == nil {
		// Only null or undef reach v. It needs a new cast, on which edges from one block must agree.
		user.ReplaceOperand(v, n.inSpace(afterDef(n.f, v), v, space))
		return
	}
	use.Set(n.inSpace(edit.Before(use.User()), v, space))
}

// inSpace returns a generic pointer as one of the space that it is known to lie
// in. It undoes a cast from there, and otherwise builds a cast with b.
func (s spaces) inSpace(b *edit.Builder, v edit.Value, space types.AddrSpace) edit.Value {
	t := irx.WithSpace(v.Type(), space)
	if c, ok := v.(constant.Constant); ok {
		return s.constantInSpace(c, t)
	}
	cast := edit.As(v, op.AddrSpaceCast)
	if cast == nil || !irx.CanCast(op.BitCast, cast.Operand(0).Type(), t) {
		return b.Cast(op.AddrSpaceCast, v, t)
	}
	if !irx.Equal(cast.Operand(0).Type(), t) { // a typed pointer may change its element as well
		cast.SetOperand(0, edit.Before(cast).BitCast(cast.Operand(0), t))
	}
	if s.KeepsBits(space) {
		s.redescribe(cast, cast.Operand(0), space)
	}
	return cast.Operand(0)
}

func (s spaces) constantInSpace(c constant.Constant, t types.Type) constant.Constant {
	space, _ := irx.Space(t)
	e, isExpr := irx.ExprOf(c)
	switch {
	case irx.IsPoison(c):
		return irx.Poison(t)
	case irx.IsUndef(c):
		return irx.Undef(t)
	case !isExpr:
		return irx.Zero(t)
	case e.Op != op.AddrSpaceCast:
		e.Operands = slices.Clone(e.Operands)
		e.Operands[0] = s.constantInSpace(e.Operands[0], irx.WithSpace(e.Operands[0].Type(), space))
		if isUnboundedConstant(c) && !s.KeepsBits(space) {
			e.Flags = 0
		}
	case irx.Equal(e.Operands[0].Type(), t):
		return e.Operands[0]
	default:
		e.Op = op.BitCast
	}
	e.Typ = t
	return e.Constant()
}

func (s spaces) toGeneric(b *edit.Builder, pointer edit.Value) edit.Value {
	return b.Cast(op.AddrSpaceCast, pointer, irx.WithSpace(pointer.Type(), s.generic()))
}

// afterDef is edit.AfterDef that keeps allocas first, as SPIR-V wants them.
func afterDef(f *edit.Func, v edit.Value) *edit.Builder {
	next := f.Entry().First()
	if def, ok := v.(*edit.Inst); ok {
		if def.Op() != op.Alloca {
			return edit.AfterDef(f, v)
		}
		next = def
	}
	if next.Op() != op.Alloca {
		return edit.AfterDef(f, v)
	}
	for next.Next().Op() == op.Alloca {
		next = next.Next()
	}
	return edit.After(next)
}

// redescribe tells the debug records of a generic pointer that it lives on as v, in a space.
// The value of a variable is lost if that space has other bits for it. Its address is not.
func (s spaces) redescribe(generic *edit.Inst, v edit.Value, space types.AddrSpace) {
	for _, record := range generic.DebugUsers() {
		if record.IsDeclare() || s.KeepsBits(space) {
			record.ReplaceOperand(generic, v)
		} else {
			record.ReplaceOperand(generic, irx.Undef(generic.Type()))
		}
	}
}

func (s spaces) eraseCast(cast *edit.Inst) {
	space, _ := irx.Space(cast.Operand(0).Type())
	s.redescribe(cast, cast.Operand(0), space)
	cast.Erase()
}
