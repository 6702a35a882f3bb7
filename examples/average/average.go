// Package average is a pass of one's own, written with the visitor. docs/writing-a-pass.md walks through it.
package average

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// Pass is known as "average" once it is listed in llopt.Options.Custom.
var Pass = &pass.Pass{
	Name:  "average",
	Doc:   "Takes the average of two integers with a plain sum, where that cannot wrap.",
	Rules: []*pass.Rule{plainAverage},
}

// The second X and Y must be the values that the first ones bound. Operands of add, and and xor match in either order.
var carefulAverage = match.Add(
	match.And(match.X, match.Y),
	match.OneUse(match.LShr(match.Xor(match.X, match.Y), match.One)),
)

var plainAverage = &pass.Rule{
	Name:     "plain-average",
	Identity: "(x & y) + ((x ^ y) >> 1) => (x + y) >> 1",
	When:     "x and y are zero-extended.",
	On:       []op.Code{op.Add},
	Rewrite: func(_ *pass.Context, add *edit.Inst) edit.Value {
		m, ok := match.Of(add, carefulAverage)
		if !ok || edit.As(m[match.X], op.ZExt) == nil || edit.As(m[match.Y], op.ZExt) == nil {
			return nil
		}
		b := edit.Before(add)
		return b.BinaryInt(op.LShr, b.With(op.NUW).Binary(op.Add, m[match.X], m[match.Y]), 1)
	},
}
