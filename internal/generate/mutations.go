package generate

import (
	"math"
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// mutations each change something at or near an instruction, if they can. The result need not be valid.
var mutations = []func(dice, *edit.Inst){
	nudgeConstant, nudgeConstant, nudgeConstant, swapOperands, flipFlag, flipFlag, changeOpcode, changeOpcode,
	rewire, rewire, addUse, addUse, interpose, changeAccess, move, redirect, addDeadEdge, guard,
}

func nudgeConstant(d dice, i *edit.Inst) {
	if i.NumOperands() > 0 {
		n := d.IntN(i.NumOperands())
		if c, ok := i.Operand(n).(constant.Constant); ok {
			i.SetOperand(n, nudged(d, c))
		}
	}
}

func nudged(d dice, c constant.Constant) constant.Constant {
	kind, isNumber := irx.KindOf(c.Type())
	if lanes := irx.Lanes(c.Type()); lanes > 0 && isNumber {
		elements := make([]constant.Constant, lanes)
		for n := range elements {
			elements[n], isNumber = irx.Element(c, n)
			if !isNumber {
				return c
			}
		}
		n := d.IntN(lanes)
		elements[n] = nudged(d, elements[n])
		if d.oneIn(3) {
			return irx.SplatOf(c.Type(), elements[n])
		}
		return irx.Aggregate(c.Type(), elements)
	}
	x, ok := irx.BitsOf(c)
	switch width, one := kind.Width, arith.Uint(kind.Width, 1); {
	case !isNumber:
		return c
	case !ok:
		return irx.Zero(c.Type())
	case kind.IsFloat():
		v := kind.Format.Value(x)
		return irx.Float(c.Type(), pick(d, -v, 2*v, v+1, 0, math.Copysign(0, -1), 1, -1, 0.5, 3, math.Inf(1),
			math.NaN()))
	default:
		return irx.FromBits(c.Type(), pick(d, x.Add(one), x.Sub(one), x.Add(one), x.Sub(one), x.Neg(), x.Not(),
			x.Shl(1), x.AShr(1), arith.Uint(width, 0), one, arith.AllOnes(width), arith.MinSigned(width),
			arith.MaxSigned(width), arith.Uint(width, uint64(d.IntN(width+1)))))
	}
}

func swapOperands(d dice, i *edit.Inst) {
	if i.NumOperands() < 2 {
		return
	}
	n := d.IntN(i.NumOperands() - 1)
	if x, y := i.Operand(n), i.Operand(n+1); irx.Equal(x.Type(), y.Type()) {
		i.SetOperand(n, y)
		i.SetOperand(n+1, x)
	}
}

func flipFlag(d dice, i *edit.Inst) {
	flags := op.Flags(d.Uint32())
	if d.oneIn(2) {
		flags = i.Flags() &^ op.Flags(d.Uint32()&d.Uint32())
	}
	if flags.Has(op.InBounds) {
		flags |= op.NUSW
	}
	i.SetFlags(flags)
}

func changeOpcode(d dice, i *edit.Inst) {
	b := edit.Before(i).With(i.Flags())
	switch code := i.Op(); {
	case code.IsIntBinary():
		i.Replace(b.Binary(pick(d, op.Where(op.Code.IsIntBinary)...), i.Operand(0), i.Operand(1)))
	case code.IsFloatBinary():
		i.Replace(b.Binary(pick(d, op.FAdd, op.FSub, op.FMul, op.FDiv), i.Operand(0), i.Operand(1)))
	case code == op.ICmp:
		i.SetPred(pick(d, op.EQ, op.NE, op.UGT, op.UGE, op.ULT, op.ULE, op.SGT, op.SGE, op.SLT, op.SLE))
	case code == op.FCmp:
		i.SetPred(op.FFalse | op.Pred(d.IntN(16)))
	default:
		for _, twins := range [][]op.Code{{op.ZExt, op.SExt}, {op.UIToFP, op.SIToFP}, {op.FPToUI, op.FPToSI}} {
			if n := slices.Index(twins, code); n >= 0 {
				i.Replace(b.Cast(twins[1-n], i.Operand(0), i.Type()))
			}
		}
	}
}

// earlier returns a parameter, or a result from before i in the text, whose type is wanted. It may return nil.
func earlier(d dice, i *edit.Inst, wanted func(types.Type) bool) edit.Value {
	var values []edit.Value
	for _, p := range i.Func().Params {
		values = append(values, p)
	}
	for other := range i.Func().Insts() {
		if other == i {
			break
		}
		values = append(values, other)
	}
	values = slices.DeleteFunc(values, func(v edit.Value) bool { return !wanted(v.Type()) })
	if len(values) == 0 {
		return nil
	}
	return pick(d, values...)
}

func is(t types.Type) func(types.Type) bool {
	return func(u types.Type) bool { return irx.Equal(t, u) }
}

func rewire(d dice, i *edit.Inst) {
	if i.NumOperands() > 0 {
		n := d.IntN(i.NumOperands())
		if v := earlier(d, i, is(i.Operand(n).Type())); v != nil && (!i.Op().IsCall() || n < i.NumArgs()) {
			i.SetOperand(n, v)
		}
	}
}

// observe passes values to an unknown function.
func observe(b *edit.Builder, values ...edit.Value) {
	name := "observe"
	sig := types.NewFunc(types.Void)
	for _, v := range values {
		name += "." + strings.Join(strings.Fields(irx.TypeString(v.Type())), "_")
		sig.Params = append(sig.Params, v.Type())
	}
	b.Call(b.Func().Module.Declare(name, sig), values...)
}

func addUse(d dice, i *edit.Inst) {
	if !types.IsVoid(i.Type()) && !i.Op().IsTerminator() {
		user := i.Block().Terminator()
		if d.oneIn(2) {
			user = pick(d, i.Func().Find(op.Ret, op.Br, op.CondBr, user.Op())...)
		}
		observe(edit.Before(user), i)
	}
}

// interpose puts a call, a store or a load in the way.
func interpose(d dice, i *edit.Inst) {
	if i.IsPhi() {
		return
	}
	b := edit.Before(i)
	address := earlier(d, i, func(t types.Type) bool { return types.IsPointer(t) && irx.IsOpaque(t) })
	v := earlier(d, i, func(t types.Type) bool { return irx.ScalarBits(t) > 0 })
	switch {
	case address == nil || v == nil || d.oneIn(4):
		observe(b)
	case d.oneIn(4):
		observe(b, b.Load(v.Type(), address, 1))
	default:
		b.Store(v, address, 1)
	}
}

func changeAccess(d dice, i *edit.Inst) {
	switch raw := i.Mutable().(type) {
	case *ir.InstLoad:
		raw.Volatile = d.oneIn(3)
	case *ir.InstStore:
		raw.Volatile = d.oneIn(3)
	case *ir.InstAlloca:
	default:
		return
	}
	i.SetAlign(1 << d.IntN(5))
}

func move(d dice, i *edit.Inst) {
	other := pick(d, slices.Collect(i.Func().Insts())...)
	if other != i && !i.Op().IsTerminator() && !i.IsPhi() && !other.IsPhi() {
		i.MoveBefore(other)
	}
}

// redirect sends an edge to another block, which may make a loop, or one with two entries.
func redirect(d dice, i *edit.Inst) {
	from := i.Block()
	branch := from.Terminator()
	to := pick(d, slices.Collect(i.Func().Blocks())...)
	if len(branch.Targets()) == 0 || to == i.Func().Entry() {
		return
	}
	n := d.IntN(len(branch.Targets()))
	if branch.Targets()[n] == to {
		return
	}
	branch.Targets()[n].RemovePhiEntries(from)
	for phi := range to.Phis() {
		v := phi.Incoming(from)
		if v == nil {
			v = earlier(d, branch, is(phi.Type()))
			if v == nil {
				v = irx.Zero(phi.Type())
			}
		}
		phi.AddIncoming(v, from)
	}
	branch.SetTarget(n, to)
}

// addDeadEdge gives a block an unreachable predecessor, from which its phis may take any value of the function.
func addDeadEdge(d dice, i *edit.Inst) {
	f := i.Func()
	to := i.Block()
	if to == f.Entry() {
		return
	}
	dead := f.NewBlock("", nil)
	branch := edit.AtEnd(dead).Br(to)
	for phi := range to.Phis() {
		phi.AddIncoming(earlier(d, branch, is(phi.Type())), dead)
	}
}

// guard makes a store or a call without a result conditional, or else just splits the block.
func guard(d dice, i *edit.Inst) {
	if i.IsPhi() || i.Op().IsPad() {
		return
	}
	head := i.Block()
	condition := earlier(d, i, is(types.I1))
	body := i.SplitBefore("")
	if condition != nil && types.IsVoid(i.Type()) && !i.Op().IsTerminator() {
		tail := i.Next().SplitBefore("")
		head.Terminator().Erase()
		edit.AtEnd(head).CondBr(condition, body, tail)
	}
}
