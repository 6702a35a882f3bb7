package verify

import (
	"fmt"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// attributes checks that those of a parameter, argument or result suit its type.
func attributes[A fmt.Stringer](v *verifier, list []A, t types.Type) {
	for a := range irx.Attrs(list) {
		if a.Quoted {
			continue
		}
		if !suits(a, t) {
			v.fail("the attribute %s does not suit the type %s", a, irx.TypeString(t))
		}
	}
}

func suits(a irx.Attr, t types.Type) bool {
	switch a.Name {
	case "noundef":
		return !types.IsVoid(t)
	case "signext", "zeroext", "allocalign":
		return types.IsInt(irx.Scalar(t))
	case "range":
		return a.Type != nil && irx.Equal(a.Type, irx.Scalar(t))
	case "align":
		return types.IsPointer(irx.Scalar(t))
	case "nonnull", "noalias", "nocapture", "captures", "readonly", "writeonly", "readnone", "nest", "swifterror",
		"dereferenceable", "dereferenceable_or_null", "initializes", "writable", "dead_on_unwind", "dead_on_return",
		"allocptr":
		return types.IsPointer(t)
	case "byval", "byref", "sret", "inalloca", "preallocated", "elementtype":
		pointer, ok := t.(*types.PointerType)
		return ok && (a.Type == nil || irx.IsOpaque(t) || irx.Equal(a.Type, pointer.ElemType))
	case "nofpclass":
		return types.IsFloat(irx.Scalar(t)) || irx.IsAggregate(t)
	}
	return true
}
