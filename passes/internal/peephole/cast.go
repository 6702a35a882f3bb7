package peephole

import (
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

// phiOfSources builds a phi that does the work of a cast of a phi, from the source
// of each entry. It returns nil if an entry has none.
func phiOfSources(cast, phi *edit.Inst, sourceOf func(edit.Value) edit.Value) *edit.Inst {
	var sources []edit.Value
	for _, incoming := range phi.Operands() {
		source := sourceOf(incoming)
		if source == nil || source == edit.Value(phi) { // an idle cast may feed its own phi
			return nil
		}
		sources = append(sources, source)
	}
	merged := phi.Block().NewPhi(cast.Type())
	merged.SetAttachment("dbg", cast.DebugLoc())
	for n, from := range phi.Targets() {
		merged.AddIncoming(sources[n], from)
	}
	return merged
}

var truncatePhi = &pass.Rule{
	Name:     "truncate-phi",
	Identity: "fptrunc (phi (fpext x, fpext y)) => phi (x, y)",
	When:     "x and y have the type of the result. Other users of the wide phi get an fpext of the new one.",
	Relaxed:  ignoresFlush,
	On:       on(op.FPTrunc),
	Apply: func(c *pass.Context, trunc *edit.Inst) bool {
		wide := edit.As(trunc.Operand(0), op.Phi)
		if wide == nil || !keepsSubnormals(c, trunc) || edit.AfterDef(wide.Func(), wide) == nil {
			return false
		}
		narrow := phiOfSources(trunc, wide, func(v edit.Value) edit.Value { return castFrom(v, trunc.Type(), op.FPExt) })
		if narrow == nil {
			return false
		}
		trunc.Replace(narrow)
		if wide.NumUses() > 0 {
			wide.ReplaceUses(edit.After(wide).Cast(op.FPExt, narrow, wide.Type()))
		}
		wide.Erase()
		return true
	},
}

// beforeBitcast returns the value of the type that a bitcast gives of which v is a bitcast, or nil.
func beforeBitcast(cast *edit.Inst, v edit.Value) edit.Value {
	if c := cast.Func().Folder().Cast(op.BitCast, 0, v, cast.Type()); c != nil {
		return c
	}
	if c, ok := v.(constant.Constant); ok && isScalar(irx.Scalar(cast.Type())) {
		if irx.Equal(c.Type(), cast.Type()) {
			return c
		}
		return irx.Expr{Op: op.BitCast, Typ: cast.Type(), Operands: []constant.Constant{c}}.Constant()
	}
	return castFrom(v, cast.Type(), op.BitCast)
}

var bitcastPhi = &pass.Rule{
	Name:     "bitcast-phi",
	Identity: "bitcast (phi (bitcast x, C)) => phi (x, bitcast C)",
	When:     "The phi has one use, and each entry is a constant, or cast from the type of the result.",
	On:       on(op.BitCast),
	Apply: func(_ *pass.Context, cast *edit.Inst) bool {
		phi := edit.As(cast.Operand(0), op.Phi)
		if phi == nil || phi.NumUses() != 1 {
			return false
		}
		merged := phiOfSources(cast, phi, func(v edit.Value) edit.Value { return beforeBitcast(cast, v) })
		if merged == nil {
			return false
		}
		cast.Replace(merged)
		phi.Erase()
		return true
	},
}

var bitcastSelect = &pass.Rule{
	Name:     "bitcast-select",
	Identity: "bitcast (c ? bitcast x : bitcast y) => c ? x : y",
	When:     "x and y have the type of the result. A vector of conditions has as many lanes, which IGC does not check.",
	On:       on(op.BitCast),
	Rewrite: func(_ *pass.Context, cast *edit.Inst) edit.Value {
		choice := edit.As(cast.Operand(0), op.Select)
		t := cast.Type()
		if choice == nil {
			return nil
		}
		condition := choice.Operand(0)
		x := castFrom(choice.Operand(1), t, op.BitCast)
		y := castFrom(choice.Operand(2), t, op.BitCast)
		if x == nil || y == nil || types.IsVector(condition.Type()) && !irx.SameShape(condition.Type(), t) {
			return nil
		}
		return edit.Before(cast).Select(condition, x, y)
	},
}

var dropFloor = &pass.Rule{
	Name:     "drop-floor",
	Identity: "fptoui (floor x) => fptoui x",
	On:       on(op.FPToUI),
	Apply: func(_ *pass.Context, i *edit.Inst) bool {
		floor := edit.As(i.Operand(0), op.Call)
		if !calls(floor, known.Floor) {
			return false
		}
		i.SetOperand(0, floor.Operand(0))
		edit.EraseIfDead(floor)
		return true
	},
}

var throughInteger = match.Op(op.SIToFP, match.Op(op.FPToSI, match.Flagged(op.Fast, match.X)))

var roundTowardZero = &pass.Rule{
	Name:     "round-toward-zero",
	Identity: "sitofp (fptosi x) => llvm.trunc(x) + 0.0",
	When: "x comes from a fast operation and has the type of the result, which " +
		"is not a scalar double or ppc_fp128. The add turns -0.0 into 0.0.",
	Needs:   pass.Platform,
	Relaxed: "Leaves out the add, so that x between -1 and 0 gives -0.0.",
	On:      on(op.SIToFP),
	Rewrite: func(c *pass.Context, i *edit.Inst) edit.Value {
		m, ok := match.Of(i, throughInteger)
		t := i.Type()
		if !ok || !irx.Equal(m[match.X].Type(), t) || irx.Equal(t, types.Double) ||
			irx.Equal(irx.Scalar(t), types.PPC_FP128) {
			return nil
		}
		b := edit.Before(i)
		rounded := b.Intrinsic(known.Trunc, t, overloadedOn(i), m[match.X])
		if c.Relaxed {
			return rounded
		}
		return b.Binary(op.FAdd, rounded, irx.Zero(t))
	},
}
