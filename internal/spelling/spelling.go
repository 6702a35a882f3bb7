// Package spelling finds the name that a user probably meant.
package spelling

import (
	"fmt"
	"math"
	"strings"
)

// Suggest returns the end of a message about an unknown name: `; did you mean "name"?` if one of names is close,
// and otherwise `; the nearest is "name"`.
func Suggest(typed string, names []string) string {
	typed = strings.ToLower(typed)
	var best string
	least := math.MaxInt
	for _, name := range names {
		d := distance(typed, strings.ToLower(name))
		if len(typed) > 3 && strings.Contains(strings.ToLower(name), typed) {
			d = min(d, 1)
		}
		if d < least {
			best = name
			least = d
		}
	}
	switch {
	case best == "" || typed == "":
		return ""
	case least > max(len(typed)/3, 1):
		return fmt.Sprintf("; the nearest is %q", best)
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	cost := make([][]int, len(a)+1) // for each pair of prefixes
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			if i == 0 || j == 0 {
				cost[i][j] = i + j
				continue
			}
			replace := cost[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			cost[i][j] = min(replace, cost[i-1][j]+1, cost[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost[i][j] = min(cost[i][j], cost[i-2][j-2]+1)
			}
		}
	}
	return cost[len(a)][len(b)]
}
