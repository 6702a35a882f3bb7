// Package spelling finds the name that a user probably meant.
package spelling

import (
	"fmt"
	"strings"
)

// Suggest returns `; did you mean "name"?` for the closest name, or "" if none is close.
func Suggest(typed string, names []string) string {
	typed = strings.ToLower(typed)
	best := ""
	least := 1 + max(len(typed)/3, 1)
	for _, name := range names {
		d := distance(typed, strings.ToLower(name))
		if len(typed) > 3 && strings.Contains(strings.ToLower(name), typed) {
			d = min(d, 1)
		}
		if d < least {
			best, least = name, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// distance counts the insertions, deletions and replacements that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
