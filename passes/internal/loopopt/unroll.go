package loopopt

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/cfg"
	"github.com/llopt/llopt/internal/partial"
	"github.com/llopt/llopt/internal/ssa"
	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target/known"
)

var unrollPass = &pass.Pass{
	Name: "loop-unroll",
	Doc: "Replaces a loop by one copy of its body for each iteration, where their number is known and what is left " +
		"after folding is small. It follows #pragma unroll, with or without a count. The default pipeline runs it as " +
		"loop-unroll<private>, which on AMD and NVIDIA unrolls just the loops whose counters are all that keeps a " +
		"small array on the stack.",
	Variants: []*pass.Pass{
		{Name: "loop-unroll", Parameter: "private", Rules: []*pass.Rule{unrollFully},
			Func: unrollForStack, Only: []op.Code{op.Alloca}},
	},
	Aliases:   []string{"loop-unroll-full"},
	Rules:     []*pass.Rule{unrollFully, unrollByCount},
	Func:      unrollLoops,
	Only:      []op.Code{op.Phi},
	Converges: true,
}

var (
	unrollFully = &pass.Rule{
		Name:     "unroll-fully",
		Identity: "for i < 3 { f(i) } => f(0); f(1); f(2)",
		When: "The copies cost less than a threshold, which is higher under a pragma, on a GPU, " +
			"and most of all where a GPU's stack variable loses its variable index.",
	}
	unrollByCount = &pass.Rule{
		Name:     "unroll-by-count",
		Identity: "loop { body } => loop { body; body }",
		When:     "A pragma gives the count, and the copies stay under its threshold. Each copy keeps its test.",
	}
)

// Thresholds on all the copies of a loop, in the units of partial.Cost.
const (
	cpuThreshold    = 150
	gpuThreshold    = 300
	stackThreshold  = 2700
	pragmaThreshold = 16384

	mostTrips = 2048
	// largestFunction is the size past which nothing in a function is unrolled.
	largestFunction = 400_000
	// mostRounds is how many levels of a nest one run unrolls.
	mostRounds = 5
)

// unroller works on one function. Its buffers last from one to the next.
type unroller struct {
	*pass.Context
	evaluator partial.Evaluator
	copier    partial.Copier
	demoted   []*edit.Inst
	// chosen, if not nil, has the headers of the only loops to unroll, whose cost has been weighed.
	chosen map[*edit.Block]bool
	// declined has the headers of the loops that stay, and that have not changed since.
	declined map[*edit.Block]bool
}

func unrollLoops(c *pass.Context, f *edit.Func) {
	u := pass.Scratch[unroller](c)
	u.Context = c
	u.run(f, nil)
}

func (u *unroller) run(f *edit.Func, chosen map[*edit.Block]bool) {
	u.chosen = chosen
	u.declined = nil
	for range mostRounds {
		if !u.round(f) {
			break
		}
		cfg.EraseBlocks(cfg.Unreachable(f))
		pass.Scratch[ssa.Promoter](u.Context).PromoteAll(u.demoted)
		u.demoted = u.demoted[:0]
	}
	cfg.Tidy(f)
}

// round unrolls loops of which none lies in another, and reports whether there were any.
func (u *unroller) round(f *edit.Func) (isChanged bool) {
	list := innerFirst(f)
	if list == nil || !cfg.IsReducible(f) {
		return false
	}
	if u.declined == nil {
		u.declined = map[*edit.Block]bool{}
	}
	stale := map[*loops.Loop]bool{}
	for _, l := range list {
		switch {
		case stale[l]:
			stale[l.Parent] = true
			delete(u.declined, l.Header)
		case u.declined[l.Header] || u.chosen != nil && !u.chosen[l.Header]:
		case u.unroll(l):
			stale[l.Parent] = true
			isChanged = true
		default:
			u.declined[l.Header] = true
		}
	}
	return isChanged
}

func (u *unroller) unroll(l *loops.Loop) bool {
	count := 0
	if values, ok := hint(l, "llvm.loop.unroll.count"); ok && len(values) == 1 {
		count, _ = irx.IndexOf(irx.ValueIn(values[0]), math.MaxInt32)
	}
	if count == 1 || hasHint(l, "llvm.loop.unroll.disable") || hasHint(l, "llvm.loop.disable_nonforced") && count == 0 {
		return false
	}
	isAsked := count > 0 || hasHint(l, "llvm.loop.unroll.full") || hasHint(l, "llvm.loop.unroll.enable")
	end := l.Header.Terminator()
	size, obstacle := measure(l)
	trips := 0
	if obstacle == "" {
		trips, obstacle = u.countTrips(l, size, u.threshold(l, isAsked))
	}
	switch {
	case obstacle == "" && (count == 0 || trips <= count):
		if !u.Begin(unrollFully, end) {
			return false
		}
		u.repeat(l, flow.Preheader(l), trips)
		return true
	case count > 0 && size > 0 && count*size <= pragmaThreshold && latchOf(l) != nil && u.Begin(unrollByCount, end):
		u.repeatWithin(l, count)
		return true
	}
	u.Missed(unrollFully, end, "the loop is not unrolled: %s",
		cmp.Or(obstacle, "its pragma asks for fewer copies than it has iterations"))
	return false
}

