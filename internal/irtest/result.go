package irtest

import (
	"testing"

	"github.com/llopt/llopt/pkg/check"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/verify"
)

// Named returns the instruction of f that has a name.
func Named(t testing.TB, f *edit.Func, name string) *edit.Inst {
	t.Helper()
	for i := range f.Insts() {
		if i.Name() == name {
			return i
		}
	}
	t.Fatalf("@%s has no %%%s", f.Name(), name)
	return nil
}

// Text returns a function as it now stands. The test fails if its module is not valid.
func Text(t testing.TB, f *edit.Func) string {
	t.Helper()
	var text string
	err := f.Module.Inspect(nil, func([]*edit.Func) error {
		text = irtext.FuncString(f.IR)
		return verify.Module(f.Module.IR, 1)
	})
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return text
}

// Refines fails the test unless f is valid and behaves as its namesake in source does.
// It reports whether any run was conclusive.
func Refines(t testing.TB, f *edit.Func, source string) bool {
	t.Helper()
	after := Text(t, f)
	before := Func(t, source).Module
	before.Sync()
	var report *check.Report
	err := f.Module.Inspect(nil, func([]*edit.Func) (err error) {
		report, err = check.Modules(t.Context(), before.IR, f.Module.IR, check.Options{Steps: 4000, Jobs: 1})
		return err
	})
	if err == nil {
		err = report.Err()
	}
	if err != nil {
		t.Fatalf("%v\n%s\n%s", err, source, after)
	}
	return report.Tally().Inconclusive == 0
}
