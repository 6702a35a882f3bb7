package address_test

import (
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/address"
	"github.com/llopt/llopt/pkg/op"
)

const extents = `
@g = global [2 x i32] zeroinitializer, align 4
@weak = extern_weak global i32, align 4
define void @f(ptr %p, i32 %i) {
  %a = alloca i32, i32 3, align 4
  %dynamic = alloca i32, i32 %i, align 4
  %last = getelementptr i32, ptr %a, i32 2
  %before = getelementptr i32, ptr %a, i32 -1
  %wide = zext i32 %i to i64
  %indexed = getelementptr [3 x i16], ptr %a, i64 %wide, i32 1
  %safe.global = load i32, ptr getelementptr (i8, ptr @g, i32 4), align 4
  %safe.last = load i32, ptr %last, align 4
  %long = load i64, ptr %last, align 4
  %overaligned = load i32, ptr %a, align 8
  %volatile = load volatile i32, ptr %a, align 4
  %negative = load i32, ptr %before, align 4
  %variable = load i8, ptr %indexed, align 1
  %empty = load i32, ptr %dynamic, align 4
  %missing = load i32, ptr @weak, align 4
  %unknown = load i8, ptr %p, align 1
  ret void
}`

func TestIsSafeToSpeculate(t *testing.T) {
	f := irtest.Func(t, extents)
	for _, load := range f.Find(op.Load) {
		if got := address.IsSafeToSpeculate(load); got != strings.HasPrefix(load.Name(), "safe") {
			t.Errorf("IsSafeToSpeculate(%s) = %v", load.Ident(), got)
		}
	}
}

func TestStride(t *testing.T) {
	f := irtest.Func(t, extents)
	addresses := address.New(f)
	values := irtest.Values(f)
	for pointer, want := range map[string]int64{"indexed": 6, "last": 0} {
		if got, ok := addresses.Stride(addresses.Of(values[pointer]), values["i"]); got != want || ok != (want != 0) {
			t.Errorf("%%%s has a stride of %d, %v; want %d", pointer, got, ok, want)
		}
	}
}
