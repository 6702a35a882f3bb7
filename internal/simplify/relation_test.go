package simplify_test

import (
	"testing"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/op"
)

// Each thread of the reader makes its own constants, so output would depend on which one read what.
func TestImpliesTakesEqualConstantsForOne(t *testing.T) {
	global := ir.NewGlobal("g", types.I8)
	given := simplify.Relation{Pred: op.NE, X: global, Y: constant.NewNull(types.I8Ptr)}
	asked := simplify.Relation{Pred: op.EQ, X: constant.NewNull(types.I8Ptr), Y: global}
	if holds, ok := given.Implies(asked); holds || !ok {
		t.Errorf("Implies = %t, %t, want false, true", holds, ok)
	}
}
