package genx_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/loops"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/genx"
	"github.com/llopt/llopt/pkg/op"
)

func TestSplitAndJoinIsTheIdentity(t *testing.T) {
	values := [][2]string{
		{"i64", "%x"}, {"<1 x i64>", "%x"}, {"<3 x i64>", "%x"}, {"<8 x i64>", "%x"}, {"i64", "81985529216486895"},
		{"<3 x i64>", "<i64 -2, i64 undef, i64 4294967296>"}, {"<2 x i64>", "<i64 1, i64 ptrtoint (ptr @g to i64)>"},
	}
	for _, order := range []string{"e", "E"} {
		for _, cut := range []genx.Cut{genx.Words, genx.Halves} {
			for _, v := range values {
				source := fmt.Sprintf("target datalayout = %q\n@g = global i8 0\ndefine %s @f(%[2]s %%x) { ret %[2]s %s }", order, v[0], v[1])
				f := irtest.Func(t, source)
				ret := f.Entry().Terminator()
				b := edit.Before(ret)
				first, second := cut.Split(b, ret.Operand(0))
				ret.SetOperand(0, cut.Join(b, first, second, ret.Operand(0).Type()))
				if !irtest.Refines(t, f, source) {
					t.Errorf("no run was conclusive for\n%s", source)
				}
			}
		}
	}
}

func TestSplitFoldsConstants(t *testing.T) {
	b, _, _, _, _ := scratch(t)
	for cut, want := range map[genx.Cut]string{
		genx.Words:  "<2 x i32> <i32 1, i32 3> <2 x i32> <i32 2, i32 4>",
		genx.Halves: "<2 x i32> <i32 1, i32 2> <2 x i32> <i32 3, i32 4>",
	} {
		first, second := cut.Split(b, constantOf(t, "<2 x i64> <i64 u0x200000001, i64 u0x400000003>"))
		if got := first.String() + " " + second.String(); got != want {
			t.Errorf("cut %d gives %s, want %s", cut, got, want)
		}
	}
}

func TestLayoutKeepsBehaviourAndLoopsTogether(t *testing.T) {
	breaksMoved := 0
	irtest.EachFlow(300, func(g irtest.Graph, source string) {
		f := irtest.Func(t, source)
		together := genx.LoopsTogether(f)
		for _, l := range loops.Of(f).All {
			start := slices.Index(together, l.Header)
			if slices.ContainsFunc(together[start:start+len(l.Blocks())], l.Excludes) {
				t.Fatalf("%v: the loop at %s is in pieces in %v", g, l.Header.Name(), together)
			}
		}
		withBreaks := together.WithBreaksInside()
		if !slices.Equal(withBreaks, together) {
			breaksMoved++
		}
		for _, layout := range []genx.Layout{genx.FallThrough(f), together, withBreaks} {
			for n, b := range layout[1:] {
				if g.Reaches(0, b.ID(), -1) && !slices.ContainsFunc(b.Preds(), func(pred *edit.Block) bool { return slices.Contains(layout[:n+1], pred) }) {
					t.Fatalf("%v: %s comes before all its predecessors in %v", g, b.Name(), layout)
				}
			}
			layout.Apply()
			if !layout.IsApplied() || len(layout) != len(g) {
				t.Fatalf("%v: %v is not the order of the blocks", g, layout)
			}
			irtest.Refines(t, f, source)
		}
	})
	if breaksMoved == 0 {
		t.Error("no function had a break to move")
	}
}

func TestSplitStructPhisReachesNestedFields(t *testing.T) {
	const source = `
define { i8, { i16, {} } } @f({ i8, { i16, {} } } %x, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %unused = phi { { i8 } } [ undef, %entry ], [ zeroinitializer, %side ]
  %p = phi { i8, { i16, {} } } [ %x, %entry ], [ zeroinitializer, %side ]
  ret { i8, { i16, {} } } %p
}`
	f := irtest.Func(t, source)
	if !genx.SplitStructPhis(f) || genx.SplitStructPhis(f) || !irtest.Refines(t, f, source) ||
		slices.ContainsFunc(f.Find(op.Phi), func(phi *edit.Inst) bool { return types.IsStruct(phi.Type()) }) {
		t.Errorf("one call should split every phi:\n%s", irtest.Text(t, f))
	}
}
