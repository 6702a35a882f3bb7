// Package passtest tests passes by the diffs that they make, llopt's and your own alike.
//
// A fixture is a file NAME.ll with a line that gives the command's flags:
//
//	; llopt: -passes=igc-memopt -platform=dg2
//
// Beside it, NAME.diff holds the unified diff from the input to the output, or
// is absent if nothing may change. "go test -passtest.update" writes those files.
// A comment above a function that starts "; stays:" says why that function must
// not change, which no update can override.
//
// Every change is also run through package check, unless the flags say -check=false.
package passtest

import (
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/pkg/errors"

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
	got := Diff(t, fixture.Source, fixture.Options)
	switch want, err := os.ReadFile(stem + ".diff"); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return errors.WithStack(err)
	case strings.ReplaceAll(string(want), "\r\n", "\n") == got:
		return nil
	case !*update || t.Failed():
		return errors.Errorf("%s.diff is not what the passes do; if this is right, run with -passtest.update:\n%s", stem, got)
	case got == "":
		return errors.WithStack(os.Remove(stem + ".diff"))
	}
	return errors.WithStack(os.WriteFile(stem+".diff", []byte(got), 0o666))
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
		return nil, errors.WithStack(err)
	}
	line := flagLine.FindSubmatch(source)
	if line == nil {
		return nil, errors.Errorf(`%s has no line such as "; llopt: -passes=dce"`, path)
	}
	fixture := &Fixture{Source: string(source), Options: llopt.Options{Custom: custom, Check: true}}
	flags := flag.NewFlagSet(path, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	fixture.Options.AddFlags(flags)
	if err := flags.Parse(strings.Fields(string(line[1]))); err != nil {
		return nil, errors.Wrap(err, path)
	}
	if flags.NArg() > 0 {
		return nil, errors.Errorf("%s: %q is not a flag", path, flags.Arg(0))
	}
	return fixture, nil
}

// Diff optimizes source and returns the unified diff that this makes, or "".
// Both sides are in the writer's style, so comments and spacing play no part.
// The test fails if a pass gives invalid IR or changes a function that must stay,
// or if options.Check finds a difference.
func Diff(t testing.TB, source string, options llopt.Options) string {
	t.Helper()
	input, err := irtext.Parse("input", source)
	if err != nil {
		t.Fatal(err)
	}
	options.Target.Apply(input)
	options.VerifyEach = true
	result, err := llopt.Optimize(t.Context(), "input", source, options)
	if fault := new(*pass.Fault); errors.As(err, fault) {
		t.Fatalf("%v\n%s", err, (*fault).Stack)
	} else if err != nil {
		t.Fatal(err)
	}
	for _, checked := range result.Check.Results {
		if checked.Verdict == check.Inconclusive {
			t.Logf("the check of %s is inconclusive: %s", checked.Function, checked.Reason)
		}
	}
	before := irtext.String(input)
	after := result.Text()
	for _, found := range mustStay.FindAllStringSubmatch(source, -1) {
		for _, f := range input.Funcs {
			if f.Ident() == found[2] && !strings.Contains(after, irtext.FuncString(f)) {
				t.Errorf("%s changed, but must stay:%s", f.Ident(), found[1])
			}
		}
	}
	return udiff.Unified("before", "after", before, after)
}

var mustStay = regexp.MustCompile(`(?m)^;\s*stays:(.*)\n(?:;.*\n)*define[^@]*(@[^(]+)\(`)
