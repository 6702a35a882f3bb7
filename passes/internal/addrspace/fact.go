package addrspace

import (
	"slices"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target"
)

// fact is what the tracer knows of a pointer, or of the bits in a cell. Facts only grow.
type fact struct {
	origin origin
	// foreign says that it may also be any pointer that has escaped.
	foreign bool
	// untracked says that it may point to other memory than its places.
	untracked bool
	// places has at most one entry for each object. Facts share these slices, so none is written into.
	places []place
}

// foreign is the fact of what is read from memory that anyone may write, and of an integer.
var foreign = fact{foreign: true, untracked: true}

// zeros is the fact of null, which may be a valid address.
var zeros = fact{origin: null, untracked: true}

// place is the addresses offset + k*stride in an object, for any k. Both are reduced by the object's period.
type place struct {
	*object
	offset, stride int64
}

// maxPlaces bounds the height of the lattice. The objects that do not fit escape.
const maxPlaces = 8

// moved returns the fact of a pointer after adding an offset, and any multiple of a stride.
func (f fact) moved(offset, stride int64) fact {
	f.places = slices.Clone(f.places)
	for n, p := range f.places {
		stride := gcd(p.stride, stride)
		f.places[n] = place{p.object, modulo(p.offset+offset%stride, stride), stride}
	}
	return f
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

func modulo(n, m int64) int64 { return (n%m + m) % m }

// join adds one fact to another, and reports whether that grew.
func (t *tracer) join(to *fact, from fact) (grew bool) {
	grew = from.origin&^to.origin != 0 || from.foreign && !to.foreign || from.untracked && !to.untracked
	to.origin |= from.origin
	to.foreign = to.foreign || from.foreign
	to.untracked = to.untracked || from.untracked
	for _, p := range from.places {
		n := slices.IndexFunc(to.places, func(old place) bool { return old.object == p.object })
		switch {
		case n >= 0:
			old := to.places[n]
			if stride := gcd(gcd(old.stride, p.stride), old.offset-p.offset); stride != old.stride {
				to.places = slices.Clone(to.places)
				to.places[n] = place{p.object, old.offset % stride, stride}
				grew = true
			}
		case len(to.places) < maxPlaces:
			to.places = append(slices.Clip(to.places), p)
			grew = true
		default:
			t.expose(p.object)
			grew = grew || !to.untracked
			to.untracked = true
		}
	}
	return grew
}

// leaf is a member of a value that is no struct or array.
type leaf struct {
	typ          types.Type
	offset, size int64
}

func (l leaf) isPointer() bool { return types.IsPointer(irx.Scalar(l.typ)) }

const maxLeaves = 32

// leavesOf flattens a type that holds pointers. It returns nil for any other, and for one
// with too many members: the tracer treats the values of those like integers.
func (t *tracer) leavesOf(typ types.Type) []leaf {
	if !irx.IsAggregate(typ) && !types.IsPointer(irx.Scalar(typ)) {
		return nil
	}
	leaves, ok := t.leaves[typ]
	if !ok {
		leaves = appendLeaves(nil, t.target, typ, 0)
		if len(leaves) > maxLeaves || !slices.ContainsFunc(leaves, leaf.isPointer) || !t.target.IsSized(typ) {
			leaves = nil
		}
		t.leaves[typ] = leaves
	}
	return leaves
}

// appendLeaves stops soon after maxLeaves.
func appendLeaves(leaves []leaf, t *target.Target, typ types.Type, offset int64) []leaf {
	size := t.StoreSize(typ)
	if !irx.IsAggregate(typ) || size == 0 {
		return append(leaves, leaf{typ, offset, size})
	}
	for n := uint64(0); len(leaves) <= maxLeaves; n++ {
		member, ok := irx.Member(typ, n)
		if !ok {
			break
		}
		leaves = appendLeaves(leaves, t, member, offset+memberOffset(t, typ, n))
	}
	return leaves
}

func memberOffset(t *target.Target, aggregate types.Type, n uint64) int64 {
	if fields, ok := aggregate.(*types.StructType); ok {
		return t.FieldOffset(fields, int(n))
	}
	return int64(n) * t.AllocSize(aggregate.(*types.ArrayType).ElemType)
}

// firstLeaf returns the position, among the leaves of an aggregate, of those of one of its members.
func (t *tracer) firstLeaf(aggregate types.Type, indices []uint64) (position int) {
	for _, index := range indices {
		for n := range index {
			before, _ := irx.Member(aggregate, n)
			position += len(appendLeaves(nil, t.target, before, 0))
		}
		aggregate, _ = irx.Member(aggregate, index)
	}
	return position
}
