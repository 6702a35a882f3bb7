package irtext

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/value"

	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
)

// typed writes a value after its type.
func (w *writer) typed(v value.Value) *writer { return w.typ(v.Type()).text(" ").value(v) }

func typedList[V value.Value](w *writer, list []V) *writer {
	for i, v := range list {
		w.comma(i).typed(v)
	}
	return w
}

func (w *writer) value(v value.Value) *writer {
	if ident := irx.LocalIdent(v); ident != nil {
		return w.local(ident)
	}
	switch v := v.(type) {
	case *constant.Int:
		bits, _ := irx.IntOf(v)
		switch {
		case bits.Width() == 1:
			return w.textIf(bits.IsZero(), "false").textIf(!bits.IsZero(), "true")
		case bits.IsInt64():
			return w.number(bits.Int64())
		}
		return w.text(bits.String())
	case *ir.Func, *ir.Global, *ir.Alias, *ir.IFunc:
		if ident := irx.GlobalIdent(v); ident.IsUnnamed() {
			return w.text("@").number(ident.GlobalID)
		}
		return w.name('@', irx.GlobalIdent(v).GlobalName)
	case *metadata.Value:
		return w.metadata(v.Value)
	case *ir.InlineAsm, *irx.UnwindingAsm:
		return w.inlineAsm(v)
	}
	return w.constant(v)
}

func (w *writer) local(ident *ir.LocalIdent) *writer {
	if ident.LocalName == "" {
		return w.text("%").number(ident.LocalID)
	}
	return w.name('%', ident.LocalName)
}

func (w *writer) constant(v value.Value) *writer {
	switch c := v.(type) {
	case *constant.Float:
		bits, _ := irx.BitsOf(c)
		w.buf = irx.AppendFloat(w.buf, c.Typ, bits)
		return w
	case *constant.Vector:
		return typedList(w.text("<"), c.Elems).text(">")
	case *constant.Array:
		return typedList(w.text("["), c.Elems).text("]")
	case *constant.CharArray:
		w.buf = syntax.AppendQuoted(append(w.buf, 'c'), c.X)
		return w
	case *constant.Struct:
		packed := c.Typ.Packed
		filled := len(c.Fields) > 0
		return typedList(w.textIf(packed, "<").text("{").textIf(filled, " "), c.Fields).textIf(filled, " ").text("}").
			textIf(packed, ">")
	case *irx.Splat:
		return w.text("splat (").typed(c.Elem).text(")")
	case *irx.PtrAuth:
		return typedList(w.text("ptrauth ("), c.Operands).text(")")
	case *constant.DSOLocalEquivalent:
		return w.text("dso_local_equivalent ").value(c.Func)
	case *constant.NoCFI:
		return w.text("no_cfi ").value(c.Func)
	}
	if address := irx.BlockAddressOf(v); address != nil {
		return w.text("blockaddress(").value(address.Func).text(", ").value(address.Block).text(")")
	}
	if e, ok := irx.ExprOf(v); ok {
		w.buf = e.Append(w.buf, func(buf []byte, c constant.Constant) []byte {
			w.buf = buf
			return w.typed(c).buf
		})
		return w
	}
	return w.text(v.Ident())
}

func (w *writer) inlineAsm(v value.Value) *writer {
	asm := irx.AsmOf(v)
	_, unwinds := v.(*irx.UnwindingAsm)
	w.text("asm ").textIf(asm.SideEffect, "sideeffect ").textIf(asm.AlignStack, "alignstack ")
	return w.textIf(asm.IntelDialect, "inteldialect ").textIf(unwinds, "unwind ").quoted(asm.Asm).text(", ").
		quoted(asm.Constraint)
}

// metadata writes a reference to a node, or whatever else a node can hold.
func (w *writer) metadata(md metadata.Field) *writer {
	switch md := md.(type) {
	case nil:
		return w.text("null")
	case *metadata.String:
		return w.text("!").quoted(md.Value)
	case *metadata.DIArgList:
		return typedList(w.text("!DIArgList("), md.Fields).text(")")
	case *metadata.Value:
		return w.metadata(md.Value)
	case metadata.Definition:
		if md.ID() == int64(irx.Inline) {
			return w.nodeBody(md)
		}
		return w.text("!").number(md.ID())
	case value.Value:
		return w.typed(md)
	}
	return w.text(md.String())
}

func (w *writer) nodeBody(def metadata.Definition) *writer {
	switch n := def.(type) {
	case *metadata.Tuple:
		w.textIf(n.Distinct, "distinct ").text("!{")
		for i, field := range n.Fields {
			w.comma(i).metadata(field)
		}
		return w.text("}")
	case *irx.Node:
		w.buf = n.Append(w.buf, func(buf []byte, ref metadata.Field) []byte {
			w.buf = buf
			return w.metadata(ref).buf
		})
		return w
	}
	return w.text(def.LLString())
}

// metadataName writes !name, which takes escapes in place of quotes.
func (w *writer) metadataName(name string) *writer {
	w.text("!")
	for i := range len(name) {
		if c := name[i]; syntax.IsNameByte(c) && (i > 0 || !isDigit(c)) {
			w.buf = append(w.buf, c)
		} else {
			w.buf = syntax.AppendEscape(w.buf, c)
		}
	}
	return w
}

func (w *writer) attachments(separator string, md ir.Metadata) *writer {
	for _, attachment := range irx.Attachments(md) {
		w.text(separator).metadataName(attachment.Name).text(" ").metadata(attachment.Node.(metadata.Field))
	}
	return w
}
