//go:build unix

package main

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// longestCommand is within what every Unix allows for a command and its environment.
const longestCommand = 100 << 10

var fatalSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE}

// become replaces this process with a command. It returns only if that cannot start.
func become(command []string) error {
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	return syscall.Exec(path, command, os.Environ())
}

// dieOf ends the process by a signal, so that make and the shell see why it ended.
func dieOf(s os.Signal) {
	number := s.(syscall.Signal)
	signal.Reset(s)
	if number != syscall.SIGPIPE && syscall.Kill(os.Getpid(), number) == nil { // Go ignores a SIGPIPE that is sent
		time.Sleep(time.Second) // another thread may be the one to take it
	}
	os.Exit(128 + int(number))
}
