package combine

import (
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// exchangeRules undo the detour by which C's compare-and-swap gives its result.
var exchangeRules = []*pass.Rule{exchangeFound, exchangeSucceeded}

// The members of the result of a cmpxchg.
const (
	foundMember = iota
	successMember
)

var exchangeFound = &pass.Rule{
	Name:     "exchange-found",
	Identity: "found, ok = cmpxchg p, x, y; ok ? x : found => found",
	When:     "x is an integer: equal pointers may differ in what they may access.",
	On:       []op.Code{op.Select},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		exchange := exchangeOf(i.Operand(0), successMember)
		if exchange == nil || exchange != exchangeOf(i.Operand(2), foundMember) {
			return nil
		}
		if !types.IsInt(i.Type()) || !irx.Same(i.Operand(1), exchange.Operand(1)) {
			return nil
		}
		return i.Operand(2)
	},
}

var exchangeSucceeded = &pass.Rule{
	Name:     "exchange-succeeded",
	Identity: "found, ok = cmpxchg p, x, y; found == x => ok",
	When:     "The cmpxchg is not weak.",
	On:       []op.Code{op.ICmp},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if !i.Pred().IsEquality() {
			return nil
		}
		for n := range 2 {
			exchange := exchangeOf(i.Operand(n), foundMember)
			if exchange == nil || exchange.IsWeak() || !irx.Same(i.Operand(1-n), exchange.Operand(1)) {
				continue
			}
			b := edit.Before(i)
			success := b.ExtractValue(exchange, successMember)
			if i.Pred() == op.NE {
				return b.Not(success)
			}
			return success
		}
		return nil
	},
}

// exchangeOf returns the cmpxchg of whose result v is a certain member, or nil.
func exchangeOf(v edit.Value, member uint64) *edit.Inst {
	if part := edit.As(v, op.ExtractValue); part != nil && part.Indices()[0] == member {
		return edit.As(part.Operand(0), op.CmpXchg)
	}
	return nil
}
