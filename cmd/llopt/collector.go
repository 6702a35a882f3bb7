package main

import (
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
		heapPerByte  = 11
		smallestHeap = 4 << 20 // which the runtime scales by the percentage, as it does the live heap
		laterPercent = 60
	)
	heap := int64(inputSize)*heapPerByte + 8*smallestHeap
	if inputSize > smallestHeap/8 {
		preferHugePages(min(heap, 1<<30))
		runtime.GC()
	}
	debug.SetGCPercent(int(100*heap/int64(max(inputSize, smallestHeap)) - 100))
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
}
