// Package partial evaluates and copies code as it would run with some values known.
// The inliner and the unroller use it first to weigh a copy, and then to make it.
package partial

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// Fact is what is known of a value: a constant, or a pointer some bytes from a base.
type Fact struct {
	// Value is nil if nothing is known.
	Value  edit.Value
	Offset int64
	// IsLoose says that the way from the base may have left its object.
	IsLoose bool
}

// Constant returns the constant that the value is, or nil.
func (f Fact) Constant() edit.Value {
	if f.Offset != 0 || f.Value == nil || !irx.IsConstant(f.Value) {
		return nil
	}
	return f.Value
}

// IsOnStack reports whether the value is a fixed place in a stack variable, which could become a value.
func (f Fact) IsOnStack() bool { return edit.As(f.Value, op.Alloca) != nil }

// FactOf returns what a value of f says of itself.
func FactOf(f *edit.Func, v edit.Value) Fact {
	if !types.IsPointer(v.Type()) {
		if irx.IsConstant(v) && !irx.IsUndef(v) {
			return Fact{Value: v}
		}
		return Fact{}
	}
	base, offset := address.Fixed(f, v)
	if cast := edit.As(base, op.AddrSpaceCast); cast != nil && edit.As(cast.Operand(0), op.Alloca) != nil {
		base = cast.Operand(0)
	}
	return Fact{Value: base, Offset: offset}
}

// Evaluator holds facts about the values of one function, which it only reads.
// Its answers are estimates, good for weighing: they ignore what is poison.
type Evaluator struct {
	// home is the function in which the code would run. Nothing is written to any other.
	home   *edit.Func
	source *edit.Func
	facts  []Fact
	known  []int // the IDs that have a fact
	// runs has, by block ID, the last run that reached the block, and the one way out that it took.
	runs []visit
	run  int32
}

type visit struct {
	position, reached, left int32
	taken                   *edit.Block
}

// Run evaluates the blocks that are reached in a region, given in reverse postorder, and returns
// what they would cost. It stops once that is over a limit. The phis of the first block must have been Set.
func (e *Evaluator) Run(region []*edit.Block, limit int) (cost int) {
	e.run++
	for n, b := range region {
		e.runs[b.ID()].position = int32(n)
	}
	e.runs[region[0].ID()].reached = e.run
	for _, b := range region {
		own := &e.runs[b.ID()]
		if own.reached != e.run {
			continue
		}
		for i := range b.Insts() {
			if !i.IsPhi() {
				cost += e.step(i)
			} else if b != region[0] {
				e.Set(i.ID(), e.meet(i))
			}
			if cost > limit {
				return cost
			}
		}
		own.left = e.run
		own.taken = e.taken(b.Terminator())
		for _, succ := range b.Succs() {
			if own.taken == nil || own.taken == succ {
				e.runs[succ.ID()].reached = e.run
			}
		}
	}
	return cost
}

// Takes reports whether the last run may have gone along an edge.
func (e *Evaluator) Takes(from, to *edit.Block) bool {
	own := e.runs[from.ID()]
	return own.left == e.run && (own.taken == nil || own.taken == to)
}

// Decides reports whether the last run reached a block, and knew which way it is left.
func (e *Evaluator) Decides(b *edit.Block) bool {
	return e.runs[b.ID()].left == e.run && e.runs[b.ID()].taken != nil
}

// meet knows a phi if all edges that are taken bring the same, and none can come back round a loop.
func (e *Evaluator) meet(phi *edit.Inst) (common Fact) {
	for n, pred := range phi.Targets() {
		if !e.Takes(pred, phi.Block()) {
			if e.runs[pred.ID()].position >= e.runs[phi.Block().ID()].position {
				return Fact{}
			}
			continue
		}
		fact := e.Of(phi.Operand(n))
		if fact.Value == nil || common.Value != nil && (!irx.Same(fact.Value, common.Value) || fact.Offset != common.Offset) {
			return Fact{}
		}
		common = fact
	}
	return common
}

// Reset forgets all facts, to evaluate code of source as if it stood in home.
func (e *Evaluator) Reset(source, home *edit.Func) {
	for _, id := range e.known {
		e.facts[id] = Fact{}
	}
	e.known = e.known[:0]
	e.home = home
	e.source = source
	e.facts = append(e.facts, make([]Fact, max(source.NumValues()-len(e.facts), 0))...)
	e.runs = append(e.runs, make([]visit, max(source.NumBlocks()-len(e.runs), 0))...)
}

// Set records a fact about an instruction or parameter.
func (e *Evaluator) Set(id int, fact Fact) {
	if e.facts[id].Value == nil && fact.Value != nil {
		e.known = append(e.known, id)
	}
	e.facts[id] = fact
}

// Of returns what is known of a value.
func (e *Evaluator) Of(v edit.Value) Fact {
	var fact Fact
	switch v := v.(type) {
	case *edit.Inst:
		fact = e.facts[v.ID()]
	case *edit.Param:
		fact = e.facts[v.ID()]
	default:
		return FactOf(e.home, v)
	}
	if fact.Value == nil && e.source == e.home {
		return FactOf(e.home, v)
	}
	return fact
}

