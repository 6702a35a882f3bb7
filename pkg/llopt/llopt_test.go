package llopt_test

import (
	"context"
	"errors"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/llir/llvm/asm"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/llopt/llopt/internal/testenv"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
	"github.com/llopt/llopt/pkg/verify"
)

func TestSameResultOnAnyNumberOfThreads(t *testing.T) {
	source := manyKernels(60)
	everything := regexp.MustCompile("")
	results := make([]*llopt.Result, 4)
	var group sync.WaitGroup
	for n := range results {
		options := llopt.Options{
			Settings:      pass.Settings{Platform: "dg2"},
			Jobs:          1 + 3*n,
			Remarks:       everything,
			MissedRemarks: everything,
		}
		group.Go(func() { results[n] = must(llopt.Optimize(t.Context(), "input", source, options)) })
	}
	group.Wait()
	if len(results[0].Remarks) == 0 {
		t.Fatal("the pipeline did nothing")
	}
	for _, result := range results[1:] {
		if result.Text() != results[0].Text() || !reflect.DeepEqual(result.Remarks, results[0].Remarks) {
			t.Error("the output or the remarks depend on the number of threads")
		}
	}
}

func TestBisectionMakesOneRewriteMoreEachTime(t *testing.T) {
	source := manyKernels(2)
	run := func(limit int) (text string, rewrites int) {
		options := llopt.Options{BisectLimit: &limit, VerifyEach: true}
		options.Bisected = func(n int, _ pass.Remark) { rewrites = n }
		text = must(llopt.Optimize(t.Context(), "input", source, options)).Text()
		return text, rewrites
	}
	whole, total := run(1 << 30)
	plain := must(llopt.Optimize(t.Context(), "input", source, llopt.Options{})).Text()
	if whole != plain || total < 10 {
		t.Errorf("with no limit, %d rewrites give other output than a plain run", total)
	}
	if none, _ := run(0); none != irtext.String(must(irtext.Parse("input", source))) {
		t.Error("a limit of 0 changes the module")
	}
	for limit := range total {
		if _, made := run(limit); made != limit {
			t.Errorf("a limit of %d gives %d rewrites", limit, made)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := llopt.Optimize(ctx, "input", manyKernels(1), llopt.Options{Check: true})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLLIRCanPrintItsModuleAfterwards(t *testing.T) {
	source := string(must(os.ReadFile("../../fixtures/pipeline/particles-llvm14.ll")))
	for _, settings := range []pass.Settings{{}, {Platform: "dg2", Relaxed: true, WholeProgram: true}} {
		m := must(asm.ParseString("input", source))
		options := llopt.Options{Settings: settings}
		must(llopt.OptimizeModule(t.Context(), m, options))
		canonical := func(text string) string { return testenv.Run(t, text, "opt-14", "-S") }
		if canonical(m.String()) != canonical(must(llopt.Optimize(t.Context(), "input", source, options)).Text()) {
			t.Errorf("with %+v, llir prints another module:\n%s", settings, m)
		}
	}
}

func TestBadInputIsData(t *testing.T) {
	m := ir.NewModule()
	m.NewFunc("f", types.Void).NewBlock("").NewRet(constant.True)
	if _, err := llopt.OptimizeModule(t.Context(), m, llopt.Options{}); !errors.As(err, new(*verify.Error)) {
		t.Errorf("a bad module gives %v", err)
	}
	for source, line := range map[string]int{"define void @f() {\n\n  ret i1 true\n}": 3, "\ntarget datalayout = \"p:3\"": 2} {
		_, err := llopt.Optimize(t.Context(), "k.ll", source, llopt.Options{})
		if !strings.HasPrefix(err.Error(), "k.ll:"+strconv.Itoa(line)+":") {
			t.Errorf("%q gives %v, want line %d", source, err, line)
		}
	}
}
