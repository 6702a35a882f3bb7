package alias

import (
	"slices"

	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
)

// scopesApart reports whether, in some domain, noalias lists all the scopes of an access.
func scopesApart(scopes, noalias metadata.MDNode) bool {
	own, excluded := irx.Items(scopes), irx.Items(noalias)
	return slices.ContainsFunc(own, func(scope metadata.Field) bool {
		domain := item(scope, 1)
		return domain != nil && !slices.ContainsFunc(own, func(other metadata.Field) bool {
			return sameNode(item(other, 1), domain) && !slices.Contains(excluded, other)
		})
	})
}

func item(node metadata.Field, n int) metadata.Field {
	if items := irx.Items(node); n < len(items) {
		return items[n]
	}
	return nil
}

// sameNode errs towards true: LLVM unifies nodes that a file spells twice.
func sameNode(x, y metadata.Field) bool {
	nameX, _ := irx.Tagged(x)
	nameY, _ := irx.Tagged(y)
	return x == y || nameX == nameY && nameX != ""
}

// member is a place within a type of the TBAA graph.
type member struct {
	typ    metadata.Field
	offset int64
}

// pathOf follows an access tag from its outermost type through the fields that
// it lies in, and then through the ancestors of its scalar type to the root. It
// returns nil for a tag in any other format than the struct paths of clang.
func pathOf(tag metadata.MDNode) (path []member) {
	const limit = 64
	items := irx.Items(tag)
	if len(items) < 3 || irx.Items(items[0]) == nil {
		return nil
	}
	for at := (member{items[0], number(items[2])}); len(path) < limit; {
		if _, named := item(at.typ, 0).(*metadata.String); !named {
			return nil
		}
		path = append(path, at)
		var inner member
		for fields := irx.Items(at.typ)[1:]; len(fields) > 0; fields = fields[min(2, len(fields)):] {
			var start int64
			if len(fields) > 1 {
				start = number(fields[1])
			}
			if start <= at.offset {
				inner = member{fields[0], at.offset - start}
			}
		}
		at = inner
		if at.typ == nil {
			return path
		}
	}
	return nil
}

func number(field metadata.Field) int64 {
	n, _ := irx.IntOf(irx.ValueIn(field))
	return int64(n.Uint64())
}

// typesApart reports whether two access tags rule out an overlap: they share a
// root, and neither can be an access to a part of the other.
func typesApart(x, y metadata.MDNode) bool {
	a, b := pathOf(x), pathOf(y)
	if a == nil || b == nil || a[len(a)-1].typ != b[len(b)-1].typ {
		return false
	}
	return !passesThrough(a, b[0], irx.Items(y)[1]) && !passesThrough(b, a[0], irx.Items(x)[1])
}

// passesThrough reports whether a path may lead to the member at which another access starts.
func passesThrough(path []member, start member, accessed metadata.Field) bool {
	return slices.ContainsFunc(path, func(m member) bool {
		return sameNode(m.typ, start.typ) && (m.typ != start.typ || m.offset == start.offset || sameNode(start.typ, accessed))
	})
}

// CommonTag returns the TBAA tag for one access that does the work of two, or nil.
func CommonTag(x, y metadata.MDNode) metadata.MDNode {
	if x == y {
		return x
	}
	if pathOf(x) == nil || pathOf(y) == nil {
		return nil
	}
	scalarTag := func(t metadata.Field) *metadata.Tuple { return irx.Tuple(t, t, irx.Int(types.I64, 0)) }
	ancestors := pathOf(scalarTag(irx.Items(y)[1]))
	for _, common := range pathOf(scalarTag(irx.Items(x)[1])) {
		if !slices.Contains(ancestors, common) || item(common.typ, 1) == nil { // the root is no type
			continue
		}
		for _, tag := range []metadata.MDNode{x, y} {
			if irx.Items(tag)[0] == common.typ && len(irx.Items(tag)) == 3 {
				return tag
			}
		}
		return scalarTag(common.typ)
	}
	return nil
}
