package irtext

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Error is a fault in the input, and where it is.
type Error struct {
	File string
	// Line and Column count from 1. They are 0 if the fault has no one place.
	Line, Column int
	Message      string
	// Source is the text of the line.
	Source string
}

// Error returns the message in the form that compilers and editors share,
// followed by the line and a caret.
func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: error: %s", e.File, e.Message)
	}
	return fmt.Sprintf("%s:%d:%d: error: %s\n%s", e.File, e.Line, e.Column, e.Message, e.excerpt())
}

// excerpt shows the part of the line around the column.
func (e *Error) excerpt() string {
	const reach = 160
	at := min(e.Column-1, len(e.Source))
	before, after := e.Source[:at], e.Source[at:]
	if len(before) > reach {
		before = "..." + before[len(before)-reach:]
	}
	if len(after) > reach {
		after = after[:reach] + "..."
	}
	before = printable(before)
	after = printable(after)
	return before + after + "\n" + strings.Repeat(" ", utf8.RuneCountInString(before)) + "^"
}

func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return ' '
		}
		return r
	}, s)
}

func errorAt(file, source string, offset int, message string) *Error {
	start := strings.LastIndexByte(source[:offset], '\n') + 1
	line, _, _ := strings.Cut(source[start:], "\n")
	return &Error{
		File: file, Line: 1 + strings.Count(source[:start], "\n"), Column: 1 + offset - start,
		Message: message, Source: strings.TrimSuffix(line, "\r"),
	}
}

// fault is an Error whose line is yet to be found. The parser panics with one.
type fault struct {
	offset  int
	message string
}

// earlier returns whichever fault comes first in the text. Either may be nil.
func earlier(a, b *fault) *fault {
	if a == nil || b != nil && b.offset < a.offset {
		return b
	}
	return a
}

// attempt runs parse and returns the fault that stopped it, if any.
func attempt(parse func()) (stopped *fault) {
	defer func() {
		if cause := recover(); cause != nil {
			var ok bool
			stopped, ok = cause.(*fault)
			if !ok {
				panic(cause)
			}
		}
	}()
	parse()
	return nil
}
