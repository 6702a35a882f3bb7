package constprop

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/internal/simplify"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
)

var loadGlobal = &pass.Rule{
	Name:     "load-global",
	Identity: "load (@table + C) => what @table holds there",
	When: "The load is simple and lies inside a constant global that no other module can replace or initialize. " +
		"The address may be an alias, or cast to another space.",
	On: []op.Code{op.Load},
	Rewrite: func(_ *pass.Context, load *edit.Inst) edit.Value {
		return simplify.Load(load, load.Address())
	},
}

// startsAtGlobal spares most loads the arithmetic on their addresses.
func startsAtGlobal(pointer edit.Value) bool {
	for n := 0; n < maxSteps && pointer != nil; n++ {
		if global, ok := pointer.(*ir.Global); ok {
			return global.Immutable
		}
		if _, ok := pointer.(*ir.Alias); ok {
			return true
		}
		pointer = address.Source(pointer)
	}
	return false
}

// isFinal reports whether a global is defined here, and the linker cannot take another in its place.
func isFinal(m *ir.Module, global *ir.Global) bool {
	return global.Init != nil && global.Linkage != enum.LinkageAppending && !irx.IsInterposable(m, global)
}

var loadICB = &pass.Rule{
	Name:     "load-icb",
	Identity: "load (ICB + C) => what the ICB holds there",
	When: "IGC's metadata gives the buffer's data, and its slot or the register that has its address. A load past " +
		"the end gives zero. Unlike IGC, llopt leaves a volatile load, and one that runs over the end.",
	On: []op.Code{op.Load},
	Rewrite: func(c *pass.Context, load *edit.Inst) edit.Value {
		buffer := icb{c.Target.IGC}
		if len(buffer.ICB) == 0 || !load.IsSimple() {
			return nil
		}
		at := placeOf(load.Func(), load.Address())
		switch {
		case at.offset < 0 || !buffer.isInSlot(at) && !buffer.isPushed(at):
			return nil
		case at.offset >= int64(len(buffer.ICB)) && irx.ScalarBits(load.Type()) > 0:
			return irx.Zero(load.Type())
		}
		return buffer.read(load.Func(), load.Type(), at.offset)
	},
}
