package flow

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/match"
)

var inverted = match.Not(match.X)

// Invert returns the opposite of a condition of f, which is available wherever the
// condition is. It returns nil if no one place will do, as after an invoke.
func Invert(f *edit.Func, cond edit.Value) edit.Value {
	if m, ok := match.Of(cond, inverted); ok {
		return m[match.X]
	}
	b := edit.AfterDef(f, cond)
	if b == nil {
		return nil
	}
	if def, ok := cond.(edit.Def); ok {
		b.Named(edit.Suffixed(def.Name(), ".inv"))
	}
	return b.Not(cond)
}
