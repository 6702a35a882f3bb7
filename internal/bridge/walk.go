package bridge

import (
	"reflect"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/metadata"

	"github.com/llopt/llopt/pkg/irx"
)

// walk visits each pointer and interface that can be reached from m by exported fields, and is not nil.
// It goes on into what the slot held before the visit, and not again into what it has seen.
//
// llir has some two hundred kinds of struct, and no visitor.
func walk(m *ir.Module, visit func(slot reflect.Value)) {
	w := &walker{visit: visit, seen: map[object]bool{}, fields: map[reflect.Type][]int{}}
	// Parameters, blocks and instructions are most of a module. Each is entered from
	// its owner and never from a use, which spares remembering them.
	var locals []reflect.Value
	for _, f := range m.Funcs {
		for _, param := range f.Params {
			locals = append(locals, reflect.ValueOf(param))
		}
		for _, block := range f.Blocks {
			locals = append(locals, reflect.ValueOf(block))
			for inst := range irx.Insts(block) {
				locals = append(locals, reflect.ValueOf(inst))
			}
		}
	}
	w.from(reflect.ValueOf(m))
	for _, local := range locals {
		w.from(reflect.Indirect(local))
	}
}

type object struct {
	kind    reflect.Type
	address uintptr
}

type walker struct {
	visit func(slot reflect.Value)
	seen  map[object]bool
	// fields caches referenceFields.
	fields map[reflect.Type][]int
	work   []reflect.Value
}

func (w *walker) from(root reflect.Value) {
	w.work = append(w.work, root)
	for len(w.work) > 0 {
		v := w.work[len(w.work)-1]
		w.work = w.work[:len(w.work)-1]
		switch v.Kind() {
		case reflect.Interface, reflect.Pointer:
			if !v.IsNil() {
				w.follow(v)
			}
		case reflect.Struct:
			for _, i := range w.referenceFields(v.Type()) {
				w.work = append(w.work, v.Field(i))
			}
		case reflect.Slice:
			for i := range v.Len() {
				w.work = append(w.work, v.Index(i))
			}
		case reflect.Map:
			for _, entry := range v.Seq2() {
				w.work = append(w.work, entry)
			}
		}
	}
}

func (w *walker) follow(slot reflect.Value) {
	target := slot.Interface()
	w.visit(slot)
	held := reflect.ValueOf(target)
	switch target.(type) {
	case *ir.Param, *ir.Block, ir.Instruction, ir.Terminator:
		return
	case *constant.Int, *metadata.Attachment, *ir.Incoming: // many, seldom shared, and in no cycle of their own
		w.work = append(w.work, held.Elem())
		return
	}
	if held.Kind() != reflect.Pointer {
		w.work = append(w.work, held)
		return
	}
	kind := held.Type().Elem()
	if held.IsNil() || kind.Kind() == reflect.Struct && w.referenceFields(kind) == nil {
		return
	}
	if key := (object{kind, held.Pointer()}); !w.seen[key] {
		w.seen[key] = true
		w.work = append(w.work, held.Elem())
	}
}

// referenceFields lists the exported fields of a struct through which a pointer or an interface may be reached.
func (w *walker) referenceFields(t reflect.Type) []int {
	fields, known := w.fields[t]
	if known {
		return fields
	}
	for i := range t.NumField() {
		if field := t.Field(i); field.IsExported() && w.holdsReferences(field.Type) {
			fields = append(fields, i)
		}
	}
	w.fields[t] = fields
	return fields
}

func (w *walker) holdsReferences(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		return w.referenceFields(t) != nil
	case reflect.Slice:
		return t.Elem().Kind() > reflect.Complex128 // not a number, such as the bytes of a string constant
	}
	return t.Kind() == reflect.Interface || t.Kind() == reflect.Pointer || t.Kind() == reflect.Map
}
