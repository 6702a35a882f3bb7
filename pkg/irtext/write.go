package irtext

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/internal/parallel"
	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
)

// Write prints m in LLVM's style, on at most jobs goroutines or one per
// processor if jobs is 0. It renumbers unnamed values. A module that did not
// come from this package must have been through irx.Adopt.
func Write(out io.Writer, m *ir.Module, jobs int) error {
	irx.NumberGlobals(m)
	parallel.For(jobs, len(m.Funcs), func(_, i int) { irx.Number(m.Funcs[i]) })
	sections := sectionsOf(m)
	// Sections go out while others are printed, so the text is never in memory as a whole.
	idle := sync.Pool{New: func() any { return new(writer) }}
	var err error
	parallel.InOrder(jobs, len(sections), func(i int) *writer {
		w := idle.Get().(*writer)
		w.reset(m)
		sections[i](w)
		return w
	}, func(w *writer) {
		if err == nil && len(w.buf) > 0 {
			_, err = out.Write(w.buf)
		}
		idle.Put(w)
	})
	return errors.WithStack(err)
}

// String returns what Write prints.
func String(m *ir.Module) string {
	var text strings.Builder
	_ = Write(&text, m, 0) // a Builder does not fail
	return text.String()
}

// FuncString returns the text of one function. It renumbers its unnamed values.
func FuncString(f *ir.Func) string {
	if text := extra.LentText(f); text != "" {
		return text
	}
	var w writer
	w.reset(f.Parent)
	irx.Number(f)
	w.function(f)
	return string(w.buf)
}

// HeaderString returns the text of a definition up to its opening brace.
func HeaderString(f *ir.Func) string {
	var w writer
	w.reset(f.Parent)
	w.signature(f)
	return string(w.attachments(" ", f.Metadata).buf)
}

// InstString returns the text of one instruction, whose function must be numbered.
func InstString(inst irx.Inst) string {
	var w writer
	return string(w.instruction(inst).buf)
}

// ValueString returns v as it is written in an operand, without its type.
func ValueString(v value.Value) string {
	var w writer
	return string(w.value(v).buf)
}

// sectionsOf cuts the module into parts that can be printed independently.
func sectionsOf(m *ir.Module) []func(*writer) {
	const size, longLine = 500, 80 // lines, and bytes
	sections := []func(*writer){func(w *writer) { w.header(m) }}
	for rest := m.Funcs; len(rest) > 0; {
		n, lines := 0, 0
		for ; n < len(rest) && lines < size; n++ {
			lines += 4 + 2*len(rest[n].Blocks) + irx.CountInsts(rest[n])
		}
		funcs := rest[:n]
		sections = append(sections, func(w *writer) {
			w.buf = slices.Grow(w.buf, max(lines, 2*size)*longLine)
			for _, f := range funcs {
				w.text("\n").function(f)
			}
		})
		rest = rest[n:]
	}
	sections = append(sections, func(w *writer) { w.groupsAndNamedMetadata(m) })
	for defs := range slices.Chunk(m.MetadataDefs, size) {
		sections = append(sections, func(w *writer) {
			for _, def := range defs {
				w.text("!").number(def.ID()).text(" = ").nodeBody(def).text("\n")
			}
		})
	}
	return append(sections, func(w *writer) {
		paragraph(w, extra.ModuleOf(m).Summary, func(entry string) { w.text(entry) })
	})
}

// writer appends IR to a buffer. Its small methods chain.
type writer struct {
	buf          []byte
	view         irx.View
	programSpace types.AddrSpace
	variadic     bool // the function being printed
	preds        predecessors
}

func (w *writer) reset(m *ir.Module) {
	w.buf = w.buf[:0]
	if m != nil {
		w.programSpace = layoutSpace(m.DataLayout, "P")
	}
}

func (w *writer) text(s string) *writer {
	w.buf = append(w.buf, s...)
	return w
}

func (w *writer) textIf(wanted bool, s string) *writer {
	if wanted {
		w.text(s)
	}
	return w
}

// comma separates element i of a list from the one before.
func (w *writer) comma(i int) *writer { return w.textIf(i > 0, ", ") }

func (w *writer) number(n int64) *writer {
	w.buf = strconv.AppendInt(w.buf, n, 10)
	return w
}

func (w *writer) quoted(s string) *writer {
	w.buf = syntax.AppendQuoted(w.buf, s)
	return w
}

// setting writes a keyword and a string, unless that is empty.
func (w *writer) setting(keyword, s string) *writer {
	if s != "" {
		w.text(keyword).quoted(s)
	}
	return w
}

func (w *writer) name(sigil byte, name string) *writer {
	w.buf = syntax.AppendName(w.buf, sigil, name)
	return w
}

func (w *writer) typ(t types.Type) *writer {
	w.buf = irx.AppendType(w.buf, t)
	return w
}

// paragraph writes a blank line and then a line for each item, if there are any.
func paragraph[T any](w *writer, items []T, line func(T)) {
	w.textIf(len(items) > 0, "\n")
	for _, item := range items {
		line(item)
		w.text("\n")
	}
}

func (w *writer) header(m *ir.Module) {
	if id := extra.ModuleOf(m).ID; id != "" {
		w.text("; ModuleID = '").text(id).text("'\n")
	}
	line := func(keyword, s string) { w.setting(keyword, s).textIf(s != "", "\n") }
	line("source_filename = ", m.SourceFilename)
	line("target datalayout = ", m.DataLayout)
	line("target triple = ", m.TargetTriple)
	paragraph(w, m.ModuleAsms, func(line string) { w.text("module asm ").quoted(line) })
	structs := slices.DeleteFunc(slices.Clone(m.TypeDefs), func(t types.Type) bool { return !types.IsStruct(t) })
	paragraph(w, structs, func(t types.Type) {
		w.buf = irx.AppendStructBody(w.typ(t).text(" = type ").buf, t.(*types.StructType))
	})
	for _, def := range m.ComdatDefs {
		w.text("\n").name('$', def.Name).text(" = comdat ").text(def.Kind.String()).text("\n")
	}
	paragraph(w, m.Globals, w.variable)
	paragraph(w, m.Aliases, func(a *ir.Alias) { w.alias(m, a) })
	paragraph(w, m.IFuncs, func(f *ir.IFunc) { w.ifunc(m, f) })
}

func (w *writer) groupsAndNamedMetadata(m *ir.Module) {
	paragraph(w, m.AttrGroupDefs, func(group *ir.AttrGroupDef) {
		w.text("attributes #").number(group.ID).text(" = {")
		for a := range irx.Attrs(group.FuncAttrs) {
			w.text(" ")
			if !a.Quoted && (a.Name == "align" || a.Name == "alignstack") {
				w.text(a.Name).text("=").text(a.Args)
			} else {
				w.buf = a.Append(w.buf)
			}
		}
		w.text(" }")
	})
	paragraph(w, irx.NamedMetadata(m), func(def *metadata.NamedDef) {
		w.metadataName(def.Name).text(" = !{")
		for i, node := range def.Nodes {
			w.comma(i).metadata(node.(metadata.Field))
		}
		w.text("}")
	})
	w.textIf(len(m.MetadataDefs) > 0, "\n")
}
