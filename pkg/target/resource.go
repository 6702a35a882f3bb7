package target

import (
	"slices"

	"github.com/llir/llvm/ir/types"
)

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
	r := Resource{
		Type: min(BufferType(space>>16&31)-1, UnknownBuffer), ID: int(space & 0xffff), Indirect: space>>21&1 != 0,
	}
	switch space {
	case 3:
		r.Type = SLM
	case 5:
		r.Type = StatelessA32
	}
	return r
}
