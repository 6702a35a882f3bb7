package command

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector lets the heap grow as large as a run on an input of this size should need, and collects
// only then: before, nearly all of it is alive. If the run outlasts so many collections, the guess
// was too low, and the heap grows in proportion. The user's own settings win.
func tuneCollector(inputSize, collections int) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	const (
		baseHeap       = 44 << 20
		heapPerByte    = 5
		worthHugePages = 512 << 10 // of input
	)
	heap := baseHeap + int64(inputSize)*heapPerByte
	debug.SetGCPercent(-1)
	if inputSize > worthHugePages {
		preferHugePages(min(heap, 1<<30))
		runtime.GC()
	}
	debug.SetMemoryLimit(heap)
	liftLimitAfter(collections)
}

func liftLimitAfter(collections int) {
	if collections > 0 {
		runtime.AddCleanup(new([64]byte), liftLimitAfter, collections-1) // which runs after the next one
		return
	}
	const growthPercent = 60
	debug.SetGCPercent(growthPercent)
	debug.SetMemoryLimit(math.MaxInt64)
}
