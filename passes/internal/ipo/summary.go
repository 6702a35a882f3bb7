package ipo

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// summary is what the inliner needs of a callee. It is worked out once.
type summary struct {
	// obstacle says why no call of it can be inlined, or is empty.
	obstacle string
	blocks   []*edit.Block // in reverse postorder
	cost     int           // of all its instructions
	stack    int64         // the bytes of its variables
	padType  types.Type    // of its landing pads, or nil

	isForced, isForbidden, isHinted, isCold bool
	hasCycle, isReducible                   bool
	needsPersonality, mayThrow              bool
}

func summarize(f *edit.Func) *summary {
	s := &summary{blocks: cfg.OrderOf(f).Blocks, isReducible: cfg.IsReducible(f)}
	for attr := range irx.Attrs(f.IR.FuncAttrs) {
		switch attr.Name {
		case "alwaysinline":
			s.isForced = true
		case "noinline", "optnone":
			s.isForbidden = true
		case "inlinehint":
			s.isHinted = true
		case "cold":
			s.isCold = true
		case "naked", "presplitcoroutine", "coroutine.presplit", "returns_twice", "aarch64_new_za", "aarch64_new_zt0":
			s.obstacle = "it is " + attr.Name
		}
	}
	if irx.IsInterposable(f.Module.IR, f.IR) {
		s.obstacle = "the linker may replace it"
	}
	for _, b := range s.blocks {
		s.hasCycle = s.hasCycle || cfg.OrderOf(f).IsHeader(b)
		if b.IsAddressTaken() {
			s.obstacle = "the address of one of its blocks is taken"
		}
		for i := range b.Insts() {
			s.cost += partial.Cost(i)
			switch i.Op() {
			case op.Alloca:
				s.stack += sizeOf(i)
			case op.LandingPad:
				s.padType = i.Type()
			}
			s.obstacle = cmp.Or(s.obstacle, obstacleIn(i))
			s.needsPersonality = s.needsPersonality || i.Op() == op.LandingPad || i.Op() == op.Resume
			// Even a cleanup that never resumes runs only if a handler is found further out.
			s.mayThrow = s.mayThrow || i.Op() == op.Resume || i.Op() == op.Invoke || mayThrow(i)
		}
	}
	return s
}

// sizeOf estimates the bytes of a fixed alloca. It stops short of what could overflow a sum.
func sizeOf(alloca *edit.Inst) int64 {
	size := min(alloca.Func().Module.Target.AllocSize(alloca.ElemType()), math.MaxInt32)
	if alloca.NumOperands() > 0 {
		count, _ := irx.IndexOf(alloca.Operand(0), math.MaxInt32)
		size *= int64(count)
	}
	return min(size, math.MaxInt32)
}

func mayThrow(i *edit.Inst) bool {
	if i.Op() != op.Call || !i.Effects().Any(known.Unwinds) {
		return false
	}
	_, isUnwindingAsm := i.Callee().(*irx.UnwindingAsm)
	return isUnwindingAsm || irx.AsmOf(i.Callee()) == nil && !partial.IsIntrinsic(i)
}

// tiedToFrame lists the intrinsics that mean something else in another function.
var tiedToFrame = []string{
	"llvm.va_start", "llvm.localescape", "llvm.icall.branch.funnel", "llvm.experimental.convergence.",
	"llvm.experimental.deoptimize", "llvm.coro.", "llvm.eh.sjlj.", "llvm.gcroot",
	// These may throw, and are not simply invoked.
	"llvm.experimental.gc.statepoint", "llvm.experimental.patchpoint",
}

// obstacleIn says why an instruction cannot move to another function, if it cannot.
func obstacleIn(i *edit.Inst) string {
	switch {
	case i.Op() == op.Alloca && (!i.IsFixedAlloca() || i.Block() != i.Func().Entry()):
		return "it allocates stack as it runs"
	case i.Op() == op.IndirectBr || i.Op() == op.CallBr || i.Op().IsPad() && i.Op() != op.LandingPad:
		return "it has a " + i.Op().String()
	case !i.Op().IsCall() || i.Known() != nil:
		return ""
	case i.Direct() == i.Func().IR:
		return "it calls itself"
	case i.IsMustTail() || i.CallHasAttr("returns_twice") || i.IsNoDuplicate():
		return "it makes a call that is tied to its place"
	case partial.IsIntrinsic(i):
		name := i.Callee().(*ir.Func).GlobalName
		if slices.ContainsFunc(tiedToFrame, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return "it calls " + name
		}
	}
	return ""
}
