package target

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// processor is what differs between the processors of one family. So far only AMD's do.
// The facts are from AMDGPUUsage, and from the loads that llc-22 selects for each processor.
type processor struct {
	// apertureRegisters says that a cast to the generic space needs no hidden argument.
	apertureRegisters bool
	// privateBytes is the widest access to the stack.
	privateBytes int64
	// unaligned says that global and constant memory take any alignment.
	unaligned bool
	// relaxedBounds says that an access out of bounds may take its neighbours with it.
	relaxedBounds bool
}

// processorOf reads the attributes "target-cpu" and "target-features".
func (t *Target) processorOf(f *ir.Func) processor {
	if t.Family != AMD {
		return processor{}
	}
	cpu, _ := irx.FindAttr(f.FuncAttrs, "target-cpu")
	major, minor := amdVersion(cpu.Args)
	p := processor{
		apertureRegisters: major >= 9,
		privateBytes:      4,
		unaligned:         major >= 9 && strings.Contains(t.triple, "amdhsa"),
	}
	if major >= 11 || major == 9 && minor >= 4 {
		p.privateBytes = 16
	}
	features, _ := irx.FindAttr(f.FuncAttrs, "target-features")
	for feature := range strings.SplitSeq(features.Args, ",") {
		switch feature {
		case "+enable-flat-scratch", "+max-private-element-size-16":
			p.privateBytes = 16
		case "+max-private-element-size-8":
			p.privateBytes = max(p.privateBytes, 8)
		case "+unaligned-access-mode", "-unaligned-access-mode":
			p.unaligned = major >= 9 && feature[0] == '+'
		case "+relaxed-buffer-oob-mode", "-relaxed-buffer-oob-mode":
			p.relaxedBounds = feature[0] == '+'
		}
	}
	return p
}

// amdVersion reads gfx90a as 9.0 and gfx10-3-generic as 10.3. The chips that have other names are older than 9.
func amdVersion(cpu string) (major, minor int) {
	number, ok := strings.CutPrefix(cpu, "gfx")
	if !ok || len(number) < 3 {
		return 0, 0
	}
	first, second, isGeneric := strings.Cut(strings.TrimSuffix(number, "generic"), "-")
	if !isGeneric {
		first = number[:len(number)-2]
		second = number[len(number)-2 : len(number)-1]
	}
	major, _ = strconv.Atoi(first)
	minor, _ = strconv.Atoi(strings.TrimSuffix(second, "-"))
	return major, minor
}

// CanMakeGeneric reports whether a pass may give f a new cast from a space to the generic one.
// Before gfx9 such a cast reads a hidden argument, which f may have declared that it lacks.
func (t *Target) CanMakeGeneric(f *ir.Func, from types.AddrSpace) bool {
	if t.Family != AMD || t.Family.KeepsBits(from) {
		return true
	}
	lacks := func(name string) bool { return irx.HasAttr(f.FuncAttrs, name) }
	return !slices.ContainsFunc([]string{"amdgpu-no-implicitarg-ptr", "amdgpu-no-queue-ptr"}, lacks) ||
		t.processorOf(f).apertureRegisters
}

// DeniedByCast lists the attributes that a function loses when it gets such a cast.
// Its callers have none of them, if one of them made the cast before.
func (t *Target) DeniedByCast(from types.AddrSpace) []string {
	if t.Family == AMD && t.Family.Memory(from) == Private {
		return []string{"amdgpu-no-flat-scratch-init"}
	}
	return nil
}
