package interp

import (
	"fmt"
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/irx"
	"github.com/llopt/llopt/pkg/target"
)

// ObjectID names an object. Those outside the stack have the same ID in both runs.
type ObjectID int32

// firstStackID is above the ID of every object that the runs share.
const firstStackID ObjectID = 1 << 20

func (id ObjectID) onStack() bool { return id >= firstStackID }

const unbounded = -1

// region is what is known of an object apart from its contents.
type region struct {
	id     ObjectID
	key    uint64
	name   string
	memory target.Memory
	// size is unbounded for made-up memory, of which only low to high is known to exist.
	size, low, high int64
	// The object starts at a multiple of align, plus residue. For made-up memory
	// they grow to what the reference relies on, and no further.
	align, residue int64
	// absolute marks all the memory of a space, which plain numbers point into.
	absolute                      bool
	readOnly, noAlias, overlapped bool

	initial map[pageKey]*page
	madeUp  []madeUp
}

// isPublic reports whether a call can reach the object without being given a pointer to it.
func (r *region) isPublic() bool { return !r.noAlias && r.memory != target.Private }

func (r *region) isMutable() bool { return !r.readOnly && r.memory != target.Constant }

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
		r = &region{id: ObjectID(len(w.regions)), key: mix(key, w.Seed), name: name, memory: memory, size: unbounded, align: 1}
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
	if resource := target.ResourceOf(space); target.IsResource(space) && resource.Type == target.ConstantBuffer && !resource.Indirect &&
		resource.ID == w.target.IGC.Module.Field("pushInfo", "inlineConstantBufferSlot").Int(-1) {
		r := w.immediateBuffer("the immediate constants of their slot")
		r.absolute, r.readOnly = true, isReadOnlyBuffer(space)
		return r
	}
	r := w.region(mixText(key, "absolute"), "address", memory)
	r.absolute, r.readOnly = true, isReadOnlyBuffer(space)
	return r
}

// immediateBuffer returns an object that holds IGC's immediate constants.
func (w *World) immediateBuffer(name string) *region {
	r := w.region(mixText(0, name), name, target.Unknown)
	if data := w.target.IGC.ICB; r.size == unbounded {
		r.size = int64(len(data))
		r.align = pageSize
		r.readOnly = true
		for n, b := range data {
			r.initialPage(pageKey{number: int64(n / pageSize)})[n%pageSize] = cell{bits: b, flags: present}
		}
	}
	return r
}

func (r *region) initialPage(key pageKey) *page {
	if r.initial == nil {
		r.initial = map[pageKey]*page{}
	}
	if r.initial[key] == nil {
		r.initial[key] = new(page)
	}
	return r.initial[key]
}

// object is a region with its contents in one run.
type object struct {
	*region
	// An alloca of modest size has cells. All else has pages, made on first touch.
	cells []cell
	pages map[int64]*page
	// initializer, if not nil, gives the contents of new pages.
	initializer constant.Constant
	// epoch is nonzero once a call has overwritten the object, and keys what it wrote.
	epoch uint64
	// journal lists the bytes written since they were last observed.
	journal []Change
	// marked is set by the first lifetime marker, and dead by one that ends the lifetime.
	marked, dead bool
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

// symbol returns the object of a variable or function.
func (t *thread) symbol(name string, space types.AddrSpace) *object {
	r := t.region(mixText(1, name), name, t.concrete(space))
	g := t.program.globals[name]
	if g == nil {
		return t.object(r.id)
	}
	r.readOnly, r.align = g.Immutable, max(r.align, int64(g.Align))
	o := t.object(r.id)
	if g.Init != nil && t.target.IsSized(g.ContentType) {
		r.size, r.align = t.target.AllocSize(g.ContentType), max(r.align, t.target.Align(g.ContentType))
		if o.epoch == 0 && !g.ExternallyInitialized && (g.Immutable || t.Fresh && !irx.IsUndef(g.Init)) {
			o.initializer = g.Init
		}
	}
	return o
}

// allocate puts an object on the stack, until the current call returns.
func (t *thread) allocate(name string, size, align int64, space types.AddrSpace) *object {
	const maxCells = 1 << 14
	o := &object{region: &region{id: firstStackID + ObjectID(len(t.stack)), name: name, memory: t.target.Family.Memory(space), size: size, align: align}}
	if o.memory == target.Generic {
		o.memory = target.Private
	}
	if size <= maxCells {
		t.charge(size / bytesPerStep)
		o.cells = make([]cell, size)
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
	o.initializer = nil
	o.epoch = epoch
}

// Place is a byte of memory.
type Place struct {
	Object ObjectID
	Offset int64
}

// SpellPlace returns a place as text, such as "%out+4".
func (w *World) SpellPlace(p Place) string {
	name := "a local variable"
	if p.Object < 0 {
		name = fmt.Sprintf("the object of argument %d", -p.Object)
	} else if !p.Object.onStack() {
		name = w.regions[p.Object].name
	}
	return fmt.Sprintf("%s%+d", name, p.Offset)
}
