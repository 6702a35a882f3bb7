package fold_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/irtest"
)

// foldCall folds a call that is written as "TYPE @NAME(ARGUMENTS)", where G. stands for GenISA's prefix.
func foldCall(t *testing.T, call string) string {
	t.Helper()
	call = strings.Replace(call, "@G.", "@llvm.genx.GenISA.", 1)
	head, args, _ := strings.Cut(call, "(")
	var params []string
	for _, arg := range argument.FindAllStringSubmatch(args, -1) {
		params = append(params, arg[1])
	}
	source := fmt.Sprintf("declare %s(%s)\ndefine void @f() {\n%%r = call %s\nret void\n}", head, strings.Join(params, ", "), call)
	return spell(irtest.Func(t, source).Entry().First().Folded())
}

var argument = regexp.MustCompile(`(<[^>]*>|\w+) (?:<[^>]*>|[^,)]+)`)

func TestCalls(t *testing.T) {
	for call, want := range map[string]string{
		"i8 @llvm.abs.i8(i8 -128, i1 true)":                                                 "i8 poison",
		"i8 @llvm.fshr.i8(i8 1, i8 2, i8 9)":                                                "i8 -127",
		"i8 @llvm.ssub.sat.i8(i8 0, i8 -128)":                                               "i8 127",
		"{ i8, i1 } @llvm.smul.with.overflow.i8(i8 64, i8 2)":                               "{ i8, i1 } { i8 -128, i1 true }",
		"i8 @llvm.vector.reduce.umax.v3i8(<3 x i8> <i8 1, i8 -2, i8 3>)":                    "i8 -2",
		"half @llvm.vector.reduce.fadd.v2f16(half 2048.0, <2 x half> <half 1.0, half 1.0>)": "half 0xH6800",
		"float @llvm.minnum.f32(float 0x7FF8000000000000, float 2.0)":                       "float 2.000000e+00",
		"float @llvm.minnum.f32(float 0x7FF4000000000000, float 2.0)":                       unfolded,
		"float @llvm.exp.f32(float 1.0)":                                                    unfolded,

		// The bytes are -1, 2, 0, 0 and -1, 3, 0, 0, lowest first.
		"i32 @G.dp4a.ss(i32 10, i32 767, i32 1023, i1 false)":   "i32 17",
		"i32 @G.dp4a.su(i32 10, i32 767, i32 1023, i1 false)":   "i32 -239",
		"i32 @G.dp4a.us(i32 0, i32 255, i32 1, i1 false)":       "i32 255",
		"i32 @G.dp4a.uu(i32 10, i32 767, i32 1023)":             "i32 65041",
		"i32 @G.dp4a.ss(i32 2147483647, i32 1, i32 1, i1 true)": "i32 2147483647",
		"i32 @G.dp4a.uu(i32 -1, i32 1, i32 1, i1 true)":         "i32 -1",
		"<2 x i32> @G.uaddc.v2i32.i32(i32 -1, i32 3)":           "<2 x i32> <i32 2, i32 1>",
		"i16 @G.imulH.i16(i16 -32768, i16 4)":                   "i16 -2",
		"i16 @G.umulH.i16(i16 -32768, i16 4)":                   "i16 2",
		"i32 @G.bfi(i32 4, i32 4, i32 255, i32 1)":              "i32 241",
		"i32 @G.ubfe(i32 4, i32 4, i32 224)":                    "i32 14",
		"i32 @G.ibfe(i32 4, i32 4, i32 224)":                    "i32 -2",
		"i32 @G.ibfe(i32 8, i32 28, i32 -2147483648)":           "i32 -8",
		"i32 @G.ubfe(i32 33, i32 0, i32 1)":                     unfolded,
		"i32 @G.bfrev.i32(i32 6)":                               "i32 1610612736",
		"i16 @G.bfn.i16(i16 170, i16 204, i16 240, i8 -40)":     "i16 216",
		"i32 @G.firstbitHi(i32 1)":                              "i32 31",
		"i32 @G.firstbitLo(i32 0)":                              "i32 -1",
		"i32 @G.firstbitShi(i32 -2)":                            "i32 31",
		"i32 @G.firstbitShi(i32 -1)":                            "i32 -1",
		"half @G.add.rtz.f16(half 2050.0, half 1.0)":            "half 0xH6801",
		"half @G.add.rtz.f16(half 1.0, half -1.0)":              "half 0xH0000",
		"half @G.mul.rtz.f16(half 65504.0, half 2.0)":           "half 0xH7BFF",
		"half @G.mul.rtz.f16(half 0.0, half -1.0)":              "half 0xH8000",
		"half @G.ftof.rtp.f16.f32(float 0x36A0000000000000)":    "half 0xH0001",
		"half @G.ftof.rtn.f16.f32(float 65536.0)":               "half 0xH7BFF",
		"half @G.ftof.rte.f16.f32(float 65536.0)":               "half 0xH7C00",
		"float @G.f32tof16.rtz(float 2.0)":                      "float 0x3780000000000000",
		"float @G.ROUNDNE(float 2.5)":                           "float 2.000000e+00",
		"float @G.fsat.f32(float 0x7FF8000000000000)":           "float 0.000000e+00",
		"float @G.fsat.f32(float 1.5)":                          "float 1.000000e+00",
		"i32 @G.bfi(i32 1, i32 1)":                              unfolded,
	} {
		if got := foldCall(t, call); got != want {
			t.Errorf("%s gives %s, want %s", call, got, want)
		}
	}
}
