package target

// Family is a group of triples that share a row of the table.
type Family uint8

// The families.
const (
	// UnknownFamily has no generic space, and all its spaces may overlap.
	UnknownFamily Family = iota
	// SPIR is SPIR, and SPIR-V for kernels, with no platform named.
	SPIR
	// Intel is the inside of Intel's compiler: its own triples, or SPIR with a platform.
	Intel
	AMD
	// AMDSPIRV is SPIR-V that will be compiled for amdgcn.
	AMDSPIRV
	R600
	NVIDIA
	Vulkan
	DXIL
	CPU
	Wasm
)

func (f Family) String() string { return rows[f].name }

// row holds the facts about one family.
type row struct {
	name  string
	isGPU bool
	// spaces is indexed by number. A space that is not listed may overlap any other.
	spaces []space
	// hasResources says that high numbers encode IGC's graphics resources.
	hasResources bool
	// refusesPlatform says that GenISA calls cannot be compiled for it.
	refusesPlatform bool
	// argumentsAreGlobal says that the back end takes a generic pointer for a
	// global one if it is a kernel's argument, or lies in one.
	argumentsAreGlobal bool
	// followsArguments says that every version of the back end also finds the accesses through such an argument.
	followsArguments bool
	// constantIsGlobal says that a global access can read constant memory.
	constantIsGlobal bool
	// asmCast, if not empty, is the only instruction of its assembly language that makes a generic pointer.
	asmCast string
	// feedsSPIRV restricts types, vectors among them to vectorLengths.
	feedsSPIRV    bool
	vectorLengths []int
	typedMemory   bool
	// nativeInts applies if the data layout lists none.
	nativeInts []int
	stack      Stack
	// merges is nil if the back end may be unable to select a merged access.
	merges func(p processor, s space) Merges
}

// space holds the facts about one address space.
type space struct {
	memory Memory
	// keepsNull says that a cast to or from the generic space takes null to null.
	keepsNull bool
	// keepsBits says that such a cast changes no bit.
	keepsBits bool
	// keepsOffsets says that an offset may be added on either side of such a cast, even to null or out of bounds.
	keepsOffsets bool
	// takes has the kinds of access that may move here from the generic space.
	takes Access
	// checksBounds says that an access which is partly out of bounds fails as a whole.
	checksBounds bool
	// isInvariant says that the back end takes it that nothing here changes while a kernel runs.
	// opt-22 shows that by reusing a load across an unknown call.
	isInvariant bool
}

const (
	atomics = Ordered | Atomic
	ptx     = Read | Write | Masked
	plain   = ptx | MoveAcross
	shared  = plain | atomics
)

