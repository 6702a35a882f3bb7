// Package target says what a module is compiled for: its data layout, its
// address spaces, the Intel platform if there is one, and what IGC's metadata
// adds. A Target does not change, so goroutines can share it.
package target

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// Target describes the machine of one module.
type Target struct {
	*Layout
	Family Family
	// Platform is empty for portable output.
	Platform Platform
	IGC      *IGC

	annotatedKernels map[*ir.Func]bool
}

// Of returns the target of m. It fails if the data layout is malformed.
func Of(m *ir.Module, platform Platform) (*Target, error) {
	layout, err := ParseLayout(m.DataLayout)
	if err != nil {
		return nil, err
	}
	return &Target{Layout: layout, Family: familyOf(m.TargetTriple), Platform: platform, IGC: readIGC(m), annotatedKernels: annotatedKernels(m)}, nil
}

// Family is a group of triples that number their address spaces alike.
type Family uint8

// The families. A module with no triple counts as SPIR.
const (
	SPIR Family = iota
	AMD
	NVIDIA
	CPU
)

func familyOf(triple string) Family {
	switch {
	case triple == "" || strings.HasPrefix(triple, "spir") || strings.HasPrefix(triple, "igil") || strings.HasPrefix(triple, "genx"):
		return SPIR
	case strings.HasPrefix(triple, "amdgcn"):
		return AMD
	case strings.HasPrefix(triple, "nvptx"):
		return NVIDIA
	}
	return CPU
}

// IsKernel reports whether f is an entry point: by IGC's metadata if that lists
// it, and otherwise by its calling convention.
func (t *Target) IsKernel(f *ir.Func) bool {
	if info, listed := t.IGC.Functions[f]; listed {
		return info.Type == KernelFunction
	}
	return t.HasKernelConvention(f)
}

// HasKernelConvention reports whether f has the calling convention of a
// kernel, or the annotation that stands for it on NVIDIA before LLVM 20.
func (t *Target) HasKernelConvention(f *ir.Func) bool {
	cc := f.CallingConv
	return cc == enum.CallingConvSPIRKernel || cc == enum.CallingConvAMDGPUKernel || cc == enum.CallingConvPTXKernel || t.annotatedKernels[f]
}

// feedsSPIRV reports whether the output may be translated to SPIR-V, whose tools
// refuse part of LLVM's language.
func (t *Target) feedsSPIRV() bool { return t.Family == SPIR && t.Platform == "" }

// AllowsFreeze reports whether a pass may introduce a freeze.
func (t *Target) AllowsFreeze() bool { return !t.feedsSPIRV() }

// AllowsType reports whether a pass may introduce a value of this type.
func (t *Target) AllowsType(typ types.Type) bool {
	if !t.feedsSPIRV() {
		return true
	}
	if n := irx.Lanes(typ); n == 1 || n > 4 && n != 8 && n != 16 {
		return false
	}
	width := irx.ScalarBits(typ)
	return !types.IsInt(irx.Scalar(typ)) || width == 1 || width == 8 || width == 16 || width == 32 || width == 64
}
