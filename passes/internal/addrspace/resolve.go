package addrspace

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/pass"
)

var resolvePass = &pass.Pass{
	Name: "igc-gas-resolve",
	Doc: "Follows each cast to the generic address space through a function, and lets the users of the pointer work " +
		"in the space that it came from. A remark says why each remaining access is generic. Beyond IGC it solves any " +
		"web of phis and selects, reads constant casts, narrows atomics, and knows AMD's and NVIDIA's spaces, where " +
		"null is not the same in all of them.",
	Rules: []*pass.Rule{
		hostPointer, narrowToUnlisted,
		narrowPointers, narrowAccess, narrowCompare, narrowCall, roundTrip,
		spaceQuery, spaceTest, unusedCast,
	},
	Func: resolveFunc,
}

var (
	narrowPointers = &pass.Rule{
		Name:     "narrow-pointers",
		Identity: "gep (generic p), i => generic (gep p, i), and so for bitcast, select and phi",
		When: "All that flows into it comes from one space, or is undef, or is a null that this space shares with the " +
			"generic one. A gep without inbounds may only lead to accesses, unless the target adds offsets alike in " +
			"both spaces.",
	}
	narrowAccess = &pass.Rule{
		Name:     "narrow-access",
		Identity: "load (generic p) => load p, and so for store, atomicrmw and cmpxchg",
		When: "The back end has such an access in that space: constant memory has no stores, and neither it nor " +
			"private memory has atomics, but for atomic loads and private atomic stores on Intel's GPUs. A volatile " +
			"access moves only on NVIDIA, or with -platform.",
	}
	narrowCompare = &pass.Rule{
		Name:     "narrow-compare",
		Identity: "icmp (generic p), (generic q) => icmp p, q",
		When: "Both come from one space, and the comparison is for equality, " +
			"or is unsigned in a space that shares its null with the generic one, or the cast changes no bit.",
	}
	narrowCall = &pass.Rule{
		Name:     "narrow-call",
		Identity: "memcpy(generic p, q, n) => memcpy(p, q, n)",
		When: "The callee is memcpy, memmove, memset, a masked access, a lifetime marker or one of IGC's " +
			"__builtin_IB_memcpy functions. On NVIDIA both pointers of a memmove stay in one space.",
	}
	roundTrip = &pass.Rule{
		Name:     "round-trip",
		Identity: "addrspacecast (generic p) to the space of p => p",
	}
	spaceQuery = &pass.Rule{
		Name:     "space-query",
		Identity: "to_local(generic p) => p or null, and so for to_private and to_global",
		When:     "The space of p is known. Whether constant memory counts as global is left open.",
	}
	spaceTest = &pass.Rule{
		Name:     "space-test",
		Identity: "is.shared(generic p) => true or false, and so for is.private and NVIDIA's isspacep",
		When:     "All that flows into p gives one answer.",
	}
	unusedCast = &pass.Rule{
		Name:     "unused-cast",
		Identity: "unused generic p => nothing",
	}
)

func resolveFunc(c *pass.Context, f *edit.Func) {
	if !c.Target.Family.HasGeneric() {
		explainUnknownTarget(c, f)
		return
	}
	markHostPointers(c, f)
	narrowUnlisted(f, func(_ *pass.Rule, i *edit.Inst) bool { return c.Begin(narrowToUnlisted, i) })
	spacesOf(f).narrow(f, c.Begin)
	if c.WantsMissed() {
		explain(c, f)
	}
}

// resolveQuietly narrows the pointers of f as part of a rewrite that has begun.
func resolveQuietly(f *edit.Func) {
	if f.HasAttr("optnone") {
		return
	}
	always := func(*pass.Rule, *edit.Inst) bool { return true }
	narrowUnlisted(f, always)
	spacesOf(f).narrow(f, always)
}
