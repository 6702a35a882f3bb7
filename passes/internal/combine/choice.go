package combine

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var choiceRules = []*pass.Rule{
	eraseCycle, invertCondition, selectBoolean, selectNested, computeInSelect, computeInPhi, factorChoice, switchOnOperand,
}

var eraseCycle = &pass.Rule{
	Name:     "erase-cycle",
	Identity: "x = phi(a, y); y = x + 1 => nothing",
	When:     "A few instructions without effects use only each other.",
	On:       []op.Code{op.Phi},
	Rewrite: func(_ *pass.Context, phi *edit.Inst) edit.Value {
		var room [8]*edit.Inst
		web := append(room[:0], phi)
		for n := 0; n < len(web); n++ {
			for use := range web[n].Uses() {
				user := use.User()
				if slices.Contains(web, user) {
					continue
				}
				if len(web) == len(room) || !user.Op().IsPure() {
					return nil
				}
				web = append(web, user)
			}
		}
		return irx.Undef(phi.Type())
	},
}

var invertCondition = &pass.Rule{
	Name:     "invert-condition",
	Identity: "~c ? x : y => c ? y : x; and so for a branch",
	On:       []op.Code{op.Select, op.CondBr},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		cond := inverted(i.Operand(0))
		if code, _, _ := simplify.Logic(i); cond == nil || code != op.Invalid {
			return nil
		}
		i.SetOperand(0, cond)
		i.SwapArms()
		return i
	},
}

var selectBoolean = &pass.Rule{
	Name:     "select-boolean",
	Identity: "c ? 1 : 0 => zext c; c ? d : false => c & d; c ? false : d => ~c ? d : false",
	When:     "For the and, d is not poison unless c is.",
	On:       []op.Code{op.Select},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		cond, x, y := i.Operand(0), i.Operand(1), i.Operand(2)
		if !types.IsInt(irx.Scalar(i.Type())) || !irx.SameShape(cond.Type(), i.Type()) {
			return nil
		}
		b := edit.Before(i)
		switch {
		case irx.IsZero(y) && irx.IsOne(x):
			return b.Cast(op.ZExt, cond, i.Type())
		case irx.IsZero(y) && irx.IsAllOnes(x):
			return b.Cast(op.SExt, cond, i.Type())
		case irx.IsZero(x) && irx.IsOne(y):
			return b.Cast(op.ZExt, b.Not(cond), i.Type())
		case !isBool(i.Type()):
			return nil
		case irx.IsZero(x):
			return b.Select(b.Not(cond), y, x)
		case irx.IsOne(y):
			return b.Select(b.Not(cond), y, x)
		}
		if code, _, other := simplify.Logic(i); code != op.Invalid && bits.ImpliesPoison(other, cond) {
			return b.Binary(code, cond, other)
		}
		return nil
	},
}

var selectNested = &pass.Rule{
	Name:     "select-nested",
	Identity: "c ? (d ? x : y) : z => c ? x : z",
	When:     "c implies d.",
	On:       []op.Code{op.Select},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		for arm := 1; arm <= 2; arm++ {
			inner := edit.As(i.Operand(arm), op.Select)
			if inner == nil {
				continue
			}
			if holds, ok := simplify.Implied(i.Operand(0), arm == 1, inner.Operand(0)); ok {
				i.SetOperand(arm, inner.Operand(2-int(arith.Bool(holds).Uint64())))
				return i
			}
		}
		return nil
	},
}

// takesConstants lists what may be computed once for each constant that a select or phi chooses.
var takesConstants = op.Where(func(code op.Code) bool {
	return code.IsCompare() || code.IsBinary() && !code.IsDivision() || op.Trunc <= code && code <= op.SIToFP
})

// foldedWith returns what i would be with a constant as its first operand, or nil.
func foldedWith(i *edit.Inst, x edit.Value) edit.Value {
	if !irx.IsConstant(x) {
		return nil
	}
	if i.Op() == op.ICmp && types.IsPointer(x.Type()) {
		return simplify.Compare(i.Func(), i.Pred(), x, i.Operand(1))
	}
	operands := [2]edit.Value{x, i.Operand(i.NumOperands() - 1)}
	if c := i.FoldedWith(func(n int) edit.Value { return operands[n] }); c != nil {
		return c
	}
	return nil
}

// withFirst builds a copy of i that has another first operand.
func withFirst(b *edit.Builder, i *edit.Inst, x edit.Value) edit.Value {
	old := i.Operand(0)
	return b.Copy(i, func(v edit.Value) edit.Value {
		if v == old {
			return x
		}
		return v
	})
}

func hasOnlyConstantsBeside(i *edit.Inst) bool {
	return i.NumOperands() == 1 || irx.IsConstant(i.Operand(1))
}

var computeInSelect = &pass.Rule{
	Name:     "compute-in-select",
	Identity: "(c ? C : D) + E => c ? C + E : D + E",
	When:     "Nothing else uses the select, or the operation is a compare. For a compare one constant arm is enough.",
	On:       takesConstants,
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		choice := edit.As(i.Operand(0), op.Select)
		if choice == nil || !hasOnlyConstantsBeside(i) {
			return nil
		}
		x, y := foldedWith(i, choice.Operand(1)), foldedWith(i, choice.Operand(2))
		isSole := choice.NumUses() == 1
		isCompare := i.Op().IsCompare()
		if x == nil && y == nil || !isSole && !isCompare || (x == nil || y == nil) && (!isSole || !isCompare) {
			return nil
		}
		b := edit.Before(i)
		if x == nil {
			x = withFirst(b, i, choice.Operand(1))
		} else if y == nil {
			y = withFirst(b, i, choice.Operand(2))
		}
		return b.Select(choice.Operand(0), x, y)
	},
}

