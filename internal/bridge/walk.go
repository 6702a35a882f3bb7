package bridge

import (
	"reflect"

	"github.com/llir/llvm/ir"
)

// walk visits each pointer and interface that can be reached from m by exported fields, and is not nil.
// It goes on into what the slot held before the visit, and into each object once.
//
// llir has some two hundred kinds of struct, and no visitor.
func walk(m *ir.Module, visit func(slot reflect.Value)) {
	type object struct {
		kind    reflect.Type
		address uintptr
	}
	seen := map[object]bool{}
	work := []reflect.Value{reflect.ValueOf(m)}
	push := func(v reflect.Value) {
		if holdsReferences(v.Kind()) && v.CanInterface() {
			work = append(work, v)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		switch v.Kind() {
		case reflect.Interface, reflect.Pointer:
			if v.IsNil() {
				continue
			}
			held := reflect.ValueOf(v.Interface())
			visit(v)
			if held.Kind() != reflect.Pointer {
				push(held)
			} else if key := (object{held.Type(), held.Pointer()}); !seen[key] && !held.IsNil() {
				seen[key] = true
				push(held.Elem())
			}
		case reflect.Struct:
			for i := range v.NumField() {
				push(v.Field(i))
			}
		case reflect.Slice:
			for i := 0; i < v.Len() && holdsReferences(v.Type().Elem().Kind()); i++ {
				push(v.Index(i))
			}
		case reflect.Map:
			for _, entry := range v.Seq2() {
				push(entry)
			}
		}
	}
}

func holdsReferences(kind reflect.Kind) bool {
	switch kind {
	case reflect.Interface, reflect.Pointer, reflect.Struct, reflect.Slice, reflect.Map:
		return true
	}
	return false
}
