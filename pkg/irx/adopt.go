package irx

import (
	"fmt"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// MalformedError says where a module is so broken that llir panics on it.
type MalformedError struct {
	// Global is nil for a fault outside them all.
	Global constant.Constant
	// Inst counts the instructions of a function from 0. It is -1 for a fault outside them.
	Inst  int
	Cause string
}

func (e *MalformedError) Error() string {
	if e.Global == nil {
		return e.Cause
	}
	return e.Global.Ident() + ": " + e.Cause
}

// Adopt prepares a module that llir parsed, or that was built with llir's API,
// for the rest of llopt. It fills the type caches, so that goroutines can share
// values, mends the types that llir gets wrong, and numbers values and
// metadata. Any error is a *MalformedError.
func Adopt(m *ir.Module) (err error) {
	at := &MalformedError{Inst: -1}
	defer func() {
		if cause := recover(); cause != nil {
			at.Cause = fmt.Sprint("this is malformed: ", cause)
			err = at
		}
	}()
	if m.NamedMetadataDefs == nil {
		m.NamedMetadataDefs = map[string]*metadata.NamedDef{}
	}
	NumberGlobals(m)
	for global := range Globals(m) {
		at.Global = global
		mendGlobal(global)
	}
	for global := range Globals(m) {
		at.Global = global
		for _, root := range RootsOf(global) {
			fillTypes(root)
		}
	}
	at.Global = nil
	if err := m.AssignMetadataIDs(); err != nil {
		at.Cause = err.Error()
		return at
	}
	for _, def := range m.MetadataDefs {
		ReplaceRefs(def, func(ref metadata.Field) metadata.Field {
			fillTypes(ValueIn(ref))
			return ref
		})
	}
	for _, f := range m.Funcs {
		at.Global = f
		f.Parent = m
		adoptBody(f, &at.Inst)
	}
	return nil
}

// mendGlobal copes with an address space that was set after the type was cached, and with a declaration of a
// variable that does not say "external".
func mendGlobal(global constant.Constant) {
	cached, _ := Space(global.Type())
	switch g := global.(type) {
	case *ir.Global:
		if g.AddrSpace != 0 && g.AddrSpace != cached {
			g.Typ = WithSpace(g.Typ, g.AddrSpace).(*types.PointerType)
		}
		g.AddrSpace = g.Typ.AddrSpace
		if g.Init == nil && g.Linkage == enum.LinkageNone {
			g.Linkage = enum.LinkageExternal
		}
	case *ir.Func:
		if g.AddrSpace != 0 && g.AddrSpace != cached {
			g.Typ = WithSpace(g.Typ, g.AddrSpace).(*types.PointerType)
		}
	}
}

// adoptBody keeps the number of the instruction in hand in *at.
func adoptBody(f *ir.Func, at *int) {
	var view View
	for _, b := range f.Blocks {
		b.Parent = f
		for inst := range Insts(b) {
			*at++
			if v, ok := inst.(value.Value); ok {
				v.Type()
			}
			mendInstType(inst)
			unshare(inst) // a builder may pass one list of arguments to many calls
			view.Decode(inst)
			for _, slot := range view.Operands {
				fillTypes(*slot)
				(*slot).Type()
			}
		}
	}
	*at = -1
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
