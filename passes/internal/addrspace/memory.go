package addrspace

import (
	"iter"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/target"
)

// object is an alloca, a variable in local memory, or a kernel's argument that is passed by value.
type object struct {
	// cells has a fact for each word. A large object wraps around, so that the elements of an array share theirs.
	cells []fact
	// exposed says that pointers which the tracer does not follow may lead here.
	exposed bool
	// exposer is the instruction that made it so, if any.
	exposer *edit.Inst
	readers []*edit.Inst
}

const (
	cellBytes = 4
	maxPeriod = 512
)

// period is the number of bytes after which the cells repeat.
func (o *object) period() int64 { return int64(len(o.cells)) * cellBytes }

// objectFor returns the object that a value names, which holds one or more of some type.
func (t *tracer) objectFor(v edit.Value, content types.Type) *object {
	if o := t.objects[v]; o != nil {
		return o
	}
	for t.target.AllocSize(content) > maxPeriod && types.IsArray(content) {
		content = content.(*types.ArrayType).ElemType
	}
	period := min(t.target.AllocSize(content), maxPeriod)
	o := &object{cells: make([]fact, max((period+cellBytes-1)/cellBytes, 1))}
	t.objects[v] = o
	return o
}

// start returns the fact of the address of an object.
func (o *object) start(memory origin) fact {
	return fact{origin: memory, places: []place{{o, 0, o.period()}}}
}

// reach yields the cells that an access may touch, at an offset from the place. A size of 0 stands for any.
func (p place) reach(offset, size int64) iter.Seq[*fact] {
	return func(yield func(*fact) bool) {
		if size == 0 || size >= p.stride {
			offset = 0
			size = p.stride
		}
		for first := modulo(p.offset+offset, p.stride); first < p.period(); first += p.stride {
			for cell := first / cellBytes; cell*cellBytes < first+size; cell++ {
				if !yield(&p.cells[cell%int64(len(p.cells))]) {
					return
				}
			}
		}
	}
}

// read returns what the bytes at an offset from a pointer may hold. The reader is visited again when that grows.
func (t *tracer) read(reader *edit.Inst, pointer fact, offset, size int64) (content fact) {
	if pointer.untracked && pointer.origin&^(null|undefined|outOfBounds) == in(target.Constant) && !pointer.foreign {
		content = t.fromHost
	} else if pointer.untracked {
		content = foreign
	}
	for _, p := range pointer.places {
		if key := (reading{reader, p.object}); !t.readings[key] {
			t.readings[key] = true
			p.readers = append(p.readers, reader)
		}
		if p.exposed {
			t.join(&content, foreign)
			continue
		}
		for cell := range p.reach(offset, size) {
			t.join(&content, *cell)
		}
	}
	return content
}

type reading struct {
	reader *edit.Inst
	object *object
}

func (t *tracer) write(pointer fact, offset, size int64, content fact) {
	if pointer.untracked {
		t.escape(content)
	}
	for _, p := range pointer.places {
		grew := false
		for cell := range p.reach(offset, size) {
			grew = t.join(cell, content) || grew
		}
		if p.exposed {
			t.escape(content)
		} else if grew {
			t.touch(p.object)
		}
	}
}

// copyBytes is a memcpy. A size of 0 stands for any.
func (t *tracer) copyBytes(call *edit.Inst, to, from fact, size int64) {
	if size == 0 || size > maxPeriod || len(from.places) == 0 {
		t.write(to, 0, size, t.read(call, from, 0, size))
		return
	}
	for offset := int64(0); offset < size; offset += cellBytes {
		part := min(cellBytes, size-offset)
		t.write(to, offset, part, t.read(call, from, offset, part))
	}
}

// escape gives up on a pointer: from now on any foreign pointer may be this one.
func (t *tracer) escape(pointer fact) {
	if t.culprit == nil && pointer.origin&^t.escaped&(anywhere|onChip) != 0 {
		t.culprit = t.current
	}
	t.escaped |= pointer.origin
	t.exposeAll(pointer)
}

func (t *tracer) exposeAll(pointer fact) {
	for _, p := range pointer.places {
		t.expose(p.object)
	}
}

func (t *tracer) expose(o *object) {
	if !o.exposed {
		o.exposed = true
		o.exposer = t.current
		t.touch(o)
	}
}

// touch notes that an object has changed. Its readers wait until the other work is done.
func (t *tracer) touch(o *object) {
	if !t.isTouched[o] {
		t.isTouched[o] = true
		t.touched = append(t.touched, o)
	}
}

// notify passes on what has happened to the touched objects.
func (t *tracer) notify() {
	for ; len(t.touched) > 0; t.touched = t.touched[1:] {
		o := t.touched[0]
		delete(t.isTouched, o)
		for _, reader := range o.readers {
			t.push(reader)
		}
		if o.exposed {
			t.current = o.exposer
			for _, cell := range o.cells {
				t.escape(cell)
			}
		}
	}
}
