package edit

import (
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/pkg/irx"
)

// ArgAttr returns an attribute that a call, or the function that it calls
// directly, gives to operand n. An operand that is no argument has none.
func (i *Inst) ArgAttr(n int, name string) (irx.Attr, bool) {
	if n >= i.NumArgs() {
		return irx.Attr{}, false
	}
	_, attrs := i.Site().Arg(n)
	attr, ok := irx.FindAttr(attrs, name)
	if callee := i.Direct(); !ok && callee != nil && n < len(callee.Params) {
		return irx.FindAttr(callee.Params[n].Attrs, name)
	}
	return attr, ok
}

// ArgHasAttr reports whether ArgAttr finds the attribute.
func (i *Inst) ArgHasAttr(n int, name string) bool {
	_, ok := i.ArgAttr(n, name)
	return ok
}

// IsNoDuplicate reports whether i is a call that must not be copied.
func (i *Inst) IsNoDuplicate() bool {
	callee := i.Direct()
	return i.op.IsCall() && irx.HasAttr(*i.Site().FuncAttrs, "noduplicate") || callee != nil && irx.HasAttr(callee.FuncAttrs, "noduplicate")
}

// IsInternal reports whether no other module can name the function.
func (f *Func) IsInternal() bool {
	return f.IR.Linkage == enum.LinkageInternal || f.IR.Linkage == enum.LinkagePrivate
}
