package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/term"
)

// dryRun makes clang print its jobs and run none.
const dryRun = "-###"

// plan is what clang's driver would do.
type plan struct {
	jobs []job
	// remarks holds the other lines that the driver printed: its version and its warnings.
	remarks []string
}

// plan asks the compiler for its jobs. It returns nil for a command that is best left to the compiler:
// one with no device code, one that the driver refuses, or one that is not clang's.
func (r *runner) plan(compile []string) *plan {
	if slices.Contains(compile, dryRun) {
		return nil
	}
	firstFlag := slices.IndexFunc(compile, func(word string) bool { return strings.IndexAny(word, "-@") == 0 })
	if firstFlag < 0 {
		firstFlag = len(compile)
	}
	words := slices.Concat(compile[:firstFlag], []string{dryRun}, compile[firstFlag:])

	var output strings.Builder
	driver := exec.Command(words[0], words[1:]...)
	driver.Env = append(os.Environ(), "TMPDIR="+r.scratch, "TMP="+r.scratch)
	driver.Stderr = &output
	if r.wait(driver) != nil {
		return nil
	}
	p := parsePlan(output.String())
	if len(p.diagnostics("error")) > 0 || !slices.ContainsFunc(p.jobs, p.needsLLOpt) {
		return nil
	}
	if slices.ContainsFunc(compile, func(word string) bool { return strings.HasPrefix(word, "-MJ") }) {
		// The driver itself writes this entry of a compilation database, and not in a dry run.
		p.jobs = slices.Insert(p.jobs, 0, slices.Concat(job(compile), job{"-fdriver-only", "-w"}))
	}
	if wantsColour(compile) {
		for i, j := range p.jobs {
			if j.isClang() {
				p.jobs[i] = slices.Insert(j, 2, "-fcolor-diagnostics")
			}
		}
	}
	return p
}

// wantsColour decides what the driver would have, had it seen the terminal. The driver is not given the flag,
// since it hashes its arguments into the names of symbols.
func wantsColour(compile []string) bool {
	for _, word := range compile {
		if word == "-fno-color-diagnostics" || word == "-fno-diagnostics-color" || word == "-fdiagnostics-color=never" {
			return false
		}
	}
	return term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" && os.Getenv("NO_COLOR") == ""
}

// parsePlan reads the output of -###. A job is a line of quoted words, each after a space.
func parsePlan(text string) *plan {
	p := &plan{}
	for text != "" {
		var j job
		for strings.HasPrefix(text, ` "`) {
			var word string
			word, text = unquote(text[len(` "`):])
			j = append(j, word)
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if j != nil {
			p.jobs = append(p.jobs, j)
		} else {
			p.remarks = append(p.remarks, line)
		}
	}
	return p
}

// unquote returns the word that ends at the first unescaped quote, and the text after that.
func unquote(text string) (word, rest string) {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			return b.String(), text[i+1:]
		case text[i] == '\\' && i+1 < len(text):
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String(), ""
}

// diagnostics returns the driver's own messages of the levels that match a pattern.
func (p *plan) diagnostics(levels string) (lines []string) {
	const colour = `(\x1b\[[\d;]*m)*`
	pattern := regexp.MustCompile(`^(\S+: )?` + colour + `(` + levels + `): `)
	for _, line := range p.remarks {
		if pattern.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// isVerbose reports whether the user gave -v, which the driver hands on to its jobs.
func (p *plan) isVerbose() bool {
	return slices.ContainsFunc(p.jobs, func(j job) bool { return j.isClang() && j.has("-v") })
}

// needsLLOpt reports whether j is the last job to optimize some device code.
// Under -save-temps, and for OpenMP, an earlier one only translates the source.
func (p *plan) needsLLOpt(j job) bool {
	return j.makesDeviceCode() && !slices.ContainsFunc(p.jobs, func(later job) bool {
		return later.makesDeviceCode() && later.input() == j.output() && later.input() != "-"
	})
}
