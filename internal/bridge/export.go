package bridge

import (
	"reflect"

	"github.com/llir/llvm/ir"
	"github.com/pkg/errors"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
)

// Export makes a module that Import found plain fit for llir's printer again, after passes have changed it.
// It drops the promises that llir has no words for, and fails if a pass made anything else that llir lacks.
func Export(m *ir.Module) error {
	m.UseListOrders = nil // they count uses that may be gone
	m.UseListOrderBBs = nil
	irx.NumberGlobals(m)
	for _, group := range m.AttrGroupDefs {
		respellAlignments(group)
	}
	var view irx.View
	for _, f := range m.Funcs {
		f.UseListOrders = nil
		irx.Number(f)
		for _, block := range f.Blocks {
			for inst := range irx.Insts(block) {
				view.Decode(inst)
				dropHints(&view)
			}
		}
	}
	var unprintable string
	walk(m, func(slot reflect.Value) {
		if e, ok := slot.Interface().(*irx.Expr); ok && e.Op == op.GEP {
			e.Flags &= op.InBounds
		}
		if unprintable == "" {
			unprintable = newerSyntax(slot)
		}
	})
	if unprintable != "" {
		return errors.Errorf("its output has %s, which llir cannot print", unprintable)
	}
	return nil
}

// dropHints takes from an instruction what it is still right without, and llir has no field for.
func dropHints(view *irx.View) {
	fields := extra.Of(*view.Metadata)
	fields.Flags = 0
	fields.PredOrder = nil
	if fields.Align != 0 {
		const widestPointer = 64
		width := irx.ScalarBits(view.Operand(1).Type())
		if width == 0 {
			width = widestPointer
		}
		if 8*int(fields.Align) >= width { // an atomic with no alignment has that of its size
			fields.Align = 0
		}
	}
	extra.Set(view.Metadata, fields)
}

// respellAlignments uses llir's own types for the attributes that are written otherwise in a group.
func respellAlignments(group *ir.AttrGroupDef) {
	for i, attribute := range group.FuncAttrs {
		a, ok := attribute.(irx.Attr)
		switch {
		case !ok || a.Quoted:
		case a.Name == "align":
			group.FuncAttrs[i] = ir.Align(a.Number())
		case a.Name == "alignstack":
			group.FuncAttrs[i] = ir.AlignStack(a.Number())
		}
	}
}
