package irx

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/extra"
)

// Site points to the fields that call, invoke and callbr have in common.
type Site struct {
	Callee      *value.Value
	Args        *[]value.Value
	Result      *types.Type
	CallingConv *enum.CallingConv
	ReturnAttrs *[]ir.ReturnAttribute
	AddrSpace   *types.AddrSpace
	FuncAttrs   *[]ir.FuncAttribute
	Bundles     *[]*ir.OperandBundle
	Metadata    *ir.Metadata
}

// SiteOf returns the common fields of a call, invoke or callbr.
func SiteOf(inst Inst) (Site, bool) {
	switch i := inst.(type) {
	case *ir.InstCall:
		return Site{
			&i.Callee, &i.Args, &i.Typ, &i.CallingConv, &i.ReturnAttrs, &i.AddrSpace, &i.FuncAttrs,
			&i.OperandBundles, &i.Metadata,
		}, true
	case *ir.TermInvoke:
		return Site{
			&i.Invokee, &i.Args, &i.Typ, &i.CallingConv, &i.ReturnAttrs, &i.AddrSpace, &i.FuncAttrs,
			&i.OperandBundles, &i.Metadata,
		}, true
	case *ir.TermCallBr:
		return Site{
			&i.Callee, &i.Args, &i.Typ, &i.CallingConv, &i.ReturnAttrs, &i.AddrSpace, &i.FuncAttrs,
			&i.OperandBundles, &i.Metadata,
		}, true
	}
	return Site{}, false
}

// Arg returns argument i and the attributes that the site gives it.
func (s Site) Arg(i int) (value.Value, []ir.ParamAttribute) {
	if arg, ok := (*s.Args)[i].(*ir.Arg); ok {
		return arg.Value, arg.Attrs
	}
	return (*s.Args)[i], nil
}

// VariadicSig returns the type of the call if it is variadic, and otherwise
// nil: the result and the arguments then say all that there is to say.
func (s Site) VariadicSig() *types.FuncType {
	if fields := extra.In(*s.Metadata); fields != nil && fields.Sig != nil {
		return fields.Sig
	}
	if pointer, ok := (*s.Callee).Type().(*types.PointerType); ok {
		if sig, ok := pointer.ElemType.(*types.FuncType); ok && sig.Variadic {
			return sig
		}
	}
	return nil
}

// Fits reports whether the site calls with the function type sig.
func (s Site) Fits(sig *types.FuncType) bool {
	args := *s.Args
	if len(args) < len(sig.Params) || !Equal(*s.Result, sig.RetType) {
		return false
	}
	for i, param := range sig.Params {
		if !Equal(args[i].Type(), param) {
			return false
		}
	}
	if variadic := s.VariadicSig(); variadic != nil {
		return Equal(variadic, sig)
	}
	return !sig.Variadic && len(args) == len(sig.Params)
}

// Direct returns the function that the site calls by name and with the
// function's own type, or nil.
func (s Site) Direct() *ir.Func {
	if callee, ok := (*s.Callee).(*ir.Func); ok && s.Fits(callee.Sig) {
		return callee
	}
	return nil
}
