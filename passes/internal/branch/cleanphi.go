package branch

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var cleanPhiPass = &pass.Pass{
	Name: "igc-cleanphinode",
	Doc: "Removes phis that choose nothing. A phi with one entry stays: " +
		"at a loop's exit it marks where a uniform value may stop being so.",
	Rules:   []*pass.Rule{sameOnEveryEdge},
	Revisit: true,
}

var sameOnEveryEdge = &pass.Rule{
	Name:     "same-on-every-edge",
	Identity: "phi [x, x, ...] => x",
	When:     "x is not defined in the phi's own block.",
	On:       []op.Code{op.Phi},
	Rewrite: func(_ *pass.Context, phi *edit.Inst) edit.Value {
		if phi.NumOperands() < 2 {
			return nil
		}
		common := phi.CommonIncoming(func(*edit.Block) bool { return true })
		if def, ok := common.(*edit.Inst); ok && def.Block() == phi.Block() {
			return nil
		}
		return common
	},
}
