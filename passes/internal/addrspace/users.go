package addrspace

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// ruleFor returns the rule by which i can do without a generic pointer, or nil.
func (s *inference) ruleFor(i *edit.Inst) *pass.Rule {
	var rule *pass.Rule
	switch i.Op() {
	case op.Load, op.Store, op.AtomicRMW, op.CmpXchg:
		if s.follows(i.AddressUse()) {
			return narrowAccess
		}
		return nil
	case op.ICmp:
		rule = narrowCompare
	case op.AddrSpaceCast:
		rule = roundTrip
	case op.Call:
		rule = s.ruleForCall(i)
	}
	for n := 0; rule != nil && n < i.NumOperands(); n++ {
		if s.follows(i.Use(n)) {
			return rule
		}
	}
	return nil
}

func (s *inference) ruleForCall(call *edit.Inst) *pass.Rule {
	for _, operand := range call.Operands() {
		if !s.isNamed(s.accessed(call, s.originOf(operand))) {
			continue
		}
		if row := call.KnownAndFitting(); row.IsSpaceQuery() {
			return spaceQuery
		} else if row.IsTransfer() || row.IsLifetime() || row.IsIBCopy() || row.IsMasked() {
			return narrowCall
		}
	}
	return nil
}

func (s *inference) follows(use *edit.Use) bool {
	_, ok := s.spaceFor(use)
	return ok
}

// spaceFor returns the space that an operand can move to, in a user that has a rule.
func (s *inference) spaceFor(use *edit.Use) (types.AddrSpace, bool) {
	user := use.User()
	if user.Op() == op.ICmp {
		space, ok := s.named(s.originOf(user.Operand(0)) | s.originOf(user.Operand(1)))
		// Elsewhere the cast moves null from the top to the bottom.
		keepsOrder := s.KeepsNull(space) && (!user.Pred().IsSigned() || s.KeepsBits(space))
		return space, ok && (user.Pred().IsEquality() || keepsOrder) && !user.Flags().Has(op.SameSign)
	}
	o := s.originOf(use.Value())
	if isAccessed(use) {
		o = s.accessed(user, o)
	}
	space, ok := s.named(o)
	if !ok {
		return 0, false
	}
	switch user.Op() {
	case op.AddrSpaceCast:
		return space, s.MemoryOf(user.Type()) == s.Memory(space)
	case op.Call:
		return space, s.callTakes(use, space)
	case op.Load, op.Store, op.AtomicRMW, op.CmpXchg:
		return space, use == user.AddressUse() && s.Takes(space, demandsOf(use))
	}
	return 0, false
}

// demandsOf returns what an access needs of the space of one of its pointers.
func demandsOf(use *edit.Use) (demands target.Access) {
	user := use.User()
	if user.IsVolatile() {
		demands |= target.Volatile
	}
	if user.IsAtomic() {
		demands |= target.Ordered
		if user.Op() == op.AtomicRMW || user.Op() == op.CmpXchg {
			demands |= target.Atomic
		}
		if user.Op() != op.AtomicRMW && types.IsVector(user.ElemType()) {
			demands |= target.AtomicVector
		}
	}
	row := user.Known()
	if row.IsMasked() {
		demands |= target.Masked
	}
	if user.Op() == op.Load || row.IsTransfer() && use.Index() == 1 || row.IsMasked() && use.Index() == 0 {
		return demands | target.Read
	}
	return demands | target.Write
}

func (s *inference) callTakes(use *edit.Use, space types.AddrSpace) bool {
	call := use.User()
	memory := s.Memory(space)
	switch row := call.Known(); {
	case use.Index() >= call.NumArgs():
		return false
	case row.IsSpaceQuery():
		answer, _ := irx.Space(call.Type())
		isOpen := memory == target.Constant && s.Memory(answer) == target.Global
		return !isOpen && (s.Memory(answer) == memory || s.KeepsNull(answer))
	case row.IsMasked() && !isAccessed(use):
		return false
	case row.IsIBCopy():
		return s.MemoryOf(call.Operand(1-use.Index()).Type()) == target.Private
	case row == known.MemMove && !s.Takes(space, target.MoveAcross):
		other, ok := s.named(s.originOf(call.Operand(1-use.Index())) &^ outOfBounds)
		return ok && other == space && s.Takes(space, demandsOf(use)|target.Write)
	}
	return s.Takes(space, demandsOf(use))
}

