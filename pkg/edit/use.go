package edit

import (
	"iter"
	"unsafe"

	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/irx"
)

// Value is an *Inst, a *Param, a constant, or metadata as an argument.
// Compare values with irx.Same and types with irx.Equal.
type Value = value.Value

// Def is a value that knows its uses: an *Inst or a *Param.
type Def interface {
	Value
	ID() int
	Name() string
	Uses() iter.Seq[*Use]
	Users() []*Inst
	NumUses() int
	SoleUser() *Inst
	DebugUsers() []*Inst
	ReplaceUses(with Value)
}

// def is what instructions and parameters have in common.
type def struct {
	uses, debugUses *Use
	numUses, id     int32
}

func defOf(v Value) *def {
	switch v := v.(type) {
	case *Inst:
		return &v.def
	case *Param:
		return &v.def
	}
	return nil
}

// ID returns a small number that no other instruction or parameter of the
// function has during this pass. It suits side arrays of length Func.NumValues.
func (d *def) ID() int { return int(d.id) }

// NumUses counts the operands that are this value.
func (d *def) NumUses() int { return int(d.numUses) }

// SoleUser returns the user of a value that has exactly one use, and otherwise nil.
func (d *def) SoleUser() *Inst {
	if d.numUses != 1 {
		return nil
	}
	return d.uses.user
}

// Uses yields the uses, latest first. The caller may Set the current one, but
// should take Users instead if it edits more than that.
func (d *def) Uses() iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		for u, next := d.uses, (*Use)(nil); u != nil; u = next {
			next = u.next
			if !yield(u) {
				return
			}
		}
	}
}

// Users lists the instructions that use the value, each once, latest first.
func (d *def) Users() []*Inst { return usersIn(d.uses, int(d.numUses)) }

// DebugUsers lists the debug records that describe the value. Their operands
// are the values that they describe.
func (d *def) DebugUsers() []*Inst { return usersIn(d.debugUses, 0) }

func usersIn(list *Use, n int) []*Inst {
	users := make([]*Inst, 0, n)
	for u := list; u != nil; u = u.next {
		if !u.user.marked {
			users = append(users, u.user)
			u.user.marked = true
		}
	}
	for _, user := range users {
		user.marked = false
	}
	return users
}

// ReplaceUses makes every use of the value, in debug records too, a use of
// another. If that is an instruction, its own operands are left alone.
func (d *def) ReplaceUses(with Value) {
	if defOf(with) == d {
		return
	}
	for _, list := range [...]*Use{d.uses, d.debugUses} {
		for u, next := list, (*Use)(nil); u != nil; u = next {
			next = u.next
			if Value(u.user) != with || u.user.IsPhi() {
				u.Set(with)
			}
		}
	}
}

// dropDebugUses says that the variables which a value stood for are unknown.
func (d *def) dropDebugUses() {
	for d.debugUses != nil {
		d.debugUses.Set(irx.Undef(d.debugUses.value.Type()))
	}
}

// Use is one operand of one instruction.
type Use struct {
	value Value
	user  *Inst
	next  *Use
	link  **Use // what points to this use
}

// Value returns the operand.
func (u *Use) Value() Value { return u.value }

// User returns the instruction.
func (u *Use) User() *Inst { return u.user }

// Index returns which operand of its user this is.
func (u *Use) Index() int {
	// The operands are an array, and a field for the position would make each a fifth larger.
	return int((uintptr(unsafe.Pointer(u)) - uintptr(unsafe.Pointer(&u.user.operands[0]))) / unsafe.Sizeof(*u))
}

// Block returns where the value is needed: the user's block, or for a phi the incoming one.
func (u *Use) Block() *Block {
	if u.user.IsPhi() {
		return u.user.Targets()[u.Index()]
	}
	return u.user.block
}

// Set replaces the operand.
func (u *Use) Set(v Value) {
	u.detach()
	u.attach(v)
	u.user.changed()
}

func (u *Use) attach(v Value) {
	u.value = v
	d := defOf(v)
	if d == nil {
		return
	}
	u.link = &d.debugUses
	if !u.user.debug {
		u.link = &d.uses
		d.numUses++
	}
	u.next = *u.link
	*u.link = u
	if u.next != nil {
		u.next.link = &u.next
	}
}

// detach takes the use off its value's list. It still names the value.
func (u *Use) detach() {
	if u.link == nil {
		return
	}
	*u.link = u.next
	if u.next != nil {
		u.next.link = u.link
	}
	u.next = nil
	u.link = nil
	if !u.user.debug {
		defOf(u.value).numUses--
	}
}
