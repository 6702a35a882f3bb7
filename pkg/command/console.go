package command

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

func isTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// console is standard error, with a line of progress that gives way to messages.
type console struct {
	mutex    sync.Mutex
	terminal bool
	showing  bool
	// quietUntil keeps short runs silent, and long ones from flickering.
	quietUntil time.Time
}

func newConsole() *console {
	return &console{terminal: isTerminal(), quietUntil: time.Now().Add(500 * time.Millisecond)}
}

const eraseLine = "\r\x1b[K"

func (c *console) Write(text []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.showing {
		c.showing = false
		fmt.Fprint(os.Stderr, eraseLine)
	}
	return os.Stderr.Write(text)
}

func (c *console) clear() { fmt.Fprint(c) }

func (c *console) progress(what string, done, total int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if now := time.Now(); c.terminal && now.After(c.quietUntil) {
		c.showing = true
		c.quietUntil = now.Add(100 * time.Millisecond)
		fmt.Fprintf(os.Stderr, "%sllopt: %s %d/%d", eraseLine, what, done, total)
	}
}
