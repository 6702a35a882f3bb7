package loopopt

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var indVarsPass = &pass.Pass{
	Name: "indvars",
	Doc: "Simplifies the counters of loops: it merges equal ones, works out their last values, and widens " +
		"those that index memory.",
	Rules:     []*pass.Rule{mergeCounters, finalValue, widenCounter, testForEnd},
	Func:      simplifyCounters,
	Only:      []op.Code{op.Phi},
	Converges: true,
}

var (
	mergeCounters = &pass.Rule{Name: "merge-counters", Identity: "two counters with one start and step => one"}
	finalValue    = &pass.Rule{
		Name:     "final-value",
		Identity: "a counter, after its loop => start + step * trips",
		When: "The only way out is a test of a counter that moves by one, and the loop has no other effect or a " +
			"constant trip count.",
	}
	testForEnd = &pass.Rule{
		Name:     "test-for-end",
		Identity: "do { } while ++i < n => do { } while ++i != n",
		When:     "i starts below n. The back end can then count down to zero.",
	}
	widenCounter = &pass.Rule{
		Name:     "widen-counter",
		Identity: "sext i, in a loop => a wide counter",
		When:     "The counter cannot wrap, and the target is a CPU that computes in the wide type directly.",
	}
)

const mostCounters = 32

func simplifyCounters(c *pass.Context, f *edit.Func) {
	for _, l := range innerFirst(f) {
		if !flow.CanHavePreheader(l) {
			continue
		}
		counters := distinctCounters(c, l)
		replaceFinalValues(c, l, counters)
		sharpenTest(c, l)
		for _, narrow := range counters {
			if !c.Target.IsGPU() {
				widen(c, l, narrow)
			}
		}
	}
	cfg.Tidy(f)
}

func distinctCounters(c *pass.Context, l *loops.Loop) (counters []counter) {
	for phi := range l.Header.Phis() {
		own, ok := counterOf(l, phi)
		if !ok || len(counters) == mostCounters {
			continue
		}
		n := slices.IndexFunc(counters, func(other counter) bool {
			return irx.Same(other.start, own.start) && irx.Same(other.step, own.step)
		})
		if n < 0 || !c.Begin(mergeCounters, phi) {
			counters = append(counters, own)
			continue
		}
		counters[n].next.SetFlags(counters[n].next.Flags() & own.next.Flags())
		phi.Replace(counters[n].phi)
	}
	return counters
}

func replaceFinalValues(c *pass.Context, l *loops.Loop, counters []counter) {
	isNeeded := func(own counter) bool { return isUsedOutside(l, own.phi) || isUsedOutside(l, own.next) }
	if !slices.ContainsFunc(counters, isNeeded) {
		return
	}
	test, ok := limitOf(l)
	latch := latchOf(l)
	isOtherExit := func(b *edit.Block) bool { return b != latch && isExiting(l, b) }
	isConstant := ok && irx.IsConstant(test.start) && irx.IsConstant(test.bound)
	if !ok || !test.isUnit() || slices.ContainsFunc(l.Blocks(), isOtherExit) || !isConstant && hasEffects(l) {
		return
	}
	for _, own := range counters {
		// After a single trip the phi has not met the step, so poison there must not reach it.
		isHarmless := bits.IsDefined(own.step) || !isUsedOutside(l, own.phi)
		if !isNeeded(own) || !c.CanTame(isHarmless) || !c.Begin(finalValue, own.phi) {
			continue
		}
		b := edit.AtEnd(flow.Preheader(l))
		own, _ = counterOf(l, own.phi)
		repeats := b.Resize(op.ZExt, test.repeats(b), own.phi.Type())
		last := b.Binary(op.Add, own.start, b.Binary(op.Mul, repeats, c.Tame(b, own.step, isHarmless)))
		replaceOutside(l, own.phi, last)
		replaceOutside(l, own.next, b.Binary(op.Add, last, own.step))
	}
}

