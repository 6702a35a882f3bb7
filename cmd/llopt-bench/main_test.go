package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const asCompiler = "LLOPT_BENCH_TEST_COMPILER"

// TestMain lets the test binary stand in for both programs. It refuses bad.ll.
func TestMain(m *testing.M) {
	if os.Getenv(asCompiler) == "" {
		os.Exit(m.Run())
	}
	if strings.Contains(strings.Join(os.Args, " "), "bad.ll") {
		_, _ = os.Stderr.WriteString("expected a type")
		os.Exit(1)
	}
}

func runOn(t *testing.T, files ...string) (string, error) {
	t.Helper()
	t.Setenv(asCompiler, "yes")
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	folder := t.TempDir()
	for _, name := range files {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var table strings.Builder
	err := (&bench{llopt: os.Args[0], opt: os.Args[0], rounds: 1}).run(&table, folder)
	return table.String(), err
}

func TestTable(t *testing.T) {
	table, err := runOn(t, "a.ll", "b.ll", "notes.txt")
	const figures = `(( +[\d.]+ s){2} +\d+ MB){2}( +\S+x){2}\n`
	const rows = ` .* speed-up *\n +wall +processor .*\n  a.ll` + figures + `  b.ll` + figures + `  all` + figures
	if err != nil || !regexp.MustCompile(`^verify`+rows+`default`+rows+`O2`+rows+`$`).MatchString(table) {
		t.Errorf("error %v, table:\n%s", err, table)
	}
}

func TestErrors(t *testing.T) {
	for file, want := range map[string]string{"notes.txt": "has no .ll files",
		"bad.ll": "bad.ll: exit status 1\nexpected a type"} {
		if _, err := runOn(t, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", file, err, want)
		}
	}
}
