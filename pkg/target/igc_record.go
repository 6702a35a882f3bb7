package target

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/irx"
)

// Record sets a field of !IGCMetadata for IGC's later stages, and adds the nodes that its path lacks.
// A module without that metadata gets none. No other goroutine may be reading the Target.
func (igc *IGC) Record(m *ir.Module, v constant.Constant, path ...string) {
	list := m.NamedMetadataDefs["IGCMetadata"]
	if list == nil || len(list.Nodes) == 0 {
		return
	}
	root, ok := list.Nodes[0].(*metadata.Tuple)
	if !ok || len(root.Fields) == 0 {
		return
	}
	node := root
	for _, name := range path {
		node = childNamed(node, name)
	}
	node.Fields = []metadata.Field{node.Fields[0], v}
	_, igc.Module = irx.Tagged(root)
}

func childNamed(parent *metadata.Tuple, name string) *metadata.Tuple {
	for _, child := range parent.Fields {
		if tag, _ := irx.Tagged(child); tag == name {
			return child.(*metadata.Tuple)
		}
	}
	child := irx.Tuple(&metadata.String{Value: name})
	parent.Fields = append(slices.Clip(parent.Fields), child)
	return child
}
