package loop

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

var versionPass = &pass.Pass{
	Name: "igc-custom-loop-opt",
	Doc: "Versions a loop that walks geometric intervals [t, t*k] and clips each to a range [x, y]. " +
		"The fast version has three segments that clip nothing: below x, inside the range, and across y. " +
		"IGC runs each segment at least once, which is wrong for short loops; llopt tests before each. " +
		"A module that has !IGCMetadata gets psInfo.hasVersionedLoop set.",
	Rules:     []*pass.Rule{threeSegments, constantRatio},
	Module:    versionLoops,
	KeepsOpen: true,
}

// versionLoops runs alone, because it writes the module's metadata.
func versionLoops(c *pass.Context, m *edit.Module) {
	for _, f := range m.Funcs() {
		if f.HasAttr("optnone") || c.Target.IGC.Skips(f.IR) {
			continue
		}
		before := f.Edits()
		eachLoop(version, op.FMul, op.FCmp, op.Call, op.Phi)(c, f)
		if f.Edits() != before {
			c.Target.IGC.Record(m.IR, irx.Bool(true), "psInfo", "hasVersionedLoop")
		}
	}
}

var threeSegments = &pass.Rule{
	Name: "three-segments",
	Identity: "do f(maxnum(x, t), minnum(y, t*k)); t *= k while t < y => " +
		"while t < x { f(x, t*k) }; while t*k < y { f(t, t*k) }; f(t, y)",
	When: "Also for <=. The loop is outermost and one block; nothing in it is convergent or declares a noalias " +
		"scope; k is invariant or comes from one place in a constant buffer. The original loop stays for " +
		"when k > 1, t > 0 or x*k < y fails.",
	Relaxed: "k is taken to be finite, and neither x nor a new test is frozen.",
}

var constantRatio = &pass.Rule{
	Name:     "constant-ratio",
	Identity: "(t*k) * (1/t) => k",
	When: "In the middle segment. What then depends on k alone, such as " +
		"exp2(c * log2(fabs(k))), moves out of the loop.",
	Needs:   pass.Relaxed,
	Relaxed: "Ignores the rounding of the product and the quotient.",
}

// intervalWalk is a loop whose phis from and to hold t and t*step, and which clips them to [x, y].
type intervalWalk struct {
	*loops.Loop
	from, to, low, high *edit.Inst
	x, y, step          edit.Value
	goesOn              op.Pred // of to and y, for numbers
	exitEdge            int
	// mayStop says that an iteration may never reach the branch that would rule out poison.
	mayStop bool
}

var anyMaximum = match.Call(known.MaxNum, match.X, match.Y)

// findTest reads the branch that repeats the loop while a phi is below y, however that is spelled.
func (w *intervalWalk) findTest() bool {
	branch := w.Header.Terminator()
	if branch.Op() != op.CondBr {
		return false
	}
	test := edit.As(branch.Operand(0), op.FCmp)
	backEdge := slices.Index(branch.Targets(), w.Header)
	w.exitEdge = 1 - backEdge
	if test == nil || backEdge < 0 || w.Contains(branch.Targets()[w.exitEdge]) {
		return false
	}
	end := test.Operand(0)
	limit := test.Operand(1)
	pred := test.Pred()
	if backEdge == 1 {
		pred = pred.Inverse()
	}
	if w.IsInvariant(end) {
		end, limit, pred = limit, end, pred.Swapped()
	}
	w.to = headerPhi(w.Loop, end)
	w.y = limit
	w.goesOn = pred &^ op.Unordered
	return w.to != nil && w.IsInvariant(w.y) && (w.goesOn == op.FOLT || w.goesOn == op.FOLE)
}

func findWalk(l *loops.Loop) (w intervalWalk, ok bool) {
	w.Loop = l
	if l.Parent != nil || !w.findTest() || !w.findClips() {
		return w, false
	}
	start := l.Start(w.from)
	if start == nil {
		return w, false
	}
	first, startsRight := match.Of(l.Start(w.to), match.FMul(exactly(start), match.C))
	later, stepsRight := match.Of(l.Next(w.to), match.FMul(exactly(w.to), match.C))
	if !startsRight || !stepsRight {
		return w, false
	}
	w.step = first[match.C]
	_, computable := irx.KindOf(w.step.Type())
	return w, computable && (irx.Same(w.step, later[match.C]) || sameConstantSlot(w.step, later[match.C]))
}

func (w *intervalWalk) findClips() bool {
	high := match.Call(known.MinNum, exactly(w.y), exactly(w.to))
	w.high = firstFrom(w.to, func(i *edit.Inst) bool { return match.Is(i, high) })
	w.low = firstFrom(w.to, func(i *edit.Inst) bool {
		m, ok := match.Of(i, anyMaximum)
		if !ok {
			return false
		}
		x, t := m[match.X], m[match.Y]
		if !w.IsInvariant(x) {
			x, t = t, x
		}
		w.x = x
		w.from = headerPhi(w.Loop, t)
		return w.IsInvariant(x) && w.from != nil && w.Next(w.from) == edit.Value(w.to)
	})
	return w.high != nil && w.low != nil
}

