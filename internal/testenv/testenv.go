// Package testenv runs the outside programs that some tests need.
package testenv

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Run gives a program some input and returns its output. It skips the test if
// the program is not installed, and fails it if the program does.
func Run(t testing.TB, input, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
	var messages strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin = strings.NewReader(input)
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, messages.String())
	}
	return string(output)
}

// Status is the script command "status N COMMAND...", which runs a command that must exit with N.
func Status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if failure, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		got = failure.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("the exit status is %d", got)
	}
}
