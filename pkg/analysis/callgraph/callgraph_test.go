package callgraph_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/callgraph"
	"github.com/llopt/llopt/pkg/edit"
)

func TestGraph(t *testing.T) {
	f := irtest.Func(t, `@list = global [1 x ptr] [ptr @listed]
define spir_kernel void @kernel() {
  call void @exported(ptr @passed)
  call void @even()
  call void @mistyped(i32 0)
  ret void
}
define void @exported(ptr %p) { ret void }
define internal void @passed() { ret void }
define internal void @listed() { ret void }
define internal void @mistyped() { ret void }
define internal void @even() {
  call void @odd()
  ret void
}
define internal void @odd() {
  call void @even()
  ret void
}`)
	var got []string
	for _, node := range callgraph.Of(f.Module).PostOrder() {
		got = append(got, fmt.Sprintln(node.Name(), len(node.Callers), node.HasUnseenCallers(false), node.HasUnseenCallers(true)))
	}
	want := []string{
		"exported 1 true false\n", "odd 1 false false\n", "even 2 false false\n", "kernel 0 true true\n",
		"passed 0 true true\n", "listed 0 true true\n", "mistyped 0 true true\n",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestLinked(t *testing.T) {
	f := irtest.Func(t, `@list = global ptr @listed
declare void @outside()
define void @listed() { ret void }
define void @callee() { ret void }
define void @caller() {
  call void @callee()
  ret void
}
define ptr @reader() { ret ptr @list }
define void @alone() {
  call void @outside()
  ret void
}
define void @wanted() { ret void }`)
	var got []string
	for _, linked := range callgraph.Linked(f.Module, func(f *edit.Func) bool { return f.Name() == "wanted" }) {
		got = append(got, linked.Name())
	}
	if want := []string{"listed", "callee", "caller", "reader", "wanted"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
