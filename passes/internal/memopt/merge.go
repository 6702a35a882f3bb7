package memopt

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

const mergeLiberties = "Merges pointers with other kinds of element, by way of integers. " +
	"With a platform, computes resource and private addresses in 32 bits, as the hardware does."

var (
	mergeLoads = &pass.Rule{
		Name:     "merge-loads",
		Identity: "load p; load p+4 => load <2 x T> p",
		When: "The target has an access of that width and alignment, and the later loads can rise to the first. " +
			"The vector may span a gap, except through a noalias pointer.",
		Relaxed: mergeLiberties + " Spans gaps through noalias pointers.",
	}
	mergeStores = &pass.Rule{
		Name:     "merge-stores",
		Identity: "store x, p; store y, p+4 => store <x, y>, p",
		When:     "The target has an access of that width and alignment, and the earlier stores can sink to the last.",
		Relaxed:  mergeLiberties,
	}
)

// merge lets each access of one kind in turn lead those after it.
func (o *optimizer) merge(references []reference, access op.Code) {
	rule, rewrite := mergeLoads, o.rewriteLoads
	if access == op.Store {
		rule = mergeStores
		rewrite = o.rewriteStores
	}
	for n := range references {
		leader := &references[n]
		if leader.access != access || leader.lane == 0 || !o.widths.merges(leader.Space) {
			continue
		}
		group := o.gather(references, n, rule)
		if len(group) < 2 {
			continue
		}
		if members, shape := o.partition(group, leader); len(members) > 1 && o.c.Begin(rule, leader.inst) {
			merged := rewrite(leader, members, shape)
			*leader = o.referenceTo(merged, merged.Effects(), leader.position)
		}
	}
}

// gather returns, in order of address, a leader and the accesses at a constant distance that can move to its place.
func (o *optimizer) gather(references []reference, n int, rule *pass.Rule) []*reference {
	const reach = 4 * maxBytes // what lies further away has little bearing on the leader's share
	leader := &references[n]
	o.group = append(o.group[:0], leader)
	group := o.group
	for m := n + 1; m < len(references) && len(group) < 2*maxBytes; m++ {
		r := &references[m]
		if apart := int(r.position - leader.position); max(apart, -apart) > o.window {
			break
		}
		if r.Anchor != leader.Anchor || r.access != leader.access || r.Space != leader.Space || !o.mixes(leader, r) ||
			uint64(r.Offset-leader.Offset+reach) > 2*reach {
			continue
		}
		if obstacle := o.obstacle(references, n, m); obstacle == nil {
			group = append(group, r)
		} else if o.c.WantsMissed() && (r.Offset == leader.end() || leader.Offset == r.end()) {
			o.c.Missed(rule, r.inst, "%s cannot join %s, because of %s", pass.Describe(r.inst),
				pass.Describe(leader.inst), pass.Describe(obstacle.inst))
		}
	}
	if group[len(group)-1].Offset < leader.Offset { // the sort is quickest on what is nearly in order
		slices.Reverse(group)
	}
	slices.SortStableFunc(group, func(a, b *reference) int {
		return cmp.Compare(a.Offset-leader.Offset, b.Offset-leader.Offset)
	})
	o.group = group
	return group
}

// mixes reports whether the elements of two accesses can share a vector.
func (o *optimizer) mixes(a, b *reference) bool {
	if a.lane != b.lane && min(a.lane, b.lane) < 4 {
		return false
	}
	return !a.holdsPointers && !b.holdsPointers || o.c.Relaxed || sameKind(a.inst.ElemType(), b.inst.ElemType())
}

// sameKind reports whether both types hold numbers, or both pointers into one space.
func sameKind(a, b types.Type) bool {
	spaceA, isPointerA := irx.Space(a)
	spaceB, isPointerB := irx.Space(b)
	return isPointerA == isPointerB && spaceA == spaceB
}

// obstacle returns what keeps reference m from the place of reference n, or nil.
// Leaders only advance, so each stretch is searched once for each reference.
func (o *optimizer) obstacle(references []reference, n, m int) *reference {
	r := &references[m]
	k := m - 1
	if r.obstacle != 0 {
		k = int(r.obstacle) - 1
	}
	for ; k >= n; k-- {
		if o.obstructs(&references[k], r) {
			r.obstacle = int32(k + 1)
			return &references[k]
		}
	}
	r.obstacle = unobstructed
	return nil
}

// piece is the best way to cover a group from one of its members onwards.
type piece struct {
	shape
	// length is the number of members in the first access. cost is for all accesses.
	length, cost int
}

// partition covers a group with the fewest accesses, and then the fewest unused
// bytes. It returns the part that has the leader.
func (o *optimizer) partition(group []*reference, leader *reference) ([]*reference, shape) {
	const accessCost = 1 << 16
	o.plan = append(o.plan[:0], make([]piece, len(group)+1)...)
	plan := o.plan
	spansGaps := leader.access == op.Load && (o.c.Relaxed || !leader.IsNoAlias())
	limit := o.widths.limit(leader)
	for start := len(group) - 1; start >= 0; start-- {
		first := group[start]
		plan[start] = piece{length: 1, cost: accessCost + plan[start+1].cost}
		s := shape{bytes: first.Size, lane: int64(first.lane), align: int64(first.align)}
		s.memberAlign = s.align
		for end, offsets := start+1, int64(0); end < len(group); end++ {
			r := group[end]
			offset := r.Offset - first.Offset
			s.gap += max(offset-s.bytes, 0)
			s.bytes = max(s.bytes, offset+r.Size)
			s.lane = min(s.lane, int64(r.lane))
			offsets |= offset
			if s.bytes > limit || s.gap > 0 && !spansGaps {
				break
			}
			s.align = max(s.align, target.AlignAt(int64(r.align), offset))
			s.memberAlign = max(s.memberAlign, int64(r.align))
			if cost := accessCost + int(s.gap) + plan[end+1].cost; cost <= plan[start].cost &&
				offsets%s.lane == 0 && s.bytes > s.lane && o.widths.allows(leader, s) {
				plan[start] = piece{s, end + 1 - start, cost}
			}
		}
	}
	for start := 0; ; start += plan[start].length {
		if members := group[start : start+plan[start].length]; slices.Contains(members, leader) {
			return members, plan[start].shape
		}
	}
}
