package target

import (
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/pkg/irx"
)

// Provision is something that AMD's back end sets up for a function, unless an attribute says that it is not needed.
type Provision struct {
	Waiver irx.Attr
	// Intrinsics has the beginnings of the names of those that need it.
	Intrinsics []string
	Also       Need
}

// Need is a reason for a provision other than a call of an intrinsic.
type Need uint8

// The needs.
const (
	// HiddenPointers is that of code which may read the hidden arguments from AMDHiddenPointers on.
	HiddenPointers Need = 1 << iota
	// LocalVariables is that of a function, other than a kernel, which names a variable in local memory.
	LocalVariables
	// GenericStack is that of code which casts a private pointer to a generic one.
	GenericStack
	// InlineAssembly is that of code which may name any register.
	InlineAssembly
)

func provision(name string, also Need, intrinsics ...string) Provision {
	return Provision{irx.Attr{Name: "amdgpu-no-" + name, Quoted: true}, intrinsics, also}
}

// provisions is from AMDGPUUsage, "LLVM IR Attributes", and from what LLVM's AMDGPUAttributor asks of each.
var provisions = []Provision{
	provision("workitem-id-x", 0, "llvm.amdgcn.workitem.id.x", "llvm.r600."),
	provision("workitem-id-y", 0, "llvm.amdgcn.workitem.id.y", "llvm.r600."),
	provision("workitem-id-z", 0, "llvm.amdgcn.workitem.id.z", "llvm.r600."),
	provision("workgroup-id-x", 0, "llvm.amdgcn.workgroup.id.x", "llvm.amdgcn.cluster.", "llvm.r600."),
	provision("workgroup-id-y", 0, "llvm.amdgcn.workgroup.id.y", "llvm.amdgcn.cluster.", "llvm.r600."),
	provision("workgroup-id-z", 0, "llvm.amdgcn.workgroup.id.z", "llvm.amdgcn.cluster.", "llvm.r600."),
	provision("cluster-id-x", 0, "llvm.amdgcn.cluster.", "llvm.r600."),
	provision("cluster-id-y", 0, "llvm.amdgcn.cluster.", "llvm.r600."),
	provision("cluster-id-z", 0, "llvm.amdgcn.cluster.", "llvm.r600."),
	provision("dispatch-ptr", 0, "llvm.amdgcn.dispatch.ptr", "llvm.r600."),
	provision("dispatch-id", 0, "llvm.amdgcn.dispatch.id"),
	provision("lds-kernel-id", LocalVariables, "llvm.amdgcn.lds.kernel.id"),
	provision("implicitarg-ptr", HiddenPointers|LocalVariables, "llvm.amdgcn.implicitarg.ptr", "llvm.amdgcn.queue.ptr"),
	provision("queue-ptr", HiddenPointers, "llvm.amdgcn.queue.ptr"),
	provision("flat-scratch-init", GenericStack, "llvm.amdgcn.addrspacecast.nonnull"),
	provision("hostcall-ptr", HiddenPointers),
	provision("heap-ptr", HiddenPointers),
	provision("multigrid-sync-arg", HiddenPointers),
	provision("default-queue", HiddenPointers),
	provision("completion-action", HiddenPointers),
	{
		Waiver: irx.Attr{Name: "amdgpu-agpr-alloc", Args: "0", Quoted: true}, Also: InlineAssembly,
		Intrinsics: []string{
			"llvm.amdgcn.mfma.", "llvm.amdgcn.smfmac.", "llvm.read_register.", "llvm.read_volatile_register.",
			"llvm.write_register.",
		},
	},
}

// Provisions returns what f could do without, not to be written into. That is nothing where casts and traps need
// hidden arguments too, as they do before gfx9, or where a sanitizer will add calls.
func (t *Target) Provisions(m *ir.Module, f *ir.Func) []Provision {
	conventions := []enum.CallingConv{
		enum.CallingConvNone, enum.CallingConvC, enum.CallingConvFast, enum.CallingConvAMDGPUKernel,
	}
	if !t.HasHiddenSizes(m) || !t.processorOf(f).apertureRegisters || !slices.Contains(conventions, f.CallingConv) {
		return nil
	}
	for attr := range irx.Attrs(f.FuncAttrs) {
		if strings.HasPrefix(attr.Name, "sanitize_") {
			return nil
		}
	}
	return provisions
}
