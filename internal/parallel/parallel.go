// Package parallel spreads independent jobs over the processors.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers returns how many goroutines For uses for n jobs, given a limit that
// is the number of processors when it is not positive.
func Workers(limit, n int) int {
	if limit <= 0 {
		limit = runtime.GOMAXPROCS(0)
	}
	return max(min(limit, n), 1)
}

// For calls job(worker, i) for each i below n and waits for all of them. No two
// calls with the same worker overlap, so a worker may own scratch space. A panic
// in a job is raised again in the caller, where it can be recovered.
func For(limit, n int, job func(worker, i int)) {
	var (
		next     atomic.Int64
		group    sync.WaitGroup
		once     sync.Once
		panicked func()
	)
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			job(worker, i)
		}
	}
	for worker := 1; worker < Workers(limit, n); worker++ {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					once.Do(func() { panicked = func() { panic(cause) } })
				}
			}()
			work(worker)
		})
	}
	defer func() {
		next.Store(int64(n))
		group.Wait()
		if panicked != nil {
			panicked()
		}
	}()
	work(0)
}
