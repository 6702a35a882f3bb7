package fold_test

import (
	"fmt"
	"testing"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/irtest"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/irx"
)

const unfolded = "not folded"

func spell(c constant.Constant) string {
	if c == nil {
		return unfolded
	}
	return irx.TypeString(c.Type()) + " " + irtext.ValueString(c)
}

// foldText folds one instruction, in a module with a data layout.
func foldText(t *testing.T, layout, instruction string) string {
	t.Helper()
	source := fmt.Sprintf("target datalayout = %q\n@g = global i8 0\ndefine void @f() {\n%%r = %s\nret void\n}", layout, instruction)
	return spell(irtest.Func(t, source).Entry().First().Folded())
}

func TestInstructions(t *testing.T) {
	for instruction, want := range map[string]string{
		"add i8 127, 1":                            "i8 -128",
		"add nsw i8 127, 1":                        "i8 poison",
		"shl i8 1, 8":                              "i8 poison",
		"lshr exact i8 3, 1":                       "i8 poison",
		"mul i128 18446744073709551616, -1":        "i128 -18446744073709551616",
		"or i8 undef, 1":                           "i8 1",
		"and i8 poison, 0":                         "i8 poison",
		"udiv i8 1, 0":                             unfolded,
		"udiv i8 1, undef":                         unfolded,
		"sdiv i8 -128, -1":                         unfolded,
		"udiv <2 x i8> <i8 1, i8 1>, <i8 1, i8 0>": unfolded,
		"add i64 ptrtoint (ptr @g to i64), 1":      unfolded,

		"fadd half 2048.0, 1.0":             "half 0xH6800",
		"fmul float -0.0, 5.0":              "float -0.000000e+00",
		"fdiv ninf float 1.0, 0.0":          "float poison",
		"fneg float 0x7FF4000000000000":     "float 0xFFF4000000000000",
		"fcmp one float 0.0, -0.0":          "i1 false",
		"fptosi float 128.0 to i8":          "i8 poison",
		"fptoui float -0.5 to i8":           "i8 0",
		"uitofp i32 16777217 to float":      "float 0x4170000000000000",
		"bitcast half 0xH7C01 to bfloat":    "bfloat 0xR7C01",
		"zext nneg i8 -1 to i16":            "i16 poison",
		"zext i8 undef to i16":              "i16 0",
		"icmp ule ptr null, null":           "i1 true",
		"icmp eq ptr @g, null":              unfolded,
		"freeze <2 x i8> <i8 poison, i8 1>": "<2 x i8> <i8 0, i8 1>",

		"addrspacecast ptr null to ptr addrspace(3)":                                   unfolded,
		"select i1 true, i8 1, i8 poison":                                              "i8 1",
		"select <2 x i1> <i1 poison, i1 false>, <2 x i8> undef, <2 x i8> <i8 3, i8 4>": "<2 x i8> <i8 poison, i8 4>",
		"extractelement <2 x i8> <i8 1, i8 2>, i64 4294967296":                         "i8 poison",
		"insertelement <2 x i8> <i8 0, i8 2>, i8 0, i1 true":                           "<2 x i8> zeroinitializer",
		"shufflevector <1 x i8> <i8 1>, <1 x i8> <i8 2>, <2 x i32> <i32 1, i32 undef>": "<2 x i8> <i8 2, i8 undef>",
		"insertvalue { i8, [2 x i8] } zeroinitializer, i8 7, 1, 1":                     `{ i8, [2 x i8] } { i8 0, [2 x i8] [i8 0, i8 7] }`,
		"extractvalue { i8, [2 x i8] } { i8 1, [2 x i8] c\"ab\" }, 1, 1":               "i8 98",
		"bitcast <256 x i32> poison to x86_amx":                                        unfolded,
		"bitcast <2 x i8> <i8 1, i8 undef> to i16":                                     "i16 1",
	} {
		if got := foldText(t, "e", instruction); got != want {
			t.Errorf("%s gives %s, want %s", instruction, got, want)
		}
	}
}

