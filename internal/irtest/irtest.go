// Package irtest opens text for editing, for the tests of the packages below the passes.
package irtest

import (
	"cmp"
	"testing"

	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/target"
)

// Func returns the last function that source defines, for spir64 unless it has a triple.
// The test fails unless source can be read.
func Func(t testing.TB, source string) *edit.Func {
	t.Helper()
	m, err := irtext.Parse("test.ll", source)
	if err != nil {
		t.Fatal(err)
	}
	m.TargetTriple = cmp.Or(m.TargetTriple, "spir64")
	machine, err := target.Of(m, "")
	if err != nil {
		t.Fatal(err)
	}
	funcs := edit.Open(m, machine, 1).Funcs()
	return funcs[len(funcs)-1]
}

// Values returns the parameters and instructions of f by name.
func Values(f *edit.Func) map[string]edit.Value {
	values := map[string]edit.Value{}
	for _, p := range f.Params {
		values[p.Name()] = p
	}
	for i := range f.Insts() {
		values[i.Name()] = i
	}
	return values
}
