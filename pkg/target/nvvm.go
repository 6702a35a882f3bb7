package target

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/irx"
)

// annotatedKernels reads !nvvm.annotations, whose entries are a symbol and pairs of a key and a value.
func annotatedKernels(m *ir.Module) map[*ir.Func]bool {
	list := m.NamedMetadataDefs["nvvm.annotations"]
	if list == nil {
		return nil
	}
	kernels := map[*ir.Func]bool{}
	for _, node := range list.Nodes {
		items := irx.Items(node)
		for n := 1; n+1 < len(items); n += 2 {
			f, isFunc := irx.ValueIn(items[0]).(*ir.Func)
			key, isKey := items[n].(*metadata.String)
			if value, ok := irx.IntOf(irx.ValueIn(items[n+1])); isFunc && isKey && key.Value == "kernel" &&
				ok && !value.IsZero() {
				kernels[f] = true
			}
		}
	}
	return kernels
}
