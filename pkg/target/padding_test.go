package target_test

import (
	"testing"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/target"
)

func TestPaddedFieldSize(t *testing.T) {
	layout, err := target.ParseLayout("")
	if err != nil {
		t.Fatal(err)
	}
	fields := types.NewStruct(types.I8, types.I32, types.I8, types.I8)
	for i, want := range []int64{4, 4, 1, 3} {
		if got := layout.PaddedFieldSize(fields, i); got != want {
			t.Errorf("field %d takes %d bytes, want %d", i, got, want)
		}
	}
}
