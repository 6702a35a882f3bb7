package parallel_test

import (
	"slices"
	"sync/atomic"
	"testing"

	"github.com/llopt/llopt/internal/parallel"
)

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	elsewhere := make(chan struct{})
	parallel.For(2, 2, func(worker, _ int) {
		if worker == 0 {
			<-elsewhere
			return
		}
		close(elsewhere)
		panic("broken")
	})
}

func TestLargestFirstRunsEachJobOnce(t *testing.T) {
	for _, sizes := range [][]int{nil, {0, 0, 0}, {5, 5, 5}, {1, 900, 1, 0, 5000, 2}} {
		for limit := 1; limit <= 3; limit++ {
			runs := make([]atomic.Int32, len(sizes))
			parallel.LargestFirst(limit, len(sizes), func(i int) int { return sizes[i] }, func(_, i int) { runs[i].Add(1) })
			for i := range runs {
				if n := runs[i].Load(); n != 1 {
					t.Errorf("sizes %v, limit %d: job %d ran %d times", sizes, limit, i, n)
				}
			}
		}
	}
}

func TestInOrderWhenTheFirstJobEndsLast(t *testing.T) {
	const n = 5
	lastStarted := make(chan struct{})
	var delivered []int
	parallel.InOrder(2, n, func(i int) int {
		switch i {
		case 0:
			<-lastStarted
		case n - 1:
			close(lastStarted)
		}
		return i
	}, func(i int) { delivered = append(delivered, i) })
	if want := []int{0, 1, 2, 3, 4}; !slices.Equal(delivered, want) {
		t.Errorf("delivered %v, want %v", delivered, want)
	}
}
