package command

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector puts off the first collection until the heap is as large as a
// run on an input of this size should need: until then nearly all of it is
// alive, so marking would be wasted. The user's own settings win.
func tuneCollector(inputSize int) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const (
		baseHeap       = 44 << 20
		heapPerByte    = 5
		worthHugePages = 512 << 10 // of input
		laterPercent   = 60
	)
	heap := baseHeap + int64(inputSize)*heapPerByte
	debug.SetGCPercent(-1)
	if inputSize > worthHugePages {
		preferHugePages(min(heap, 1<<30))
		runtime.GC()
	}
	debug.SetMemoryLimit(heap)
	runtime.AddCleanup(new([64]byte), func(percent int) { // which runs after that first collection
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, laterPercent)
}
