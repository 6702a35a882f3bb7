package irtext_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/unicode"

	"github.com/llopt/llopt/internal/generate"
	"github.com/llopt/llopt/internal/testenv"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/verify"
)

// samples returns the files of testdata that match, by name.
func samples(t testing.TB, pattern string) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	texts := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if len(text) == 0 {
			t.Fatalf("%s has no text: %v", path, err)
		}
		texts[filepath.Base(path)] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	if len(texts) == 0 {
		t.Fatalf("no sample matches %s", pattern)
	}
	return texts
}

func reprint(t *testing.T, source string) string {
	t.Helper()
	m, err := irtext.Parse("input", source)
	if err == nil {
		err = verify.Module(m, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return irtext.String(m)
}

func requireSame(t *testing.T, want, got string) {
	t.Helper()
	if want != got {
		t.Error(udiff.Unified("want", "got", want, got))
	}
}

func TestWhatLLVMPrintedComesBackUnchanged(t *testing.T) {
	for name, source := range samples(t, "canonical/*.ll") {
		t.Run(name, func(t *testing.T) { requireSame(t, source, reprint(t, source)) })
	}
}

func TestLLVMSeesTheSameModule(t *testing.T) {
	for name, source := range samples(t, "syntax/*.ll") {
		t.Run(name, func(t *testing.T) {
			requireSame(t, testenv.Run(t, source, "opt-22", "-S"), testenv.Run(t, reprint(t, source), "opt-22", "-S"))
		})
	}
}

func TestBothReadersAgree(t *testing.T) {
	sources := samples(t, "canonical/llvm14.ll")
	for _, name := range []string{"cmpxchg-success-flag-type.ll", "float-constant-spellings.ll"} {
		sources[name] = samples(t, "syntax/"+name)[name]
	}
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			file, err := irtext.ReadWithLLIR(name, source)
			if err != nil {
				t.Fatal(err)
			}
			// llir keeps neither comments nor the order of named metadata, so let LLVM put both in one form.
			canonical := func(text string) string { return testenv.Run(t, text, "opt-14", "-S") }
			requireSame(t, canonical(reprint(t, source)), canonical(irtext.String(file.Module)))
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := samples(t, "canonical/llvm22.ll")["llvm22.ll"]
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "byte order mark": "\uFEFF" + clean, "UTF-16": utf16,
		"tabs": strings.ReplaceAll(clean, "\n  ", "\n\t"), "no final newline": strings.TrimSpace(clean),
		"CR": strings.ReplaceAll(clean, "\n", "\r"), "trailing spaces": strings.ReplaceAll(clean, "\n", "  \n"),
	} {
		t.Run(name, func(t *testing.T) { requireSame(t, clean, reprint(t, saved)) })
	}
}

func TestErrorsNameThePlaceAndCause(t *testing.T) {
	body := func(lines string) string { return "define i32 @f(i32 %x) {\n" + lines + "\n}\n" }
	for _, c := range []struct{ source, want string }{
		{body("  ret i32 %y"), "k.ll:2:11: error: %y is not defined\n  ret i32 %y\n          ^"},
		{body("  ret i64 %x"), "k.ll:2:11: error: %x has type i32, not i64"},
		{body("  %y = add i32 %x 1"), "k.ll:2:19: error: expected ','"},
		{body("  %x = add i32 1, 1\n  ret i32 %x"), "k.ll:2:3: error: %x is defined twice"},
		{body("  %y = frob i32 %x"), "k.ll:2:8: error: expected an instruction"},
		{body("  ret i32 0, !dbg !7"), "k.ll:2:19: error: !7 is not defined"},
		{"define void @f() {\n  ret", "but the file ends here"},
		{`@s = constant [1 x i8] c"a`, "k.ll:1:25: error: this string is not closed"},
		{body("  ret\u00a0i32 0"), `k.ll:2:6: error: unexpected character "\u00a0"`},
		{"BC\xC0\xDE", "bitcode, not textual IR; convert it with: llvm-dis"},
		{"\x03\x02\x23\x07", "this is SPIR-V"},
		{"kernel void k(global int *p) { *p = 0; }", "this is OpenCL C source"},
		{"#include <stdio.h>\nint main() {}", "this is C source"},
		{"@g = external global " + strings.Repeat("[1 x ", 1001) + "i8" + strings.Repeat("]", 1001),
			"nesting is deeper than 1000"},
		{"!0 = " + strings.Repeat("!{", 100_000), "nesting is deeper than 1000"},
	} {
		_, err := irtext.Parse("k.ll", c.source)
		if located, ok := errors.AsType[*irtext.Error](err); !ok || !strings.Contains(located.Error(), c.want) {
			t.Errorf("%.60q gives\n%v\nwant %s", c.source, err, c.want)
		}
	}
}

func TestLLIRPanicsBecomeErrors(t *testing.T) {
	for _, source := range []string{"@g = global bfloat 0xR3F80", "@g = global ptr null",
		"@g = global i8" + strings.Repeat("*", 5000)} {
		if _, err := irtext.ReadWithLLIR("k.ll", source); err == nil || !strings.HasPrefix(err.Error(), "k.ll:") {
			t.Errorf("%.40q gives %v", source, err)
		}
	}
}

func TestHugeDeclaredSizesCostNothing(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	text := reprint(t, `@g = global [4000000000 x i8] zeroinitializer
define i32 @f(i32 %4000000000) {
  ret i32 %4000000000, !x !4000000000
}
!4000000000 = !{}`)
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 8<<20 || !strings.Contains(text, "[4000000000 x i8] zeroinitializer") {
		t.Errorf("%d bytes were allocated for\n%s", after.TotalAlloc-before.TotalAlloc, text)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestWriteReportsFailure(t *testing.T) {
	m, err := irtext.Parse("input", generate.Kernel(1))
	if err == nil {
		err = irtext.Write(fullDisk{}, m, 4)
	}
	if !errors.Is(err, os.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

// FuzzRead holds that any text is refused with a located error, or else verifies without a panic and
// survives a round trip.
func FuzzRead(f *testing.F) {
	for _, source := range samples(f, "*/*.ll") {
		f.Add(source)
	}
	f.Add(generate.Kernel(0))
	f.Fuzz(func(t *testing.T, source string) {
		m, err := irtext.Parse("input", source)
		if _, located := errors.AsType[*irtext.Error](err); err != nil && !located {
			t.Fatalf("an error of type %T", err)
		}
		if err == nil && verify.Module(m, 1) == nil {
			text := irtext.String(m)
			requireSame(t, text, reprint(t, text))
		}
	})
}
