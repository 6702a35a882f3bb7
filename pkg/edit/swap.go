package edit

import (
	"slices"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// IsCondition reports whether the use is what a branch or select decides on.
func (u *Use) IsCondition() bool {
	return (u.user.op == op.CondBr || u.user.op == op.Select) && u == &u.user.operands[0]
}

// SwapArms exchanges the targets of a conditional branch or the values of a
// select, and their profile weights. The condition is left to the caller.
func (i *Inst) SwapArms() {
	if i.op == op.Select {
		ifTrue, ifFalse := i.Operand(1), i.Operand(2)
		i.SetOperand(1, ifFalse)
		i.SetOperand(2, ifTrue)
	} else {
		targets := i.targets.list
		targets[0], targets[1] = targets[1], targets[0]
		i.changed()
		i.Func().touchFlow()
	}
	profile := i.Attachment("prof")
	if tag, weights := irx.Tagged(profile); tag == "branch_weights" && len(weights) >= 2 {
		fields := slices.Clone(irx.Items(profile))
		slices.Reverse(fields[len(fields)-2:])
		swapped := irx.Tuple(fields...)
		i.Func().AddMetadata(swapped)
		i.SetAttachment("prof", swapped)
	}
}
