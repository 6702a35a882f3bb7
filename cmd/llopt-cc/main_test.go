package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/llopt/llopt/internal/testenv"
	"github.com/llopt/llopt/pkg/command"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"llopt-cc": main, "llopt": func() { command.Main() }})
}

// TestScripts runs each script in a copy of examples/gpu, with LLVM 22's tools under their plain names.
func TestScripts(t *testing.T) {
	tools := strings.TrimSpace(testenv.Run(t, "", "llvm-config-22", "--bindir"))
	testenv.Run(t, "", "clang-22", "--version")
	manual, err := os.ReadFile("../../docs/builds.md")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", tools+string(filepath.ListSeparator)+env.Getenv("PATH"))
			env.Setenv("PTX", "--cuda-feature=+ptx80")
			return os.CopyFS(env.WorkDir, os.DirFS("../../examples/gpu"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": testenv.Status,
			"recipe": func(ts *testscript.TestScript, _ bool, args []string) { runRecipe(ts, string(manual), args[0]) },
			"clean":  mustBeClean,
		},
	})
}

// recipe HEADING runs the shell commands that a section of the manual shows.
func runRecipe(ts *testscript.TestScript, manual, heading string) {
	_, section, _ := strings.Cut(manual, "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1)
	if blocks == nil {
		ts.Fatalf("the manual has no recipe under %q", heading)
	}
	for _, block := range blocks {
		ts.Check(ts.Exec("bash", "-e", "-o", "pipefail", "-c", block[1]))
	}
}

// clean fails if any temporary file is left.
func mustBeClean(ts *testscript.TestScript, _ bool, _ []string) {
	left, err := os.ReadDir(ts.Getenv("TMPDIR"))
	ts.Check(err)
	if len(left) > 0 {
		ts.Fatalf("these temporary files are left: %v", left)
	}
}

func TestPlanKeepsOddWords(t *testing.T) {
	p := parsePlan("clang: warning: unused\n" + ` "clang" "-cc1" "-DA=\"b c\"" "x\\y" "\$HOME" "two` + "\nlines\"\n")
	want := job{"clang", "-cc1", `-DA="b c"`, `x\y`, "$HOME", "two\nlines"}
	if len(p.jobs) != 1 || !slices.Equal(p.jobs[0], want) {
		t.Errorf("the jobs are %q, want %q", p.jobs, want)
	}
	if got := p.diagnostics("warning"); !slices.Equal(got, []string{"clang: warning: unused"}) {
		t.Errorf("the warnings are %q", got)
	}
}

func TestALongCommandGoesThroughAResponseFile(t *testing.T) {
	testenv.Run(t, "", "clang-22", "--version")
	const definitions = 40_000 // more than any system takes as arguments
	folder := t.TempDir()
	flags := filepath.Join(folder, "flags")
	text := strings.Repeat("-DUNUSED_"+strings.Repeat("X", 60)+"\n", definitions) + `"-DTEXT=\"a b\\\\\""`
	if err := os.WriteFile(flags, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	compile := exec.CommandContext(t.Context(), "llopt-cc", "clang-22", "@"+flags,
		"--target=spir64", "-S", "-emit-llvm", "-o", "-", "-x", "cl", "-")
	compile.Stdin = strings.NewReader("constant char text[] = TEXT;")
	compile.Env = append(os.Environ(), "LLOPT_FLAGS=-time-passes")
	output, err := compile.CombinedOutput()
	if err != nil || !strings.Contains(string(output), `c"a b\\\00"`) || !strings.Contains(string(output), "timing") {
		t.Errorf("%v\n%s", err, output)
	}
}
