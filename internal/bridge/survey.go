package bridge

import (
	"fmt"
	"math/big"
	"reflect"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/extra"
	"github.com/llopt/llopt/internal/syntax"
	"github.com/llopt/llopt/pkg/irx"
)

// findings say how the structs of a module stand to its text.
type findings struct {
	// ambiguous is set if llir's text may mean something else than the structs, though they would verify.
	ambiguous bool
	// unprintable names some syntax in the module that llir lacks, if there is any.
	unprintable string
}

type surveyor struct {
	findings
	// defined holds what the module defines, and so what its text can refer to by name or number.
	defined map[reflect.Value]bool
	// foreign tells whether a Go type is neither llir's nor ours.
	foreign map[reflect.Type]bool
}

func survey(m *ir.Module) findings {
	if m.NamedMetadataDefs[""] != nil { // spares the walk of a module that irtext read
		return findings{unprintable: "what llopt's reader adds"}
	}
	size := len(m.MetadataDefs)
	for _, f := range m.Funcs {
		size += 1 + len(f.Params) + len(f.Blocks) + irx.CountInsts(f)
	}
	s := &surveyor{defined: make(map[reflect.Value]bool, size), foreign: map[reflect.Type]bool{}}
	define(s, m.Globals)
	define(s, m.Aliases)
	define(s, m.IFuncs)
	define(s, m.Funcs)
	define(s, m.ComdatDefs)
	define(s, m.AttrGroupDefs)
	define(s, m.MetadataDefs)
	define(s, m.TypeDefs)
	for _, f := range m.Funcs {
		define(s, f.Params)
		define(s, f.Blocks)
		for _, block := range f.Blocks {
			define(s, block.Insts)
			define(s, []ir.Terminator{block.Term})
		}
	}
	names := map[string]bool{}
	for _, t := range m.TypeDefs {
		s.ambiguous = s.ambiguous || names[t.Name()]
		names[t.Name()] = true
	}
	walk(m, s.visit)
	return s.findings
}

// define notes some objects. One that stands in two places is two things in the text.
func define[T comparable](s *surveyor, objects []T) {
	for _, object := range objects {
		key := reflect.ValueOf(object)
		s.ambiguous = s.ambiguous || s.defined[key]
		s.defined[key] = true
	}
}

func (s *surveyor) visit(slot reflect.Value) {
	object := reflect.ValueOf(slot.Interface())
	if s.isForeign(object.Type()) || object.Kind() == reflect.Pointer && object.IsNil() {
		s.ambiguous = true
		return
	}
	if isReferredTo(object) && !s.defined[object] || isMisprinted(object) {
		s.ambiguous = true
	}
	if s.unprintable == "" {
		s.unprintable = newerSyntax(object)
	}
}

func (s *surveyor) isForeign(t reflect.Type) bool {
	foreign, known := s.foreign[t]
	if !known {
		named := t
		if t.Kind() == reflect.Pointer {
			named = t.Elem()
		}
		path := named.PkgPath()
		isLLIRs := strings.HasPrefix(path, reflect.TypeFor[ir.Module]().PkgPath()) || path == "math/big"
		foreign = !isLLIRs && path != reflect.TypeFor[irx.Attr]().PkgPath()
		s.foreign[t] = foreign
	}
	return foreign
}

// isReferredTo reports whether llir prints an object as a name or a number.
func isReferredTo(object reflect.Value) bool {
	switch object := object.Interface().(type) {
	case *ir.Global, *ir.Alias, *ir.IFunc, *ir.Func, *ir.ComdatDef, *ir.AttrGroupDef:
		return true
	case types.Type:
		return object.Name() != ""
	case metadata.Definition:
		return object.ID() != int64(irx.Inline)
	}
	return false
}

// isMisprinted reports whether an object is a constant that does not fit its own type.
// llir cuts such a float short where we would round it, and prints each element with its own type.
func isMisprinted(object reflect.Value) bool {
	switch c := object.Interface().(type) {
	case *constant.Float:
		kind, ok := irx.KindOf(c.Typ)
		if !ok || c.NaN || c.X == nil {
			return false
		}
		bits, _ := irx.BitsOf(c)
		return big.NewFloat(kind.Format.Value(bits)).Cmp(c.X) != 0
	case *constant.CharArray:
		return c.Typ == nil || c.Typ.Len != uint64(len(c.X))
	case *constant.Array:
		return c.Typ == nil || !fills(c.Typ, c.Typ.Len, c.Elems)
	case *constant.Vector:
		return c.Typ == nil || !fills(c.Typ, c.Typ.Len, c.Elems)
	case *constant.Struct:
		return c.Typ == nil || !fills(c.Typ, uint64(len(c.Typ.Fields)), c.Fields)
	}
	return false
}

// fills reports whether elems are right for a type with n members.
func fills(t types.Type, n uint64, elems []constant.Constant) bool {
	for i, elem := range elems {
		if member, ok := irx.Member(t, uint64(i)); !ok || elem == nil || !irx.Equal(member, elem.Type()) {
			return false
		}
	}
	return n == uint64(len(elems))
}

// newerSyntax names an object that llir cannot print, or returns "".
func newerSyntax(object reflect.Value) string {
	switch object := object.Interface().(type) {
	case *extra.Fields:
		return "a property that is newer than LLVM 14"
	case *irx.DebugRecord, *irx.InstPtrToAddr, *irx.UnwindingAsm:
		return fmt.Sprintf("a %T", object)
	case *types.PointerType:
		if irx.IsOpaque(object) {
			return "an opaque pointer"
		}
	case *types.FloatType:
		if object.Kind == irx.FloatKindBFloat {
			return "the type bfloat"
		}
	case *ir.InstAtomicRMW:
		if object.Op > enum.AtomicOpXor {
			return "atomicrmw " + syntax.AtomicOpName(object.Op)
		}
	}
	return ""
}
