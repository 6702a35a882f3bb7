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
	p.IR.Typ = t
	p.IR.Attrs = irx.WithoutAttrs(p.IR.Attrs, dropped...)
	if f.IR.Sig != f.ownSig {
		f.updateSignature(f.IR.Sig.RetType)
	}
	f.ownSig.Params[p.index] = t
	f.Touch()
}

// SetResultType is SetParamType for the result. The caller sees to the returns.
func (f *Func) SetResultType(t types.Type, dropped ...string) {
	f.IR.ReturnAttrs = irx.WithoutAttrs(f.IR.ReturnAttrs, dropped...)
	f.updateSignature(t)
}

// updateSignature gives the function a new type, since others may share the old one.
func (f *Func) updateSignature(result types.Type) {
	sig := &types.FuncType{RetType: result, Variadic: f.IR.Sig.Variadic}
	for _, p := range f.Params {
		sig.Params = append(sig.Params, p.Type())
	}
	f.IR.Sig = sig
	f.IR.Typ = irx.PointerTo(sig, f.IR.Typ)
	f.ownSig = sig
	f.Touch()
}

// SetCallee makes a call call another function, and gives it that function's
// convention and type of result. The caller sees to the arguments and the users.
func (i *Inst) SetCallee(callee *ir.Func) {
	i.SetOperand(len(i.operands)-1, callee)
	i.SetType(callee.Sig.RetType)
	i.editSite(func(site irx.Site) { *site.CallingConv = callee.CallingConv })
}

// DropArgAttrs removes the named attributes from argument n of a call.
func (i *Inst) DropArgAttrs(n int, names ...string) {
	_, attrs := i.site().Arg(n)
	if !slices.ContainsFunc(names, func(name string) bool { return irx.HasAttr(attrs, name) }) {
		return
	}
	i.editSite(func(site irx.Site) { (*site.Args)[n].(*ir.Arg).Attrs = irx.WithoutAttrs(attrs, names...) })
}

// DropResultAttrs removes the named attributes from the result of a call.
func (i *Inst) DropResultAttrs(names ...string) {
	i.editSite(func(site irx.Site) { *site.ReturnAttrs = irx.WithoutAttrs(*site.ReturnAttrs, names...) })
}

// RemoveParams removes the unused parameters that are chosen, by position. The caller sees to all calls.
func (f *Func) RemoveParams(chosen func(n int) bool) {
	var kept []*Param
	var raw []*ir.Param
	for n, p := range f.Params {
		if chosen(n) {
			p.dropDebugUses()
			delete(f.names, p.Name())
			continue
		}
		p.index = int32(len(kept))
		kept = append(kept, p)
		raw = append(raw, p.IR)
	}
	f.Params = kept
	f.IR.Params = raw
	f.updateSignature(f.IR.Sig.RetType)
}

// AddParam adds a last parameter. The caller sees to all calls.
func (f *Func) AddParam(name string, t types.Type, attrs ...ir.ParamAttribute) *Param {
	p := &Param{def: def{id: f.numValues}, IR: &ir.Param{Typ: t, Attrs: attrs}, fn: f, index: int32(len(f.Params))}
	f.numValues++
	f.rename(&p.IR.LocalName, name)
	f.Params = append(f.Params, p)
	f.IR.Params = append(slices.Clip(f.IR.Params), p.IR)
	f.updateSignature(f.IR.Sig.RetType)
	return p
}

// RemoveArgs removes the arguments of a call that are chosen, by position.
func (i *Inst) RemoveArgs(chosen func(n int) bool) {
	numArgs := i.NumArgs()
	i.removeOperandsIf(func(n int) bool { return n < numArgs && chosen(n) })
	i.editSite(func(site irx.Site) {
		var kept []Value
		for n, arg := range *site.Args {
			if !chosen(n) {
				kept = append(kept, arg)
			}
		}
		*site.Args = kept
	})
}

// AddArg gives a call one more argument.
func (i *Inst) AddArg(v Value, attrs ...ir.ParamAttribute) {
	operands := slices.Insert(i.OperandList(0, len(i.operands)), i.NumArgs(), v)
	i.removeOperandsIf(func(int) bool { return true })
	for _, operand := range operands {
		i.addOperand(operand)
	}
	i.editSite(func(site irx.Site) { *site.Args = append(*site.Args, &ir.Arg{Value: vacant, Attrs: attrs}) })
}
