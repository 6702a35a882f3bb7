package private

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
)

var tablePass = &pass.Pass{
	Name: "hoist-private-tables",
	Doc: "On AMD and NVIDIA, makes a constant variable of an array that a function fills with constants and then " +
		"indexes, so that no thread builds its own. IGC has no such pass.",
	Rules:     []*pass.Rule{hoistTable},
	Module:    hoistTables,
	KeepsOpen: true,
}

var hoistTable = &pass.Rule{
	Name:     "hoist-table",
	Identity: "a = alloca; store 2, a[0]; store 3, a[1]; load a[i] => load @table[i]",
	When: "Each byte only ever gets one value, so that a load reads either that or nothing defined. The array has 17 " +
		"to 16,384 bytes, and some index varies.",
}

const (
	// smallestTable leaves to split-private-arrays what a few selects do faster than a load.
	smallestTable = 17
	largestTable  = 16384
)

// table has the one value that each byte of a web is given. Its allocas lie end to end.
type table struct {
	bytes     []byte
	isWritten []bool
	starts    []int64
	align     int64
}

// tableKey tells the tables that can share a variable.
type tableKey struct {
	bytes string
	align int64
}

func hoistTables(c *pass.Context, m *edit.Module) {
	if !c.Target.HasSlowStack() {
		return
	}
	variables := map[tableKey]*ir.Global{}
	for _, f := range m.Definitions() {
		if !f.MayHave(op.Alloca) || f.HasAttr("optnone") {
			continue
		}
		f.Open()
		space, _ := c.Target.Family.Space(c.Target.StackOf(f.IR).Tables)
		for _, w := range webs(f) {
			if w.allocas[0].IsErased() || !w.mayBeIndexed() {
				continue
			}
			w = w.refreshed()
			t := w.asTable(c.Target)
			if t == nil || !c.Begin(hoistTable, w.allocas[0]) {
				continue
			}
			key := tableKey{string(t.bytes), t.align}
			if variables[key] == nil {
				variables[key] = newTable(m, key, space)
			}
			w.hoist(t, variables[key])
		}
	}
}

// asTable returns the contents of a web, or nil if they are not constant.
func (w *web) asTable(machine *target.Target) *table {
	isLoad := func(access *edit.Use) bool { return access.User().Op() == op.Load }
	isOther := func(access *edit.Use) bool { return !isLoad(access) && !writesConstant(access) }
	if len(w.obstacles) > 0 || slices.ContainsFunc(w.accesses, isOther) || !slices.ContainsFunc(w.accesses, writes) ||
		w.whyIrregular(machine) != "" {
		return nil
	}
	t := new(table)
	for _, alloca := range w.allocas {
		t.align = max(t.align, alloca.Align())
	}
	size := int64(0)
	for _, alloca := range w.allocas {
		t.starts = append(t.starts, (size+t.align-1)&-t.align)
		size = t.starts[len(t.starts)-1] + machine.AllocSize(alloca.ElemType())
	}
	if size < smallestTable || size > largestTable {
		return nil
	}
	t.bytes = make([]byte, size)
	t.isWritten = make([]bool, size)
	for _, access := range w.accesses {
		if isLoad(access) {
			continue
		}
		base, offset := baseOf(access.User().Func(), access.Value())
		n := slices.Index(w.allocas, edit.As(base, op.Alloca))
		if n < 0 || !t.takes(access.User(), t.starts[n]+offset) {
			return nil
		}
	}
	return t
}

// writesConstant is the quick part of what table.takes asks.
func writesConstant(access *edit.Use) bool {
	user := access.User()
	if user.Op() == op.Store {
		return irx.IsConstant(user.Operand(0))
	}
	return writes(access) && irx.IsConstant(user.Operand(1))
}

// takes notes what a store or transfer writes at an offset, and reports whether the table is still constant.
func (t *table) takes(write *edit.Inst, offset int64) bool {
	f := write.Func()
	size := lengthOf(write)
	from := constant.Constant(nil)
	start := int64(0)
	switch {
	case write.Op() == op.Store:
		size = f.Module.Target.StoreSize(write.ElemType())
		from = write.Operand(0).(constant.Constant)
	case isFill(write):
		from = write.Operand(1).(constant.Constant)
	default:
		var base edit.Value
		base, start = baseOf(f, write.Operand(1))
		global, ok := base.(*ir.Global)
		if !ok || !global.Immutable || global.Init == nil {
			return false
		}
		if global.ExternallyInitialized || irx.IsInterposable(f.Module.IR, global) {
			return false
		}
		from = global.Init
	}
	if size == 0 || offset < 0 || offset > int64(len(t.bytes))-size {
		return false
	}
	for n := range size {
		source := start + n
		if isFill(write) {
			source = 0
		}
		folded := f.Folder().Load(types.I8, from, source)
		if folded != nil && irx.IsUndef(folded) {
			continue
		}
		number, ok := irx.IntOf(folded)
		if !ok || t.isWritten[offset+n] && t.bytes[offset+n] != byte(number.Uint64()) {
			return false
		}
		t.bytes[offset+n] = byte(number.Uint64())
		t.isWritten[offset+n] = true
	}
	return true
}

func newTable(m *edit.Module, key tableKey, space types.AddrSpace) *ir.Global {
	contents := constant.NewCharArrayFromString(key.bytes)
	global := &ir.Global{
		ContentType: contents.Typ, Init: contents, Immutable: true, AddrSpace: space, Align: ir.Align(key.align),
		Linkage: enum.LinkageInternal, UnnamedAddr: enum.UnnamedAddrUnnamedAddr,
	}
	global.GlobalName = "__table"
	m.AddGlobal(global)
	return global
}

// hoist makes the loads of a web read a variable, and drops the rest.
func (w *web) hoist(t *table, variable *ir.Global) {
	l := newLocator(w, func(n int) int64 { return t.starts[n] })
	for _, access := range w.accesses {
		if user := access.User(); user.Op() == op.Load {
			l.redirect(user, variable, t.align)
		} else {
			user.Erase()
		}
	}
	w.erase()
	edit.EraseIfDead(l.built...)
}
