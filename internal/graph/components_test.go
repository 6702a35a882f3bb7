package graph_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/llopt/llopt/internal/graph"
)

func graphOf(succs [][]int) *graph.Graph {
	g := &graph.Graph{}
	for _, list := range succs {
		g.AddNode()
		for _, succ := range list {
			g.AddEdge(succ)
		}
	}
	return g
}

// closureOf has, for each node, a bit for itself and each that it leads to.
func closureOf(succs [][]int) []uint {
	reached := make([]uint, len(succs))
	for range succs {
		for node, list := range succs {
			reached[node] |= 1 << node
			for _, succ := range list {
				reached[node] |= 1<<succ | reached[succ]
			}
		}
	}
	return reached
}

func TestComponentsAreTheNodesThatReachEachOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		succs := make([][]int, random.IntN(12))
		for node := range succs {
			for range random.IntN(4) {
				succs[node] = append(succs[node], random.IntN(len(succs)))
			}
		}
		components := graphOf(succs).Components()
		positions := map[int]int{}
		for n, component := range components {
			for _, node := range component {
				positions[int(node)] = n
			}
		}
		if len(positions) != len(succs) || len(slices.Concat(components...)) != len(succs) {
			t.Fatalf("%v does not have each node of %v once", components, succs)
		}
		reached := closureOf(succs)
		for from := range succs {
			for to := range succs {
				leads := reached[from]>>to&1 != 0
				returns := reached[to]>>from&1 != 0
				areTogether := positions[from] == positions[to]
				if areTogether != (leads && returns) || leads && positions[to] > positions[from] {
					t.Fatalf("%v of %v is wrong about %d and %d", components, succs, from, to)
				}
			}
		}
	}
}

func TestAComponentIsInPostorder(t *testing.T) {
	got := graphOf([][]int{{1, 3}, {2, 4}, {0}, {0}, {}}).Components()
	if want := [][]int32{{4}, {2, 1, 3, 0}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
