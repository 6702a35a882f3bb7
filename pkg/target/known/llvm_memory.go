package known

// LLVM's intrinsics on memory, and its markers.
var (
	MemCpy       = define("llvm.memcpy", "void p p i i1", Func{Effects: args | Traps})
	MemCpyInline = define("llvm.memcpy.inline", "void p p i i1", Func{Effects: args | Traps})
	MemMove      = define("llvm.memmove", "void p p i i1", Func{Effects: args | Traps})
	MemSet       = define("llvm.memset", "void p i8 i i1", Func{Effects: WritesArgs | Traps})
	MemSetInline = define("llvm.memset.inline", "void p i8 i i1", Func{Effects: WritesArgs | Traps})
	// The pointer of a lifetime marker is its last argument. Before LLVM 22 a size precedes it.
	LifetimeStart = define("llvm.lifetime.start", "void _ ...", Func{Effects: args | Traps})
	LifetimeEnd   = define("llvm.lifetime.end", "void _ ...", Func{Effects: args | Traps})
	PtrMask       = lanewise("llvm.ptrmask", "T T i", nil)
	Assume        = define("llvm.assume", "void i1", Func{Effects: WritesHidden | Traps})
	NoAliasScope  = define("llvm.experimental.noalias.scope.decl", "void metadata", Func{Effects: hidden})
	Trap          = define("llvm.trap", "void", Func{Effects: WritesHidden | Stalls})
	DoNothing     = define("llvm.donothing", "void", Func{})
	// The answers to these depend on how much the compiler has found out.
	IsConstant = define("llvm.is.constant", "i1 _", Func{})
	ObjectSize = define("llvm.objectsize", "i p i1 ...", Func{})
)

// IsTransfer reports whether f is a memcpy, memmove or memset. f may be nil.
func (f *Func) IsTransfer() bool {
	return f == MemCpy || f == MemCpyInline || f == MemMove || f == MemSet || f == MemSetInline
}

// IsLifetime reports whether f is a lifetime marker. f may be nil.
func (f *Func) IsLifetime() bool { return f == LifetimeStart || f == LifetimeEnd }

// HasVolatileFlag reports whether the fourth argument of f makes its access volatile. f may be nil.
func (f *Func) HasVolatileFlag() bool {
	return f.IsTransfer() || f == LdRawIndexed || f == LdRawVectorIndexed
}
