package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/testenv"
)

func TestTheProgramRuns(t *testing.T) {
	m, err := compile(t.Context(), "testdata/collatz.go")
	if err != nil {
		t.Fatal(err)
	}
	text := m.String()
	if strings.Contains(text, "alloca") || strings.Contains(text, "@main.next") {
		t.Errorf("a variable is left in memory, or a small function out of line:\n%s", text)
	}
	for _, lli := range []string{"lli-14", "lli-22"} {
		if got := testenv.Run(t, text, lli); got != "6171\n261\n" {
			t.Errorf("under %s it prints %q", lli, got)
		}
	}
}

func TestTheRestOfGoIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.go")
	if err := os.WriteFile(path, []byte("package main\nfunc main() { println(\"text\") }"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := compile(t.Context(), path)
	if err == nil || !strings.HasSuffix(err.Error(), "a.go:2:23: this is not in the language") {
		t.Errorf("got %v", err)
	}
}