// measure counts the instructions of a loop, or else says why it cannot be copied.
func measure(l *loops.Loop) (size int, obstacle string) {
	if latchOf(l) == nil || !flow.CanHavePreheader(l) || !flow.CanMergeLatches(l) {
		return 0, "it has several back edges, or an edge that cannot be split"
	}
	if l.Header.Func().NumValues() > largestFunction {
		return 0, "the function is too large"
	}
	for _, b := range l.Blocks() {
		for i := range b.Insts() {
			size++
			isPinned := i.IsNoDuplicate() || irx.IsTokenLike(i.Type()) || i.Op() == op.Alloca ||
				i.Known() == known.NoAliasScope ||
				i.Op() == op.IndirectBr || i.Op() == op.CallBr || i.Op() == op.Invoke && isUsedOutside(l, i)
			if isPinned || b.IsAddressTaken() {
				return 0, pass.Describe(i) + " cannot be copied"
			}
		}
	}
	return size, ""
}

func (u *unroller) threshold(l *loops.Loop, isAsked bool) int {
	f := l.Header.Func()
	threshold := cpuThreshold
	switch {
	case isAsked || u.chosen != nil:
		return pragmaThreshold
	case u.Level == 1 || f.HasAttr("optsize") || f.HasAttr("minsize"):
		return cpuThreshold / 10
	case u.Target.IsGPU() && indexesStack(l):
		return stackThreshold
	case u.Target.IsGPU():
		threshold = gpuThreshold
	}
	if u.Level == 3 {
		threshold *= 2
	}
	return threshold
}

// indexesStack reports whether the loop's own counters choose a place in a stack variable that registers could hold.
func indexesStack(l *loops.Loop) bool {
	const mostBytes = 1024
	for _, b := range l.Blocks() {
		for i := range b.Insts() {
			if i.Op() != op.GEP || !types.IsPointer(i.Type()) || !dependsOnHeader(l, i, 6) {
				continue
			}
			variable := edit.As(alias.Underlying(i), op.Alloca)
			if variable != nil && b.Func().Module.Target.AllocSize(variable.ElemType()) <= mostBytes {
				return true
			}
		}
	}
	return false
}

func dependsOnHeader(l *loops.Loop, v edit.Value, depth int) bool {
	i, ok := v.(*edit.Inst)
	if !ok || depth == 0 || l.Excludes(i.Block()) || i.IsPhi() && i.Block() == l.Header {
		return ok && i.IsPhi() && i.Block() == l.Header
	}
	for n, operand := range i.Operands() {
		if n < 3 && dependsOnHeader(l, operand, depth-1) {
			return true
		}
	}
	return false
}

// countTrips runs the loop on what is known, and returns the most iterations that it can take, or else why it gave up.
func (u *unroller) countTrips(l *loops.Loop, size, threshold int) (trips int, obstacle string) {
	const unknown = "the number of iterations is not a constant"
	f := l.Header.Func()
	e := &u.evaluator
	e.Reset(f, f)
	latch := latchOf(l)
	phis := slices.Collect(l.Header.Phis())
	facts := make([]partial.Fact, len(phis))
	for n, phi := range phis {
		if start := l.Start(phi); start != nil {
			facts[n] = partial.FactOf(f, start)
		}
	}
	// What folds away costs time too.
	steps := 16 * threshold
	for cost := 0; trips < mostTrips && steps > 0; steps -= size {
		for n, phi := range phis {
			e.Set(phi.ID(), facts[n])
		}
		cost += e.Run(l.Blocks(), threshold-cost)
		trips++
		switch {
		case cost > threshold && trips > 1:
			return 0, fmt.Sprintf("the copies would cost more than %d", threshold)
		case cost > threshold:
			return 0, fmt.Sprintf("its body alone costs more than %d", threshold)
		case !e.Takes(latch, l.Header):
			return trips, ""
		case !slices.ContainsFunc(l.Blocks(), func(b *edit.Block) bool { return isExiting(l, b) && e.Decides(b) }):
			return 0, unknown
		}
		for n, phi := range phis {
			facts[n] = e.Of(phi.Incoming(latch))
		}
	}
	return 0, "it has too many iterations"
}
