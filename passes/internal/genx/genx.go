// Package genx prepares vector code for Intel's vector compiler, with the toolkit in pkg/genx.
package genx

import (
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

// Passes lists the passes of the family.
func Passes() []*pass.Pass {
	return []*pass.Pass{
		lowerShufflesPass, splitI64Pass, splitStructPhisPass, sinkAddPass, normalizeGlobalLoadsPass, layoutBlocksPass,
	}
}

var splitStructPhisPass = &pass.Pass{
	Name:    "genx-split-struct-phis",
	Doc:     "Splits phis of structs, so that each field can have a register of its own.",
	Revisit: true,
	Rules: []*pass.Rule{{
		Name:     "phi-per-field",
		Identity: "phi [{a, b}, {c, d}] => {phi [a, c], phi [b, d]}",
		When:     "No catchswitch is in the way, and no input comes straight from a callbr.",
		On:       []op.Code{op.Phi},
		Apply: func(_ *pass.Context, phi *edit.Inst) bool {
			_, ok := genx.SplitStructPhi(phi)
			return ok
		},
	}},
}

var sinkAddPass = &pass.Pass{
	Name: "genx-sink-add",
	Doc:  "Gathers the constants that a variable index adds into one last add, which can become the offset of a region.",
	Rules: []*pass.Rule{{
		Name:     "add-last",
		Identity: "v[(x + c) * d] => v[x*d + c*d]",
		When: "The index is that of an rdregion, wrregion, extractelement or insertelement. " +
			"Also for sub and a disjoint or, and through shl and trunc.",
		On:    []op.Code{op.Call, op.ExtractElement, op.InsertElement},
		Apply: sinkAdd,
	}},
}

func sinkAdd(_ *pass.Context, access *edit.Inst) bool {
	index := access.Operand(access.NumOperands() - 1)
	if access.Op() == op.Call {
		region, _ := genx.RegionOf(access)
		index = region.Index
	}
	sunk := genx.SinkAdd(index)
	if sunk == nil {
		return false
	}
	old := index.(*edit.Inst)
	old.Replace(sunk)
	edit.EraseIfDead(old.Operand(0))
	return true
}

var normalizeGlobalLoadsPass = &pass.Pass{
	Name: "genx-normalize-gloads",
	Doc: "Accesses a global variable in the type that is needed, so that no bitcast stands between it and the " +
		"regions that read or write it.",
	Revisit: true,
	Rules: []*pass.Rule{{
		Name:     "load-per-type",
		Identity: "x = load g; bitcast x to A; bitcast x to B => bitcast (load g) to A; bitcast (load g) to B",
		When:     "The load is not atomic, and not volatile unless g is marked genx_volatile.",
		On:       []op.Code{op.Load},
		Apply:    func(_ *pass.Context, load *edit.Inst) bool { return genx.NormalizeLoad(load) },
	}, {
		Name:     "fold-bitcast",
		Identity: "bitcast (load g) to A => load A, g",
		When: "Also for the store of a bitcast. The load has no other use, the value is whole bytes, " +
			"g is no vector of one lane, an atomic access stays scalar, and a volatile one is to a genx_volatile variable.",
		On:    []op.Code{op.Load, op.Store},
		Apply: func(_ *pass.Context, access *edit.Inst) bool { return genx.FoldBitCast(access) != nil },
	}},
}
