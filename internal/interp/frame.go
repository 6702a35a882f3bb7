package interp

import (
	"slices"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target/known"
)

// frame is one call of a function.
type frame struct {
	*thread
	fn     *Func
	values Value
	// base is where the probes of fn start in the coverage.
	base Probe
	// firstLive is where its own objects start among those that are live.
	firstLive int
}

func (f *frame) get(o operand) Value {
	if o.literal != nil {
		return o.literal
	}
	return f.values[o.at:][:len(o.leaves)]
}

// lane returns a lane of a vector, or a scalar whatever the lane.
func (f *frame) lane(o operand, n int) Scalar {
	v := f.get(o)
	return v[min(n, len(v)-1)]
}

// typed returns copies of some operands.
func (f *frame) typed(operands []operand) []Typed {
	list := make([]Typed, len(operands))
	for n, o := range operands {
		list[n] = Typed{slices.Clone(f.get(o)), o.shape}
	}
	return list
}

// call runs a function with a body on copies of the arguments that last only as long.
func (f *frame) call(i *inst, callee *Func) {
	registers, actuals := f.registers.used(), f.actuals.used()
	args := f.actuals.take(len(i.call.params))
	for n := range args {
		args[n] = Typed{f.registers.take(len(i.args[n].leaves)), i.args[n].shape}
		copy(args[n].Value, f.get(i.args[n]))
		f.enforce(&i.call.params[n], args[n].Value, args[n].shape)
	}
	f.invoke(callee, args, f.get(i.out))
	f.current = i
	f.inside = f.fn
	f.registers.release(registers)
	f.actuals.release(actuals)
}

// invoke runs a function with a body.
func (t *thread) invoke(fn *Func, args []Typed, result Value) {
	const (
		maxDepth     = 200
		maxRegisters = 1 << 19
	)
	t.depth++
	if t.depth > maxDepth || t.registers.used()+fn.registers > maxRegisters {
		t.stop(OutOfSteps, "the limit on the size of the stack")
	}
	registers, cells := t.registers.used(), t.cells.used()
	live := len(t.live)
	lax := t.lax
	t.charge(int64(fn.registers / bytesPerStep))
	t.lax = fn.lax || t.Relaxed
	t.inside = fn
	oldestWrite := t.oldestWrite
	firstOwn := firstStackID + ObjectID(len(t.stack))
	t.oldestWrite = firstOwn
	f := frame{t, fn, t.registers.take(fn.registers), t.coverage.base(fn), live}
	for n := range fn.params {
		f.receive(&fn.params[n], args[n], args)
	}
	for n := range fn.prologue {
		f.step(&fn.prologue[n])
	}
	copy(result, f.run())
	t.enforce(&fn.result, result, fn.returns)
	if t.oldestWrite < firstOwn && !fn.effects.Any(known.Writes) {
		t.stop(Undefined, "it writes to %s, though its attributes rule out writes", t.object(t.oldestWrite).name)
	}
	t.oldestWrite = min(t.oldestWrite, oldestWrite)
	for _, o := range t.live[live:] {
		o.dead = true
		o.cells = nil
		o.forget(0)
	}
	t.depth--
	t.registers.release(registers)
	t.cells.release(cells)
	t.live = t.live[:live]
	t.lax = lax
}

func (f *frame) receive(p *param, arg Typed, all []Typed) {
	v := f.get(p.operand)
	copy(v, arg.Value)
	if f.depth == 1 && len(v) == 1 && p.scalar().space != arg.shape.scalar().space {
		v[0] = f.castSpace(v[0], arg.shape.scalar(), p.scalar())
	}
	if p.byVal > 0 {
		space := p.scalar().space
		cells := f.read(f.reach(v[0], space, p.byVal, 1), nil, nil)
		private := f.allocate(p.name, p.byVal, p.align, space)
		f.write(span{private, 0, p.byVal}, cells, nil, 0)
		v[0] = f.pointer(private.region, space, 0)
	}
	f.enforce(&p.promises, v, p.shape)
	if p.noAlias && f.depth > 1 && v[0].Origin != 0 {
		sharing := 0
		for _, other := range all {
			if len(other.Value) > 0 && other.Value[0].Origin == v[0].Origin {
				sharing++
			}
		}
		if sharing > 1 || f.object(v[0].Origin).overlapped {
			f.breakPromise("pointers overlap that noalias says do not")
		}
	}
}

