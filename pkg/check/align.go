package check

import (
	"hash/maphash"
	"slices"
	"sort"

	"github.com/llopt/llopt/internal/interp"
)

// unmatched stands for the partner of a site that has none.
const unmatched = -2

// alignment pairs sites of two versions of a function, in order, as a patience diff pairs lines. A poor
// alignment only makes more sites count as changed, since each pair is compared in full afterwards.
type alignment struct {
	// forward maps the old sites to the new, and backward the new to the old.
	forward, backward []int32
	old, fresh        [levels][]uint64
}

// levels is the number of ways to tell sites apart: by all that they are computed from, by their
// operands' kinds, by themselves, and by their opcodes.
const levels = 4

func align(old, fresh []interp.Site) *alignment {
	seed := maphash.MakeSeed()
	a := &alignment{
		forward: slices.Repeat([]int32{unmatched}, len(old)), backward: slices.Repeat([]int32{unmatched}, len(fresh)),
		old: tokens(seed, old), fresh: tokens(seed, fresh),
	}
	const maxDepth = 24
	a.match(gap{0, len(old), 0, len(fresh)}, 0, maxDepth)
	return a
}

func tokens(seed maphash.Seed, sites []interp.Site) (byLevel [levels][]uint64) {
	for level := range byLevel {
		byLevel[level] = make([]uint64, len(sites))
	}
	deep, shallow := byLevel[0], byLevel[1]
	combine := func(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }
	// A name counts, but not a number, which any new value shifts.
	own := func(site *interp.Site) uint64 {
		if len(site.Name) > 1 && site.Name[1] > '9' {
			return combine(site.Print, maphash.String(seed, site.Name))
		}
		return site.Print
	}
	for n := range sites {
		site := &sites[n]
		deep[n] = own(site)
		shallow[n] = own(site)
		for _, operand := range site.Operands {
			if operand != interp.Constant {
				deep[n] = combine(deep[n], deep[operand]) // 0 for one that comes later
				shallow[n] = combine(shallow[n], own(&sites[operand]))
			}
		}
		byLevel[2][n] = site.Print
		byLevel[3][n] = uint64(site.Op)
	}
	return byLevel
}

// gap is a stretch of each version that is not matched yet.
type gap struct{ oldStart, oldEnd, start, end int }

func (g gap) isEmpty() bool { return g.oldStart == g.oldEnd || g.start == g.end }

func (a *alignment) pair(old, fresh int) {
	a.forward[old] = int32(fresh)
	a.backward[fresh] = int32(old)
}

func (a *alignment) match(g gap, level, depth int) {
	if level == levels || depth == 0 {
		return
	}
	old, fresh := a.old[level], a.fresh[level]
	for !g.isEmpty() && old[g.oldStart] == fresh[g.start] {
		a.pair(g.oldStart, g.start)
		g.oldStart++
		g.start++
	}
	for !g.isEmpty() && old[g.oldEnd-1] == fresh[g.end-1] {
		g.oldEnd--
		g.end--
		a.pair(g.oldEnd, g.end)
	}
	if g.isEmpty() {
		return
	}
	found := anchors(old[g.oldStart:g.oldEnd], fresh[g.start:g.end])
	if len(found) == 0 {
		a.match(g, level+1, depth-1)
		return
	}
	rest := g
	for _, anchor := range found {
		oldAt, at := g.oldStart+anchor.old, g.start+anchor.fresh
		a.match(gap{rest.oldStart, oldAt, rest.start, at}, 0, depth-1)
		a.pair(oldAt, at)
		rest.oldStart = oldAt + 1
		rest.start = at + 1
	}
	a.match(rest, 0, depth-1)
}

type anchor struct{ old, fresh int }

// anchors takes the tokens that both lists have equally often, pairs them
// in turn, and returns the most pairs that keep their order.
func anchors(old, fresh []uint64) []anchor {
	places := map[uint64][]int{}
	for n, token := range old {
		places[token] = append(places[token], n)
	}
	counts := map[uint64]int{}
	for _, token := range fresh {
		counts[token]++
	}
	var pairs []anchor
	for n, token := range fresh {
		if left := places[token]; len(left) == counts[token] {
			pairs = append(pairs, anchor{left[0], n})
			places[token] = left[1:]
			counts[token]--
		}
	}
	return longestRising(pairs)
}

func longestRising(pairs []anchor) []anchor {
	// ends[k] is the pair that ends the best run of k+1.
	var ends []int
	previous := make([]int, len(pairs))
	for n, pair := range pairs {
		k := sort.Search(len(ends), func(k int) bool { return pairs[ends[k]].old > pair.old })
		if k > 0 {
			previous[n] = ends[k-1]
		}
		if k == len(ends) {
			ends = append(ends, n)
		}
		ends[k] = n
	}
	run := make([]anchor, len(ends))
	for k := len(ends) - 1; k >= 0; k-- {
		run[k] = pairs[ends[k]]
		if k > 0 {
			ends[k-1] = previous[ends[k]]
		}
	}
	return run
}

// changedSites marks the sites of one version that the other lacks, has in another block, or has with other operands.
func changedSites(sites, others []interp.Site, partners []int32, redefined map[string]bool) []bool {
	corresponds := func(site, other int32) bool {
		return site == interp.Constant && other == interp.Constant || site != interp.Constant && partners[site] == other
	}
	changed := make([]bool, len(sites))
	for n := range sites {
		site := &sites[n]
		if partners[n] == unmatched {
			changed[n] = true
			continue
		}
		other := &others[partners[n]]
		isParameter := int32(n) < site.Block
		changed[n] = site.Print != other.Print || !corresponds(site.Block, other.Block) ||
			isParameter && partners[n] != int32(n) ||
			!slices.EqualFunc(site.Operands, other.Operands, corresponds) ||
			!slices.EqualFunc(site.Targets, other.Targets, corresponds) ||
			slices.ContainsFunc(site.Symbols, func(name string) bool { return redefined[name] })
	}
	return changed
}
