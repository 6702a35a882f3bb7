package address

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// sameAs returns the value that an alias, or a phi or select with no real choice, stands for. Otherwise it returns nil.
func (a *Analysis) sameAs(v edit.Value) edit.Value {
	if a.isNumbered {
		return nil
	}
	if alias, ok := v.(*ir.Alias); ok {
		return a.aliasee(alias)
	}
	i := edit.As(v, op.Phi, op.Select)
	switch {
	case i == nil:
		return nil
	case i.IsPhi():
		return i.CommonIncoming(func(*edit.Block) bool { return true })
	case irx.IsZero(i.Operand(0)):
		return i.Operand(2)
	case irx.IsAllOnes(i.Operand(0)) || i.Operand(1) == i.Operand(2):
		return i.Operand(1)
	}
	return nil
}

// aliasee returns what an alias names, or nil if the linker may replace either of them.
func (a *Analysis) aliasee(alias *ir.Alias) edit.Value {
	object := edit.Value(alias.Aliasee)
	for Source(object) != nil {
		object = Source(object)
	}
	if irx.IsInterposable(a.module, alias) || irx.IsInterposable(a.module, object.(constant.Constant)) {
		return nil
	}
	return alias.Aliasee
}
