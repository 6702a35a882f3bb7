package edit

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// IsDeclare reports whether i is the debug record that gives a variable's address.
func (i *Inst) IsDeclare() bool {
	if !i.debug {
		return false
	}
	kind, _ := i.debugFields()
	return kind == "declare"
}

// Assigned builds the debug record that says that the variable of a declare now
// has the value v. It builds nothing if the variable is not simply what lies at
// the declared address.
func (b *Builder) Assigned(declare *Inst, v Value) {
	raw := declare.blank()
	view := &b.Func().view
	declare.writeHeader(raw, view)
	if len(view.Operands) < 3 {
		return
	}
	expression := irx.NodeOf(wrappedNode(view.Operand(2)))
	// clang names the address space so: DW_OP_constu, N, DW_OP_swap, DW_OP_xderef.
	inSpace := expression != nil && len(expression.Fields) == 4 && expression.Fields[3].Text == "DW_OP_xderef"
	if expression == nil || len(expression.Fields) > 0 && !inSpace {
		return
	}
	*view.Operands[0] = &metadata.Value{Value: v}
	*view.Operands[2] = &metadata.Value{Value: &irx.Node{MetadataID: irx.Inline, Kind: "DIExpression"}}
	switch raw := raw.(type) {
	case *irx.DebugRecord:
		raw.Kind = "dbg_value"
	case *ir.InstCall:
		sig := &types.FuncType{RetType: types.Void, Params: slices.Repeat([]types.Type{types.Metadata}, 3)}
		raw.Callee = b.Func().Module.Declare("llvm.dbg.value", sig)
	}
	b.Insert(raw)
}
