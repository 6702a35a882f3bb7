package irx

import (
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
	"github.com/pkg/errors"
)

// Adopt prepares a module that llir parsed, or that was built with llir's API,
// for the rest of llopt. It fills the type caches, so that goroutines can share
// values, mends the types that llir gets wrong, and numbers values and
// metadata. A module so malformed that llir panics on it gives an error.
func Adopt(m *ir.Module) (err error) {
	where := "the module"
	defer func() {
		if cause := recover(); cause != nil {
			err = errors.Errorf("%s is malformed: %v", where, cause)
		}
	}()
	for global := range Globals(m) {
		mendGlobalType(global)
	}
	for root := range Roots(m) {
		fillTypes(root)
	}
	if err := m.AssignMetadataIDs(); err != nil {
		return errors.WithStack(err)
	}
	for _, def := range m.MetadataDefs {
		ReplaceRefs(def, func(ref metadata.Field) metadata.Field {
			fillTypes(ValueIn(ref))
			return ref
		})
	}
	NumberGlobals(m)
	for _, f := range m.Funcs {
		where = "function " + f.Ident()
		f.Parent = m
		adoptBody(f)
	}
	return nil
}

// mendGlobalType copes with an address space that was set after the type was cached.
func mendGlobalType(global constant.Constant) {
	cached, _ := Space(global.Type())
	switch g := global.(type) {
	case *ir.Global:
		if g.AddrSpace != 0 && g.AddrSpace != cached {
			g.Typ = WithSpace(g.Typ, g.AddrSpace).(*types.PointerType)
		}
		g.AddrSpace = g.Typ.AddrSpace
	case *ir.Func:
		if g.AddrSpace != 0 && g.AddrSpace != cached {
			g.Typ = WithSpace(g.Typ, g.AddrSpace).(*types.PointerType)
		}
	}
}

func adoptBody(f *ir.Func) {
	var view View
	for _, b := range f.Blocks {
		b.Parent = f
		for inst := range Insts(b) {
			if v, ok := inst.(value.Value); ok {
				v.Type()
			}
			mendInstType(inst)
			view.Decode(inst)
			for _, slot := range view.Operands {
				fillTypes(*slot)
				(*slot).Type()
			}
		}
	}
	Number(f)
}

func mendInstType(inst Inst) {
	switch i := inst.(type) {
	case *ir.InstAlloca:
		if i.AddrSpace != 0 && i.Typ.AddrSpace != i.AddrSpace {
			i.Typ = WithSpace(i.Typ, i.AddrSpace).(*types.PointerType)
		}
		i.AddrSpace = i.Typ.AddrSpace
	case *ir.InstGetElementPtr: // may have been typed from an alloca that is now mended
		if t, ok := GEPType(i.ElemType, i.Src.Type(), i.Indices); ok {
			i.Typ = t
		}
	case *ir.InstCmpXchg:
		i.Typ = types.NewStruct(i.New.Type(), types.I1)
	case *ir.InstExtractValue:
		if t, ok := MemberAt(i.X.Type(), i.Indices); ok {
			i.Typ = t
		}
	}
}

func fillTypes(v value.Value) {
	if c, ok := v.(constant.Constant); ok {
		c.Type()
		for _, part := range Parts(c) {
			fillTypes(part)
		}
	}
}
