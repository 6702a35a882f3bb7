package shell_test

import (
	"strings"
	"testing"

	"github.com/llopt/llopt/internal/shell"
	"github.com/llopt/llopt/internal/testenv"
)

func TestTheShellReadsTheSameWords(t *testing.T) {
	words := []string{"-passes=a,b", "", "it's", "a b", "default<O2>", "$HOME", "`id`", `\"`, "two\nlines", "*", "~", "é"}
	got := testenv.Run(t, "", "sh", "-c", `printf '%s|' `+shell.Join(words...))
	if want := strings.Join(words, "|") + "|"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
