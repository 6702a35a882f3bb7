package target

import (
	"regexp"
	"strings"
)

const (
	spirVectors  = "-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
	spir32Layout = "e-p:32:32-i64:64" + spirVectors
	spir64Layout = "e-i64:64" + spirVectors
	usualLayout  = "e-i64:64-i128:128"
)

// triples is searched in order. The layouts are those that opt-22 gives a module that
// has none, without the parts that do not bear on sizes, alignments or spaces. A layout
// is empty where the triple does not settle it.
var triples = []struct {
	pattern string // matches the start
	family  Family
	layout  string
}{
	{`spirv64[^-]*-amd-amdhsa`, AMDSPIRV, spir64Layout},
	{`spirv(\d\.\d)?(-|$)|spirv.*vulkan`, Vulkan, spir64Layout},
	{`spir64|spirv64`, SPIR, spir64Layout},
	{`spir`, SPIR, spir32Layout},
	{`igil|genx`, Intel, ""},
	{`amdgcn`, AMD, "e-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32" +
		"-i64:64" + spirVectors + "-A5-ni:7:8:9"},
	{`r600`, R600, spir32Layout + "-A5"},
	{`nvptx64`, NVIDIA, "e-p6:32:32-i64:64-i128:128-i256:256"},
	{`nvptx`, NVIDIA, "e-p:32:32-i64:64-i128:128-i256:256"},
	{`dxil`, DXIL, "e-p:32:32-i1:32-i64:64-v48:16:16-v96:32:32-v192:64:64"},
	{`wasm32.*emscripten`, Wasm, "e-p:32:32-f128:64" + wasmLayout},
	{`wasm64.*emscripten`, Wasm, "e-f128:64" + wasmLayout},
	{`wasm32`, Wasm, "e-p:32:32" + wasmLayout},
	{`wasm64`, Wasm, "e" + wasmLayout},
	{`(x86_64|aarch64|arm64).*(x32|ilp32|_32|nacl|-ps3)`, CPU, ""},
	{`(x86_64h?|amd64)(-|$)`, CPU, usualLayout + mixedPointers + "-n8:16:32:64"},
	{`(aarch64|arm64e?)(-|$)`, CPU, usualLayout + mixedPointers + "-n32:64"},
	{`(riscv64|loongarch64|powerpc64le|ppc64le)(-|$)`, CPU, usualLayout + "-n32:64"},
	{`riscv32(-|$)`, CPU, "e-p:32:32-i64:64-n32"},
	{`s390x`, CPU, "E-i64:64-f128:64-v128:64-n32:64"},
	{`i[3-6]86-.*linux`, CPU, "e-p:32:32-i128:128-f64:32-f80:32" + mixedPointers + "-n8:16:32"},
	{`(arm|thumb)(v[^-]*[^b-])?-.*eabi`, CPU, "e-p:32:32-i64:64-v128:64-n32"},
	{`i[3-6]86|arm|thumb|aarch64|riscv|loongarch|powerpc|ppc|mips|sparc`, CPU, ""},
}

const (
	wasmLayout    = "-p10:8:8-p20:8:8-i64:64-i128:128-ni:1:10:20"
	mixedPointers = "-p270:32:32-p271:32:32-p272:64:64"
)

// lookUpTriple compiles only the patterns that it tries, which spares each start of the command the rest.
func lookUpTriple(triple string) (_ Family, layout string) {
	if namesNoTarget(triple) {
		return UnknownFamily, ""
	}
	for _, entry := range triples {
		if regexp.MustCompile("^(?:" + entry.pattern + ")").MatchString(triple) {
			return entry.family, entry.layout
		}
	}
	return UnknownFamily, ""
}

// namesNoTarget is true of no triple, and of the "unknown-unknown-unknown" that some front ends write.
func namesNoTarget(triple string) bool { return triple == "" || strings.HasPrefix(triple, "unknown") }
