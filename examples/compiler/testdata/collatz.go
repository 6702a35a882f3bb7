package main

func next(n int) int {
	if n%2 == 0 {
		return n / 2
	}
	return 3*n + 1
}

func steps(n int) int {
	count := 0
	for ; n != 1; n = next(n) {
		count++
	}
	return count
}

// Prints the number below 10,000 that takes longest to reach 1, and how long that is.
func main() {
	best := 1
	for n := 2; n < 10000; n++ {
		if steps(n) > steps(best) {
			best = n
		}
	}
	println(best)
	println(steps(best))
}
