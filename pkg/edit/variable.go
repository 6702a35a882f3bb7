package edit

import (
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/irx"
)

// Redescribe tells the debug records of one kind, "value" or "declare", that
// what i stood for is now v followed by some DWARF operations. A record of
// another kind, or with an expression of its own, becomes unknown.
func (i *Inst) Redescribe(kind string, v Value, operations ...string) {
	expression := &irx.Node{MetadataID: irx.Inline, Kind: "DIExpression"}
	for _, text := range operations {
		expression.Fields = append(expression.Fields, irx.Field{Text: text})
	}
	for _, record := range i.DebugUsers() {
		name, args := record.debugFields()
		if name != kind || len(*args) < 3 || !isEmptyExpression((*args)[2]) {
			record.ReplaceOperand(i, irx.Undef(i.typ))
			continue
		}
		record.Mutable()
		_, args = record.debugFields()
		(*args)[2] = &metadata.Value{Value: expression}
		record.SetOperand(0, v)
	}
}

// debugFields returns the kind and the arguments of a debug record, in either spelling.
func (i *Inst) debugFields() (kind string, args *[]Value) {
	if record, ok := i.shell().(*irx.DebugRecord); ok {
		return strings.TrimPrefix(record.Kind, "dbg_"), &record.Args
	}
	call := i.shell().(*ir.InstCall)
	return strings.TrimPrefix(call.Callee.(*ir.Func).GlobalName, "llvm.dbg."), &call.Args
}

func isEmptyExpression(arg Value) bool {
	if wrapper, ok := arg.(*metadata.Value); ok {
		switch expression := wrapper.Value.(type) {
		case *irx.Node:
			return len(expression.Fields) == 0
		case *metadata.DIExpression:
			return len(expression.Fields) == 0
		}
	}
	return false
}

// mapDebugNodes replaces the nodes among the arguments of a debug record: its variable, for one.
func (i *Inst) mapDebugNodes(replace func(metadata.Field) metadata.Field) {
	i.Mutable()
	_, args := i.debugFields()
	for n, arg := range *args {
		if node := wrappedNode(arg); node != nil {
			(*args)[n] = &metadata.Value{Value: replace(node)}
		}
	}
}
