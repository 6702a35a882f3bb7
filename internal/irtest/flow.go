package irtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Graph lists the successors of each block. Block 0 is the entry.
type Graph [][]int

// randomGraph returns up to a dozen blocks, with irreducible cycles,
// repeated edges and unreachable blocks as they fall.
func randomGraph(random *rand.Rand) Graph {
	g := make(Graph, 2+random.IntN(11))
	for from := range len(g) - 1 {
		for n := range []int{1, 1, 2, 2, 2, 3}[random.IntN(6)] {
			to := 1 + random.IntN(len(g)-1)
			if n == 0 && random.IntN(4) > 0 {
				to = from + 1
			}
			g[from] = append(g[from], to)
		}
	}
	return g
}

// Reaches reports whether some path leads from one block to another without touching a third, which may be -1.
func (g Graph) Reaches(from, to, avoiding int) bool {
	seen := []int{from}
	for n := 0; n < len(seen) && from != avoiding; n++ {
		for _, next := range g[seen[n]] {
			if next != avoiding && !slices.Contains(seen, next) {
				seen = append(seen, next)
			}
		}
	}
	return from != avoiding && slices.Contains(seen, to)
}

// Dominates answers from the definition.
func (g Graph) Dominates(a, b int) bool { return !g.Reaches(0, b, a) }

// function returns a function with this control flow, whose blocks are b0, b1 and so on.
// Most stir a hash with a value of some dominator and branch on it; some only pass it on.
func (g Graph) function(random *rand.Rand) string {
	var text strings.Builder
	text.WriteString("define i32 @f(i32 noundef %in0) {\n")
	hashes := make([]string, len(g))
	for b, succs := range g {
		hashes[b] = fmt.Sprintf("%%out%d", b)
		if len(succs) == 1 && random.IntN(2) == 0 {
			hashes[b] = fmt.Sprintf("%%in%d", b)
		}
	}
	for b := range g {
		fmt.Fprintf(&text, "b%d:\n", b)
		var entries []string
		other := "%in0"
		for from, succs := range g {
			for _, to := range succs {
				if to == b {
					entries = append(entries, fmt.Sprintf("[ %s, %%b%d ]", hashes[from], from))
				}
			}
			if from != b && g.Dominates(from, b) && random.IntN(2) == 0 {
				other = hashes[from]
			}
		}
		if entries != nil {
			fmt.Fprintf(&text, "  %%in%d = phi i32 %s\n", b, strings.Join(entries, ", "))
		} else if b > 0 {
			fmt.Fprintf(&text, "  %%in%d = add i32 0, 0\n", b)
		}
		if strings.HasPrefix(hashes[b], "%out") {
			fmt.Fprintf(&text, "  %%m%d = mul i32 %%in%[1]d, 1664525\n  %%n%[1]d = add i32 %%m%[1]d, %d\n  %%out%[1]d = "+
				"xor i32 %%n%[1]d, %[3]s\n", b, random.Int32(), other)
		}
		text.WriteString(terminator(b, g[b], hashes[b]))
	}
	return text.String() + "}\n"
}

func terminator(b int, succs []int, hash string) string {
	switch len(succs) {
	case 0:
		return "  ret i32 " + hash + "\n"
	case 1:
		return fmt.Sprintf("  br label %%b%d\n", succs[0])
	case 2:
		return fmt.Sprintf("  %%c%d = icmp slt i32 %s, 0\n  br i1 %%c%[1]d, label %%b%[3]d, label %%b%d\n",
			b, hash, succs[0], succs[1])
	}
	return fmt.Sprintf("  %%c%d = lshr i32 %s, 30\n  switch i32 %%c%[1]d, label %%b%[3]d "+
		"[ i32 0, label %%b%d i32 1, label %%b%d ]\n",
		b, hash, succs[0], succs[1], succs[2])
}

// EachFlow calls try with n seeded graphs, each with its function as text.
func EachFlow(n uint64, try func(g Graph, source string)) {
	for seed := range n {
		random := rand.New(rand.NewPCG(seed, 0))
		g := randomGraph(random)
		try(g, g.function(random))
	}
}
