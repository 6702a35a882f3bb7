package combine

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var narrowFlag = &pass.Rule{
	Name:     "narrow-flag",
	Identity: "trunc phi(0, 1, zext b) to i1 => phi(false, true, b)",
	When:     "Only booleans flow into a few phis, as they do for a variable of type bool.",
	On:       []op.Code{op.Trunc},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		root := edit.As(i.Operand(0), op.Phi)
		if root == nil || !irx.IsInt(i.Type(), 1) {
			return nil
		}
		web := flagWeb(root)
		if web == nil {
			return nil
		}
		twins := make([]*edit.Inst, len(web))
		for n, phi := range web {
			twins[n] = edit.Before(phi).Phi(types.I1)
		}
		for n, phi := range web {
			for k, v := range phi.Operands() {
				flag := flagIn(v)
				if flag == nil {
					flag = twins[slices.Index(web, v.(*edit.Inst))]
				}
				twins[n].AddIncoming(flag, phi.Targets()[k])
			}
		}
		for n, phi := range web {
			phi.Replace(edit.After(phi).Cast(op.ZExt, twins[n], phi.Type()))
		}
		return twins[0]
	},
}

// flagWeb returns a phi and those that flow into it, if all else that does is a boolean. Otherwise it returns nil.
func flagWeb(root *edit.Inst) []*edit.Inst {
	const largest = 8
	web := []*edit.Inst{root}
	for n := 0; n < len(web); n++ {
		if n == largest || web[n].NumOperands() > widestPhi || edit.AfterDef(root.Func(), web[n]) == nil {
			return nil
		}
		for _, v := range web[n].Operands() {
			switch phi := edit.As(v, op.Phi); {
			case phi == nil && flagIn(v) == nil:
				return nil
			case phi != nil && !slices.Contains(web, phi):
				web = append(web, phi)
			}
		}
	}
	return web
}

// flagIn returns the boolean of which v is an extension, or nil.
func flagIn(v edit.Value) edit.Value {
	if irx.IsUndef(v) {
		return irx.Undef(types.I1)
	}
	return narrowed(v, op.ZExt, types.I1)
}
