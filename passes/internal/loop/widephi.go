package loop

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var splitWidePhisPass = &pass.Pass{
	Name: "igc-loop-split-wide-phis",
	Doc: "Carries the parts of a wide accumulator round a loop one by one, where each iteration takes it apart and " +
		"joins it again. Code after the loop joins the parts for itself.",
	Rules: []*pass.Rule{phiPerPart},
	Func:  eachLoop(splitWidePhis, op.ShuffleVector, op.Phi),
}

var phiPerPart = &pass.Rule{
	Name:     "phi-per-part",
	Identity: "p = phi [s, concat(a, b)]; low(p); high(p) => phi [low(s), a]; phi [high(s), b]",
	When: "p is only sliced, perhaps behind a bitcast; each slice lies within one part; " +
		"and nothing else in the loop uses the joined value. The new phis are split in their turn.",
}

// slice is the lanes of a vector from start on.
type slice struct {
	vector edit.Value
	start  int
}

// source returns where a run of the lanes of a shuffle comes from, if that is one run too. Undefined lanes fit any run.
func (s slice) source(lanes int) (slice, bool) {
	shuffle := edit.As(s.vector, op.ShuffleVector)
	if shuffle == nil {
		return s, false
	}
	mask, ok := shuffle.Mask()
	if !ok {
		return s, false
	}
	first := -1
	for n, lane := range mask[s.start : s.start+lanes] {
		if lane < 0 {
			continue
		}
		if lane < n || first >= 0 && lane != first+n {
			return s, false
		}
		first = lane - n
	}
	if first < 0 {
		return s, false
	}
	width := irx.Lanes(shuffle.Operand(0).Type())
	return slice{shuffle.Operand(first / width), first % width}, first%width+lanes <= width
}

// narrowest traces some lanes back through shuffles, to the shortest vector that has them all.
func (s slice) narrowest(lanes int) slice {
	const maxJoins = 64
	whole := irx.Lanes(s.vector.Type())
	best := s
	for range maxJoins {
		var ok bool
		s, ok = s.source(lanes)
		if !ok {
			break
		}
		// A part may also be as wide as the whole, with lanes to spare.
		width, least := irx.Lanes(s.vector.Type()), irx.Lanes(best.vector.Type())
		if width < least || width == whole && least == whole {
			best = s
		}
	}
	return best
}

// cut is a slice of the wide phi, with the same lanes as the back edge has them before they are joined.
type cut struct {
	shuffle *edit.Inst
	start   int
	part    slice
}

// widePhi is a phi that can be split.
type widePhi struct {
	*loops.Loop
	phi, next, joined *edit.Inst // next is joined, or a bitcast of it
	cuts              []cut
}

func splitWidePhis(c *pass.Context, l *loops.Loop) {
	for work := slices.Collect(l.Header.Phis()); len(work) > 0; work = work[1:] {
		phi := work[0]
		if irx.Lanes(phi.Type()) == 0 {
			continue
		}
		w := widePhi{Loop: l, phi: phi, next: edit.As(l.Next(phi), op.ShuffleVector, op.BitCast)}
		if w.next != nil && w.findCuts() && w.canRejoin() && flow.CanHavePreheader(l) && c.Begin(phiPerPart, phi) {
			work = append(work, w.split()...) // a part may be made of parts
		}
	}
}

func (w *widePhi) findCuts() bool {
	views := []*edit.Inst{w.phi}
	w.joined = w.next
	if w.next.Op() == op.BitCast {
		w.joined = edit.As(w.next.Operand(0), op.ShuffleVector)
		views = w.phi.Users()
	}
	if w.joined == nil {
		return false
	}
	for _, view := range views {
		if view != w.phi && view.Op() != op.BitCast || !irx.Equal(view.Type(), w.joined.Type()) {
			return false
		}
		for _, user := range view.Users() {
			lanes := irx.Lanes(user.Type())
			taken, ok := slice{vector: user}.source(lanes)
			if !ok || taken.vector != edit.Value(view) {
				return false
			}
			part := slice{w.joined, taken.start}.narrowest(lanes)
			if part.vector == edit.Value(w.joined) || part.vector == edit.Value(view) {
				return false
			}
			w.cuts = append(w.cuts, cut{user, taken.start, part})
		}
	}
	slices.SortStableFunc(w.cuts, func(a, b cut) int { return a.start - b.start })
	return len(w.cuts) > 0
}

