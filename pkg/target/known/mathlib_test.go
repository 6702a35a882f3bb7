package known_test

import (
	"testing"

	"github.com/llopt/llopt/pkg/arith"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/target/known"
)

func TestLibraryRowsNeedTheirType(t *testing.T) {
	for declaration, want := range map[string]bool{
		"float @__nv_floorf(float)": true, "double @__nv_floorf(double)": false, "half @__ocml_sin_f16(half)": true,
		"i32 @__nv_clzll(i64)": true, "float @__nv_frexpf(float, ptr)": false,
		"ptr @malloc(i64)": true, "i32 @malloc(i64)": false, "float @sinf(float)": true, "float @sin(float)": false,
	} {
		m, err := irtext.Parse("input", "declare "+declaration)
		if err != nil {
			t.Fatal(err)
		}
		if got := known.Of(m.Funcs[0]) != nil || known.InLibrary(m.Funcs[0]) != nil; got != want {
			t.Errorf("%s is known: %t, want %t", declaration, got, want)
		}
	}
}

func TestLibdeviceCountsTheBitsOfZero(t *testing.T) {
	lane := known.Lane{Args: []arith.Int{arith.Uint(64, 0)}, In: arith.Kind{Width: 64}, Out: arith.Kind{Width: 32}}
	if got, outcome := known.Named("__nv_clzll").Eval(lane); !got.Eq(arith.Uint(32, 64)) || outcome != arith.Defined {
		t.Errorf("__nv_clzll(0) = %s, outcome %d", got, outcome)
	}
}

func TestAxis(t *testing.T) {
	if query, dimension := known.Named("llvm.nvvm.read.ptx.sreg.ntid.y").Axis(); query != known.LocalSize || dimension != 1 {
		t.Errorf("ntid.y is %s(%d)", query.Name, dimension)
	}
}