// sameConstantSlot reports whether two values are loads of one address in a constant buffer.
func sameConstantSlot(a, b edit.Value) bool {
	first, second := edit.As(a, op.Load), edit.As(b, op.Load)
	if !readsConstantBuffer(first) || !readsConstantBuffer(second) {
		return false
	}
	addresses := address.New(first.Func())
	return addresses.Of(first.Address()) == addresses.Of(second.Address())
}

func readsConstantBuffer(load *edit.Inst) bool {
	if load == nil || !load.IsSimple() {
		return false
	}
	space, _ := irx.Space(load.Address().Type())
	buffer := target.ResourceOf(space)
	return buffer.Type == target.ConstantBuffer && !buffer.Indirect
}

// Copies of one noalias scope would claim that different iterations do not alias.
func preventsSegments(i *edit.Inst) bool {
	return isPinned(i) || i.Known() == known.NoAliasScope
}

func version(c *pass.Context, l *loops.Loop) {
	w, ok := findWalk(l)
	if !ok {
		return
	}
	w.mayStop = firstFrom(w.to, mayNotReturn) != nil
	switch obstacle := firstFrom(w.to, preventsSegments); {
	case obstacle != nil:
		c.Missed(threeSegments, w.low, "%s cannot be copied", pass.Describe(obstacle))
	case !flow.CanHavePreheader(l):
		c.Missed(threeSegments, w.low, "an edge into the loop cannot be split")
	case !c.CanBranchOn(w.x):
		c.Missed(threeSegments, w.low, "the lower bound may be poison, and this target has no freeze")
	case !c.CanTame(!w.mayStop):
		c.Missed(threeSegments, w.low, "an iteration may stop before it branches on poison, and this target has no freeze")
	case c.Begin(threeSegments, w.low):
		w.split(c)
	}
}

// split makes the fast version. Rounding is monotonic, so while t < x the guard
// gives t*k <= x*k < y; and t never falls, so once it has reached x it stays there.
func (w intervalWalk) split(c *pass.Context) {
	guard := flow.Preheader(w.Loop)
	exit := w.closeExit()
	slow := guard.Terminator().SplitBefore(edit.Suffixed(guard.Name(), ".split"))
	s := segments{intervalWalk: w, c: c, phis: slices.Collect(w.Header.Phis()), entry: slow, state: edit.Copies{}}
	for _, phi := range s.phis {
		s.state[phi] = phi.Incoming(slow)
	}
	s.last = guard.Func().NewBlock(edit.Suffixed(guard.Name(), ".fast"), guard)

	b := edit.AtEnd(guard)
	x := c.Frozen(b, w.x)
	t := w.step.Type()
	if c.Relaxed {
		b.With(op.Fast)
	}
	grows := s.test(b, op.FOGT, w.step, irx.Float(t, 1))
	positive := s.test(b, op.FOGT, s.state[w.from], irx.Zero(t))
	wide := s.test(b, op.FOLT, b.Binary(op.FMul, x, w.step), w.y)
	guard.Fork(b.Binary(op.And, b.Binary(op.And, grows, positive), wide), s.last, slow)

	w.unclip(s.while(".seg1", w.from, op.FOLT, x), x, w.to)
	middle := s.while(".seg2", w.to, w.goesOn, w.y)
	w.unclip(middle, w.from, w.to)
	w.foldRatios(c, middle, guard)
	s.once(".seg3", exit)
}

// closeExit returns a block that only the loop leads to, and whose phis carry all that leaves it.
func (w intervalWalk) closeExit() *edit.Block {
	exit := w.Header.Succs()[w.exitEdge]
	if exit.SolePred() == nil {
		exit = w.Header.Terminator().SplitEdge(w.exitEdge, edit.Suffixed(w.Header.Name(), ".exit"))
	}
	phis := edit.AfterPhis(exit)
	for i := range w.Header.Insts() {
		if i.Escapes() {
			phi := phis.Named(edit.Suffixed(i.Name(), ".lcssa")).Phi(i.Type())
			i.ReplaceEscapes(phi)
			phi.AddIncoming(i, w.Header)
		}
	}
	return exit
}

// unclip replaces the two clips in a copy of the body by what they are known to give.
func (w intervalWalk) unclip(copies edit.Copies, low, high edit.Value) {
	copies[w.low].(*edit.Inst).Replace(copies.Of(low))
	copies[w.high].(*edit.Inst).Replace(copies.Of(high))
}

// foldRatios puts the step for to/from in a copy of the body, and moves what that makes invariant to the guard.
func (w intervalWalk) foldRatios(c *pass.Context, copies edit.Copies, guard *edit.Block) {
	from, to := exactly(copies[w.from]), exactly(copies[w.to])
	ratio := match.OneOf(match.FMul(to, match.FDiv(match.FloatIs(1), from)), match.FDiv(to, from))
	body := copies.Block(w.Header)
	folded := false
	isVariant := func(v edit.Value) bool {
		i, ok := v.(*edit.Inst)
		return ok && i.Block() == body
	}
	for i := range body.Insts() {
		operands := i.OperandList(0, i.NumOperands())
		if match.Is(i, ratio) && c.Begin(constantRatio, i) {
			i.Replace(w.step)
			edit.EraseIfDead(operands...)
			folded = true
		} else if folded && i.IsSpeculatable() && !slices.ContainsFunc(operands, isVariant) {
			i.DropAssumptions()
			i.MoveBefore(guard.Terminator())
		}
	}
}
