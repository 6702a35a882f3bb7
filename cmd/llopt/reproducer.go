package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// saveReproducer keeps the input of a failed job, with a script that runs it again.
func (j *job) saveReproducer(failure string) {
	files := map[string]string{"input.ll": j.source, "failure.txt": failure}
	args := []string{"-passes='" + j.pipeline + "'", "-verify-each"}
	if j.checkAgainst != "" {
		files["before.ll"] = j.original
		args = []string{"-check-against=before.ll"}
	}
	line := strings.Join(slices.Concat([]string{"llopt"}, args, j.modeFlags(), []string{"-disable-output", "input.ll"}), " ")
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
	fmt.Fprintf(j.log, "llopt: to reproduce this, run: sh %s\n", filepath.Join(folder, "reproduce.sh"))
}

// modeFlags returns the flags, other than -passes, that bear on what the passes do.
func (j *job) modeFlags() (flags []string) {
	o := &j.options
	for flag, given := range map[string]bool{
		"-platform=" + string(o.Platform): o.Platform != "", "-relaxed": o.Relaxed, "-whole-program": o.WholeProgram,
		"-remove-red-blockreads": o.RemoveRedundantBlockReads, "-override-enable-simplify-gep": o.SimplifyGEP,
		"-check": o.Check, "-parser=llir": o.UseLLIRParser,
	} {
		if given {
			flags = append(flags, flag)
		}
	}
	for key := range o.Regkeys {
		if key.IsKnown() {
			flags = append(flags, fmt.Sprintf("-regkey=%s=%d", key, o.Regkeys[key]))
		}
	}
	if o.BisectLimit != nil {
		flags = append(flags, fmt.Sprintf("-opt-bisect-limit=%d", *o.BisectLimit))
	}
	slices.Sort(flags)
	return flags
}
