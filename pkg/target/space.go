package target

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// Memory is what an address space stands for.
type Memory uint8

// The kinds of memory, by OpenCL's names.
const (
	// Unknown is any other space, and every space of a CPU.
	Unknown Memory = iota
	Private
	Global
	Constant
	Local
	Generic
)

func (m Memory) String() string {
	return [...]string{"unknown", "private", "global", "constant", "local", "generic"}[m]
}

var numberings = [...][]Memory{
	SPIR:   {Private, Global, Constant, Local, Generic},
	AMD:    {Generic, Global, Unknown, Local, Constant, Private},
	NVIDIA: {Generic, Global, Unknown, Local, Constant, Private},
	CPU:    nil,
}

// Memory returns what a space stands for.
func (f Family) Memory(space types.AddrSpace) Memory {
	if numbering := numberings[f]; space < types.AddrSpace(len(numbering)) {
		return numbering[space]
	}
	return Unknown
}

// MemoryOf returns what a pointer or vector of pointers points into.
func (f Family) MemoryOf(t types.Type) Memory {
	if space, ok := irx.Space(t); ok {
		return f.Memory(space)
	}
	return Unknown
}

// Space returns the number of a kind of memory. It fails on a CPU.
func (f Family) Space(memory Memory) (types.AddrSpace, bool) {
	i := slices.Index(numberings[f], memory)
	return types.AddrSpace(max(i, 0)), i >= 0
}

// Disjoint reports whether no byte can be reached through both spaces.
func (f Family) Disjoint(a, b types.AddrSpace) bool {
	x, y := f.Memory(a), f.Memory(b)
	onChip := func(m Memory) bool { return m == Private || m == Local }
	if f == SPIR && (onChip(x) && IsResource(b) || onChip(y) && IsResource(a)) {
		return true
	}
	// One buffer may be passed as both global and constant.
	return x != y && x != Unknown && y != Unknown && x != Generic && y != Generic && (onChip(x) || onChip(y))
}

// KeepsNull reports whether a cast between this space and the generic one takes
// the constant null to the constant null. Where it does not, address 0 is valid.
func (f Family) KeepsNull(space types.AddrSpace) bool {
	memory := f.Memory(space)
	return f == SPIR && memory != Unknown || memory == Global || memory == Generic || f == AMD && memory == Constant
}

// BufferType is the kind of graphics resource that an address space of IGC encodes.
type BufferType uint8

// The buffer types, by IGC's numbers.
const (
	ConstantBuffer BufferType = iota
	UAV
	ShaderResource
	SLM
	PointerBuffer
	Bindless
	BindlessConstantBuffer
	BindlessTexture
	Sampler
	BindlessSampler
	RenderTarget
	Stateless
	StatelessReadOnly
	StatelessA32
	SSHBindless
	SSHBindlessConstantBuffer
	SSHBindlessTexture
	BindlessReadOnly
	BindlessWriteOnly
	UnknownBuffer
)

// IsReadOnly reports whether a shader cannot write to buffers of this type.
func (t BufferType) IsReadOnly() bool {
	return slices.Contains([]BufferType{
		ConstantBuffer, ShaderResource, BindlessConstantBuffer, BindlessTexture, Sampler, BindlessSampler,
		StatelessReadOnly, SSHBindlessConstantBuffer, SSHBindlessTexture, BindlessReadOnly,
	}, t)
}

// Resource is a decoded address space of IGC.
type Resource struct {
	Type BufferType
	// ID is the buffer's slot, or an arbitrary tag if it is Indirect.
	ID       int
	Indirect bool
}

// IsResource reports whether IGC takes a space for a graphics resource.
func IsResource(space types.AddrSpace) bool { return space > 21 }

// ResourceOf decodes an address space of IGC.
func ResourceOf(space types.AddrSpace) Resource {
	r := Resource{Type: min(BufferType(space>>16&31)-1, UnknownBuffer), ID: int(space & 0xffff), Indirect: space>>21&1 != 0}
	switch space {
	case 3:
		r.Type = SLM
	case 5:
		r.Type = StatelessA32
	}
	return r
}
