package irtext

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/internal/extra"
)

// predecessors holds the edges of a function, sorted by the ID of their target.
type predecessors []edge

type edge struct {
	to   int64
	from *ir.Block
}

func (w *writer) findPredecessors(f *ir.Func) {
	edges := w.preds[:0]
	for _, block := range f.Blocks {
		w.view.Decode(block.Term)
		for _, target := range w.view.Targets {
			edges = append(edges, edge{(*target).(*ir.Block).LocalID, block})
		}
	}
	slices.Reverse(edges) // LLVM lists the latest edge first
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Compare(a.to, b.to) })
	w.preds = edges
}

// into returns the edges into a block, in the order that the input gave, if any.
func (p predecessors) into(block *ir.Block, order []*ir.Block) []edge {
	search := func(id int64) int {
		at, _ := slices.BinarySearchFunc(p, id, func(e edge, id int64) int { return cmp.Compare(e.to, id) })
		return at
	}
	edges := p[search(block.LocalID):search(block.LocalID+1)]
	if len(edges) > 1 && order != nil {
		rank := make(map[*ir.Block]int, len(order))
		for i, pred := range order {
			rank[pred] = i
		}
		slices.SortStableFunc(edges, func(a, b edge) int { return rank[a.from] - rank[b.from] })
	}
	return edges
}

func (w *writer) blocks(f *ir.Func) *writer {
	w.findPredecessors(f)
	w.variadic = f.Sig.Variadic
	for i, block := range f.Blocks {
		if i > 0 || !block.IsUnnamed() {
			w.textIf(i > 0, "\n").label(block, i == 0)
		}
		for _, inst := range block.Insts {
			w.text("  ").instruction(inst).text("\n")
		}
		w.text("  ").instruction(block.Term).text("\n")
	}
	return w
}

func (w *writer) label(block *ir.Block, entry bool) {
	const commentColumn = 50
	start := len(w.buf)
	w.buf = slices.Delete(w.value(block).text(":").buf, start, start+1) // the sigil
	if !entry {
		w.text(" ")
		for len(w.buf) < start+commentColumn {
			w.text(" ")
		}
		w.view.Decode(block.Term)
		edges := w.preds.into(block, extra.Of(*w.view.Metadata).PredOrder)
		w.textIf(len(edges) == 0, "; No predecessors!").textIf(len(edges) > 0, "; preds = ")
		for i, e := range edges {
			w.comma(i).value(e.from)
		}
	}
	w.text("\n")
}
