package flow_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/dom"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/flow"
	"github.com/llopt/llopt/pkg/irx"
)

// eachEdited edits random functions, and checks that they behave as before.
func eachEdited(t *testing.T, change func(f *edit.Func, source string)) {
	t.Helper()
	conclusive := 0
	irtest.EachFlow(300, func(_ irtest.Graph, source string) {
		f := irtest.Func(t, source)
		change(f, source)
		if f.Edits() != irtest.Func(t, source).Edits() && irtest.Refines(t, f, source) {
			conclusive++
		}
	})
	if conclusive < 30 {
		t.Errorf("only %d changed functions could be checked", conclusive)
	}
}

func TestLoopsBecomeCanonical(t *testing.T) {
	eachEdited(t, func(f *edit.Func, source string) {
		before := loops.Of(f).All
		for _, l := range slices.Backward(before) {
			flow.Preheader(l)
			flow.MergeLatches(l)
		}
		after := loops.Of(f)
		for _, old := range before {
			l := after.HeadedBy(old.Header)
			if l.Preheader() == nil || len(l.Latches()) != 1 || l.Preheader() != old.Preheader() {
				t.Fatalf("the loop at %s is not canonical:\n%s\n%s", l.Header.Name(), source, irtest.Text(t, f))
			}
		}
	})
}

func TestValuesLeaveLoopsThroughPhis(t *testing.T) {
	eachEdited(t, func(f *edit.Func, _ string) {
		flow.CloseLoops(f, func(*edit.Inst) bool { return true })
		for _, l := range loops.Of(f).All {
			for i := range f.Insts() {
				for use := range i.Uses() {
					if !l.IsInvariant(i) && l.Excludes(use.Block()) && dom.Of(f).Reaches(use.Block()) {
						t.Fatalf("%s leaves the loop at %s:\n%s", i.Name(), l.Header.Name(), irtest.Text(t, f))
					}
				}
			}
		}
	})
}

func TestBypassRepairsPhis(t *testing.T) {
	eachEdited(t, func(f *edit.Func, _ string) {
		for b := range f.Blocks() {
			edits := f.Edits()
			if done := flow.Bypass(b); done != (b.Func() == nil) || !done && f.Edits() != edits {
				t.Fatalf("Bypass(%s) = %v, which is not what it did", b.Name(), done)
			}
		}
	})
}

func TestInvert(t *testing.T) {
	f := irtest.Func(t, `
declare i1 @poll()
define void @f(i1 %c) personality ptr null {
entry:
  %not = xor i1 true, %c
  %polled = invoke i1 @poll() to label %next unwind label %pad
next:
  %p = phi i1 [ %c, %entry ]
  %q = phi i1 [ %c, %entry ]
  ret void
pad:
  %e = landingpad i32 cleanup
  ret void
}`)
	if got := flow.Invert(f, irtest.Named(t, f, "not")); got != edit.Value(f.Params[0]) {
		t.Errorf("the opposite of a not is %v", got)
	}
	if got := flow.Invert(f, irx.Bool(true)); !irx.IsZero(got) {
		t.Errorf("the opposite of true is %v", got)
	}
	if got := flow.Invert(f, irtest.Named(t, f, "polled")); got != nil {
		t.Errorf("the opposite of an invoke is %v", got)
	}
	flow.Invert(f, f.Params[0])
	flow.Invert(f, irtest.Named(t, f, "p"))
	for _, want := range []string{"entry:\n  %c.inv = xor i1 %c, true", "%p.inv = xor i1 %p, true\n  ret"} {
		if text := irtest.Text(t, f); !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}
