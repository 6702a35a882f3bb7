package verify

import (
	"cmp"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/graph"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// flow is what the verifier knows of the function that it is in.
type flow struct {
	fn       *ir.Func
	defs     []definition // by LocalID
	cfg      graph.Graph
	preds    *graph.Graph
	dom      *graph.Dominators
	operands []value.Value
	incoming []incoming
}

// definition says where a local stands. A parameter precedes instruction 0.
type definition struct {
	local       *ir.LocalIdent
	block, inst int32
}

type incoming struct {
	block int32
	value value.Value
}

func (v *verifier) function(f *ir.Func) {
	if len(f.Blocks) == 0 {
		return
	}
	v.fn = f
	v.findDefinitions()
	v.findEdges()
	v.at = 0
	for index, block := range f.Blocks {
		previous := op.Phi
		for inst := range irx.Insts(block) {
			if v.ctx.Err() != nil {
				return
			}
			v.view.Decode(inst)
			code := v.view.Op
			v.require(code != op.Phi || previous == op.Phi,
				"a phi must come before all other instructions of its block")
			v.require(!code.IsPad() || previous == op.Phi,
				"an exception pad must be the first instruction after the phis")
			v.uses(index)
			v.instruction(inst)
			previous = code
			v.at++
		}
	}
}

func (v *verifier) findDefinitions() {
	n := irx.Number(v.fn)
	v.defs = slices.Grow(v.defs[:0], n)[:n]
	clear(v.defs)
	var names map[string]bool
	define := func(local *ir.LocalIdent, block, inst int) {
		if local == nil {
			return
		}
		v.require(v.defs[local.LocalID].local == nil, "a value stands in the function twice")
		v.defs[local.LocalID] = definition{local, int32(block), int32(inst)}
		if local.IsUnnamed() {
			return
		}
		if names == nil {
			names = map[string]bool{}
		}
		if names[local.LocalName] {
			v.fail("%s is defined twice", local.Ident())
		}
		names[local.LocalName] = true
	}
	for _, param := range v.fn.Params {
		define(&param.LocalIdent, 0, -1)
	}
	v.at = 0
	for index, block := range v.fn.Blocks {
		define(&block.LocalIdent, index, v.at)
		for _, inst := range block.Insts {
			define(irx.LocalIdent(inst), index, v.at)
			v.at++
		}
		if block.Term == nil {
			v.at = -1
			v.fail("block %s has no terminator", block.Ident())
		}
		define(irx.LocalIdent(block.Term), index, v.at)
		v.at++
	}
}

func (v *verifier) definitionOf(local *ir.LocalIdent) definition {
	if id := local.LocalID; uint64(id) >= uint64(len(v.defs)) || v.defs[id].local != local {
		v.fail("%s is not in this function", local.Ident())
	}
	return v.defs[local.LocalID]
}

func (v *verifier) blockIndex(target value.Value) int {
	block, ok := target.(*ir.Block)
	v.require(ok, "a label must be a block")
	return int(v.definitionOf(&block.LocalIdent).block)
}

func (v *verifier) findEdges() {
	v.cfg.Reset()
	v.at = -1
	for _, block := range v.fn.Blocks {
		v.at += len(block.Insts) + 1
		v.cfg.AddNode()
		v.view.Decode(block.Term)
		for i, target := range v.view.Targets {
			index := v.blockIndex(*target)
			v.require(index != 0, "nothing may branch to the entry block")
			v.cfg.AddEdge(index)
			if code := v.view.Op; code <= op.Invoke {
				v.require(isPad(v.fn.Blocks[index]) == (code == op.Invoke && i == 1),
					"an unwind edge, and no other, must lead to an exception pad")
			}
		}
	}
	if len(v.fn.Blocks) > 1 {
		v.preds = v.cfg.Reversed()
		v.dom = v.cfg.Dominators(0)
	} else {
		v.preds = &v.cfg
		v.dom = nil
	}
}

func isPad(block *ir.Block) bool {
	for inst := range irx.Insts(block) {
		switch inst.(type) {
		case *ir.InstPhi:
			continue
		case *ir.InstLandingPad, *ir.InstCatchPad, *ir.InstCleanupPad, *ir.TermCatchSwitch:
			return true
		}
		break
	}
	return false
}

// uses checks the operands of the current instruction, and leaves them in v.operands.
func (v *verifier) uses(block int) {
	view := &v.view
	v.operands = v.operands[:0]
	for i, slot := range view.Operands {
		operand := *slot
		v.require(operand != nil, "an operand is missing")
		v.operands = append(v.operands, operand)
		if local := irx.LocalIdent(operand); local == nil {
			v.nonLocal(operand)
		} else if def := v.definitionOf(local); view.Op == op.Phi {
			v.available(def, v.blockIndex(*view.Targets[i]), block)
		} else if int(def.block) != block {
			v.available(def, block, -1)
		} else if int(def.inst) >= v.at && (v.dom == nil || v.dom.Reaches(block)) {
			v.fail("%s is used before it is defined", local.Ident())
		}
	}
	if view.Op == op.Phi {
		v.phiEdges(block)
	}
}

func (v *verifier) nonLocal(operand value.Value) {
	if c, ok := operand.(constant.Constant); ok {
		v.constant(c)
		return
	}
	if _, ok := operand.(*metadata.Value); !ok {
		v.require(irx.AsmOf(operand) != nil, "an operand is no kind of value that LLVM has")
	}
	irx.MapWrapped(operand, func(wrapped value.Value) value.Value {
		if local := irx.LocalIdent(wrapped); local != nil {
			v.definitionOf(local)
		}
		return wrapped
	})
}

// available checks that a value is defined on every path to the end of a
// block, or, if succ is not negative, to the edge from there to succ.
func (v *verifier) available(def definition, block, succ int) {
	home := int(def.block)
	if v.dom == nil || def.local == &v.fn.Blocks[home].LocalIdent {
		return
	}
	ok := v.dom.Dominates(home, block)
	invoke, isInvoke := v.fn.Blocks[home].Term.(*ir.TermInvoke)
	if ok && isInvoke && def.local == &invoke.LocalIdent && v.dom.Reaches(block) {
		// Its result exists only beyond the normal edge.
		normal := int(v.cfg.Succs(home)[0])
		bypasses := func(pred int32) bool { return int(pred) != home && !v.dom.Dominates(normal, int(pred)) }
		ok = block == home && succ == normal ||
			v.dom.Dominates(normal, block) && !slices.ContainsFunc(v.preds.Succs(normal), bypasses)
	}
	if !ok {
		v.fail("%s is not defined on every path to this use", def.local.Ident())
	}
}

func (v *verifier) phiEdges(block int) {
	v.incoming = v.incoming[:0]
	for i, from := range v.view.Targets {
		v.incoming = append(v.incoming, incoming{int32(v.blockIndex(*from)), v.operands[i]})
	}
	slices.SortFunc(v.incoming, func(a, b incoming) int { return cmp.Compare(a.block, b.block) })
	preds := v.preds.Succs(block) // in order
	if len(preds) != len(v.incoming) {
		v.fail("this phi has %d entries, but %d edges lead to its block", len(v.incoming), len(preds))
	}
	for i, entry := range v.incoming {
		if entry.block != preds[i] {
			v.fail("the entries of this phi do not match the edges to its block, at %s",
				v.fn.Blocks[min(entry.block, preds[i])].Ident())
		}
		v.require(i == 0 || entry.block != preds[i-1] || irx.Same(entry.value, v.incoming[i-1].value),
			"this phi has two different values for one block")
	}
}