// run executes the blocks, and returns the result.
func (f *frame) run() Value {
	for previous, current := -1, 0; ; {
		b := &f.fn.blocks[current]
		f.coverage.mark(f.base + b.probe)
		f.charge(b.cost)
		f.enter(b, previous)
		for n := range b.insts[:len(b.insts)-1] {
			f.step(&b.insts[n])
		}
		last := &b.insts[len(b.insts)-1]
		f.current = last
		if last.op == op.Ret {
			if len(last.args) == 0 {
				return nil
			}
			return f.get(last.args[0])
		}
		taken := f.branch(last)
		f.coverage.mark(f.base + last.probe + Probe(taken))
		previous = current
		current = last.targets[taken]
	}
}

// enter sets the phis of a block, all at once.
func (f *frame) enter(b *block, from int) {
	incoming := f.phis[:0]
	for n := range b.phis {
		phi := &b.phis[n]
		incoming = append(incoming, f.get(phi.args[slices.Index(phi.targets, from)])...)
	}
	f.phis = incoming
	for n := range b.phis {
		phi := &b.phis[n]
		out := f.get(phi.out)
		incoming = incoming[copy(out, incoming):]
		for k := 0; k < len(out) && phi.flags != 0; k++ {
			out[k] = f.fastMath(phi, out[k], phi.out.leaves[k])
		}
		if len(out) == 1 && out[0].source == 0 && out[0].Bits.Width() == 1 { // the branch that led here chose it
			out[0].source = f.lastCause
		}
	}
}

// branch returns which target a terminator goes to.
func (f *frame) branch(i *inst) int {
	switch i.op {
	case op.Br:
	case op.CondBr:
		condition := f.get(i.args[0])[0]
		isFalse := f.decide(condition).IsZero()
		f.take(i.probe, isFalse, condition.source)
		if isFalse {
			return 1
		}
	case op.Switch:
		return f.dispatch(i)
	case op.Unreachable:
		f.stop(Undefined, "it gets to where it must not")
	default:
		f.step(i)
	}
	return 0
}

// dispatch returns the target of a switch.
func (f *frame) dispatch(i *inst) (taken int) {
	selector := &f.get(i.args[0])[0]
	bits := f.decide(*selector)
	f.noteOperands(i, selector, &Scalar{})
	for n := 1; n < len(i.args); n++ {
		label := &f.get(i.args[n])[0]
		missed := i.probe + Probe(n)
		wantsEqual := true
		if label.Bits.Eq(bits) {
			taken = n
			missed = i.probe
			wantsEqual = false
		}
		if !f.coverage.probes[f.base+missed].isHit() {
			f.suggest(missed, f.compared(op.EQ, arith.Format{}, selector, label), wantsEqual)
		}
	}
	return taken
}

func (f *frame) step(i *inst) {
	f.current = i
	out := f.get(i.out)
	switch i.op {
	case op.Load, op.Store, op.CmpXchg, op.AtomicRMW, op.Fence:
		f.touch(i)
	case op.Call, op.Invoke:
		if i.call.tail && len(f.live) > f.firstLive {
			f.tailCall(i)
		} else {
			f.callSite(i)
		}
	case op.BitCast, op.ExtractElement, op.InsertElement, op.ShuffleVector, op.ExtractValue, op.InsertValue:
		f.rearrange(i)
	case op.Alloca:
		out[0] = f.pointer(f.alloca(i).region, i.out.scalar().space, 0)
	case opAddress:
		space := i.out.scalar().space
		out[0] = f.pointer(f.symbol(i.text, space).region, space, 0)
	case opConcat:
		f.fillUndef(out, i.out.shape)
		for _, part := range i.args {
			out = out[copy(out, f.get(part)):]
		}
	case opUnsupported:
		f.stop(Unsupported, "%s", i.text)
	default:
		if !i.op.IsPure() {
			f.stop(Unsupported, "the instruction %s", i.op)
		}
		for lane := range out {
			out[lane] = f.compute(i, lane)
		}
	}
}

func (f *frame) alloca(i *inst) *object {
	const maxCount = 1 << 24
	count := int64(1)
	if len(i.args) > 0 {
		n := f.decide(f.get(i.args[0])[0])
		count = int64(n.Uint64())
		if !n.Below(maxCount) || count > 1 && i.access.size > maxCount {
			f.stop(OutOfSteps, "the limit on the size of an alloca")
		}
	}
	return f.allocate(i.text, count*i.access.size, i.access.align, i.out.scalar().space)
}