// canRejoin reports whether the joined value is needed only after the loop, where it can be built anew.
func (w *widePhi) canRejoin() bool {
	for _, v := range []*edit.Inst{w.next, w.joined} {
		if w.IsInvariant(v) {
			continue
		}
		for _, user := range v.Users() {
			if user != w.phi && user != w.next &&
				(w.Contains(user.Block()) || user.IsPhi() && user.NumOperands() > 1 || !hasRoomFor(user)) {
				return false
			}
		}
	}
	return true
}

// hasRoomFor reports whether shuffles can stand where a user needs them. Nothing can come ahead of a pad.
func hasRoomFor(user *edit.Inst) bool {
	return user.Block().FirstNonPhi().Op() != op.CatchSwitch && !user.Op().IsPad()
}

// split returns the new phis.
func (w *widePhi) split() (parts []*edit.Inst) {
	before := edit.AtEnd(flow.Preheader(w.Loop))
	start := before.BitCast(w.Start(w.phi), w.joined.Type())
	phis := map[slice]*edit.Inst{}
	results := make([]edit.Value, len(w.cuts))
	for n, cut := range w.cuts {
		place := slice{cut.part.vector, cut.start - cut.part.start}
		if phis[place] == nil {
			phis[place] = w.carry(place, before, start)
			parts = append(parts, phis[place])
		}
		results[n] = phis[place]
		if !irx.Equal(cut.shuffle.Type(), cut.part.vector.Type()) {
			results[n] = edit.Before(cut.shuffle).Shuffle(phis[place], nil,
				irx.Run(cut.part.start, irx.Lanes(cut.shuffle.Type())))
		}
	}
	for n, cut := range w.cuts {
		cut.shuffle.Replace(results[n])
	}
	for _, view := range w.phi.Users() {
		view.Erase()
	}
	w.phi.Erase()
	w.rejoinOutside(w.next)
	w.rejoinOutside(w.joined)
	return parts
}

// carry adds the phi for a part, whose first lane is lane part.start of the whole.
func (w *widePhi) carry(part slice, before *edit.Builder, start edit.Value) *edit.Inst {
	t := part.vector.Type().(*types.VectorType)
	mask := irx.Run(part.start, irx.Lanes(t))
	for n, lane := range mask {
		if lane < 0 || lane >= irx.Lanes(start.Type()) {
			mask[n] = -1
		}
	}
	// As in IGC, a constant start is not folded here.
	first := before.Insert(&ir.InstShuffleVector{X: start, Y: irx.Undef(start.Type()), Mask: irx.MaskOf(mask), Typ: t})
	phi := edit.Before(w.phi).Named("split").Phi(t)
	for _, pred := range w.phi.Targets() {
		if w.Contains(pred) {
			phi.AddIncoming(part.vector, pred)
		} else {
			phi.AddIncoming(first, pred)
		}
	}
	return phi
}

// rejoinOutside gives each user of root a copy of the shuffles that serve only to build it, and erases those.
// A root that the loop does not compute stays as it is.
func (w *widePhi) rejoinOutside(root *edit.Inst) {
	if root.IsErased() || w.IsInvariant(root) {
		return
	}
	chain := []*edit.Inst{root}
	for n := 0; n < len(chain); n++ {
		for _, operand := range chain[n].Operands() {
			if link := edit.As(operand, op.ShuffleVector); link != nil && link.NumUses() == 1 && w.Contains(link.Block()) {
				chain = append(chain, link)
			}
		}
	}
	for _, user := range root.Users() {
		copies := edit.Copies{}
		builder := edit.Before(user)
		if user.IsPhi() {
			builder = edit.AfterPhis(user.Block())
		}
		for _, link := range slices.Backward(chain) {
			for _, operand := range link.Operands() {
				if user.IsPhi() && !w.IsInvariant(operand) && copies[operand] == nil { // stay in LCSSA form
					phi := edit.Before(user).Named("join").Phi(operand.Type())
					phi.AddIncoming(operand, user.Targets()[0])
					copies[operand] = phi
				}
			}
			copies[link] = builder.Copy(link, copies.Of)
		}
		user.ReplaceOperand(root, copies[root])
		if user.IsPhi() {
			user.Replace(copies[root])
		}
	}
	for _, link := range chain {
		link.Erase()
	}
}
