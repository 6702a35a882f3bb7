// Package irdiff keeps the numbering of unnamed values out of diffs. One value more or less shifts the numbers of
// all that follow it, which makes a change of one line look like a change of the whole function.
package irdiff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Renumber returns the text of a function after a change, with its values and blocks under the numbers that they
// had before. The renaming is one to one, so a diff of the result against before hides nothing.
func Renumber(before, after string) string {
	if before == "" {
		return after
	}
	old, current := split(before), split(after)
	r := renaming{to: make(map[int]int, len(current)), taken: make(map[int]bool, len(current))}
	pairs := align(old, current)
	// A use may have changed to another value, so what defines a number has the first say.
	for _, p := range pairs {
		r.match(p.current.numbers, p.old.numbers, min(p.current.defines, p.old.defines))
	}
	for _, p := range pairs {
		r.match(p.current.numbers, p.old.numbers, len(p.old.numbers))
	}
	r.unused = max(limit(old), limit(current))
	text := make([]byte, 0, len(after))
	for _, l := range current {
		text = l.append(text, r.rename)
	}
	return string(text)
}

// hole stands for a number in the shape of a line. The writer escapes this byte wherever else it might be.
const hole = "\x00"

// line is a line of IR with the numbers of its values taken out.
type line struct {
	shape   string
	numbers []int
	// defines counts the leading numbers that the line defines.
	defines int
	// commentColumn is where the comment of a label starts. The shape has one space there.
	commentColumn int
}

func split(text string) []line {
	lines := make([]line, 0, 1+strings.Count(text, "\n"))
	s := splitter{numbers: make([]int, 0, strings.Count(text, "%"))}
	s.shapes.Grow(len(text))
	for source := range strings.Lines(text) {
		lines = append(lines, s.parse(source))
	}
	return lines
}

// limit returns a number above all those in some lines.
func limit(lines []line) (n int) {
	for _, l := range lines {
		for _, number := range l.numbers {
			n = max(n, number+1)
		}
	}
	return n
}

// splitter holds the shapes and numbers of all the lines of a text.
type splitter struct {
	shapes  strings.Builder
	numbers []int
}

func (s *splitter) parse(source string) (l line) {
	if source[0] != ' ' {
		label, rest, _ := strings.Cut(source, ":  ")
		if comment := strings.TrimLeft(rest, " "); strings.HasPrefix(comment, ";") {
			l.commentColumn = len(source) - len(comment)
			source = label + ": " + comment
		}
	}
	firstByte := s.shapes.Len()
	firstNumber := len(s.numbers)
	copied := 0
	quoted := false
	for at := 0; at < len(source); at++ {
		c := source[at]
		if c == '"' {
			quoted = !quoted
		}
		if quoted || !isDigit(c) || at > 0 && source[at-1] != '%' {
			continue
		}
		s.shapes.WriteString(source[copied:at])
		s.shapes.WriteString(hole)
		n := int(c - '0')
		for at+1 < len(source) && isDigit(source[at+1]) {
			at++
			n = 10*n + int(source[at]-'0')
		}
		s.numbers = append(s.numbers, n)
		copied = at + 1
	}
	s.shapes.WriteString(source[copied:])
	l.shape = s.shapes.String()[firstByte:]
	l.numbers = s.numbers[firstNumber:]
	if l.isHeader() {
		l.defines = len(l.numbers)
	} else if strings.HasPrefix(l.shape, hole) || strings.HasPrefix(l.shape, "  %"+hole) {
		l.defines = 1
	}
	return l
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (l line) isHeader() bool { return strings.HasPrefix(l.shape, "define ") }

// append writes the line with its numbers renamed.
func (l line) append(text []byte, rename func(int) int) []byte {
	start := len(text)
	rest := l.shape
	for _, n := range l.numbers {
		var piece string
		piece, rest, _ = strings.Cut(rest, hole)
		text = strconv.AppendInt(append(text, piece...), int64(rename(n)), 10)
	}
	text = append(text, rest...)
	if l.commentColumn == 0 {
		return text
	}
	column := strings.Index(string(text[start:]), ": ;") + len(": ")
	return slices.Insert(text, start+column, []byte(strings.Repeat(" ", max(l.commentColumn-column, 0)))...)
}

// pair is a line that a change kept, but perhaps for its numbers.
type pair struct{ old, current *line }

func align(old, current []line) []pair {
	pairs := make([]pair, 0, 1+len(current))
	// A header keeps its parameters through a change of attributes.
	i, j := slices.IndexFunc(old, line.isHeader), slices.IndexFunc(current, line.isHeader)
	if i >= 0 && j >= 0 && len(old[i].numbers) == len(current[j].numbers) {
		pairs = append(pairs, pair{&old[i], &current[j]})
	}
	end := lcs.Diff{Start: len(old), ReplStart: len(current)}
	var previous lcs.Diff
	for _, edit := range append(lcs.DiffLines(shapes(old), shapes(current)), end) {
		for n := range edit.Start - previous.End {
			pairs = append(pairs, pair{&old[previous.End+n], &current[previous.ReplEnd+n]})
		}
		previous = edit
	}
	return pairs
}

func shapes(lines []line) []string {
	list := make([]string, len(lines))
	for i, l := range lines {
		list[i] = l.shape
	}
	return list
}

// renaming maps current numbers to old ones, one to one.
type renaming struct {
	to    map[int]int
	taken map[int]bool
	// unused is above every number in sight.
	unused int
}

// match pairs the first n numbers of two lines, where both are still free.
func (r *renaming) match(current, old []int, n int) {
	for i := range n {
		if _, done := r.to[current[i]]; !done && !r.taken[old[i]] {
			r.to[current[i]] = old[i]
			r.taken[old[i]] = true
		}
	}
}

// rename gives a new value its own number if that is free, and otherwise one that neither side uses.
func (r *renaming) rename(n int) int {
	if old, ok := r.to[n]; ok {
		return old
	}
	fresh := n
	if r.taken[n] {
		fresh = r.unused
		r.unused++
	}
	r.to[n] = fresh
	r.taken[fresh] = true
	return fresh
}