// widestPhi bounds the entries that a rule looks through.
const widestPhi = 64

var computeInPhi = &pass.Rule{
	Name:     "compute-in-phi",
	Identity: "phi(C, x) == D => phi(C == D, x == D)",
	When: "Nothing else uses the phi, and at most one entry is no constant. " +
		"That one comes from a block that leads nowhere else, and not round a loop.",
	On: takesConstants,
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		phi := sole(i.Operand(0), op.Phi)
		if phi == nil || !hasOnlyConstantsBeside(i) || phi.NumOperands() > widestPhi || phi.NumOperands() < 2 {
			return nil
		}
		values := make([]edit.Value, phi.NumOperands())
		varying := -1
		for n, v := range phi.Operands() {
			values[n] = foldedWith(i, v)
			if values[n] == nil {
				if varying >= 0 || !canComputeOnEdge(c, i, phi, n) {
					return nil
				}
				varying = n
			}
		}
		if varying >= 0 {
			values[varying] = withFirst(edit.AtEnd(phi.Targets()[varying]), i, phi.Operand(varying))
		}
		merged := edit.Before(phi).Phi(i.Type())
		for n, v := range values {
			merged.AddIncoming(v, phi.Targets()[n])
		}
		return merged
	},
}

// canComputeOnEdge reports whether it pays to compute i at the end of the block that entry n of a phi comes from.
func canComputeOnEdge(c *pass.Context, i, phi *edit.Inst, n int) bool {
	pred := phi.Targets()[n]
	order := pass.Scratch[worklist](c).order
	return i.Block() == phi.Block() && pred.Terminator().Op() == op.Br &&
		order.Position(pred) < order.Position(phi.Block()) &&
		(i.Op().IsCompare() || i.Op() == op.Trunc && isBool(i.Type()))
}

var factorChoice = &pass.Rule{
	Name:     "factor-choice",
	Identity: "phi(zext x, zext y) => zext phi(x, y); c ? x + z : y + z => (c ? x : y) + z",
	When:     "Nothing else uses the parts. A phi of extended booleans may have constants among them.",
	On:       []op.Code{op.Phi, op.Select},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if i.IsPhi() {
			return narrowPhi(i)
		}
		x, xOK := i.Operand(1).(*edit.Inst)
		y, yOK := i.Operand(2).(*edit.Inst)
		if !xOK || !yOK || x.NumUses() > 1 || y.NumUses() > 1 || !x.SameOperation(y) || types.IsVector(i.Operand(0).Type()) {
			return nil
		}
		switch {
		case x.Op() == op.AddrSpaceCast || x.Op() == op.FNeg || op.Trunc <= x.Op() && x.Op() <= op.SIToFP:
		case x.Op().IsBinary() && !x.Op().IsDivision() && irx.Same(x.Operand(1), y.Operand(1)) &&
			x.Operand(0) != x.Operand(1):
		default:
			return nil
		}
		b := edit.Before(i)
		merged := withFirst(b, x, b.Select(i.Operand(0), x.Operand(0), y.Operand(0))).(*edit.Inst)
		merged.Intersect(y)
		return merged
	},
}

func narrowPhi(phi *edit.Inst) edit.Value {
	var t types.Type
	for _, v := range phi.Operands() {
		if wide := edit.As(v, op.ZExt); wide != nil {
			t = wide.Operand(0).Type()
		} else if !irx.IsConstant(v) {
			return nil
		}
	}
	if t == nil || phi.NumOperands() > widestPhi || edit.AfterDef(phi.Func(), phi) == nil {
		return nil
	}
	for _, v := range phi.Operands() {
		if narrowed(v, op.ZExt, t) == nil || !isBool(t) && sole(v, op.ZExt) == nil {
			return nil
		}
	}
	merged := edit.Before(phi).Phi(t)
	for n, v := range phi.Operands() {
		merged.AddIncoming(narrowed(v, op.ZExt, t), phi.Targets()[n])
	}
	return edit.After(phi).Cast(op.ZExt, merged, phi.Type())
}

var switchOnOperand = &pass.Rule{
	Name:     "switch-on-operand",
	Identity: "switch (x + C) => switch x; switch (ext x) => switch x",
	When:     "Each case is a value that the operand can have.",
	On:       []op.Code{op.Switch},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		cases := i.OperandList(1, i.NumOperands())
		inner := edit.As(i.Operand(0), op.ZExt, op.SExt)
		if sum, c := withNumber(i.Operand(0), op.Add); sum != nil {
			inner = sum
			for n, v := range cases {
				number, _ := irx.IntOf(v)
				cases[n] = like(v, number.Sub(c))
			}
		} else if inner != nil && !isBool(inner.Operand(0).Type()) {
			for n, v := range cases {
				cases[n] = narrowed(v, inner.Op(), inner.Operand(0).Type())
			}
		} else {
			return nil
		}
		if slices.Contains(cases, nil) {
			return nil
		}
		i.SetOperand(0, inner.Operand(0))
		for n, v := range cases {
			i.SetOperand(1+n, v)
		}
		return i
	},
}
