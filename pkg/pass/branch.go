package pass

import (
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
)

// CanBranchOn reports whether a new branch may depend on v, by way of Frozen.
func (c *Context) CanBranchOn(v edit.Value) bool {
	return c.Relaxed || c.Target.AllowsFreeze() || bits.IsDefined(v)
}

// Frozen freezes v if it may be undef or poison, so that a branch on it is
// defined and its uses agree. Under -relaxed it takes v as it is.
func (c *Context) Frozen(b *edit.Builder, v edit.Value) edit.Value {
	if c.Relaxed || bits.IsDefined(v) {
		return v
	}
	return b.Freeze(v)
}
