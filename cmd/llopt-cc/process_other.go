//go:build !unix

package main

import (
	"errors"
	"os"
	"os/exec"
)

// longestCommand is within what Windows allows, with room for quotes.
const longestCommand = 24 << 10

var fatalSignals = []os.Signal{os.Interrupt}

// become runs a command, and ends this process with its status. It returns only if that cannot start, or succeeds.
func become(command []string) error {
	program := exec.Command(command[0], command[1:]...)
	program.Stdin = os.Stdin
	program.Stdout = os.Stdout
	program.Stderr = os.Stderr
	err := program.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	}
	return err
}

// dieOf ends the process as an interrupt does.
func dieOf(os.Signal) { os.Exit(130) }
