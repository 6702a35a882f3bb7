// Package match recognizes shapes of instructions.
//
// A pattern is an immutable tree, best kept in a variable beside its rule:
//
//	var negatedProduct = match.Sub(match.Zero, match.OneUse(match.Mul(match.X, match.Y)))
//
//	if m, ok := match.Of(inst, negatedProduct); ok { ... m[match.X] ... }
//
// Bindings exist only in the result of a complete match. A variable that occurs
// twice must be the same value both times. Commutative operations match in
// either order, the written one first.
package match

import (
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
)

// Pattern is a shape that a value may have.
type Pattern interface {
	match(s *search, v edit.Value) bool
}

// Var is a pattern that matches any value, and binds it.
type Var uint8

// The variables. By habit X to W are operands, C to F constants and I to L instructions.
const (
	X Var = iota
	Y
	Z
	W
	C
	D
	E
	F
	I
	J
	K
	L
	numVars
)

func (x Var) match(s *search, v edit.Value) bool {
	if s.bound[x] == nil {
		s.bound[x] = v
		return true
	}
	return irx.Same(s.bound[x], v)
}

// Match holds the value of each variable, or nil for one that took no part.
type Match [numVars]edit.Value

// Inst returns the instruction that x is bound to, or nil.
func (m *Match) Inst(x Var) *edit.Inst {
	i, _ := m[x].(*edit.Inst)
	return i
}

// Bits returns the number that Int or Float bound x to. For a vector it is that of every lane.
func (m *Match) Bits(x Var) arith.Int {
	bits, _ := irx.BitsOf(irx.Uniform(m[x]))
	return bits
}

// Of matches v against a pattern.
func Of(v edit.Value, p Pattern) (m Match, ok bool) {
	if root, isOperation := p.(*operation); isOperation && edit.As(v, root.code) == nil {
		return m, false // the usual case, at no cost
	}
	s := searches.Get().(*search)
	defer searches.Put(s)
	s.choices = 0
	for {
		s.bound = Match{}
		s.made = 0
		if p.match(s, v) {
			return s.bound, true
		}
		if !s.backtrack() {
			return m, false
		}
	}
}

// Is reports whether v matches a pattern.
func Is(v edit.Value, p Pattern) bool {
	_, ok := Of(v, p)
	return ok
}