func sharpenTest(c *pass.Context, l *loops.Loop) {
	test, ok := limitOf(l)
	if !ok || !test.isUnit() || !test.testsNext || test.pred == op.NE || !startsInside(l, test) {
		return
	}
	branch := latchOf(l).Terminator()
	if !c.Begin(testForEnd, branch) {
		return
	}
	if test.pred == op.ULT {
		test.next.SetFlags(test.next.Flags() | op.NUW)
	}
	pred := op.EQ
	if branch.Targets()[0] == l.Header {
		pred = op.NE
	}
	old := branch.Operand(0)
	branch.SetOperand(0, edit.Before(branch).Compare(pred, test.next, test.bound))
	edit.EraseIfDead(old)
}

// startsInside reports whether the start of a counter is known to pass
// its test, by itself or by a branch on the way in.
func startsInside(l *loops.Loop, test limit) bool {
	f := l.Header.Func()
	if v := simplify.Compare(f, test.pred, test.start, test.bound); v != nil {
		return irx.IsOne(v)
	}
	entries := slices.DeleteFunc(slices.Clone(l.Header.Preds()), l.Contains)
	if len(entries) != 1 {
		return false
	}
	asked := simplify.Relation{Pred: test.pred, X: test.start, Y: test.bound}.Swapped()
	from := entries[0]
	to := l.Header
	const farthest = 4
	for n := 0; n < farthest && from != nil; n++ {
		if end := from.Terminator(); end.Op() == op.CondBr && end.Targets()[0] != end.Targets()[1] {
			if guard := edit.As(end.Operand(0), op.ICmp); guard != nil {
				given := simplify.RelationOf(guard, end.Targets()[0] == to)
				for _, form := range [...]simplify.Relation{asked, withoutOffset(asked)} {
					if holds, ok := given.Implies(form); ok {
						return holds
					}
				}
			}
		}
		from, to = from.SolePred(), from
	}
	return false
}

// withoutOffset writes "n + C > D" as "n > D - C", the form in which instcombine leaves the guard of a loop.
func withoutOffset(r simplify.Relation) simplify.Relation {
	sum := edit.As(r.X, op.Add)
	if sum == nil || !sum.Flags().Has(op.NSW) || !r.Pred.IsSigned() {
		return r
	}
	c, hasOffset := irx.IntOf(sum.Operand(1))
	d, isNumber := irx.IntOf(r.Y)
	if !hasOffset || !isNumber || arith.WrapsSigned(op.Sub, d, c) {
		return r
	}
	return simplify.Relation{Pred: r.Pred, X: sum.Operand(0), Y: irx.FromBits(sum.Type(), d.Sub(c))}
}

func replaceOutside(l *loops.Loop, i *edit.Inst, with edit.Value) {
	for use := range i.Uses() {
		if l.Excludes(use.User().Block()) {
			use.Set(with)
		}
	}
}

// widener computes a counter, and what is derived from it, in a wider type.
type widener struct {
	*loops.Loop
	extension op.Code  // that the values can bear
	noWrap    op.Flags // that makes it so
	wide      types.Type
	outside   *edit.Builder
}

const deepestDerived = 3

func widen(c *pass.Context, l *loops.Loop, narrow counter) {
	w := widener{Loop: l, extension: op.SExt, noWrap: op.NSW}
	if !narrow.next.Flags().Has(op.NSW) {
		w.extension = op.ZExt
		w.noWrap = op.NUW
		if !narrow.next.Flags().Has(op.NUW) && !staysBelowBound(l, narrow) {
			return
		}
	}
	w.wide = w.wantedType(narrow.phi, deepestDerived)
	if w.wide == nil || !c.Target.IsNativeInt(irx.ScalarBits(w.wide)) || !c.Begin(widenCounter, narrow.phi) {
		return
	}
	preheader := flow.Preheader(l)
	w.outside = edit.AtEnd(preheader)
	narrow.next.SetFlags(narrow.next.Flags() | w.noWrap)
	phi := edit.Before(narrow.phi).Phi(w.wide)
	next := edit.After(narrow.next).With(w.noWrap).Binary(op.Add, phi, w.extend(narrow.step))
	for _, pred := range narrow.phi.Targets() {
		if pred == preheader {
			phi.AddIncoming(w.extend(narrow.start), pred)
		} else {
			phi.AddIncoming(next, pred)
		}
	}
	w.rewriteUsers(narrow.next, next, nil, deepestDerived)
	w.rewriteUsers(narrow.phi, phi, narrow.next, deepestDerived)
	narrow.next.Replace(edit.After(next.(*edit.Inst)).Cast(op.Trunc, next, narrow.next.Type()))
	narrow.phi.Replace(edit.After(phi).Cast(op.Trunc, phi, narrow.phi.Type()))
}

