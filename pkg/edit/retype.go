package edit

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// SetParamType changes the type of a parameter and of its function, and removes
// the named attributes. The caller sees to the parameter's users and to all calls.
func (f *Func) SetParamType(p *Param, t types.Type, dropped ...string) {
	p.IR.Typ, p.IR.Attrs = t, irx.WithoutAttrs(p.IR.Attrs, dropped...)
	f.resign(f.IR.Sig.RetType)
}

// SetResultType is SetParamType for the result. The caller sees to the returns.
func (f *Func) SetResultType(t types.Type, dropped ...string) {
	f.IR.ReturnAttrs = irx.WithoutAttrs(f.IR.ReturnAttrs, dropped...)
	f.resign(t)
}

// resign gives the function a new type, since others may share the old one.
func (f *Func) resign(result types.Type) {
	sig := &types.FuncType{RetType: result, Variadic: f.IR.Sig.Variadic}
	for _, p := range f.Params {
		sig.Params = append(sig.Params, p.Type())
	}
	f.IR.Sig, f.IR.Typ = sig, irx.PointerTo(sig, f.IR.Typ)
	f.Touch()
}

// SetCallee makes a call call another function, and gives it that function's
// convention and type of result. The caller sees to the arguments and the users.
func (i *Inst) SetCallee(callee *ir.Func) {
	i.SetOperand(len(i.operands)-1, callee)
	i.SetType(callee.Sig.RetType)
	*i.Site().CallingConv = callee.CallingConv
}

// DropArgAttrs removes the named attributes from argument n of a call.
func (i *Inst) DropArgAttrs(n int, names ...string) {
	site, _ := irx.SiteOf(i.Mutable())
	if arg, attrs := site.Arg(n); slices.ContainsFunc(names, func(name string) bool { return irx.HasAttr(attrs, name) }) {
		(*site.Args)[n] = &ir.Arg{Value: arg, Attrs: irx.WithoutAttrs(attrs, names...)}
	}
}

// DropResultAttrs removes the named attributes from the result of a call.
func (i *Inst) DropResultAttrs(names ...string) {
	site, _ := irx.SiteOf(i.Mutable())
	*site.ReturnAttrs = irx.WithoutAttrs(*site.ReturnAttrs, names...)
}
