package parallel

import "sync/atomic"

// AfterNeeds is For where job i may start only when the jobs in needs(i), all below i, are done.
// One worker takes the jobs in order. No job may panic.
func AfterNeeds(limit, n int, needs func(i int) []int, job func(worker, i int)) {
	workers := Workers(limit, n)
	if workers == 1 {
		For(1, n, job)
		return
	}
	waiting := make([]atomic.Int32, n)
	followers := make([][]int, n)
	ready := make(chan int, n)
	for i := range n {
		for _, need := range needs(i) {
			followers[need] = append(followers[need], i)
		}
		waiting[i].Store(int32(len(needs(i))))
		if len(needs(i)) == 0 {
			ready <- i
		}
	}
	For(workers, n, func(worker, _ int) {
		i := <-ready
		job(worker, i)
		for _, follower := range followers[i] {
			if waiting[follower].Add(-1) == 0 {
				ready <- follower
			}
		}
	})
}
