package combine

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/pun"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var callRules = []*pass.Rule{callDirectly, lowerExpect, eraseMarker, objectSize, reflectOnTarget, callLibrary}

var callDirectly = &pass.Rule{
	Name:     "call-directly",
	Identity: "call (bitcast f)(p) => call f(bitcast p)",
	When:     "The two types differ only in what their pointers point to, and no attribute names such a type.",
	On:       []op.Code{op.Call, op.Invoke},
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		callee, ok := address.Source(i.Callee()).(*ir.Func)
		if !ok || irx.IsOpaque(callee.Typ) || !fitsByCasts(i, callee) {
			return false
		}
		for n, t := range callee.Sig.Params {
			i.SetOperand(n, edit.Before(i).BitCast(i.Operand(n), t))
		}
		i.SetCallee(callee)
		return true
	},
}

func fitsByCasts(call *edit.Inst, callee *ir.Func) bool {
	stated, ok := call.Callee().Type().(*types.PointerType).ElemType.(*types.FuncType)
	sig := callee.Sig
	if !ok || stated.Variadic || sig.Variadic || call.NumArgs() != len(sig.Params) ||
		!irx.Equal(call.Type(), sig.RetType) ||
		call.CallingConv() != callee.CallingConv || call.IsMustTail() {
		return false
	}
	namesType := func(attrs []ir.ParamAttribute) bool {
		return slices.ContainsFunc(attrs, func(a ir.ParamAttribute) bool { return irx.AttrOf(a).Type != nil })
	}
	site := call.Site()
	for n, t := range sig.Params {
		arg, attrs := site.Arg(n)
		isCast := types.IsPointer(t) && irx.CanCast(op.BitCast, arg.Type(), t)
		if !irx.Equal(arg.Type(), t) && (!isCast || namesType(attrs) || namesType(callee.Params[n].Attrs)) {
			return false
		}
	}
	return true
}

var lowerExpect = &pass.Rule{
	Name:     "lower-expect",
	Identity: "llvm.expect(x, C) => x, with weights on the branch",
	On:       []op.Code{op.Call},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if name := intrinsicName(i); !strings.HasPrefix(name, "expect.") || i.NumArgs() < 2 {
			return nil
		}
		cond := i
		outcome := i.Operand(1)
		if compare := i.SoleUser(); compare != nil && compare.Op() == op.ICmp && compare.Operand(0) == edit.Value(i) {
			cond = compare
			outcome = foldedWith(compare, outcome)
		}
		if branch := cond.SoleUser(); branch != nil && branch.Op() == op.CondBr && i.NumArgs() == 2 {
			if likely, ok := irx.IntOf(outcome); ok {
				weights := []metadata.Field{irx.I32(2000), irx.I32(1)} // LLVM's
				if likely.IsZero() {
					slices.Reverse(weights)
				}
				branch.SetAttachment("prof", irx.Tuple(&metadata.String{Value: "branch_weights"}, weights[0], weights[1]))
			}
		}
		return i.Operand(0)
	},
}

// intrinsicName returns what follows "llvm." in the name of what a plain call calls, or "".
func intrinsicName(call *edit.Inst) string {
	callee, ok := call.Callee().(*ir.Func)
	if !ok || !strings.HasPrefix(callee.GlobalName, "llvm.") || call.Direct() == nil {
		return ""
	}
	return callee.GlobalName[len("llvm."):]
}

var eraseMarker = &pass.Rule{
	Name:     "erase-marker",
	Identity: "llvm.assume(true) => nothing; lifetime.start(p), lifetime.end(p) => nothing",
	When:     "The assumption has no operand bundle. The two markers are neighbours.",
	On:       []op.Code{op.Call},
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		switch row := i.Known(); {
		case row == known.Assume && irx.IsOne(i.Operand(0)) && !i.HasBundles():
		case row == known.LifetimeEnd && i.Prev() != nil && i.Prev().Known() == known.LifetimeStart &&
			slices.EqualFunc(i.Args(), i.Prev().Args(), irx.Same):
			i.Prev().Erase()
		default:
			return false
		}
		i.Erase()
		return true
	},
}

var objectSize = &pass.Rule{
	Name:     "object-size",
	Identity: "llvm.objectsize(&variable[C]) => bytes left",
	On:       []op.Code{op.Call},
	Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
		if i.KnownAndFitting() != known.ObjectSize {
			return nil
		}
		return bytesLeft(i)
	},
}

var lowerQueriesPass = &pass.Pass{
	Name: "lower-constant-intrinsics",
	Doc: "Answers the calls of llvm.is.constant and llvm.objectsize that are left once nothing more will be inlined. " +
		"instcombine answers only those whose answer cannot improve.",
	Rules: []*pass.Rule{{
		Name:     "give-up-query",
		Identity: "llvm.is.constant(x) => false; llvm.objectsize(p) => unknown",
		On:       []op.Code{op.Call},
		Rewrite: func(_ *pass.Context, i *edit.Inst) edit.Value {
			switch i.KnownAndFitting() {
			case known.IsConstant:
				return cmp.Or(simplify.Inst(i), edit.Value(irx.Bool(false)))
			case known.ObjectSize:
				return cmp.Or(bytesLeft(i), unknownSize(i))
			}
			return nil
		},
	}},
}

