package loop

import (
	"cmp"
	"slices"
	"sync"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/match"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var allocaUpperBoundPass = &pass.Pass{
	Name: "igc-loop-alloca-upperbound",
	Doc: "Gives a loop over a small private array a constant trip count, so that it can be unrolled and the array " +
		"kept in registers. IGC takes the count from the type that a getelementptr " +
		"names; llopt takes it from the allocation.",
	Rules: []*pass.Rule{constantTrips},
	Func: func(c *pass.Context, f *edit.Func) {
		addresses := sync.OnceValue(func() *address.Analysis { return address.New(f) })
		eachLoop(func(c *pass.Context, l *loops.Loop) { boundTrips(c, l, addresses) }, op.Alloca, op.Phi)(c, f)
	},
}

const maxTrips = 32

var constantTrips = &pass.Rule{
	Name:     "constant-trips",
	Identity: "for i < n { a[i] } => for j < len(a) { if i < n { a[i] } }",
	When: "The loop is one block with no convergent call, counts up from 0 to a variable that it does not change, " +
		"and indexes an alloca of fixed size that has room for at most 32 iterations. Only what the loop passes to its " +
		"next iteration is used after it. One more iteration is allowed for if it may stop before the access.",
}

var countsUp = match.Bind(match.J, match.OneUse(
	match.Compare(op.SLT, match.Bind(match.I, match.Add(match.X, match.One)), match.Y)))

// countedLoop is one block that ends in "next = counter + 1; test = next < n".
type countedLoop struct {
	*loops.Loop
	counter, next, test *edit.Inst
}

func boundTrips(c *pass.Context, l *loops.Loop, addresses func() *address.Analysis) {
	m, ok := match.Of(repeatCondition(l), countsUp)
	if !ok || !l.IsInvariant(m[match.Y]) {
		return
	}
	if _, isNumber := irx.IntOf(m[match.Y]); isNumber {
		return
	}
	loop := countedLoop{Loop: l, counter: headerPhi(l, m[match.X]), next: m.Inst(match.I), test: m.Inst(match.J)}
	if loop.counter == nil || !match.Is(l.Start(loop.counter), match.Zero) ||
		l.Next(loop.counter) != m[match.I] || loop.next.NumUses() != 2 {
		return
	}
	trips := loop.tripsInBounds(c, addresses())
	if trips == 0 || arith.MaxSigned(irx.ScalarBits(loop.next.Type())).Below(int(trips)) {
		return
	}
	if pinned := firstFrom(l.Header.First(), isPinned); pinned != nil {
		c.Missed(constantTrips, loop.test, "%s cannot go under a branch", pass.Describe(pinned))
	} else if lost := loop.lostValue(); lost != nil {
		c.Missed(constantTrips, loop.test, "%s is used after the loop", pass.Describe(lost))
	} else if c.Begin(constantTrips, loop.test) {
		loop.runAlways(trips)
	}
}

// tripsInBounds returns how many iterations can start before one is sure to access past the end of a small alloca.
// If there is none it returns 0.
func (l countedLoop) tripsInBounds(c *pass.Context, addresses *address.Analysis) (trips int64) {
	// unfinished is 1 once the iteration that would go past the end may stop before it does.
	unfinished := int64(0)
	limit := func(pointer edit.Value, size int64) {
		at := addresses.Of(pointer)
		if edit.As(at.Base, op.Alloca) == nil || at.Offset < 0 {
			return
		}
		room := addresses.ObjectSize(at.Base) - at.Offset // not positive if the size is unknown
		bytes := max(size, 1)
		stride, ok := addresses.Stride(at, l.counter)
		if ok && stride > 0 && bytes <= room && (room-bytes)/stride < maxTrips {
			own := (room-size)/stride + 1 + unfinished
			trips = min(cmp.Or(trips, own), own)
		}
	}
	for i := range l.Header.Insts() {
		if mayNotReturn(i) {
			unfinished = 1
		}
		if i.AddressUse() == nil || i.IsVolatile() || c.Target.StoreSize(i.ElemType()) == 0 {
			continue
		}
		limit(i.Address(), c.Target.StoreSize(i.ElemType()))
		if row := rowOf(i.Address()); row != nil {
			limit(row, 0) // it may point just past the end, and a later index back inside
		}
	}
	return trips
}

// rowOf returns the inbounds getelementptr of an alloca that an address builds on, or nil.
// Outside the alloca it is poison, whatever is added to it.
func rowOf(pointer edit.Value) *edit.Inst {
	const maxDimensions = 8
	for range maxDimensions {
		gep := edit.As(pointer, op.GEP)
		if gep == nil {
			break
		}
		pointer = gep.Operand(0)
		if edit.As(pointer, op.Alloca) != nil && gep.Flags().Has(op.InBounds) {
			return gep
		}
	}
	return nil
}

// lostValue returns a value that is used after the loop, and that idle iterations would not keep.
func (l countedLoop) lostValue() *edit.Inst {
	kept := map[edit.Value]bool{}
	for phi := range l.Header.Phis() {
		kept[l.Next(phi)] = true
	}
	isOutside := func(user *edit.Inst) bool { return user.Block() != l.Header }
	return firstFrom(l.Header.First(), func(i *edit.Inst) bool {
		return (i.IsPhi() || !kept[i]) && slices.ContainsFunc(i.Users(), isOutside)
	})
}

// runAlways makes the loop go round a fixed number of times, and skip its body once the old test has failed.
func (l countedLoop) runAlways(trips int64) {
	header := l.Header
	t := l.counter.Type()
	carried := slices.DeleteFunc(slices.Collect(header.Phis()), func(phi *edit.Inst) bool { return phi == l.counter })
	body := header.FirstNonPhi().SplitBefore(edit.Suffixed(header.Name(), ".if.cond"))
	branch := body.Terminator()
	latch := branch.SplitBefore(edit.Suffixed(header.Name(), ".cont"))
	l.Adopt(body, latch)
	l.next.Sink(branch)
	l.test.Sink(branch)

	b := edit.Before(l.counter)
	active := b.Named(edit.Suffixed(l.test.Name(), ".cond.phi")).Phi(types.I1)
	trip := b.Named(edit.Suffixed(l.test.Name(), ".newind.phi")).Phi(t)
	b = edit.Before(branch)
	nextTrip := b.Named(".newind.next").BinaryInt(op.Add, trip, 1)
	branch.SetOperand(0, b.Named(".newcmp").Compare(op.SLT, nextTrip, irx.Int(t, trips)))
	for _, pred := range l.counter.Targets() {
		if pred == latch {
			active.AddIncoming(l.test, pred)
			trip.AddIncoming(nextTrip, pred)
		} else {
			active.AddIncoming(irx.Bool(true), pred)
			trip.AddIncoming(irx.Zero(t), pred)
		}
	}
	header.Fork(active, body, latch)

	nexts := make([]edit.Value, len(carried))
	for n, phi := range carried {
		nexts[n] = phi.Incoming(latch)
	}
	b = edit.Before(l.next)
	for n, phi := range carried {
		kept := b.Named(edit.Suffixed(phi.Name(), ".cont.phi")).Phi(phi.Type())
		if computed, ok := nexts[n].(*edit.Inst); ok && computed.Block() == body {
			computed.ReplaceEscapes(kept)
		}
		kept.AddIncoming(phi, header)
		kept.AddIncoming(nexts[n], body)
		phi.SetOperand(slices.Index(phi.Targets(), latch), kept)
	}
}