// taken returns the one way out of a block that is taken, or nil.
func (e *Evaluator) taken(end *edit.Inst) *edit.Block {
	if !cfg.IsChoice(end) {
		return nil
	}
	return cfg.Taken(end, e.Of(end.Operand(0)).Constant())
}

// step evaluates an instruction other than a phi, and returns what it would still cost.
func (e *Evaluator) step(i *edit.Inst) int {
	fact := e.evaluate(i)
	e.Set(i.ID(), fact)
	switch {
	case fact.Value != nil || e.taken(i) != nil:
		return 0
	case i.IsSimple() && e.source != e.home && e.Of(i.Address()).IsOnStack():
		return 0
	case i.Op() == op.GEP && !slices.ContainsFunc(i.OperandList(1, i.NumOperands()), e.isUnknown):
		return 0
	}
	return Cost(i)
}

func (e *Evaluator) isUnknown(v edit.Value) bool { return e.Of(v).Constant() == nil }

func (e *Evaluator) evaluate(i *edit.Inst) Fact {
	code := i.Op()
	if i.NumOperands() == 0 || code == op.Store || !code.IsPure() && code != op.Load {
		return Fact{}
	}
	x := e.Of(i.Operand(0))
	if x.Value == nil {
		return Fact{}
	}
	folder := e.home.Folder()
	operand := func(n int) edit.Value { return e.Of(i.Operand(n)).Constant() }
	switch {
	case code == op.GEP:
		step, ok := address.StepWith(i, operand)
		if ok {
			return Fact{x.Value, x.Offset + step, x.IsLoose || !i.Flags().Has(op.InBounds)}
		}
	case (code == op.BitCast || code == op.AddrSpaceCast && x.IsOnStack()) && types.IsPointer(i.Type()):
		return x
	case code == op.Load:
		return e.load(i, x)
	case code == op.ICmp && types.IsPointer(i.Operand(0).Type()):
		return e.comparePointers(i.Pred(), x, e.Of(i.Operand(1)))
	case x.Constant() == nil:
	case code == op.Select:
		if decided, ok := irx.IntOf(x.Value); ok {
			return e.Of(i.Operand(2 - int(decided.Uint64())))
		}
	case code.IsCast():
		return constantFact(folder.Cast(code, 0, x.Value, i.Type()))
	case code.IsBinary() && operand(1) != nil:
		return constantFact(folder.Binary(code, 0, x.Value, operand(1)))
	case code.IsCompare() && operand(1) != nil:
		return constantFact(folder.Compare(i.Pred(), 0, x.Value, operand(1)))
	}
	return Fact{}
}

func constantFact(c constant.Constant) Fact {
	if c == nil || irx.IsUndef(c) {
		return Fact{}
	}
	return Fact{Value: c}
}

func (e *Evaluator) load(i *edit.Inst, at Fact) Fact {
	global, ok := at.Value.(*ir.Global)
	if !ok || !i.IsSimple() || !simplify.HasFinalValue(e.home.Module.IR, global) {
		return Fact{}
	}
	return constantFact(e.home.Folder().Load(i.Type(), global.Init, at.Offset))
}

func (e *Evaluator) comparePointers(pred op.Pred, x, y Fact) Fact {
	var relations op.Pred
	switch {
	case y.Value == nil:
		return Fact{}
	case irx.Same(x.Value, y.Value):
		relations = simplify.OffsetRelation(x.Offset, y.Offset, !x.IsLoose && !y.IsLoose)
	case irx.IsZero(y.Value) && (x.IsOnStack() || irx.GlobalIdent(x.Value) != nil):
		relations = op.Greater
	default:
		return Fact{}
	}
	if holds, ok := simplify.Decide(pred, relations); ok {
		return Fact{Value: irx.Bool(holds)}
	}
	return Fact{}
}

// CallCost is what a call costs beside its arguments: saving registers, the jump and the frame.
const CallCost = 6

// Cost estimates the machine instructions that i becomes.
func Cost(i *edit.Inst) int {
	switch i.Op() {
	case op.Phi, op.Br, op.Ret, op.Unreachable, op.Alloca, op.BitCast, op.Trunc, op.PtrToInt, op.IntToPtr,
		op.Freeze, op.ExtractValue, op.InsertValue:
		return 0
	case op.GEP:
		for n := 1; n < i.NumOperands(); n++ {
			if !irx.IsConstant(i.Operand(n)) {
				return 1
			}
		}
		return 0
	case op.Switch:
		return 1 + i.NumOperands()
	case op.Call, op.Invoke, op.CallBr:
		switch row := i.Known(); {
		case row.IsLifetime() || row == known.Assume || row == known.NoAliasScope || row == known.Expect:
			return 0
		case row != nil && !row.IsTransfer() || irx.AsmOf(i.Callee()) != nil || IsIntrinsic(i):
			return 1
		}
		return CallCost + i.NumArgs()
	}
	return 1
}

// IsIntrinsic reports whether i calls one of LLVM's intrinsics, known or not.
func IsIntrinsic(call *edit.Inst) bool {
	callee, ok := call.Callee().(*ir.Func)
	return ok && strings.HasPrefix(callee.GlobalName, "llvm.")
}
