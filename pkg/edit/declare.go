package edit

import (
	"cmp"
	"slices"
	"strconv"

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

// AppendDeclares appends the debug records that give the value as a variable's address.
func (d *def) AppendDeclares(declares []*Inst) []*Inst {
	for u := d.debugUses; u != nil; u = u.next {
		if u.user.IsDeclare() {
			declares = append(declares, u.user)
		}
	}
	return declares
}

// fragment is a range of the bits of a variable. The zero value is all of them.
type fragment struct{ offset, size int64 }

// declared returns which part of its variable lies at the address in a declare.
// It fails if the expression does more than say that.
func (i *Inst) declared() (part fragment, ok bool) {
	_, args := i.debugFields()
	if len(*args) < 3 {
		return part, false
	}
	expression := irx.NodeOf(wrappedNode((*args)[2]))
	if expression == nil {
		return part, false
	}
	operations := expression.Fields
	// clang names the address space so: DW_OP_constu, N, DW_OP_swap, DW_OP_xderef.
	if len(operations) >= 4 && operations[3].Text == "DW_OP_xderef" {
		operations = operations[4:]
	}
	if len(operations) == 3 && operations[0].Text == "DW_OP_LLVM_fragment" {
		part.offset, _ = strconv.ParseInt(operations[1].Text, 10, 64)
		part.size, _ = strconv.ParseInt(operations[2].Text, 10, 64)
		return part, true
	}
	return part, len(operations) == 0
}

func (part fragment) expression() Value {
	node := &irx.Node{MetadataID: irx.Inline, Kind: "DIExpression"}
	if part.size > 0 {
		node.Fields = []irx.Field{
			{Text: "DW_OP_LLVM_fragment"}, {Text: strconv.FormatInt(part.offset, 10)}, {Text: strconv.FormatInt(part.size, 10)},
		}
	}
	return &metadata.Value{Value: node}
}

// redeclare returns a struct like that of a declare, for another value and part.
func (b *Builder) redeclare(declare *Inst, v Value, part fragment) irx.Inst {
	raw := declare.blank()
	view := &b.Func().view
	declare.writeHeader(raw, view)
	*view.Operands[0] = &metadata.Value{Value: v}
	*view.Operands[2] = part.expression()
	return raw
}

// Assigned builds the debug record that says that the variable of a declare now
// has the value v. It builds nothing if the variable is not simply what lies at
// the declared address.
func (b *Builder) Assigned(declare *Inst, v Value) {
	part, ok := declare.declared()
	if !ok {
		return
	}
	raw := b.redeclare(declare, v, part)
	switch raw := raw.(type) {
	case *irx.DebugRecord:
		raw.Kind = "dbg_value"
	case *ir.InstCall:
		sig := &types.FuncType{RetType: types.Void, Params: slices.Repeat([]types.Type{types.Metadata}, 3)}
		raw.Callee = b.Func().Module.Declare("llvm.dbg.value", sig)
	}
	b.Insert(raw)
}

// DeclarePart builds a declare which says that some bytes of what another one declared
// now lie at an address. It builds nothing if they are not all part of the variable.
func (b *Builder) DeclarePart(declare *Inst, address Value, offset, size int64) {
	outer, ok := declare.declared()
	if !ok {
		return
	}
	_, args := declare.debugFields()
	whole := variableBits(irx.NodeOf(wrappedNode((*args)[1])))
	part := fragment{outer.offset + 8*offset, 8 * size}
	if 8*offset+part.size > cmp.Or(outer.size, whole) {
		return
	}
	if part.size == whole {
		part = fragment{}
	}
	b.Insert(b.redeclare(declare, address, part))
}

// variableBits returns the size of a variable, or 0 if its type does not say.
func variableBits(variable *irx.Node) int64 {
	const mostTypedefs = 32
	t := variable.Child("type")
	for range mostTypedefs {
		if size := t.Int("size"); size > 0 || t == nil || t.Kind != "DIDerivedType" {
			return int64(size)
		}
		t = t.Child("baseType")
	}
	return 0
}
