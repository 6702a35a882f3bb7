package genx

import (
	"slices"

	"github.com/llopt/llopt/pkg/analysis/alias"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
)

// IsIdentityStore reports whether a store to a variable changes nothing: it stores what
// a load gave, perhaps with a region copied onto itself, and nothing has written since.
func IsIdentityStore(store *edit.Inst) bool {
	global := StoredGlobal(store)
	if global == nil || !isUnobserved(store) {
		return false
	}
	loads := []edit.Value{store.Operand(0)}
	if written, ok := RegionOf(loads[0]); ok && rowOf(loads[0]).IsRegionWrite() {
		write := loads[0].(*edit.Inst)
		read, ok := RegionOf(write.Operand(1))
		written.Mask = nil
		if !ok || !rowOf(write.Operand(1)).IsRegionRead() || !read.Equal(written) {
			return false
		}
		loads = []edit.Value{write.Operand(0), write.Operand(1).(*edit.Inst).Operand(0)}
	}
	return !slices.ContainsFunc(loads, func(v edit.Value) bool {
		return LoadedGlobal(v) != global || alias.MayWriteBetween(edit.As(v, op.Load), store, global)
	})
}