// staysBelowBound reports whether the test of the loop keeps a counter from wrapping as an unsigned number.
func staysBelowBound(l *loops.Loop, c counter) bool {
	test, ok := limitOf(l)
	start, isNumber := irx.IntOf(c.start)
	return ok && test.phi == c.phi && test.testsNext && test.pred == op.ULT && irx.IsOne(c.step) &&
		isNumber && !start.IsAllOnes()
}

func (w *widener) extend(invariant edit.Value) edit.Value {
	return w.outside.Cast(w.extension, invariant, w.wide)
}

// isExtension reports whether a user extends a value as the counter is extended.
func (w *widener) isExtension(user *edit.Inst) bool {
	return user.Op() == w.extension || user.Op() == op.ZExt && bits.IsNonNegative(user.Operand(0))
}

// isDerived reports whether a user computes from a value and an invariant, without wrapping.
func (w *widener) isDerived(user *edit.Inst) bool {
	switch user.Op() {
	case op.Add, op.Sub, op.Mul, op.Shl:
		isShiftByNumber := irx.IsConstant(user.Operand(1))
		return user.Flags().Has(w.noWrap) && w.Contains(user.Block()) && (user.Op() != op.Shl || isShiftByNumber) &&
			w.IsInvariant(user.Operand(0)) != w.IsInvariant(user.Operand(1))
	}
	return false
}

// wantedType returns a type to which a value, or one derived from it, is extended in the loop, or nil.
func (w *widener) wantedType(v *edit.Inst, depth int) types.Type {
	for use := range v.Uses() {
		user := use.User()
		if w.Contains(user.Block()) && w.isExtension(user) {
			return user.Type()
		}
		if depth > 0 && w.isDerived(user) {
			if t := w.wantedType(user, depth-1); t != nil {
				return t
			}
		}
	}
	return nil
}

// rewriteUsers has the users of a narrow value, but for one, use its wide twin where they can.
func (w *widener) rewriteUsers(narrow *edit.Inst, wide edit.Value, skipped *edit.Inst, depth int) {
	operand := func(user *edit.Inst, n int) edit.Value {
		if user.Operand(n) == edit.Value(narrow) {
			return wide
		}
		return w.extend(user.Operand(n))
	}
	for _, user := range narrow.Users() {
		switch {
		case user == skipped || user.IsErased():
		case w.isExtension(user) && irx.Equal(user.Type(), w.wide):
			user.Replace(wide)
		case user.Op() == op.ICmp && w.Contains(user.Block()) && (w.extension == op.SExt || !user.Pred().IsSigned()) &&
			w.IsInvariant(user.Operand(0)) != w.IsInvariant(user.Operand(1)):
			user.Replace(edit.Before(user).Compare(user.Pred(), operand(user, 0), operand(user, 1)))
		case depth > 0 && w.isDerived(user) && w.wantedType(user, depth-1) != nil:
			twin := edit.Before(user).With(w.noWrap).Binary(user.Op(), operand(user, 0), operand(user, 1))
			w.rewriteUsers(user, twin, nil, depth-1)
			user.Replace(edit.Before(user).Cast(op.Trunc, twin, user.Type()))
		}
	}
}
