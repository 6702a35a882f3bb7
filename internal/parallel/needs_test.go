package parallel_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/llopt/llopt/internal/parallel"
)

func TestEachJobRunsOnceAfterItsNeeds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		needs := make([][]int, random.IntN(40))
		for i := 1; i < len(needs); i++ {
			for range random.IntN(4) { // a need may be listed twice
				needs[i] = append(needs[i], random.IntN(i))
			}
		}
		limit := 1 + random.IntN(6)
		runs := make([]atomic.Int32, len(needs))
		isBusy := make([]atomic.Bool, limit)
		parallel.AfterNeeds(limit, len(needs), func(i int) []int { return needs[i] }, func(worker, i int) {
			wasBusy := isBusy[worker].Swap(true)
			if wasBusy {
				t.Errorf("worker %d has two jobs at once", worker)
			}
			if slices.ContainsFunc(needs[i], func(need int) bool { return runs[need].Load() == 0 }) {
				t.Errorf("job %d started before all of %v were done", i, needs[i])
			}
			runtime.Gosched()
			runs[i].Add(1)
			isBusy[worker].Store(false)
		})
		for i := range runs {
			if count := runs[i].Load(); count != 1 {
				t.Fatalf("job %d of %v ran %d times", i, needs, count)
			}
		}
	}
}

// Jobs 1 and 2 wait for each other, so they finish only if they run side by side.
func TestIndependentJobsOverlap(t *testing.T) {
	needs := [][]int{nil, {0}, {0}, {1, 2}}
	var meeting sync.WaitGroup
	meeting.Add(2)
	var met atomic.Int32
	parallel.AfterNeeds(2, len(needs), func(i int) []int { return needs[i] }, func(_, i int) {
		if i == 1 || i == 2 {
			meeting.Done()
			meeting.Wait()
			met.Add(1)
		} else if i == 3 && met.Load() != 2 {
			t.Error("the last job started before the two had met")
		}
	})
}
