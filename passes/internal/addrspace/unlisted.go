package addrspace

import (
	"slices"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var narrowToUnlisted = &pass.Rule{
	Name:     "narrow-to-unlisted",
	Identity: "load (gep (generic p), i) => load (gep p, i), and so for store",
	When: "p is in a space that llopt has no facts about, such as SYCL's 5 and 6, whose pointers are as wide as " +
		"generic ones. The access is simple, and only getelementptrs and bitcasts lie between.",
	Needs: pass.Platform,
}

func narrowUnlisted(c *pass.Context, f *edit.Func) {
	if !c.Allows(narrowToUnlisted) || !f.MayHave(op.AddrSpaceCast) {
		return
	}
	s := spacesOf(f)
	for _, access := range f.Find(op.Load, op.Store) {
		pointer := access.Address()
		steps, cast := stepsFromCast(pointer)
		if cast == nil || !access.IsSimple() || !s.isGeneric(pointer.Type()) {
			continue
		}
		space, _ := irx.Space(cast.Operand(0).Type())
		if s.Memory(space) != target.Unknown || c.Target.IndexBits(space) != c.Target.IndexBits(s.generic()) ||
			!c.Begin(narrowToUnlisted, access) {
			continue
		}
		b := edit.Before(access)
		narrow := b.BitCast(cast.Operand(0), irx.WithSpace(cast.Type(), space))
		for _, step := range slices.Backward(steps) {
			moved := b.Copy(step, nil)
			moved.SetOperand(0, narrow)
			moved.SetType(irx.WithSpace(step.Type(), space))
			narrow = moved
		}
		access.AddressUse().Set(narrow)
		edit.EraseIfDead(pointer)
	}
}

// stepsFromCast returns the addrspacecast that a pointer is derived from, or nil, and the steps from there, last first.
func stepsFromCast(pointer edit.Value) (steps []*edit.Inst, cast *edit.Inst) {
	const mostSteps = 8
	for range mostSteps {
		step := edit.As(pointer, op.GEP, op.BitCast)
		if step == nil {
			break
		}
		steps = append(steps, step)
		pointer = step.Operand(0)
	}
	return steps, edit.As(pointer, op.AddrSpaceCast)
}
