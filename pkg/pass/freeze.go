package pass

import (
	"github.com/llopt/llopt/pkg/analysis/bits"
	"github.com/llopt/llopt/pkg/edit"
)

// CanTame reports whether Tame can make a value that may be undef or poison fit
// for a rewrite. harmless says that it is fit already.
func (c *Context) CanTame(harmless bool) bool {
	return harmless || c.Relaxed || c.Target.AllowsFreeze()
}

// Tame freezes v, unless it is harmless or -relaxed waives the difference.
func (c *Context) Tame(b *edit.Builder, v edit.Value, harmless bool) edit.Value {
	if harmless || c.Relaxed {
		return v
	}
	return b.Freeze(v)
}

// CanBranchOn is CanTame for a new branch on v, which needs it to be defined.
func (c *Context) CanBranchOn(v edit.Value) bool { return c.CanTame(bits.IsDefined(v)) }

// Frozen is Tame for a new branch on v.
func (c *Context) Frozen(b *edit.Builder, v edit.Value) edit.Value {
	return c.Tame(b, v, bits.IsDefined(v))
}
