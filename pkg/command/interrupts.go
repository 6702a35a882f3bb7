package command

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// A shield keeps interrupts from leaving a temporary file behind, until it is lowered.
type shield func() (lower func())

var interrupts = []os.Signal{os.Interrupt, syscall.SIGTERM}

// writing is held for reading while a temporary file exists.
var writing sync.RWMutex

var catchInterrupts = sync.OnceFunc(func() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, interrupts...)
	go func() {
		<-signals
		writing.Lock()
		os.Exit(statusInterrupted)
	}()
})

// holdInterrupts is the shield that makes an interrupt wait.
func holdInterrupts() (lower func()) {
	catchInterrupts()
	writing.RLock()
	return writing.RUnlock
}

// ignoreInterrupts is the shield for the last act of the process, where nothing
// is left to stop. It saves the two threads that catching a signal takes.
func ignoreInterrupts() (lower func()) {
	signal.Ignore(interrupts...)
	return func() {}
}
