// Package passtest tests passes by the diffs that they make, llopt's and your own alike.
//
// A fixture is a file NAME.ll with a line that gives the command's flags:
//
//	; llopt: -passes=igc-memopt -platform=dg2
//
// Beside it, NAME.diff holds the unified diff from the input to the output, or
// is absent if nothing may change. "go test -passtest.update" writes those files.
// Unnamed values keep the numbers of the input there, so it shows only what changed.
// A comment that starts "; stays:" says why the function right below it must
// not change, which no update can override.
//
// Every change is also run through package check, unless the flags say -check=false.
package passtest

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/llir/llvm/ir"

	"github.com/llopt/llopt/internal/irdiff"
	"github.com/llopt/llopt/pkg/check"
	"github.com/llopt/llopt/pkg/irtext"
	"github.com/llopt/llopt/pkg/llopt"
	"github.com/llopt/llopt/pkg/pass"
)

var update = flag.Bool("passtest.update", false, "rewrite the expected diffs of fixtures")

// Run makes a subtest of each fixture in a folder and those below it. Fixtures
// can name the custom passes as well as llopt's.
func Run(t *testing.T, folder string, custom ...*pass.Pass) {
	t.Helper()
	found := false
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, _ fs.DirEntry, err error) error {
		stem := strings.TrimSuffix(name, filepath.Ext(name))
		switch path := filepath.Join(folder, stem); filepath.Ext(name) {
		case ".ll":
			found = true
			t.Run(stem, func(t *testing.T) {
				t.Parallel()
				if err := runFixture(t, path, custom); err != nil {
					t.Error(err)
				}
			})
		case ".diff":
			if _, err := os.Stat(path + ".ll"); err != nil {
				t.Errorf("%s.diff has no input: %v", path, err)
			}
		}
		return err
	})
	if err != nil || !found {
		t.Errorf("no fixtures were read from %s: %v", folder, err)
	}
}

func runFixture(t *testing.T, stem string, custom []*pass.Pass) error {
	t.Helper()
	fixture, err := Load(stem+".ll", custom...)
	if err != nil {
		return err
	}
	c := optimize(t, fixture.Source, fixture.Options)
	got := c.diff(c.renumbered)
	stored, err := os.ReadFile(stem + ".diff")
	want := strings.ReplaceAll(string(stored), "\r\n", "\n")
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case want == got || want == c.diff(c.after): // the plain diff says the same, at more length
		return nil
	case !*update || t.Failed():
		return fmt.Errorf("%s.diff is not what the passes do; if this is right, run with -passtest.update:\n%s",
			stem, got)
	case got == "":
		return os.Remove(stem + ".diff")
	}
	return os.WriteFile(stem+".diff", []byte(got), 0o666)
}

// Fixture is the input of one test.
type Fixture struct {
	Source  string
	Options llopt.Options
}

var flagLine = regexp.MustCompile(`(?m)^\x{FEFF}?;\s*llopt:(.*)`)

// Load reads a fixture.
func Load(path string, custom ...*pass.Pass) (*Fixture, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	line := flagLine.FindSubmatch(source)
	if line == nil {
		return nil, fmt.Errorf(`%s has no line such as "; llopt: -passes=dce"`, path)
	}
	fixture := &Fixture{Source: string(source), Options: llopt.Options{Custom: custom, Check: true}}
	flags := flag.NewFlagSet(path, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	fixture.Options.AddFlags(flags)
	if err := flags.Parse(strings.Fields(string(line[1]))); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("%s: %q is not a flag", path, flags.Arg(0))
	}
	return fixture, nil
}

// Diff optimizes source and returns the unified diff that this makes, or "".
// Both sides are in the writer's style, so comments and spacing play no part.
// The test fails if a pass gives invalid IR or changes a function that must stay,
// or if options.Check finds a difference.
func Diff(t testing.TB, source string, options llopt.Options) string {
	t.Helper()
	c := optimize(t, source, options)
	return c.diff(c.renumbered)
}

// change holds the texts of a module. In renumbered, the values of after have the numbers that they had before.
type change struct{ before, after, renumbered string }

func (c change) diff(after string) string { return udiff.Unified("before", "after", c.before, after) }

func optimize(t testing.TB, source string, options llopt.Options) change {
	t.Helper()
	input, err := irtext.Parse("input", source)
	if err != nil {
		t.Fatal(err)
	}
	options.Target.Apply(input)
	options.VerifyEach = true
	result, err := llopt.Optimize(t.Context(), "input", source, options)
	if fault, ok := errors.AsType[*pass.Fault](err); ok {
		t.Fatalf("%v\n%s", err, fault.Stack)
	} else if err != nil {
		t.Fatal(err)
	}
	for _, checked := range result.Check.Results {
		if checked.Verdict == check.Inconclusive {
			t.Logf("the check of %s is inconclusive: %s", checked.Function, checked.Reason)
		}
	}
	before, after := funcTexts(input), funcTexts(result.Module)
	for _, err := range checkStays(source, before, after) {
		t.Error(err)
	}
	c := change{before: irtext.String(input), after: result.Text()}
	c.renumbered = c.after
	if !numberedType.MatchString(c.before) { // its uses would be taken for values
		for _, f := range result.Module.Funcs {
			text := after[f.Ident()]
			c.renumbered = strings.Replace(c.renumbered, text, irdiff.Renumber(before[f.Ident()], text), 1)
		}
	}
	return c
}

var numberedType = regexp.MustCompile(`(?m)^%\d+ = type `)

// funcTexts maps the name of each function, with its @, to its text.
func funcTexts(m *ir.Module) map[string]string {
	texts := map[string]string{}
	for _, f := range m.Funcs {
		texts[f.Ident()] = irtext.FuncString(f)
	}
	return texts
}
