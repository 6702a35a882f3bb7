package addrspace

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// call is visit for a call.
func (t *tracer) call(call *edit.Inst) {
	f := call.Func()
	row := call.KnownAndFitting()
	callee := t.graph.Callee(call)
	switch {
	case callee != nil && isTransparent(callee) && !call.HasBundles():
		t.callBody(call, callee.Func)
	case row.IsLifetime() || row == known.Assume || row.TestedMemory() != "":
	case row == known.MemSet || row == known.MemSetInline:
		t.write(t.operand(call, 0), 0, sizeOf(call), factOfBits(call.Operand(1)))
	case row.IsTransfer():
		t.copyBytes(call, t.operand(call, 0), t.operand(call, 1), sizeOf(call))
	case row == known.PtrMask:
		masked := t.offset(t.operand(call, 0), 0, steps{stride: 1})
		if masked.origin&onChip&^t.bounded != 0 && !isSlight(op.And, call.Operand(1)) {
			masked.origin |= anywhere // it may have lost the bits that name its memory
		}
		t.raiseAll(f, call, masked)
	case row.IsSpaceQuery():
		t.raiseAll(f, call, t.operand(call, 0))
	case t.forkedBy(call) != nil:
		t.fork(call)
	case callee == nil && call.Direct() != nil && known.KeepsNoPointer(call.Direct().GlobalName) &&
		!mayHoldPointer(call.Type()) && !passesFunction(call):
		for n := range call.NumArgs() {
			if types.IsPointer(call.Operand(n).Type()) {
				t.write(t.operand(call, n), 0, 0, foreign)
			}
		}
		t.raiseAll(f, call, foreign)
	default:
		t.callOpaque(call)
	}
}

// isTransparent reports whether the instructions of a function show all that it does with its arguments.
func isTransparent(f *callgraph.Node) bool {
	return !f.IsReplaceable() && !f.IR.Sig.Variadic && !f.HasAttr("naked")
}

// passesFunction reports whether a call names a function for its callee to call.
func passesFunction(call *edit.Inst) bool {
	for n := range call.NumArgs() {
		if isFunction(call.Operand(n)) {
			return true
		}
	}
	return false
}

// isFunction reports whether a value is a function, or a constant cast of one.
func isFunction(v edit.Value) bool {
	for irx.IsConstant(v) && address.Source(v) != nil {
		v = address.Source(v)
	}
	_, ok := v.(*ir.Func)
	return ok
}

// sizeOf returns the length of a memcpy or its like, or 0 if that is not known.
func sizeOf(transfer *edit.Inst) int64 {
	size, _ := irx.IndexOf(transfer.Operand(2), 1<<30)
	return int64(size)
}

func (t *tracer) callBody(call *edit.Inst, callee *edit.Func) {
	fr := t.enter(callee)
	if key := (reading{reader: call}); !t.readings[key] {
		t.readings[key] = true
		fr.callers = append(fr.callers, call)
	}
	for n, p := range callee.Params {
		if !call.ArgHasAttr(n, "byval") {
			t.flow(call.Func(), call.Operand(n), callee, p, 0)
			continue
		}
		// The copy shares the cells of the original.
		original := t.operand(call, n)
		t.raiseAll(callee, p, fact{origin: anywhere, untracked: original.untracked, places: original.places})
	}
	for n, result := range fr.result {
		t.raise(call.Func(), call, n, result)
	}
}

func (t *tracer) returns(f *edit.Func, v edit.Value) {
	fr := t.frames[f]
	if fr.isOpen || len(fr.result) == 0 {
		t.escapeValue(f, v)
	}
	grew := false
	for n := range fr.result {
		grew = t.join(&fr.result[n], t.factOf(f, v, n)) || grew
	}
	if grew {
		for _, call := range fr.callers {
			t.push(call)
		}
	}
}

// callOpaque is for a function whose body the tracer does not follow.
func (t *tracer) callOpaque(call *edit.Inst) {
	f := call.Func()
	if t.mayMakePointers(call) {
		t.runUnknown()
	}
	if callee := t.graph.Callee(call); callee != nil {
		t.open(callee.Func)
	}
	for n := range call.NumOperands() - 1 {
		arg := call.Operand(n)
		if types.IsPointer(irx.Scalar(arg.Type())) && (isAccessed(call.Use(n)) || !alias.Captures(call, n)) {
			t.exposeAll(t.operand(call, n))
		} else {
			t.escapeValue(f, arg)
		}
	}
	result := foreign
	if irx.AsmOf(call.Callee()) == nil {
		result.origin = anywhere
	}
	t.raiseAll(f, call, result)
}

// mayMakePointers reports whether a call may hand on the bits of a generic pointer that it was not given.
func (p *program) mayMakePointers(call *edit.Inst) bool {
	if asm := irx.AsmOf(call.Callee()); asm != nil {
		return p.target.Family.AsmMayCast(asm.Asm)
	}
	callee := call.Direct()
	if callee != nil && (call.Known() != nil || strings.HasPrefix(callee.GlobalName, "llvm.")) {
		return passesFunction(call)
	}
	result := call.Type()
	mayReturnOne := !types.IsVoid(result) && !types.IsFloat(irx.Scalar(result))
	return callee == nil || call.Effects().Any(known.Writes) || mayReturnOne
}

// forkedBy returns the body of the parallel region that a call of OpenMP's runtime starts, or nil.
func (p *program) forkedBy(call *edit.Inst) *callgraph.Node {
	callee := call.Direct()
	if callee == nil || !known.IsFork(callee.GlobalName) || p.graph.Node(callee) != nil ||
		call.NumArgs() <= known.ForkCaptures {
		return nil
	}
	raw, _ := call.Operand(known.ForkBody).(*ir.Func)
	body := p.graph.Node(raw)
	if body == nil || !body.IsInternal() || !irx.IsZero(call.Operand(known.ForkWrapper)) ||
		!p.isGeneric(call.Operand(known.ForkCaptures).Type()) ||
		slices.ContainsFunc(body.Params, func(param *edit.Param) bool { return irx.IsAggregate(param.Type()) }) {
		return nil
	}
	return body
}

func (t *tracer) fork(call *edit.Inst) {
	const threadIDs = 2
	body := t.forkedBy(call).Func
	t.enter(body)
	captures := t.operand(call, known.ForkCaptures)
	size := t.target.StoreSize(call.Operand(known.ForkCaptures).Type())
	for n, p := range body.Params {
		passed := fact{origin: in(target.Private) | anywhere, untracked: true}
		if n >= threadIDs {
			passed = t.read(call, captures, int64(n-threadIDs)*size, size)
		}
		if t.leavesOf(p.Type()) == nil && n >= threadIDs {
			t.escape(passed)
		}
		t.raiseAll(body, p, passed)
	}
}
