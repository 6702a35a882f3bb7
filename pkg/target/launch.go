package target

import (
	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/pkg/irx"
)

// The offsets of some of the hidden arguments of an AMD kernel, from
// AMDGPUUsage. Each is followed by those for y and z.
const (
	// AMDFullGroups is the i32 that counts the work-groups of full size.
	AMDFullGroups = 0
	// AMDGroupSize is the i16 that gives that size.
	AMDGroupSize = 12
	// AMDRemainder is the i16 that gives the size of the group after them, or 0.
	AMDRemainder = 18
)

// AMDHiddenPointers is the offset at which the sizes end, and the pointers to the runtime's services begin.
const AMDHiddenPointers = 72

// AMDGroupSizes names the attribute with the least and the greatest size of the work-groups that run a function.
const AMDGroupSizes = "amdgpu-flat-work-group-size"

// HasHiddenSizes reports whether those arguments exist, as they do from version 5 of AMD's code objects.
func (t *Target) HasHiddenSizes(m *ir.Module) bool {
	version, _ := irx.ModuleFlag(m, "amdhsa_code_object_version")
	return t.Family == AMD && version >= 500
}

// HasFullGroups reports whether f promises that the last work-group is as large as the others.
func HasFullGroups(f *ir.Func) bool {
	promise, _ := irx.FindAttr(f.FuncAttrs, "uniform-work-group-size")
	return promise.Args == "true"
}

// RequiredGroupSize returns the size that a kernel demands of its work-groups in one dimension, or 0.
func RequiredGroupSize(f *ir.Func, dimension int) int {
	sizes := irx.Items(irx.Attachment(f.Metadata, "reqd_work_group_size"))
	if dimension >= len(sizes) {
		return 0
	}
	return Setting(sizes[dimension:]).Int(0)
}
