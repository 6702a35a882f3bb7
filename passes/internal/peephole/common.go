package peephole

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

// Bounds on the users of a value that are searched and the lanes that are visited, which keep a sweep linear.
const (
	maxUses  = 64
	maxLanes = 1 << 10
)

const (
	ignoresPoison = "Adds no freeze, so poison in the arm that is not chosen spreads to the result."
	ignoresUndef  = "Adds no freeze, so the uses of an undef operand may disagree."
	ignoresFlush  = "Also fires in a function that flushes subnormal numbers, which then survive."
)

func on(codes ...op.Code) []op.Code { return codes }

// explaining gives a rule an Apply that is handed the rule, as Context.Missed needs it.
func explaining(rule *pass.Rule, apply func(*pass.Context, *pass.Rule, *edit.Inst) bool) *pass.Rule {
	rule.Apply = func(c *pass.Context, i *edit.Inst) bool { return apply(c, rule, i) }
	return rule
}

// calls reports whether i is a plain call of a known function, with its documented signature.
func calls(i *edit.Inst, callees ...*known.Func) bool {
	return i != nil && slices.Contains(callees, i.Known()) && i.KnownAndPlain() != nil
}

// callOf matches a call for which calls holds, by its first arguments.
func callOf(callee *known.Func, args ...match.Pattern) match.Pattern {
	return match.If(func(v edit.Value) bool { return calls(edit.As(v, op.Call), callee) }, match.Call(callee, args...))
}

// overloadedOn lists the types of some values, as the name of an intrinsic wants them.
func overloadedOn(values ...edit.Value) (overloads []types.Type) {
	for _, v := range values {
		overloads = append(overloads, v.Type())
	}
	return overloads
}

// behindAllocas builds in front of i or, if that is an alloca, behind the row of them. SPIR-V wants them first.
func behindAllocas(i *edit.Inst) *edit.Builder {
	next := i
	for next.Op() == op.Alloca {
		next = next.Next()
	}
	return edit.Before(next).At(i)
}

// plus builds an add, unless y is zero.
func plus(b *edit.Builder, x, y edit.Value) edit.Value {
	if irx.IsZero(y) {
		return x
	}
	return b.Binary(op.Add, x, y)
}

// truncated builds a trunc, unless x was extended from that very type.
func truncated(b *edit.Builder, x edit.Value, to types.Type) edit.Value {
	if source := castFrom(x, to, op.ZExt, op.SExt); source != nil {
		return source
	}
	return b.Cast(op.Trunc, x, to)
}

// castFrom returns the operand of v if that is one of the casts and from the given type, and otherwise nil.
func castFrom(v edit.Value, from types.Type, casts ...op.Code) edit.Value {
	if cast := edit.As(v, casts...); cast != nil && irx.Equal(cast.Operand(0).Type(), from) {
		return cast.Operand(0)
	}
	return nil
}

// beforeBitcasts returns what a short chain of bitcasts starts from.
func beforeBitcasts(v edit.Value) edit.Value {
	const longest = 8
	for range longest {
		if cast := edit.As(v, op.BitCast); cast != nil {
			v = cast.Operand(0)
		}
	}
	return v
}

// keepsSubnormals reports whether arithmetic near i leaves a subnormal
// number as it is, or the user waives the difference.
func keepsSubnormals(c *pass.Context, i *edit.Inst) bool {
	return c.Relaxed || !i.Func().Folder().FlushesSubnormals
}

func isHalfOrFloat(t types.Type) bool { return irx.Equal(t, types.Half) || irx.Equal(t, types.Float) }