// bytesLeft returns the result of llvm.objectsize if the object is known, and otherwise nil.
func bytesLeft(query *edit.Inst) edit.Value {
	f := query.Func()
	pointer := query.Operand(0)
	if space, _ := irx.Space(pointer.Type()); irx.IsZero(pointer) && space == 0 && !f.HasAttr("null_pointer_is_valid") {
		if nullIsUnknown := query.NumArgs() > 2 && !irx.IsZero(query.Operand(2)); !nullIsUnknown {
			return irx.Zero(query.Type())
		}
	}
	base, offset := address.Fixed(f, pointer)
	size := sizeOf(f, base)
	if size == 0 || offset < 0 || offset > size || arith.Sint(64, size-offset).Len() > irx.ScalarBits(query.Type()) {
		return nil
	}
	return irx.Int(query.Type(), size-offset)
}

func unknownSize(query *edit.Inst) edit.Value {
	if wantsLeast := irx.IsOne(query.Operand(1)); wantsLeast {
		return irx.Zero(query.Type())
	}
	return irx.Int(query.Type(), -1)
}

// sizeOf returns the whole size of a variable, or 0.
func sizeOf(f *edit.Func, base edit.Value) int64 {
	if global, ok := base.(*ir.Global); ok && global.Init != nil && !irx.IsInterposable(f.Module.IR, global) {
		return f.Module.Target.AllocSize(global.ContentType)
	}
	if alloca := edit.As(base, op.Alloca); alloca != nil && alloca.NumOperands() == 0 {
		return f.Module.Target.AllocSize(alloca.ElemType())
	}
	return 0
}

var reflectOnTarget = &pass.Rule{
	Name:     "reflect-on-target",
	Identity: `__nvvm_reflect("__CUDA_ARCH") => 800`,
	When:     "The target is NVIDIA's, and the function names its processor or the module has a flag for the setting.",
	On:       []op.Code{op.Call},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		callee, ok := i.Callee().(*ir.Func)
		if !ok || callee.GlobalName != "__nvvm_reflect" && callee.GlobalName != "llvm.nvvm.reflect" ||
			len(callee.Blocks) > 0 ||
			i.NumArgs() != 1 || !types.IsInt(i.Type()) {
			return nil
		}
		question := i.Operand(0)
		if conversion := edit.As(question, op.Call); conversion != nil &&
			strings.HasPrefix(intrinsicName(conversion), "nvvm.ptr.") {
			question = conversion.Operand(0)
		}
		text, ok := simplify.String(i.Func(), question)
		if !ok {
			return nil
		}
		if value, ok := c.Target.Reflect(i.Func().Module.IR, i.Func().IR, text); ok {
			return irx.Int(i.Type(), value)
		}
		return nil
	},
}

var callLibrary = &pass.Rule{
	Name:     "call-library",
	Identity: `strlen("abc") => 3; abs(x) => x < 0 ? -x : x; memcpy => llvm.memcpy; llvm.pow(x, 2.0) => x * x`,
	When:     "The name means the function of the C library, and a copy or fill has a constant size.",
	On:       []op.Code{op.Call},
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		if i.Known() == known.Pow && i.KnownAndPlain() != nil && match.Is(i.Operand(1), two) {
			x := steadyArg(c, i)
			if x == nil {
				return nil
			}
			return edit.Before(i).With(i.Flags()).Binary(op.FMul, x, x)
		}
		if row := i.Library(); row != nil && i.NumArgs() > 0 && !i.IsMustTail() {
			return libraryResult(c, i, row)
		}
		return nil
	},
}

var two = match.FloatIs(2)

// steadyArg returns the first argument of a call in a form that all its uses see alike, or nil.
func steadyArg(c *pass.Context, call *edit.Inst) edit.Value {
	isSteady := call.ArgHasAttr(0, "noundef") || bits.IsNeverUndef(call.Operand(0))
	if !c.CanTame(isSteady) {
		return nil
	}
	return c.Tame(edit.Before(call), call.Operand(0), isSteady)
}

func libraryResult(c *pass.Context, i *edit.Inst, row *known.Func) edit.Value {
	x := i.Operand(0)
	b := edit.Before(i)
	size, isFixed := irx.IndexOf(i.Operand(i.NumArgs()-1), math.MaxInt32)
	switch row.Name {
	case "strlen":
		if text, ok := simplify.String(i.Func(), x); ok && types.IsInt(i.Type()) {
			return irx.Int(i.Type(), int64(len(text)))
		}
	case "abs", "labs", "llabs":
		if i.NumArgs() != 1 || !types.IsInt(i.Type()) || !irx.Equal(x.Type(), i.Type()) {
			return nil
		}
		x = steadyArg(c, i)
		if x != nil {
			return b.Select(b.Compare(op.SLT, x, irx.Zero(x.Type())), b.With(op.NSW).Neg(x), x)
		}
	case "memcpy":
		if isFixed && irx.Equal(x.Type(), i.Type()) {
			pun.Copy(b, x, i.Operand(1), int64(size), 1, 1)
			return x
		}
	case "memset":
		if isFixed && irx.Equal(x.Type(), i.Type()) {
			pun.Fill(b, x, b.Cast(op.Trunc, i.Operand(1), types.I8), i.Operand(2), 1)
			return x
		}
	}
	return nil
}
