package branch

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var mergeWritesPass = &pass.Pass{
	Name:  "igc-MergeMemFromBranchOpt",
	Doc:   "Writes a texel once, with all lanes, where each arm of a branch wrote it with some of them.",
	Rules: []*pass.Rule{writeAfterJoin},
	Func: func(c *pass.Context, f *edit.Func) {
		for join := range f.Blocks() {
			if writes := closingWrites(join); writes != nil && c.Begin(writeAfterJoin, writes[0]) {
				mergeWrites(join, writes)
			}
		}
	},
}

var writeAfterJoin = &pass.Rule{
	Name:     "write-after-join",
	Identity: "if c { typedwrite(r, at, x) } else { typedwrite(r, at, y) } => typedwrite(r, at, phi [x, y])",
	When: "Every edge into the join directly follows a call of the same typedwrite or typedwriteMS, on the same " +
		"resource and coordinates, and none is nomerge.",
}

// closingWrites returns the write that ends each predecessor, if they are all to one place.
func closingWrites(join *edit.Block) (writes []*edit.Inst) {
	if len(join.Preds()) < 2 {
		return nil
	}
	for _, pred := range join.Preds() {
		write := pred.Terminator().Prev()
		onlyJumps := edit.As(pred.Terminator(), op.Br, op.Switch) != nil && len(pred.Succs()) == 1
		if !onlyJumps || matchingRead(write) == nil || write.CallHasAttr("nomerge") {
			return nil
		}
		writes = append(writes, write)
		if write.Callee() != writes[0].Callee() ||
			!irx.Same(handleOf(write), handleOf(writes[0])) || !sameArgs(write, writes[0], 1, placeArgs) {
			return nil
		}
	}
	return writes
}

// handleOf returns the resource of a typed access, or the integer that it is made from.
func handleOf(access *edit.Inst) edit.Value {
	if cast := edit.As(access.Operand(0), op.IntToPtr); cast != nil {
		return cast.Operand(0)
	}
	return access.Operand(0)
}

func sameArgs(a, b *edit.Inst, first, end int) bool {
	return slices.EqualFunc(a.OperandList(first, end), b.OperandList(first, end), irx.Same)
}

func mergeWrites(join *edit.Block, writes []*edit.Inst) {
	// A new call, since the attributes of one write say nothing of the arguments of the others.
	merged := edit.AfterPhis(join).At(writes[0]).Call(writes[0].Direct(), writes[0].Args()...)
	differ := func(n int) bool {
		return slices.ContainsFunc(writes, func(write *edit.Inst) bool { return !sameArgs(write, writes[0], n, n+1) })
	}
	for n := placeArgs; n < placeArgs+channels; n++ {
		if differ(n) {
			phi := edit.Before(merged).Phi(merged.Operand(n).Type())
			for _, write := range writes {
				phi.AddIncoming(write.Operand(n), write.Block())
			}
			merged.SetOperand(n, phi)
		}
	}
	if differ(0) {
		merged.SetOperand(0, edit.Before(merged).Cast(op.IntToPtr, handleOf(merged), merged.Operand(0).Type()))
	}
	for _, write := range writes {
		write.Erase()
		edit.EraseIfDead(write.Operand(0))
	}
}
