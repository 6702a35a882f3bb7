package alias

import (
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"

	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/op"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/target/known"
)

// object is the value that a pointer is based on.
type object struct {
	value    edit.Value // nil for an inttoptr
	kind     kind
	readOnly bool
	// isBeyondFrame is for an alloca that llvm.stackrestore may free, with no pointer to it.
	isBeyondFrame bool
	// choices has the objects between which phis and selects choose, if they are few.
	choices []*object

	escapeKnown, escapes bool
}

type kind uint8

const (
	unknown  kind = iota
	stack         // an alloca, or a byval copy
	promised      // a noalias parameter or result
	variable      // a global
	dynamic       // a global in local memory that is only declared
	argument      // any other parameter
	fetched       // loaded, or made from an integer
)

func (a *Analysis) objectOf(base edit.Value) *object {
	o := a.objects[base]
	if o == nil {
		if root := Underlying(base); root != base && a.objects[root] != nil {
			o = a.objects[root]
		} else {
			o = a.classify(root)
			a.objects[root] = o
		}
		a.objects[base] = o
	}
	return o
}

// Underlying returns the one value that v is derived from, through phis and
// selects too. If there are several, or they are far away, it returns v.
func Underlying(v edit.Value) edit.Value {
	var room [1]edit.Value
	if roots := rootsOf(v, room[:0]); len(roots) == 1 {
		return roots[0]
	}
	return v
}

// rootsOf fills a list with the values that v is derived from. It returns nil if they do not fit, or are far away.
func rootsOf(v edit.Value, roots []edit.Value) []edit.Value {
	const limit = 24
	seen := append(make([]edit.Value, 0, limit), v)
	visit := func(next edit.Value) {
		if !slices.Contains(seen, next) {
			seen = append(seen, next)
		}
	}
	for n := 0; n < len(seen); n++ {
		source := address.Source(seen[n])
		choice := edit.As(seen[n], op.Phi, op.Select)
		switch {
		case len(seen) > limit || choice != nil && choice.NumOperands() > limit:
			return nil
		case source != nil:
			visit(source)
		case choice != nil:
			for k, operand := range choice.Operands() {
				if choice.IsPhi() || k > 0 {
					visit(operand)
				}
			}
		case len(roots) == cap(roots):
			return nil
		default:
			roots = append(roots, seen[n])
		}
	}
	return roots
}

func (a *Analysis) classify(v edit.Value) *object {
	o := &object{value: v}
	switch v := v.(type) {
	case nil:
		o.kind = fetched
	case *ir.Global:
		o.kind = variable
		o.readOnly = v.Immutable && v.Linkage != enum.LinkageExternWeak
		// The local arrays that get their size at launch all start at one address.
		if v.Init == nil && a.target.Family.MemoryOf(v.Type()) == target.Local {
			o.kind = dynamic
		}
	case *edit.Param:
		o.kind = argument
		if irx.HasAttr(v.IR.Attrs, "byval") {
			o.kind = stack
		} else if irx.HasAttr(v.IR.Attrs, "noalias") {
			o.kind = promised
			o.readOnly = irx.HasAttr(v.IR.Attrs, "readonly")
		}
	case *edit.Inst:
		switch {
		case v.Op() == op.Alloca:
			o.kind = stack
			o.isBeyondFrame = !v.IsFixedAlloca() || v.Block() != v.Func().Entry()
		case v.IsPhi() || v.Op() == op.Select:
			var room [4]edit.Value
			for _, root := range rootsOf(v, room[:0]) {
				o.choices = append(o.choices, a.objectOf(root))
			}
		case v.Op() == op.Load || v.Op() == op.IntToPtr:
			o.kind = fetched
		case v.Op().IsCall() && v.ResultHasAttr("noalias"):
			o.kind = promised
		}
	}
	if v != nil {
		space, _ := irx.Space(v.Type())
		o.readOnly = o.readOnly || a.target.Family.IsInvariant(space)
	}
	return o
}

// areApart reports whether two objects, or all that they may turn out to be, are different ones.
func areApart(x, y *object) bool {
	switch {
	case x == y:
		return false
	case x.choices != nil:
		return !slices.ContainsFunc(x.choices, func(choice *object) bool { return !areApart(choice, y) })
	case y.choices != nil:
		return areApart(y, x)
	}
	return x.excludes(y) || y.excludes(x)
}

// isInRegisters reports whether o is a variable that GenX keeps in registers.
func (o *object) isInRegisters() bool {
	global, ok := o.value.(*ir.Global)
	return ok && irx.HasStringAttr(global.FuncAttrs, known.InRegisters)
}

// excludes reports whether o is the function's own in a way that rules out another object.
func (o *object) excludes(other *object) bool {
	if o.kind != stack && o.kind != promised {
		return o.kind == variable && (other.kind == variable || other.kind == dynamic)
	}
	if other.kind == fetched {
		// A load that has been replaced may have been the very way out.
		i, isInst := other.value.(*edit.Inst)
		return (!isInst || !i.IsErased()) && !o.mayEscape()
	}
	return other.kind != unknown
}

// isUnshared reports whether nothing affects o but through the function's own pointers.
func (o *object) isUnshared() bool { return o.kind == stack && !o.isBeyondFrame && !o.mayEscape() }

func (o *object) mayEscape() bool {
	if !o.escapeKnown {
		o.escapeKnown = true
		o.escapes = Escapes(o.value.(edit.Def))
	}
	return o.escapes
}

// Escapes reports whether a pointer, or one derived from it, may be kept
// anywhere but in the values of its function.
func Escapes(pointer edit.Def) bool {
	seen := map[*edit.Inst]bool{}
	for work := []edit.Def{pointer}; len(work) > 0; {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for use := range v.Uses() {
			switch user := use.User(); user.Op() {
			case op.GEP, op.BitCast, op.AddrSpaceCast:
				work = append(work, user)
			case op.Phi, op.Select:
				if !seen[user] {
					seen[user] = true
					work = append(work, user)
				}
			case op.ICmp:
			case op.Call:
				if Captures(user, use.Index()) {
					return true
				}
			default:
				if use != user.AddressUse() || user.IsVolatile() {
					return true
				}
			}
		}
	}
	return false
}

// Captures reports whether a call may keep the pointer that is its operand n.
func Captures(call *edit.Inst, n int) bool {
	if row := call.KnownAndFitting(); row.IsLifetime() || row.IsTransfer() {
		return call.IsVolatile()
	}
	attr, stated := call.ArgAttr(n, "captures")
	return (!stated || attr.Args != "none") && !call.ArgHasAttr(n, "nocapture") && !call.ArgHasAttr(n, "byval")
}
