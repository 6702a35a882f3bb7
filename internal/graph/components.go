package graph

import (
	"math"
	"slices"
)

// Components returns the strongly connected components of g, by Tarjan's method. Each
// comes after those that it leads to, and lists its nodes in depth-first postorder.
func (g *Graph) Components() (components [][]int32) {
	type frame struct{ node, next, finished int32 }
	const unseen, assigned = 0, math.MaxInt32
	number := make([]int32, g.Len())
	low := make([]int32, g.Len())
	var count int32
	var stack []frame
	var finished []int32 // left by the search, and in no component yet
	enter := func(node int32) {
		count++
		number[node] = count
		low[node] = count
		stack = append(stack, frame{node: node, finished: int32(len(finished))})
	}
	for root := range int32(g.Len()) {
		if number[root] == unseen {
			enter(root)
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			node := top.node
			if succs := g.Succs(int(node)); int(top.next) < len(succs) {
				if succ := succs[top.next]; number[succ] == unseen {
					enter(succ)
				} else {
					low[node] = min(low[node], low[succ])
					top.next++
				}
				continue
			}
			finished = append(finished, node)
			if low[node] == number[node] {
				component := slices.Clone(finished[top.finished:])
				finished = finished[:top.finished]
				for _, member := range component {
					low[member] = assigned
				}
				components = append(components, component)
			}
			stack = stack[:len(stack)-1]
		}
	}
	return components
}
