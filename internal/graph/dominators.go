// Package graph holds the graph algorithms that the verifier and the analyses
// share. Nodes are small integers, and nothing recurses.
package graph

import "slices"

// Graph is a directed graph, stored as one array of edges.
type Graph struct {
	ends  []int32 // node i owns edges[ends[i-1]:ends[i]]
	edges []int32
}

// Reset empties g and keeps its storage.
func (g *Graph) Reset() { g.ends, g.edges = g.ends[:0], g.edges[:0] }

// Grow makes room for so many more nodes and edges.
func (g *Graph) Grow(nodes, edges int) {
	g.ends = slices.Grow(g.ends, nodes)
	g.edges = slices.Grow(g.edges, edges)
}

// AddNode adds the next node, which AddEdge then gives successors.
func (g *Graph) AddNode() { g.ends = append(g.ends, int32(len(g.edges))) }

// AddEdge adds an edge from the node that was added last.
func (g *Graph) AddEdge(to int) {
	g.edges = append(g.edges, int32(to))
	g.ends[len(g.ends)-1]++
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.ends) }

// Succs returns the successors of a node.
func (g *Graph) Succs(node int) []int32 {
	if node == 0 {
		return g.edges[:g.ends[0]]
	}
	return g.edges[g.ends[node-1]:g.ends[node]]
}

// Reversed returns g with every edge turned round.
func (g *Graph) Reversed() *Graph {
	r := &Graph{ends: make([]int32, len(g.ends)), edges: make([]int32, len(g.edges))}
	for _, to := range g.edges {
		r.ends[to]++
	}
	var start int32
	for node, count := range r.ends {
		r.ends[node] = start
		start += count
	}
	for from := range g.ends {
		for _, to := range g.Succs(from) {
			r.edges[r.ends[to]] = int32(from)
			r.ends[to]++
		}
	}
	return r
}

// Walk searches depth first from root. It calls enter when it first meets a
// node (the root's parent is -1), and leave when it is done with it.
func (g *Graph) Walk(root int, enter func(node, parent int), leave func(node int)) {
	type frame struct{ node, next int32 }
	seen := make([]bool, g.Len())
	seen[root] = true
	enter(root, -1)
	for stack := []frame{{node: int32(root)}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		succs := g.Succs(int(top.node))
		if int(top.next) == len(succs) {
			leave(int(top.node))
			stack = stack[:len(stack)-1]
			continue
		}
		succ := succs[top.next]
		top.next++
		if !seen[succ] {
			seen[succ] = true
			enter(int(succ), int(top.node))
			stack = append(stack, frame{node: succ})
		}
	}
}

// Dominators is the dominator tree of a graph.
type Dominators struct {
	// Parent holds each node's immediate dominator: -1 for the root and for
	// nodes that it does not reach.
	Parent []int32
	// First and Size give each subtree as an interval of the tree's preorder.
	// Size is 0 for a node that is not reached.
	First, Size []int32
}

// Reaches reports whether there is a path from the root to node.
func (d *Dominators) Reaches(node int) bool { return d.Size[node] > 0 }

// Dominates reports whether every path from the root to b passes a. That holds
// vacuously if there is no such path.
func (d *Dominators) Dominates(a, b int) bool {
	return !d.Reaches(b) || d.First[a] <= d.First[b] && d.First[b] < d.First[a]+d.Size[a]
}

// Dominators runs Lengauer and Tarjan's algorithm with path compression.
func (g *Graph) Dominators(root int) *Dominators {
	n := g.Len()
	storage := make([]int32, 9*n)
	array := func() (a []int32) {
		a = storage[:n:n]
		storage = storage[n:]
		return a
	}
	d := &Dominators{Parent: array(), First: array(), Size: array()}
	// All but number are indexed by depth-first number, and hold such numbers.
	number := array()
	nodes := array()[:0]
	idom := array()
	semi := array()
	forest := forest{ancestor: array(), best: array(), semi: semi}
	for node := range n {
		number[node] = -1
		d.Parent[node] = -1
	}
	g.Walk(root, func(node, parent int) {
		v := int32(len(nodes))
		number[node] = v
		semi[v] = v
		forest.best[v] = v
		if parent >= 0 {
			forest.ancestor[v] = number[parent]
		}
		nodes = append(nodes, int32(node))
	}, func(int) {})

	preds := g.Reversed()
	bucket := make([]int32, len(nodes))
	nextInBucket := make([]int32, len(nodes))
	for w := int32(len(nodes)) - 1; w >= 0; w-- {
		for v := bucket[w]; v != 0; v = nextInBucket[v] {
			idom[v] = forest.eval(v, w)
			if semi[idom[v]] >= w {
				idom[v] = w
			}
		}
		if w == 0 {
			break
		}
		for _, pred := range preds.Succs(int(nodes[w])) {
			if v := number[pred]; v >= 0 {
				semi[w] = min(semi[w], semi[forest.eval(v, w)])
			}
		}
		nextInBucket[w] = bucket[semi[w]]
		bucket[semi[w]] = w
	}
	for w := 1; w < len(nodes); w++ {
		if idom[w] != semi[w] {
			idom[w] = idom[idom[w]]
		}
		d.Parent[nodes[w]] = nodes[idom[w]]
	}
	d.number(nodes, bucket)
	return d
}

// number fills First and Size, given the nodes with parents before children.
func (d *Dominators) number(nodes, scratch []int32) {
	for i := len(nodes) - 1; i >= 0; i-- {
		node := nodes[i]
		d.Size[node]++
		if i > 0 {
			d.Size[d.Parent[node]] += d.Size[node]
		}
	}
	used := scratch // by preorder position: how much of that subtree is numbered
	clear(used)
	for _, node := range nodes[1:] {
		start := d.First[d.Parent[node]]
		d.First[node] = start + 1 + used[start]
		used[start] += d.Size[node]
	}
}

// forest is the part of the depth-first tree that has been processed.
type forest struct {
	ancestor, best, semi, path []int32
}

// eval returns the vertex with the least semidominator on the path from v up
// through the vertices numbered above current.
func (f *forest) eval(v, current int32) int32 {
	if v <= current {
		return v
	}
	f.path = f.path[:0]
	for u := v; f.ancestor[u] > current; u = f.ancestor[u] {
		f.path = append(f.path, u)
	}
	for i := len(f.path) - 1; i >= 0; i-- {
		u := f.path[i]
		above := f.ancestor[u]
		if f.semi[f.best[above]] < f.semi[f.best[u]] {
			f.best[u] = f.best[above]
		}
		f.ancestor[u] = f.ancestor[above]
	}
	return f.best[v]
}
