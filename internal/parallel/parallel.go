// Package parallel spreads independent jobs over the processors.
package parallel

import (
	"runtime"
	"slices"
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

// LargestFirst is For, but starts with the jobs that are a good part of the whole,
// so that no goroutine is left alone with one at the end.
func LargestFirst(limit, n int, size func(i int) int, job func(worker, i int)) {
	workers := Workers(limit, n)
	if workers == 1 {
		For(1, n, job)
		return
	}
	sizes := make([]int, n)
	total := 0
	for i := range sizes {
		sizes[i] = size(i)
		total += sizes[i]
	}
	const sharesPerWorker = 16
	var large []int
	threshold := total / (workers * sharesPerWorker)
	for i := range sizes {
		if sizes[i] > threshold {
			large = append(large, i)
		}
	}
	slices.SortFunc(large, func(a, b int) int { return sizes[b] - sizes[a] })
	For(workers, len(large)+n, func(worker, i int) {
		if i < len(large) {
			job(worker, large[i])
		} else {
			i -= len(large)
			if sizes[i] <= threshold {
				job(worker, i)
			}
		}
	})
}

// InOrder runs jobs as For does, and delivers their results one at a time, each
// as soon as those before it are delivered. No job waits for its turn.
func InOrder[Result any](limit, n int, job func(i int) Result, deliver func(Result)) {
	var (
		mutex   sync.Mutex
		waiting = map[int]Result{}
		next    int
	)
	For(limit, n, func(_, i int) {
		result := job(i)
		mutex.Lock()
		waiting[i] = result
		for ready := i == next; ready; result, ready = waiting[next] {
			mutex.Unlock()
			deliver(result)
			mutex.Lock()
			delete(waiting, next)
			next++
		}
		mutex.Unlock()
	})
}
