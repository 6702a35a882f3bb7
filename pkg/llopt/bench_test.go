package llopt_test

import (
	"flag"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/llir/llvm/asm"

	"github.com/llopt/llopt/internal/generate"
	"github.com/llopt/llopt/pkg/edit"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/target"
	"github.com/llopt/llopt/pkg/verify"
)

var benchInput = flag.String("input", "", "run the benchmarks on this .ll file, not on generated kernels")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// manyKernels returns one module with so many generated kernels.
func manyKernels(n int) string {
	var text strings.Builder
	for seed := range n {
		head, bodies, _ := strings.Cut(generate.Kernel(uint64(seed)), "define ")
		if seed == 0 {
			text.WriteString(head)
		}
		suffix := strconv.Itoa(seed) + "("
		text.WriteString(strings.NewReplacer("@helper(", "@helper"+suffix, "@kernel(",
			"@kernel"+suffix).Replace("define " + bodies))
	}
	return text.String()
}

func benchSource(b *testing.B) string {
	b.Helper()
	source := manyKernels(500)
	if *benchInput != "" {
		source = string(must(os.ReadFile(*benchInput)))
	}
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	return source
}

func BenchmarkRead(b *testing.B) {
	source := benchSource(b)
	for b.Loop() {
		must(irtext.Parse("input", source))
	}
}

func BenchmarkVerify(b *testing.B) {
	m := must(irtext.Parse("input", benchSource(b)))
	for b.Loop() {
		must(0, verify.Module(m, 0))
	}
}

func BenchmarkWrite(b *testing.B) {
	m := must(irtext.Parse("input", benchSource(b)))
	for b.Loop() {
		must(0, irtext.Write(io.Discard, m, 0))
	}
}

func BenchmarkDriver(b *testing.B) {
	source := benchSource(b)
	pipeline := must(new(llopt.Options).Pipeline())
	for b.Loop() {
		b.StopTimer()
		m := must(irtext.Parse("input", source))
		b.StartTimer()
		must(new(pass.Driver).Run(b.Context(), edit.Open(m, must(target.Of(m, "")), 0), pipeline))
	}
}

func BenchmarkOptimize(b *testing.B) {
	source := benchSource(b)
	for b.Loop() {
		must(0, must(llopt.Optimize(b.Context(), "input", source, llopt.Options{})).Write(io.Discard))
	}
}

// BenchmarkModuleFromLLIR measures what OptimizeModule adds to the passes, on input that llir's parser can read.
func BenchmarkModuleFromLLIR(b *testing.B) {
	if *benchInput == "" {
		b.Skip("it needs an -input in the syntax of LLVM 14")
	}
	m := must(asm.ParseString("input", benchSource(b)))
	for b.Loop() {
		must(llopt.OptimizeModule(b.Context(), m, llopt.Options{Passes: []string{"verify"}}))
	}
}
