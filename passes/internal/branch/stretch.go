package branch

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// stretchTo lists what may run from the start of a block up to last, in an order that every path keeps.
// It returns nil unless each run of the block leads to exactly one of last, within reach, and nothing else does.
func stretchTo(last *edit.Inst, start *edit.Block) (insts []*edit.Inst) {
	awaited := map[*edit.Block]int{} // how many edges into a block are still to be met
	for ready := []*edit.Block{start}; len(ready) > 0; ready = ready[1:] {
		for i := range ready[0].Insts() {
			insts = append(insts, i)
			if i == last && len(ready) == 1 && len(awaited) == 0 {
				return insts
			}
			if i == last || len(insts) == reach {
				return nil
			}
		}
		if edit.As(ready[0].Terminator(), op.Br, op.CondBr, op.Switch) == nil {
			return nil
		}
		for _, succ := range ready[0].Succs() {
			if succ == start {
				return nil
			}
			if awaited[succ] == 0 {
				awaited[succ] = len(succ.Preds())
			}
			awaited[succ]--
			if awaited[succ] == 0 {
				delete(awaited, succ)
				ready = append(ready, succ)
			}
		}
	}
	return nil
}
