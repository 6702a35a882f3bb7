package irx

// Run returns the shuffle mask that takes n lanes in a row.
func Run(first, n int) []int {
	mask := make([]int, n)
	for i := range mask {
		mask[i] = first + i
	}
	return mask
}
