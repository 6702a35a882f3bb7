package uniformity

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/edit"
)

// flow holds what it takes to follow lanes that have parted at a branch.
type flow struct {
	post  *dom.Tree
	place []int // by block ID, in reverse postorder
	// budget is the number of blocks that may still be visited. Regions overlap,
	// so without it the work could be quadratic.
	budget  int
	partial []bool // by block ID: some lanes may skip the block
}

// diverge marks what varies because the lanes may leave a block by different edges.
func (s *solver) diverge(from *edit.Block) {
	if s.flow == nil {
		s.flow = &flow{
			post: dom.PostOf(s.f), place: make([]int, s.f.NumBlocks()), budget: 1024 + 64*s.f.NumBlocks(),
			partial: make([]bool, s.f.NumBlocks()),
		}
		for n, b := range dom.Of(s.f).Order() {
			s.flow.place[b.ID()] = n
		}
	}
	if s.flow.budget < 0 {
		return
	}
	meeting := s.flow.post.Parent(from)
	region, inRegion := reach(from, (*edit.Block).Succs, func(b *edit.Block) bool { return b != meeting })
	s.flow.budget -= len(region)
	if s.flow.budget < 0 {
		for i := range s.f.Insts() {
			s.mark(i)
		}
		return
	}
	for _, b := range region {
		if !s.flow.partial[b.ID()] {
			s.flow.partial[b.ID()] = true
			for i := range b.Insts() {
				s.markVariable(i)
			}
		}
	}
	if meeting != nil {
		s.markPhis(meeting)
	}
	s.markJoins(from, region)
	if inRegion[from] {
		s.markLoopExits(reach(from, (*edit.Block).Preds, func(b *edit.Block) bool { return inRegion[b] }))
	}
}

// reach finds the blocks that are one or more steps from start, through blocks that are allowed.
func reach(
	start *edit.Block, step func(*edit.Block) []*edit.Block, allowed func(*edit.Block) bool,
) ([]*edit.Block, map[*edit.Block]bool) {
	list, found := []*edit.Block{start}, map[*edit.Block]bool{}
	for n := 0; n < len(list); n++ {
		for _, next := range step(list[n]) {
			if !found[next] && allowed(next) {
				found[next] = true
				list = append(list, next)
			}
		}
	}
	return list[1:], found
}

// markJoins labels each block with the edge or join that lanes last came
// through. Where two labels arrive, lanes bring different values to the phis.
func (s *solver) markJoins(from *edit.Block, region []*edit.Block) {
	place := func(b *edit.Block) int { // what lies behind the branch is reached last
		return (s.flow.place[b.ID()] - s.flow.place[from.ID()] + len(s.flow.place)) % len(s.flow.place)
	}
	slices.SortStableFunc(region, func(a, b *edit.Block) int { return place(a) - place(b) })
	labels := map[*edit.Block]*edit.Block{}
	for _, succ := range from.Succs() {
		labels[succ] = succ
	}
	for _, b := range region {
		if b == from || labels[b] == nil {
			continue
		}
		for _, succ := range b.Succs() {
			if labels[succ] == nil {
				labels[succ] = labels[b]
			} else if labels[succ] != labels[b] {
				labels[succ] = succ
				s.markPhis(succ)
			}
		}
	}
}

func (s *solver) markPhis(b *edit.Block) {
	for phi := range b.Phis() {
		for _, v := range phi.Operands() {
			if v != phi.Operand(0) {
				s.mark(phi)
			}
		}
	}
}

// markLoopExits marks the outside users of a loop that lanes leave at different times.
func (s *solver) markLoopExits(loop []*edit.Block, inLoop map[*edit.Block]bool) {
	for _, b := range loop {
		for i := range b.Insts() {
			for use := range i.Uses() {
				if !inLoop[use.User().Block()] {
					s.mark(use.User())
				}
			}
		}
	}
}