var rows = [...]row{
	// It may turn out to be any of the others, so it has the limits of SPIR.
	UnknownFamily: {name: "an unknown target", feedsSPIRV: true, vectorLengths: kernelVectors, merges: cpuMerges},

	// Spaces: the SPIR 2.0 numbering, as clang emits it. The OpenCL C specification
	// converts a null pointer to a null pointer. Limits: what llvm-spirv-14 and spirv-val accept.
	SPIR: {
		name: "SPIR", isGPU: true, hasResources: true, feedsSPIRV: true, vectorLengths: kernelVectors,
		nativeInts: []int{8, 16, 32, 64}, merges: intelMerges,
		spaces: []space{
			{memory: Private, keepsNull: true, takes: plain},
			{memory: Global, keepsNull: true, keepsBits: true, takes: shared},
			{memory: Constant, keepsNull: true, takes: Read | MoveAcross},
			{memory: Local, keepsNull: true, takes: shared},
			{memory: Generic, keepsNull: true},
		},
	},
	// As SPIR. IGC's own ResolveGAS moves volatile accesses too, any offset, and private atomic loads and stores.
	// It takes constant memory for global memory.
	Intel: {
		name: "an Intel GPU", isGPU: true, hasResources: true, constantIsGlobal: true,
		nativeInts: []int{8, 16, 32, 64}, merges: intelMerges,
		spaces: []space{
			{memory: Private, keepsNull: true, keepsOffsets: true, takes: plain | Volatile | Ordered},
			{memory: Global, keepsNull: true, keepsBits: true, keepsOffsets: true, takes: shared | Volatile},
			{
				memory: Constant, keepsNull: true, keepsBits: true, keepsOffsets: true,
				takes: Read | MoveAcross | Volatile | Ordered,
			},
			{memory: Local, keepsNull: true, keepsOffsets: true, takes: shared | Volatile},
			{memory: Generic, keepsNull: true},
		},
	},
	// Spaces and nulls: AMDGPUUsage, "Address Spaces"; local and private null is all ones.
	// opt-22's infer-address-spaces moves no volatile access, and assumes that
	// arguments are global. llc-22 cannot select an atomic vector in local memory.
	AMD: {
		name: "an AMD GPU", isGPU: true, refusesPlatform: true, argumentsAreGlobal: true, constantIsGlobal: true,
		nativeInts: []int{32, 64}, merges: amdMerges,
		stack: Stack{Registers: 48, LargestInRegisters: 512, Tables: Constant, BytewiseFill: 1025},
		spaces: []space{
			0: {memory: Generic, keepsNull: true},
			1: {memory: Global, keepsNull: true, keepsBits: true, keepsOffsets: true, takes: shared | AtomicVector},
			3: {memory: Local, takes: shared},
			4: {
				memory: Constant, keepsNull: true, keepsBits: true, keepsOffsets: true,
				takes: Read | Masked | MoveAcross, isInvariant: true,
			},
			5: {memory: Private, takes: plain},
			7: {checksBounds: true},
			9: {checksBounds: true},
		},
	},
	// The numbers of SPIR with the nulls of AMD, which clang 22 spells as casts of the generic null.
	AMDSPIRV: {
		name: "an AMD GPU", isGPU: true, refusesPlatform: true, feedsSPIRV: true, vectorLengths: kernelVectors,
		nativeInts: []int{32, 64}, merges: amdSPIRVMerges,
		spaces: []space{
			{memory: Private, takes: plain},
			{memory: Global, keepsNull: true, keepsBits: true, takes: shared},
			{memory: Constant, keepsNull: true, takes: Read | MoveAcross},
			{memory: Local, takes: shared},
			{memory: Generic, keepsNull: true},
		},
	},
	// AMDGPUUsage: no R600 processor has a generic space. llc-22 cannot select some merged stores.
	R600: {
		name: "an AMD GPU", isGPU: true, refusesPlatform: true, nativeInts: []int{32, 64},
		spaces: []space{
			1: {memory: Global}, 3: {memory: Local}, 4: {memory: Constant, isInvariant: true}, 5: {memory: Private},
		},
	},
	// Spaces: NVPTXUsage, "Address Spaces". The PTX of llc-22 keeps "volatile" in global and shared
	// memory only, and has nothing for a memmove of variable length between two spaces. In the SASS
	// of ptxas 12.9 the generic address of a constant is a global one. NVPTXLowerArgs marks a kernel's arguments.
	NVIDIA: {
		name: "an NVIDIA GPU", isGPU: true, refusesPlatform: true, argumentsAreGlobal: true, constantIsGlobal: true,
		followsArguments: true, asmCast: "cvta", nativeInts: []int{16, 32, 64}, merges: nvidiaMerges,
		stack: Stack{
			Registers: 48, LargestInRegisters: 512, AccessBytes: 8, Tables: Global,
			BytewiseFill: 128, BytewiseCopy: 128,
		},
		spaces: []space{
			0: {memory: Generic, keepsNull: true},
			1: {memory: Global, keepsNull: true, keepsBits: true, keepsOffsets: true, takes: ptx | atomics | Volatile},
			3: {memory: Local, takes: ptx | atomics | Volatile},
			4: {memory: Constant, takes: Read | Masked, isInvariant: true},
			5: {memory: Private, takes: ptx},
		},
	},
	// LLVM's SPIR-V target lets space 0 stand for any storage class in a shader, and resolves it
	// itself. Logical addressing has no pointer casts, and vectors have at most four lanes.
	Vulkan: {
		name: "Vulkan", isGPU: true, feedsSPIRV: true, vectorLengths: []int{2, 3, 4}, typedMemory: true,
		nativeInts: []int{8, 16, 32, 64}, spaces: []space{3: {memory: Local}},
	},
	// LLVM's DirectX target points into resources through space 0 too, and scalarizes vectors.
	DXIL: {
		name: "DirectX", isGPU: true, typedMemory: true, nativeInts: []int{8, 16, 32, 64},
		spaces: []space{3: {memory: Local}},
	},
	// Other spaces are segments or pointer sizes, which reach the same memory.
	CPU:  {name: "a CPU", nativeInts: []int{32}, merges: cpuMerges},
	Wasm: {name: "WebAssembly", nativeInts: []int{32, 64}, merges: cpuMerges},
}

var kernelVectors = []int{2, 3, 4, 8, 16}
