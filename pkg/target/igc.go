package target

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/irx"
)

// IGC is what !igc.functions and !IGCMetadata say. Both may be absent.
type IGC struct {
	// Functions is nil without !igc.functions.
	Functions map[*ir.Func]FuncInfo
	// Module is the root of !IGCMetadata.
	Module Setting
	// ICB holds the bytes of the immediate constant buffer.
	ICB []byte

	perFunction map[*ir.Func]Setting
}

// KernelFunction is the FuncInfo.Type of a kernel or shader entry.
const KernelFunction = 0

// FuncInfo is one entry of !igc.functions.
type FuncInfo struct {
	Type int
	// SubGroupSize and ThreadGroupSize are 0 where they are not stated.
	SubGroupSize    int
	ThreadGroupSize [3]int
	// ImplicitArgs has the kind of each hidden parameter. They come last.
	ImplicitArgs []int
}

// Skips reports whether there is a list of functions and f is not on it.
func (igc *IGC) Skips(f *ir.Func) bool {
	_, listed := igc.Functions[f]
	return igc.Functions != nil && !listed
}

// ListCopy gives a new copy of a function the entry that the original has in
// !igc.functions, and returns it, to be numbered, or nil. No other goroutine
// may be reading the Target.
func (igc *IGC) ListCopy(m *ir.Module, original, clone *ir.Func) *metadata.Tuple {
	info, listed := igc.Functions[original]
	if !listed {
		return nil
	}
	igc.Functions[clone] = info
	igc.perFunction[clone] = igc.perFunction[original]
	list := m.NamedMetadataDefs["igc.functions"]
	for _, node := range list.Nodes {
		if entry := Setting(irx.Items(node)); entry.function() == original && len(entry) > 1 {
			copied := irx.Tuple(clone, entry[1])
			list.Nodes = append(list.Nodes, copied)
			return copied
		}
	}
	return nil
}

// Relist moves the entries of some functions to the end of !igc.functions, in
// the given order, as IGC does with the functions whose type it changes.
func Relist(m *ir.Module, funcs []*ir.Func) {
	list := m.NamedMetadataDefs["igc.functions"]
	if list == nil {
		return
	}
	rank := make(map[*ir.Func]int, len(funcs))
	for n, f := range funcs {
		rank[f] = n + 1
	}
	slices.SortStableFunc(list.Nodes, func(a, b metadata.Node) int {
		return rank[Setting(irx.Items(a)).function()] - rank[Setting(irx.Items(b)).function()]
	})
}

// FuncSettings returns the entry of f in ModuleMD.FuncMD.
func (igc *IGC) FuncSettings(f *ir.Func) Setting { return igc.perFunction[f] }

// Setting is the payload of a node !{!"name", payload...}. A missing one is nil,
// and answers every question with the default.
type Setting []metadata.Field

// Field follows a path of names, as in Field("compOpt", "NoNaNs").
func (s Setting) Field(path ...string) Setting {
	if len(path) == 0 {
		return s
	}
	for _, child := range s {
		if name, payload := irx.Tagged(child); name == path[0] {
			return Setting(payload).Field(path[1:]...)
		}
	}
	return nil
}

// Elements returns the members of a vector or set. In a map, keys and values alternate.
func (s Setting) Elements() []Setting {
	elements := make([]Setting, len(s))
	for i, child := range s {
		_, elements[i] = irx.Tagged(child)
	}
	return elements
}

// Int returns the signed value of a number.
func (s Setting) Int(otherwise int) int {
	if len(s) > 0 {
		if v, ok := irx.IntOf(irx.ValueIn(s[0])); ok {
			return int(v.Int64())
		}
	}
	return otherwise
}

// Bool returns the value of a boolean.
func (s Setting) Bool(otherwise bool) bool { return s.Int(0) != 0 || otherwise && s.Int(1) != 0 }

// Text returns the value of a string, or "".
func (s Setting) Text() string {
	text, _ := irx.Tagged(irx.Tuple(s...))
	return text
}

// function returns the function that the setting starts with, or nil.
func (s Setting) function() *ir.Func {
	if len(s) == 0 {
		return nil
	}
	v := irx.ValueIn(s[0])
	if cast, ok := v.(*constant.ExprBitCast); ok {
		v = cast.From
	}
	f, _ := v.(*ir.Func)
	return f
}

func readIGC(m *ir.Module) *IGC {
	igc := &IGC{perFunction: map[*ir.Func]Setting{}}
	if list := m.NamedMetadataDefs["igc.functions"]; list != nil {
		igc.Functions = map[*ir.Func]FuncInfo{}
		for _, node := range list.Nodes {
			if entry := Setting(irx.Items(node)); entry.function() != nil && len(entry) > 1 {
				igc.Functions[entry.function()] = readFuncInfo(irx.Items(entry[1]))
			}
		}
	}
	if root := m.NamedMetadataDefs["IGCMetadata"]; root != nil && len(root.Nodes) > 0 {
		_, igc.Module = irx.Tagged(root.Nodes[0])
	}
	for _, element := range igc.Module.Field("immConstant", "data").Elements() {
		igc.ICB = append(igc.ICB, byte(element.Int(0)))
	}
	for pairs := igc.Module.Field("FuncMD").Elements(); len(pairs) > 1; pairs = pairs[2:] {
		igc.perFunction[pairs[0].function()] = pairs[1]
	}
	return igc
}

func readFuncInfo(s Setting) FuncInfo {
	info := FuncInfo{Type: s.Field("function_type").Int(KernelFunction), SubGroupSize: s.Field("sub_group_size").Int(0)}
	sizes := s.Field("thread_group_size")
	for i := range min(len(sizes), len(info.ThreadGroupSize)) {
		info.ThreadGroupSize[i] = sizes[i:].Int(0)
	}
	for _, arg := range s.Field("implicit_arg_desc") {
		info.ImplicitArgs = append(info.ImplicitArgs, Setting(irx.Items(arg)).Int(-1))
	}
	return info
}
