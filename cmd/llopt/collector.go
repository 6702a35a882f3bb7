package main

import (
	"os"
	"runtime/debug"
)

// tuneCollector spares the garbage collector the work of marking a module that
// is nearly all alive. The user's own settings win.
func (c *command) tuneCollector(inputSize int) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(400)
}
