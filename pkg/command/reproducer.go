package command

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/llopt/llopt/internal/shell"
)

// saveReproducer keeps the input of a failed job, with a script that runs it again.
func (j *job) saveReproducer(failure string) {
	files := map[string]string{"input.ll": j.source, "failure.txt": failure}
	mode := "-verify-each"
	if j.checkAgainst != "" {
		files["before.ll"] = j.original
		mode = "-check-against=before.ll"
	}
	line := shell.Join(slices.Concat([]string{program()}, j.replay, []string{mode, "-disable-output", "input.ll"})...)
	files["reproduce.sh"] = "#!/bin/sh\ncd \"$(dirname \"$0\")\" && exec " + line + "\n"

	folder, err := os.MkdirTemp("", "llopt-reproducer-")
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600)
		}
	}
	if err != nil {
		fmt.Fprintf(j.log, "llopt: warning: cannot save a reproducer: %v\n", err)
		return
	}
	fmt.Fprintf(j.log, "llopt: to reproduce this, run: %s\n", shell.Join("sh", filepath.Join(folder, "reproduce.sh")))
}

// program returns the name by which a script in another folder can run this program.
func program() string {
	name := os.Args[0]
	if absolute, err := filepath.Abs(name); err == nil && filepath.Base(name) != name {
		return absolute
	}
	return name
}
