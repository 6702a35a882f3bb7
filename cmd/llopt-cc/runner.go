package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/llopt/llopt/internal/shell"
)

// runner runs programs one at a time. It owns every temporary file, and a signal leaves none behind.
type runner struct {
	scratch string
	signals chan os.Signal
	verbose bool
}

func newRunner() (*runner, error) {
	r := &runner{signals: make(chan os.Signal, 1)}
	for _, s := range fatalSignals {
		if !signal.Ignored(s) {
			signal.Notify(r.signals, s)
		}
	}
	var err error
	r.scratch, err = os.MkdirTemp("", "llopt-cc-")
	return r, err
}

// close removes the temporary files. If a signal has come, it then ends the process.
func (r *runner) close() {
	_ = os.RemoveAll(r.scratch) // the build has its result either way
	signal.Stop(r.signals)
	select {
	case s := <-r.signals:
		dieOf(s)
	default:
	}
}

// wait runs a program to its end. A signal is passed on to it, and then ends this process too.
func (r *runner) wait(program *exec.Cmd) error {
	if err := program.Start(); err != nil {
		return err
	}
	var err error
	done := make(chan struct{})
	go func() {
		err = program.Wait()
		close(done)
	}()
	select {
	case <-done:
		return err
	case s := <-r.signals:
		if program.Process.Signal(s) != nil {
			_ = program.Process.Kill() // it may have ended already
		}
		<-done
		r.close()
		dieOf(s)
		panic("unreachable")
	}
}

// errDiagnosed is the failure of a compiler that has printed its errors.
var errDiagnosed = errors.New("the source has errors")

// run runs a job with this process's output and error streams.
func (r *runner) run(j job, input io.Reader) error {
	if r.verbose {
		fmt.Fprintln(os.Stderr, "", shell.Join(j...))
	}
	args, err := r.shorten(j[1:])
	if err != nil {
		return err
	}
	program := exec.Command(j[0], args...)
	program.Stdin = input
	program.Stdout = os.Stdout
	program.Stderr = os.Stderr
	switch err := r.wait(program); {
	case err == nil:
		return nil
	case j.isClang() && program.ProcessState.ExitCode() == 1:
		return errDiagnosed
	default:
		return fmt.Errorf("%s failed: %w", filepath.Base(j[0]), err)
	}
}

// shorten moves arguments that may be too long for the system into a response file, as clang's driver does.
func (r *runner) shorten(args []string) ([]string, error) {
	if len(strings.Join(args, " ")) < longestCommand {
		return args, nil
	}
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, arg := range args[1:] { // the first, such as -cc1, selects the tool
		text.WriteString(`"` + escape.Replace(arg) + "\"\n")
	}
	path := filepath.Join(r.scratch, "arguments")
	return []string{args[0], "@" + path}, os.WriteFile(path, []byte(text.String()), 0o600)
}