// rewriteOf returns the edit that carries out a rule once the pointers are retyped.
func (n *narrower) rewriteOf(rule *pass.Rule, user *edit.Inst) func() {
	type move struct {
		use   *edit.Use
		space types.AddrSpace
	}
	var moves []move
	for k := range user.NumOperands() {
		if space, ok := n.spaceFor(user.Use(k)); ok {
			moves = append(moves, move{user.Use(k), space})
		}
	}
	row := user.Known()
	return func() {
		if rule == spaceQuery && n.Memory(moves[0].space) != n.MemoryOf(user.Type()) {
			user.Replace(irx.Zero(user.Type()))
			return
		}
		for _, m := range moves {
			n.move(m.use, m.space)
			if rule == narrowCall {
				user.DropArgAttrs(m.use.Index(), n.spaceBound(m.space, true)...)
			}
		}
		switch rule {
		case roundTrip, spaceQuery:
			user.Replace(edit.Before(user).BitCast(user.Operand(0), user.Type()))
		case narrowCall:
			n.redeclare(user, row)
		}
	}
}

// redeclare points a call at the sibling of a known function that suits its new arguments.
func (s spaces) redeclare(call *edit.Inst, row *known.Func) {
	sig := &types.FuncType{RetType: call.Type()}
	for _, arg := range call.Args() {
		sig.Params = append(sig.Params, arg.Type())
	}
	var overloads []types.Type
	switch {
	case row.IsIBCopy():
		row = known.IBCopy(s.MemoryOf(sig.Params[1]).String(), s.MemoryOf(sig.Params[0]).String())
	case row.IsMasked() && types.IsVoid(sig.RetType):
		overloads = sig.Params[:2]
	case row.IsMasked():
		overloads = []types.Type{sig.RetType, sig.Params[0]}
	case row.IsLifetime():
		overloads = sig.Params[len(sig.Params)-1:]
	case types.IsPointer(sig.Params[1]):
		overloads = sig.Params[:3]
	default:
		overloads = []types.Type{sig.Params[0], sig.Params[2]}
	}
	callee := call.Func().Module.Declare(row.Symbol(overloads...), sig, row.Attributes()...)
	call.SetCallee(callee)
}

// addressesOf returns the pointers that an instruction reads or writes through.
func addressesOf(i *edit.Inst) (uses []*edit.Use) {
	if use := i.AddressUse(); use != nil {
		return append(uses, use)
	}
	for n, end := i.KnownAndFitting().Addresses(); n < end; n++ {
		uses = append(uses, i.Use(n))
	}
	return uses
}

// accessed returns what is left of an origin where the pointer is accessed: it is in bounds there, and as a
// rule not null.
func (s spaces) accessed(access *edit.Inst, o origin) origin {
	if o&null != 0 && s.generic() == 0 && !access.IsVolatile() && !access.Func().HasAttr("null_pointer_is_valid") {
		o &^= null
	}
	return o &^ outOfBounds
}

// answerTo returns the result of a test such as is.shared(p), if the origin of p settles it.
func (s *inference) answerTo(test *edit.Inst) (answer, ok bool) {
	name := test.KnownAndFitting().TestedMemory()
	if name == "" {
		return false, false
	}
	o := s.originOf(test.Operand(0)) &^ undefined
	if o == 0 || o&anywhere != 0 || o&outOfBounds != 0 && o&s.bounded != 0 {
		return false, false
	}
	for _, memory := range []target.Memory{target.Private, target.Local} {
		if name == memory.String() {
			return o == in(memory), o == in(memory) || o&in(memory) == 0
		}
	}
	return false, o&^onChip == 0
}