// The results are those of LLVM 22.
func TestWideFloats(t *testing.T) {
	const (
		quadOne       = "fp128 0xL00000000000000003FFF000000000000"
		quadThird     = "fp128 0xL55555555555555553FFD555555555555"
		extendedOne   = "x86_fp80 0xK3FFF8000000000000000"
		extendedThird = "x86_fp80 0xK3FFDAAAAAAAAAAAAAAAB"
	)
	for instruction, want := range map[string]string{
		"fdiv " + extendedOne + ", 0xK4000C000000000000000":         extendedThird,
		"fdiv " + quadOne + ", 0xL00000000000000004000800000000000": quadThird,
		"fsub " + extendedOne + ", 0xK3FFF8000000000000000":         "x86_fp80 0xK00000000000000000000",
		"fmul " + extendedOne + ", 0xK80000000000000000000":         "x86_fp80 0xK80000000000000000000",
		"fdiv " + extendedOne + ", 0xK00000000000000000000":         unfolded,
		"fadd " + extendedOne + ", 0xK3FFF0000000000000001":         unfolded, // no leading one
		"fcmp ogt " + extendedOne + ", 0xK3FFDAAAAAAAAAAAAAAAB":     "i1 true",
		"fcmp oeq " + extendedOne + ", 0xK7FFFC000000000000000":     unfolded, // a NaN

		"fneg " + extendedOne:                     "x86_fp80 0xKBFFF8000000000000000",
		"fptrunc " + quadThird + " to x86_fp80":   extendedThird,
		"fptrunc " + extendedThird + " to double": "double 0x3FD5555555555555",
		"fptosi " + extendedOne + " to i8":        "i8 1",
		"fpext half 1.0 to fp128":                 quadOne,
		"uitofp i64 -1 to x86_fp80":               "x86_fp80 0xK403EFFFFFFFFFFFFFFFF",
		"sitofp i64 -1 to x86_fp80":               "x86_fp80 0xKBFFF8000000000000000",
		"bitcast " + extendedOne + " to i80":      "i80 302222231531620438900736",
	} {
		if got := foldText(t, "e", instruction); got != want {
			t.Errorf("%s gives %s, want %s", instruction, got, want)
		}
	}
}

func TestBitcastFollowsByteOrder(t *testing.T) {
	for layout, want := range map[string]string{"e": "<2 x i8> <i8 2, i8 1>", "E": "<2 x i8> <i8 1, i8 2>"} {
		if got := foldText(t, layout, "bitcast i16 258 to <2 x i8>"); got != want {
			t.Errorf("under %q it gives %s, want %s", layout, got, want)
		}
	}
}

func TestLoad(t *testing.T) {
	const contents = "@g = constant { i8, [2 x i16], ptr } { i8 1, [2 x i16] [i16 770, i16 1284], ptr @g }"
	for _, test := range []struct {
		layout string
		loaded types.Type
		offset int64
		want   string
	}{
		{"e", types.I16, 4, "i16 1284"},
		{"e", types.I16, 3, "i16 1027"},
		{"E", types.I16, 3, "i16 517"},
		{"e", irx.VectorType(4, types.I8), 2, "<4 x i8> <i8 2, i8 3, i8 4, i8 5>"},
		{"e", irx.Ptr(0), 8, "ptr @g"},
		{"e", types.I64, 8, unfolded}, // the bits of an address
		{"e", types.I16, 0, unfolded}, // padding
		{"e", types.I8, -1, unfolded},
		{"e", types.I8, 16, unfolded},
		{"e", types.I1, 0, unfolded},
	} {
		f := irtest.Func(t, fmt.Sprintf("target datalayout = %q\n%s\ndefine void @f() {\nret void\n}", test.layout, contents))
		if got := spell(f.Folder().Load(test.loaded, f.Module.IR.Globals[0].Init, test.offset)); got != test.want {
			t.Errorf("%+v gives %s", test, got)
		}
	}
}
