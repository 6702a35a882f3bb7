package match

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// function is a pattern that is written as one.
type function func(s *search, v edit.Value) bool

func (f function) match(s *search, v edit.Value) bool { return f(s, v) }

// Any matches every value and binds nothing.
var Any Pattern = function(func(*search, edit.Value) bool { return true })

// If matches a value that satisfies holds and matches p.
func If(holds func(edit.Value) bool, p Pattern) Pattern {
	return function(func(s *search, v edit.Value) bool { return holds(v) && p.match(s, v) })
}

// Bind matches p, and binds x to the value that did.
func Bind(x Var, p Pattern) Pattern {
	return function(func(s *search, v edit.Value) bool { return p.match(s, v) && x.match(s, v) })
}

// OneOf matches the first alternative that lets the whole pattern match.
func OneOf(alternatives ...Pattern) Pattern {
	return function(func(s *search, v edit.Value) bool {
		rest := alternatives
		for len(rest) > 1 && s.second() {
			rest = rest[1:]
		}
		return rest[0].match(s, v)
	})
}

// OneUse matches p on an instruction that has exactly one use.
func OneUse(p Pattern) Pattern {
	return If(func(v edit.Value) bool {
		i, ok := v.(*edit.Inst)
		return ok && i.NumUses() == 1
	}, p)
}

// Flagged matches p on an instruction that has all the flags.
func Flagged(flags op.Flags, p Pattern) Pattern {
	return If(func(v edit.Value) bool {
		i, ok := v.(*edit.Inst)
		return ok && i.Flags().Has(flags)
	}, p)
}

// Typed matches p on a value of exactly this type.
func Typed(t types.Type, p Pattern) Pattern {
	return If(func(v edit.Value) bool { return irx.Equal(v.Type(), t) }, p)
}
