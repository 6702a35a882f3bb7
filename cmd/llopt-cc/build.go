package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/llopt/llopt/internal/shell"
)

// build runs the jobs of a plan, and returns the status of the first that fails.
// As clang does, it then goes on only with sources that are compiled by themselves.
func (r *runner) build(p *plan) (status int) {
	r.verbose = p.isVerbose()
	remarks := p.remarks
	if !r.verbose {
		remarks = p.diagnostics("warning|remark|note")
	}
	for _, line := range remarks {
		fmt.Fprintln(os.Stderr, line)
	}
	missing := map[string]bool{}
	for _, j := range p.jobs {
		if status != 0 && (!j.isClang() || j.isOffloading() || missing[j.input()]) {
			missing[j.output()] = true
			continue
		}
		run := r.runJob
		if p.needsLLOpt(j) {
			run = r.runWithLLOpt
		}
		err := run(j)
		if err == nil {
			continue
		}
		missing[j.output()] = true
		removeOutput(j.output())
		failed := report(err)
		if status == 0 {
			status = failed
		}
	}
	return status
}

// removeOutput keeps a stale file from passing for the result of a job that failed.
func removeOutput(path string) {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && path != "-" {
		_ = os.Remove(path) // the build fails either way
	}
}

func (r *runner) runJob(j job) error { return r.run(j, os.Stdin) }

// runWithLLOpt runs a device job in two halves, with llopt between them.
func (r *runner) runWithLLOpt(j job) error {
	before := filepath.Join(r.scratch, j.unit()+".ll")
	after := filepath.Join(r.scratch, j.unit()+".llopt.ll")
	if err := r.runJob(j.frontEnd(before)); err != nil {
		return err
	}
	llopt, err := lloptCommand(j, before)
	if err != nil {
		return err
	}
	if err := r.run(slices.Concat(llopt, job{before, "-o", after}), nil); err != nil {
		return &lloptFailure{cause: err, unit: j.unit(), frontEnd: j.frontEnd("-"), llopt: llopt}
	}
	optimized, err := os.Open(after)
	if err != nil {
		return fmt.Errorf("llopt wrote no IR; see LLOPT_FLAGS: %w", err)
	}
	defer optimized.Close()
	return r.run(j.backEnd(), optimized)
}

// lloptCommand returns the program and flags for the IR of a device job.
func lloptCommand(j job, ir string) (job, error) {
	llopt := job{os.Getenv("LLOPT")}
	if llopt[0] == "" {
		self, err := os.Executable()
		if err != nil {
			return nil, err
		}
		llopt = job{self, asLLOpt}
	}
	if j.isFinalCode() {
		text, err := os.ReadFile(ir)
		if err != nil {
			return nil, err
		}
		// Code without a kernel can only be meant as a library.
		if regexp.MustCompile(`_kernel void @|!"kernel"`).Match(text) {
			llopt = append(llopt, "-whole-program")
		}
	}
	for flag := range strings.FieldsSeq(os.Getenv("LLOPT_FLAGS")) {
		llopt = append(llopt, strings.ReplaceAll(flag, "{}", j.unit()))
	}
	return llopt, nil
}

// lloptFailure says how to repeat a run of llopt that failed, without any temporary file.
type lloptFailure struct {
	cause           error
	unit            string
	frontEnd, llopt job
}

func (f *lloptFailure) Error() string {
	return fmt.Sprintf("llopt failed on %s (%v); to repeat it, run:\n%s | %s",
		f.unit, errors.Unwrap(f.cause), shell.Join(f.frontEnd...), shell.Join(f.llopt...))
}

func (f *lloptFailure) Unwrap() error { return f.cause }

// report prints an error, unless the program that failed has, and returns the exit status for it.
func report(err error) int {
	if err == nil {
		return 0
	}
	if !errors.Is(err, errDiagnosed) {
		fmt.Fprintln(os.Stderr, "llopt-cc: error:", err)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode()
	}
	return 1
}
