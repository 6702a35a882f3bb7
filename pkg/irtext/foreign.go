package irtext

import (
	"regexp"
	"strings"
)

// binaryFormat explains a file whose magic number shows that it is not text, or returns "".
func binaryFormat(source string) string {
	switch source[:min(4, len(source))] {
	case "BC\xC0\xDE", "\xDE\xC0\x17\x0B":
		return "this is LLVM bitcode, not textual IR; convert it with: llvm-dis FILE -o FILE.ll"
	case "\x03\x02\x23\x07", "\x07\x23\x02\x03":
		return "this is SPIR-V, not textual LLVM IR; convert it with: llvm-spirv -r FILE -o - | llvm-dis -o FILE.ll"
	}
	return ""
}

const startOfC = `^\s*(//|/\*|#\s*(include|define|pragma|if)|` +
	`(__kernel|kernel|__global__|__attribute__|__constant|void|int|unsigned|char|float|double|` +
	`static|inline|const|typedef|struct|extern|template|namespace)\b)`

// sourceFormat explains a text that failed to parse because it is not IR at all, or returns "".
func sourceFormat(source string) string {
	switch {
	case strings.HasPrefix(source, "; SPIR-V"):
		return "this is SPIR-V assembly, not LLVM IR; convert it with: " +
			"spirv-as FILE -o k.spv && llvm-spirv -r k.spv -o - | llvm-dis -o FILE.ll"
	case !regexp.MustCompile(startOfC).MatchString(source) || strings.Contains(source, "\ndefine "):
		return ""
	case strings.Contains(source, "kernel"):
		return "this is OpenCL C source, not LLVM IR; compile it with: " +
			"clang -target spir64 -cl-std=CL2.0 -O2 -S -emit-llvm FILE -o FILE.ll"
	}
	return "this is C source, not LLVM IR; compile it with: clang -O2 -S -emit-llvm FILE -o FILE.ll"
}

// StartsLikeIR reports whether the first bytes of a file are those of LLVM IR, as text or as bitcode.
func StartsLikeIR(start string) (found bool) {
	text, err := decode("", start)
	if err != nil {
		return binaryFormat(start) != ""
	}
	attempt(func() {
		l := &lexer{source: text}
		l.next()
		first := l.token
		l.next()
		found = first.kind == tWord && opensItem(first.text, l) || first.kind != tWord && l.kind == '='
	})
	return found
}
