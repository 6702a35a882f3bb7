package address_test

import (
	"testing"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/analysis/address"
)

func TestIndexedOfPassesOneVariable(t *testing.T) {
	f := irtest.Func(t, `
define void @f(ptr %p, i1 %n) {
  %start = getelementptr i8, ptr %p, i64 -3
  %field = getelementptr [2 x { i32, i16 }], ptr %start, i64 1, i1 %n, i32 1
  %end = getelementptr i16, ptr %field, i64 50
  %second = getelementptr i32, ptr %end, i1 %n
  %both = getelementptr [2 x i32], ptr %p, i1 %n, i1 %n
  ret void
}`)
	values := irtest.Values(f)
	for name, want := range map[string]struct {
		base           string
		offset, stride int64
	}{
		"start": {"p", -3, 0}, "field": {"p", 17, 8}, "end": {"p", 117, 8}, "second": {"field", 100, 4}, "both": {"both", 0, 0},
	} {
		at := address.IndexedOf(f, values[name])
		if at.Base != values[want.base] || at.Offset != want.offset || at.Stride != want.stride || (at.Index != nil) != (want.stride != 0) {
			t.Errorf("%%%s is %s + %d + %d * index, want %+v", name, at.Base.Ident(), at.Offset, at.Stride, want)
		}
	}
}
