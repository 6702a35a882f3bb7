package bridge

import (
	"reflect"

	"github.com/llir/llvm/ir"
)

// pairing maps the objects of a module to those of its twin, one to one.
type pairing struct {
	twins map[reflect.Value]reflect.Value
	taken map[reflect.Value]bool
}

// transplant moves the contents of a module into an older twin. The twin's globals, functions,
// parameters and blocks stay where they are, so the pointers that a user holds to them stay good.
func transplant(from, to *ir.Module) {
	p := &pairing{twins: map[reflect.Value]reflect.Value{}, taken: map[reflect.Value]bool{}}
	pair(p, []*ir.Module{from}, []*ir.Module{to})
	pair(p, from.Globals, to.Globals)
	pair(p, from.Aliases, to.Aliases)
	pair(p, from.IFuncs, to.IFuncs)
	pair(p, from.Funcs, to.Funcs)
	for i := range min(len(from.Funcs), len(to.Funcs)) {
		pair(p, from.Funcs[i].Params, to.Funcs[i].Params)
		pair(p, from.Funcs[i].Blocks, to.Funcs[i].Blocks)
	}
	walk(from, func(slot reflect.Value) {
		if twin, ok := p.twins[reflect.ValueOf(slot.Interface())]; ok && slot.CanSet() {
			slot.Set(twin)
		}
	})
	for object, twin := range p.twins {
		twin.Elem().Set(object.Elem())
	}
}

// pair matches two lists by position. Their lengths differ only if a user's own instruction printed a label or more.
func pair[T comparable](p *pairing, objects, twins []T) {
	if len(objects) != len(twins) {
		return
	}
	for i, object := range objects {
		if twin := reflect.ValueOf(twins[i]); !p.taken[twin] {
			p.twins[reflect.ValueOf(object)] = twin
			p.taken[twin] = true
		}
	}
}
