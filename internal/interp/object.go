package interp

import (
	"fmt"
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/target"
)

// ObjectID names an object. Those outside the stack have the same ID in both runs.
type ObjectID int32

// firstStackID is above the ID of every object that the runs share.
const firstStackID ObjectID = 1 << 20

func (id ObjectID) onStack() bool { return id >= firstStackID }

const unsized = -1

// region is what is known of an object apart from its contents.
type region struct {
	id ObjectID
	// handle finds the region in any trial with the same Seed, and key makes up its contents.
	handle, key uint64
	name        string
	memory      target.Memory
	// size is unsized for made-up memory, of which only low to high is known to exist.
	size, low, high int64
	// The object starts at a multiple of align, plus residue. For made-up memory
	// they grow to what the reference relies on, and no further.
	align, residue int64
	// absolute marks all the memory of a space, which plain numbers point into.
	absolute                      bool
	readOnly, noAlias, overlapped bool
	// named marks a variable or function, internal a variable that other
	// modules cannot name, and unwritten one that keeps its initializer.
	named, internal, unwritten bool
	// hidden marks a variable that the versions do not define alike, so that writes to it cannot be compared.
	hidden bool
	// heap marks what malloc gave, which starts out undef unless it is zeroed.
	heap, zeroed bool

	*initial
}

// initial is what both runs find in a region that is not on the stack.
type initial struct {
	pagesAtFirst map[pageKey]*page
	lastKey      pageKey
	lastAtFirst  *page
	madeUp       []madeUp
}

// isPublic reports whether a call can reach the object without being given a pointer to it.
func (r *region) isPublic() bool { return !r.noAlias && !r.heap && r.memory != target.Private }

func (r *region) isMutable() bool {
	return !r.readOnly && !r.unwritten && !r.hidden && r.memory != target.Constant
}

// mayOverlap reports whether any made-up pointer into the same memory may lead to r.
func (r *region) mayOverlap() bool {
	return r.size == unsized && !r.noAlias && !r.named && !r.absolute && !r.readOnly
}

// extend notes that some bytes exist.
func (r *region) extend(offset, size int64) {
	if r.low == r.high {
		r.low = offset
		r.high = offset
	}
	r.low = min(r.low, offset)
	r.high = max(r.high, offset+size)
}

type pageKey struct {
	epoch  uint64
	number int64
}

type madeUp struct {
	leaf
	value Scalar
}

// region returns the shared object with this key, which it makes up if need be.
func (w *World) region(key uint64, name string, memory target.Memory) *region {
	r := w.byKey[key]
	if r == nil {
		r = &region{
			id: ObjectID(len(w.regions)), handle: key, key: mix(key, w.Seed),
			name: name, memory: memory, size: unsized, align: 1, initial: &initial{},
		}
		w.regions = append(w.regions, r)
		w.byKey[key] = r
	}
	return r
}

// absolute returns the object that an address in a space falls in when it is based on no other.
func (w *World) absolute(space types.AddrSpace) *region {
	memory := w.concrete(space)
	key := uint64(space) << 8
	if memory == target.Constant {
		memory = target.Global
	}
	if memory != target.Unknown {
		key = uint64(memory)
	}
	resource := target.ResourceOf(space)
	if target.IsResource(space) && resource.Type == target.ConstantBuffer && !resource.Indirect &&
		resource.ID == w.target.IGC.Module.Field("pushInfo", "inlineConstantBufferSlot").Int(-1) {
		r := w.immediateBuffer("the immediate constants of their slot")
		r.absolute = true
		r.readOnly = isReadOnlyBuffer(space)
		return r
	}
	r := w.region(mixText(key, "absolute"), "address", memory)
	r.absolute = true
	r.readOnly = isReadOnlyBuffer(space)
	return r
}

// immediateBuffer returns an object that holds IGC's immediate constants.
func (w *World) immediateBuffer(name string) *region {
	r := w.region(mixText(0, name), name, target.Unknown)
	if data := w.target.IGC.ICB; r.size == unsized {
		r.size = int64(len(data))
		r.align = pageSize
		r.readOnly = true
		for n, b := range data {
			*r.initialCell(0, int64(n)) = cell{bits: b, flags: present}
		}
	}
	return r
}

// initialCell returns what a byte holds at the start of an epoch, in both runs.
func (r *region) initialCell(epoch uint64, offset int64) *cell {
	key := pageKey{epoch, offset >> pageBits}
	if r.lastAtFirst == nil || key != r.lastKey {
		if r.pagesAtFirst == nil {
			r.pagesAtFirst = map[pageKey]*page{}
		}
		if r.pagesAtFirst[key] == nil {
			r.pagesAtFirst[key] = new(page)
		}
		r.lastKey = key
		r.lastAtFirst = r.pagesAtFirst[key]
	}
	return &r.lastAtFirst[offset&(pageSize-1)]
}

// object is a region with its contents in one run.
type object struct {
	*region
	// An alloca of modest size has cells. All else has pages, made on first touch.
	cells      []cell
	pages      map[int64]*page
	lastNumber int64
	lastPage   *page
	// initializer, if not nil, gives the contents of new pages.
	initializer constant.Constant
	// epoch is nonzero once a call has overwritten the object, and keys what it wrote.
	epoch uint64
	// journal lists the bytes written since they were last observed.
	journal []change
	// marked is set by the first lifetime marker, and dead by one that ends the lifetime.
	marked, dead bool
	// escaped says that the outside may know of it, and exposed that its address became an integer.
	escaped, exposed bool
}

func (t *thread) object(id ObjectID) *object {
	if id.onStack() {
		return t.stack[id-firstStackID]
	}
	for len(t.shared) <= int(id) {
		t.shared = append(t.shared, nil)
	}
	if t.shared[id] == nil {
		t.shared[id] = (&object{region: t.regions[id]})
		if t.regions[id].isPublic() && t.regions[id].isMutable() {
			t.shared[id].epoch = t.epoch
		}
	}
	return t.shared[id]
}

// allocate puts an object on the stack, until the current call returns.
func (t *thread) allocate(name string, size, align int64, space types.AddrSpace) *object {
	const maxCells = 1 << 14
	id := firstStackID + ObjectID(len(t.stack))
	o := &object{region: &region{id: id, name: name, memory: t.target.Family.Memory(space), size: size, align: align}}
	if o.memory == target.Generic {
		o.memory = target.Private
	}
	if size <= maxCells {
		t.charge(2 + size/bytesPerStep)
		o.cells = t.cells.take(int(size))
		clear(o.cells)
	}
	t.stack = append(t.stack, o)
	t.live = append(t.live, o)
	return o
}

func (o *object) isWritten() bool {
	return slices.ContainsFunc(o.cells, func(c cell) bool { return c.flags&written != 0 })
}

// forget drops the contents, which become those of an epoch: made up, or for 0 on the stack undef.
func (o *object) forget(epoch uint64) {
	clear(o.cells)
	o.pages = nil
	o.lastPage = nil
	o.initializer = nil
	o.epoch = epoch
}

// place is a byte of memory.
type place struct {
	object ObjectID
	offset int64
}

// spellPlace returns a place as text, such as "%out+4".
func (w *World) spellPlace(p place) string {
	name := "a local variable"
	if p.object < 0 {
		name = fmt.Sprintf("the object of argument %d", -p.object)
	} else if !p.object.onStack() {
		name = w.regions[p.object].name
	}
	return fmt.Sprintf("%s%+d", name, p.offset)
}
