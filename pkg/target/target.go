// Package target says what a module is compiled for: its data layout, its
// address spaces, what its back end can select and what pays there, the Intel
// platform if there is one, and what IGC's metadata adds. What nothing says
// stays unknown. A Target does not change, so goroutines can share it.
package target

import (
	"cmp"
	"fmt"
	"slices"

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

	triple           string
	nativeInts       []int
	annotatedKernels map[*ir.Func]bool
}

// The reasons that a missed remark gives when a rewrite needs to know more.
const (
	NoLayout = "the data layout is unknown; name it with -mtriple or -data-layout"
	NoFamily = "the target is unknown; name it with -mtriple"
)

// PlatformError says that an Intel platform was given for another maker's GPU.
type PlatformError struct {
	Platform Platform
	Family   Family
}

func (e *PlatformError) Error() string {
	return fmt.Sprintf("-platform=%s is an Intel GPU, but the module is for %s", e.Platform, e.Family)
}

// Of returns the target of m. The family comes from the triple, the platform, a
// kernel's calling convention or IGC's metadata, in that order. The layout is the
// module's, or else that of the triple or platform. Of fails if the layout is
// malformed, or with a *PlatformError.
func Of(m *ir.Module, platform Platform) (*Target, error) {
	t := &Target{Platform: platform, IGC: readIGC(m), triple: m.TargetTriple, annotatedKernels: annotatedKernels(m)}
	var implied string
	t.Family, implied = lookUpTriple(m.TargetTriple)
	if namesNoTarget(m.TargetTriple) {
		t.Family = t.guessFamily(m)
	}
	if platform != "" {
		if rows[t.Family].refusesPlatform {
			return nil, &PlatformError{platform, t.Family}
		}
		if t.Family == SPIR || t.Family == UnknownFamily && namesNoTarget(m.TargetTriple) {
			t.Family = Intel
		}
		if t.Family == Intel {
			implied = cmp.Or(implied, spir64Layout)
		}
	}
	if err := t.setLayout(m.DataLayout, implied); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Target) setLayout(stated, implied string) (err error) {
	if stated == "" && implied == "" {
		t.Layout = unknownLayout()
	} else {
		t.Layout, err = ParseLayout(cmp.Or(stated, implied))
		if err != nil {
			return err
		}
	}
	t.nativeInts = t.Layout.nativeInts
	if t.nativeInts == nil {
		t.nativeInts = rows[t.Family].nativeInts
	}
	return nil
}

// guessFamily goes by the kernels of a module that has no triple.
func (t *Target) guessFamily(m *ir.Module) Family {
	for _, f := range m.Funcs {
		switch {
		case f.CallingConv == enum.CallingConvSPIRKernel:
			return SPIR
		case f.CallingConv == enum.CallingConvAMDGPUKernel:
			return AMD
		case f.CallingConv == enum.CallingConvPTXKernel || t.annotatedKernels[f]:
			return NVIDIA
		}
	}
	if t.IGC.Functions != nil || t.IGC.Module != nil {
		return Intel
	}
	return UnknownFamily
}

// WithSomeLayout returns t if its layout is known, and otherwise a copy with
// that of a usual 64-bit machine. It is for running code, never for rewriting it.
func (t *Target) WithSomeLayout() *Target {
	if t.IsKnown() {
		return t
	}
	concrete := *t
	concrete.Layout = mustParseLayout(usualLayout)
	return &concrete
}

// IsGPU reports whether the target is known to be a GPU.
func (t *Target) IsGPU() bool { return rows[t.Family].isGPU }

// IsNativeInt reports whether the machine computes directly with integers of a width.
func (t *Target) IsNativeInt(bits int) bool { return slices.Contains(t.nativeInts, bits) }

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
	switch f.CallingConv {
	case enum.CallingConvSPIRKernel, enum.CallingConvAMDGPUKernel, enum.CallingConvPTXKernel:
		return true
	}
	return t.annotatedKernels[f]
}

// FeedsSPIRV reports whether the output must stay fit for SPIR-V, whose tools
// refuse part of LLVM's language: see AllowsFreeze and AllowsType. They also want
// allocas first, and each block after its dominator.
func (t *Target) FeedsSPIRV() bool { return rows[t.Family].feedsSPIRV && t.Platform == "" }

// AllowsFreeze reports whether a pass may introduce a freeze.
func (t *Target) AllowsFreeze() bool { return !t.FeedsSPIRV() }

// AllowsType reports whether a pass may introduce a value of this type.
func (t *Target) AllowsType(typ types.Type) bool {
	if !t.FeedsSPIRV() {
		return true
	}
	if n := irx.Lanes(typ); n > 0 && !slices.Contains(rows[t.Family].vectorLengths, n) {
		return false
	}
	return !types.IsInt(irx.Scalar(typ)) || slices.Contains([]int{1, 8, 16, 32, 64}, irx.ScalarBits(typ))
}

// HasTypedMemory reports whether memory may be accessed only as the type that it
// was declared with, so that no pass may reinterpret a pointer or offset it by bytes.
func (t *Target) HasTypedMemory() bool { return rows[t.Family].typedMemory }
