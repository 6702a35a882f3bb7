package verify

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

func isInts(t types.Type) bool     { return types.IsInt(irx.Scalar(t)) }
func isFloats(t types.Type) bool   { return types.IsFloat(irx.Scalar(t)) }
func isPointers(t types.Type) bool { return types.IsPointer(irx.Scalar(t)) }

// instruction checks the types of the instruction in v.view.
func (v *verifier) instruction(inst irx.Inst) {
	view := &v.view
	operands := v.operands
	if view.Flags != 0 {
		v.require(view.Op.Flags().Has(view.Flags), "this instruction cannot carry these flags")
		v.require(view.Flags&op.Fast == 0 || view.Op == op.FCmp || irx.TakesFastMath(view.Type),
			"fast-math flags need a floating-point result")
	}
	switch i := inst.(type) {
	case *ir.InstGetElementPtr:
		v.computation(op.GEP, view.Type, operands, i.ElemType, nil)
	case *ir.InstExtractValue:
		v.computation(op.ExtractValue, view.Type, operands, nil, i.Indices)
	case *ir.InstInsertValue:
		v.computation(op.InsertValue, view.Type, operands, nil, i.Indices)
	case *ir.InstLoad:
		v.access(i.Src, i.ElemType, i.Atomic, i.Align)
		v.require(i.Ordering != enum.AtomicOrderingRelease && i.Ordering != enum.AtomicOrderingAcquireRelease,
			"a load cannot release")
		v.loadMetadata(i)
	case *ir.InstStore:
		v.access(i.Dst, i.Src.Type(), i.Atomic, i.Align)
		v.require(i.Ordering != enum.AtomicOrderingAcquire && i.Ordering != enum.AtomicOrderingAcquireRelease,
			"a store cannot acquire")
	case *ir.InstCmpXchg:
		v.access(i.Ptr, i.New.Type(), true, 1)
		v.requireType("the expected value", i.Cmp.Type(), i.New.Type())
	case *ir.InstAtomicRMW:
		v.access(i.Dst, i.X.Type(), true, 1)
		v.require(i.Op == enum.AtomicOpXChg || (syntax.AtomicOpName(i.Op)[0] == 'f') == isFloats(i.Typ),
			"this atomic operation does not suit its operand")
	case *ir.InstAlloca:
		v.pointee(i.Typ, i.ElemType)
		v.require(isSized(i.ElemType), "an alloca needs a type with a size")
		v.require(i.NElems == nil || types.IsInt(i.NElems.Type()), "the count of an alloca is an integer")
	default:
		if view.Op.IsPure() {
			v.computation(view.Op, view.Type, operands, nil, nil)
		} else if site, ok := irx.SiteOf(inst); ok {
			v.call(site)
		} else {
			v.control()
		}
	}
}

func isSized(t types.Type) bool {
	switch t := t.(type) {
	case *types.StructType:
		return !t.Opaque
	case *types.ArrayType:
		return isSized(t.ElemType)
	case *types.VoidType, *types.FuncType, *types.LabelType, *types.MetadataType, *types.TokenType:
		return false
	}
	return true
}

// pointee checks that a typed pointer points to t.
func (v *verifier) pointee(pointer, t types.Type) {
	if !irx.IsOpaque(pointer) {
		v.requireType("what the address points to", irx.Scalar(pointer).(*types.PointerType).ElemType, t)
	}
}

func (v *verifier) access(address value.Value, t types.Type, atomic bool, align ir.Align) {
	v.require(types.IsPointer(address.Type()), "the address must be a pointer")
	v.pointee(address.Type(), t)
	v.require(isSized(t), "memory is accessed with a type that has no size")
	v.require(align&(align-1) == 0, "an alignment is a power of two")
	v.require(!atomic || align != 0 && !irx.IsAggregate(t),
		"an atomic access needs an alignment, and a type that is not an aggregate")
}

func (v *verifier) loadMetadata(load *ir.InstLoad) {
	for _, attachment := range load.Metadata {
		switch attachment.Name {
		case "range":
			for _, bound := range irx.Items(attachment.Node) {
				c := irx.ValueIn(bound)
				v.require(c != nil && irx.Equal(c.Type(), irx.Scalar(load.ElemType)),
					"the bounds of !range must have the type of the load")
			}
		case "nonnull", "align", "dereferenceable", "dereferenceable_or_null":
			v.require(types.IsPointer(load.ElemType), "this metadata is for loads of pointers")
		}
	}
}

