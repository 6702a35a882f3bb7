package irx

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
)

// IsInterposable reports whether the linker or the loader may put a definition
// that behaves differently in place of that of a function or variable of m.
func IsInterposable(m *ir.Module, global constant.Constant) bool {
	switch g := global.(type) {
	case *ir.Func:
		return isInterposable(m, g.Linkage, g.Preemption, g.Visibility)
	case *ir.Global:
		return isInterposable(m, g.Linkage, g.Preemption, g.Visibility)
	case *ir.Alias:
		return isInterposable(m, g.Linkage, g.Preemption, g.Visibility)
	}
	return true
}

func isInterposable(m *ir.Module, linkage enum.Linkage, preemption enum.Preemption, visibility enum.Visibility) bool {
	switch linkage {
	case enum.LinkageWeak, enum.LinkageLinkOnce, enum.LinkageCommon, enum.LinkageExternWeak:
		return true
	}
	interposes, _ := ModuleFlag(m, "SemanticInterposition")
	return interposes != 0 && IsPreemptible(linkage, preemption, visibility)
}

// IsPreemptible reports whether the loader may bind a symbol to a definition in another shared object.
func IsPreemptible(linkage enum.Linkage, preemption enum.Preemption, visibility enum.Visibility) bool {
	return linkage != enum.LinkageInternal && linkage != enum.LinkagePrivate && preemption != enum.PreemptionDSOLocal &&
		visibility != enum.VisibilityHidden && visibility != enum.VisibilityProtected
}

// ModuleFlag returns the number that !llvm.module.flags gives a key.
func ModuleFlag(m *ir.Module, key string) (int64, bool) {
	flags := m.NamedMetadataDefs["llvm.module.flags"]
	if flags == nil {
		return 0, false
	}
	for _, flag := range flags.Nodes {
		items := Items(flag)
		if len(items) != 3 {
			continue
		}
		if name, ok := items[1].(*metadata.String); ok && name.Value == key {
			number, ok := IntOf(ValueIn(items[2]))
			return int64(number.Uint64()), ok
		}
	}
	return 0, false
}
