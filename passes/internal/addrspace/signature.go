package addrspace

import (
	"fmt"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// stackBound lists the attributes with which the calling convention ties a pointer to the stack.
var stackBound = []string{"byval", "inalloca", "preallocated", "swifterror"}

// takesAnySpace reports whether p is a generic pointer whose memory the calling convention does not choose.
func (s spaces) takesAnySpace(f *edit.Func, p *edit.Param) bool {
	has := func(name string) bool { return irx.HasAttr(p.IR.Attrs, name) }
	isLaunchRecord := has("byref") && f.Module.Target.HasKernelConvention(f.IR)
	return s.isGeneric(p.Type()) && !slices.ContainsFunc(stackBound, has) && !isLaunchRecord
}

// leadsToMemory reports whether the attributes of a parameter or result promise that.
func leadsToMemory[A fmt.Stringer](attrs []A) bool {
	return irx.HasAttr(attrs, "dereferenceable") || irx.HasAttr(attrs, "sret") || irx.HasAttr(attrs, "byref")
}

// fixedType says why neither a function nor a copy of it can have another type, or returns "".
func fixedType(node *callgraph.Node, wholeProgram bool) string {
	switch {
	case node.IR.Sig.Variadic:
		return "it is variadic"
	case node.Module.Target.HasKernelConvention(node.IR):
		return "it is a kernel"
	case node.IsReplaceable() && !wholeProgram:
		return "the linker may replace it"
	case node.HasAttr("naked") || node.HasAttr("optnone") && !wholeProgram:
		return "it is marked optnone or naked"
	}
	for b := range node.Blocks() {
		if last := b.Terminator().Prev(); last != nil &&
			(last.IsMustTail() || last.Prev() != nil && last.Prev().IsMustTail()) {
			return "it makes a musttail call"
		}
	}
	return ""
}

// isRedirectable reports whether a call may be given a callee of another type.
func isRedirectable(call *edit.Inst, wholeProgram bool) bool {
	return call.Op() == op.Call && !call.IsMustTail() && (wholeProgram || !call.Func().HasAttr("optnone")) &&
		call.CallingConv() == call.Direct().CallingConv
}

// fixedInPlace says why the type of a function and of all its calls cannot change, or returns "".
func fixedInPlace(node *callgraph.Node, wholeProgram bool) string {
	switch {
	case node.AddressTaken:
		return "its address is taken"
	case node.HasUnseenCallers(wholeProgram):
		return "it may be called from outside; see -whole-program"
	case slices.ContainsFunc(node.Callers, func(call *edit.Inst) bool { return !isRedirectable(call, wholeProgram) }):
		return "one of its calls must stay as it is"
	}
	return fixedType(node, wholeProgram)
}

// spaceOfParam returns the space that a parameter of f can move to, if its arguments have some origin.
func (s spaces) spaceOfParam(f *edit.Func, passed origin) (types.AddrSpace, bool) {
	space, ok := s.named(passed)
	return space, ok && f.Module.Target.CanMakeGeneric(f.IR, space)
}

// narrowParam moves a parameter to a space. The body gets it back as a generic pointer.
func (s spaces) narrowParam(f *edit.Func, p *edit.Param, space types.AddrSpace) {
	f.SetParamType(p, irx.WithSpace(p.Type(), space), s.spaceBound(space, leadsToMemory(p.IR.Attrs))...)
	p.ReplaceUses(s.toGeneric(afterDef(f, p), p))
	allowCast(f, space)
}

// allowCast drops the attributes that deny that f has a cast from a space to the generic one.
func allowCast(f *edit.Func, from types.AddrSpace) {
	if denied := f.Module.Target.DeniedByCast(from); slices.ContainsFunc(denied, f.HasAttr) {
		f.RemoveAttrs(denied...)
	}
}

// narrowResult moves the result of f to the space that all its returns lie in.
func (s spaces) narrowResult(f *edit.Func, space types.AddrSpace) {
	f.SetResultType(irx.WithSpace(f.IR.Sig.RetType, space), s.spaceBound(space, leadsToMemory(f.IR.ReturnAttrs))...)
	for _, p := range f.Params {
		f.SetParamType(p, p.Type(), "returned")
	}
	for _, ret := range f.Find(op.Ret) {
		s.moveOperand(ret.Use(0), space)
	}
}

// redirect makes a call call a function that differs in the spaces of its pointers.
func (s spaces) redirect(call *edit.Inst, callee *edit.Func) {
	for n, p := range callee.Params {
		if space, _ := irx.Space(p.Type()); !irx.Equal(call.Operand(n).Type(), p.Type()) {
			s.moveOperand(call.Use(n), space)
			call.DropArgAttrs(n, s.spaceBound(space, leadsToMemory(p.IR.Attrs))...)
		}
	}
	sameResult := irx.Equal(call.Type(), callee.IR.Sig.RetType)
	call.SetCallee(callee.IR)
	if sameResult {
		return
	}
	space, _ := irx.Space(call.Type())
	call.DropResultAttrs(s.spaceBound(space, leadsToMemory(callee.IR.ReturnAttrs))...)
	for n := range callee.Params {
		call.DropArgAttrs(n, "returned")
	}
	if call.NumUses() > 0 {
		call.ReplaceUses(s.toGeneric(edit.After(call), call))
	}
}

// moveOperand is inSpace for an operand of a call or return. It erases the cast that this leaves unused.
func (s spaces) moveOperand(use *edit.Use, space types.AddrSpace) {
	generic := use.Value()
	use.Set(s.inSpace(edit.Before(use.User()), generic, space))
	if cast := edit.As(generic, op.AddrSpaceCast); cast != nil && cast.NumUses() == 0 {
		s.eraseCast(cast)
	}
}