// computation checks an instruction or constant expression that only computes.
func (v *verifier) computation(
	code op.Code, result types.Type, operands []value.Value, elem types.Type, indices []uint64,
) {
	if code == op.Phi || code == op.Freeze || code == op.FNeg || code.IsBinary() {
		for _, operand := range operands {
			v.requireType("an operand", operand.Type(), result)
		}
		if code.IsIntBinary() && !isInts(result) || (code.IsFloatBinary() || code == op.FNeg) && !isFloats(result) {
			v.fail("%s does not work on %s", code, irx.TypeString(result))
		}
		return
	}
	switch t := operands[0].Type(); code {
	case op.ICmp, op.FCmp:
		v.requireType("the second operand", operands[1].Type(), t)
		v.require(irx.SameShape(result, t), "a comparison gives an i1 for each lane")
		if isFloats(t) != (code == op.FCmp) || !isFloats(t) && !isInts(t) && !isPointers(t) {
			v.fail("%s does not work on %s", code, irx.TypeString(t))
		}
	case op.Select:
		v.requireType("an arm", operands[1].Type(), result)
		v.requireType("an arm", operands[2].Type(), result)
		v.require(irx.IsInt(irx.Scalar(t), 1) && (!types.IsVector(t) || irx.SameShape(t, result)),
			"the condition must be an i1, or one for each lane")
	case op.GEP:
		want, ok := irx.GEPType(elem, t, operands[1:])
		v.require(ok && (len(operands) == 1 || isSized(elem)), "the indices do not fit the type")
		v.pointee(t, elem)
		v.requireType("the result", result, want)
	case op.ExtractValue, op.InsertValue:
		member, ok := irx.MemberAt(t, indices)
		v.require(ok, "the aggregate has no such member")
		if code == op.InsertValue {
			v.requireType("the aggregate", t, result)
			result = operands[1].Type()
		}
		v.requireType("the member", result, member)
	case op.ExtractElement, op.InsertElement, op.ShuffleVector:
		v.require(types.IsVector(t), "the first operand must be a vector")
		v.vectorOperation(code, result, operands)
	default:
		if !irx.CanCast(code, t, result) {
			v.fail("%s cannot turn %s into %s", code, irx.TypeString(t), irx.TypeString(result))
		}
	}
}

func (v *verifier) vectorOperation(code op.Code, result types.Type, operands []value.Value) {
	t := operands[0].Type()
	last := operands[len(operands)-1]
	v.requireType("a lane of the result", irx.Scalar(result), irx.Scalar(t))
	switch code {
	case op.InsertElement:
		v.requireType("the new element", operands[1].Type(), irx.Scalar(t))
		v.requireType("the vector", t, result)
	case op.ShuffleVector:
		v.requireType("the second vector", operands[1].Type(), t)
		v.require(irx.IsInt(irx.Scalar(last.Type()), 32) && irx.SameShape(last.Type(), result),
			"the mask must have one i32 for each lane of the result")
		v.maskLane(irx.Uniform(last), 2*irx.Lanes(t))
		return
	}
	v.require(types.IsInt(last.Type()), "the index must be an integer")
}

func (v *verifier) maskLane(mask value.Value, limit int) {
	if lanes, ok := mask.(*constant.Vector); ok {
		for _, lane := range lanes.Elems {
			v.maskLane(lane, limit)
		}
		return
	}
	_, inRange := irx.IndexOf(mask, max(limit, 1))
	v.require(inRange || irx.IsUndef(mask), "the mask must be constant, and select lanes that exist")
}

func (v *verifier) control() {
	operands := v.operands
	switch v.view.Op {
	case op.Ret:
		var t types.Type = types.Void
		if len(operands) > 0 {
			t = operands[0].Type()
		}
		v.requireType("the returned value", t, v.fn.Sig.RetType)
	case op.CondBr:
		v.requireType("the condition", operands[0].Type(), types.I1)
	case op.Switch:
		v.require(types.IsInt(operands[0].Type()), "a switch needs an integer")
		seen := make(map[string]bool, len(operands))
		for _, operand := range operands[1:] {
			v.requireType("a case", operand.Type(), operands[0].Type())
			c, ok := irx.IntOf(operand)
			v.require(ok && !seen[c.String()], "the cases must be distinct integer constants")
			seen[c.String()] = true
		}
	case op.IndirectBr:
		v.require(types.IsPointer(operands[0].Type()), "an indirect branch needs a pointer")
	case op.LandingPad, op.CatchPad, op.CleanupPad, op.CatchSwitch, op.Resume:
		v.require(v.fn.Personality != nil, "a function that handles exceptions needs a personality")
	}
}

func (v *verifier) call(site irx.Site) {
	pointer, ok := (*site.Callee).Type().(*types.PointerType)
	v.require(ok, "the callee must be a pointer")
	if !irx.IsOpaque(pointer) {
		sig, ok := pointer.ElemType.(*types.FuncType)
		v.require(ok && site.Fits(sig), "the call does not fit the type of the callee")
	}
	attributes(v, *site.ReturnAttrs, *site.Result)
	for i := range *site.Args {
		arg, attrs := site.Arg(i)
		attributes(v, attrs, arg.Type())
	}
	callee, ok := (*site.Callee).(*ir.Func)
	if !ok || !strings.HasPrefix(callee.GlobalName, "llvm.") || known.IsGenX(callee.GlobalName) {
		return
	}
	if !site.Fits(callee.Sig) {
		v.fail("the call does not fit the type of %s, %s", callee.Ident(), irx.TypeString(callee.Sig))
	}
	for i, param := range callee.Params {
		v.require(irx.IsConstant(v.operands[i]) || !irx.HasAttr(param.Attrs,
			"immarg"), "an immarg argument must be a constant")
	}
	if len(callee.Params) == 1 && strings.HasPrefix(callee.GlobalName, "llvm.lifetime.") {
		_, isAlloca := v.operands[0].(*ir.InstAlloca)
		v.require(isAlloca || irx.IsPoison(v.operands[0]), "a lifetime marker needs an alloca")
	}
}
