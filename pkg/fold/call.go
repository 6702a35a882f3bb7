package fold

import (
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target/known"
)

// Call folds a call of a known function whose result has type t. The arguments
// must fit its signature. A result that is only approximate is not folded.
func (f Folder) Call(callee *known.Func, t types.Type, args ...value.Value) constant.Constant {
	if callee == nil || callee.Approximate {
		return nil
	}
	return f.Estimate(callee, t, args...)
}

// Estimate is Call that also folds functions such as llvm.sin, whose last bits differ between machines.
func (f Folder) Estimate(callee *known.Func, t types.Type, args ...value.Value) constant.Constant {
	switch {
	case callee == nil || len(args) == 0:
		return nil
	case callee == known.IsConstant:
		return isManifest(args[0])
	case callee.Reduction() != nil:
		return f.reduce(callee.Reduction(), t, args)
	case callee.Eval == nil:
		return nil
	case callee.Second != nil:
		return f.pair(callee, t, args)
	}
	return f.lanewise(t, func(l known.Lane) (arith.Int, arith.Outcome) {
		if isDisputed(callee, l) {
			return arith.Int{}, arith.Undefined
		}
		return callee.Eval(l)
	}, args...)
}

// isManifest returns true for a constant that names no address, and nil for what may yet turn into one.
func isManifest(v value.Value) constant.Constant {
	c, ok := v.(constant.Constant)
	isAddress := func(part constant.Constant) bool {
		return irx.GlobalIdent(part) != nil || irx.BlockAddressOf(part) != nil
	}
	if !ok || irx.Contains(c, isAddress) {
		return nil
	}
	return irx.Bool(true)
}

// isDisputed reports whether the compilers that may read the output disagree on a result.
func isDisputed(callee *known.Func, l known.Lane) bool {
	switch callee {
	case known.MinNum, known.MaxNum:
		return slices.ContainsFunc(l.Args, l.In.Format.IsSignaling)
	case known.Canonicalize: // the payload must last, and which NaN is canonical is the machine's to say
		return l.In.Format.IsNaN(l.Args[0])
	case known.BFI, known.UBFE, known.IBFE: // the hardware reads five bits of each, and IGC's folder all
		return !l.Args[0].Below(32) || !l.Args[1].Below(32)
	}
	depends := func(x arith.Int) bool { return l.In.Format.IsSubnormal(x) || l.In.Format.IsSignaling(x) }
	return callee.IsDeviceMath() && l.In.IsFloat() && slices.ContainsFunc(l.Args, depends)
}

// pair folds a function with two results, which come as a struct or a vector.
func (f Folder) pair(callee *known.Func, t types.Type, args []value.Value) constant.Constant {
	if irx.Lanes(t) != 2 && !types.IsStruct(t) {
		return nil
	}
	return elements(t, 2, func(i int) constant.Constant {
		member, ok := irx.Member(t, uint64(i))
		if !ok || !irx.SameShape(member, args[0].Type()) {
			return nil
		}
		return f.lanewise(member, [...]known.Evaluator{callee.Eval, callee.Second}[i], args...)
	})
}

// reduce combines in order a starting value, if there is one, and the lanes of the last argument.
func (f Folder) reduce(step known.Evaluator, t types.Type, args []value.Value) constant.Constant {
	vector := args[len(args)-1]
	n := irx.Lanes(vector.Type())
	if n == 0 || n > maxLanes {
		return nil
	}
	result := element(args[0], 0)
	next := 2 - len(args)
	for ; next < n && result != nil; next++ {
		lane := element(vector, next)
		if lane == nil {
			return nil
		}
		result = f.lanewise(t, step, result, lane)
	}
	return result
}
