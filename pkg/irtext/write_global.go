package irtext

import (
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
)

// keyword writes a value of an enumeration and a space, unless it is the zero value.
func keyword[E enumeration](w *writer, e E) {
	if e != 0 {
		w.text(e.String()).text(" ")
	}
}

func (w *writer) symbol(s symbol) {
	if s.linkage != enum.LinkageExternal {
		keyword(w, s.linkage)
	}
	keyword(w, s.preemption)
	keyword(w, s.visibility)
	keyword(w, s.dllStorage)
	if s.tlsModel == enum.TLSModelGeneric {
		w.text("thread_local ")
	} else if s.tlsModel != enum.TLSModelNone {
		w.text("thread_local(").text(s.tlsModel.String()).text(") ")
	}
	keyword(w, s.unnamedAddr)
}

func (w *writer) variable(g *ir.Global) {
	w.value(g).text(" = ").textIf(g.Init == nil && g.Linkage != enum.LinkageExternWeak, "external ")
	w.symbol(symbol{g.Linkage, g.Preemption, g.Visibility, g.DLLStorageClass, g.TLSModel, g.UnnamedAddr})
	if g.AddrSpace != 0 {
		w.text("addrspace(").number(int64(g.AddrSpace)).text(") ")
	}
	w.textIf(g.ExternallyInitialized, "externally_initialized ").textIf(g.Immutable, "constant ").
		textIf(!g.Immutable, "global ")
	w.typ(g.ContentType)
	if g.Init != nil {
		w.text(" ").value(g.Init)
	}
	w.setting(", section ", g.Section).setting(", partition ", g.Partition)
	for _, property := range extra.Of(g.Metadata).Properties {
		w.text(", ").text(property)
	}
	w.comdat(", ", g.Comdat, g.GlobalName).align(", ", g.Align).attachments(", ", g.Metadata)
	attrs(w, g.FuncAttrs)
}

func (w *writer) comdat(separator string, def *ir.ComdatDef, owner string) *writer {
	if def != nil {
		w.text(separator).text("comdat")
		if def.Name != owner {
			w.text("(").name('$', def.Name).text(")")
		}
	}
	return w
}

func (w *writer) align(separator string, align ir.Align) *writer {
	if align != 0 {
		w.text(separator).text("align ").number(int64(align))
	}
	return w
}

func (w *writer) alias(m *ir.Module, a *ir.Alias) {
	w.value(a).text(" = ").
		symbol(symbol{a.Linkage, a.Preemption, a.Visibility, a.DLLStorageClass, a.TLSModel, a.UnnamedAddr})
	w.text("alias ").indirect(irx.ValueType(m, a), a.Aliasee, a.Partition)
}

func (w *writer) ifunc(m *ir.Module, f *ir.IFunc) {
	w.value(f).text(" = ").symbol(symbol{linkage: f.Linkage, preemption: f.Preemption, visibility: f.Visibility})
	w.text("ifunc ").indirect(irx.ValueType(m, f), f.Resolver, f.Partition)
	w.attachments(", ", extra.ModuleOf(m).IFuncMetadata[f])
}

func (w *writer) indirect(named types.Type, target constant.Constant, partition string) {
	if _, isExpr := irx.ExprOf(target); isExpr {
		w.typ(named).text(", ").value(target)
	} else {
		w.typ(named).text(", ").typed(target)
	}
	w.setting(", partition ", partition)
}

// attrs writes each attribute after a space.
func attrs[A fmt.Stringer](w *writer, list []A) *writer {
	for _, a := range list {
		if group, ok := any(a).(*ir.AttrGroupDef); ok {
			w.text(" #").number(group.ID)
		} else {
			w.buf = irx.AttrOf(a).Append(append(w.buf, ' '))
		}
	}
	return w
}

// convention writes a calling convention after a space, unless it is C's.
func (w *writer) convention(cc enum.CallingConv) *writer {
	if cc > enum.CallingConvC {
		w.text(" ").text(syntax.CallingConvName(cc))
	}
	return w
}

// codeSpace writes the address space of a function or call, where it is needed.
func (w *writer) codeSpace(space types.AddrSpace) *writer {
	if space != 0 || w.programSpace != 0 {
		w.text(" addrspace(").number(int64(space)).text(")")
	}
	return w
}

func (w *writer) function(f *ir.Func) {
	w.signature(f)
	if len(f.Blocks) > 0 {
		w.attachments(" ", f.Metadata).text(" {\n").blocks(f).text("}")
	}
	w.text("\n")
}

func (w *writer) signature(f *ir.Func) {
	w.attrComment(f)
	defined := len(f.Blocks) > 0
	if defined {
		w.text("define ")
	} else {
		w.text("declare").attachments(" ", f.Metadata).text(" ")
	}
	w.symbol(symbol{linkage: f.Linkage, preemption: f.Preemption, visibility: f.Visibility,
		dllStorage: f.DLLStorageClass})
	w.buf = w.buf[:len(w.buf)-1] // from here on each word brings its own space
	attrs(w.convention(f.CallingConv), f.ReturnAttrs).text(" ").typ(f.Sig.RetType).text(" ").value(f).text("(")
	for i, param := range f.Params {
		attrs(w.comma(i).typ(param.Typ), param.Attrs)
		if defined {
			w.text(" ").value(param)
		}
	}
	w.buf = append(syntax.AppendEllipsis(w.buf, f.Sig), ')')
	if f.UnnamedAddr != enum.UnnamedAddrNone {
		w.text(" ").text(f.UnnamedAddr.String())
	}
	attrs(w.codeSpace(f.AddrSpace), f.FuncAttrs).setting(" section ", f.Section).setting(" partition ", f.Partition)
	w.comdat(" ", f.Comdat, f.GlobalName).align(" ", f.Align).setting(" gc ", f.GC)
	w.optionalConstant(" prefix ", f.Prefix).optionalConstant(" prologue ", f.Prologue).
		optionalConstant(" personality ", f.Personality)
}

func (w *writer) optionalConstant(keyword string, c constant.Constant) *writer {
	if c != nil {
		w.text(keyword).typed(c)
	}
	return w
}

func (w *writer) attrComment(f *ir.Func) {
	start := len(w.buf)
	for a := range irx.Attrs(f.FuncAttrs) {
		if !a.Quoted {
			w.buf = a.Append(w.textIf(len(w.buf) == start, "; Function Attrs:").text(" ").buf)
		}
	}
	w.textIf(len(w.buf) > start, "\n")
}
