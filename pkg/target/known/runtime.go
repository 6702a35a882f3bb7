package known

import (
	"slices"
	"strings"
)

// The masked accesses. An alignment follows the pointer before LLVM 22.
var (
	MaskedLoad    = define("llvm.masked.load", "_ p ...", Func{Effects: ReadsArgs | Traps})
	MaskedStore   = define("llvm.masked.store", "void _ p ...", Func{Effects: WritesArgs | Traps})
	MaskedGather  = define("llvm.masked.gather", "_ _ ...", Func{Effects: Reads | Traps})
	MaskedScatter = define("llvm.masked.scatter", "void _ _ ...", Func{Effects: Writes | Traps})
)

// IsMasked reports whether f is a masked load, store, gather or scatter. f may be nil.
func (f *Func) IsMasked() bool {
	return f == MaskedLoad || f == MaskedStore || f == MaskedGather || f == MaskedScatter
}

// Addresses returns the positions, from first up to end, of the pointers that a masked access, or a memcpy or
// its like, goes through. Any other f has none, and f may be nil.
func (f *Func) Addresses() (first, end int) {
	switch {
	case f == MaskedStore || f == MaskedScatter:
		return 1, 2
	case f == MemSet || f == MemSetInline || f.IsMasked():
		return 0, 1
	case f.IsTransfer() || f.IsIBCopy():
		return 0, 2
	}
	return 0, 0
}

// The tests whether a generic pointer points into one kind of memory.
var (
	amdIsShared  = lanewise(amdgcn+"is.shared", "i1 p", nil)
	amdIsPrivate = lanewise(amdgcn+"is.private", "i1 p", nil)
	nvIsShared   = lanewise(nvvm+"isspacep.shared", "i1 p", nil)
	nvIsLocal    = lanewise(nvvm+"isspacep.local", "i1 p", nil)
	nvIsGlobal   = lanewise(nvvm+"isspacep.global", "i1 p", nil)
)

// TestedMemory returns OpenCL's name for the memory that such a test asks about, or "". f may be nil.
func (f *Func) TestedMemory() string {
	switch f {
	case amdIsShared, nvIsShared:
		return "local"
	case amdIsPrivate, nvIsLocal:
		return "private"
	case nvIsGlobal:
		return "global"
	}
	return ""
}

// The allocator of the variables that OpenMP's threads may share. A function frees each before it returns.
const (
	AllocShared = "__kmpc_alloc_shared"
	FreeShared  = "__kmpc_free_shared"
)

// IsSolitary reports whether a symbol belongs to a part of a GPU's run-time library that has no dealings with
// other threads.
func IsSolitary(symbol string) bool {
	prefixes := []string{
		"__nv_", "__ocml_", "__ockl_get_", "__kmpc_get_hardware_",
		// Their siblings that end in "static_loop" call the program back.
		"__kmpc_for_static_init", "__kmpc_for_static_fini", "__kmpc_distribute_static_init", "__kmpc_distribute_static_fini",
	}
	return symbol == AllocShared || symbol == FreeShared || symbol == "__kmpc_global_thread_num" ||
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
}

// KeepsNoPointer reports whether a symbol belongs to a part of a GPU's run-time library that keeps and
// copies no pointer, calls no function of the program, and makes pointers only to global memory.
func KeepsNoPointer(symbol string) bool {
	switch symbol {
	case "vprintf", "__assertfail", "__kmpc_barrier", "__kmpc_target_deinit":
		return true
	case "__kmpc_target_init": // its workers run only what a fork with a wrapper gives them
		return true
	}
	return symbol != AllocShared && IsSolitary(symbol) || strings.HasPrefix(symbol, "__ockl_printf_")
}

// The arguments of the call that starts a parallel region of OpenMP on a GPU, as LLVM's device runtime has them.
const (
	// ForkBody is the function that each thread calls, with two pointers of the runtime's and then the captures.
	ForkBody = 5
	// ForkWrapper is null, or a function that does so for the threads that wait in __kmpc_target_init.
	ForkWrapper = 6
	// ForkCaptures points to an array of pointers.
	ForkCaptures = 7
)

// IsFork reports whether a symbol is that call's.
func IsFork(symbol string) bool {
	return symbol == "__kmpc_parallel_51" || symbol == "__kmpc_parallel_60"
}
